"""What every report reads from a result."""

from typing import Any, cast

from ..domain.results import Result, SuiteResult, VerifierResult, Violation

TITLES = {"count_containment": "Objects", "perspective_depth": "Perspective", "shadow_light": "Shadows"}


def parts(result: Result) -> list[VerifierResult]:
    if "verifier_results" in result:
        return list(cast(SuiteResult, result)["verifier_results"].values())
    return [result]


def violations(result: Result) -> list[tuple[Violation, bool]]:
    """Each violation and whether it is hard, the hard ones first. Reports number them in this order."""
    hard = [(found, True) for part in parts(result) for found in part["hard_violations"]]
    return hard + [(found, False) for part in parts(result) for found in part["soft_violations"]]


def problem(result: Result) -> str:
    """Why a result is an error or a verifier did not run. Empty if there is no such thing."""
    fields = cast(dict[str, Any], result)
    keys = ("message", "validation_message", "reason", "error_code")
    return next((str(fields[key]) for key in keys if fields.get(key)), "")


def left_out(result: Result) -> str:
    count = cast(dict[str, Any], result).get("assertions_left_out")
    if count == 1:
        return "1 assertion was not checked, as its verifier was left out."
    return f"{count} assertions were not checked, as their verifier was left out." if count else ""


def findings(result: Result) -> list[str]:
    """In words, all that kept a result from being a PASS."""
    lines = [problem(result)]
    for part in parts(result):
        lines.append(problem(part))
        lines += [check["message"] for check in part["checks"] if check["verdict"] in ("FAIL", "HOLD")]
    return list(dict.fromkeys(filter(None, [*lines, left_out(result)])))
