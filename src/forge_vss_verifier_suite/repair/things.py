"""The outlines of the things in a picture."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from functools import cached_property

import numpy as np

from ..domain.geometry import Box
from ..media.picture import Picture, fit, resize
from ..models import sam
from ..models.networks import Networks
from .rasters import Field, Mask, blur, bounds, hull, share, solid, window
from .shadows import Shadows

SIDE = 768
"""Of the masks, and of what the segmenter sees. At 512 it loses handles, tails and legs."""
_PROBES = 9
"""Points along each side at which to ask for things that no claim names."""
_CLEAR_OUTLINE = 0.8
"""The segmenter's own estimate of overlap, below which a point is on no distinct thing."""
_LARGEST_THING, _WIDEST_THING, _MOST_FRAME = 0.3, 0.9, 0.1
"""Shares of the picture's area, width and frame. Anything that takes more is background."""
_OUTSIDE = -9


class Things:
    """Masks, at `size`, of the detected things by their ids and of whatever else stands out."""

    def __init__(self, networks: Networks, picture: Picture, boxes: Mapping[str, Box]) -> None:
        self.size = fit(picture.size, SIDE)
        self.pixels = resize(picture.pixels, self.size)
        self._networks, self._encoding = networks, sam.encode(networks, picture.pixels, SIDE)
        self.logits = {id: self._outline(np.divide(box, 2 * picture.size)) for id, box in boxes.items()}
        self.named = {id: logits > 0 for id, logits in self.logits.items()}

    def _outline(self, corners: Field) -> Field:
        """Positive on the thing. Of the segmenter's readings, the one that fills the box is taken."""
        masks = sam.segment(self._networks, self._encoding, box=corners.tolist())
        box, frame = Box(*corners * (2 * self.size)), np.zeros(self.size[::-1], bool)
        frame[window(box.grown(0.15), 1)] = True
        readings = [masks.field(self.size, index) for index in range(len(masks.quality))]
        fits = [
            bounds(inside).iou(box) + share(frame, inside) + 0.5 * quality if inside.any() else 0
            for inside, quality in zip((solid(each > 0) for each in readings), masks.quality, strict=True)
        ]
        logits = np.where(frame, blur(readings[int(np.argmax(fits))], 1.5), _OUTSIDE)
        return logits if (logits > 0).any() else np.where(frame, np.float32(1), _OUTSIDE)

    @cached_property
    def unnamed(self) -> dict[str, Mask]:
        found: dict[str, Mask] = {}
        covered = self.union(self.named.values())
        for point in (np.mgrid[:_PROBES, :_PROBES].reshape(2, -1).T + 0.5) / _PROBES:
            if covered[int(point[1] * self.size.height), int(point[0] * self.size.width)]:
                continue
            masks = sam.segment(self._networks, self._encoding, points=[point])
            clear = [masks.mask(self.size, i) for i in (1, 2, 3) if masks.quality[i] >= _CLEAR_OUTLINE]
            if things := [mask for mask in clear if _is_thing(mask) and share(covered, mask) < 0.5]:
                found[f"unnamed {len(found)}"] = largest = solid(max(things, key=np.count_nonzero))
                covered |= largest
        return found

    @cached_property
    def hulls(self) -> dict[str, Mask]:
        return {id: hull(mask) for id, mask in (self.named | self.unnamed).items()}

    @cached_property
    def shadows(self) -> Shadows:
        """Found with only the named things left out, since the segmenter outlines hard shadows too."""
        return Shadows(self.pixels, self.named.values())

    def union(self, masks: Collection[Mask]) -> Mask:
        return np.asarray(np.any([np.zeros(self.size[::-1], bool), *masks], axis=0))

    def others(self, ids: Collection[str]) -> Mask:
        """Every thing but these."""
        return self.union([mask for id, mask in (self.named | self.unnamed).items() if id not in ids])


def _is_thing(mask: Mask) -> bool:
    if not 0 < mask.mean() < _LARGEST_THING:
        return False
    inset = min(mask.shape) // 60  # The segmenter's outlines stop short of the frame.
    frame = np.concatenate([mask[inset], mask[-1 - inset], mask[:, inset], mask[:, -1 - inset]])
    return bool(frame.mean() < _MOST_FRAME and mask.any(axis=0).mean() < _WIDEST_THING)
