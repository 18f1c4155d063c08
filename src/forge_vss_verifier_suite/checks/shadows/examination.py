"""All tests of one set of shadows, and the record from which they can be drawn."""

from __future__ import annotations

from dataclasses import replace

from ...domain.geometry import Size
from ...domain.outcomes import Findings
from ...domain.shadows import ShadowPair, ShadowPairRecord, Shadows
from ..deviation import with_worst_deviation
from .direction import check_direction
from .floating import detached
from .length import check_length
from .lighting import CLEAR, MARGINAL, Lighting
from .missing import check_presence
from .upward import check_upward


def examine(shadows: Shadows, size: Size, lights: int) -> Findings:
    shadows = _without_the_airborne(shadows, size)
    clear, marginal = (Lighting(shadows, size, lights, strictness) for strictness in (CLEAR, MARGINAL))
    judged = [check_direction(clear, marginal), check_length(clear, marginal), check_upward(clear)]
    culprits = [pair for _, pairs in judged for pair in pairs]
    shown = clear if clear.strays else marginal
    at_fault = {index for index, pair in enumerate(shown.pairs) if pair in culprits}
    groups = [group - at_fault for group in shown.groups if group - at_fault]
    sources = {shown.pairs[index]: light for light, group in enumerate(groups) for index in group}
    records = [
        _record(pair, pair in shown.pairs, sources.get(pair), pair in culprits) for pair in shadows.pairs
    ]
    findings = Findings(
        [*(outcome for outcome, _ in judged), check_presence(marginal)],
        {"shadows": records, "lights": [shown.record(group) for group in groups]},
        shadows.models,
        shadows.model_fallback,
    )
    return with_worst_deviation(findings)


def _without_the_airborne(shadows: Shadows, size: Size) -> Shadows:
    """Something in the air has no sure base, and is for the perspective verifier to judge."""
    boxes = {each.box for each in detached(shadows, size)}
    return replace(
        shadows,
        pairs=tuple(
            replace(pair, on_ground=False) if pair.object_box in boxes else pair for pair in shadows.pairs
        ),
        bare_feet=tuple(thing for thing in shadows.bare_feet if thing.box not in boxes),
    )


def _record(pair: ShadowPair, tested: bool, light: int | None, culprit: bool) -> ShadowPairRecord:
    return {
        "object_xyxy": pair.object_box.to_json(),
        "shadow_xyxy": pair.shadow_box.to_json(),
        "object_base_xy": pair.object_base.to_json(),
        "object_top_xy": pair.object_top.to_json(),
        "shadow_tip_xy": pair.shadow_tip.to_json(),
        "score": round(pair.score, 3),
        "tested": tested,
        "light": light,
        "culprit": culprit,
    }
