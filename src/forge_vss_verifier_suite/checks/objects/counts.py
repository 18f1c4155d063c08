"""Asserted counts against a census, or against a witness's word where nothing can locate the label."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from ...domain.assertions import CountClaim, CountRange
from ...domain.geometry import Box, Size, location_hint
from ...domain.labels import Label
from ...domain.objects import AreSeveral, Detections, Evidence, IsThere, Question, WhatColour, Where
from ...domain.outcomes import Outcome, held, passed, unchecked, violation
from ...domain.results import CheckFields, ViolationFields
from .distribution import SURE, CountDistribution, census_of, instances_of, unmet

PASS_FROM = 0.84
FAIL_BELOW = 0.12
_ALONE_BELOW = 0.3
_CROWD_FROM = 3

WAY_OUT = "Use the hybrid or hosted backend, or an open-vocabulary detector."


def check_counts(claims: Sequence[CountClaim], evidence: Evidence, size: Size) -> list[Outcome]:
    outcomes = []
    for claim in claims:
        label, fields = (
            claim.label,
            CheckFields(id=claim.id, entity=claim.label.text, expected=claim.count.to_json()),
        )
        census = census_of(label, evidence)
        questions: list[Question] = [Where(label.noun)]
        if census is None:
            outcome = _on_a_witness(claim, evidence, fields)
            questions.append(IsThere(label.noun, label.colour))
            if claim.count.high != 0 and claim.count != CountRange(1, None):
                questions.append(AreSeveral(label.noun))
        else:
            outcome = _on_a_census(claim, _pooled(claim, claims, evidence), census, size, fields)
            if label.colour:
                questions.append(WhatColour(label.noun))
        outcomes.append(replace(outcome, questions=tuple(questions)))
    return outcomes


def _pooled(claim: CountClaim, claims: Sequence[CountClaim], evidence: Evidence) -> CountRange:
    """The total that is asserted of the class that was counted: a man and a woman are two people."""
    wider = evidence.censuses[claim.label.noun].counted_as
    if wider is None or claim.label.colour or not claim.count.low:
        return claim.count
    kinds = {
        other.label: other.count
        for other in (*claims, claim)
        if (census := evidence.censuses.get(other.label.noun))
        and census.counted_as == wider
        and not other.label.colour
    }
    highs = [count.high for count in kinds.values() if count.high is not None]
    return CountRange(sum(c.low for c in kinds.values()), sum(highs) if len(highs) == len(kinds) else None)


def _on_a_census(
    claim: CountClaim, wanted: CountRange, census: Detections, size: Size, fields: CheckFields
) -> Outcome:
    label = claim.label
    instances = instances_of(label, census)
    tally = CountDistribution.of([instance.probability for instance in instances], census.missed)
    note, seen = _caveat(label, census), tally.likeliest
    if seen in wanted and (credence := tally.credence(wanted)) >= PASS_FROM:
        fields["measured"] = seen
        return passed("count", f"{label.text}: saw {seen}, as asserted.{note}", credence, **fields)

    # Others of a wider class may be of another kind, and a partial census overlooks whole kinds.
    excused = CountRange(
        0 if census.partial else claim.count.low, None if census.counted_as else claim.count.high
    )
    place = ViolationFields(entity=label.text, expected=claim.count.to_json())
    # Where a crowd is partly made out, misses come together, and not one by one as the tally has it.
    doubts = sum(0.2 < instance.probability < 0.8 for instance in instances)
    crowd = seen >= _CROWD_FROM and census.missed > 0 and seen < claim.count.low <= seen + 2 * doubts
    if seen not in excused and not crowd and (credence := tally.credence(excused)) < FAIL_BELOW:
        place |= _place([instance.box for instance in instances[:seen]], size)
        fields["measured"] = place["observed"] = seen
        message = f"{label.text}: expected {claim.count.to_json()}, saw {seen}.{note}"
        found = violation("count_mismatch", 0.9, message, deviation=True, **place)
        return unmet("count", found, 1 - credence, claim.warn_only, fields)

    doubtful = min(instances, key=lambda instance: abs(instance.probability - 0.5), default=None)
    likely = str(tally.plausible(FAIL_BELOW).to_json())
    reason = "class_differs" if note else (doubtful and doubtful.doubt) or "faint_detection"
    place |= _place([doubtful.box] if doubtful else [], size)
    place |= {"reason": reason, "likely_count": likely}
    fields |= {"measured": likely, "reason": reason}
    message = (
        f"{label.text}: expected {claim.count.to_json()}, and there could be {likely} ({_WHY[reason]}).{note}"
    )
    found = violation("count_ambiguous", 0.4, message, deviation=False, **place)
    return held("count", [found], tally.chances[seen], **fields)


_WHY = {
    "occlusion_overlap": "some overlap",
    "frame_edge": "one is cut by the frame",
    "reflection": "one may be a reflection",
    "neighbouring_label": "one may be something similar",
    "faint_detection": "not all are clear",
    "colour_unclear": "the colour is not clear",
    "class_differs": "the detector has no class for just this",
}


def _caveat(label: Label, census: Detections) -> str:
    if census.counted_as:
        return f" Counted as {census.counted_as}: the detector cannot tell which of them is a {label.noun}."
    return f" The detector knows only some kinds of {label.noun}." if census.partial else ""


def _place(boxes: Sequence[Box], size: Size) -> ViolationFields:
    if not boxes:
        return {"location_hint": "whole_frame"}
    box = Box.around(boxes)
    return {"bbox_xyxy": box.to_json(), "location_hint": location_hint(box.centre, size)}


def _on_a_witness(claim: CountClaim, evidence: Evidence, fields: CheckFields) -> Outcome:
    """A witness tells none from one from several. With no box to show, its word never fails a picture."""
    label, wanted = claim.label, claim.count
    present = evidence.beliefs.get(IsThere(label.noun, label.colour))
    if present is None or 1 - SURE < present < SURE:
        fields["reason"] = "label_unknown"
        return unchecked("count", f"{label.text}: could not tell whether any is there. {WAY_OUT}", **fields)

    several = evidence.beliefs.get(AreSeveral(label.noun), 0.5)
    if present < 0.5:
        seen, chance = CountRange(0, 0), 1 - present
    elif several <= _ALONE_BELOW:
        seen, chance = CountRange(1, 1), present * (1 - several)
    elif several >= SURE and not label.colour:
        seen, chance = CountRange(2, None), present * several
    else:
        seen, chance = CountRange(1, None), present
    said = f"{label.text}: the vision-language model sees {seen.to_json() or 'none'}"
    if wanted.covers(seen):
        fields["measured"] = seen.to_json()
        return passed("count", f"{said}, as asserted.", chance, **fields)
    if wanted.overlaps(seen):
        fields |= {"measured": seen.to_json(), "reason": "cannot_count"}
        return unchecked("count", f"{said} but cannot count them. {WAY_OUT}", **fields)
    fields["reason"] = "no_boxes"
    found = violation(
        "count_ambiguous",
        0.4,
        f"{said}, where {wanted.to_json()} was expected, but has no boxes to show. {WAY_OUT}",
        deviation=False,
        entity=label.text,
        expected=wanted.to_json(),
        likely_count=str(seen.to_json()),
        reason="no_boxes",
    )
    return held("count", [found], chance, **fields)
