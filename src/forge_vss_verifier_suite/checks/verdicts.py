"""How checks add up to a verifier's verdict, and verifiers to the suite's."""

from collections.abc import Collection, Sequence

from ..domain.outcomes import UNMEASURED_CONFIDENCE
from ..domain.results import Check, Verdict, VerifierResult

DEVIATIONS_THAT_FAIL = 3


def verifier_verdict(checks: Sequence[Check]) -> tuple[Verdict, float]:
    """The verdict and its confidence: the firmest failure's, or else the weakest measurement's."""
    checks = [check for check in checks if not check.get("advisory")]
    if failures := [check["confidence"] for check in checks if check["verdict"] == "FAIL"]:
        return "FAIL", max(failures)
    measured = [check["confidence"] for check in checks if check["verdict"] != "NOT_APPLICABLE"]
    undecided = any(check["verdict"] == "HOLD" for check in checks)
    return "HOLD" if undecided else "PASS", min(measured, default=UNMEASURED_CONFIDENCE)


def suite_verdict(results: Collection[VerifierResult], complete: bool) -> tuple[Verdict, float]:
    """A verifier that did not run makes the verdict HOLD at best, and ERROR if all of them broke.

    So does a request that is not `complete`: one with a part that no check answered.
    """
    if all(result["verdict"] == "ERROR" for result in results):
        return "ERROR", 0.0
    if failures := [result["confidence"] for result in results if result["verdict"] == "FAIL"]:
        return "FAIL", max(failures)
    deviations = [r["confidence"] for r in results for found in r["soft_violations"] if found["deviation"]]
    if len(deviations) >= DEVIATIONS_THAT_FAIL:
        return "FAIL", max(deviations)
    ran = [result for result in results if result["status"] == "ok"]
    _, confidence = verifier_verdict([check for result in ran for check in result["checks"]])
    return "PASS" if complete and all(
        r["verdict"] == "PASS" for r in results
    ) else "HOLD", confidence if ran else 0.0
