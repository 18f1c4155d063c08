"""Which lines lie on walls, and where each wall's own lines meet."""

import cv2
import numpy as np
from numpy.typing import NDArray

from ...domain.lines import Floats, Mask, Segments
from ...domain.structure import Family, Wall
from .vanishing import CLUTTER, find_families, refine, shares

Counts = NDArray[np.int_]
Cells = NDArray[np.int32]

CORNER_PX = 4
"""The detector stops a segment up to this far short of a corner."""
FEWEST_CORNERS = 5
"""More than one window has."""
ACROSS = np.radians(20)
"""A segment nearer than this to the vertical is not taken for a level line."""
CELLS = 64
"""Neighbourhoods are found on a square grid of this many cells a side."""
REACH = (9, 7)
"""The cells, down and across, over which corners count as neighbours."""
ROW_PX = 4
"""Lines closer than this are the two sides of one bar."""
TANGLED = 0.25
"""The share of one wall's segments that lie in another's patch, for the two to compete everywhere."""
SAME_WALL = 0.7
"""The share of one patch's support that another's point must match for the two to be one wall."""


def find_corners(segments: Segments, zenith: Family) -> tuple[Segments, Counts]:
    """The segments that run across the verticals, and how many corners each makes with them."""
    upward = zenith.point[None]
    across = segments[segments.misses(upward)[0] > np.sin(ACROSS)]
    return across, _corners(across, segments[segments.support(upward)[0] > CLUTTER])


def find_walls(across: Segments, corners: Counts) -> list[Wall]:
    """A family may span several walls by chance, so each is cut into neighbourhoods that are fitted apart."""
    points = np.array([family.point for family in find_families(across[corners > 0])])
    if not len(points):
        return []
    cells = _cells(across)
    support = across.support(points)
    for _ in range(2):
        owner = _owners(support, cells)
        patches = [
            (point, patch)
            for k, point in enumerate(points)
            for patch in _patches(cells, (owner == k) * corners)
        ]
        if not patches:
            return []
        points, within = _without_repeats(across, *map(np.array, zip(*patches, strict=True)))
        for _ in range(3):
            points, _ = refine(across, points, shares(across.support(points) * within))
        support = across.support(points) * within
    owner = _owners(support, cells)
    aimed = across.support(points) > CLUTTER
    walls: list[Wall] = []
    stronger: list[int] = []
    for k in np.argsort(-support.sum(axis=1), kind="stable"):
        mine, own = owner == k, corners
        # A wall's noisiest edges, led by a wire perhaps, can fit another point. They make no second wall.
        for other in stronger:
            tangled = (mine & within[other]).sum() > TANGLED * mine.sum()
            own = own * ~(aimed[other] & (within[other] | tangled))
        if own[mine].sum() >= FEWEST_CORNERS:
            purity = _purity(across, cells, mine * corners, support[k] > CLUTTER)
            walls.append(_wall(across[mine], points[k], own[mine], purity))
            stronger.append(k)
    return sorted(walls, key=lambda wall: -wall.corners)


def _wall(segments: Segments, point: Floats, corners: Counts, purity: float) -> Wall:
    weights = shares(segments.support(point[None]))
    fitted, covariances = refine(segments, point[None], weights)
    straightened, _ = refine(segments.undistorted(0.01), fitted, weights)
    return Wall(
        segments,
        fitted[0],
        covariances[0],
        corners=int(corners.sum()),
        rows=_rows(segments[corners > 0], point),
        purity=purity,
        drift=(straightened[0] - fitted[0]) / 0.01,
    )


def _corners(across: Segments, verticals: Segments) -> Counts:
    """At how many of its two ends each segment turns into a vertical.

    A segment runs with the brighter side on its left, so the outline of one window or panel runs head to
    tail. Edges that merely pass one another in the picture do not.
    """
    side = round(1 / across.pixel)
    mine, theirs = (_index(segments.ends.reshape(-1, 2, 2), side) for segments in (across, verticals))
    reach = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * CORNER_PX + 1,) * 2)
    count = np.zeros(len(across), int)
    for end in (0, 1):
        marks = np.zeros((side, side), np.uint8)
        marks[theirs[:, 1 - end, 1], theirs[:, 1 - end, 0]] = 1
        count += cv2.dilate(marks, reach)[mine[:, end, 1], mine[:, end, 0]]
    return count


def _index(xy: Floats, side: int) -> Cells:
    return np.asarray(((xy + 0.5) * side).clip(0, side - 1), np.int32)


def _cells(segments: Segments) -> Cells:
    """N x 5 grid cells along each segment, as flat indices."""
    steps = np.linspace(0, 1, 5)[:, None]
    xy = _index(segments.ends[:, None, :2] * (1 - steps) + segments.ends[:, None, 2:] * steps, CELLS)
    return xy[..., 1] * CELLS + xy[..., 0]


def _on_grid(cells: Cells, weights: Floats | Counts) -> Floats:
    grid = np.bincount(cells.ravel(), np.repeat(weights, cells.shape[1]), CELLS**2)
    return grid.reshape(CELLS, CELLS).astype(np.float32)


def _around(cells: Cells, corners: Counts, reach: tuple[int, int]) -> cv2.typing.MatLike:
    return cv2.dilate((_on_grid(cells, corners) > 0).astype(np.uint8), np.ones(reach, np.uint8))


def _owners(support: Floats, cells: Cells) -> Counts:
    """Each segment's point, or -1. One that aims at two goes with its neighbours."""
    company = np.array(
        [cv2.blur(_on_grid(cells, row), (7, 7)).ravel()[cells].mean(axis=1) for row in support]
    )
    score = np.where(support > CLUTTER, support + 2 * np.log(company + 1e-3), -np.inf)
    return np.where(support.max(axis=0) > CLUTTER, score.argmax(axis=0), -1)


def _patches(cells: Cells, corners: Counts) -> list[Mask]:
    """For each neighbourhood with enough corners, the segments that lie in it."""
    count, labels = cv2.connectedComponents(_around(cells, corners, REACH))
    along = labels.ravel()[cells]
    totals = np.bincount(along[:, 2], corners, count)
    return [(along == k).sum(axis=1) >= 3 for k in range(1, count) if totals[k] >= FEWEST_CORNERS]


def _without_repeats(segments: Segments, points: Floats, within: Mask) -> tuple[Floats, Mask]:
    """Join each patch to a stronger one that touches it and whose point suits most of its segments."""
    support = segments.support(points)
    own = support * within
    joined: dict[int, Mask] = {}
    for k in np.argsort(-own.sum(axis=1), kind="stable"):
        for other, patch in joined.items():
            if (within[k] & patch).any() and np.minimum(own[k], support[other]).sum() > SAME_WALL * own[
                k
            ].sum():
                patch |= within[k]
                break
        else:
            joined[k] = within[k].copy()
    return points[list(joined)], np.array(list(joined.values()))


def _purity(segments: Segments, cells: Cells, corners: Counts, agreeing: Mask) -> float:
    nearby = _around(cells, corners, (3, 1)).ravel()[cells].mean(axis=1) * segments.lengths
    return float(nearby[agreeing].sum() / nearby.sum())


def _rows(segments: Segments, point: Floats) -> int:
    """How many distinct lines through the point the segments lie on."""
    centre = segments.middles.mean(axis=0)
    normal = (point[:2] - point[2] * centre)[::-1] * (-1, 1)
    rows, last = 0, -np.inf
    for offset in np.sort((segments.middles - centre) @ normal / segments.reach(point[None])[0]):
        if offset - last > ROW_PX * segments.pixel:
            rows, last = rows + 1, offset
    return rows
