"""Verify rendered video: a scan of every frame, claims in a few, and a hosted model's review."""

from ..domain.video import Severity
from ..judge.errors import CassetteMiss, VisionJudgeError
from ..judge.seam import (
    DEFAULT_MODEL,
    DEFAULT_PROMPT,
    cassette_judge,
    judge_envelope,
    judge_frames,
    judge_key,
)
from .faces import judge_emotion, judge_legibility
from .findings import Finding, VerificationReport, VideoReport
from .issues import parse_issues
from .prompts import DEFAULT_LABELS, FOOTAGE_PROMPT, emotion_prompt, legibility_prompt
from .reviewer import VisionLMVerifier
from .strips import frame_strip
from .video import verify_video

FAILURE_SEVERITY: Severity = "warning"
"""For a check that was configured and gave no verdict. Assign `"error"` to make an outage fail a render."""

_parse_issues = parse_issues

__all__ = [
    "DEFAULT_LABELS",
    "DEFAULT_MODEL",
    "DEFAULT_PROMPT",
    "FAILURE_SEVERITY",
    "FOOTAGE_PROMPT",
    "CassetteMiss",
    "Finding",
    "VerificationReport",
    "VideoReport",
    "VisionJudgeError",
    "VisionLMVerifier",
    "cassette_judge",
    "emotion_prompt",
    "frame_strip",
    "judge_emotion",
    "judge_envelope",
    "judge_frames",
    "judge_key",
    "judge_legibility",
    "legibility_prompt",
    "parse_issues",
    "verify_video",
]
