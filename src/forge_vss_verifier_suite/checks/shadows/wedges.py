"""The wedge test of Kee, O'Brien and Farid (2013), in oriented projective coordinates.

A light is a vector `[x, y, w]` whose sign matters: `w` is positive in front of the camera and negative behind
it. A wedge is two half-spaces of such vectors, so one linear program covers both cases. With three unknowns
it is solved exactly by trying every crossing of two edges, which also yields every largest set that agrees.
"""

from __future__ import annotations

from collections.abc import Iterable
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from ...domain.lines import Floats

Bools = NDArray[np.bool_]

ROUNDING = 1e-9


def unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-30))


def wedge(start: Floats, start_spread: float, through: Floats, through_spread: float) -> Floats:
    """2 x 3: the edges of all rays that leave one disc and pass through another.

    Discs that overlap allow any ray, which is two edges of zeros.
    """
    spread, distance = start_spread + through_spread, float(np.linalg.norm(through - start))
    if spread >= distance:
        return np.zeros((2, 3))
    along, sine = (through - start) / distance, spread / distance
    across = np.array([-along[1], along[0]]) * np.sqrt(1 - sine**2)
    normals = sine * along + np.array([across, -across])
    return np.column_stack([normals, -start_spread - normals @ start])


def corners(edges: Floats) -> Floats:
    """Every crossing of two of these lines, with both signs: all corners of all regions that they bound."""
    lines = np.concatenate([edges.reshape(-1, 3), np.eye(3)])
    first, second = np.triu_indices(len(lines), 1)
    crossings = np.cross(lines[first], lines[second])
    points = unit(crossings[np.linalg.norm(crossings, axis=1) > ROUNDING])
    return np.concatenate([points, -points])


def within(points: Floats, wedges: Floats) -> Bools:
    """Points x wedges."""
    return np.asarray(np.all([points @ edge.T >= -ROUNDING for edge in wedges.swapaxes(0, 1)], axis=0))


def largest_sets(agreeing: Bools) -> list[frozenset[int]]:
    """The rows of a table from `within` that no other row contains."""
    _, distinct = np.unique(agreeing @ 2.0 ** np.arange(agreeing.shape[1]), return_index=True)
    rows = {frozenset(np.flatnonzero(row).tolist()) for row in agreeing[distinct]}
    return sorted((row for row in rows if not any(row < other for other in rows)), key=sorted)


def best_cover(sets: list[frozenset[int]], count: int, weights: Floats) -> list[frozenset[int]]:
    """The fewest of `sets`, at most `count`, that hold the most weight. No member is in two of the result."""

    def weight(members: Iterable[int]) -> float:
        return float(sum(weights[member] for member in members))

    covers: dict[frozenset[int], list[frozenset[int]]] = {frozenset(): []}
    heaviest_first, everyone = sorted(sets, key=weight, reverse=True), frozenset().union(*sets)
    for _ in range(count):
        for covered, chosen in list(covers.items()):
            for members in heaviest_first:
                covers.setdefault(covered | members, [*chosen, members - covered])
        if everyone in covers:
            break
    return covers[max(covers, key=weight)]


def smallest_conflict(culprit: int, among: Iterable[int], sets: list[frozenset[int]]) -> tuple[int, ...]:
    """The fewest shadows with which the culprit cannot agree."""
    others = sorted(among)
    groups = (group for count in (1, 2, 3) for group in combinations(others, count))
    return next((g for g in groups if not any({culprit, *g} <= members for members in sets)), tuple(others))


def region(wedges: Floats, sign: float, reach: float) -> Floats:
    """The polygon that all wedges share within `reach` of the origin, for lights whose `w` has this sign."""
    square = np.array([[1, 0, reach], [-1, 0, reach], [0, 1, reach], [0, -1, reach]]) * sign
    edges = np.concatenate([wedges.reshape(-1, 3), square])
    points = corners(edges)
    points = points[within(points, edges[None])[:, 0]]
    if not len(points):
        return np.empty((0, 2))
    flat = np.unique((points[:, :2] / points[:, 2:]).round(9), axis=0)
    x, y = (flat - flat.mean(0)).T
    return np.asarray(flat[np.argsort(np.arctan2(y, x))])
