"""The camera must be the right way up."""

from ...domain.bearings import Orientation, Sky
from ...domain.outcomes import Outcome, failed, held, not_applicable, passed, violation
from ...domain.structure import Structure

KIND = "camera_angle"
CLEAR, MARGINAL = 0.45, 0.24
"""Scores for a FAIL and a HOLD. Upright photographs very seldom reach the second."""
UPRIGHT = -0.2
"""Between this and MARGINAL the picture looks much the same either way up."""
UNBUILT = 0.4
"""Without walls this much only raises doubt: a view straight down has no right way up."""
SKY_BONUS = 0.3
"""For blue sky at the bottom. It could be water, so it only tips a score that is already suspect."""
SOME_SKY, NO_SKY = 0.05, 0.01
"""Shares of the picture."""
FEWEST_SEGMENTS = 10
"""Apart from those of the main direction. A picture with fewer is blank or striped."""


def check_camera_angle(orientation: Orientation, structure: Structure, sky: Sky) -> Outcome:
    """FAIL needs two signs: the learned score, and walls which show that the camera looks sideways."""
    sky_below = sky.blue_below > SOME_SKY and sky.blue_above < NO_SKY
    score = orientation.upside_down + SKY_BONUS * sky_below
    reason, turn = (
        ("upside_down", "upside down") if score >= orientation.sideways else ("sideways", "on its side")
    )
    score = max(score, orientation.sideways)
    doubtful = MARGINAL if structure.built else UNBUILT
    if _featureless(structure) or UPRIGHT < score < doubtful:
        return not_applicable(KIND, "Nothing in the picture shows which way is up.", reason="no_cue")
    if score < doubtful:
        message = "The picture is the right way up."
        return passed(KIND, message, 0.5 - 0.3 * score, expected="upright", measured="upright")
    clear = structure.built and score >= CLEAR
    seen = ", with the sky at the bottom" if sky_below and reason == "upside_down" else ""
    found = violation(
        "impossible_camera_angle",
        0.8 if clear else 0.4,
        f"The scene {'is' if clear else 'may be'} {turn}{seen}.",
        deviation=clear,
        reason=reason,
        expected="upright",
        observed=reason,
    )
    report, confidence = (failed, 0.6 + 0.25 * score) if clear else (held, 0.4)
    return report(KIND, [found], confidence, expected="upright", measured=reason)


def _featureless(structure: Structure) -> bool:
    """Blank, or plain stripes: the learned score means nothing there."""
    striped = len(structure.families[0].segments) if structure.families else 0
    return len(structure.segments) - striped < FEWEST_SEGMENTS
