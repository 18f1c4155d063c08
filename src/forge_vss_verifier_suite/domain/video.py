"""The shape of a video's result: a plain JSON-ready dict."""

from typing import Literal, NotRequired

from typing_extensions import TypedDict

from .results import Check, Unchecked, Verdict, VerifierResult

Severity = Literal["info", "warning", "error"]
VideoCheck = Literal["scan", "objects", "judge"]


class FindingRecord(TypedDict):
    severity: Severity
    ir_path: str
    description: str
    suggested_fix: str | None
    type: str | None
    time_s: float | None
    end_s: float | None
    """Set where the finding covers a span and not one frame."""


class VideoRecord(TypedDict):
    width: int
    height: int
    frames: int
    duration_s: float


class SampleRecord(TypedDict):
    frame: int
    """Counted from 0."""
    time_s: float
    suspect: bool
    objects: NotRequired[VerifierResult]
    """The counts and relations in this frame, where any were asserted."""


class VideoResult(TypedDict):
    format_version: Literal[1]
    verdict: Verdict
    passed: bool
    score: NotRequired[float]
    """From 0 to 1, as a picture's. Results of version 0.1 lack it, and the next three."""
    checks: NotRequired[list[Check]]
    """One for each claim, judged over the sampled frames together."""
    unchecked: NotRequired[list[Unchecked]]
    fingerprint: NotRequired[str | None]
    """Of the `Verifier`, where the call had one."""
    video_path: str | None
    """None for a clip that was passed as bytes."""
    video_sha256: str | None
    video: VideoRecord | None
    checked: list[VideoCheck]
    """The checks that ran to their end."""
    findings: list[FindingRecord]
    samples: list[SampleRecord]
    models: list[str]
    latency_ms: float
    audit_receipt_id: str | None
    reason: NotRequired[str]
    message: NotRequired[str]


def seconds(start_s: float, end_s: float | None = None) -> str:
    """A moment or a span, as findings and reports spell it."""
    return f"{start_s:.2f} s" if end_s is None else f"{start_s:.2f}-{end_s:.2f} s"
