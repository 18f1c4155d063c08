"""Where to paint a thing that is added or moved."""

from __future__ import annotations

import itertools
import math
from collections.abc import Sequence

import numpy as np

from ..checks.objects.layout import RULES
from ..domain.assertions import DEFAULT_TOLERANCE, Relation
from ..domain.geometry import Box
from .rasters import Mask, size_of, window

_POSITIONS = 24
"""Along each side of the picture."""
_SCALES = (1.0, 0.8, 0.6, 0.4)
_LONE_SIDE = 0.3
"""Of the picture's shorter side, for a thing with none of its kind to take a size from."""
_MOST_COVERED = 0.3
"""The share of a place that other things may cover."""
_FITS_FROM = 0.5


def fits(subject: Box, relation: Relation, target: Box) -> bool:
    return RULES[relation](subject, target, DEFAULT_TOLERANCE) >= _FITS_FROM


def places(
    taken: Mask, like: Sequence[Box], relations: Sequence[tuple[Relation, Box]], count: int
) -> list[Box]:
    """Up to `count` free boxes that do not overlap, best first, in which each relation would hold.

    The best is as large as the boxes of `like`, near one of them and level with it, where there is
    likely to be ground to stand on.
    """
    size = size_of(taken)
    lone = _LONE_SIDE * min(size)
    usual = np.median([(box.width, box.height) for box in like] or [(lone, lone)], axis=0)
    anchors = like or [Box(0, size.height / 2, size.width, 0.85 * size.height)]
    ranked = []
    for scale, across, down in itertools.product(_SCALES, *[np.linspace(0.02, 0.98, _POSITIONS)] * 2):
        width, height = np.clip(scale * usual, 2, size)
        x, y = across * (size.width - width), down * (size.height - height)
        box = Box(x, y, x + width, y + height)
        covered = float(taken[window(box)].mean())
        if covered <= _MOST_COVERED and all(fits(box, *relation) for relation in relations):
            apart = min(math.hypot(box.centre.x - a.centre.x, 3 * (box.y1 - a.y1)) for a in anchors)
            unmet = sum(1 - RULES[relation](box, to, DEFAULT_TOLERANCE) for relation, to in relations)
            ranked.append((5 * covered + apart / max(size) + 2 * (1 - scale) + unmet, box))
    chosen: list[Box] = []
    for _, box in sorted(ranked):
        if len(chosen) < count and not any(map(box.intersection, chosen)):
            chosen.append(box)
    return chosen
