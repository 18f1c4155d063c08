"""A picture's line families, zenith, walls and horizon."""

from collections.abc import Sequence

import numpy as np

from ...domain.lines import Floats, Frame, Segments
from ...domain.structure import Family, Structure, Wall, possible_horizons
from ..scene import Scene
from .segments import find_segments
from .vanishing import find_families
from .walls import find_corners, find_walls

MAX_ROLL = np.radians(30)
NEAREST_ZENITH = 0.8
FEWEST_VERTICALS = 8


def structure(scene: Scene) -> Structure:
    return find_structure(find_segments(scene.picture), Frame(scene.picture.size))


def find_structure(segments: Segments, frame: Frame) -> Structure:
    families = tuple(find_families(segments[:1000]))
    zenith = _zenith(families)
    if zenith is None:
        return Structure(frame, segments, segments[:0], families)
    across, corners = find_corners(segments, zenith)
    walls = tuple(find_walls(across, corners))
    horizon = _horizon(families, walls, zenith, frame)
    return Structure(frame, segments, across[corners > 0], families, zenith, walls, horizon)


def _zenith(families: Sequence[Family]) -> Family | None:
    upright = [
        family
        for family in families
        if len(family.segments) >= FEWEST_VERTICALS
        and abs(family.point[0]) < np.tan(MAX_ROLL) * abs(family.point[1])
        and abs(family.point[1]) > NEAREST_ZENITH * abs(family.point[2])
    ]
    return max(upright, key=lambda family: family.segments.lengths.sum(), default=None)


def _horizon(
    families: Sequence[Family], walls: Sequence[Wall], zenith: Family, frame: Frame
) -> Floats | None:
    """The line that most vanishing points agree on, or None where they leave its height open."""
    horizons = possible_horizons(zenith, frame)
    votes = np.zeros(len(horizons))
    for family in (*walls, *families):
        if family is not zenith:
            elevation, error = family.elevations(horizons)
            weight = family.segments.lengths.sum()
            votes += weight * np.exp(-0.5 * elevation**2 / (error**2 + np.radians(1) ** 2))
    if votes.max() <= 0 or np.ptp(horizons[votes > 0.9 * votes.max(), 2]) > 0.3:
        return None
    return np.asarray(horizons[votes.argmax()])
