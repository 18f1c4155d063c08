"""J, the cost of an edit. It is measured on pixels alone, since a grey patch is enough to fool a verifier."""

from __future__ import annotations

import math

import cv2
import numpy as np

from ..domain.repairs import CostTerms
from ..media.picture import Pixels
from .rasters import Field, Mask, blur_within, distance_to, grow, radius_of
from .steps import Edit, Step, holes
from .things import Cutout

BUDGET = 1.0
# Each term is scaled so that it uses up the budget where it would spoil a picture by itself.
_WHOLE_AREA = 0.6
_WHOLE_DAMAGE = 0.4
_WHOLE_SEAM = 12.0
"""A step in colour across the mask's edge, in CIELAB units."""
_WHOLE_TEXTURE = math.log(3)
"""A fill that is three times as smooth, or as rough, as its surroundings."""
_FAINTEST_GRAIN = 0.25
"""In CIELAB units. Differences in texture below this are not seen."""


def foreseen_cost(cutout: Cutout) -> float:
    """What is known of J before anything is painted."""
    return float(cutout.hole.mean() / _WHOLE_AREA + cutout.damage / _WHOLE_DAMAGE)


def cost_of(edit: Edit, before: Pixels, after: Pixels) -> CostTerms:
    """Both pictures have the size of the edit's cutouts."""
    old, new = (
        np.asarray(cv2.cvtColor(p / np.float32(255), cv2.COLOR_RGB2Lab), np.float32) for p in (before, after)
    )
    changed = holes(edit)
    return CostTerms(
        area=round(float(changed.mean()) / _WHOLE_AREA, 3),
        damage=round(sum(step.cutout.damage for step in edit) / _WHOLE_DAMAGE, 3),
        mismatch=round(max(_mismatch(step, changed, old, new) for step in edit), 3),
    )


def total(terms: CostTerms) -> float:
    return round(terms["area"] + terms["damage"] + terms["mismatch"], 3)


def _mismatch(step: Step, changed: Mask, old: Field, new: Field) -> float:
    hole = step.cutout.hole
    ground = ~changed & ~grow(step.cutout.kept, 3)
    ground = ground if (ground & grow(hole, 3)).any() else ~changed
    around = ground & grow(hole, 8 + radius_of(hole) / 3)
    if not around.any():
        return BUDGET
    seam = _seam(new, hole, ground)
    if not step.erases:  # A painted thing may have an edge where the old one had.
        seam = max(seam - _seam(old, hole, ground), 0)
    inner = distance_to(~hole) > 3
    roughness = math.log(_grain(new, inner if inner.any() else hole) / _grain(new, around))
    # A painted thing brings its own texture, so only one that is smoother than the ground is suspect.
    texture = abs(roughness) if step.erases else max(-roughness, 0)
    return seam / _WHOLE_SEAM + (texture / _WHOLE_TEXTURE) ** 2


def _seam(lab: Field, hole: Mask, ground: Mask) -> float:
    inside, outside = hole & (distance_to(~hole) > 2), ground
    edge = ground & grow(inside, 4)
    step = np.linalg.norm(blur_within(lab, inside, 2.5) - blur_within(lab, outside, 2.5), axis=2)
    return float(step[edge].mean()) if edge.any() else 0.0


def _grain(lab: Field, area: Mask) -> float:
    lightness = lab[..., :1]
    return float(np.abs(lightness - blur_within(lightness, area, 2))[area].mean()) + _FAINTEST_GRAIN
