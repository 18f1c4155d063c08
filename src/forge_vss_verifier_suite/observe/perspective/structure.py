"""A picture's line families, zenith, walls and horizon."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...domain.lines import Floats, Frame, Segments
from ...domain.structure import Family, Structure, Wall, possible_horizons
from ..scene import Scene
from .segments import find_segments
from .vanishing import find_families
from .walls import find_corners, find_walls

MOST_SEGMENTS = 1000
"""The longest. Shorter ones add time and no precision to a vanishing point."""
MAX_ROLL = np.radians(30)
"""Beyond this the verticals cannot be told from a wall's receding lines."""
NEAREST_ZENITH = 0.8
"""In frame units from the middle. A nearer point above or below it is more often the end of a road."""
FEWEST_VERTICALS = 8
"""Fewer meet in a point by chance."""
LONG = 0.04
"""Foliage and fur offer short segments in every direction, but few of this length."""
FAMILY_LENGTH, HORIZON_LENGTH = 0.3, 0.5
"""The length of long segments that a vanishing point, and a horizon, must rest on."""
NEARLY_BEST, OPEN_HEIGHT = 0.95, 0.3
"""Horizons with this share of the best one's votes may lie this many frame units apart."""


def structure(scene: Scene) -> Structure:
    return find_structure(find_segments(scene.picture), Frame(scene.picture.size))


def find_structure(segments: Segments, frame: Frame) -> Structure:
    found = find_families(segments[:MOST_SEGMENTS])
    zenith = _zenith(found)
    if zenith is not None:
        across, corners = find_corners(segments, zenith)
        walls = tuple(find_walls(across, corners))
        walled = Structure(frame, segments, across[corners > 0], (), zenith, walls)
        if walled.built or _length(zenith) >= FAMILY_LENGTH:
            others = [family for family in found if family is not zenith and _length(family) >= FAMILY_LENGTH]
            families = tuple(family for family in found if family is zenith or family in others)
            horizon = _horizon(others, walls, possible_horizons(zenith, frame))
            return replace(walled, families=families, horizon=horizon)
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
    if votes.max() < HORIZON_LENGTH or np.ptp(horizons[votes > NEARLY_BEST * votes.max(), 2]) > OPEN_HEIGHT:
        return None
    return np.asarray(horizons[votes.argmax()])
