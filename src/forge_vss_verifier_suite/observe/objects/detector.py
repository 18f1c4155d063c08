"""The detectors that score their own boxes: the caller's, if there is one, and then DETR."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Protocol, runtime_checkable

import numpy as np

from ...domain.errors import SourceError
from ...domain.geometry import Box
from ...domain.labels import Label
from ...domain.objects import Detection, Detections, Instance, count_chances, likeliest_first, looping
from ...domain.taxonomy import sought
from ...domain.vocabulary import COCO_CLASSES
from ...media.picture import Pixels
from ...models.weights import DETR
from ..scene import Scene
from . import detr

_SAME_THING_IOU = 0.7
_MOST_BOXES = 300
_MISSED, _MISSED_IF_NONE = 0.03, 0.16
"""How often a detector that we know nothing about is taken to overlook something. The second is enough that
its silence alone fails nothing."""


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


class BuiltIn:
    name = DETR.repo

    def class_of(self, noun: str) -> str | None:
        """What the detector calls the noun, if it knows it."""
        return detr.class_of(sought(noun))

    def detect(self, scene: Scene, name: str) -> Detections:
        return detr.detect(scene.get(detr.queries_of), name, scene.picture.size)


@dataclass(frozen=True)
class Supplied:
    """A caller's `Detector`, from the hub or their own, with the methods of `BuiltIn`."""

    detector: Detector

    @property
    def name(self) -> str:
        return self.detector.name

    def class_of(self, noun: str) -> str | None:
        return next(filter(self.detector.knows, (noun, sought(noun))), None)

    def detect(self, scene: Scene, name: str) -> Detections:
        names = {name, *filter(None, map(self.class_of, scene.nouns))}
        return scene.get(_supplied, tuple(sorted(names)))[name]


def detector_for(scene: Scene, noun: str) -> tuple[BuiltIn | Supplied, str] | None:
    """The first detector that knows the noun, and its name for it."""
    own = scene.sources.detector
    detectors: list[BuiltIn | Supplied] = [Supplied(own), BuiltIn()] if own else [BuiltIn()]
    return next(((each, name) for each in detectors if (name := each.class_of(noun))), None)


def _supplied(scene: Scene, names: tuple[str, ...]) -> dict[str, Detections]:
    """From one call of the caller's detector. Nonsense in its answer is a failure of the model."""
    detector, picture = scene.sources.detector, scene.picture
    assert detector is not None
    found, scale = detector.detect(picture.pixels, list(names)), picture.size.width / picture.pixels.shape[1]
    try:
        instances: dict[str, list[Instance]] = {name: [] for name in names}
        for each in found:
            name = each.label if each.label in instances else Label.from_text(each.label).noun
            box = Box(*(scale * float(v) for v in each.box))
            instances.get(name, []).append(Instance(box, float(each.score)))
        return {name: _checked(each, Box(0, 0, *picture.size), scale) for name, each in instances.items()}
    except (ValueError, TypeError, AttributeError) as error:
        message = f"The detector {detector.name} gave no usable answer: {error}."
        raise SourceError("model_failed", message) from None


def _checked(instances: Sequence[Instance], frame: Box, pixel: float) -> Detections:
    if looping([instance.box for instance in instances], frame):
        raise ValueError("its boxes repeat or step evenly across the picture")
    kept: list[Instance] = []
    for instance in likeliest_first(instances)[:_MOST_BOXES]:
        box = Box(*np.clip(instance.box, 0, frame[2:] * 2).tolist())
        if min(box.width, box.height) <= pixel:
            if instance.probability >= 0.5:
                raise ValueError(f"{tuple(instance.box)} is no box within the picture, in pixels")
        elif all(box.iou(other.box) < _SAME_THING_IOU for other in kept):
            kept.append(replace(instance, box=box))
    scores = [instance.probability for instance in kept]
    missed = _MISSED if max(scores, default=0) >= 0.5 else _MISSED_IF_NONE
    return Detections(tuple(kept), count_chances(scores, missed))


def detections(scene: Scene) -> tuple[Detection, ...]:
    """Whatever the built-in detector sees, of any class, likeliest first."""
    scores, boxes = scene.get(detr.queries_of)
    boxes = boxes * np.tile(scene.picture.size, 2)
    return tuple(
        Detection(COCO_CLASSES[scores[i].argmax()], Box(*boxes[i].tolist()), float(scores[i].max()))
        for i in np.argsort(-scores.max(axis=1))
        if scores[i].max() >= 0.3
    )
