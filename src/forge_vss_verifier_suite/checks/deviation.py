"""How far off a geometric test found the picture, which it reports on a PASS too."""

import math
from dataclasses import replace

from ..domain.outcomes import Findings, Outcome


def with_deviation(
    outcome: Outcome, degrees: float, uncertainty: float, halving_deg: float, sound: float = 1.0
) -> Outcome:
    """Adds the `probability` that feeds `score`, so that of two pictures the straighter ranks higher.

    It starts from `sound` and is halved by a deviation of `halving_deg`, or of more where that is uncertain.
    """
    probability = sound / (1 + (degrees / math.hypot(halving_deg, uncertainty)) ** 2)
    check = outcome.check.copy()
    check["deviation_deg"], check["uncertainty_deg"] = round(float(degrees), 2), round(float(uncertainty), 2)
    check["probability"] = round(float(probability), 4)
    return replace(outcome, check=check)


def with_worst_deviation(findings: Findings) -> Findings:
    """The verifier's own deviation is that of its least probable test."""
    measured = [outcome.check for outcome in findings.outcomes if "deviation_deg" in outcome.check]
    if not measured:
        return findings
    worst, seen = min(measured, key=lambda check: check["probability"]), findings.observations.copy()
    seen["deviation_deg"], seen["uncertainty_deg"] = worst["deviation_deg"], worst["uncertainty_deg"]
    return replace(findings, observations=seen)
