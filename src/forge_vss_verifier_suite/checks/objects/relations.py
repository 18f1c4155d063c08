"""Claimed relations against boxes, and against a hosted model's description where there is one."""

from __future__ import annotations

import math
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

from ...domain.assertions import CountRange, RelationClaim
from ...domain.geometry import Box, Size, location_hint
from ...domain.objects import Detections, Evidence, Holds, Instance
from ...domain.outcomes import Outcome, held, passed, violation
from ...domain.results import CheckFields, ViolationFields, ViolationType
from ...domain.taxonomy import covered, is_person, is_place
from .distribution import SOME, Matches, confidence, credence, questions_about, unmet, unobserved
from .layout import RULES, WITHIN_SETTING, describe

# Of the probability that the relation holds, given that both things are there.
_PASS_FROM, _FAIL_BELOW = 0.65, 0.22
_SAME_THING_IOU = 0.9
_BESIDE_BELIEF = 0.75
"""The most that boxes count for against a model that was asked about the relation itself."""
_WORN, _WORN_FROM = 0.6, 0.7
"""A person who is "in" something that lies within their own box may be wearing it."""
_PACKED, _PACKED_FROM = 0.7, 0.18
"""Several things in one container cannot all lie in its middle, so lying within its box has to do."""
_IN_SETTING = 0.9
"""Whatever is seen in a picture of a forest is very likely in that forest."""


class _Pair(NamedTuple):
    chance: float
    subject: Instance
    target: Instance


def check_relation(claim: RelationClaim, evidence: Evidence, size: Size, unmet_as: ViolationType) -> Outcome:
    holds = Holds(claim.subject.noun, claim.relation, claim.target.noun)
    fields = CheckFields(id=claim.id, entity=claim.subject.text, expected=claim.expected)
    subject, target = (evidence.of(label.noun) for label in (claim.subject, claim.target))
    asked = [questions_about(claim.subject, CountRange(claim.subjects, None)), questions_about(claim.target)]
    if subject and target:
        belief = evidence.beliefs.get(holds)
        if belief is not None and 0 < evidence.holding.get(holds, 0) < claim.subjects:
            belief = 1 - belief  # It was seen to hold, for too few.
        ends = Matches.of(claim.subject, subject), Matches.of(claim.target, target)
        outcome = _decide(claim, ends, belief, size, unmet_as, fields)
        if claim.subjects == 1:  # Where the boxes are clear and the relation is not, more boxes are no help.
            asked = [each for each, end in zip(asked, ends, strict=True) if end.verdict(SOME) != "PASS"]
    else:
        unknown = claim.target if subject else claim.subject
        outcome = unobserved("relation", f"{_statement(claim)} ({unknown.text})", claim.advisory, fields)
    return replace(outcome, questions=(holds, *chain(*asked)))


def _statement(claim: RelationClaim) -> str:
    how_many = f"{claim.subjects} " if claim.subjects > 1 else ""
    return f"{how_many}{claim.subject.text} {claim.relation.replace('_', ' ')} {claim.target.text}"


def _decide(
    claim: RelationClaim,
    ends: tuple[Matches, Matches],
    belief: float | None,
    size: Size,
    unmet_as: ViolationType,
    fields: CheckFields,
) -> Outcome:
    subject, target = (end.likely for end in ends)
    pairs = _pairs(claim, subject, target, belief)
    fit = _fit(claim, pairs, subject)
    chance = subject.present * target.present * fit
    shown = pairs[: claim.subjects] if min(subject.likeliest, target.likeliest) else []
    related = [i for pair in shown for i in pair[1:]] or [
        end.instances[0] for end in (subject, target) if end.likeliest and end.instances
    ]
    fields |= {"probability": round(chance, 4), "instances": list(dict.fromkeys(i.id for i in related))}
    place = ViolationFields(id=claim.id, entity=claim.subject.text, expected=claim.expected)
    if related:
        box = related[0].box
        place |= {"bbox_xyxy": box.to_json(), "location_hint": location_hint(box.centre, size)}

    # Each end is there or not just as its own count would have it.
    presence = [end.verdict(SOME, advisory=claim.advisory) for end in ends]
    indoors = claim.relation == "inside" and claim.target.noun in covered("building")
    in_setting = is_place(claim.target.noun) or (indoors and presence[1] != "PASS")
    names = claim.subject.text, claim.target.text
    if presence == ["PASS", "PASS"] and fit >= _PASS_FROM:
        fields["measured"] = _statement(claim)
        return passed("relation", f"{_statement(claim)}: seen, as asserted.", confidence(chance), **fields)

    # A picture can be taken in a place without showing it, and a place has no edges to measure from.
    absent = "FAIL" in presence[: 1 if in_setting else 2]
    if absent:
        seen = f"no {names[presence.index('FAIL')]} seen"
    elif shown:
        seen = _layout(claim, shown)
    else:
        seen = f"no {names[bool(subject.likeliest)]} clearly seen"
    fields["measured"] = seen
    if absent or (presence == ["PASS", "PASS"] and not in_setting and fit < _FAIL_BELOW):
        place["observed"] = seen
        fault = violation(unmet_as, 0.8, f"{_statement(claim)}: not so; {seen}.", deviation=True, **place)
        return unmet("relation", fault, chance, claim.warn_only, fields)
    place["reason"] = fields["reason"] = "evidence_unclear" if shown else "not_located"
    message = f"{_statement(claim)}: unclear; {seen}."
    doubt = violation("relation_ambiguous", 0.3, message, deviation=False, **place)
    return held("relation", [doubt], confidence(chance), **fields)


def _layout(claim: RelationClaim, shown: list[_Pair]) -> str:
    """What was seen, in a few words."""
    fitting = sum(pair.chance >= _PASS_FROM for pair in shown)
    if 0 < fitting < claim.subjects:
        return f"only {fitting} {_statement(replace(claim, subjects=1))}"
    return f"{claim.subject.text} {describe(shown[0].subject.box, shown[0].target.box)} {claim.target.text}"


def _pairs(
    claim: RelationClaim, subject: Detections, target: Detections, belief: float | None
) -> list[_Pair]:
    """Each subject with the target that it fits best, given that both things are there. Best first."""

    worn = claim.relation == "inside" and is_person(claim.subject.noun)

    def fit(one: Box, other: Box) -> float:
        if is_place(claim.target.noun) and claim.relation in WITHIN_SETTING:
            return _IN_SETTING
        if worn and other.share_within(one) > _WORN_FROM:
            return _WORN
        if one.iou(other) > _SAME_THING_IOU:
            # One thing under two names, or a drink that fills its glass.
            return 0.5 if claim.relation == "inside" and claim.subject != claim.target else 0.0
        boxes_say = RULES[claim.relation](one, other, claim.tolerance)
        if belief is None:
            packed = claim.relation == "inside" and claim.subjects > 1 and boxes_say >= _PACKED_FROM
            return max(boxes_say, _PACKED) if packed else boxes_say
        boxes_say = min(boxes_say, _BESIDE_BELIEF)
        return boxes_say * belief / (boxes_say * belief + (1 - boxes_say) * (1 - belief))

    def real(instance: Instance, among: Detections) -> float:
        """More than its share: a doubtful instance that fits is a reason not to fail."""
        return math.sqrt(instance.probability / max(among.instances[0].probability, 1e-9))

    pairs = [
        max(
            (_Pair(real(s, subject) * real(t, target) * fit(s.box, t.box), s, t) for t in target.instances),
            key=lambda pair: pair.chance,
        )
        for s in subject.instances
        if target.instances
    ]
    return sorted(pairs, key=lambda pair: -pair.chance)


def _fit(claim: RelationClaim, pairs: list[_Pair], subject: Detections) -> float:
    """That enough subjects stand in the relation, given that both things are there."""
    if not pairs:
        return 0.5
    seen = min(claim.subjects, max(subject.likeliest, 1), len(pairs))
    if seen == claim.subjects:
        return pairs[seen - 1].chance
    # Those that were not made out probably lie as the others do.
    return pairs[seen - 1].chance * credence(subject, CountRange(claim.subjects, None))
