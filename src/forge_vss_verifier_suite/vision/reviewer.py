"""The paid review of a clip, in the shape of a verifier in the `an` package's chain."""

from __future__ import annotations

import logging
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import ClassVar, Protocol

from ..judge.seam import DEFAULT_MAX_TOKENS, DEFAULT_MODEL, DEFAULT_PROMPT, Judge, judge_frames, missing_setup
from ..media.video import VideoPath
from .findings import SKIPPED, Finding, VerificationReport, breakdown
from .issues import as_finding, parse_issues
from .prompts import review_prompt
from .strips import check_frame_count
from .video import DEFAULT_FRAME_COUNT, verify_video

logger = logging.getLogger(__name__)

MAX_QUOTED = 600
"""Characters: enough of a reply to see what went wrong."""


class Render(Protocol):
    """Its `duration` is not needed: times come from the file."""

    @property
    def mp4_path(self) -> VideoPath | None: ...


@dataclass(kw_only=True, eq=False)
class VisionLMVerifier:
    """Scans every frame of a clip, and shows `frame_count` of them to a vision-language model.

    Not configured is an `info` skip. Configured and broken is a finding of `FAILURE_SEVERITY`.

    model: an Anthropic id, or `provider:model`.
    judge: stands in for `judge_frames`, and needs no key.
    prompt: the default suits simple cartoons; `FOOTAGE_PROMPT` suits generated footage.
    """

    name: ClassVar[str] = "vision_lm"

    model: str = DEFAULT_MODEL
    frame_count: int = DEFAULT_FRAME_COUNT
    max_tokens: int = DEFAULT_MAX_TOKENS
    api_key: str | None = field(default=None, repr=False)
    judge: Judge | None = None
    prompt: str = field(default=DEFAULT_PROMPT, repr=False)

    def __post_init__(self) -> None:
        check_frame_count(self.frame_count)
        if self.judge is not None and not callable(self.judge):
            raise ValueError("judge: expected a function like judge_frames")
        if not isinstance(self.prompt, str) or not self.prompt.strip():
            raise ValueError("prompt: expected the text to send to the judge")

    def verify(self, ir: object, render: Render | None = None) -> VerificationReport:
        """`ir` is unused."""
        if render is None or render.mp4_path is None:
            return _skip("there is no render yet.")
        return self.verify_file(render.mp4_path)

    def verify_file(self, path: VideoPath) -> VerificationReport:
        missing = self.missing_setup()
        return _skip(missing) if missing else verify_video(path, judge=self)

    def missing_setup(self) -> str | None:
        """Why the judge cannot be called, or None if it can."""
        return missing_setup(self.model, self.api_key) if self.judge is None else None

    def review(self, frames: Sequence[bytes], times_s: Sequence[float]) -> VerificationReport:
        """Ask the judge about encoded frames, which lie at `times_s` in their clip."""
        try:
            reply = (judge_frames if self.judge is None else self.judge)(
                frames,
                prompt=review_prompt(self.prompt),
                model=self.model,
                max_tokens=self.max_tokens,
                api_key=self.api_key,
            )
            issues = parse_issues(reply)
        except Exception as error:  # An injected judge may raise anything. `CassetteMiss` passes through.
            return self._failure(f"The judge failed: {str(error) or type(error).__name__}")
        if issues is None:
            return self._failure(f"The judge gave no verdict. It said: {reply!r}")
        return VerificationReport(
            findings=[as_finding(issue, times_s) for issue in issues], checked=["judge"]
        )

    def _failure(self, message: str) -> VerificationReport:
        message = (message.replace(self.api_key, "[key]") if self.api_key else message)[:MAX_QUOTED]
        logger.warning("%r", message)
        fix = "Check the model's name, the key and max_tokens, and try again."
        return VerificationReport(findings=[breakdown("judge_failed", message, fix)])


def _skip(why: str) -> VerificationReport:
    return VerificationReport(
        findings=[Finding("info", "video", f"Vision review skipped: {why}", type=SKIPPED)]
    )
