"""A still or a clip, told apart by content: examined wherever there are models, and sealed by the driver."""

from collections.abc import Callable
from pathlib import Path

from ..domain.request import Request
from ..domain.results import SuiteResult
from ..domain.video import VideoResult
from ..media.video import is_clip
from ..suite.pipeline import Pipeline
from ..suite.verifier import Verifier
from ..vision.findings import VideoReport
from ..vision.video import examine_clip, seal_clip

Examined = SuiteResult | VideoReport
Examine = Callable[[Path, Request], Examined]


def examine(verifier: Verifier, source: Path | bytes, request: Request) -> Examined:
    if is_clip(source):
        return examine_clip(source, request, verifier)
    return Pipeline.of(verifier).examine(source, request)


def seal(verifier: Verifier, examined: Examined, request: Request) -> SuiteResult | VideoResult:
    if isinstance(examined, VideoReport):
        return seal_clip(examined, request, verifier.receipts, verifier.session).to_json()
    return Pipeline.of(verifier).seal(examined, request)
