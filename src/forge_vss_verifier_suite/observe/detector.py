"""Boxes from the built-in detector, or from the caller's own."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Protocol, runtime_checkable

import numpy as np

from ..domain.geometry import Box
from ..domain.objects import Detection
from ..domain.vocabulary import COCO_CLASSES
from ..media.picture import Pixels
from .detr import Queries, run_detr
from .scene import Scene

FIRST_SIDE, SECOND_SIDE = 608, 832


@runtime_checkable
class Detector(Protocol):
    """What `Verifier(detector=...)` takes. Calls may come from several threads."""

    name: str

    def knows(self, noun: str) -> bool:
        """Whether finding no `noun` would mean that none is there."""

    def detect(self, pixels: Pixels, nouns: Sequence[str]) -> Sequence[Detection]:
        """Every instance of `nouns` in height x width x 3 RGB bytes, with boxes in pixels of that array.

        Each score is read as the probability that the box is a real instance.
        """


def first_look(scene: Scene) -> Queries:
    return run_detr(scene.sources.networks, scene.picture.pixels, FIRST_SIDE)


def second_look(scene: Scene) -> Queries:
    """Larger and mirrored, so that its mistakes are not the first look's."""
    scores, boxes = run_detr(scene.sources.networks, np.fliplr(scene.picture.pixels), SECOND_SIDE)
    return Queries(scores, np.abs([1, 0, 1, 0] - boxes[:, [2, 1, 0, 3]]))


def detections(scene: Scene) -> tuple[Detection, ...]:
    """Whatever the built-in detector sees, of any class, likeliest first."""
    scores, boxes = scene.get(first_look)
    boxes = boxes * np.tile(scene.picture.size, 2)
    return tuple(
        Detection(COCO_CLASSES[scores[i].argmax()], Box(*boxes[i].tolist()), float(scores[i].max()))
        for i in np.argsort(-scores.max(axis=1))
        if scores[i].max() >= 0.3
    )
