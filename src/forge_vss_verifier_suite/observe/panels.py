"""Whether a picture is a sheet of several samples, and its panels."""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..domain.geometry import Size
from ..media.picture import Picture
from .scene import Scene

MOST_ACROSS = 5
_MIN_PANEL_SIDE = 48
_SLACK = 0.02
"""How far a gutter's edge may lie from an even division, as a share of the side."""
_STEP_LEVELS = 4
_STEP_RATIO = 2
"""A seam's step is this many times those beside it."""
_SEAM_SHARE = 0.55
"""Of the seam's length. Two panels' edges are alike in places, and a post or a horizon is seldom so true."""


class Sheet(NamedTuple):
    rows: int
    columns: int
    panels: tuple[Picture, ...]


def sheet(scene: Scene) -> Sheet | None:
    pixels = scene.picture.pixels
    rows, columns = _divisions(pixels), _divisions(pixels.swapaxes(0, 1))
    if rows * columns == 1:
        return None
    crops = [crop for band in np.array_split(pixels, rows) for crop in np.array_split(band, columns, axis=1)]
    panels = (
        replace(scene.picture, pixels=np.ascontiguousarray(crop), size=Size(crop.shape[1], crop.shape[0]))
        for crop in crops
    )
    return Sheet(rows, columns, tuple(panels))


def _divisions(pixels: NDArray[np.uint8]) -> int:
    """Into how many equal bands straight seams divide the picture, from top to bottom."""
    height = len(pixels)
    for count in range(min(MOST_ACROSS, height // _MIN_PANEL_SIDE), 1, -1):
        if all(_has_seam(pixels, height * k // count) for k in range(1, count)):
            return count
    return 1


def _has_seam(pixels: NDArray[np.uint8], row: int) -> bool:
    reach = max(round(_SLACK * len(pixels)), 4) + 4
    strip = pixels[row - reach : row + reach + 1].astype(np.int16)
    # Steps over two rows, since resizing spreads a seam. A thin gutter has another step on one side.
    steps = np.abs(strip[2:] - strip[:-2]).max(axis=2)
    beside = np.minimum(steps[:-6], steps[6:])
    sharp = steps[3:-3] > _STEP_RATIO * beside + _STEP_LEVELS
    return bool(sharp.mean(axis=1).max() >= _SEAM_SHARE)
