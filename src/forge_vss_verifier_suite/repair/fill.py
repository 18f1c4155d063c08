"""The built-in inpainter: a hole is filled with patches of the background around it.

It follows Wexler, Shechtman and Irani (2007), with PatchMatch's search (Barnes et al., 2009), a texture
channel (Newson et al., 2014), and patches that may change in brightness (Darabi et al., 2012), so that a
gradient of light runs on through the hole.
"""

from __future__ import annotations

from typing import Any

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from ..domain.geometry import Size
from ..media.picture import Pixels, fit
from .rasters import Field, Mask, blur, bounds, distance_to, grow, membrane, scale, size_of, window

Places = NDArray[np.intp]
"""Rows and columns, in the last axis."""

_REACH = 3
_PATCH = 2 * _REACH + 1
_SEARCH_SIDE = 384
"""Patches are matched at this size at most. Finer detail is copied along with them afterwards."""
_COARSEST_DEPTH = 6
"""In pixels from the hole's rim to its middle: about what one patch can bridge."""
_LEVEL_STEP = 1.5
_TEXTURE_GAIN = 3.0
"""Without the texture channel, smooth patches match everything best and the fill is a blur."""
_BRIGHTNESS_WEIGHT = 0.2
"""What a difference in a patch's mean colour counts, beside one in its pattern."""
_FIRST_SOURCES = 4000
_FEWEST_SOURCES = 30


def fill(pixels: Pixels, hole: Mask, things: Mask, barred: Mask, seed: int = 0) -> Pixels:
    """`pixels` with `hole` filled. `things` are neither continued nor copied, and `barred` is not copied."""
    box = bounds(hole)
    crop = window(box, max(box.width, box.height, max(hole.shape) / 5))
    filled = pixels.copy()
    made = _synthesise(pixels[crop].astype(np.float32), hole[crop], things[crop], barred[crop], seed)
    filled[crop][hole[crop]] = made[hole[crop]].round().clip(0, 255)
    return filled


def _synthesise(image: Field, hole: Mask, things: Mask, barred: Mask, seed: int) -> Field:
    random, unknown = np.random.default_rng(seed), hole | things
    finest = fit(size_of(hole), _SEARCH_SIDE)
    smooth = membrane(image, ~unknown)
    grain = np.abs(smooth - blur(smooth, 1.5 * hole.shape[1] / finest.width)).mean(axis=2)
    features = np.dstack([smooth, _TEXTURE_GAIN * blur(grain, 2)])
    depth = float(distance_to(~hole).max()) * finest.width / hole.shape[1]
    steps = max(round(np.log(max(depth / _COARSEST_DEPTH, 1)) / np.log(_LEVEL_STEP)), 0)

    level = None
    for step in range(steps, -1, -1):
        size = Size(*(max(round(side / _LEVEL_STEP**step), 1) for side in finest))
        finer = _Level(features, hole, unknown, barred, size, random)
        if len(finer.sources) < _FEWEST_SOURCES:
            continue
        if level is None:
            finer.start()
        else:
            finer.inherit(level)
        level = finer
        for _ in range(min(2 + 2 * step, 6)):
            level.search()
            level.vote()
    if level is None:
        return smooth
    made = level.enlarged(smooth)
    rim = ~unknown & grow(hole, 2)
    return made + membrane(smooth - made, rim) if rim.any() else made


class _Level:
    """The picture at one size, and for every second place in the hole the patch that is copied there."""

    def __init__(
        self,
        features: Field,
        hole: Mask,
        unknown: Mask,
        barred: Mask,
        size: Size,
        random: np.random.Generator,
    ) -> None:
        self.size, self.random = size, random
        self.unknown = scale(unknown, size) > 0.2
        # The background is also made up behind nearby things, so that every patch has all its pixels.
        self.hole = self.unknown & grow(scale(hole, size) > 0, 2 * _PATCH)
        self.padded = np.pad(scale(features, size), ((_REACH, _REACH), (_REACH, _REACH), (0, 0)), "reflect")
        self.image = self.padded[_REACH:-_REACH, _REACH:-_REACH]
        self.patches = sliding_window_view(self.padded, (_PATCH, _PATCH, 4))[:, :, 0]
        self.usable = ~_reached(self.unknown | (scale(barred, size) > 0.5))
        self.sources = np.argwhere(self.usable)
        self.targets = 2 * np.argwhere(_reached(self.hole)[::2, ::2])
        self.chosen = self.targets
        self.trust = (1.3 ** -distance_to(~self.unknown).clip(0, 2 * _PATCH))[tuple(self.targets.T)]

    def start(self) -> None:
        """Fill from the rim inwards, each ring from the patches that best match what is there so far."""
        sources = self.random.permutation(self.sources)[:_FIRST_SOURCES]
        library = self._at(sources)
        todo, known = self.hole.copy(), ~self.unknown
        while len(ring := np.argwhere(todo & grow(known, 1.5))):
            seen = sliding_window_view(np.pad(known, _REACH), (_PATCH, _PATCH))[tuple(ring.T)]
            seen = seen.reshape(len(ring), -1).astype(np.float32)
            wanted, count = self._at(ring) * seen[..., None], seen.sum(axis=1)[:, None, None]
            squares = seen @ (library**2).sum(axis=2).T
            squares -= 2 * wanted.reshape(len(ring), -1) @ library.reshape(len(library), -1).T
            shifts = (wanted.sum(axis=1)[:, None] - np.tensordot(seen, library, (1, 1))) / count
            shifts[..., 3] = 0
            best = (squares - (1 - _BRIGHTNESS_WEIGHT) * (count * shifts**2).sum(axis=2)).argmin(axis=1)
            at = tuple(ring.T)
            self.image[at] = self.image[tuple(sources[best].T)] + shifts[np.arange(len(ring)), best]
            todo[at], known[at] = False, True
        self.chosen = self._anywhere()
        for _ in range(3):
            self.search()

    def inherit(self, coarser: _Level) -> None:
        self.image[self.hole] = scale(coarser.image, self.size)[self.hole]
        ratio = np.divide(self.size, coarser.size)[::-1]
        offsets = coarser.offsets()[tuple(((self.targets + 0.5) / ratio).astype(int).T)]
        chosen, usable = self._valid(self.targets + (offsets * ratio).round().astype(int))
        self.chosen = np.where(usable[:, None], chosen, self._anywhere())
        self.vote()

    def offsets(self) -> Places:
        """For every pixel, the way from its nearest target to that target's source."""
        marks = np.ones(self.hole.shape, np.uint8)
        marks[tuple(self.targets.T)] = 0
        _, nearest = cv2.distanceTransformWithLabels(marks, cv2.DIST_L2, 3, labelType=cv2.DIST_LABEL_PIXEL)
        return np.asarray((self.chosen - self.targets)[nearest.astype(np.intp) - 1])

    def search(self) -> None:
        wanted = self._at(self.targets)

        def error(places: Places) -> NDArray[Any]:
            gap = wanted - self._at(places)
            shift = np.einsum("npc->nc", gap)[:, :3]
            excused = (1 - _BRIGHTNESS_WEIGHT) * (shift**2).sum(axis=1) / _PATCH**2
            return np.asarray(np.einsum("npc,npc->n", gap, gap) - excused)

        def consider(places: Places) -> None:
            places, usable = self._valid(places)
            errors = error(places)
            better = usable & (errors < least)
            self.chosen[better], least[better] = places[better], errors[better]

        least = error(self.chosen)
        consider(self._anywhere())
        for spread in (16, 4, 1):
            consider(self.chosen + self.random.integers(-spread, spread + 1, self.chosen.shape))
        for jump in (6, 2):
            offsets = self.offsets()
            for way in ((0, jump), (jump, 0), (0, -jump), (-jump, 0)):
                consider(self.targets + offsets[tuple(self._valid(self.targets + way)[0].T)])

    def vote(self) -> None:
        """Each pixel of the hole becomes the mean of the patches that cover it."""
        copies = self._at(self.chosen)
        copies[..., :3] += (self._at(self.targets) - copies)[..., :3].mean(axis=1, keepdims=True)
        copies = np.dstack([copies, np.ones(copies.shape[:2], np.float32)]) * self.trust[:, None, None]
        total = np.zeros((*self.padded.shape[:2], 5), np.float32)
        for index, way in enumerate(np.ndindex(_PATCH, _PATCH)):
            total[tuple((self.targets + way).T)] += copies[:, index]
        sums = total[_REACH:-_REACH, _REACH:-_REACH][self.hole]
        self.image[self.hole] = sums[:, :4] / sums[:, 4:]

    def enlarged(self, image: Field) -> Field:
        """The fill at the size of `image`. Averaging loses fine detail, so that comes from single sources."""
        size = size_of(image)
        ratio = np.divide(size, self.size)
        offsets = (self.offsets()[..., ::-1] * ratio).round().astype(np.float32)
        places = np.dstack(np.meshgrid(*(np.arange(side, dtype=np.float32) for side in size)))
        places += cv2.resize(offsets, size, interpolation=cv2.INTER_NEAREST)
        sigma = 1.2 * float(ratio[0])
        detail = image - blur(scale(scale(image, self.size), size), sigma)
        copied = cv2.remap(detail, places, np.empty(0), cv2.INTER_NEAREST, borderMode=cv2.BORDER_REFLECT)
        return np.asarray(blur(scale(self.image[..., :3], size), sigma) + copied, np.float32)

    def _at(self, places: Places) -> Field:
        return np.asarray(self.patches[tuple(places.T)].reshape(len(places), -1, 4))

    def _anywhere(self) -> Places:
        return self.sources[self.random.integers(len(self.sources), size=len(self.targets))]

    def _valid(self, places: Places) -> tuple[Places, Mask]:
        inside = places.clip(0, np.subtract(self.hole.shape, 1))
        return inside, self.usable[tuple(inside.T)]


def _reached(mask: Mask) -> Mask:
    """The middles of the patches that overlap `mask`."""
    return np.asarray(cv2.dilate(mask.view(np.uint8), np.ones((_PATCH, _PATCH), np.uint8)) > 0)
