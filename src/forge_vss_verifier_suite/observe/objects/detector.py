"""Boxes from the built-in detector, or from the caller's own."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Protocol, runtime_checkable

import numpy as np

from ...domain.geometry import Box
from ...domain.objects import Detection, Detections, Evidence, Instance, Question, Where
from ...domain.vocabulary import COCO_CLASSES, NARROWER
from ...media.picture import Pixels
from ...models.detr import Queries, run_detr
from ..scene import Scene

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


def own_census(scene: Scene, questions: Sequence[Question], known: Evidence) -> Evidence:
    """Answers from the caller's detector."""
    asked = [question.noun for question in questions if isinstance(question, Where)]
    found = scene.get(_own_censuses, tuple(sorted({*asked, *scene.nouns})))
    return replace(found, censuses={noun: found.censuses[noun] for noun in asked if noun in found.censuses})


def _own_censuses(scene: Scene, nouns: tuple[str, ...]) -> Evidence:
    detector, picture = scene.sources.detector, scene.picture
    assert detector is not None
    classes = {noun: noun if detector.knows(noun) else NARROWER.get(noun, noun) for noun in nouns}
    names = sorted({name for name in classes.values() if detector.knows(name)})
    if not names:
        return Evidence()
    found, scale = detector.detect(picture.pixels, names), picture.size.width / picture.pixels.shape[1]
    censuses = {
        noun: Detections(
            distinct([Instance(Box(*(scale * v for v in d.box)), d.score) for d in found if d.label == name]),
            counted_as=None if name == noun else name,
        )
        for noun, name in classes.items()
        if name in names
    }
    return Evidence(censuses, models=(detector.name,))


def distinct(instances: Sequence[Instance]) -> tuple[Instance, ...]:
    """Likeliest first, without those that repeat a likelier one's box."""
    kept: list[Instance] = []
    for instance in sorted(instances, key=lambda instance: -instance.probability):
        if all(instance.box.iou(other.box) < 0.7 for other in kept):
            kept.append(instance)
    return tuple(kept)


def first_pass(scene: Scene) -> Queries:
    return run_detr(scene.sources.networks, scene.picture.pixels, FIRST_SIDE)


def second_pass(scene: Scene) -> Queries:
    """Larger and mirrored, so that its mistakes are not the first look's."""
    scores, boxes = run_detr(scene.sources.networks, np.fliplr(scene.picture.pixels), SECOND_SIDE)
    return Queries(scores, np.abs([1, 0, 1, 0] - boxes[:, [2, 1, 0, 3]]))


def detections(scene: Scene) -> tuple[Detection, ...]:
    """Whatever the built-in detector sees, of any class, likeliest first."""
    scores, boxes = scene.get(first_pass)
    boxes = boxes * np.tile(scene.picture.size, 2)
    return tuple(
        Detection(COCO_CLASSES[scores[i].argmax()], Box(*boxes[i].tolist()), float(scores[i].max()))
        for i in np.argsort(-scores.max(axis=1))
        if scores[i].max() >= 0.3
    )
