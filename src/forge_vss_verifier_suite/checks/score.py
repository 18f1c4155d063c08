"""`score`: how well a picture meets its claims, as the one number behind ranking, rewards and sorting."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from statistics import fmean

from ..domain.assertions import CountRange
from ..domain.errors import SOURCE_FAILURES
from ..domain.results import Check, Unchecked, Verdict, VerifierResult

BANDS = {"PASS": (0.8, 1.0), "HOLD": (0.5, 0.8), "FAIL": (0.1, 0.5)}
"""So that an order by score never disagrees with the verdicts."""
BROKEN_BAND = (0.0, 0.1)
"""Below every picture that was measured, so that a policy gains nothing by making a model fail."""
CERTAIN = 0.95
"""From this probability a claim is fully met. Beyond it a policy would only learn to please our models."""
WEAKEST_WEIGHT = 0.75
"""One unmet claim spoils a picture, however many others are met."""
ADVISORY_WEIGHT = 0.15
GEOMETRY_WEIGHT = 0.1
"""Of deviations that are too small to be violations."""
NEAR_MISS_CREDIT = 0.3
"""The most that a wrong count earns by coming close."""
_WITHOUT_PROBABILITY = {"PASS": 1.0, "HOLD": 0.5, "FAIL": 0.0}


def suite_score(
    verdict: Verdict, results: Collection[VerifierResult], unchecked: Sequence[Unchecked]
) -> float:
    checks = [check for part in results for check in part["checks"] if check["verdict"] != "NOT_APPLICABLE"]
    if verdict == "ERROR" or any(check["kind"] == "degenerate_image" for check in checks):
        return 0.0
    required, advisory, geometry = [0.0] * len(unchecked), [], []
    for check in checks:
        if check.get("advisory"):
            # Further models run only on doubt, so a clear picture would lose for what nobody looked for.
            if check.get("reason") != "not_looked_for":
                advisory.append(_credit(check))
        elif check["id"] == check["kind"] and check["verdict"] == "PASS":
            geometry.append(_credit(check))
        else:
            required.append(_credit(check))
    met = WEAKEST_WEIGHT * min(required, default=1) + (1 - WEAKEST_WEIGHT) * fmean(required or [1])
    met *= 1 - ADVISORY_WEIGHT * (1 - fmean(advisory or [1]))
    met *= 1 - GEOMETRY_WEIGHT * (1 - fmean(geometry or [1]))
    low, high = BROKEN_BAND if any(map(_is_broken, results)) else BANDS[verdict]
    # Only a PASS reaches the top of its band, which is the bottom of the next.
    return round(low + (high - low) * (met if verdict == "PASS" else min(met, 0.99)), 4)


def _is_broken(part: VerifierResult) -> bool:
    required = (check for check in part["checks"] if not check.get("advisory"))
    return part["status"] != "ok" or any(check.get("reason") in SOURCE_FAILURES for check in required)


def _credit(check: Check) -> float:
    if "probability" not in check:
        # A confidence of 0 marks a check that observed nothing.
        credit = _WITHOUT_PROBABILITY[check["verdict"]] if check["confidence"] else 0.0
    else:
        credit = min(check["probability"] / (CERTAIN if check["id"] != check["kind"] else 1), 1.0)
    return credit + (1 - credit) * NEAR_MISS_CREDIT * _nearness(check)


def _nearness(check: Check) -> float:
    """Of a wrong count to the right one, from 0 to 1."""
    if check["kind"] != "count" or check["verdict"] != "FAIL" or check.get("measured") is None:
        return 0.0
    wanted, seen = CountRange.from_value(check["expected"]), CountRange.from_value(check["measured"])
    if wanted.high is not None and seen.low > wanted.high:
        return (wanted.high or 0.5) / seen.low
    return min((seen.high or seen.low) / max(wanted.low, 1), 1.0)
