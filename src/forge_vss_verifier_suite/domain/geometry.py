"""Boxes and points, in pixels of the upright image with the origin at the top left."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import NamedTuple


class Point(NamedTuple):
    x: float
    y: float

    def to_json(self) -> list[float]:
        return [round(float(v), 1) for v in self]


class Size(NamedTuple):
    width: int
    height: int

    @property
    def diagonal(self) -> float:
        return math.hypot(*self)


class Box(NamedTuple):
    x0: float
    y0: float
    x1: float
    y1: float

    @classmethod
    def around(cls, boxes: Iterable[Box]) -> Box:
        """The smallest box that holds all of `boxes`, of which there is at least one."""
        x0, y0, x1, y1 = zip(*boxes, strict=True)
        return cls(min(x0), min(y0), max(x1), max(y1))

    @property
    def width(self) -> float:
        return self.x1 - self.x0

    @property
    def height(self) -> float:
        return self.y1 - self.y0

    @property
    def area(self) -> float:
        return self.width * self.height

    @property
    def centre(self) -> Point:
        return Point((self.x0 + self.x1) / 2, (self.y0 + self.y1) / 2)

    def grown(self, share: float) -> Box:
        """With a margin all round, as a share of its width and height."""
        dx, dy = share * self.width, share * self.height
        return Box(self.x0 - dx, self.y0 - dy, self.x1 + dx, self.y1 + dy)

    def intersection(self, other: Box) -> float:
        """The area that both boxes cover."""
        width = min(self.x1, other.x1) - max(self.x0, other.x0)
        height = min(self.y1, other.y1) - max(self.y0, other.y0)
        return max(width, 0.0) * max(height, 0.0)

    def iou(self, other: Box) -> float:
        shared = self.intersection(other)
        return shared / (self.area + other.area - shared) if shared else 0.0

    def share_within(self, other: Box) -> float:
        """The share of this box that lies within `other`."""
        shared = self.intersection(other)
        return shared / self.area if shared else 0.0

    def to_json(self) -> list[float]:
        return [round(float(v), 1) for v in self]


def location_hint(point: Point, size: Size) -> str:
    """Where a point lies, in words: `centre` or a quadrant such as `lower_right_quadrant`."""
    x, y = point.x / size.width - 0.5, point.y / size.height - 0.5
    if max(abs(x), abs(y)) < 0.1:
        return "centre"
    return f"{'upper' if y < 0 else 'lower'}_{'left' if x < 0 else 'right'}_quadrant"
