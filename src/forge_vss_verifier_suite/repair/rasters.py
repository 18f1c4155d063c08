"""Operations on masks and float pictures that planning, filling and costing share."""

from __future__ import annotations

import math
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from ..domain.geometry import Box, Size

Mask = NDArray[np.bool_]
Field = NDArray[np.float32]
"""Height x width, with or without channels."""
Window = tuple[slice, slice]


def size_of(array: NDArray[Any]) -> Size:
    return Size(array.shape[1], array.shape[0])


def radius_of(mask: Mask) -> float:
    """That of a disc of the same area."""
    return math.sqrt(np.count_nonzero(mask) / math.pi)


def distance_to(mask: Mask) -> Field:
    """In pixels, and 0 on the mask."""
    return np.asarray(cv2.distanceTransform((~mask).view(np.uint8), cv2.DIST_L2, 5), np.float32)


def grow(mask: Mask, pixels: float) -> Mask:
    return distance_to(mask) <= pixels


def hull(mask: Mask) -> Mask:
    shape = np.zeros(mask.shape, np.uint8)
    outlines, _ = cv2.findContours(mask.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    if outlines:
        cv2.fillConvexPoly(shape, cv2.convexHull(np.vstack(outlines)), (1,))
    return shape > 0


def touching(mask: Mask, seed: Mask) -> Mask:
    """The connected parts of `mask` that overlap `seed`."""
    _, parts = cv2.connectedComponents(mask.view(np.uint8))
    return np.isin(parts, np.unique(parts[seed & mask]))


def solid(mask: Mask) -> Mask:
    """Without specks and pinholes."""
    for inside in (True, False):
        _, parts, stats, _ = cv2.connectedComponentsWithStats((mask == inside).view(np.uint8))
        speck = stats[:, cv2.CC_STAT_AREA] < 0.02 * np.count_nonzero(mask)
        speck[0] = False
        mask = mask ^ speck[parts] if speck.any() else mask
    return mask


def share(part: Mask, whole: Mask) -> float:
    """How much of `whole` lies in `part`."""
    return float(np.count_nonzero(part & whole) / max(int(np.count_nonzero(whole)), 1))


def bounds(mask: Mask) -> Box:
    x, y, width, height = cv2.boundingRect(mask.view(np.uint8))
    return Box(x, y, x + width, y + height)


def window(box: Box, margin: float = 0) -> Window:
    """For indexing, which also cuts it off at the picture's edges."""
    x0, y0, x1, y1 = (max(round(v + side * margin), 0) for v, side in zip(box, (-1, -1, 1, 1), strict=True))
    return slice(y0, y1), slice(x0, x1)


def scale(field: NDArray[Any], size: Size) -> Field:
    method = cv2.INTER_AREA if size.width < field.shape[1] else cv2.INTER_LINEAR
    return np.asarray(cv2.resize(field.astype(np.float32), size, interpolation=method), np.float32)


def scale_mask(mask: Mask, size: Size) -> Mask:
    if size == size_of(mask):
        return mask
    return np.asarray(cv2.resize(mask.view(np.uint8) * np.uint8(255), size) > 127)


def blur(field: NDArray[Any], sigma: float) -> Field:
    return np.asarray(cv2.GaussianBlur(field.astype(np.float32), (0, 0), sigma), np.float32)


def blur_within(field: Field, mask: Mask | Field, sigma: float) -> Field:
    """A blur to which only the pixels of `mask` contribute, by their weight. `field` has channels."""
    return blur(field * mask[..., None], sigma).reshape(field.shape) / (blur(mask, sigma)[..., None] + 1e-6)


def grain_of(grey: Field, mask: Mask, faintest: float, sigma: float = 2) -> Field:
    """How rough `mask` is around each pixel: a mean of logarithms, which an edge hardly raises."""
    detail = np.abs(grey - blur_within(grey, mask, sigma))
    return blur_within(np.log(detail + faintest), mask, 2.5 * sigma)


def membrane(field: Field, known: Mask) -> Field:
    """`field`, which has channels, with the smoothest values between its known ones: Laplace's equation."""
    if known.all() or not known.any():
        return field
    size, solved = size_of(known), field
    if max(size) > 2:
        half = Size(-(-size.width // 2), -(-size.height // 2))
        weight = scale(known, half)
        coarse = scale(field * known[..., None], half).reshape(*weight.shape, -1) / (weight[..., None] + 1e-6)
        solved = scale(membrane(coarse, weight > 0.01), size).reshape(field.shape)
    for _ in range(12):  # The coarser solution leaves only local errors.
        solved = blur(np.where(known[..., None], field, solved), 1).reshape(field.shape)
    return np.where(known[..., None], field, solved)
