"""The square that a model is shown, and the way back from its coordinates to the picture's.

Models give boxes in thousandths of each side, or in pixels of their own resized copy. On a square of
1000 px, which none of them needs to shrink, those are the same numbers.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from ...domain.geometry import Box, Point, Size
from ...judge.errors import UnreadableReply
from ...judge.hosted_models import HostedModel
from ...media.picture import Picture

SIDE = 1000
_PADDING_GREY = 128
_POINT_SLACK = 0.03
"""Of the long side. A point on the picture's edge is often given a little beyond it."""


@dataclass(frozen=True)
class Canvas:
    """A picture in the top left of the square, as bare pixels with none of its file's metadata."""

    jpeg: bytes
    size: Size
    """Of the picture."""
    sha256: str

    @classmethod
    def from_picture(cls, picture: Picture) -> Canvas:
        pixels = picture.scaled(SIDE)
        square = np.full((SIDE, SIDE, 3), _PADDING_GREY, np.uint8)
        square[: pixels.shape[0], : pixels.shape[1]] = cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR)
        _, jpeg = cv2.imencode(".jpg", square, [cv2.IMWRITE_JPEG_QUALITY, 92])
        return cls(jpeg.tobytes(), picture.size, picture.sha256)


@dataclass(frozen=True)
class Coordinates:
    """One model's numbers, read as pixels of one picture."""

    size: Size
    hosted: HostedModel

    def point(self, values: Sequence[float]) -> Point:
        point = self._point(values)
        slack = _POINT_SLACK * max(self.size)
        if not all(-slack <= value <= side + slack for value, side in zip(point, self.size, strict=True)):
            raise UnreadableReply("a point lies outside the picture")
        return point

    def uncut(self, values: Sequence[float]) -> Box:
        return Box(*self._point(values[:2]), *self._point(values[2:]))

    def box(self, values: Sequence[float]) -> Box:
        """Cut to the picture. A box that is mostly outside it was invented, or is in other units."""
        box = self.uncut(values)
        # With all four numbers at 1 or less, the model is giving fractions.
        if box.width <= 0 or box.height <= 0 or max(values) * SIDE / self.hosted.box_scale <= 1:
            raise UnreadableReply("a box is empty or inside out; `vss models --check` tests the convention")
        if box.share_within(Box(0, 0, *self.size)) < 0.5:
            raise UnreadableReply("a box lies outside the picture; `vss models --check` tests the convention")
        width, height = self.size
        return Box(max(box.x0, 0), max(box.y0, 0), min(box.x1, width), min(box.y1, height))

    def _point(self, values: Sequence[float]) -> Point:
        x, y = reversed(values) if self.hosted.is_y_first else values
        pixels_per_unit = max(self.size) / self.hosted.box_scale
        return Point(x * pixels_per_unit, y * pixels_per_unit)
