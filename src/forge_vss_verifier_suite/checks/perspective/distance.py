"""Outdoors there must be a horizon, and things must not grow clearer towards it."""

import numpy as np

from ...domain.assertions import SceneType
from ...domain.bearings import Haze, Sky
from ...domain.outcomes import Outcome, held, not_applicable, passed, violation
from ...domain.structure import Structure
from ..deviation import with_deviation

VEIL = 0.3
"""How much paler than the far things' the near things' darkest tones must be."""
FADED = 0.45
"""And the share of the far things' contrast that they must fall below."""
OPEN_SKY = 0.05
"""The share of the picture that is sky, from which a scene of unknown type is outdoors."""
MAIN_DIRECTIONS = 3
"""A built scene's two level directions and its verticals. Further points would explain a bent line away."""
LONG_LINE, FEWEST_LONG_LINES = 0.06, 3
"""In frame units. Such a line's direction is known to within a degree."""
MEANT_FOR_DEG = 5
"""A line that misses every point by more runs another way by design."""
HALVING_DEG = 1.5
"""The long lines of about one real building in a hundred miss by this much."""


def check_horizon(structure: Structure, sky: Sky, scene_type: SceneType | None) -> Outcome:
    kind = "horizon"
    if structure.horizon is not None:
        outcome = passed(kind, "The horizon was measured from converging lines.", 0.6, measured="lines")
        return _with_scatter(outcome, structure)
    if scene_type not in ("outdoor", "architectural"):
        return not_applicable(kind, "No lines fix a horizon, and none is needed.", reason="no_lines")
    if scene_type == "outdoor" and sky.skyline is not None:
        return passed(kind, "The sky comes down to a skyline.", 0.4, measured="skyline")
    lacking = "no converging level lines" + (" and no skyline" if scene_type == "outdoor" else "")
    message = f"An {scene_type} scene should show where its horizon is, but this has {lacking}."
    reason = "low_contrast_or_partial_occlusion"
    return held(kind, [violation("horizon_ambiguous", 0.3, message, deviation=False, reason=reason)], 0.3)


def _with_scatter(outcome: Outcome, structure: Structure) -> Outcome:
    """How far the long lines of floors, ceilings, kerbs and shelves miss their vanishing points.

    Real roofs and roads miss as widely as a generator's do, so this ranks pictures and flags none.
    """
    lines = structure.segments[structure.segments.lengths > LONG_LINE]
    points = np.array([family.point for family in structure.families[:MAIN_DIRECTIONS]])
    misses = np.degrees(lines.misses(points).min(axis=0))
    meant = misses < MEANT_FOR_DEG
    if meant.sum() < FEWEST_LONG_LINES:
        return outcome
    mean = np.average(misses[meant], weights=lines.lengths[meant])
    return with_deviation(outcome, mean, misses[meant].std(ddof=1) / np.sqrt(meant.sum()), HALVING_DEG)


def in_open_air(sky: Sky, scene_type: SceneType | None) -> bool:
    return scene_type in ("outdoor", "architectural") or (scene_type is None and sky.above > OPEN_SKY)


def check_haze(haze: Haze | None) -> Outcome:
    kind, expected = "atmospheric_perspective", "contrast that does not grow with distance"
    if haze is None:
        message = "No near and far things in the open air to compare for haze."
        return not_applicable(kind, message, reason="no_depth_range")
    share = round(haze.near.contrast / max(haze.far.contrast, 0.01), 2)
    if share >= FADED or haze.near.darkest - haze.far.darkest <= VEIL:
        return passed(
            kind, "Near things are no hazier than far ones.", 0.5, expected=expected, measured=share
        )
    found = violation(
        "atmospheric_perspective_inconsistent",
        0.3,
        f"Near things are paler than those at the horizon and have {share:.0%} of their contrast.",
        deviation=True,
        reason="haze_reversed",
        bbox_xyxy=haze.near.box.to_json(),
    )
    return held(kind, [found], 0.4, expected=expected, measured=share)
