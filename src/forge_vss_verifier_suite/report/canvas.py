"""Smooth lines, boxes and tags on a picture."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image, ImageDraw

from ..domain.geometry import Box, Size
from .lettering import INK, Colour, letter, text_width

Vector = NDArray[np.float64]

OVERSAMPLING = 2
MAX_TAG_LENGTH = 48


@dataclass(frozen=True)
class Pen:
    colour: Colour
    width: float = 2
    """In units, of which the picture's long side has about a thousand."""
    opacity: float = 1
    dashed: bool = False
    boxed: bool = False
    """A key shows it as a box, and not as a line."""


def unit_px(long_side: int) -> float:
    """Marks grow with the picture, and shrink more slowly than it, so that a thumbnail stays legible."""
    return float(max(long_side / 1000, (long_side / 1000) ** 0.55))


def heading(start: ArrayLike, point: Sequence[float]) -> Vector:
    """The unit vector from `start` towards a homogeneous point, or away from it if its w is negative."""
    offset = np.asarray(point[:2], float) - point[2] * np.asarray(start, float)
    return np.asarray(offset / max(float(np.hypot(*offset)), 1e-12))


class Canvas:
    """Takes coordinates as results give them, whatever the size at which it draws."""

    def __init__(self, picture: Image.Image, size: Size) -> None:
        self.size = size
        self.legend: dict[str, Pen] = {}
        large = picture.width * OVERSAMPLING, picture.height * OVERSAMPLING
        self._image = picture.resize(large, Image.Resampling.NEAREST)
        self._draw = ImageDraw.Draw(self._image, "RGBA")
        self._scale = max(large) / max(size)
        self._unit = unit_px(max(picture.size)) * OVERSAMPLING
        self._tags: list[tuple[Vector, str, Colour, bool]] = []

    def units(self, count: float) -> float:
        """A length in units as a length in the result's pixels."""
        return count * self._unit / self._scale

    def holds(self, point: ArrayLike) -> bool:
        return bool(np.all((np.asarray(point) >= 0) & (np.asarray(point) <= self.size)))

    def clip(self, start: ArrayLike, end: ArrayLike) -> tuple[Vector, Vector] | None:
        """The part of a segment that lies in the picture."""
        origin = np.asarray(start, float)
        span = np.asarray(end, float) - origin
        safe = np.where(span == 0, 1e-12, span)
        crossings = np.sort([-origin / safe, (self.size - origin) / safe], axis=0)
        enter, leave = max(crossings[0].max(), 0), min(crossings[1].min(), 1)
        return (origin + enter * span, origin + leave * span) if enter < leave else None

    def place(self, point: Sequence[float]) -> Vector | None:
        """Where a homogeneous point lies, if that is in the picture."""
        spot = np.asarray(point[:2], float) / point[2] if abs(point[2]) > 1e-12 else None
        return spot if spot is not None and self.holds(spot) else None

    def across(self, line: Sequence[float]) -> tuple[Vector, Vector] | None:
        """The left and right ends in the picture of the line `ax + by + c = 0`."""
        a, b, c = np.asarray(line) / max(float(np.hypot(line[0], line[1])), 1e-12)
        foot, along = -c * np.array([a, b]), np.array([b, -a]) * np.copysign(self.size.diagonal, b)
        return self.clip(foot - along, foot + along)

    def dim(self, amount: float) -> None:
        self._draw.rectangle((0, 0, *self._image.size), (*INK, round(255 * amount)))

    def line(self, start: ArrayLike, end: ArrayLike, pen: Pen) -> None:
        if (ends := self.clip(start, end)) is None:
            return
        first, last = ends[0] * self._scale, ends[1] * self._scale
        length = max(float(np.hypot(*(last - first))), 1e-9)
        dash, period = (10 * self._unit, 17 * self._unit) if pen.dashed else (length, 2 * length)
        for offset in np.arange(0, length, period):
            piece = [tuple(first + (last - first) * min(t / length, 1)) for t in (offset, offset + dash)]
            for colour, width in self._layers(pen):
                self._draw.line(piece, colour, width)

    def arrow(self, start: ArrayLike, end: ArrayLike, pen: Pen) -> None:
        if (ends := self.clip(start, end)) is None:
            return
        back = heading(ends[1], (*ends[0], 1)) * self.units(7 + 3 * pen.width)
        side = np.array([-back[1], back[0]]) * 0.45
        self.line(ends[0], ends[1] + back, pen)
        self.area([ends[1], ends[1] + back + side, ends[1] + back - side], pen.colour, pen.opacity)

    def box(self, xyxy: Sequence[float], pen: Pen) -> None:
        if pen.dashed:
            left, top, right, bottom = np.clip(xyxy, 0.5, np.tile(self.size, 2) - 0.5)
            for start, end in pairwise(
                [(left, top), (right, top), (right, bottom), (left, bottom), (left, top)]
            ):
                self.line(start, end, pen)
            return
        corners = np.sort(np.reshape(xyxy, (2, 2)), axis=0) * self._scale
        corners = corners.clip(0, np.subtract(self._image.size, 1))
        for colour, width in self._layers(pen):
            outer = (*(corners[0] - width / 2).round(), *(corners[1] + width / 2).round())
            self._draw.rounded_rectangle(outer, 3 * self._unit + width / 2, outline=colour, width=width)

    def area(self, polygon: ArrayLike, colour: Colour, opacity: float) -> None:
        corners = [tuple(corner) for corner in np.asarray(polygon, float) * self._scale]
        if len(corners) > 2:
            self._draw.polygon(corners, (*colour, round(255 * opacity)))

    def dot(self, point: ArrayLike, colour: Colour, radius: float = 5) -> None:
        if self.holds(point):
            centre, rim = tuple(np.asarray(point) * self._scale), round(1.2 * self._unit)
            self._draw.circle(centre, radius * self._unit + rim, colour, INK, rim)

    def tag(self, point: ArrayLike, text: str, colour: Colour, *, loud: bool = False) -> None:
        """Words above and to the right of `point`, or as near as is free. Loud ones are placed first."""
        self._tags.append((np.asarray(point, float) * self._scale, text, colour, loud))

    def finish(self, *, quiet_tags: bool) -> Image.Image:
        taken: list[Box] = []
        for point, text, colour, loud in sorted(self._tags, key=lambda tag: not tag[3]):
            if loud or quiet_tags:
                self._draw_tag(point, text, colour, loud, taken)
        return self._image.reduce(OVERSAMPLING)

    def _draw_tag(self, point: Vector, text: str, colour: Colour, loud: bool, taken: list[Box]) -> None:
        text = text if len(text) <= MAX_TAG_LENGTH else text[: MAX_TAG_LENGTH - 1] + "\N{HORIZONTAL ELLIPSIS}"
        size = round((19 if loud else 15) * self._unit)
        width, height, margin = text_width(text, size) + 0.9 * size, 1.5 * size, 3 * self._unit
        x = max(min(point[0], self._image.width - width - margin), margin)
        y = max(min(point[1] - height - margin, self._image.height - height - margin), margin)
        tops = (y + step * (height + margin) for step in (0, 1, -1, 2, -2))
        spots = [
            Box(x, top, x + width, top + height) for top in tops if 0 < top < self._image.height - height
        ]
        spot = next((spot for spot in spots if not any(map(spot.intersection, taken))), None)
        if spot is not None:
            taken.append(spot)
            red, green, blue = ((value + 255) // 2 for value in colour)
            fill, ink = ((*colour, 255), INK) if loud else ((*INK, 225), (red, green, blue))
            self._draw.rounded_rectangle(spot, 0.3 * size, fill)
            letter(self._draw, spot.centre, text, ink, size, "mm", bold=True)

    def _layers(self, pen: Pen) -> list[tuple[tuple[int, ...], int]]:
        """A dark rim under each stroke keeps it visible on any background."""
        width = max(round(pen.width * self._unit), 1)
        rim = (*INK, round(120 * pen.opacity)), width + 2 * round(0.9 * self._unit)
        return [rim, ((*pen.colour, round(255 * pen.opacity)), width)]
