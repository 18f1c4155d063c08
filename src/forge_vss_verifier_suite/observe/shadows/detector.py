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
from ..scene import Scene
from .matching import Cast, Caster, match
from .segmentation import CAST, GROUND, OBJECT, SHADE, Segmentation, segmentation

MODELS = (DINOV2.repo, "vss/shadow-heads")
SPREAD_PER_ERROR = 2.5
HORIZON_SPREADS = 3.0
SMALLEST_BARE, THINNEST_BARE = 18, 2.8
"""In map pixels."""
TOUCHING_TRUST = 0.72
"""What is left of the trust in an object that is joined to others, and so may be a limb or a racket."""


def detect_shadows(scene: Scene) -> Shadows:
    segmented = scene.get(segmentation)
    return from_casters(segmented, match(scene.sources.networks, segmented), scene.picture.size)


def from_casters(segmented: Segmentation, casters: list[Caster], size: Size) -> Shadows:
    scale, maps = np.divide(size, segmented.size), segmented.maps
    _, blobs, stats, _ = cv2.connectedComponentsWithStats((maps[..., OBJECT] > 0.5).view(np.uint8))
    clearance = cv2.distanceTransform(
        (maps[..., CAST] + maps[..., OBJECT] < 0.3).view(np.uint8), cv2.DIST_L2, 3
    )
    pairs, bare = [], []
    for caster in casters:
        alone = _alone(caster.box, blobs, stats[:, cv2.CC_STAT_AREA])
        trust = caster.whole * float(np.interp(alone, (0.45, 0.8), (TOUCHING_TRUST, 1)))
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
        if alone > 0.85 and _stands_in_view(segmented, caster):
            base, top = _point(caster.base, scale), _point(caster.top, scale)
            bare.append(BareFoot(_box(caster.box, scale), base, top, trust))
    reach = HORIZON_SPREADS * segmented.horizon_spread
    return Shadows(
        tuple(sorted(pairs, key=lambda pair: -pair.score)),
        tuple(bare),
        HorizonRange(*(float((segmented.horizon_y + side * reach) * scale[1]) for side in (-1, 1))),
        (maps[..., GROUND] > 0.8) & (maps[..., SHADE] < 0.15),
        maps[..., CAST] > 0.35,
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
        score=trust * cast.chance * float(np.interp(shadow, (0.2, 0.5), (0.5, 1))),
        length_spread_px=per_error * float(cast.error_along),
        on_ground=bool(ground > 0.8),
        afloat=caster.afloat,
        lift=math.dist(caster.foot, caster.base) / (math.dist(caster.top, caster.base) + 1),
    )


def _traced(caster: Caster, cast: Cast, clearance: NDArray[Any]) -> float:
    """The trust that is left where the way to the tip leads over neither shadow nor object."""
    path = caster.foot + np.linspace(0.5, 0.95, 10)[:, None] * (cast.tip - caster.foot)
    columns, rows = path[((path >= 0) & (path < clearance.shape[::-1])).all(1)].astype(int).T
    astray = (clearance[rows, columns] > 1 + cast.error_across).sum() / len(path)
    return float(np.interp(astray, (0.3, 0.8), (1, 0.4)))


def _apart(caster: Caster, cast: Cast) -> float:
    """The trust that is left in a further shadow, which may be the other edge of a broad first one."""
    first, this = (complex(*(each.tip - caster.foot)) for each in (caster.casts[0], cast))
    degrees = abs(np.angle(this * first.conjugate(), deg=True))
    return 1.0 if cast is caster.casts[0] else cast.chance * float(np.interp(degrees, (20, 45), (0.5, 1)))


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
    return bool(shadow < 0.1 and ground + solid > 0.8 and thickness >= THINNEST_BARE)


def _point(point: Floats, scale: Floats) -> Point:
    return Point(*(point * scale).tolist())


def _box(box: Floats, scale: Floats) -> Box:
    return Box(*(box * np.tile(scale, 2)).tolist())
