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
_MOST_OBLONG = 2.4
"""No generator's samples are wider than 21:9. Longer bands are shelves, steps or planks."""
_SLACK = 0.012
"""How far a gutter's edge may lie from an even division, as a share of the side."""
_STEP_LEVELS = 4
_STEP_RATIO = 2
"""A seam's step is this many times those beside it."""
_SEAM_SHARE = 0.45
"""Of a seam's length, since two panels' edges are alike in places."""
_LONE_SEAM_SHARE = 0.9
"""A wall's corner or a horizon may cross the middle too, so a single seam has to be nearly whole."""


class Sheet(NamedTuple):
    rows: int
    columns: int
    panels: tuple[Picture, ...]


def sheet(scene: Scene) -> Sheet | None:
    pixels = scene.picture.pixels
    (rows, across), (columns, down) = _divisions(pixels), _divisions(pixels.swapaxes(0, 1))
    if rows * columns == 1 or (rows * columns == 2 and min(across, down) < _LONE_SEAM_SHARE):
        return None
    shape = (pixels.shape[1] / columns) / (len(pixels) / rows)
    if not 1 / _MOST_OBLONG <= shape <= _MOST_OBLONG:
        return None
    crops = [crop for band in np.array_split(pixels, rows) for crop in np.array_split(band, columns, axis=1)]
    panels = (
        replace(scene.picture, pixels=np.ascontiguousarray(crop), size=Size(crop.shape[1], crop.shape[0]))
        for crop in crops
    )
    return Sheet(rows, columns, tuple(panels))


def _divisions(pixels: NDArray[np.uint8]) -> tuple[int, float]:
    """Into how many equal bands straight seams divide the picture, and how whole the faintest seam is."""
    height = len(pixels)
    for count in range(min(MOST_ACROSS, height // _MIN_PANEL_SIDE), 1, -1):
        if (share := min(_seam(pixels, height * k // count) for k in range(1, count))) >= _SEAM_SHARE:
            return count, share
    return 1, 1.0


def _seam(pixels: NDArray[np.uint8], row: int) -> float:
    """The share of the width over which the sharpest step near `row` runs."""
    reach = max(round(_SLACK * len(pixels)), 4) + 4
    strip = pixels[row - reach : row + reach + 1].astype(np.int16)
    # Steps over two rows, since resizing spreads a seam. A thin gutter has another step on one side.
    steps = np.abs(strip[2:] - strip[:-2]).max(axis=2)
    beside = np.minimum(steps[:-6], steps[6:])
    sharp = steps[3:-3] > _STEP_RATIO * beside + _STEP_LEVELS
    return float(sharp.mean(axis=1).max())
