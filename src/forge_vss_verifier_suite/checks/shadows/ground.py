"""The cameras that may have taken the picture, and shadows measured on the ground that each implies.

Points here are measured from the picture's centre, in diagonals.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from ...domain.geometry import Size
from ...domain.lines import Floats
from ...domain.shadows import HorizonRange
from .wedges import Bools, unit

MOST_TILT = 0.07
"""The slope that the horizon may have, from a rolled camera or from ground that is not quite level."""
FOCAL_LENGTHS = (0.36, 0.5, 0.7, 1.1, 2.5)
"""In diagonals: 16 mm to 110 mm on full-frame film."""


def centred(points: ArrayLike, size: Size) -> Floats:
    return np.asarray((np.asarray(points, float) - np.divide(size, 2)) / size.diagonal)


def in_pixels(points: Floats, size: Size) -> Floats:
    return np.asarray(points * size.diagonal + np.divide(size, 2))


def homogeneous(points: Floats) -> Floats:
    return np.concatenate([points, np.ones_like(points[..., :1])], -1)


@dataclass(frozen=True, eq=False)
class Camera:
    horizon: Floats
    """Positive on the ground's side."""
    focal: float

    @cached_property
    def lens(self) -> Floats:
        return np.array([self.focal, self.focal, 1.0])

    @cached_property
    def zenith(self) -> Floats:
        """The vanishing point of what is upright, scaled to one height of the camera."""
        return np.asarray(-self.horizon * self.lens**2 / ((self.horizon * self.lens) ** 2).sum())

    def on_ground(self, points: Floats) -> Floats:
        """In heights of the camera. A point at or above the horizon is put very far away."""
        rays = homogeneous(points)
        return np.asarray(rays / np.maximum(rays @ self.horizon, 1e-4)[..., None])

    def height(self, base: Floats, top: Floats) -> Floats:
        """In heights of the camera: the least-squares `h` for which `base + h zenith` is `top`."""
        ray = homogeneous(top)
        known, per_height = np.cross(self.on_ground(base), ray)[..., :2], np.cross(self.zenith, ray)[..., :2]
        return np.asarray(np.maximum(-(known * per_height).sum(-1) / ((per_height**2).sum(-1) + 1e-12), 1e-6))

    def shadow(self, base: Floats, top: Floats, tip: Floats) -> Floats:
        """The shadow on the ground for each unit of height. Under the sun it is the same for every object."""
        return np.asarray((self.on_ground(tip) - self.on_ground(base)) / self.height(base, top)[..., None])

    def length(self, shadow: Floats) -> Floats:
        """The cotangent of the light's elevation."""
        return np.asarray(
            np.linalg.norm(shadow / self.lens, axis=-1) / np.linalg.norm(self.zenith / self.lens)
        )


@dataclass(frozen=True)
class Ground:
    """Its horizon lies between two angles above the picture's centre, for a focal length of one diagonal."""

    lowest: float
    highest: float

    @classmethod
    def beneath(cls, points: Floats, seen: HorizonRange | None, size: Size) -> Ground:
        """The ground on which all of `points` lie."""
        farthest = float(np.arctan(-points[:, 1].min()))
        if seen is None:
            return cls(farthest, np.pi / 2)
        lowest, highest = np.arctan(-centred([[0, seen.lowest_y], [0, seen.highest_y]], size)[:, 1])
        return cls(max(lowest, farthest), max(highest, farthest + highest - lowest))

    @cached_property
    def horizons(self) -> Floats:
        """The four extreme lines."""
        return np.array(
            [_horizon(a, tilt) for a in (self.lowest, self.highest) for tilt in (-MOST_TILT, MOST_TILT)]
        )

    def on_horizon(self, feet: Floats) -> Bools:
        """Whether each can be the foot of a light as far away as the sun."""
        sides = feet @ self.horizons.T
        return np.asarray((sides.max(1) >= -1e-9) & (sides.min(1) <= 1e-9))

    def holds(self, feet: Floats) -> Bools:
        """Whether each can be a point of the ground, near or far."""
        return np.asarray((feet @ self.horizons.T).max(1) >= -1e-9)

    def cameras(self) -> Sequence[Camera]:
        angles = np.linspace(self.lowest + 0.005, self.highest + 0.005, 7)
        return [Camera(unit(_horizon(angle, 0.0)), focal) for angle in angles for focal in FOCAL_LENGTHS]


def _horizon(angle: float, tilt: float) -> Floats:
    return np.array([tilt, np.cos(angle), np.sin(angle)])
