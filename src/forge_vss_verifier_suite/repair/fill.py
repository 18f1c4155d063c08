"""The built-in inpainter: the background's structure is carried across the hole, then given its texture.

The texture is quilted from tiles of the background (Efros and Freeman, 2001), from the rim inwards. Each
tile takes the brightness of its new place, so that a gradient of light runs on through the hole.
"""

from __future__ import annotations

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..domain.geometry import Size
from ..media.picture import Pixels
from .rasters import (
    Field,
    Mask,
    blur,
    blur_within,
    bounds,
    distance_to,
    grain_of,
    grow,
    membrane,
    scale,
    size_of,
    window,
)
from .structure import carry_across

_TILE, _STRIDE = 12, 7
"""In cells. Tiles are matched at one value a cell, and copied at full size."""
_CELLS_ACROSS = 170
"""Along the picture's longer side, where the hole is deep and there is background enough."""
_MOST_SOURCES, _FEWEST_SOURCES = 5000, 500
_GUESS_WEIGHT = 0.3
"""What a cell counts in a match while it has only the structure's colour."""
_BRIGHTNESS_WEIGHT = 0.1
"""What a difference in a tile's mean colour counts, beside one in its pattern."""
_FAINTEST_GRAIN = 0.3
_GRAIN_WEIGHT = 2.0
"""Without it smooth tiles match everything best, and the fill is a blur."""
_REUSE_PENALTY = 0.15
_SHADOW_FADE = 0.012
"""Of the picture's longer side: how far the shadow of a thing that stays runs on into the hole."""


def fill(pixels: Pixels, hole: Mask, things: Mask, shaded: Mask, seed: int = 0) -> Pixels:
    """`pixels` with `hole` filled. `things` and their shadows, `shaded`, are not continued or copied."""
    side, box = max(hole.shape), bounds(hole)
    crop = window(box, max(box.width, box.height, side / 4))
    image, hole, ground = pixels[crop].astype(np.float32), hole[crop], ~(hole | things)[crop]
    ground = ground if ground.any() else ~hole
    lit = ground & ~shaded[crop]
    lit = lit if lit.sum() > 0.3 * ground.sum() else ground

    grain = grain_of(image.mean(axis=2, keepdims=True), lit, _FAINTEST_GRAIN, side / 400)
    guess = carry_across(np.dstack([image, grain]), lit).field
    made = _quilted(guess, hole, lit, side, np.random.default_rng(seed))

    rim = ground & grow(hole, side / 300)
    anchored = rim | (distance_to(~lit & rim) > _SHADOW_FADE * side) & (distance_to(rim) > side / 40)
    step = np.where(rim[..., None], blur_within(image - made, rim, side / 400), 0)
    near = window(bounds(hole), side / 100)
    made[near] += membrane(step[near], anchored[near])
    filled = pixels.copy()
    filled[crop][hole] = made[hole].round().clip(0, 255)
    return filled


def _quilted(guess: Field, hole: Mask, lit: Mask, side: int, random: np.random.Generator) -> Field:
    """With the largest tiles of which the background has enough."""
    largest = min(side / _CELLS_ACROSS, distance_to(~hole).max() / 6)
    for cell in range(max(round(largest), round(side / 400), 1), 0, -1):
        quilt = _Quilt(guess, hole, lit, cell)
        if len(quilt.sources) >= _FEWEST_SOURCES or (len(quilt.sources) and cell <= side / 400):
            return quilt.sewn(random)[: hole.shape[0], : hole.shape[1]]
    return guess[..., :3].copy()


class _Quilt:
    def __init__(self, guess: Field, hole: Mask, lit: Mask, cell: int) -> None:
        self.cell = cell
        self.cells = Size(*(max(-(-side // cell), _TILE) for side in size_of(hole)))
        margin = [(0, self.cells[1 - axis] * cell - hole.shape[axis]) for axis in (0, 1)]
        self.guess = np.pad(guess, [*margin, (0, 0)], "edge")
        self.hole, self.lit = np.pad(hole, margin), np.pad(lit, margin)
        self.known = scale(self.lit, self.cells) > 0.99
        self.usable = self._tile_means(self.known) > 0.999
        self.sources = np.argwhere(self.usable)

    def sewn(self, random: np.random.Generator) -> Field:
        small = scale(self.guess, self.cells)
        colours, grain = small[..., :3].copy(), self._tile_means(small[..., 3])
        tiles = sliding_window_view(colours.copy(), (_TILE, _TILE, 3))[:, :, 0]
        at = tuple(random.permutation(self.sources)[:_MOST_SOURCES].T)
        library = tiles[at].reshape(-1, _TILE**2, 3)
        means = library.mean(axis=1)
        library -= means[:, None]
        squares, planes = (library**2).sum(axis=2), library.transpose(2, 0, 1).copy()

        original = np.ascontiguousarray(self.guess[..., :3])
        made, placed = original.copy(), self.lit.copy()
        trust, used = np.where(self.known, 1, _GUESS_WEIGHT).astype(np.float32), np.zeros(len(means))
        for y, x in self._targets():
            here = slice(y, y + _TILE), slice(x, x + _TILE)
            weights = trust[here].ravel() / trust[here].sum()
            wanted = colours[here].reshape(-1, 3)
            mean = weights @ wanted
            wanted = wanted - mean
            errors = squares @ weights + weights @ (wanted**2).sum(axis=1)
            for channel, plane in enumerate(planes):
                overlap, shift = (plane @ np.column_stack([weights * wanted[:, channel], weights])).T
                errors += _BRIGHTNESS_WEIGHT * (means[:, channel] + shift - mean[channel]) ** 2
                errors -= 2 * overlap + shift**2
            costs = np.log(errors.clip(0) + 2) + _GRAIN_WEIGHT * np.abs(grain[at] - grain[y, x]) + used
            source = at[0][costs.argmin()], at[1][costs.argmin()]
            used += _REUSE_PENALTY * (np.hypot(at[0] - source[0], at[1] - source[1]) < _TILE / 3)

            # The tile keeps its detail, and takes the broad colours of its place.
            light = blur_within(colours[here] - tiles[source], trust[here], _TILE / 4)
            full = self._pixels(y, x)
            patch = original[self._pixels(*source)] + scale(light, size_of(placed[full]))
            share = (1 - distance_to(~placed[full]) / (2 * self.cell + 1)).clip(0, 1)
            made[full] += share[..., None] * (patch - made[full])
            placed[full], trust[here] = True, 1
            colours[here] = scale(made[full], Size(_TILE, _TILE))
        drift = blur(small[..., :3] - colours, _TILE / 2)
        return made + scale(drift, size_of(placed))

    def _targets(self) -> list[tuple[int, int]]:
        """The corners of tiles that cover the hole, the one nearest to the background first."""
        rows, columns = ([*range(0, last - 1, _STRIDE), last - 1] for last in self.usable.shape)
        needed = self._tile_means(scale(self.hole, self.cells) > 0) > 1e-3
        depth = self._tile_means(distance_to(self.known))
        return sorted(((y, x) for y in rows for x in columns if needed[y, x]), key=lambda at: depth[at])

    def _pixels(self, y: int, x: int) -> tuple[slice, slice]:
        return slice(y * self.cell, (y + _TILE) * self.cell), slice(x * self.cell, (x + _TILE) * self.cell)

    @staticmethod
    def _tile_means(field: Field | Mask) -> Field:
        """By the tile's top left cell."""
        means = cv2.blur(field.astype(np.float32), (_TILE, _TILE), anchor=(0, 0))
        return np.asarray(means[: 1 - _TILE, : 1 - _TILE], np.float32)
