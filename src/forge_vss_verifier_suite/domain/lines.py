"""Straight line segments, and how well they aim at a point.

Coordinates are frame units: the origin is the middle of the picture, y points down and the long side is 1.
Points are homogeneous `[x, y, w]`, so one at infinity needs no special case.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .geometry import Box, Size

Floats = NDArray[np.floating[Any]]
Mask = NDArray[np.bool_]

END_NOISE_PX = 0.45
"""How far across its line a segment's end is misplaced, in pixels of the analysed picture."""
BUILD_NOISE = np.radians(0.35)
"""Real edges stray this far from their direction however long they are: masonry, lens distortion."""


@dataclass(frozen=True, eq=False)
class Segments:
    ends: Floats
    """N x 4: `x0, y0, x1, y1`."""
    pixel: float
    """The side of one analysed pixel."""

    def __len__(self) -> int:
        return len(self.ends)

    def __getitem__(self, chosen: NDArray[Any] | slice) -> Segments:
        return Segments(self.ends[chosen], self.pixel)

    @cached_property
    def middles(self) -> Floats:
        return (self.ends[:, :2] + self.ends[:, 2:]) / 2

    @cached_property
    def lengths(self) -> Floats:
        return np.asarray(np.hypot(*(self.ends[:, 2:] - self.ends[:, :2]).T))

    @cached_property
    def directions(self) -> Floats:
        return (self.ends[:, 2:] - self.ends[:, :2]) / self.lengths[:, None]

    @cached_property
    def lines(self) -> Floats:
        """N x 3: `[a, b, c]` with `ax + by + c = 0` and a unit normal."""
        normals = self.directions[:, ::-1] * (1, -1)
        return np.column_stack([normals, -(normals * self.middles).sum(axis=1)])

    @cached_property
    def noise(self) -> Floats:
        """The standard deviation of each direction, in radians."""
        return np.asarray(np.hypot(BUILD_NOISE, END_NOISE_PX * self.pixel / self.lengths))

    def undistorted(self, barrel: float) -> Segments:
        """With each end moved outwards by `barrel` times the cube of its distance from the middle."""
        ends = self.ends.reshape(-1, 2)
        return Segments(
            (ends * (1 + barrel * (ends**2).sum(axis=1, keepdims=True))).reshape(-1, 4), self.pixel
        )

    def reach(self, points: Floats) -> Floats:
        """K x N distances from each middle to K points, each times the point's `w`."""
        middles = self.middles.astype(points.dtype)
        x = points[:, :1] - points[:, 2:] * middles[:, 0]
        y = points[:, 1:2] - points[:, 2:] * middles[:, 1]
        return np.asarray(np.sqrt(x * x + y * y + 1e-12))

    def misses(self, points: Floats) -> Floats:
        """K x N sines of the angle by which each segment misses each of K points.

        No edge runs through its own vanishing point, so a point on a segment is missed altogether.
        """
        reach = self.reach(points)
        beyond = reach > np.abs(points[:, 2:]) * (self.lengths / 2).astype(points.dtype)
        return np.where(beyond, np.abs(points @ self.lines.T.astype(points.dtype)) / reach, 1)

    def support(self, points: Floats) -> Floats:
        """K x N log-likelihood ratios of aiming at each point against a chance direction, at least 0."""
        noise = self.noise.astype(points.dtype)
        peak = np.log(np.sqrt(np.pi / 2, dtype=points.dtype) / noise)
        return np.asarray(np.maximum(peak - (self.misses(points) / noise) ** 2 / 2, 0))


@dataclass(frozen=True)
class Frame:
    """Converts frame units to the pixels of a picture."""

    size: Size

    @property
    def half(self) -> Floats:
        """Half the picture's width and height, in frame units."""
        return np.asarray(np.array(self.size) / (2 * max(self.size)))

    def pixels(self, xy: Floats) -> Floats:
        """Any array whose last axis alternates x and y."""
        return ((xy.reshape(-1, 2) + self.half) * max(self.size)).reshape(xy.shape)

    def point(self, point: Floats) -> list[float]:
        """A homogeneous point of unit length, with `w >= 0`."""
        moved = np.append((point[:2] + self.half * point[2]) * max(self.size), point[2])
        return [float(f"{v:.7g}") for v in moved / np.copysign(np.linalg.norm(moved), point[2])]

    def line(self, line: Floats) -> list[float]:
        """`[a, b, c]` with a unit normal that points down the picture."""
        moved = np.append(line[:2], (line[2] - line[:2] @ self.half) * max(self.size))
        return [round(float(v), 6) for v in moved / np.copysign(np.hypot(*line[:2]), line[1])]

    def segments(self, segments: Segments, most: int = 40) -> list[list[float]]:
        """The longest segments as `[x0, y0, x1, y1]`."""
        longest = segments.ends[np.argsort(-segments.lengths, kind="stable")[:most]]
        return [[round(float(v), 1) for v in row] for row in self.pixels(longest)]

    def box(self, segments: Segments) -> Box:
        corners = self.pixels(segments.ends).reshape(-1, 2).clip(0, self.size)
        return Box(*map(float, corners.min(axis=0)), *map(float, corners.max(axis=0)))
