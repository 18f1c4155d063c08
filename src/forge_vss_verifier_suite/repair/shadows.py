"""The shadows of things: hollows in the ground's brightness that touch them."""

from __future__ import annotations

from collections.abc import Collection, Sequence

import cv2
import numpy as np

from ..media.picture import Pixels, fit
from .rasters import Field, Mask, blur_within, bounds, distance_to, grow, radius_of, scale, size_of, touching

_SIDE, _SECTORS = 256, 36
_FAINT, _DEEP = 0.04, 0.2
"""How much darker than the lit ground a soft and a hard shadow are at least, as natural logarithms."""
_SOFT_REACH, _REACH_ABOVE = 1.0, 0.25
"""In radii of the thing. What is dark above a thing is mostly the scene behind it."""
_LARGEST = 2.0
"""Times the thing's area. Anything larger is dark ground."""
_TINT = 0.5
"""How far a shadow's colour may differ from that of the lit ground, for each unit of depth."""
_TOUCHING = 4
"""Pixels at `_SIDE`."""


class Shadows:
    """Takes and gives masks of the picture's size, and works on smaller ones."""

    def __init__(self, pixels: Pixels, things: Collection[Mask]) -> None:
        self._size, self._small = size_of(pixels), fit(size_of(pixels), _SIDE)
        bodies = [scale(thing, self._small) > 0 for thing in things]
        self._things: Mask = np.asarray(np.any(bodies, axis=0))
        self._feet = np.any([self._foot(body) for body in bodies], axis=0)
        colours = blur_within(np.log(scale(pixels, self._small) + 10), ~self._things, 0.8)
        colours[self._things] = 0
        reach = round(2.2 * float(np.median([radius_of(body) for body in bodies])))
        # A branch or a table's edge is dark too, but runs on level to both sides.
        hollow = np.minimum(_closed(colours, reach, reach), _closed(colours, 2 * reach, 1)) - colours
        self._depth: Field = np.where(self._things, 0, hollow.mean(axis=2))
        self._untinted = np.ptp(hollow, axis=2) < 0.15 + _TINT * self._depth

    def of(self, thing: Mask, others: Mask, outlined: Sequence[Mask]) -> tuple[Mask, Mask]:
        """The thing's shadow and that of the others. One of `outlined` may be the shadow."""
        body, to_others = scale(thing, self._small) > 0, distance_to(scale(others, self._small) > 0.5)
        radius, to_body, foot = radius_of(body), distance_to(body), self._foot(body)
        nearby = ~self._things & (to_body < 2 * radius)
        faint = _FAINT + 2 * (float(np.percentile(self._depth[nearby], 30)) if nearby.any() else 0)
        dark = self._depth > faint
        own = self._soft(body, to_body, faint) & (to_body / 2 < to_others)

        contact = float(np.percentile(self._depth[foot], 85)) if foot.any() else 0
        hollows = (self._depth > max(_DEEP, part * contact) for part in (0.15, 0.3, 0.5, 0.7))
        casts = [touching(hollow & self._untinted, foot) for hollow in hollows]
        casts += [(scale(mask, self._small) > 0.5) & ~self._things for mask in outlined]
        for cast in casts:
            if self._is_cast(cast, body, foot):
                own |= cast | (dark & grow(cast, 0.25 * radius))
        theirs = dark & ~own & (to_others < np.minimum(_SOFT_REACH * radius / 2, to_body))
        return scale(own, self._size) > 0.5, scale(touching(theirs, to_others < 3), self._size) > 0.5

    def stranded(self, thing: Mask, covered: Mask) -> float:
        """How dark, from 0 to 1, a shadow at the thing's foot still is where it leaves `covered`."""
        body, inside = scale(thing, self._small) > 0, scale(covered, self._small) > 0.3
        shadow = touching(self._depth > _DEEP, self._foot(body))
        beyond = self._depth[shadow & ~inside & grow(inside, 2) & grow(self._foot(body), radius_of(body))]
        return float(-np.expm1(-beyond.sum() / (2 * radius_of(body))))

    def _foot(self, body: Mask) -> Mask:
        """The ground beside the lowest fifth of a thing."""
        box, rows = bounds(body), np.arange(len(body))[:, None]
        return np.asarray(grow(body, _TOUCHING) & ~self._things & (rows > box.y1 - 0.2 * box.height))

    def _soft(self, body: Mask, to_body: Field, faint: float) -> Mask:
        """In each direction, what is darkest at the thing and fades out within reach, unlike dark ground."""
        radius, centre = radius_of(body), bounds(body).centre
        y, x = np.indices(body.shape)
        turns = np.arctan2(y - centre.y, x - centre.x) / (2 * np.pi)
        sector, rings = (turns * _SECTORS).round().astype(int) % _SECTORS, int(_SOFT_REACH * radius) + 5
        seen = ~self._things & (to_body < rings)
        cells = sector[seen] * rings + to_body[seen].astype(int)
        sums, counts = (
            np.bincount(cells, each, _SECTORS * rings).reshape(-1, rings)
            for each in (self._depth[seen], None)
        )
        lengths = np.zeros(_SECTORS)
        for index, at in enumerate(map(np.flatnonzero, counts)):
            depths = sums[index, at] / counts[index, at]
            if not len(at) or at[0] > _TOUCHING or (contact := depths[:3].max()) < 2 * faint:
                continue
            faded = np.flatnonzero((depths < max(faint, 0.12 * contact)) & (at > 2))
            end = faded[0] if len(faded) else len(at) - 1
            ends = at[end] < rings - 1 or depths[end] < contact / 3
            lengths[index] = at[end] if ends and depths[: end + 1].max() <= 1.25 * contact else 0
        above = np.sin(2 * np.pi * np.arange(_SECTORS) / _SECTORS) < -0.5
        lengths = np.where(above, np.minimum(lengths, _REACH_ABOVE * radius), lengths)
        lengths = np.median([np.roll(lengths, by) for by in range(-2, 3)], axis=0)
        return np.asarray(seen & (to_body < lengths[sector]))

    def _is_cast(self, mask: Mask, body: Mask, foot: Mask) -> bool:
        """A low light throws a long, hard shadow from the foot of one thing."""
        at_foot = (mask & foot).sum()
        return bool(
            (mask & self._feet & ~foot).sum() < at_foot / 2
            and at_foot > 0.4 * (mask & grow(body, _TOUCHING)).sum()
            and mask.sum() < _LARGEST * body.sum()
            and not mask[:, [0, -1]].any()
            and np.median(self._depth[mask]) > _DEEP
        )


def _closed(field: Field, across: int, down: int) -> Field:
    """With every hollow filled that ends within that reach on both sides. Zeros are unknown, and end none."""
    span = np.ones((2 * down + 1, 2 * across + 1), np.uint8)
    bright = cv2.dilate(field, span)
    return np.asarray(cv2.erode(np.where(bright > 0, bright, 9), span), np.float32)
