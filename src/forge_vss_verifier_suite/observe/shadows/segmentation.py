"""Where the shadows, the objects and the ground are."""

from __future__ import annotations

from dataclasses import dataclass, replace

import cv2
import numpy as np

from ...domain.geometry import Size
from ...domain.lines import Floats
from ...domain.probabilities import sigmoid
from ...models.shadows import segment
from ..boxes import overlaps
from ..features import features
from ..scene import Scene

CAST, SHADE, OBJECT, GROUND = range(4)
CELL = 4
"""Map pixels along a cell, each of which votes for a box."""
MOST_OBJECTS = 14
"""Each costs a pass of the matcher, and the tests use no more than twelve shadows."""
SMALLEST_OBJECT = 7
"""In map pixels: under two cells, an object has no base and top to tell apart."""
BACKS, REPEATS = 0.55, 0.4
"""The IoU with a box from which a vote is averaged into it, and from which it is spent."""
LEAST_BACKING = 0.6
"""The cells that vote for a box must be enough to cover this share of its length."""
LARGE_OBJECT = 50
"""In map pixels. The network was trained on smaller things, and breaks these up or cuts them short."""
POLE = 5
"""Height over width. The coarse pass takes such a thing's shadow for a part of it."""
SAME_BOX, PART = 0.85, 0.7
"""The IoU from which the two passes agree on an object, and the share of a fine box within a coarse one
from which it is a part of that."""

_WIDENING = np.array([-0.06, 0, 0.06, 0], np.float32)


@dataclass(frozen=True, eq=False)
class Segmentation:
    """All in the pixels of `maps`, of which the fine pass has about 256 x 192."""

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

    def with_large_objects(self, coarse: Segmentation) -> tuple[Segmentation, Floats]:
        """These maps and all their boxes, with large things as the coarse pass saw them: of a usual size."""
        own, votes, large = self.objects(), self.votes.copy(), []
        y, x = (np.indices(votes.shape[:2]) + 0.5) * CELL
        boxes = coarse.objects() * np.tile(np.divide(self.size, coarse.size), 2)
        for box in boxes[np.argsort(boxes[:, 3])]:  # The nearest last, as it hides the others.
            width, height = box[2:] - box[:2]
            known = iou(own, box).max(initial=0) > SAME_BOX
            if known or max(width, height) <= LARGE_OBJECT or height > POLE * width:
                continue
            large.append(box)
            x0, y0, x1, y1 = box + CELL / 2 * np.array([-1, -1, 1, 1])
            votes[(x > x0) & (x < x1) & (y > y0) & (y < y1), :4] = box
        for box in large:
            shared = np.maximum(np.minimum(own[:, 2:], box[2:]) - np.maximum(own[:, :2], box[:2]), 0)
            own = own[shared.prod(1) < PART * (own[:, 2:] - own[:, :2]).prod(1)]
        return replace(self, votes=votes), np.vstack([*large, own])[:MOST_OBJECTS]

    def objects(self) -> Floats:
        """The boxes on which cells agree, one a row."""
        solid = cv2.dilate(self.maps[..., OBJECT], np.ones((CELL, CELL), np.uint8), anchor=(0, 0))
        votes = self.votes[solid[::CELL, ::CELL] > 0.5]
        found: list[tuple[float, Floats]] = []
        while len(votes) and len(found) < 3 * MOST_OBJECTS:
            best = votes[:, 4].argmax()
            agreement = iou(votes[:, :4], votes[best, :4])
            agreement[best] = 1  # Even if its box has no area.
            backers = votes[agreement > BACKS]
            box = np.average(backers[:, :4], 0, backers[:, 4] ** 4 + 1e-9)
            side = (box[2:] - box[:2]).max()
            if side >= SMALLEST_OBJECT and len(backers) * CELL >= LEAST_BACKING * side:
                found.append((backers[:, 4].mean() * len(backers) ** 0.15, box))
            votes = votes[agreement < REPEATS]
        found.sort(key=lambda entry: -entry[0])
        boxes = np.reshape([box for _, box in found[:MOST_OBJECTS]], (-1, 4))
        return np.asarray(np.clip(boxes, 0, np.tile(self.size, 2)))


def iou(boxes: Floats, box: Floats) -> Floats:
    """Boxes are first widened in proportion to their height, or no two votes for a pole would agree."""
    boxes, box = (b + (b[..., 3:] - b[..., 1:2]) * _WIDENING for b in (boxes, box))
    return overlaps(boxes.reshape(-1, 4), box[None])[1].reshape(boxes.shape[:-1])


def segmentation(scene: Scene, patches: int) -> Segmentation:
    return Segmentation.from_outputs(
        *segment(scene.sources.networks, scene.picture.pixels, scene.get(features, patches))
    )
