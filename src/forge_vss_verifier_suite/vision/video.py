"""Verifying a clip: the scan, then the claims in sampled frames, then the judge, and one receipt."""

from __future__ import annotations

import logging
import math
import os
import time
import uuid
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from numbers import Real
from typing import TYPE_CHECKING, Any, Protocol

from ..audit.store import ReceiptStore, SQLiteStore
from ..checks.score import suite_score
from ..domain.assertions import Claims, ContainmentAssertions, CountAssertions
from ..domain.errors import MediaError
from ..domain.request import DEFAULT_TIMEOUT_S, Request
from ..domain.results import VERIFIER_NAMES
from ..domain.video import VideoResult
from ..media.video import Clip, VideoSource, open_clip
from ..request import make_request
from .findings import Finding, VerificationReport, VideoReport
from .sampling import check_claims
from .scan import Scan, scan_clip
from .strips import as_png, check_frame_count

if TYPE_CHECKING:
    from ..suite.verifier import Verifier

logger = logging.getLogger(__name__)

DEFAULT_FRAME_COUNT = 4
"""Spread evenly, they meet any change that lasts a quarter of the clip."""

Progress = Callable[[str, float, float | None], None]
"""Told the step under way, how much of it is done, and how much there is if that is known."""


class Reviewer(Protocol):
    """What is needed of a `VisionLMVerifier`."""

    model: str
    frame_count: int

    def missing_setup(self) -> str | None: ...

    def review(self, frames: Sequence[bytes], times_s: Sequence[float]) -> VerificationReport: ...


@dataclass(frozen=True)
class ClipOptions:
    """What a clip is checked with, beyond a `Request`."""

    judge: Reviewer | None = None
    frame_count: int = DEFAULT_FRAME_COUNT
    max_hold_s: float | None = None
    progress: Progress = lambda *_: None

    def __post_init__(self) -> None:
        check_frame_count(self.frame_count)
        if (hold_s := self.max_hold_s) is not None and not (
            isinstance(hold_s, Real) and 0 < hold_s < math.inf
        ):
            raise ValueError(f"max_hold_s: {hold_s!r} is not a positive number of seconds")
        if self.judge is not None and (missing := self.judge.missing_setup()):
            raise ValueError(f"judge: {missing}")


_DEFAULTS = ClipOptions()


def verify_video(
    path: VideoSource,
    count_assertions: CountAssertions | None = None,
    containment_assertions: ContainmentAssertions | None = None,
    *,
    prompt: str | None = None,
    embedded: bool = False,
    strict: bool = False,
    timeout_s: float = DEFAULT_TIMEOUT_S,
    judge: Reviewer | None = None,
    frame_count: int | None = None,
    max_hold_s: float | None = None,
    verifier: Verifier | None = None,
    receipts: ReceiptStore | None = None,
    progress: Progress | None = None,
) -> VideoReport:
    """Scan every frame for broken, flashing and frozen ones, which needs no model, and write a receipt.

    The assertions, and the claims of `prompt` or of the one `embedded` in the file, are judged over at least
    `frame_count` sampled frames by `verifier`, which has `timeout_s` for each. A `judge` reviews
    `frame_count` frames. `max_hold_s` is the longest stillness that is meant.
    A wrong argument, or a judge with no key, raises `ValueError`; a bad file gives the verdict ERROR.
    """
    if not isinstance(path, str | os.PathLike | bytes):
        raise ValueError(f"path: expected the path or the bytes of a video, not {type(path).__name__}")
    if frame_count is None:
        frame_count = judge.frame_count if judge else DEFAULT_FRAME_COUNT
    options = ClipOptions(judge, frame_count, max_hold_s, progress or _DEFAULTS.progress)
    request = make_request(
        Claims.from_arguments(count_assertions, containment_assertions),
        prompt=prompt,
        embedded_in=path if embedded else None,
        strict=strict,
        timeout_s=timeout_s,
    )
    return _verified(path, request, verifier, options, receipts)


def verify_clip(
    source: VideoSource, request: Request, verifier: Verifier | None, options: ClipOptions = _DEFAULTS
) -> VideoResult:
    """As `verify_video`, for a request that is already made. A `verifier` of None is the default one."""
    return _verified(source, request, verifier, options).to_json()


def needs_verifier(request: Request) -> bool:
    return bool(request.claims.each or request.claims.unread or request.prompt_missing)


def _verified(
    source: VideoSource,
    request: Request,
    verifier: Verifier | None,
    options: ClipOptions,
    receipts: ReceiptStore | None = None,
) -> VideoReport:
    if verifier is None and needs_verifier(request):
        from ..suite.verifier import default_verifier

        verifier = default_verifier()
    report = examine_clip(source, request, verifier, options)
    if receipts is None:
        receipts = verifier.receipts if verifier else SQLiteStore()
    return seal_clip(report, request, receipts, verifier.session if verifier else uuid.uuid4().hex, options)


def examine_clip(
    source: VideoSource, request: Request, verifier: Verifier | None, options: ClipOptions = _DEFAULTS
) -> VideoReport:
    """The report without a receipt. A request that `needs_verifier` must come with one."""
    started = time.monotonic()
    report = VideoReport(
        video_path=None if isinstance(source, bytes) else os.fsencode(source).decode(errors="replace"),
        fingerprint=verifier.fingerprint if verifier else None,
    )
    try:
        with open_clip(source) as clip:
            report.video_sha256 = clip.sha256()
            if request.error:
                report.refuse(request.error.reason, request.error.message)
            else:
                _examine(clip, request, verifier, options, report)
    except MediaError as error:
        report.refuse(error.reason, error.message)
    report.latency_ms = round((time.monotonic() - started) * 1000, 1)
    return report


def seal_clip(
    report: VideoReport,
    request: Request,
    receipts: ReceiptStore,
    session: str,
    options: ClipOptions = _DEFAULTS,
) -> VideoReport:
    """Write the report's receipt and put its id in. If that fails the verdict becomes ERROR."""
    asked = request.claims.to_json() | {
        "frame_count": int(options.frame_count),
        "max_hold_s": options.max_hold_s and float(options.max_hold_s),
        "judge": options.judge and options.judge.model,
    }
    try:
        report.audit_receipt_id = receipts.append("video", session, asked, report.to_json())
    except Exception as error:  # The store may be the caller's own.
        logger.error("no receipt was written: %s", error)
        report.refuse("receipt_unwritten", str(error))
    return report


def _examine(
    clip: Clip, request: Request, verifier: Verifier | None, options: ClipOptions, report: VideoReport
) -> None:
    progress = options.progress
    scan = scan_clip(
        clip,
        max_hold_s=options.max_hold_s,
        progress=lambda time_s: progress("Scanning", time_s, clip.stated_duration_s),
    )
    report.video = {
        "width": scan.size.width,
        "height": scan.size.height,
        "frames": len(scan.times_s),
        "duration_s": round(scan.duration_s, 3),
    }
    report.samples = scan.choose(options.frame_count)
    times_s = [sample["time_s"] for sample in report.samples]
    faults = VerificationReport(findings=scan.findings, checked=["scan"])
    _take(report, faults)
    if request.claims.scene_type or request.verifiers not in (VERIFIER_NAMES, ("count_containment",)):
        message = "Perspective and shadows were asked for, and are not tested in a clip."
        report.unchecked.append({"reason": "not_tested_in_clips", "message": message})
        report.add(Finding("warning", "video", message, type="frame_unchecked"))
    if needs_verifier(request):
        from ..suite.pipeline import Pipeline

        assert verifier is not None
        check_claims(clip, scan, request, Pipeline.of(verifier), report, partial(progress, "Checking frames"))
    if options.judge:
        progress("Asking the judge", 0, None)
        review = options.judge.review([as_png(frame.picture()) for frame in clip.frames_at(times_s)], times_s)
        _take(report, review)
        report.models += [options.judge.model] if "judge" in review.checked else []
        faults = faults.merge(review)
    report.score = _score(report, scan, faults.findings)


def _take(report: VideoReport, part: VerificationReport) -> None:
    report.checked += part.checked
    for finding in part.findings:
        report.add(finding)


def _score(report: VideoReport, scan: Scan, faults: Sequence[Finding]) -> float:
    """As a picture's, with each fault as one more check. A clip that never shows a scene scores 0."""
    if not scan.shows_scene.any():
        return 0.0
    verdicts = {"error": "FAIL", "warning": "HOLD"}
    found = [
        {"id": "", "kind": fault.type, "verdict": verdicts[fault.severity], "confidence": 1}
        for fault in faults
        if fault.severity in verdicts
    ]
    broken = any(sample["objects"]["status"] != "ok" for sample in report.samples if "objects" in sample)
    whole: Any = {"status": "unavailable" if broken else "ok", "checks": [*report.checks, *found]}
    return suite_score(report.verdict, [whole], report.unchecked)
