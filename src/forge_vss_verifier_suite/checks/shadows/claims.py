"""A ledger's claims about light, tested against the shadows that were found."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ...domain.assertions import LightClaim
from ...domain.geometry import Box
from ...domain.lines import Floats
from ...domain.objects import Detections
from ...domain.outcomes import Outcome, failed, held, passed, unchecked, violation
from ...domain.results import CheckFields
from . import wedges
from .ground import centred
from .lighting import CLEAR, Lighting
from .naming import place

LOCATED = 0.5
"""A box is used if it is more likely real than not."""
SAME_OBJECT = 0.3
"""A loose IoU, since the shadow detector often leaves out limbs and heads."""
SLACK = 2.0
"""A claim fails only if it is unmet with every spread this many times as wide."""
TOWARDS_SINE = 0.35
"""The word is loose: 20 degrees to either side."""


def check_light_claim(
    claim: LightClaim, lighting: Lighting, subject: Detections | None, target: Detections | None
) -> Outcome:
    """`subject` and `target` are None where no detector knows the noun."""
    fields, subjects, targets = _fields(claim), _boxes(subject), _boxes(target)
    if not subjects:
        return unchecked_claim(claim, "subject_not_located", f"no {claim.subject.text} could be located")
    every = range(len(lighting.pairs))
    if claim.relation == "illuminates":
        # A target that casts no shadow of its own, such as a room, is lit by what casts the shadows in it.
        tested = _cast_by(targets, lighting) or list(every)
        met = [any(_lit_from(subjects, claim, lighting, i, slack) for i in tested) for slack in (1, SLACK)]
    elif not targets:
        return unchecked_claim(claim, "target_not_located", f"no {claim.target.text} could be located")
    else:
        # The subject is the thing that casts the shadow, or else the light.
        tested = _cast_by(subjects, lighting) or [
            i for i in every if _lit_from(subjects, claim, lighting, i, 1)
        ]
        met = [any(_points_at(targets, claim, lighting, i, slack) for i in tested) for slack in (1, SLACK)]
    if not tested:
        return unchecked_claim(claim, "too_few_shadows", "no clear shadow bears on it")
    fields["measured"] = met[0]
    if met[0]:
        return passed("relation", f"The shadows agree with {_sentence(claim)}.", 0.6, **fields)

    clear = not met[1] and max(lighting.weights[tested]) >= CLEAR.least_score
    hard = clear and not claim.warn_only
    found = violation(
        "relation_unmet",
        0.7 if hard else 0.35,
        f"The shadows {'contradict' if clear else 'do not quite agree with'} {_sentence(claim)}.",
        deviation=not claim.warn_only,
        expected=claim.expected,
        **place(subjects[0], lighting.size, claim.subject.text),
    )
    if claim.id:
        found["id"] = claim.id
    return (failed if hard else held)("relation", [found], 0.65 if clear else 0.45, **fields)


def unchecked_claim(claim: LightClaim, reason: str, why: str) -> Outcome:
    fields: CheckFields = {**_fields(claim), "reason": reason}
    return unchecked("relation", f"{_sentence(claim)} was not checked: {why}.", **fields)


def _fields(claim: LightClaim) -> CheckFields:
    fields: CheckFields = {"entity": claim.subject.text, "expected": claim.expected}
    if claim.id:
        fields["id"] = claim.id
    return fields


def _sentence(claim: LightClaim) -> str:
    return f"'{claim.subject.text} {claim.relation.replace('_', ' ')} {claim.target.text}'"


def _boxes(detections: Detections | None) -> list[Box]:
    return [each.box for each in detections.instances if each.probability >= LOCATED] if detections else []


def _cast_by(boxes: Sequence[Box], lighting: Lighting) -> list[int]:
    return [
        i
        for i, pair in enumerate(lighting.pairs)
        if any(pair.object_box.iou(b) >= SAME_OBJECT for b in boxes)
    ]


def _lit_from(boxes: Sequence[Box], claim: LightClaim, lighting: Lighting, index: int, slack: float) -> bool:
    _, top, tip = lighting.points[:, index]
    spread, reach = lighting.spreads[:, index] * slack
    others = [box for box in boxes if box.iou(lighting.pairs[index].object_box) < SAME_OBJECT]
    return _meets(wedges.wedge(tip, reach, top, spread), others, claim, lighting)


def _points_at(boxes: Sequence[Box], claim: LightClaim, lighting: Lighting, index: int, slack: float) -> bool:
    base, _, tip = lighting.points[:, index]
    spread, length = lighting.spreads[0, index], float(np.linalg.norm(tip - base))
    opening = min(max(2 * spread, TOWARDS_SINE * length) * slack, 0.95 * length)
    return _meets(wedges.wedge(base, 0, tip, opening), boxes, claim, lighting)


def _meets(wedge: Floats, boxes: Sequence[Box], claim: LightClaim, lighting: Lighting) -> bool:
    for box in boxes:
        grown = np.array(box) + claim.tolerance * np.array([-box.width, -box.height, box.width, box.height])
        (x0, y0), (x1, y1) = centred(grown.reshape(2, 2), lighting.size)
        edges = np.concatenate([wedge, [[1, 0, -x0], [0, 1, -y0], [-1, 0, x1], [0, -1, y1]]])
        if wedges.within(wedges.corners(edges), edges[None]).any():
            return True
    return False
