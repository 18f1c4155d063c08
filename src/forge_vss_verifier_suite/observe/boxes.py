"""Arithmetic on many boxes at once, each a row of corners."""

import numpy as np

from ..domain.lines import Floats


def areas(boxes: Floats) -> Floats:
    return np.asarray((boxes[:, 2:] - boxes[:, :2]).prod(axis=1) + 1e-9)


def overlaps(a: Floats, b: Floats) -> tuple[Floats, Floats]:
    """The shared area and the IoU of each pair."""
    sides = np.minimum(a[:, None, 2:], b[None, :, 2:]) - np.maximum(a[:, None, :2], b[None, :, :2])
    shared = sides.clip(0).prod(axis=2)
    return shared, shared / (areas(a)[:, None] + areas(b)[None] - shared)


def at_edge(boxes: Floats) -> Floats:
    """1 for each box that the frame cuts, else 0. The corners are shares of the picture."""
    return np.asarray(((boxes[:, :2] < 0.01) | (boxes[:, 2:] > 0.99)).any(axis=1), float)


def mostly_cut(boxes: Floats) -> Floats:
    """1 for each box that is only a sliver at the frame, else 0."""
    return np.asarray(at_edge(boxes) * ((boxes[:, 2:] - boxes[:, :2]).min(axis=1) < 0.15))
