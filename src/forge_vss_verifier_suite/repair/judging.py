"""Whether an edit is kept: the results before and after it, and its cost."""

from __future__ import annotations

from dataclasses import replace

from ..domain.repairs import CostTerms, Ending
from ..domain.results import Check, SuiteResult
from .cost import total
from .plan import Fault, checks_of
from .steps import Edit

_RANKS = {"PASS": 0, "NOT_APPLICABLE": 0, "HOLD": 1, "FAIL": 2}
_DONE = {"remove": "removed", "add": "added", "recolour": "recoloured", "move": "moved"}


def _worst_by_id(result: SuiteResult) -> dict[str, Check]:
    return {c["id"]: c for c in sorted(checks_of(result), key=lambda check: _RANKS[check["verdict"]])}


def judge(
    fault: Fault, edit: Edit, before: SuiteResult, after: SuiteResult, terms: CostTerms, budget: float
) -> tuple[Ending, str]:
    """How the attempt ends, and why."""
    old, new = _worst_by_id(before), _worst_by_id(after)
    own = new.pop(fault.check["id"], None)
    broken = [
        c for id, c in new.items() if _RANKS[c["verdict"]] and not (id in old and _RANKS[old[id]["verdict"]])
    ]
    idle = [part for part in after["verifier_results"].values() if part["status"] != "ok"]
    if after["verdict"] == "ERROR" or (idle and "degenerate_image" not in new):
        return "error", (idle[0] if idle else after).get("message", "")
    if broken:
        return "broke_a_check", broken[0]["message"]
    if own is None or own["verdict"] != "PASS":
        return "not_mended", (own or fault.check)["message"]
    if (cost := total(terms)) > budget:
        _, why = max(
            (terms["area"], "it changes too much of the picture"),
            (terms["damage"], "it damages things that should stay"),
            (terms["mismatch"], "the fill does not match its surroundings"),
        )
        return "over_budget", f"J is {cost:.2f}, over the budget of {budget:g}: {why}."
    step = edit[-1]
    count, (x, y) = max(abs(fault.surplus), 1), step.region.centre
    where = f" at ({x:.0f}, {y:.0f})" if count == 1 else ""
    return "kept", f"{step.entity}: {_DONE[step.action]} {count}{where}."


def is_worse(fault: Fault, before: SuiteResult, after: SuiteResult) -> bool:
    failures = [sum(check["verdict"] == "FAIL" for check in checks_of(result)) for result in (before, after)]
    now = replace(fault, check=_worst_by_id(after).get(fault.check["id"], fault.check))
    return failures[1] > failures[0] or abs(now.surplus) > abs(fault.surplus)
