"""Where the shadows, the objects and the ground are."""

from __future__ import annotations

from dataclasses import dataclass

import cv2
import numpy as np

from ...domain.geometry import Size
from ...domain.lines import Floats
from ...models.shadows import segment
from ..features import features
from ..scene import Scene

CAST, SHADE, OBJECT, GROUND = range(4)
CELL = 4
"""Map pixels along a cell, each of which votes for a box."""
MOST_OBJECTS = 14
SMALLEST_OBJECT = 7
"""In map pixels."""

_WIDENING = np.array([-0.06, 0, 0.06, 0], np.float32)


@dataclass(frozen=True, eq=False)
class Segmentation:
    """All in the pixels of `maps`, of which there are about 256 x 192."""

    maps: Floats
    """Height x width x the probabilities of CAST shadow, any SHADE, an OBJECT and level GROUND."""
    votes: Floats
    """Rows x columns of cells x the box of the object there, and the IoU that it is expected to reach."""
    horizon_y: float
    horizon_spread: float

    @classmethod
    def from_outputs(cls, logits: Floats, boxes: Floats, horizon: Floats) -> Segmentation:
        maps = np.ascontiguousarray(sigmoid(logits).transpose(1, 2, 0))
        y, x = np.indices(boxes.shape[1:], np.float32) + 0.5
        left, top, right, bottom = np.exp(np.minimum(boxes[:4] + 1, 5))
        corners = np.dstack([x - left, y - top, x + right, y + bottom]) * CELL
        votes = np.dstack([corners, sigmoid(boxes[4])])
        return cls(maps, votes, float(horizon[0]) * len(maps), float(np.exp(horizon[1])) * len(maps))

    @property
    def size(self) -> Size:
        return Size(self.maps.shape[1], self.maps.shape[0])

    def objects(self) -> Floats:
        """The boxes on which cells agree, one a row."""
        solid = cv2.dilate(self.maps[..., OBJECT], np.ones((CELL, CELL), np.uint8), anchor=(0, 0))
        votes = self.votes[solid[::CELL, ::CELL] > 0.5]
        found: list[tuple[float, Floats]] = []
        while len(votes) and len(found) < 3 * MOST_OBJECTS:
            best = votes[:, 4].argmax()
            agreement = iou(votes[:, :4], votes[best, :4])
            agreement[best] = 1  # Even if its box has no area.
            backers = votes[agreement > 0.55]
            box = np.average(backers[:, :4], 0, backers[:, 4] ** 4 + 1e-9)
            side = (box[2:] - box[:2]).max()
            if side >= SMALLEST_OBJECT and len(backers) * CELL >= 0.6 * side:
                found.append((backers[:, 4].mean() * len(backers) ** 0.15, box))
            votes = votes[agreement < 0.4]
        found.sort(key=lambda entry: -entry[0])
        boxes = np.reshape([box for _, box in found[:MOST_OBJECTS]], (-1, 4))
        return np.asarray(np.clip(boxes, 0, np.tile(self.size, 2)))


def sigmoid(logits: Floats) -> Floats:
    return np.asarray(0.5 + 0.5 * np.tanh(0.5 * logits))


def iou(boxes: Floats, box: Floats) -> Floats:
    """Boxes are first widened in proportion to their height, or no two votes for a pole would agree."""
    boxes, box = (b + (b[..., 3:] - b[..., 1:2]) * _WIDENING for b in (boxes, box))
    sides = np.maximum(np.minimum(boxes[..., 2:], box[2:]) - np.maximum(boxes[..., :2], box[:2]), 0)
    shared, own, other = (
        s[..., 0] * s[..., 1] for s in (sides, boxes[..., 2:] - boxes[..., :2], box[2:] - box[:2])
    )
    return np.asarray(shared / (own + other - shared + 1e-9))


def segmentation(scene: Scene) -> Segmentation:
    return Segmentation.from_outputs(
        *segment(scene.sources.networks, scene.picture.pixels, scene.get(features))
    )
