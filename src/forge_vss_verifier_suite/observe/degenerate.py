"""Pictures with nothing in them, as broken samplers and safety checkers put out."""

from typing import Literal

import cv2
import numpy as np
from numpy.typing import NDArray

from ..domain.geometry import Size
from ..media.picture import Picture, Pixels, resize

Degeneracy = Literal["tiny", "flat", "noise"]

MIN_SIDE = 8
"""One cell of a latent. No generator draws anything in less."""
_SIDE = 256
_COARSE_SIDE = 16
_BLOCKS = 8
_FLAT_LEVELS = 5
"""Of 255. Dither and compression stay within this, and the eye sees no difference."""
_STRAY_PIXELS = 2
_RIM = 4
"""Of `_SIDE`. A decoder's padding leaves a line along the edges of an otherwise flat picture."""
_COARSE_SHARE = 0.3
"""Noise has no layout: its blocks' means vary by less than this share of the variation within a block."""
_BLOBS_SHARE = 0.5
"""The same for noise of two dozen blobs a side. Fewer are a wallpaper's gradients, and no latent."""
_EVEN_CONTRAST = 1.6
"""Nor has it a quiet or a busy place: the most that one block's contrast exceeds another's."""
_REPEAT = 0.2
"""A correlation between distant pixels that shows a pattern, such as stripes or tiles."""
_CHANCE = 6
"""Divided by the side, the most that a small picture correlates by chance."""
_WHITE = 0.3
"""Neighbouring pixels of a photographed texture correlate far more than this."""
_CHROMA_SHARE = 0.4
"""Channels that vary on their own put two thirds of the variance into colour, and a material little."""
_SPARSE_KURTOSIS = 8
"""Gaussian noise has 3. Stars, snow and sharp-edged things on a ground have far more."""
_SMOOTH_KURTOSIS = 4
"""Of the steps between pixels. Enlarged noise stays near 3, and things with outlines have more."""
_SECOND_COLOUR = 0.08
"""Steps along a second axis of colour, as a share of those along the first. Evenly textured photos have
about 0.01, and latents that are mixed into RGB over 0.1."""
_THIRD_COLOUR = 0.4
"""The same for a third axis. At this share the channels are unrelated, as in no photo or painting."""
_MIN_CELLS = 16
"""Along a side of noise that was enlarged into blocks. Fewer may be a palette or a board."""


def degeneracy(picture: Picture) -> Degeneracy | None:
    if min(picture.size) < MIN_SIDE:
        return "tiny"
    small = resize(picture.pixels, Size(_SIDE, _SIDE))
    ground = np.full_like(small, np.median(small[::8, ::8], axis=(0, 1)))
    marks = cv2.absdiff(small, ground)[_RIM:-_RIM, _RIM:-_RIM] > _FLAT_LEVELS
    if np.count_nonzero(marks) <= 3 * _STRAY_PIXELS:
        return "flat"
    if (cells := _cells(picture.pixels)) is not None:
        return "noise" if _is_noise(cells, resize(cells, Size(_SIDE, _SIDE)).astype(np.float32)) else None
    return "noise" if _is_noise(picture.pixels, small.astype(np.float32)) else None


def _cells(pixels: Pixels) -> Pixels | None:
    """One pixel for each block, where a picture of many shades was enlarged by repeating its pixels."""
    rows = np.r_[True, (pixels[1:, ::_MIN_CELLS] != pixels[:-1, ::_MIN_CELLS]).any(axis=(1, 2))]
    if not _MIN_CELLS <= rows.sum() <= len(rows) / 2:
        return None
    bands = pixels[rows]
    cells = bands[:, np.r_[True, (bands[:, 1:] != bands[:, :-1]).any(axis=(0, 2))]]
    enlarged = _MIN_CELLS <= cells.shape[1] <= pixels.shape[1] / 2
    return cells if enlarged and len(np.unique(cells)) > _MIN_CELLS else None


def _colour_axes(small: NDArray[np.float32]) -> tuple[float, float]:
    """How far a picture without outlines varies along a second and a third axis of colour."""
    steps = (small[2:] - small[:-2]).reshape(-1, 3)
    squares = steps * steps
    if (squares * squares).mean() >= _SMOOTH_KURTOSIS * squares.mean() ** 2:
        return 0, 0
    # Coarse steps too, in which a photo's coloured grain has averaged out.
    coarse = cv2.resize(small, (_COARSE_SIDE, _COARSE_SIDE), interpolation=cv2.INTER_AREA)
    axes = [np.linalg.eigvalsh(each.T @ each) for each in (steps, np.diff(coarse, axis=0).reshape(-1, 3))]
    third, second, _ = np.min([each / max(each[-1], 1) for each in axes], axis=0)
    return second, third


def _is_noise(pixels: Pixels, small: NDArray[np.float32]) -> bool:
    side = min(pixels.shape[:2])
    grid = (min(max(side // MIN_SIDE, 2), _BLOCKS),) * 2
    means = cv2.resize(small, grid, interpolation=cv2.INTER_AREA)
    squares = cv2.resize(small * small, grid, interpolation=cv2.INTER_AREA)
    contrast = np.sqrt((squares - means * means).mean(axis=2).clip(0))
    layout = means.std(axis=(0, 1)).max()
    if layout > _BLOBS_SHARE * contrast.mean():
        return False
    second_colour, third_colour = _colour_axes(small)
    if third_colour > _THIRD_COLOUR:
        return True
    if layout > _COARSE_SHARE * contrast.mean():
        return False
    if contrast.max() > _EVEN_CONTRAST * contrast.min():
        return False
    if contrast.mean() < _FLAT_LEVELS:  # Faint grain, or the weave that a decoder makes of a flat latent.
        return True

    small = small - small.mean(axis=(0, 1))
    power = (np.abs(np.fft.rfft2(small, axes=(0, 1))) ** 2).sum(axis=2)
    correlation = np.fft.fftshift(np.fft.irfft2(power))
    peak, near = correlation.max(), slice(_SIDE // 2 - _SIDE // 16, _SIDE // 2 + _SIDE // 16 + 1)
    correlation[near, near] = 0
    if np.abs(correlation).max() > max(_REPEAT, _CHANCE / side) * peak:
        return False
    if second_colour > _SECOND_COLOUR:
        return True

    patch = pixels[:_SIDE, :_SIDE].astype(np.float64)
    patch -= patch.mean(axis=(0, 1))
    variance = (patch**2).mean()
    if not variance or (patch**4).mean() > _SPARSE_KURTOSIS * variance**2:
        return False
    neighbours = max((patch[1:] * patch[:-1]).mean(), (patch[:, 1:] * patch[:, :-1]).mean()) / variance
    return bool(neighbours < _WHITE or small.var(axis=2).mean() > _CHROMA_SHARE * (small**2).mean())
