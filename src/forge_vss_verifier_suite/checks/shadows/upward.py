"""Does a shadow climb above the thing that casts it?

A point above the horizon is higher than the camera, and on a wall behind an object, it looks lower than it
is. So a tip that is above both the horizon and its object's top needs a light that shines from below.
A campfire or a footlight is one, so this is a fault only where other shadows show the sun to be the light.
"""

from ...domain.outcomes import Outcome, failed, held, not_applicable, passed, violation
from ...domain.shadows import ShadowPair
from .lighting import CLEAR, MARGINAL, Lighting, Strictness
from .naming import in_words, place, shadow_name

KIND = "shadow_elevation"
FEWEST_SUNLIT = 2
"""Other objects' shadows on the ground. One alone does not say how far away its light is."""


def check_upward(clear: Lighting) -> tuple[Outcome, list[ShadowPair]]:
    """The outcome, and the shadows at fault."""
    shadows, size = clear.shadows, clear.size
    if shadows.horizon is None or not any(pair.score >= MARGINAL.least_score for pair in shadows.pairs):
        message = "No shadow could be compared with a horizon."
        return not_applicable(KIND, message, reason="too_few_shadows"), []
    plain, climbing = (
        [pair for pair in shadows.pairs if _climbs(pair, shadows.horizon.highest_y, strictness)]
        for strictness in (CLEAR, MARGINAL)
    )
    if not climbing:
        return passed(KIND, "No shadow falls upwards.", 0.6), []
    hard = bool(plain) and _under_the_sun_alone(clear, climbing)
    cause = "though the other shadows fall from the sun" if hard else "which only a light from below explains"
    culprits = plain if hard else climbing
    found = [
        violation(
            "shadow_upward",
            0.8 if hard else 0.4,
            f"The shadow of {in_words(pair.object_box, size, pair.label)} ends above both its top "
            f"and the horizon, {cause}.",
            deviation=hard,
            shadows=[shadow_name(pair, shadows)],
            **place(pair.object_box, size, pair.label),
        )
        for pair in culprits
    ]
    return (failed if hard else held)(KIND, found, 0.7 * culprits[0].score), culprits


def _under_the_sun_alone(lighting: Lighting, climbing: list[ShadowPair]) -> bool:
    boxes = {pair.object_box for pair in climbing}
    others = {index for index, pair in enumerate(lighting.pairs) if pair.object_box not in boxes}
    if lighting.declared != 1 or len(others) < FEWEST_SUNLIT:
        return False
    return any(others <= members for members in lighting.suns)


def _climbs(pair: ShadowPair, horizon_y: float, strictness: Strictness) -> bool:
    tip_y = pair.shadow_tip.y + strictness.spreads * max(pair.spread_px, pair.length_spread_px)
    above = min(horizon_y, pair.object_top.y - strictness.spreads * pair.spread_px)
    return pair.score >= strictness.least_score and max(tip_y, pair.shadow_box.y0) < above
