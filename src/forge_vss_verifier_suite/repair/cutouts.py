"""What taking things away involves: the hole, what must stay around it, and the damage done."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass

import cv2
import numpy as np

from ..media.picture import Pixels
from .rasters import (
    Mask,
    blur,
    blur_within,
    bounds,
    distance_to,
    grow,
    hull,
    radius_of,
    share,
    solid,
    touching,
    window,
)
from .structure import carry_across
from .things import Things

_HELD = 0.6
"""A thing that has this share of another within its convex hull holds it, as a plate does."""
_SHADOW_SHARE = 0.6
"""An unnamed thing with this much of it in shadow is that shadow."""
_REMNANT_REACH, _NOTCH = 0.3, 0.2
"""In radii of the thing. A narrower gap in the mask, as between legs, holds more shadow than ground."""
_FAINTEST_MARK, _CLEAR_DETAIL = 2.5, 10
"""In grey levels."""
_UNCLAIMED = 0.4
"""What a bite counts in a thing that no claim names, which is often just a part of the background."""
_STRANDED = 0.3
"""The damage of a black shadow that is left without its thing."""
_LOST_DETAIL = 3.0
"""The damage of wiping out as much detail beside a thing as would cover the thing."""


@dataclass(frozen=True, eq=False)
class Cutout:
    body: Mask
    hole: Mask
    """The body, its shadow and a margin."""
    kept: Mask
    """The things that must stay."""
    shaded: Mask
    """Their shadows."""
    damage: float
    """Neighbours left looking bitten, detail wiped out and shadow left behind: 0 for a clean cut."""


def cut_out(things: Things, ids: Collection[str], protected: Collection[str], margin: float = 1) -> Cutout:
    """`protected` are the things that claims count. Others may go with the body, as a hat does."""
    body, counted, others = _parted(things, ids, protected)
    radius, near, rest = radius_of(body) / len(ids) ** 0.5, grow(body, 12), things.union(counted)
    beside = [mask for mask in others if (mask & near).any()]
    shadows = [things.shadows.of(things.named[id], rest, beside) for id in ids]
    own, shaded = (things.union(masks) for masks in zip(*shadows, strict=True))
    others = [mask for mask in others if share(own, mask) < _SHADOW_SHARE]
    kept = things.union(counted + others)
    body = body & ~kept if (body & ~kept).any() else body
    kept &= ~grow(body, 1)

    hole = grow(body, margin * (4 + 0.05 * radius)) | grow(own & ~kept, margin * (2 + 0.05 * radius))
    hole = touching(hole & ~kept, body)
    remnants = grow(_remnants(things.pixels, hole, grow(kept, 4) | shaded, radius), 4 * margin)
    hole, notch = hole | remnants, _NOTCH * radius
    hole |= ~grow(~grow(hole, notch), notch) & grow(body, 2 * notch)
    hole = (solid(hole) & ~kept) | body

    damage = sum(_bite(mask & ~body, body) for mask in counted)
    damage += _UNCLAIMED * sum(_bite(mask & ~body, body) for mask in others)
    explained = hole | shaded | grow(kept, radius / 4)
    damage += _STRANDED * sum(things.shadows.stranded(things.named[id], explained) for id in ids)
    damage += _LOST_DETAIL * _lost_detail(things.pixels, hole, body, kept | (own & grow(~own, 3)))
    return Cutout(body, hole, kept, shaded & ~hole, damage)


def _parted(
    things: Things, ids: Collection[str], protected: Collection[str]
) -> tuple[Mask, list[Mask], list[Mask]]:
    """What goes, the protected things that stay, and the others that do. What holds the body is ground."""
    body, around = (things.union([masks[id] for id in ids]) for masks in (things.named, things.hulls))
    logits = np.max([things.logits[id] for id in ids], axis=0)
    counted: list[Mask] = []
    others: list[Mask] = []
    for id, mask in (things.named | things.unnamed).items():
        if id in ids:
            continue
        if id not in protected and share(around, mask) > _HELD:
            body = body | mask
        elif share(things.hulls[id], body) < _HELD:
            # Where two outlines overlap, the pixel goes to the thing that the segmenter is surer of.
            surer = things.logits[id] >= logits if id in things.logits else logits <= 0
            (counted if id in protected else others).append(mask & surer)
    return body, counted, others


def _remnants(pixels: Pixels, hole: Mask, taken: Mask, radius: float) -> Mask:
    """What the outline missed, such as whiskers or a shadow's tip: marks by the hole that lead nowhere."""
    reach = 20 + _REMNANT_REACH * radius
    near = window(bounds(hole), reach + 25)
    image, apart, free = pixels[near].astype(np.float32), distance_to(hole[near]), ~taken[near]
    band, found = free & (apart > 0) & (apart <= reach), np.zeros_like(hole)
    if band.any():
        ground = carry_across(image, free & (apart > reach), 64)
        odd = blur_within(np.abs(image - ground.field), band, 1).mean(axis=2)
        marks = band & (odd > _FAINTEST_MARK + 1.5 * np.median(odd[band]) + ground.doubt)
        count, parts = cv2.connectedComponents(grow(marks, 2).view(np.uint8))
        sizes, leaving, joined = (
            np.bincount(parts[marks & where], minlength=count)
            for where in (band, apart > reach - 2, apart < 6)
        )
        found[near] = marks & ((leaving <= sizes / (2 * reach)) & (joined > 0))[parts.astype(np.intp)]
    return found


def _lost_detail(pixels: Pixels, hole: Mask, body: Mask, excused: Mask) -> float:
    """Sharp detail in the hole beside the body, beyond what the ground has, over the body's area.

    The outlines of neighbours and of the body's shadow are `excused`.
    """
    near = window(bounds(hole), 20)
    grey, free = pixels[near].mean(axis=2), ~grow((body | excused)[near], 5)
    sharp = np.abs(grey - blur(grey, 2)) > _CLEAR_DETAIL
    wiped, ground = free & hole[near], free & ~hole[near]
    return float(max(share(sharp, wiped) - share(sharp, ground), 0) * wiped.sum() / body.sum())


def _bite(neighbour: Mask, body: Mask) -> float:
    """The length of the neighbour's outline that was never seen, in its own radii.

    Along a shared edge, the thing in front bulges into the other. No fill brings back what it hid.
    """
    near, edge = window(bounds(body), 8), np.zeros_like(body)
    if neighbour[near].any():
        edge[near] = neighbour[near] & grow(body[near], 4)
    if not edge.any():
        return 0.0
    length = np.count_nonzero(edge) / 3.5
    around = window(bounds(edge), 6 + length / 5)
    hidden, hiding = (
        np.count_nonzero(hull(a[around]) & b[around]) for a, b in ((neighbour, body), (body, neighbour))
    )
    in_front = (hidden + length / 4) / (hidden + hiding + length)  # Low where they only touch.
    return float(in_front * length / max(radius_of(neighbour), radius_of(body) / 2))
