"""J, the cost of an edit. It is measured on pixels alone, since a grey patch is enough to fool a verifier."""

from __future__ import annotations

import math

import cv2
import numpy as np

from ..domain.repairs import CostTerms
from ..media.picture import Pixels, fit
from .cutouts import Cutout
from .rasters import Field, Mask, blur_within, distance_to, grain_of, grow, radius_of, scale, size_of
from .steps import Edit, Step, holes
from .structure import carry_across

BUDGET = 1.0
# Each term is scaled so that it uses up the budget where it would spoil a picture by itself. The scales
# were chosen by eye, on the tuning part of benchmarks/repair.py.
_WHOLE_AREA = 0.7
_WHOLE_DAMAGE = 1.0
_WHOLE_SEAM = 8.0
"""A step in colour across the mask's edge, in CIELAB units, beyond the steps in the ground itself."""
_WHOLE_TEXTURE = math.log(2)
"""A fill that is twice as smooth, or as rough, as nearly all of its surroundings."""
_WHOLE_DOUBT = 33.0
"""In grey levels: how far the guesses at what lies behind a thing disagree."""
_FAINTEST_GRAIN = 0.15
"""In CIELAB units. Differences in texture below this are not seen."""
_USUAL_AREA = 0.1
"""Of the picture. In a larger hole the same doubt shows more."""
_DOUBT_SIDE = 96


def foreseen_cost(cutout: Cutout, pixels: Pixels) -> float:
    """What is known of J before anything is painted."""
    return float(
        cutout.hole.mean() / _WHOLE_AREA + cutout.damage / _WHOLE_DAMAGE + _guesswork(cutout, pixels)
    )


def cost_of(edit: Edit, before: Pixels, after: Pixels, *, copied: bool) -> CostTerms:
    """Both pictures have the size of the edit's cutouts. A `copied` fill comes from the picture itself."""
    old, new = (
        np.asarray(cv2.cvtColor(p / np.float32(255), cv2.COLOR_RGB2Lab), np.float32) for p in (before, after)
    )
    changed = holes(edit)
    mismatch = max(
        _mismatch(step, changed, old, new) + (_guesswork(step.cutout, before) if copied else 0)
        for step in edit
    )
    return CostTerms(
        area=round(float(changed.mean()) / _WHOLE_AREA, 3),
        damage=round(sum(step.cutout.damage for step in edit) / _WHOLE_DAMAGE, 3),
        mismatch=round(mismatch, 3),
    )


def total(terms: CostTerms) -> float:
    return round(terms["area"] + terms["damage"] + terms["mismatch"], 3)


def _guesswork(cutout: Cutout, pixels: Pixels) -> float:
    """Copying cannot invent: amid clutter a fill has the right colours and grain, yet makes no sense."""
    size = fit(size_of(pixels), _DOUBT_SIDE)
    unknown = scale(cutout.hole | cutout.kept | cutout.shaded, size) > 0.05
    doubt = carry_across(scale(pixels, size), ~unknown).doubt[scale(cutout.hole, size) > 0]
    return float(doubt.mean() / _WHOLE_DOUBT) ** 2 * math.sqrt(max(cutout.hole.mean() / _USUAL_AREA, 1))


def _mismatch(step: Step, changed: Mask, old: Field, new: Field) -> float:
    hole = step.cutout.hole
    ground = ~changed & ~grow(step.cutout.kept, 3)
    ground = ground if (ground & grow(hole, 3)).any() else ~changed
    around = ground & grow(hole, 8 + radius_of(hole) / 3)
    if not around.any():
        return BUDGET
    depth, band = distance_to(~hole), ground & grow(hole, 8)
    inner = depth > min(3, depth.max() / 2)
    # Ground has steps of its own, and a painted thing may have an edge where the old one had.
    usual = _step(old, band, ground & ~band & (distance_to(band) > 3))
    usual = usual if step.erases else max(usual, _step(old, inner, ground))
    seam = max(_step(new, inner, ground) - usual, 0)

    def grain(lab: Field, area: Mask) -> Field:
        return grain_of(lab[..., :1], area, _FAINTEST_GRAIN)[area]

    smoothest, roughest = np.percentile(grain(new, around), [20, 90])
    if step.erases:
        made = grain(new, inner).mean()
        texture = max(smoothest - made, made - roughest, 0)
    else:  # A painted thing brings its own texture, so only a patch that is flat all over is suspect.
        texture = max(min(smoothest, grain(old, inner).mean()) - np.percentile(grain(new, inner), 80), 0)
    return float(seam / _WHOLE_SEAM + texture / _WHOLE_TEXTURE)


def _step(lab: Field, inside: Mask, outside: Mask) -> float:
    """The mean difference in colour across the narrow gap between two areas."""
    edge = outside & grow(inside, 5)
    step = np.linalg.norm(blur_within(lab, inside, 2.5) - blur_within(lab, outside, 2.5), axis=2)
    return float(step[edge].mean()) if edge.any() else 0.0
