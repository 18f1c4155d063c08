"""A crop of the maps around one object: sharp at its feet, and coarser far away, where long shadows end.

Only the radius is warped, so directions from the centre are kept.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np

from ...domain.lines import Floats
from .segmentation import CELL, SHADE, Segmentation, iou

SIDE = 96
CHANNELS = 5
CORE, GROWTH = 0.55, 2.7
"""The view reaches CORE x sinh(GROWTH), about four times the object's size."""


def grid(side: int) -> Floats:
    """The centres of side x side cells, as x and y from -1 to 1."""
    steps = (np.arange(side, dtype=np.float32) + 0.5) * (2 / side) - 1
    return np.stack(np.meshgrid(steps, steps), -1)


def unwarp(view: Any, maths: Any = np) -> Any:
    """View coordinates to offsets in object sizes. Training passes torch as `maths`."""
    radius = ((view**2).sum(-1)[..., None] + 1e-6) ** 0.5
    growth = maths.exp(GROWTH * radius)  # The ONNX exporter has no sinh.
    return view * CORE * (growth - 1 / growth) / (2 * radius)


def warp(offsets: Floats) -> Floats:
    radius = np.linalg.norm(offsets, axis=-1, keepdims=True) + 1e-9
    return np.asarray(offsets * np.arcsinh(radius / CORE) / GROWTH / radius)


_SAMPLES = unwarp(grid(2 * SIDE))


@dataclass(frozen=True, eq=False)
class RadialCrop:
    centre: Floats
    axes: Floats
    """2 x 2: an offset in object sizes to one in map pixels."""

    @classmethod
    def around(cls, box: Floats) -> RadialCrop:
        x0, y0, x1, y1 = box
        size = max(y1 - y0, 0.8 * (x1 - x0))
        return cls(np.array([(x0 + x1) / 2, y1 - 0.3 * (y1 - y0)]), size * np.eye(2))

    def to_map(self, offsets: Floats) -> Floats:
        return np.asarray(offsets @ self.axes.T + self.centre)

    def to_offsets(self, points: Floats) -> Floats:
        return np.asarray((points - self.centre) @ np.linalg.inv(self.axes).T)

    def sample(self, image: Floats, side: int = SIDE) -> Floats:
        """Up to four channels of map pixels, zero outside the picture."""
        where = cv2.transform(_SAMPLES, np.column_stack([self.axes, self.centre - 0.5]))
        fine = cv2.remap(image, where, None, cv2.INTER_LINEAR)
        return np.asarray(cv2.resize(fine, (side, side), interpolation=cv2.INTER_AREA))

    def view(self, segmented: Segmentation, box: Floats) -> Floats:
        """SIDE x SIDE x CHANNELS: cast shadow, the picture's extent, all objects, ground, and this object."""
        maps = segmented.maps.copy()
        maps[..., SHADE] = 1
        seen = self.sample(maps)
        agreement = iou(segmented.votes[..., :4], box).astype(np.float32)
        own = self.sample(np.asarray(cv2.resize(agreement, None, fx=CELL, fy=CELL)))
        return np.dstack([seen, own * seen[..., 2]])
