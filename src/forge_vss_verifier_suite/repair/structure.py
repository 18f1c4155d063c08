"""What lies behind a hole, in broad strokes: the background's edges and gradients, carried across it.

Each unknown pixel is interpolated along straight lines in many directions. A line counts for more the
shorter it is, the better its two ends agree, and the more the background runs its way at both.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import cv2
import numpy as np

from ..media.picture import fit
from .rasters import Field, Mask, blur, blur_within, scale, size_of

_SIDE = 128
_DIRECTIONS = 16
_LEVEL_PRIOR = 1.0
"""As a natural logarithm. Horizons, table edges and walls make level lines the likeliest."""
_AGREEING = 4.0
"""A difference between a line's ends, in grey levels, that is only noise."""
_OPEN_END = 14.0
"""The difference that is assumed where a line leaves the picture."""
_FAINTEST_SLOPE = 0.3
"""In squared grey levels a pixel. Flatter ground has no direction."""


class Structure(NamedTuple):
    field: Field
    doubt: Field
    """How far, in grey levels, the lines through each pixel disagree. Where it is high a fill is a guess."""


def carry_across(field: Field, known: Mask, side: int = _SIDE) -> Structure:
    """`field`, whose first three channels are colours, with its unknown pixels made up at `side`."""
    size = fit(size_of(known), side)
    cover = scale(known, size)
    sure = cover > 0.6
    if not sure.any():
        return Structure(field, np.full(known.shape, 255, np.float32))
    small = blur_within(scale(field * known[..., None], size) / (cover[..., None] + 1e-6), sure, 0.6)
    slopes = _slopes(small[..., :3].mean(axis=2), sure)
    lines = [_along(math.pi * k / _DIRECTIONS, small, sure, slopes) for k in range(_DIRECTIONS)]
    values, gaps, scores = (np.stack(part) for part in zip(*lines, strict=True))
    scores[0] += _LEVEL_PRIOR
    weights = np.exp(scores - scores.max(axis=0))
    weights /= weights.sum(axis=0)
    made = np.einsum("khw,khwc->hwc", weights, values)
    doubt = np.einsum("khw,khw->hw", weights, gaps / 2 + np.abs(values - made)[..., :3].mean(axis=3))
    made = scale(blur(np.where(sure[..., None], small, made), 0.6), size_of(known))
    return Structure(np.where(known[..., None], field, made), scale(doubt, size_of(known)))


def _slopes(grey: Field, known: Mask) -> Field:
    """The structure tensor: the local means of xx, xy and yy of the gradient."""
    dy, dx = (cv2.Sobel(grey, cv2.CV_32F, *order, scale=1 / 8) for order in ((0, 1), (1, 0)))
    inner = cv2.erode(known.view(np.uint8), np.ones((3, 3), np.uint8)) > 0
    return blur_within(np.dstack([dx * dx, dx * dy, dy * dy]), inner, 2.5)


def _along(angle: float, field: Field, known: Mask, slopes: Field) -> tuple[Field, Field, Field]:
    """For the line through each pixel: its value there, the difference of its ends, and its log weight."""
    c, s = math.cos(angle), math.sin(angle)
    along = slopes @ np.array([c * c, 2 * c * s, s * s], np.float32)
    runs = np.log((slopes[..., 0] + slopes[..., 2] + _FAINTEST_SLOPE) / (2 * along + _FAINTEST_SLOPE))
    ends = np.dstack([field, runs]).reshape(known.size, -1)

    # Shear the picture so that the lines become rows.
    y, x = np.mgrid[: known.shape[0], : known.shape[1]]
    step, cross, slope = (x, y, s / c) if abs(c) >= abs(s) else (y, x, c / s)
    row = cross - np.rint(slope * step).astype(int)
    row -= row.min()
    length = int(step.max()) + 1
    pixel = np.full((row.max() + 1, length), -1)
    pixel[row[known], step[known]] = np.flatnonzero(known)
    steps = np.arange(length)
    before = np.maximum.accumulate(np.where(pixel >= 0, steps, -1), axis=1)[row, step]
    after = np.minimum.accumulate(np.where(pixel >= 0, steps, length)[:, ::-1], axis=1)[:, ::-1][row, step]

    both, neither = (before >= 0) & (after < length), (before < 0) & (after == length)
    before, after = np.where(before < 0, after, before), np.where(after == length, before, after)
    first, last = (ends[pixel[row, end.clip(0, length - 1)]] for end in (before, after))
    part = ((step - before) / np.maximum(after - before, 1)).clip(0, 1).astype(np.float32)
    value = first + part[..., None] * (last - first)
    gap = np.where(both, np.abs(last - first)[..., :3].mean(axis=2), _OPEN_END)
    reach = np.sqrt((np.abs(step - before) + 1.0) * (np.abs(after - step) + 1)) * math.hypot(1, slope)
    score = 2.5 * value[..., -1] - 2 * np.log(gap + _AGREEING) - 2 * np.log(reach)
    score = blur_within(np.where(neither, -20, score).astype(np.float32)[..., None], ~known, 1.5)[..., 0]
    return value[..., :-1], gap.astype(np.float32), np.where(neither, -99, score)
