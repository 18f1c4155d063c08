"""The outlines of the things in a picture, and of their shadows."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from ..domain.geometry import Box
from ..media.picture import Picture, fit, resize
from ..models import sam
from ..models.networks import Networks
from .rasters import (
    Field,
    Mask,
    blur_within,
    distance_to,
    grow,
    hull,
    radius_of,
    share,
    touching,
    window,
)

SIDE = 768
"""Of the masks, and of what the segmenter sees. At 512 it loses handles, tails and legs."""
_PROBES = 9
"""Points along each side at which to ask for things that no claim names."""
_CLEAR_OUTLINE = 0.8
"""The segmenter's own estimate of overlap, below which a point is on no distinct thing."""
_LARGEST_THING = 0.3
"""Of the picture. Anything larger is background, as is what runs along much of the frame."""
_MOST_FRAME = 0.12
_HELD = 0.6
"""A thing that has this share of another within its convex hull holds it, as a plate does."""
_SHADOW_DEPTH = 0.05
"""How much darker than the lit ground a shadow is at least, as a natural logarithm."""
_SHADOW_REACH = 1.2
"""In radii of the thing."""


@dataclass(frozen=True, eq=False)
class Cutout:
    """What taking some things away involves."""

    body: Mask
    hole: Mask
    """The body, its shadow and a margin."""
    kept: Mask
    """The things that must stay."""
    shaded: Mask
    """Their shadows."""
    damage: float
    """How much of a thing that stays would be left looking bitten: 0 for one that stands alone."""


class Things:
    """Masks, at `size`, of the detected things by their ids and of whatever else stands out."""

    def __init__(self, networks: Networks, picture: Picture, boxes: Mapping[str, Box]) -> None:
        self.size = fit(picture.size, SIDE)
        self.pixels = resize(picture.pixels, self.size)
        self._networks, self._encoding = networks, sam.encode(networks, picture.pixels, SIDE)
        self.named = {
            id: self._outline(np.divide(box, (*picture.size, *picture.size))) for id, box in boxes.items()
        }

    def _outline(self, corners: Field) -> Mask:
        mask = sam.segment(self._networks, self._encoding, box=corners.tolist()).mask(self.size)
        box, frame = Box(*corners * (*self.size, *self.size)), np.zeros_like(mask)
        frame[window(box.grown(0.15), 1)] = True
        return mask & frame if (mask & frame).any() else frame

    @cached_property
    def unnamed(self) -> list[Mask]:
        found: list[Mask] = []
        covered = self.union(self.named.values())
        for point in (np.mgrid[:_PROBES, :_PROBES].reshape(2, -1).T + 0.5) / _PROBES:
            if covered[int(point[1] * self.size.height), int(point[0] * self.size.width)]:
                continue
            masks = sam.segment(self._networks, self._encoding, points=[point])
            clear = [masks.mask(self.size, i) for i in (1, 2, 3) if masks.quality[i] >= _CLEAR_OUTLINE]
            things = [mask for mask in clear if _is_thing(mask) and share(covered, mask) < 0.5]
            if things:
                found.append(max(things, key=np.count_nonzero))
                covered |= found[-1]
        return found

    def union(self, masks: Collection[Mask]) -> Mask:
        return np.asarray(np.any([np.zeros(self.size[::-1], bool), *masks], axis=0))

    def others(self, ids: Collection[str]) -> Mask:
        """Every thing but these."""
        return self.union([*self.unnamed, *(mask for id, mask in self.named.items() if id not in ids)])

    def cutout(self, ids: Collection[str], protected: Collection[str], margin: float = 1) -> Cutout:
        """`protected` are the things that claims count. Others may go with the body, as a hat does."""
        body = self.union([self.named[id] for id in ids])
        radius, around = radius_of(body) / len(ids) ** 0.5, self.union([hull(self.named[id]) for id in ids])
        others = [(mask, id in protected) for id, mask in self.named.items() if id not in ids]
        staying = []
        for mask, counted in others + [(mask, False) for mask in self.unnamed]:
            if not counted and share(around, mask) > _HELD:
                body = body | mask
            elif share(hull(mask), body) < _HELD:
                staying.append(mask)
        kept = self.union(staying)
        body = body & ~kept if (body & ~kept).any() else body
        kept &= ~body
        own, shaded = self._shadows(body, kept, radius)
        hole = grow(body, margin * (3 + 0.06 * radius)) | grow(own, margin * (2 + 0.1 * radius))
        near = grow(body, 3)
        damage = sum(_bite(mask & ~body, body, near) for mask in staying if (mask & near).any())
        return Cutout(body, touching(hole & ~kept, body), kept, shaded, damage)

    def _shadows(self, body: Mask, kept: Mask, radius: float) -> tuple[Mask, Mask]:
        """The body's shadow and the others': dark hollows in the ground's brightness that touch a thing."""
        things = grow(body | kept, 2)
        grey = np.log(self.pixels.astype(np.float32).mean(axis=2, keepdims=True) + 10)
        light = np.where(things, 0, blur_within(grey, ~things, 1 + radius / 25)[..., 0])
        span = np.ones((2 * round(1.2 * radius) + 1,) * 2, np.uint8)
        bright = cv2.dilate(light, span)
        depth = np.where(things, 0, cv2.erode(np.where(bright > 0, bright, 9), span) - light)
        to_body, to_kept = distance_to(body), distance_to(kept)
        nearby = ~things & (to_body < 2 * radius)
        usual = float(np.percentile(depth[nearby], 30)) if nearby.any() else 0
        dark = touching(depth > _SHADOW_DEPTH + 2 * usual, grow(things, 2))
        own = touching(dark & (to_body < _SHADOW_REACH * radius) & (to_body < to_kept), to_body < 5)
        return own, dark & ~own & (to_kept < _SHADOW_REACH * radius)


def _is_thing(mask: Mask) -> bool:
    frame = np.concatenate([mask[1], mask[-2], mask[:, 1], mask[:, -2]])
    return bool(0 < mask.mean() < _LARGEST_THING and frame.mean() < _MOST_FRAME)


def _bite(neighbour: Mask, body: Mask, near: Mask) -> float:
    """Where the body reaches into a neighbour's hull it hid a part of it, which no fill brings back."""
    area = max(int(np.count_nonzero(neighbour)), 1)
    hidden = np.count_nonzero(hull(neighbour) & body) / area
    contact = np.count_nonzero(neighbour & near) / 3 / (2 * np.pi * radius_of(body))
    return float(hidden + contact / 2)
