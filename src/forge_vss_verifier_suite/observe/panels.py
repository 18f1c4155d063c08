"""Whether a picture is a sheet of several samples, and its panels."""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from ..domain.geometry import Size
from ..media.picture import Picture
from .scene import Scene

MOST_ACROSS = 8
"""As in torchvision's grids."""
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
_OVER_USUAL = 2
"""How many times as whole a seam is as the edges of a compressed picture's blocks."""
_JOINT_SHARE = 0.2
"""Enough of a seam that lies exactly at an even division. A photo's own edges give under 0.1 there."""
_JPEG_BLOCK = 8
_PAPER_LEVELS = 8
"""How far a margin may differ from the paper's colour."""
_TITLE_INK = 0.35
"""A line of pixels that crosses only titles has less of its length inked."""
_LEAST_MOUNTED = 0.4
"""The share of a figure that its panels cover."""
_FILLED = 0.9
"""Panels fill their rectangles. Round things on a plain ground fill under 0.8 of theirs."""


class Sheet(NamedTuple):
    rows: int
    columns: int
    panels: tuple[Picture, ...]


def sheet(scene: Scene) -> Sheet | None:
    pixels = scene.picture.pixels
    if not (layout := _layout(pixels)) and (mounted := _without_margins(pixels)) is not None:
        pixels, layout = mounted, _layout(mounted)
    if not layout:
        return None
    rows, columns = layout
    crops = [crop for band in np.array_split(pixels, rows) for crop in np.array_split(band, columns, axis=1)]
    panels = (
        replace(scene.picture, pixels=np.ascontiguousarray(crop), size=Size(crop.shape[1], crop.shape[0]))
        for crop in crops
    )
    return Sheet(rows, columns, tuple(panels))


def _layout(pixels: NDArray[np.uint8]) -> tuple[int, int] | None:
    (rows, across), (columns, down) = _divisions(pixels), _divisions(pixels.swapaxes(0, 1))
    if rows * columns == 1 or (rows * columns == 2 and min(across, down) < _LONE_SEAM_SHARE):
        return None
    shape = (pixels.shape[1] / columns) / (len(pixels) / rows)
    return (rows, columns) if 1 / _MOST_OBLONG <= shape <= _MOST_OBLONG else None


def _without_margins(pixels: NDArray[np.uint8]) -> NDArray[np.uint8] | None:
    """Panels that are mounted on plain paper, side by side without its margins, gutters and titles."""
    lines = [pixels[:, :: max(pixels.shape[1] // 64, 1)], pixels[:: max(len(pixels) // 64, 1)].swapaxes(0, 1)]
    spreads = [np.ptp(each, axis=1).sum(axis=1) for each in lines]
    axis = int(spreads[1].min() < spreads[0].min())
    paper = lines[axis][spreads[axis].argmin(), 0].astype(np.int16)  # The colour of the plainest line.
    inked = cv2.inRange(pixels, paper - _PAPER_LEVELS, paper + _PAPER_LEVELS) == 0
    rows, columns = (np.flatnonzero(inked.mean(axis=axis) > _TITLE_INK) for axis in (1, 0))
    if len(rows) * len(columns) < _LEAST_MOUNTED * inked.size:
        return None
    panels = np.ix_(rows, columns)
    return pixels[panels] if inked[panels].mean() > _FILLED else None


def _divisions(pixels: NDArray[np.uint8]) -> tuple[int, float]:
    """Into how many equal bands straight seams divide the picture, and how whole the faintest seam is."""
    height = len(pixels)
    for count in range(min(MOST_ACROSS, height // _MIN_PANEL_SIDE), 1, -1):
        rows = [height * k // count for k in range(1, count)]
        if all(_is_joint(pixels, row) for row in rows):
            return count, 1.0
        if (share := min(_seam(pixels, row) for row in rows)) >= _SEAM_SHARE:
            return count, share
    return 1, 1.0


def _is_joint(pixels: NDArray[np.uint8], row: int) -> bool:
    """Whether two pictures meet exactly above `row`. Compression leaves like steps at every block's edge."""

    def sharp(row: int) -> float:
        steps = np.abs(np.diff(pixels[row - 3 : row + 3].astype(np.int16), axis=0)).max(axis=2)
        return float((steps[2] >= _STEP_RATIO * np.maximum(steps[0], steps[4]) + _STEP_LEVELS).mean())

    usual = np.median([sharp(row + blocks * _JPEG_BLOCK) for blocks in (-2, -1, 1, 2)])
    return bool(sharp(row) - usual >= _JOINT_SHARE)


def _seam(pixels: NDArray[np.uint8], row: int) -> float:
    """The share of the width over which the sharpest step near `row` runs, unless such steps are usual."""
    reach = max(round(_SLACK * len(pixels)), 4) + 4
    share = _sharpest(pixels, row, reach)
    if share < _SEAM_SHARE:
        return share
    others = (_sharpest(pixels, row + side * (2 * reach + _JPEG_BLOCK), _JPEG_BLOCK) for side in (-1, 1))
    return share if share >= _OVER_USUAL * min(others) else 0


def _sharpest(pixels: NDArray[np.uint8], row: int, reach: int) -> float:
    row = min(max(row, reach), len(pixels) - reach - 1)
    strip = pixels[row - reach : row + reach + 1].astype(np.int16)
    # Steps over two rows, since resizing spreads a seam. A thin gutter has another step on one side.
    steps = np.abs(strip[2:] - strip[:-2]).max(axis=2)
    beside = np.minimum(steps[:-6], steps[6:])
    sharp = steps[3:-3] > _STEP_RATIO * beside + _STEP_LEVELS
    return float(sharp.mean(axis=1).max())
