"""A result as one number, for ranking and training."""

from __future__ import annotations

from statistics import fmean

from ..domain.assertions import CountRange
from ..domain.errors import SOURCE_FAILURES
from ..domain.results import Check, SuiteResult, VerifierResult

FAIL_BAND = (0.1, 0.5)
HOLD_BAND = (0.5, 0.8)
BROKEN_BAND = (0.0, 0.1)
UNSURE_CREDIT = 0.5


def grade(result: SuiteResult) -> float:
    """1 for PASS, 0.5-0.8 for HOLD, 0.1-0.5 for FAIL, under 0.1 where a verifier broke, and 0 for ERROR.

    Within a band it rises with the share of checks that were met, and with how near a wrong count came.
    A broken verifier scores below every picture that was measured, so that breaking it never pays.
    """
    if result["verdict"] in ("PASS", "ERROR"):
        return float(result["verdict"] == "PASS")
    broken = any(map(_is_broken, result["verifier_results"].values()))
    low, high = BROKEN_BAND if broken else FAIL_BAND if result["verdict"] == "FAIL" else HOLD_BAND
    return round(low + (high - low) * min(credit(result), 0.99), 4)


def _is_broken(part: VerifierResult) -> bool:
    return part["status"] != "ok" or any(check.get("reason") in SOURCE_FAILURES for check in part["checks"])


def credit(result: SuiteResult) -> float:
    """The share of its checks that a picture met, from 0 to 1. A verifier that did not run met none."""
    credits = []
    for part in result["verifier_results"].values():
        credits += [_credit(check) for check in part["checks"] if check["verdict"] != "NOT_APPLICABLE"]
        credits += [0.0] * (part["status"] != "ok")
    return fmean(credits) if credits else float(result["verdict"] == "PASS")


def _credit(check: Check) -> float:
    if check["verdict"] == "PASS":
        return 1.0
    if check["verdict"] == "HOLD":
        return UNSURE_CREDIT if check["confidence"] > 0 else 0.0
    if check["kind"] != "count" or "measured" not in check:
        return 0.0
    wanted, seen = CountRange.from_value(check["expected"]), CountRange.from_value(check["measured"])
    if wanted.high is not None and seen.low > wanted.high:
        return UNSURE_CREDIT * (wanted.high or 0.5) / seen.low
    return UNSURE_CREDIT * min((seen.high or seen.low) / max(wanted.low, 1), 1.0)
