"""The still-image verifier's results for the sampled frames, as findings."""

from collections.abc import Iterator, Sequence

from ..domain.video import SampleRecord
from .findings import Finding, VerificationReport, breakdown


def check_objects(samples: Sequence[SampleRecord]) -> VerificationReport:
    """A claim must hold in every sampled frame."""
    findings = list(dict.fromkeys(finding for sample in samples for finding in _findings(sample)))
    ran = all(sample["objects"]["status"] == "ok" for sample in samples)
    return VerificationReport(findings=findings, checked=["objects"] if ran else [])


def _findings(sample: SampleRecord) -> Iterator[Finding]:
    result, time_s = sample["objects"], sample["time_s"]
    if result["status"] != "ok":
        yield breakdown("frame_unchecked", f"Objects were not checked. {result.get('message', '')}")
        return
    for violation in result["hard_violations"]:
        yield Finding.at(time_s, None, "error", violation["type"], violation["message"])
    for violation in result["soft_violations"]:
        yield Finding.at(time_s, None, "warning", violation["type"], violation["message"])
    for check in result["checks"]:
        explained = any(violation["message"] in check["message"] for violation in result["soft_violations"])
        if check["verdict"] == "HOLD" and not explained:
            yield Finding.at(time_s, None, "warning", "frame_unchecked", check["message"])
