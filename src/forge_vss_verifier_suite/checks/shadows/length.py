"""Among the shadows of one light, is each as long as its object's height demands?"""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from ...domain.lines import Floats
from ...domain.outcomes import Outcome, failed, held, not_applicable, passed, violation
from ...domain.shadows import ShadowPair
from .ground import Camera
from .lighting import CLEAR, FAINT, Lighting
from .naming import in_words, place, shadow_name
from .wedges import unit

KIND = "shadow_length"
SLOPE_ALLOWANCE = 1.15
"""Gently sloping ground and stooping figures change a length by this factor without being worth a word."""
BEYOND_SLOPES = 1.6
"""A factor, beyond every spread, that uneven ground is not taken to explain."""
OVERLONG, FEWEST_AGREEING = 1.7, 3
"""Against this many clear shadows, one that is this many times their length is held within its spread too."""


@dataclass(frozen=True, eq=False)
class Lengths:
    """Shadow over height for one light's shadows, through the camera under which they agree best."""

    camera: Camera
    members: list[int]
    logs: Floats
    excess: float
    """The factor by which the longest and the shortest still differ once every spread is used up."""
    odd: int
    """The position in `members` of the one that agrees least."""

    @property
    def ratio(self) -> float:
        return float(np.exp(self.logs[self.odd] - np.median(np.delete(self.logs, self.odd))))


def measure(lighting: Lighting, group: frozenset[int]) -> Lengths:
    members = sorted(group)
    bases, tops, tips = lighting.points[:, members]
    spread, reach = lighting.spreads[:, members, None]
    along, up = unit(tips - bases), unit(tops - bases)
    shift = np.minimum(np.hypot(spread, reach), 0.95 * np.linalg.norm(tips - bases, axis=1, keepdims=True))
    sides = np.array([-1.0, 0.0, 1.0])[:, None, None]
    fits = []
    for camera in lighting.ground.cameras():
        shadows = camera.shadow(bases, tops - sides * up * spread, tips + sides * along * shift)
        low, logs, high = np.sort(np.log(camera.length(shadows) + 1e-9), axis=0)
        apart = low[:, None] - high
        np.fill_diagonal(apart, -np.inf)
        clashes = np.maximum(np.maximum(apart, apart.T), 0).sum(1)
        # Of two that clash, the longer is blamed: a short shadow is often one whose end was not seen.
        odd = int(np.argmax(clashes + 1e-6 * logs))
        fits.append(Lengths(camera, members, logs, float(np.exp(max(apart.max(), 0))), odd))
    return min(fits, key=lambda fit: (fit.excess, np.ptp(fit.logs)))


def check_length(clear: Lighting, marginal: Lighting) -> tuple[Outcome, list[ShadowPair]]:
    """The outcome, and the shadow at fault."""
    for lighting in (clear, marginal):
        for group in lighting.groups:
            if len(group) < 2 or not any(group <= members for members in lighting.suns):
                continue  # A lamp's shadows grow with distance from it, and were tested in finding it.
            lengths = measure(lighting, group)
            if lengths.excess <= SLOPE_ALLOWANCE:
                continue
            impossible = len(lighting.converging(group)) < len(group) and lengths.excess > BEYOND_SLOPES
            if lighting is marginal or (impossible and len(group) > 2):
                pair = lighting.pairs[lengths.members[lengths.odd]]
                return _fault(lighting, lengths, pair, hard=lighting is clear), [pair]
    faint = replace(marginal, strictness=FAINT)
    if len(clear.pairs) >= FEWEST_AGREEING and (overlong := _overlong(faint)):
        pair = faint.pairs[overlong.members[overlong.odd]]
        return _fault(faint, overlong, pair, hard=False), [pair]
    count = sum(len(group) for group in marginal.groups if len(group) > 1)
    if not count:
        return not_applicable(
            KIND,
            "No two shadows of one light were clear enough to compare in length.",
            reason="too_few_shadows",
        ), []
    return passed(
        KIND, f"{count} shadows are as long as their objects' heights demand.", 0.5 + 0.07 * count
    ), []


def _overlong(faint: Lighting) -> Lengths | None:
    """The matcher doubts a shadow for being too long, so one that points the right way is measured anyway."""
    for group in faint.groups:
        if len(group) > FEWEST_AGREEING and any(group <= members for members in faint.suns):
            lengths = measure(faint, group)
            sure = faint.weights[np.delete(lengths.members, lengths.odd)] >= CLEAR.least_score
            if lengths.ratio >= OVERLONG and sure.sum() >= FEWEST_AGREEING:
                return lengths
    return None


def _fault(lighting: Lighting, lengths: Lengths, pair: ShadowPair, *, hard: bool) -> Outcome:
    others = [other for index in lengths.members if (other := lighting.pairs[index]) is not pair]
    found = violation(
        "shadow_length_impossible" if hard else "shadow_length_inconsistent",
        0.8 if hard else 0.4,
        f"The shadow of {in_words(pair.object_box, lighting.size, pair.label)} is {lengths.ratio:.1f} "
        f"times the length that the others imply{', which no light explains' if hard else ''}.",
        deviation=True,
        expected=1.0,
        observed=round(lengths.ratio, 2),
        reason="no_light_fits" if hard else "may_indicate_mixed_lights_or_different_ground_plane",
        objects=[each.label for each in (pair, *others)],
        shadows=[shadow_name(each, lighting.shadows) for each in (pair, *others)],
        expected_similar_length=True,
        **place(pair.object_box, lighting.size, pair.label),
    )
    return failed(KIND, [found], 0.75) if hard else held(KIND, [found], 0.55)
