"""Claimed counts against detections."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from ...domain.assertions import CountClaim, CountRange
from ...domain.geometry import Box, Size, location_hint
from ...domain.objects import Detections, Doubt, Evidence, Instance
from ...domain.outcomes import Outcome, held, passed, violation
from ...domain.results import CheckFields, ViolationFields
from .distribution import (
    FAIL_BELOW,
    Matches,
    beyond_counting,
    confidence,
    credence,
    questions_about,
    unmet,
    unobserved,
)

_WHY: dict[Doubt, str] = {
    "occlusion_overlap": "some overlap",
    "frame_edge": "one is cut by the frame",
    "reflection": "one may be a reflection",
    "neighbouring_label": "one may be something similar",
    "faint_detection": "not all are clear",
    "colour_unclear": "the colour is not clear",
    "kind_unclear": "the kind is not clear",
}


def check_count(claim: CountClaim, evidence: Evidence, size: Size) -> Outcome:
    label = claim.label
    fields = CheckFields(id=claim.id, entity=label.text, expected=claim.count.to_json())
    if found := evidence.of(label.noun):
        outcome = _decide(claim, found, size, fields)
    else:
        outcome = unobserved("count", label.text, claim.advisory, fields)
    return replace(outcome, questions=tuple(questions_about(label, claim.count)))


def _decide(claim: CountClaim, of_noun: Detections, size: Size, fields: CheckFields) -> Outcome:
    label, wanted = claim.label, claim.count
    matches = Matches.of(label, of_noun)
    found, verdict = matches.likely, matches.verdict(wanted, advisory=claim.advisory)
    seen, chance = found.likeliest, credence(found, wanted)
    counted = found.instances[:seen]
    fields |= {"measured": seen, "probability": round(chance, 4), "instances": [i.id for i in counted]}
    if verdict == "PASS":
        note = f", each counted as a {found.counted_as}" if found.counted_as and seen else ""
        return passed("count", f"{label.text}: saw {seen}{note}, as asserted.", confidence(chance), **fields)

    place = ViolationFields(id=claim.id, entity=label.text, expected=wanted.to_json())
    expected = f"{label.text}: expected {wanted.to_json()}"
    if verdict == "FAIL":
        others = [i for i in of_noun.instances[: of_noun.likeliest] if i.box not in {c.box for c in counted}]
        place |= _place(counted or others, size)
        place["observed"] = seen
        message = f"{expected}, saw {seen}{_others(others, label.colour) if seen < wanted.low else ''}."
        fault = violation("count_mismatch", 0.9, message, deviation=True, **place)
        return unmet("count", fault, chance, claim.warn_only, fields)

    doubtful = sorted(found.instances, key=lambda instance: abs(instance.probability - 0.5))[:1]
    reason = (doubtful[0].doubt if doubtful else None) or "faint_detection"
    plausible = _plausible(found)
    if found.counted_as and wanted.high is not None and seen > wanted.high:
        reason, plausible = "kind_unclear", CountRange(0, plausible.high)
    if any(beyond_counting(each, wanted) for each in (found, *matches.extremes)):
        reason, plausible = "occlusion_overlap", CountRange(min(plausible.low, wanted.low), None)
    likely = str(plausible.to_json())
    place |= _place(doubtful, size)
    place |= {"reason": reason, "likely_count": likely}
    fields |= {"measured": likely, "reason": reason}
    message = f"{expected}, and there could be {likely} ({_WHY[reason]})."
    doubt = violation("count_ambiguous", 0.4, message, deviation=False, **place)
    return held("count", [doubt], confidence(chance), **fields)


def _plausible(found: Detections) -> CountRange:
    """From the lowest to the highest count that the evidence leaves open."""
    least = FAIL_BELOW * max(found.chances) / 2
    counts = [count for count, chance in enumerate(found.chances) if chance >= least]
    return CountRange(counts[0], counts[-1])


def _others(others: Sequence[Instance], colour: str | None) -> str:
    """What was seen in place of the missing ones."""

    def name(other: Instance) -> str:
        if other.kind is None or (colour and not other.colours):
            return "unclear"
        return (
            max(other.colours, key=other.colours.__getitem__)
            if other.colours and other.kind >= 0.5
            else "another kind"
        )

    names = set(map(name, others))
    return f" (and {len(others)} more: {', '.join(sorted(names))})" if others else ""


def _place(instances: Sequence[Instance], size: Size) -> ViolationFields:
    if not instances:
        return {"location_hint": "whole_frame"}
    box = Box.around(instance.box for instance in instances)
    return {"bbox_xyxy": box.to_json(), "location_hint": location_hint(box.centre, size)}
