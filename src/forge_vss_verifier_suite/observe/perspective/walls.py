"""Which lines lie on walls, and where each wall's own lines meet."""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

from ...domain.lines import Floats, Mask, Segments
from ...domain.structure import Family, Wall
from .vanishing import CLUTTER, refine, shares

CORNER_PX = 3
CELLS = 64
"""Neighbourhoods are found on a square grid of this many cells a side."""
FEWEST_CORNERS = 6
ROW_PX = 4


def find_walls(segments: Segments, families: Sequence[Family], zenith: Family) -> list[Wall]:
    """A family may span several walls by chance, so each is cut into neighbourhoods that are fitted apart."""
    across = segments[segments.misses(zenith.point[None])[0] > np.sin(np.radians(20))]
    points = np.array([family.point for family in families if family is not zenith]).reshape(-1, 3)
    if not len(points) or not len(across):
        return []
    corners = _corners(across, zenith.segments)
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
        points, within = (np.array(column) for column in zip(*patches, strict=True))
        for _ in range(3):
            points, covariances = refine(across, points, shares(across.support(points) * within))
        support = across.support(points) * within
    owner = _owners(support, cells)
    walls = []
    for k, point in enumerate(points):
        mine = owner == k
        if (count := int(corners[mine].sum())) >= FEWEST_CORNERS:
            rows = _rows(across[mine & (corners > 0)], point)
            walls.append(Wall(across[mine], point, covariances[k], count, rows))
    return sorted(walls, key=lambda wall: -wall.corners)


def _corners(across: Segments, verticals: Segments) -> NDArray[np.int_]:
    """How many of each segment's two ends touch a vertical."""
    side = round(1 / across.pixel)
    canvas = np.zeros((side + 1, side + 1), np.uint8)
    strokes = _index(verticals.ends.reshape(-1, 2, 2), side)
    cv2.polylines(canvas, list(strokes), False, 1)
    near = cv2.dilate(canvas, np.ones((2 * CORNER_PX + 1,) * 2, np.uint8))
    ends = _index(across.ends.reshape(-1, 2, 2), side)
    return np.asarray(near[ends[..., 1], ends[..., 0]].sum(axis=1), int)


def _index(xy: Floats, side: int) -> NDArray[np.int32]:
    return np.asarray(((xy + 0.5) * side).clip(0, side - 1), np.int32)


def _cells(segments: Segments) -> NDArray[np.int32]:
    """N x 5 grid cells along each segment, as flat indices."""
    steps = np.linspace(0, 1, 5)[:, None]
    xy = _index(segments.ends[:, None, :2] * (1 - steps) + segments.ends[:, None, 2:] * steps, CELLS)
    return xy[..., 1] * CELLS + xy[..., 0]


def _spread(cells: NDArray[np.int32], weights: Floats) -> Floats:
    grid = np.bincount(cells.ravel(), np.repeat(weights, cells.shape[1]), CELLS**2)
    return grid.reshape(CELLS, CELLS).astype(np.float32)


def _owners(support: Floats, cells: NDArray[np.int32]) -> NDArray[np.int_]:
    """Each segment's point, or -1. One that aims at two goes with its neighbours."""
    company = np.array([cv2.blur(_spread(cells, row), (7, 7)).ravel()[cells].mean(axis=1) for row in support])
    score = np.where(support > CLUTTER, support + 2 * np.log(company + 1e-3), -np.inf)
    return np.where(support.max(axis=0) > CLUTTER, score.argmax(axis=0), -1)


def _patches(cells: NDArray[np.int32], corners: NDArray[np.int_]) -> list[Mask]:
    """For each neighbourhood with enough corners, the segments that lie in it."""
    if corners.sum() < FEWEST_CORNERS:
        return []
    occupied = (_spread(cells, corners.astype(float)) > 0).astype(np.uint8)
    count, labels = cv2.connectedComponents(cv2.dilate(occupied, np.ones((7, 5), np.uint8)))
    along = labels.ravel()[cells]
    totals = np.bincount(along[:, 2], corners, count)
    return [(along == k).sum(axis=1) >= 3 for k in range(1, count) if totals[k] >= FEWEST_CORNERS]


def _rows(segments: Segments, point: Floats) -> int:
    """How many distinct lines through the point the segments lie on."""
    centre = segments.middles.mean(axis=0)
    towards = point[:2] - point[2] * centre
    normal = np.array([-towards[1], towards[0]]) / np.linalg.norm(towards)
    reach = segments.reach(point[None])[0]
    offsets = np.sort((segments.middles - centre) @ normal * np.linalg.norm(towards) / reach)
    rows, last = 0, -np.inf
    for offset in offsets:
        if offset - last > ROW_PX * segments.pixel:
            rows, last = rows + 1, offset
    return rows
