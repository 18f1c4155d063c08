"""A drawing is not held to a camera."""

from dataclasses import replace
from typing import Final

from ..domain.outcomes import Outcome, held
from ..domain.results import Check, Violation

STYLISED: Final = "stylized_perspective"
MAYBE_DRAWN, PLAINLY_DRAWN = 0.33, 0.73
"""Probabilities of a drawing. Plain renders and photographs of streets nearly all lie below the first, and
nine in ten drawings above the second."""
SOFT_SEVERITY, SOFT_CONFIDENCE = 0.3, 0.4
_GEOMETRIC = (
    *("shared_horizon", "surface_convergence", "camera_angle", "atmospheric_perspective", "floating_object"),
    *("shadow_direction", "shadow_length", "shadow_elevation", "shadow_presence"),
)


def breaks_geometry(outcome: Outcome) -> bool:
    return bool(outcome.violations) and outcome.check["kind"] in _GEOMETRIC


def allowed_for_style(outcome: Outcome, drawn: float) -> Outcome:
    """`drawn` is the probability that the picture is a drawing, where a deviation is the artist's choice."""
    if drawn < MAYBE_DRAWN or not breaks_geometry(outcome):
        return outcome
    if drawn < PLAINLY_DRAWN and outcome.check["verdict"] == "FAIL":
        stylised: list[Violation] = [{**found, "type": STYLISED} for found in outcome.violations]
        return _softened(outcome, stylised, "That may be the picture's style.")
    message = f"{outcome.check['message']} The picture is stylised, so this is no fault."
    check: Check = {**outcome.check, "verdict": "HOLD", "advisory": True, "reason": STYLISED}
    return Outcome({**check, "confidence": SOFT_CONFIDENCE, "message": message})


def style_unknown(outcome: Outcome) -> Outcome:
    """No picture is thrown away for what may be its style."""
    if outcome.check["verdict"] != "FAIL" or not breaks_geometry(outcome):
        return outcome
    return _softened(outcome, list(outcome.violations), "That is a fault unless the picture is a drawing.")


def _softened(outcome: Outcome, found: list[Violation], remark: str) -> Outcome:
    soft: list[Violation] = [{**each, "severity": SOFT_SEVERITY, "deviation": False} for each in found]
    softer = held(outcome.check["kind"], soft, SOFT_CONFIDENCE)
    message = f"{softer.check['message']} {remark}"
    return replace(softer, check={**outcome.check, **softer.check, "message": message})
