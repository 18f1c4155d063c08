"""The shadow detector: objects paired with their shadows, each pair scored by how far it can be trusted."""

from __future__ import annotations

import math
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from ...domain.geometry import Box, Point, Size
from ...domain.lines import Floats
from ...domain.shadows import BareFoot, HorizonRange, ShadowPair, Shadows
from ...models.weights import DINOV2
from ..features import COARSE, FINE
from ..scene import Scene
from .matching import Cast, Caster, match
from .segmentation import CAST, GROUND, OBJECT, SHADE, Segmentation, segmentation

MODELS = (DINOV2.repo, "vss/shadow-heads")
DEEP_SHADOW, DEEP_PIXELS = 0.8, 20
"""A probability of shadow on the ground, and the coarse map pixels of it that make a plain shadow."""
SMALL_THING = 0.1
"""The share of the picture below which a thing's shadow may be too thin for the coarse pass."""
SPREAD_PER_ERROR, HORIZON_SPREADS = 2.5, 3.0
"""From the mean errors that the networks expect of themselves to bounds that nearly always hold."""
SMALLEST_BARE, THINNEST_BARE = 18, 2.8
"""In map pixels. The shadow of a smaller or thinner thing can go unseen."""
SURELY, POSSIBLY, HARDLY = 0.8, 0.35, 0.15
"""Levels of the maps' probabilities."""
ALONE, BARE_ALONE = (0.45, 0.8), 0.85
"""Shares of a blob of objects within one box: over which its trust grows, and from which it stands apart."""
TOUCHING_TRUST = 0.72
"""What is left of the trust in an object that is joined to others, and so may be a limb or a racket."""
TRUST_BY_DARKNESS = (0.2, 0.5), (0.5, 1)
"""A mean probability of shadow over a mask, and the trust that it leaves."""
TRUST_BY_STRAYING = (0.3, 0.8), (1, 0.4)
"""The share of the way to a tip that leads over neither shadow nor object, and the trust that it leaves."""
TRUST_BY_ANGLE = (20, 45), (0.5, 1)
"""The degrees between an object's further shadow and its first, and the trust that they leave."""


def detect_shadows(scene: Scene) -> Shadows:
    coarse = scene.get(segmentation, COARSE)
    if not _may_show_shadows(coarse.maps):
        return Shadows((), models=MODELS)
    fine, boxes = scene.get(segmentation, FINE).with_large_objects(coarse)
    return from_casters(fine, match(scene.sources.networks, fine, boxes), scene.picture.size)


def _may_show_shadows(maps: Floats) -> bool:
    """There is a plain shadow on the ground, or a small thing stands on it. Most close-ups have neither."""
    if (maps[..., CAST] * maps[..., GROUND] > DEEP_SHADOW).sum() > DEEP_PIXELS:
        return True
    things = cv2.connectedComponentsWithStats((maps[..., OBJECT] > POSSIBLY).view(np.uint8))[2][1:]
    small = things[things[:, cv2.CC_STAT_AREA] < SMALL_THING * maps[..., OBJECT].size]
    beneath = (maps[y + height : y + height + 3, x : x + width, GROUND] for x, y, width, height, _ in small)
    return any(strip.size and strip.mean() > SURELY for strip in beneath)


def from_casters(segmented: Segmentation, casters: list[Caster], size: Size) -> Shadows:
    scale, maps = np.divide(size, segmented.size), segmented.maps
    _, blobs, stats, _ = cv2.connectedComponentsWithStats((maps[..., OBJECT] > 0.5).view(np.uint8))
    clearance = cv2.distanceTransform(
        (maps[..., CAST] + maps[..., OBJECT] < POSSIBLY).view(np.uint8), cv2.DIST_L2, 3
    )
    pairs, bare = [], []
    for caster in casters:
        alone = _alone(caster.box, blobs, stats[:, cv2.CC_STAT_AREA])
        trust = caster.whole * float(np.interp(alone, ALONE, (TOUCHING_TRUST, 1)))
        pairs += [
            _pair(
                segmented,
                caster,
                cast,
                trust * _traced(caster, cast, clearance) * _apart(caster, cast),
                scale,
            )
            for cast in caster.casts
            if cast.mask.any()
        ]
        if alone > BARE_ALONE and _stands_in_view(segmented, caster):
            base, top = _point(caster.base, scale), _point(caster.top, scale)
            bare.append(BareFoot(_box(caster.box, scale), base, top, trust))
    reach = HORIZON_SPREADS * segmented.horizon_spread
    return Shadows(
        tuple(sorted(pairs, key=lambda pair: -pair.score)),
        tuple(bare),
        HorizonRange(*(float((segmented.horizon_y + side * reach) * scale[1]) for side in (-1, 1))),
        (maps[..., GROUND] > SURELY) & (maps[..., SHADE] < HARDLY),
        maps[..., CAST] > POSSIBLY,
        MODELS,
    )


def _pair(segmented: Segmentation, caster: Caster, cast: Cast, trust: float, scale: Floats) -> ShadowPair:
    x, y, width, height = cv2.boundingRect((cast.mask > 0.5 * cast.mask.max()).view(np.uint8))
    per_error = SPREAD_PER_ERROR * float(scale.max())
    shadow, _, _, ground = np.tensordot(cast.mask, segmented.maps, 2) / cast.mask.sum()
    return ShadowPair(
        object_box=_box(caster.box, scale),
        shadow_box=_box(np.array([x, y, x + width, y + height]), scale),
        object_base=_point(caster.foot, scale),
        object_top=_point(caster.top, scale),
        shadow_tip=_point(cast.tip, scale),
        spread_px=per_error * float(caster.error + cast.error_across) / 2,
        score=trust * cast.chance * float(np.interp(shadow, *TRUST_BY_DARKNESS)),
        length_spread_px=per_error * float(cast.error_along),
        on_ground=bool(ground > SURELY),
        afloat=caster.afloat,
        lift=math.dist(caster.foot, caster.base) / (math.dist(caster.top, caster.base) + 1),
    )


def _traced(caster: Caster, cast: Cast, clearance: NDArray[Any]) -> float:
    """The trust that is left where the way to the tip leads over neither shadow nor object."""
    path = caster.foot + np.linspace(0.5, 0.95, 10)[:, None] * (cast.tip - caster.foot)
    columns, rows = path[((path >= 0) & (path < clearance.shape[::-1])).all(1)].astype(int).T
    astray = (clearance[rows, columns] > 1 + cast.error_across).sum() / len(path)
    return float(np.interp(astray, *TRUST_BY_STRAYING))


def _apart(caster: Caster, cast: Cast) -> float:
    """The trust that is left in a further shadow, which may be the other edge of a broad first one."""
    first, this = (complex(*(each.tip - caster.foot)) for each in (caster.casts[0], cast))
    degrees = abs(np.angle(this * first.conjugate(), deg=True))
    return 1.0 if cast is caster.casts[0] else cast.chance * float(np.interp(degrees, *TRUST_BY_ANGLE))


def _alone(box: Floats, blobs: NDArray[Any], areas: NDArray[Any]) -> float:
    """The share of the object's blob that lies within its box."""
    margin = 1 + 0.1 * (box[2:] - box[:2]).max()
    x0, y0, x1, y1 = np.maximum(box + margin * np.array([-1, -1, 1, 1]), 0).astype(int)
    inside = np.bincount(blobs[y0:y1, x0:x1].ravel(), minlength=2)[1:]
    return float(inside.max() / areas[1 + inside.argmax()]) if inside.any() else 0.0


def _stands_in_view(segmented: Segmentation, caster: Caster) -> bool:
    """It is large enough for its shadow to be resolved, and has bare, lit ground all round its base."""
    x0, y0, x1, y1 = caster.box
    reach = 0.2 * (y1 - y0)
    left, upper, right, lower = np.array([x0 - reach, y1 - reach, x1 + reach, y1 + reach]).astype(int)
    around = segmented.maps[max(upper, 0) : lower, max(left, 0) : right]
    if y1 - y0 < SMALLEST_BARE or y1 + reach / 2 > segmented.size.height or not around.size:
        return False
    shadow, _, solid, ground = around.mean((0, 1))
    thickness = segmented.maps[int(y0) : int(y1), int(x0) : int(x1) + 1, OBJECT].sum(1).mean()
    return bool(shadow < 0.1 and ground + solid > SURELY and thickness >= THINNEST_BARE)


def _point(point: Floats, scale: Floats) -> Point:
    return Point(*(point * scale).tolist())


def _box(box: Floats, scale: Floats) -> Box:
    return Box(*(box * np.tile(scale, 2)).tolist())
