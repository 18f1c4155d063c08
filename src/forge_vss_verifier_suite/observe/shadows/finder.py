"""The two networks' readings as pairs in the picture's pixels, each scored by how far it can be trusted."""

from __future__ import annotations

import cv2
import numpy as np

from ...domain.geometry import Box, Point, Size
from ...domain.shadows import HorizonRange, Shadowless, ShadowPair, Shadows
from ..scene import Scene
from ..weights import DINOV2
from .reader import Cast, Reading, read
from .survey import GROUND, SHADE, Floats, Survey, survey

MODELS = (DINOV2.repo, "vss/shadow-heads")
SPREAD_PER_ERROR = 2.0
HORIZON_SPREADS = 3.0


def shadows(scene: Scene) -> Shadows:
    surveyed = scene.get(survey)
    return from_readings(surveyed, read(scene.sources.networks, surveyed), scene.picture.size)


def from_readings(surveyed: Survey, readings: list[Reading], size: Size) -> Shadows:
    scale = np.divide(size, surveyed.size)
    pairs, shadowless = [], []
    for reading in readings:
        box = Box(*(reading.box * np.tile(scale, 2)).tolist())
        foot, top = (Point(*(point * scale).tolist()) for point in (reading.foot, reading.top))
        trust = _trust(surveyed, reading)
        if reading.any_shadow < 0.5:
            shadowless.append(Shadowless(box, foot, top, trust * (1 - reading.any_shadow)))
        for cast in reading.casts:
            x, y, width, height = cv2.boundingRect((cast.mask > 0.5 * cast.mask.max()).view(np.uint8))
            if not width:
                continue
            pairs.append(
                ShadowPair(
                    object_box=box,
                    shadow_box=Box(*(np.array([x, y, x + width, y + height]) * np.tile(scale, 2)).tolist()),
                    object_base=foot,
                    object_top=top,
                    shadow_tip=Point(*(cast.tip * scale).tolist()),
                    spread_px=float(SPREAD_PER_ERROR * (reading.error + cast.error_across) / 2 * scale.max()),
                    score=trust * _shadow_trust(surveyed, cast),
                    length_spread_px=float(SPREAD_PER_ERROR * cast.error_along * scale.max()),
                    on_ground=_mean(surveyed.maps[..., GROUND], cast.mask) > 0.8,
                    afloat=reading.afloat,
                    lift=float(
                        np.linalg.norm(reading.foot - reading.base)
                        / (np.linalg.norm(reading.top - reading.base) + 1)
                    ),
                )
            )
    reach = HORIZON_SPREADS * surveyed.horizon_spread
    return Shadows(
        tuple(sorted(pairs, key=lambda pair: -pair.score)),
        tuple(shadowless),
        HorizonRange(*(float((surveyed.horizon_y + side * reach) * scale[1]) for side in (-1, 1))),
        (surveyed.maps[..., GROUND] > 0.8) & (surveyed.maps[..., SHADE] < 0.15),
        MODELS,
    )


def _mean(values: Floats, weights: Floats) -> float:
    return float((values * weights).sum() / (weights.sum() + 1e-6))


def _trust(surveyed: Survey, reading: Reading) -> float:
    return reading.whole


def _shadow_trust(surveyed: Survey, cast: Cast) -> float:
    return cast.chance
