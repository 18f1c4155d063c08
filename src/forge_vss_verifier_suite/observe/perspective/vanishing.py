"""Segments to vanishing points: sampled crossings, chosen greedily, then refined together."""

import numpy as np

from ...domain.lines import Floats, Segments
from ...domain.structure import Family

CANDIDATES, VOTERS = 700, 600
"""Sampled points, and the longest segments, which choose among them. The time grows with their product."""
MOST_FAMILIES = 10
"""Enough for a street whose buildings face several ways."""
FEWEST_SEGMENTS = 4
"""Any two lines meet, and three often nearly do."""
LEAST_GAIN = 14.0
"""The log-likelihood that a new point must add: that of about five well-aimed segments."""
CLUTTER = 1.0
"""The support below which a segment more likely belongs to no family."""


def find_families(segments: Segments) -> list[Family]:
    """The families of segments, which come longest first. The best supported family is first."""
    if len(segments) < FEWEST_SEGMENTS:
        return []
    points = _choose(segments[:VOTERS])
    if not len(points):
        return []
    for _ in range(5):
        points, covariances = refine(segments, points, shares(segments.support(points)))
    support = segments.support(points)
    owner = np.where(support.max(axis=0) > CLUTTER, support.argmax(axis=0), -1)
    families = [Family(segments[owner == k], points[k], covariances[k]) for k in range(len(points))]
    return [family for family in families if len(family.segments) >= FEWEST_SEGMENTS]


def shares(support: Floats) -> Floats:
    """K x N: how much of each segment belongs to each point."""
    odds = np.expm1(support)
    return np.asarray(odds / (odds.sum(axis=0) + np.expm1(CLUTTER)))


def refine(segments: Segments, points: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """One Gauss-Newton step on the sphere for each of K points, and the covariances that it leaves."""
    middles, lines = segments.middles, segments.lines
    x = points[:, :1] - points[:, 2:] * middles[:, 0]
    y = points[:, 1:2] - points[:, 2:] * middles[:, 1]
    reach = segments.reach(points)
    miss = points @ lines.T / reach
    growth = np.stack([x, y, -x * middles[:, 0] - y * middles[:, 1]], axis=-1)
    slopes = (lines - (miss / reach)[..., None] * growth) / reach[..., None]
    weighted = (slopes * (weights / segments.noise**2)[..., None]).transpose(0, 2, 1)
    along = points[:, :, None] * points[:, None, :]
    # The identity is a prior of one radian, which keeps a family of collinear segments solvable.
    covariances = np.linalg.inv(weighted @ slopes + np.eye(3)) - along
    moved = points - (covariances @ (weighted @ miss[..., None]))[..., 0]
    return moved / np.linalg.norm(moved, axis=1, keepdims=True), covariances


def _crossings(segments: Segments) -> Floats:
    """Candidate points. Half join neighbours of like direction, which is how a small wall gets proposed."""
    rng = np.random.default_rng(0)
    odds = segments.lengths / segments.lengths.sum()
    first = rng.choice(len(segments), CANDIDATES, p=odds)
    rivals = rng.choice(len(segments), (CANDIDATES, 12), p=odds)
    apart = np.linalg.norm(segments.middles[rivals] - segments.middles[first, None], axis=-1)
    alike = np.abs((segments.directions[rivals] * segments.directions[first, None]).sum(axis=-1))
    distance = np.where(apart > 0.02, apart + 2 * (1 - alike), np.inf)
    pick = np.where(np.arange(CANDIDATES) % 2, distance.argmin(axis=1), 0)
    points = np.cross(segments.lines[first], segments.lines[rivals[np.arange(CANDIDATES), pick]])
    norms = np.linalg.norm(points, axis=1)
    return np.asarray(points[norms > 1e-9] / norms[norms > 1e-9, None])


def _choose(segments: Segments) -> Floats:
    """Each point in turn is the one that most improves on what the earlier ones explain."""
    candidates = _crossings(segments)
    chosen: list[Floats] = []
    support = segments.support(candidates.astype(np.float32))
    explained = np.full(len(segments), CLUTTER, np.float32)
    while len(candidates) and len(chosen) < MOST_FAMILIES:
        gains = np.maximum(support - explained, 0).sum(axis=1)
        if gains.max() < LEAST_GAIN:
            break
        point = candidates[gains.argmax(), None]
        for _ in range(2):
            odds = np.expm1(segments.support(point))
            point, _ = refine(segments, point, odds / (odds + np.expm1(explained)))
        chosen.append(point[0])
        explained = np.maximum(explained, np.maximum(segments.support(point)[0], support[gains.argmax()]))
        explained = explained.astype(np.float32)
    return np.array(chosen).reshape(-1, 3)
