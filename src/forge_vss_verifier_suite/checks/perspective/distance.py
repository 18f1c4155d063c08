"""Outdoors there must be a horizon, and things must not grow clearer towards it."""

from ...domain.assertions import SceneType
from ...domain.bearings import Haze, Sky
from ...domain.outcomes import Outcome, held, not_applicable, passed, violation
from ...domain.structure import Structure

VEIL = 0.3
"""How much paler than the far things' the near things' darkest tones must be."""
FADED = 0.45
"""And the share of the far things' contrast that they must fall below."""


def check_horizon(structure: Structure, sky: Sky, scene_type: SceneType | None) -> Outcome:
    kind = "horizon"
    if structure.horizon is not None:
        return passed(kind, "The horizon was measured from converging lines.", 0.6, measured="lines")
    if scene_type not in ("outdoor", "architectural"):
        return not_applicable(kind, "No lines fix a horizon, and none is needed.", reason="no_lines")
    if scene_type == "outdoor" and sky.skyline is not None:
        return passed(kind, "The sky comes down to a skyline.", 0.4, measured="skyline")
    lacking = "no converging level lines" + (" and no skyline" if scene_type == "outdoor" else "")
    message = f"An {scene_type} scene should show where its horizon is, but this has {lacking}."
    reason = "low_contrast_or_partial_occlusion"
    return held(kind, [violation("horizon_ambiguous", 0.3, message, deviation=False, reason=reason)], 0.3)


def in_open_air(sky: Sky, scene_type: SceneType | None) -> bool:
    return scene_type in ("outdoor", "architectural") or (scene_type is None and sky.above > 0.05)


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
