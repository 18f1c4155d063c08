"""Marginal findings that a model's description of the picture can settle."""

from dataclasses import replace

from ...domain.outcomes import Outcome, passed
from ...domain.remarks import RemarkKind, Remarks


def doubt(outcome: Outcome) -> RemarkKind | None:
    """The remark that would bear out this HOLD. Lines are measured, so a model has no say about them."""
    if outcome.check["verdict"] != "HOLD" or not outcome.violations:
        return None
    found = outcome.violations[0]
    if found["type"] == "floating_object":
        return "floating"
    kinds: dict[str | None, RemarkKind] = {"upside_down": "upside_down", "haze_reversed": "haze_reversed"}
    return kinds.get(found.get("reason"))


def settled(outcome: Outcome, remarks: Remarks) -> Outcome:
    """A model that agrees leaves the finding soft, since its word is no measurement."""
    if (kind := doubt(outcome)) is None:
        return outcome
    message = outcome.check["message"]
    if any(remark.kind == kind for remark in remarks.found):
        return replace(outcome, check={**outcome.check, "message": f"{message} A model saw the same."})
    return passed(outcome.check["kind"], f"A model did not bear out this marginal finding: {message}", 0.5)
