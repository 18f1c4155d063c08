"""One object's shadows and points, found in the maps around it."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace

import cv2
import numpy as np

from ...domain.lines import Floats
from ...domain.probabilities import sigmoid
from ...models.networks import Networks
from ...models.shadows import MATCHER
from .crops import RadialCrop, warp
from .segmentation import CAST, Segmentation

SECTOR = float(np.cos(np.radians(22)))
"""Votes for a tip count together when the cosine between their directions is above this."""
PEAK_RADIUS = 0.15
"""Of the votes for one tip, in view coordinates."""
LEAST_MASS, FULL_MASS = 0.15, 0.55
"""The votes for one shadow sum to about 1. These make a candidate, and give it its full chance."""
MOST_SHADOWS = 3
"""Of one object. Under more lights each is too faint to find."""
LEAST_FURTHER = 0.2
"""The chance from which an object's second or third shadow is reported."""
FAINT, SHADOWED = 0.1, 0.4
"""Probabilities of cast shadow: from which a pixel may belong to an object, and to a connected patch."""
OWNED, COVERED, PART = 0.6, 0.2, 0.15
"""A patch is one shadow's if that has the first share of all claims to it, covers the second share of it,
and has the third share of itself there."""


@dataclass(frozen=True, eq=False)
class Cast:
    """One shadow of an object. Errors are the mean that the network expects of itself, in map pixels."""

    tip: Floats
    chance: float
    error_along: float
    error_across: float
    mask: Floats
    """The probability of each map pixel."""


@dataclass(frozen=True, eq=False)
class Caster:
    """One object, in map pixels."""

    box: Floats
    base: Floats
    top: Floats
    foot: Floats
    """The ground beneath it, which is its base unless it floats."""
    error: float
    whole: float
    """The probability that the box holds exactly one object."""
    afloat: float
    casts: tuple[Cast, ...]


def match(networks: Networks, segmented: Segmentation, boxes: Floats) -> list[Caster]:
    if not len(boxes):
        return []
    views = np.stack([RadialCrop.around(box).view(segmented, box) for box in boxes])
    rows = zip(boxes, *_both_ways(networks, views), strict=True)
    return _completed([_caster(segmented, *row) for row in rows], segmented.maps[..., CAST])


def _both_ways(networks: Networks, views: Floats) -> tuple[Floats, Floats, Floats, Floats]:
    """The mean of the answers for each view and for its mirror image, which err differently."""
    outputs = networks.run(MATCHER, np.concatenate([views, views[:, :, ::-1]]))
    logits, votes, points, flags = (np.array(np.split(output, 2)) for output in outputs)
    logits[1] = logits[1, :, :, ::-1]
    votes[1, ..., 1] *= -1
    points[1, ..., 0] *= -1
    votes[..., 0] -= np.log(2)
    return logits.mean(0), np.concatenate(votes, 1), points.mean(0), flags.mean(0)


def _completed(casters: list[Caster], shadow: Floats) -> list[Caster]:
    """The network often marks only a part of a shadow. Each mask takes in the patches that it owns."""
    count, patches = cv2.connectedComponents((shadow > SHADOWED).view(np.uint8))
    labels = np.ravel(patches)
    areas = np.bincount(labels, minlength=count)
    masses = {c: np.bincount(labels, c.mask.ravel(), count) for caster in casters for c in caster.casts}
    claimed = sum(cast.chance * mass for cast, mass in masses.items())

    def whole(cast: Cast) -> Cast:
        mass = masses[cast]
        own = (cast.chance * mass > OWNED * claimed) & (mass > np.maximum(COVERED * areas, PART * mass.sum()))
        own[0] = False
        return replace(cast, mask=np.maximum(cast.mask, own[patches] * shadow))

    return [replace(caster, casts=tuple(map(whole, caster.casts))) for caster in casters]


def _caster(
    segmented: Segmentation, box: Floats, logits: Floats, votes: Floats, points: Floats, flags: Floats
) -> Caster:
    crop = RadialCrop.around(box)
    size = float(crop.axes[0, 0])
    base, top, foot = crop.to_map(points[:, :2])
    tips = [
        tip for rank, tip in enumerate(_tips(votes, points[2, :2])) if rank == 0 or tip[0] >= LEAST_FURTHER
    ]
    masks = _masks(segmented, crop, sigmoid(logits), foot, [crop.to_map(vote[:2]) for _, vote in tips])
    casts = tuple(
        Cast(crop.to_map(vote[:2]), chance, size * np.exp(vote[2]), size * np.exp(vote[3]), mask)
        for (chance, vote), mask in zip(tips, masks, strict=True)
    )
    error, (whole, afloat) = size * float(np.exp(points[1:, 2]).mean()), sigmoid(flags).tolist()
    return Caster(box, base, top, foot, error, whole, afloat, casts)


def _tips(votes: Floats, foot: Floats) -> Iterator[tuple[float, Floats]]:
    """The chance and the mean vote of each direction in which a shadow may lie."""
    density, ways = np.exp(votes[:, 0]), votes[:, 1:3] - foot
    ways /= np.linalg.norm(ways, axis=1, keepdims=True) + 1e-9
    cells = warp(votes[:, 1:3])
    for _ in range(MOST_SHADOWS):
        peak = density.argmax()
        near = np.linalg.norm(cells - cells[peak], axis=1) < PEAK_RADIUS
        backing = density * ((ways @ ways[peak] > SECTOR) | near)
        if backing.sum() < LEAST_MASS:
            return
        vote = np.average(votes[:, 1:], 0, backing)
        yield float(sigmoid(vote[4]) * min(backing.sum() / FULL_MASS, 1)), vote
        density = density - backing


def _masks(
    segmented: Segmentation, crop: RadialCrop, seen: Floats, foot: Floats, tips: list[Floats]
) -> list[Floats]:
    """The object's shadow at the maps' resolution, shared out among its tips."""
    if not tips:
        return []
    shadow = segmented.maps[..., CAST]
    rows, columns = np.nonzero(shadow > FAINT)
    places = np.stack([columns, rows], 1) + 0.5
    cells = (
        np.rint((warp(crop.to_offsets(places)) + 1) * len(seen) / 2 + 0.5).astype(int).clip(0, len(seen) + 1)
    )
    own = np.pad(cv2.dilate(seen, np.ones((2, 2), np.uint8)), 1)[cells[:, 1], cells[:, 0]]
    ways = np.array(tips) - foot
    nearest = ((places - foot) @ (ways / (np.linalg.norm(ways, axis=1, keepdims=True) + 1e-9)).T).argmax(1)
    masks = np.zeros((len(tips), *shadow.shape), np.float32)
    masks[nearest, rows, columns] = own * shadow[rows, columns]
    return list(masks)
