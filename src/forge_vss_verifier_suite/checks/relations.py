"""Asserted relations against boxes, a witness's belief, or both."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace

from ..domain.assertions import CountRange, RelationClaim
from ..domain.geometry import Box, Size, location_hint
from ..domain.labels import Label
from ..domain.objects import Evidence, Holds, Instance, IsThere, Question, WhatColour, Where, Whereabouts
from ..domain.outcomes import Outcome, held, passed, unchecked, violation
from ..domain.results import CheckFields, ViolationFields, ViolationType
from .counts import WAY_OUT
from .layout import NEEDS_BOXES, NEEDS_WITNESS, RULES
from .tallies import SURE, Tally, census_of, instances_of, together, unmet

PASS_FROM = 0.7
FAIL_BELOW = 0.25
_GUESS_TRUST = 0.9
_SURELY_ABSENT = 0.08
"""A witness's milder no is often a matter of wording, such as plate for a saucer, and counts for nothing."""
_UNCLEAR = ("evidence_unclear", "unclear")


@dataclass(frozen=True)
class _End:
    """What is known of the subject or the target."""

    label: Label
    instances: list[Instance] | None
    """None where no source can locate it."""
    present: float | None
    missed: float = 0.0
    guesses: tuple[Instance, ...] = ()

    @classmethod
    def of(cls, label: Label, evidence: Evidence) -> _End:
        census = census_of(label, evidence)
        if census is None:
            present = evidence.beliefs.get(IsThere(label.noun, label.colour))
            if present is not None and _SURELY_ABSENT < present < 0.5:
                present = 0.5
            return cls(label, None, present, guesses=evidence.guesses.get(label.noun, ()))
        instances = instances_of(label, census)
        tally = Tally.of([instance.probability for instance in instances], census.missed)
        return cls(label, instances, 1 - tally.chances[0], census.missed)

    def reaches(self, probability: float) -> bool:
        return any(instance.probability >= probability for instance in self.instances or ())


def check_relation(claim: RelationClaim, evidence: Evidence, size: Size, unmet_as: ViolationType) -> Outcome:
    subject, target = _End.of(claim.subject, evidence), _End.of(claim.target, evidence)
    holds = Holds(claim.subject.noun, claim.relation, claim.target.noun)
    witnessed = claim.relation not in NEEDS_BOXES
    questions: list[Question] = [holds] if witnessed else []
    for end, other in ((subject, target), (target, subject)):
        noun, colour = end.label.noun, end.label.colour
        questions += [Where(noun), *([WhatColour(noun)] if colour else [])]
        if end.instances is None:
            questions.append(IsThere(noun, colour))
        if witnessed and not end.reaches(SURE):
            questions += [IsThere(noun), *([Whereabouts(noun)] if other.reaches(0.5) else [])]

    # Detectors often miss what a thing is in or on. Its absence counts once a second model has looked.
    unconfirmed = target.missed > 0 and IsThere(claim.target.noun) not in evidence.beliefs
    if (
        witnessed
        and unconfirmed
        and subject.reaches(0.5)
        and not (target.reaches(0.5) or claim.target.colour)
    ):
        target = _End(claim.target, None, None)
    outcome = _decide(claim, subject, target, evidence.beliefs.get(holds), size, unmet_as)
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
    if chance >= PASS_FROM and (belief is not None or claim.relation not in NEEDS_WITNESS):
        fields["measured"] = "holds"
        return passed("relation", f"{statement}: holds.", chance, **fields)

    absent = [end for end in (subject, target) if end.present is not None and end.present < FAIL_BELOW]
    fields["measured"] = place["observed"] = f"no {absent[0].label.text} seen" if absent else "does not hold"
    # With no box on either side there is only a model's word, which fails no picture.
    if chance < FAIL_BELOW and (subject.instances is not None or target.instances is not None):
        found = violation(unmet_as, 0.8, f"{statement}: {fields['measured']}.", deviation=True, **place)
        return unmet("relation", found, 1 - chance, claim.warn_only, fields)
    del place["observed"]
    reason, words = ("no_boxes", "seems untrue, with no boxes to show") if chance < FAIL_BELOW else _UNCLEAR
    place["reason"] = fields["reason"] = reason
    fields["measured"] = "unclear"
    found = violation("relation_ambiguous", 0.3, f"{statement}: {words}.", deviation=False, **place)
    return held("relation", [found], max(chance, 1 - chance), **fields)


def _chance(claim: RelationClaim, subject: _End, target: _End, belief: float | None) -> float | None:
    """The probability that the claim is true, or None if what is known does not bear on it."""
    if subject.instances is not None and target.instances is not None:
        fits = [
            one.probability
            * max(
                (_weighed(_fit(claim, one.box, t.box), belief) * t.probability for t in target.instances),
                default=0.0,
            )
            for one in subject.instances
        ]
        return Tally.of(fits, 0.2 * (subject.missed + target.missed)).chance(CountRange(claim.subjects, None))

    present = min((end.present for end in (subject, target) if end.present is not None), default=None)
    if present is not None and present < FAIL_BELOW:
        # A witness that sees no box and yet a cat inside one has contradicted itself.
        located = any(end.instances is not None and end.present == present for end in (subject, target))
        if located or belief is None or belief < PASS_FROM:
            return present
    if belief is None or subject.present is None or target.present is None:
        return None
    if subject.instances is not None:
        fits = [
            one.probability
            * _weighed(_guessed((_fit(claim, one.box, g.box), g) for g in target.guesses), belief)
            for one in subject.instances
        ]
        return target.present * Tally.of(fits, 0.2 * subject.missed).chance(CountRange(claim.subjects, None))

    targets = [instance.box for instance in target.instances or () if instance.probability > 0.5]
    fit = _guessed((max(_fit(claim, g.box, box) for box in targets), g) for g in subject.guesses if targets)
    chance = _weighed(fit, belief) * min(subject.present, target.present)
    # That it holds for one says nothing of how many.
    return chance if claim.subjects == 1 or chance < FAIL_BELOW else None


def _fit(claim: RelationClaim, subject: Box, target: Box) -> float:
    same_thing = subject.iou(target) > 0.9
    return 0.0 if same_thing else RULES[claim.relation](subject, target, claim.tolerance)


def _guessed(fits: Iterable[tuple[float, Instance]]) -> float:
    """The fit over rival guesses at a place, none of which need be right. With no guesses, a half."""
    return 0.5 + _GUESS_TRUST * sum((fit - 0.5) * guess.probability for fit, guess in fits)


def _weighed(fit: float, belief: float | None) -> float:
    return fit if belief is None else together(fit, belief)
