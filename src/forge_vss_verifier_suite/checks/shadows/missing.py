"""Does everything that stands in the light cast a shadow?"""

from ...domain.outcomes import Outcome, held, not_applicable, passed, violation
from ...domain.shadows import BareFoot
from .expected import Expected
from .lighting import Lighting
from .naming import in_words, place

KIND = "shadow_presence"
LEAST_IN_VIEW = 0.5
"""The share of the expected shadow that must be sunlit ground in plain view."""


def check_presence(lighting: Lighting) -> Outcome:
    if not lighting.groups or lighting.shadows.sunlit is None:
        return not_applicable(KIND, "No light was found that must cast shadows.", reason="too_few_shadows")
    found = [
        violation(
            "shadow_missing",
            0.4,
            f"Sunlit ground lies where {in_words(thing.box, lighting.size)} should cast a shadow.",
            deviation=True,
            **place(thing.box, lighting.size),
        )
        for thing in lighting.shadows.bare_feet
        if _lacks_shadow(thing, lighting)
    ]
    return held(KIND, found, 0.55) if found else passed(KIND, "No sunlit object lacks its shadow.", 0.6)


def _lacks_shadow(thing: BareFoot, lighting: Lighting) -> bool:
    shadows, expected = lighting.shadows, Expected.of(thing, lighting)
    if expected is None or shadows.sunlit is None or shadows.shadowed is None:
        return False
    if any(
        pair.object_box == thing.box and pair.score >= lighting.strictness.least_score
        for pair in shadows.pairs
    ):
        return False
    path = expected.paths(0.0)[0]
    lit = expected.on(shadows.sunlit, path) & ~expected.on(shadows.shadowed, path, 1)
    return bool(lit.mean() >= LEAST_IN_VIEW)
