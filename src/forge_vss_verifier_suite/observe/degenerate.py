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
_BLOCKS = 8
_FLAT_LEVELS = 5
"""Of 255. Dither and compression stay within this, and the eye sees no difference."""
_STRAY_PIXELS = 2
_COARSE_SHARE = 0.3
"""Noise has no layout: its blocks' means vary by less than this share of the variation within a block."""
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


def degeneracy(picture: Picture) -> Degeneracy | None:
    if min(picture.size) < MIN_SIDE:
        return "tiny"
    small = resize(picture.pixels, Size(_SIDE, _SIDE))
    ground = np.full_like(small, np.median(small[::8, ::8], axis=(0, 1)))
    if np.count_nonzero(cv2.absdiff(small, ground) > _FLAT_LEVELS) <= 3 * _STRAY_PIXELS:
        return "flat"
    return "noise" if _is_noise(picture.pixels, small.astype(np.float32)) else None


def _is_noise(pixels: Pixels, small: NDArray[np.float32]) -> bool:
    side = min(pixels.shape[:2])
    grid = (min(max(side // MIN_SIDE, 2), _BLOCKS),) * 2
    means = cv2.resize(small, grid, interpolation=cv2.INTER_AREA)
    squares = cv2.resize(small * small, grid, interpolation=cv2.INTER_AREA)
    contrast = np.sqrt((squares - means * means).mean(axis=2).clip(0))
    if means.std(axis=(0, 1)).max() > _COARSE_SHARE * contrast.mean():
        return False
    if contrast.max() > _EVEN_CONTRAST * contrast.min():
        return False

    small = small - small.mean(axis=(0, 1))
    power = (np.abs(np.fft.rfft2(small, axes=(0, 1))) ** 2).sum(axis=2)
    correlation = np.fft.fftshift(np.fft.irfft2(power))
    peak, near = correlation.max(), slice(_SIDE // 2 - _SIDE // 16, _SIDE // 2 + _SIDE // 16 + 1)
    correlation[near, near] = 0
    if np.abs(correlation).max() > max(_REPEAT, _CHANCE / side) * peak:
        return False
    if contrast.mean() < _FLAT_LEVELS:  # Faint grain, which compression has smeared.
        return True

    patch = pixels[:_SIDE, :_SIDE].astype(np.float64)
    patch -= patch.mean(axis=(0, 1))
    variance = (patch**2).mean()
    if not variance or (patch**4).mean() > _SPARSE_KURTOSIS * variance**2:
        return False
    neighbours = max((patch[1:] * patch[:-1]).mean(), (patch[:, 1:] * patch[:, :-1]).mean()) / variance
    return bool(neighbours < _WHITE or small.var(axis=2).mean() > _CHROMA_SHARE * (small**2).mean())
