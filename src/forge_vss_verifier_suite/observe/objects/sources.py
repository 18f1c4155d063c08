"""The sources that answer questions about things, in the order that each backend asks them."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from ...domain.objects import Detections, Evidence, Question, Where
from ..scene import Scene
from . import calibration as census
from . import vqa as witness
from .detector import own_census

Source = Callable[[Scene, Sequence[Question], Evidence], Evidence]
"""Given what is known, answers those of the questions that it can, and loads no model if there are none."""


def sources_of(scene: Scene) -> list[Source]:
    if scene.sources.backend == "hosted":
        return [_hosted]
    detectors: list[Source] = (
        [own_census] if scene.sources.detector else [census.at_first_pass, census.at_second_pass]
    )
    return [*detectors, witness.testify, *([_hosted] if scene.sources.backend == "hybrid" else [])]


def _hosted(scene: Scene, questions: Sequence[Question], known: Evidence) -> Evidence:
    from ..hosted.objects import answer

    return answer(scene, questions)


def locate(scene: Scene, noun: str) -> Detections | None:
    """Where each `noun` is, or None if no source of this backend can say."""
    for source in sources_of(scene):
        if found := source(scene, [Where(noun)], Evidence()).censuses.get(noun):
            return found
    return None
