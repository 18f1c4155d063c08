"""A picture's line families, zenith, walls and horizon."""

from collections.abc import Sequence

import numpy as np

from ...domain.lines import Floats, Frame, Segments
from ...domain.structure import Family, Structure, Wall, possible_horizons
from ..scene import Scene
from .segments import find_segments
from .vanishing import find_families
from .walls import find_corners, find_walls

MOST_SEGMENTS = 1000
MAX_ROLL = np.radians(30)
NEAREST_ZENITH = 0.8
FEWEST_VERTICALS = 8
LONG = 0.04
"""Foliage and fur offer short segments in every direction, but few of this length."""
LEAST_WALL = 5
FAMILY_LENGTH, HORIZON_LENGTH = 0.3, 0.5
"""The length of long segments that a vanishing point, and a horizon, must rest on."""


def structure(scene: Scene) -> Structure:
    return find_structure(find_segments(scene.picture), Frame(scene.picture.size))


def find_structure(segments: Segments, frame: Frame) -> Structure:
    found = find_families(segments[:MOST_SEGMENTS])
    zenith = _zenith(found)
    if zenith is not None:
        across, corners = find_corners(segments, zenith)
        walls = tuple(find_walls(across, corners))
        if sum(wall.weight for wall in walls) >= LEAST_WALL or _length(zenith) >= FAMILY_LENGTH:
            others = [family for family in found if family is not zenith and _length(family) >= FAMILY_LENGTH]
            families = tuple(family for family in found if family is zenith or family in others)
            horizon = _horizon(others, walls, possible_horizons(zenith, frame))
            return Structure(frame, segments, across[corners > 0], families, zenith, walls, horizon)
    return Structure(frame, segments, segments[:0], tuple(f for f in found if _length(f) >= FAMILY_LENGTH))


def _length(family: Family) -> float:
    lengths = family.segments.lengths
    return float(lengths[lengths > LONG].sum())


def _zenith(families: Sequence[Family]) -> Family | None:
    upright = [
        family
        for family in families
        if len(family.segments) >= FEWEST_VERTICALS
        and abs(family.point[0]) < np.tan(MAX_ROLL) * abs(family.point[1])
        and abs(family.point[1]) > NEAREST_ZENITH * abs(family.point[2])
    ]
    return max(upright, key=lambda family: family.segments.lengths.sum(), default=None)


def _horizon(families: Sequence[Family], walls: Sequence[Wall], horizons: Floats) -> Floats | None:
    """The line that most vanishing points agree on, or None where they leave its height open."""
    voters = [(f, _length(f)) for f in families] + [(w, w.purity * w.segments.lengths.sum()) for w in walls]
    votes = np.zeros(len(horizons))
    for family, weight in voters:
        elevation, error = family.elevations(horizons)
        votes += weight * np.exp(-0.5 * elevation**2 / (error**2 + np.radians(1) ** 2))
    if votes.max() < HORIZON_LENGTH or np.ptp(horizons[votes > 0.95 * votes.max(), 2]) > 0.3:
        return None
    return np.asarray(horizons[votes.argmax()])
