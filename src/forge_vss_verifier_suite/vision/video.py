"""Verifying a video file: the scan, then the sampled frames' objects, then the judge, and one receipt."""

from __future__ import annotations

import logging
import math
import os
import time
import uuid
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from numbers import Real
from typing import TYPE_CHECKING, cast

from ..audit.store import ReceiptStore, SQLiteStore
from ..domain.assertions import Claims, ContainmentAssertions, CountAssertions
from ..domain.errors import MediaError
from ..domain.results import FORMAT_VERSION
from ..domain.video import FindingRecord, SampleRecord, VideoRecord, VideoResult
from ..media.video import Clip, VideoPath, open_clip
from .findings import FATAL, VerificationReport, breakdown
from .objects import check_objects
from .scan import scan_clip
from .strips import as_png, check_frame_count

if TYPE_CHECKING:
    from ..suite.verifier import Verifier
    from .reviewer import VisionLMVerifier

logger = logging.getLogger(__name__)

DEFAULT_FRAME_COUNT = 4

Progress = Callable[[str, float, float | None], None]
"""Told the step under way, how much of it is done, and how much there is if that is known."""


@dataclass(kw_only=True)
class VideoReport(VerificationReport):
    video_path: str
    video_sha256: str | None = None
    video: VideoRecord | None = None
    samples: list[SampleRecord] = field(default_factory=list)
    models: list[str] = field(default_factory=list)
    latency_ms: float = 0
    audit_receipt_id: str | None = None

    def to_json(self) -> VideoResult:
        result = cast(
            VideoResult, {"format_version": FORMAT_VERSION, "verdict": self.verdict, **asdict(self)}
        )
        fatal: list[FindingRecord] = [found for found in result["findings"] if found["type"] in FATAL]
        if fatal:
            result["reason"], result["message"] = str(fatal[-1]["type"]), fatal[-1]["description"]
        return result


def verify_video(
    path: VideoPath,
    count_assertions: CountAssertions | None = None,
    containment_assertions: ContainmentAssertions | None = None,
    *,
    also: Claims = Claims(),  # noqa: B008 - frozen
    judge: VisionLMVerifier | None = None,
    frame_count: int | None = None,
    max_hold_s: float | None = None,
    verifier: Verifier | None = None,
    receipts: ReceiptStore | None = None,
    progress: Progress | None = None,
) -> VideoReport:
    """Scan every frame for blanks, flashes and freezes, which needs no key or model, and write a receipt.

    The assertions, and the claims in `also`, are checked in each of `frame_count` sampled frames by
    `verifier`. A `judge` reviews the same frames. `max_hold_s` is the longest stillness that is meant.
    A wrong argument, or a judge with no key, raises `ValueError`; a bad file gives the verdict ERROR.
    """
    claims = Claims.from_arguments(count_assertions, containment_assertions) + also
    if frame_count is None:
        frame_count = judge.frame_count if judge else DEFAULT_FRAME_COUNT
    check_frame_count(frame_count)
    if max_hold_s is not None and not (isinstance(max_hold_s, Real) and 0 < max_hold_s < math.inf):
        raise ValueError(f"max_hold_s: {max_hold_s!r} is not a positive number of seconds")
    if not isinstance(path, str | os.PathLike):
        raise ValueError(f"path: expected the path of a video, not {type(path).__name__}")
    if judge is not None and (missing := judge.missing_setup()):
        raise ValueError(f"judge: {missing}")
    if claims != Claims(claims.counts, claims.relations, unread=claims.unread):
        raise ValueError("also: only counts and relations between objects are checked in a video")
    if verifier is None and claims != Claims():
        from ..suite.verifier import Verifier

        verifier = Verifier()

    started = time.monotonic()
    report = VideoReport(video_path=os.fsencode(path).decode(errors="replace"))
    request = _Request(claims, verifier, judge, frame_count, max_hold_s, progress or (lambda *_: None))
    try:
        with open_clip(path) as clip:
            _examine(clip, request, report)
    except MediaError as error:
        report.add(breakdown(error.reason, error.message))
    report.latency_ms = round((time.monotonic() - started) * 1000, 1)
    if receipts is None:
        receipts = verifier.receipts if verifier else SQLiteStore()
    _seal(report, request, receipts)
    return report


@dataclass(frozen=True)
class _Request:
    claims: Claims
    verifier: Verifier | None
    judge: VisionLMVerifier | None
    frame_count: int
    max_hold_s: float | None
    progress: Progress


def _examine(clip: Clip, request: _Request, report: VideoReport) -> None:
    report.video_sha256 = clip.sha256()
    scan = scan_clip(
        clip,
        max_hold_s=request.max_hold_s,
        progress=lambda time_s: request.progress("Scanning", time_s, clip.stated_duration_s),
    )
    report.video = {
        "width": scan.size.width,
        "height": scan.size.height,
        "frames": len(scan.times_s),
        "duration_s": round(scan.duration_s, 3),
    }
    report.samples = scan.choose(request.frame_count)
    _take(report, VerificationReport(findings=scan.findings, checked=["scan"]))
    counter = request.verifier if request.claims != Claims() else None
    if counter is None and request.judge is None:
        return

    times_s = [sample["time_s"] for sample in report.samples]
    encoded = []
    for done, (sample, frame) in enumerate(zip(report.samples, clip.frames_at(times_s), strict=True)):
        request.progress("Checking frames", done, len(times_s))
        picture = frame.picture()
        if counter:
            result = counter.examine(picture, request.claims, verifiers=["count_containment"])
            sample["objects"] = result["verifier_results"]["count_containment"]
            report.models += [model for model in sample["objects"]["models"] if model not in report.models]
        if request.judge:
            encoded.append(as_png(picture))
    if counter:
        _take(report, check_objects(report.samples))
    if request.judge:
        request.progress("Asking the judge", 0, None)
        _take(report, request.judge.review(encoded, times_s))
        report.models += [request.judge.model] if "judge" in report.checked else []


def _take(report: VideoReport, part: VerificationReport) -> None:
    report.checked += part.checked
    for finding in part.findings:
        report.add(finding)


def _seal(report: VideoReport, request: _Request, receipts: ReceiptStore) -> None:
    session = request.verifier.session if request.verifier else uuid.uuid4().hex
    asked = request.claims.to_json() | {
        "frame_count": int(request.frame_count),
        "max_hold_s": request.max_hold_s and float(request.max_hold_s),
        "judge": request.judge and request.judge.model,
    }
    try:
        report.audit_receipt_id = receipts.append("video", session, asked, report.to_json())
    except Exception as error:  # The store may be the caller's own.
        logger.error("no receipt was written: %s", error)
        report.add(breakdown("receipt_unwritten", str(error)))
