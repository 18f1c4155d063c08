"""Asserted relations against boxes, a witness's belief, or both."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace

from ...domain.assertions import CountRange, RelationClaim
from ...domain.geometry import Box, Size, location_hint
from ...domain.labels import Label
from ...domain.objects import Evidence, Holds, Instance, IsThere, Question, WhatColour, Where, Whereabouts
from ...domain.outcomes import Outcome, held, passed, unchecked, violation
from ...domain.results import CheckFields, ViolationFields, ViolationType
from ...domain.vocabulary import SETTINGS
from .counts import WAY_OUT
from .distribution import CountDistribution, census_of, instances_of, together, unmet
from .layout import NEEDS_BOXES, NEEDS_WITNESS, RULES

PASS_FROM = 0.7
FAIL_BELOW = 0.25
_CLEAR = 0.92
"""The probability from which a box is taken to be the thing itself."""
_GUESS_TRUST = 0.9
_FAIL_BELOW_GUESSED = 0.35
"""Guessed regions are loose and take in what lies beside the target, so a low fit means more."""

# How unlikely a thing has to be to count as absent. A witness's milder no is often a matter of wording,
# such as plate for a saucer.
_BY_DETECTOR, _BY_WITNESS, _BY_BOTH = 0.03, 0.08, 0.3


@dataclass(frozen=True)
class _End:
    """What is known of the subject or the target."""

    label: Label
    instances: list[Instance] | None
    """None where no source can locate it."""
    present: float | None
    absent: bool
    missed: float = 0.0
    guesses: tuple[Instance, ...] = ()

    @classmethod
    def of(cls, label: Label, evidence: Evidence, *, easily_missed: bool) -> _End:
        census = census_of(label, evidence)
        if census is None:
            present = evidence.beliefs.get(IsThere(label.noun, label.colour))
            absent = present is not None and present < _BY_WITNESS and label.noun not in SETTINGS
            return cls(label, None, present, absent, guesses=evidence.guesses.get(label.noun, ()))
        instances = instances_of(label, census)
        present = (
            1
            - CountDistribution.of([instance.probability for instance in instances], census.missed).chances[0]
        )
        alone = present < _BY_DETECTOR and not (easily_missed and census.missed)
        absent = alone or max(present, evidence.beliefs.get(IsThere(label.noun), 1.0)) < _BY_BOTH
        return cls(label, instances, present, absent, census.missed)

    def reaches(self, probability: float) -> bool:
        return any(instance.probability >= probability for instance in self.instances or ())


def check_relation(claim: RelationClaim, evidence: Evidence, size: Size, unmet_as: ViolationType) -> Outcome:
    witnessed = claim.relation not in NEEDS_BOXES
    subject = _End.of(claim.subject, evidence, easily_missed=False)
    # Detectors often miss what a thing is in or on.
    target = _End.of(claim.target, evidence, easily_missed=witnessed and not claim.target.colour)
    holds = Holds(claim.subject.noun, claim.relation, claim.target.noun)
    questions: list[Question] = [holds] if witnessed else []
    for end, other in ((subject, target), (target, subject)):
        noun, colour = end.label.noun, end.label.colour
        questions += [Where(noun), *([WhatColour(noun)] if colour else [])]
        if not end.reaches(_CLEAR):
            questions.append(IsThere(noun, colour if end.instances is None else None))
        if witnessed and other.reaches(0.5) and not end.reaches(0.5) and noun not in SETTINGS:
            questions.append(Whereabouts(noun))
    belief = evidence.beliefs.get(holds)
    if belief is not None and 0 < evidence.holding.get(holds, 0) < claim.subjects:
        belief = 1 - belief  # It was seen to hold, for too few.
    outcome = _decide(claim, subject, target, belief, size, unmet_as)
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
    ends = (subject, target)
    if shown := [i.box for end in ends for i in (end.instances or [])[:1] if i.probability >= 0.5]:
        place |= {"bbox_xyxy": shown[0].to_json(), "location_hint": location_hint(shown[0].centre, size)}

    # A witness that sees no box and yet a cat inside one has contradicted itself.
    denied = belief is None or belief < PASS_FROM
    absent = next((end for end in ends if end.absent and (denied or end.instances is not None)), None)
    chance = absent.present if absent else _chance(claim, subject, target, belief)
    if chance is None:
        fields["reason"] = "label_unknown"
        return unchecked("relation", f"{statement}: could not be measured. {WAY_OUT}", **fields)
    if chance >= PASS_FROM and (belief is not None or claim.relation not in NEEDS_WITNESS):
        fields["measured"] = "holds"
        return passed("relation", f"{statement}: holds.", chance, **fields)

    # Failing takes more than a low chance: something is surely absent, or both ends are surely placed.
    placed = all(end.reaches(_CLEAR) or (end.guesses and claim.relation == "inside") for end in ends)
    boxed = any(end.instances is not None for end in ends)
    bar = _FAIL_BELOW_GUESSED if target.guesses else FAIL_BELOW
    if boxed and (absent or (placed and chance < bar)):
        fields["measured"] = place["observed"] = f"no {absent.label.text} seen" if absent else "does not hold"
        found = violation(unmet_as, 0.8, f"{statement}: {fields['measured']}.", deviation=True, **place)
        return unmet("relation", found, 1 - chance, claim.warn_only, fields)
    faint = next((end for end in ends if not end.reaches(0.5)), None)
    words = f"no {faint.label.text} could be clearly located" if faint else "the evidence points both ways"
    place["reason"] = fields["reason"] = "not_located" if faint else "evidence_unclear"
    fields["measured"] = "unclear"
    found = violation(
        "relation_ambiguous", 0.3, f"{statement}: unclear, as {words}.", deviation=False, **place
    )
    return held("relation", [found], max(chance, 1 - chance), **fields)


def _chance(claim: RelationClaim, subject: _End, target: _End, belief: float | None) -> float | None:
    """The probability that the claim is true, or None if what is known does not bear on it."""
    enough = CountRange(claim.subjects, None)

    def fit(one: Box, other: Box) -> float:
        same_thing = one.iou(other) > 0.9
        return 0.0 if same_thing else RULES[claim.relation](one, other, claim.tolerance)

    def guessed_fit(one: Box, guess: Box) -> float:
        # A region within the subject is a part of it or of what it wears, and says nothing either way.
        return 0.5 if guess.share_within(one) > 0.6 else fit(one, guess)

    def weighed(boxes_say: float) -> float:
        return boxes_say if belief is None else together(boxes_say, belief)

    if subject.instances is not None and target.instances is not None:
        fits = [
            s.probability
            * max((weighed(fit(s.box, t.box)) * t.probability for t in target.instances), default=0)
            for s in subject.instances
        ]
        # An overlooked subject is unlikely to be the one, unless several are needed and those seen all fit.
        missed = subject.missed * max(0.2, max(fits, default=0)) + 0.2 * target.missed
        return CountDistribution.of(fits, missed).chance(enough)

    if belief is None or subject.present is None or target.present is None:
        return None
    if subject.instances is not None:
        fits = [
            s.probability * weighed(_guessed((guessed_fit(s.box, g.box), g) for g in target.guesses))
            for s in subject.instances
        ]
        return max(target.present, 0.5) * CountDistribution.of(fits, 0.2 * subject.missed).chance(enough)

    targets = [instance.box for instance in target.instances or () if instance.probability >= 0.5]
    guessed = _guessed((max(fit(g.box, box) for box in targets), g) for g in subject.guesses if targets)
    chance = weighed(guessed) * max(min(subject.present, target.present), 0.5)
    # That it holds for one says nothing of how many.
    return chance if claim.subjects == 1 or chance < FAIL_BELOW else None


def _guessed(fits: Iterable[tuple[float, Instance]]) -> float:
    """The fit over rival guesses at a place, none of which need be right. With no guesses, a half."""
    return 0.5 + _GUESS_TRUST * sum((fit - 0.5) * guess.probability for fit, guess in fits)
