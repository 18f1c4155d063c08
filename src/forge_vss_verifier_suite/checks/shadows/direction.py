"""Do the shadows all point away from the declared lights?"""

from __future__ import annotations

import math
from itertools import combinations

from ...domain.outcomes import Outcome, failed, held, not_applicable, passed, violation
from ...domain.results import Violation
from ...domain.shadows import ShadowPair
from ..deviation import with_deviation
from . import wedges
from .lighting import Lighting
from .naming import in_words, place, shadow_name
from .wedges import unit

KIND = "shadow_direction"
OPPOSITE_DEG = 130
"""Two shadows of one object that lie closer than this may be a second lamp's, which is only a soft fault."""
SAME_OBJECT_IOU = 0.7
"""A hosted model boxes one object a little differently for each of its shadows."""
HALVING_DEG = 20
"""Shadows in photographs seldom miss by more."""


def check_direction(clear: Lighting, marginal: Lighting) -> tuple[Outcome, list[ShadowPair]]:
    """The outcome, and the shadows at fault."""
    if len(marginal.pairs) < 2:
        seen = "Only one clear cast shadow was seen" if marginal.pairs else "No clear cast shadow was seen"
        return not_applicable(KIND, f"{seen}, so there is nothing to compare.", reason="too_few_shadows"), []
    lighting = clear if clear.strays else marginal
    outcome, culprits = _judged(lighting, is_clear=lighting is clear)
    return with_deviation(outcome, *lighting.deviation(), HALVING_DEG), culprits


def _judged(lighting: Lighting, *, is_clear: bool) -> tuple[Outcome, list[ShadowPair]]:
    needed, declared = len(lighting.cover(len(lighting.pairs))), int(lighting.declared)
    culprits = [lighting.pairs[index] for index in lighting.strays]
    if not culprits:
        count, lights = len(lighting.pairs), "one light" if needed == 1 else f"{needed} lights"
        confidence = 0.5 + 0.08 * float(lighting.weights.sum()) - 0.1 * (needed - 1)
        return passed(
            KIND,
            f"{count} shadows point away from {lights}.",
            max(confidence, 0.3),
            expected=declared,
            measured=needed,
        ), []

    twins = _twins(lighting)
    opposite = declared == 1 and any(_opposite(lighting, twin) for twin in twins)
    if twins and not (opposite and is_clear):
        return held(
            KIND, [_more_lights(lighting, needed, culprits)], 0.6, expected=declared, measured=needed
        ), culprits
    one_lamp = not twins and any(len(members) == len(lighting.pairs) for members in lighting.lamps)
    hard = is_clear and not one_lamp
    found = [_conflict(lighting, index, hard=hard, one_lamp=one_lamp) for index in lighting.strays]
    if hard:
        confidence = 0.55 + 0.07 * float(lighting.weights.sum())
        return failed(KIND, found, confidence, expected=declared, measured=needed), culprits
    return held(KIND, found[:1], 0.5, expected=declared, measured=needed), culprits[:1]


def _twins(lighting: Lighting) -> list[list[int]]:
    """Two shadows of one object, at least one of which no declared light casts."""
    return [
        [i, j]
        for (i, a), (j, b) in combinations(enumerate(lighting.pairs), 2)
        if {i, j} & set(lighting.strays) and a.object_box.iou(b.object_box) > SAME_OBJECT_IOU
    ]


def _opposite(lighting: Lighting, twin: list[int]) -> bool:
    """On the ground, through every camera. Foreshortening makes most angles look straight in the picture."""
    points = lighting.points[:, twin]
    ways = (unit(camera.shadow(*points) / camera.lens) for camera in lighting.ground.cameras())
    return all(a @ b < math.cos(math.radians(OPPOSITE_DEG)) for a, b in ways)


def _more_lights(lighting: Lighting, needed: int, culprits: list[ShadowPair]) -> Violation:
    declared = int(lighting.declared)
    return violation(
        "multiple_light_sources",
        0.4,
        f"The shadows need {needed} lights, and {declared} {'was' if declared == 1 else 'were'} declared.",
        deviation=True,
        expected=declared,
        observed=needed,
        expected_single_light=declared == 1,
        shadows=[shadow_name(pair, lighting.shadows) for pair in culprits],
        **place(culprits[0].object_box, lighting.size, culprits[0].label),
    )


def _conflict(lighting: Lighting, index: int, *, hard: bool, one_lamp: bool) -> Violation:
    pair, others = lighting.pairs[index], frozenset().union(*lighting.groups)
    contradicting = (
        wedges.smallest_conflict(index, others, lighting.agreements)
        if lighting.declared == 1
        else sorted(others)
    )
    whose = f"The shadow of {in_words(pair.object_box, lighting.size, pair.label)}"
    if one_lamp:
        message = f"{whose} and one other point apart, which only a lamp between them would explain."
    elif len(others) == 1:
        verb = "cannot" if hard else "may not"
        message = f"{whose} and one other {verb} share a light; either could be at fault."
    else:
        verb = "does not fit" if hard else "may not fit"
        message = f"{whose} {verb} the light that casts the other {len(others)}."
    return violation(
        "shadow_direction_conflict",
        0.85 if hard else 0.4,
        message,
        deviation=not one_lamp,
        shadows=[shadow_name(lighting.pairs[i], lighting.shadows) for i in (index, *contradicting)],
        expected_single_light=bool(lighting.declared == 1),
        **place(pair.object_box, lighting.size, pair.label),
    )
