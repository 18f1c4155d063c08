"""The straight structure of a picture: its line families, walls and horizon, in frame units."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from .lines import Floats, Frame, Segments

NORMAL_LENS = 0.8
"""The focal length through which distances in the picture are stated as angles: 64 degrees across."""
PURE, TALL = (0.6, 0.92), (2, 6)
"""The purity, and the rows, over which a wall goes from clutter or a rail to counting in full."""
LEAST_BUILT = 5
"""The weight of walls, a little more than one window's, from which a scene is built."""
HORIZON_TILTS, HORIZON_ELEVATIONS = 15, np.radians(np.linspace(-60, 60, 241))
"""The horizons that are tried. A steeper view shows little of any wall."""


@dataclass(frozen=True, eq=False)
class Family:
    """Segments that aim at one vanishing point."""

    segments: Segments
    point: Floats
    """Homogeneous, of unit length."""
    covariance: Floats
    """3 x 3, of `point`."""

    @property
    def spread(self) -> float:
        """The standard error of the point, in radians."""
        return float(np.sqrt(np.trace(self.covariance)))

    @property
    def downwards(self) -> Floats:
        """Of the point's two homogeneous forms, the one with y >= 0."""
        return np.asarray(self.point * np.copysign(1, self.point[1]))

    def elevations(self, horizons: Floats) -> tuple[Floats, Floats]:
        """The angle between the point and each of K lines, and its standard error, in radians."""
        depth = np.linalg.norm(self.point * (1, 1, NORMAL_LENS))
        variance = ((horizons @ self.covariance) * horizons).sum(axis=-1)
        return np.arctan(np.abs(horizons @ self.point) / depth), np.sqrt(np.abs(variance)) / depth


@dataclass(frozen=True, eq=False)
class Wall(Family):
    """Neighbouring lines that form corners with verticals, as windows, doors and panels do.

    Roofs, roads and ramps have no such corners, so only a wall's lines are taken to be level.
    """

    corners: int
    rows: int
    """How many distinct lines carry the corners. A stair rail has two or three."""
    purity: float
    """The wall's share of the line length around it, verticals aside. Chance alignments have little."""
    drift: Floats
    """How the point moves for each unit of barrel distortion that is undone."""

    @property
    def weight(self) -> float:
        """Its corners, discounted where it could be clutter or a rail."""
        pure, tall = np.interp(self.purity, PURE, [0, 1]), np.interp(self.rows, TALL, [0, 1])
        return float(self.corners * pure * tall)


@dataclass(frozen=True, eq=False)
class Structure:
    frame: Frame
    segments: Segments
    edges: Segments
    """The segments that turn a corner into a vertical, longest first."""
    families: tuple[Family, ...] = ()
    """Best supported first."""
    zenith: Family | None = None
    """The family of the verticals."""
    walls: tuple[Wall, ...] = ()
    horizon: Floats | None = None
    """`[a, b, c]` with a unit normal."""

    @property
    def built(self) -> bool:
        return sum(wall.weight for wall in self.walls) >= LEAST_BUILT

    def attitude(self) -> tuple[float, float] | None:
        """The camera's roll and pitch in radians, if its principal point is central."""
        if self.zenith is None or self.horizon is None:
            return None
        x, y, w = self.zenith.downwards
        # The horizon lies f tan(pitch) below the middle, and the zenith f / tan(pitch) above it.
        drop = -self.horizon[2]
        squared = -drop * w / np.hypot(x, y)
        focal = abs(drop) / np.sqrt(squared) if squared > 0 else NORMAL_LENS
        return float(np.arctan2(-x, y)), float(np.arctan(drop / np.clip(focal, 0.3, 4)))


def possible_horizons(zenith: Family, frame: Frame) -> Floats:
    """Every horizon that these verticals allow, as K x 3 lines with unit normals.

    The horizon is at right angles to the line from the principal point to the zenith. A crop can put the
    principal point anywhere across the picture, and the focal length is unknown.
    """
    x, y, w = zenith.downwards
    across = np.arctan2(x - w * frame.half[0] * np.array([-1, 1]), y)
    slack = np.radians(0.5) + 2 * np.sqrt(zenith.covariance[0, 0])
    tilts = np.linspace(across.min() - slack, across.max() + slack, HORIZON_TILTS)
    offsets = NORMAL_LENS * np.tan(HORIZON_ELEVATIONS)
    tilt, offset = (grid.ravel() for grid in np.meshgrid(tilts, offsets))
    return np.column_stack([np.sin(tilt), np.cos(tilt), offset])
