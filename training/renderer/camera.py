"""A pinhole camera above the origin that looks along +y."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np


@dataclass(frozen=True)
class Camera:
    width: int
    height: int
    focal_px: float
    height_m: float
    pitch: float = 0.0
    """Radians, positive upwards."""
    roll: float = 0.0

    @property
    def position(self) -> np.ndarray:
        return np.array([0.0, 0.0, self.height_m])

    @cached_property
    def matrix(self) -> np.ndarray:
        """A direction in the world to homogeneous pixels, whose last entry is depth."""
        cp, sp, cr, sr = np.cos(self.pitch), np.sin(self.pitch), np.cos(self.roll), np.sin(self.roll)
        pitched = np.array([[1, 0, 0], [0, sp, -cp], [0, cp, sp]])
        rolled = np.array([[cr, -sr, 0], [sr, cr, 0], [0, 0, 1]])
        lens = np.array([[self.focal_px, 0, self.width / 2], [0, self.focal_px, self.height / 2], [0, 0, 1]])
        return lens @ rolled @ pitched

    @property
    def horizon(self) -> np.ndarray:
        """`[a, b, c]`, giving the distance in pixels towards the ground's side."""
        line = -np.linalg.inv(self.matrix)[2]
        return line / np.hypot(*line[:2])

    def homogeneous(self, points: np.ndarray) -> np.ndarray:
        return (points - self.position) @ self.matrix.T

    def project(self, points: np.ndarray) -> np.ndarray:
        """Pixels; NaN behind the camera."""
        seen = self.homogeneous(np.asarray(points, float))
        return seen[..., :2] / np.where(seen[..., 2:] > 1e-3, seen[..., 2:], np.nan)

    def ground_at(self, x: float, y: float) -> np.ndarray | None:
        """The point of the ground that a pixel shows; None above the horizon."""
        ray = np.linalg.solve(self.matrix, [x, y, 1.0])
        return self.position - ray * self.height_m / ray[2] if ray[2] < -1e-3 else None
