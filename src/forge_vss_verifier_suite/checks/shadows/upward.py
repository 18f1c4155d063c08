"""Does a shadow climb above the thing that casts it?

A point above the horizon is higher than the camera, and on a wall behind an object, it looks lower than it
is. So a tip that is above both the horizon and its object's top needs a light that shines from below.
"""

from ...domain.geometry import Size
from ...domain.outcomes import Outcome, failed, held, not_applicable, passed, violation
from ...domain.shadows import ShadowPair, Shadows
from .lighting import CLEAR, MARGINAL, Strictness
from .naming import in_words, place, shadow_name

KIND = "shadow_elevation"


def check_upward(shadows: Shadows, size: Size) -> tuple[Outcome, list[ShadowPair]]:
    """The outcome, and the shadows at fault."""
    if shadows.horizon is None or not any(pair.score >= MARGINAL.least_score for pair in shadows.pairs):
        return not_applicable(
            KIND, "No shadow could be compared with a horizon.", reason="too_few_shadows"
        ), []
    for strictness, severity, outcome in ((CLEAR, 0.8, failed), (MARGINAL, 0.4, held)):
        climbing = [pair for pair in shadows.pairs if _climbs(pair, shadows.horizon.highest_y, strictness)]
        found = [
            violation(
                "shadow_upward",
                severity,
                f"The shadow of {in_words(pair.object_box, size, pair.label)} ends above both its top "
                "and the horizon, as if lit from below.",
                deviation=True,
                shadows=[shadow_name(pair, shadows)],
                **place(pair.object_box, size, pair.label),
            )
            for pair in climbing
        ]
        if found:
            return outcome(KIND, found, 0.7 * climbing[0].score), climbing
    return passed(KIND, "No shadow falls upwards.", 0.6), []


def _climbs(pair: ShadowPair, horizon_y: float, strictness: Strictness) -> bool:
    tip_y = pair.shadow_tip.y + strictness.spreads * max(pair.spread_px, pair.length_spread_px)
    above = min(horizon_y, pair.object_top.y - strictness.spreads * pair.spread_px)
    return pair.score >= strictness.least_score and max(tip_y, pair.shadow_box.y0) < above
