"""Asserted relations against boxes, a witness's belief, or both."""

from __future__ import annotations

from dataclasses import dataclass, replace

from ..domain.assertions import CountRange, RelationClaim
from ..domain.geometry import Box, Size, location_hint
from ..domain.labels import Label
from ..domain.objects import Evidence, Holds, Instance, IsThere, Question, WhatColour, Where
from ..domain.outcomes import Outcome, held, passed, unchecked, violation
from ..domain.results import CheckFields, ViolationFields, ViolationType
from .counts import WAY_OUT
from .layout import NEEDS_BOXES, RULES
from .tallies import Tally, instances_of, unmet

PASS_FROM = 0.72
FAIL_BELOW = 0.2


@dataclass(frozen=True)
class _End:
    """What is known of the subject or the target."""

    label: Label
    instances: list[Instance] | None
    """None where no source can locate it."""
    present: float | None
    missed: float = 0.0

    @classmethod
    def of(cls, label: Label, evidence: Evidence) -> _End:
        census = evidence.censuses.get(label.noun)
        if census is None:
            return cls(label, None, evidence.beliefs.get(IsThere(label.noun, label.colour)))
        instances = instances_of(label, census)
        tally = Tally.of([instance.probability for instance in instances], census.missed)
        return cls(label, instances, 1 - tally.chances[0], census.missed)

    @property
    def questions(self) -> list[Question]:
        noun, colour = self.label.noun, self.label.colour
        if self.instances is None:
            return [Where(noun), IsThere(noun, colour)]
        return [Where(noun), WhatColour(noun)] if colour else [Where(noun)]


def check_relation(claim: RelationClaim, evidence: Evidence, size: Size, unmet_as: ViolationType) -> Outcome:
    ends = _End.of(claim.subject, evidence), _End.of(claim.target, evidence)
    holds = Holds(claim.subject.noun, claim.relation, claim.target.noun)
    questions = [*ends[0].questions, *ends[1].questions, *([] if claim.relation in NEEDS_BOXES else [holds])]
    outcome = _decide(claim, *ends, evidence.beliefs.get(holds), size, unmet_as)
    return replace(outcome, questions=tuple(questions))


def _decide(
    claim: RelationClaim,
    subject: _End,
    target: _End,
    belief: float | None,
    size: Size,
    unmet_as: ViolationType,
) -> Outcome:
    fields = CheckFields(entity=claim.subject.text, expected=claim.expected)
    place = ViolationFields(entity=claim.subject.text, expected=claim.expected)
    if claim.id:
        fields["id"] = place["id"] = claim.id
    how_many = f"{claim.subjects} " if claim.subjects > 1 else ""
    statement = f"{how_many}{claim.subject.text} {claim.relation.replace('_', ' ')} {claim.target.text}"
    shown = [i for end in (subject, target) for i in (end.instances or [])[:1] if i.probability >= 0.5]
    if shown:
        place |= {
            "bbox_xyxy": shown[0].box.to_json(),
            "location_hint": location_hint(shown[0].box.centre, size),
        }

    chance = _chance(claim, subject, target, belief)
    if chance is None:
        fields["reason"] = "label_unknown"
        return unchecked("relation", f"{statement}: could not be measured. {WAY_OUT}", **fields)
    if chance >= PASS_FROM:
        fields["measured"] = "holds"
        return passed("relation", f"{statement}: holds.", chance, **fields)

    absent = [end for end in (subject, target) if end.present is not None and end.present < FAIL_BELOW]
    fields["measured"] = place["observed"] = f"no {absent[0].label.text} seen" if absent else "does not hold"
    # With no box on either side there is only a model's word, which fails no picture.
    if chance < FAIL_BELOW and (subject.instances is not None or target.instances is not None):
        found = violation(unmet_as, 0.8, f"{statement}: {fields['measured']}.", deviation=True, **place)
        return unmet("relation", found, 1 - chance, claim.warn_only, fields)
    reason = "no_boxes" if chance < FAIL_BELOW else "evidence_unclear"
    message = f"{statement}: {'seems untrue, but there are no boxes to show' if chance < FAIL_BELOW else 'unclear'}."
    del place["observed"]
    place["reason"] = fields["reason"] = reason
    fields["measured"] = "unclear"
    return held(
        "relation", [violation("relation_ambiguous", 0.3, message, deviation=False, **place)], 0.4, **fields
    )


def _chance(claim: RelationClaim, subject: _End, target: _End, belief: float | None) -> float | None:
    """The probability that the claim is true, or None if what is known does not bear on it."""
    if subject.instances is not None and target.instances is not None:
        fits = [
            one.probability
            * max((_fit(claim, one.box, other, belief) for other in target.instances), default=0)
            for one in subject.instances
        ]
        return Tally.of(fits, 0.2 * (subject.missed + target.missed)).chance(CountRange(claim.subjects, None))

    present = min((end.present for end in (subject, target) if end.present is not None), default=None)
    if present is not None and present < FAIL_BELOW:
        # A witness's "not there" may be a word that it does not know, so the relation is asked as well.
        located = any(end.instances is not None and end.present == present for end in (subject, target))
        if located or (belief is not None and belief < 0.5):
            return present
    if belief is None or subject.present is None or target.present is None or present is None:
        return None
    chance = min(belief, present)
    if claim.subjects == 1 or chance < PASS_FROM:
        return chance
    return None  # It holds for one. Without boxes nothing says for how many.


def _fit(claim: RelationClaim, subject: Box, target: Instance, belief: float | None) -> float:
    if subject.iou(target.box) > 0.9:  # One thing is not beside or inside itself.
        return 0.0
    fit = RULES[claim.relation](subject, target.box, claim.tolerance)
    if belief is not None and 0 < fit < 1:
        fit = fit * belief / (fit * belief + (1 - fit) * (1 - belief))
    return fit * target.probability
