"""The sources that answer questions about things, in the order that each backend asks them."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from ..domain.objects import Census, Evidence, Question, Where
from . import census
from .scene import Scene

Source = Callable[[Scene, Sequence[Question]], Evidence]
"""Answers those of the questions that it can, and loads no model if there are none."""


def sources_of(scene: Scene) -> list[Source]:
    sources: list[Source] = []
    if scene.sources.backend != "hosted":
        sources += [census.at_first_look, census.at_second_look]
    if scene.sources.backend != "local":
        from .hosted.objects import answer

        sources.append(answer)
    return sources


def locate(scene: Scene, noun: str) -> Census | None:
    """Where each `noun` is, or None if no source of this backend can say."""
    for source in sources_of(scene):
        if found := source(scene, [Where(noun)]).censuses.get(noun):
            return found
    return None
