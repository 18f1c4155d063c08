"""What a video check reports."""

from __future__ import annotations

import sys
from dataclasses import KW_ONLY, asdict, dataclass, field
from typing import Any, cast, get_args

from ..domain.results import FORMAT_VERSION, Check, Unchecked, Verdict
from ..domain.video import SampleRecord, Severity, VideoCheck, VideoRecord, VideoResult, seconds

SKIPPED = "skipped"
UNANSWERED = ("judge_failed", "frame_unchecked")
"""Types of finding that say a check gave no answer. Whatever their severity, no fault was observed."""
FATAL = ("video_unreadable", "video_too_large", "video_is_still", "request_unreadable", "receipt_unwritten")


@dataclass(frozen=True)
class Finding:
    severity: Severity
    ir_path: str
    """`video` or `video@1.20s`, and after a colon the judge's own words for the place."""
    description: str
    suggested_fix: str | None = None
    _: KW_ONLY
    type: str | None = None
    time_s: float | None = None
    end_s: float | None = None

    def __post_init__(self) -> None:
        if self.severity not in get_args(Severity):
            raise ValueError(f"severity: {self.severity!r} is not one of {', '.join(get_args(Severity))}")

    @classmethod
    def at(
        cls,
        time_s: float,
        end_s: float | None,
        severity: Severity,
        type: str,
        what: str,
        *,
        where: str = "",
        fix: str | None = None,
    ) -> Finding:
        """A finding about one frame, or about a span if `end_s` is given."""
        time_s, end_s = round(time_s, 3), end_s and round(end_s, 3)
        path = f"video@{time_s:.2f}s" + (where and f":{where}")
        description = f"At {seconds(time_s, end_s)}: {what}"
        return cls(severity, path, description, fix, type=type, time_s=time_s, end_s=end_s)


@dataclass
class VerificationReport:
    """Only an `error` finding clears `passed`. To tell a clean clip from an unchecked one, read `verdict`."""

    passed: bool = True
    findings: list[Finding] = field(default_factory=list)
    checked: list[VideoCheck] = field(default_factory=list)
    """The checks that ran to their end."""

    def __post_init__(self) -> None:
        self.passed = self.passed and all(finding.severity != "error" for finding in self.findings)

    def add(
        self,
        severity: Severity | Finding,
        ir_path: str = "video",
        description: str = "",
        suggested_fix: str | None = None,
    ) -> None:
        """Add a `Finding`, given whole or as its fields."""
        finding = (
            Finding(severity, ir_path, description, suggested_fix) if isinstance(severity, str) else severity
        )
        self.findings.append(finding)
        self.passed = self.passed and finding.severity != "error"

    def merge(self, other: Any) -> VerificationReport:
        """A new report of both. `other` is anything with `passed` and `findings`."""
        checked = list(dict.fromkeys([*self.checked, *getattr(other, "checked", ())]))
        return VerificationReport(self.passed and other.passed, [*self.findings, *other.findings], checked)

    @property
    def verdict(self) -> Verdict:
        kinds = [(finding.severity, getattr(finding, "type", None)) for finding in self.findings]
        errors = [kind for severity, kind in kinds if severity == "error"]
        if any(kind in FATAL for _, kind in kinds):
            return "ERROR"
        if any(kind not in UNANSWERED for kind in errors) or not (self.passed or errors):
            return "FAIL"
        if any(severity != "info" or kind in UNANSWERED for severity, kind in kinds):
            return "HOLD"
        return "HOLD" if ("info", SKIPPED) in kinds and not self.checked else "PASS"


@dataclass(kw_only=True)
class VideoReport(VerificationReport):
    """`VideoResult` explains the fields."""

    video_path: str | None
    video_sha256: str | None = None
    video: VideoRecord | None = None
    score: float = 0.0
    checks: list[Check] = field(default_factory=list)
    unchecked: list[Unchecked] = field(default_factory=list)
    samples: list[SampleRecord] = field(default_factory=list)
    models: list[str] = field(default_factory=list)
    fingerprint: str | None = None
    latency_ms: float = 0
    audit_receipt_id: str | None = None
    reason: str | None = None
    message: str | None = None

    def refuse(self, reason: str, message: str) -> None:
        """Make the verdict ERROR."""
        self.add(breakdown(reason if reason in FATAL else "request_unreadable", message))
        self.reason, self.message, self.score = reason, message, 0.0

    def to_json(self) -> VideoResult:
        result = {"format_version": FORMAT_VERSION, "verdict": self.verdict, **asdict(self)}
        if self.reason is None:
            del result["reason"], result["message"]
        return cast(VideoResult, result)


def breakdown(type: str, description: str, fix: str | None = None) -> Finding:
    """Configured and broken: a finding of whatever `vision.FAILURE_SEVERITY` is now."""
    severity: Severity = sys.modules[__package__].FAILURE_SEVERITY  # Callers assign it on the package.
    return Finding(severity, "video", description, fix, type=type)
