"""Counts and relations: put what is undecided to each source in turn, cheapest first."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from ..checks.objects.counts import check_count
from ..checks.objects.relations import check_relation
from ..domain.assertions import CountClaim, RelationClaim
from ..domain.objects import Detections, Evidence, Question
from ..domain.outcomes import Findings, Outcome
from ..domain.results import ObjectRecord, ViolationType
from ..observe.objects.sources import Source, sources_of
from ..observe.scene import Scene
from ..process import one_blas_thread
from .escalation import escalate, explained

_REPORTED_FROM = 0.2


class _Round(NamedTuple):
    evidence: Evidence
    outcomes: list[Outcome]


@one_blas_thread()
def verify_objects(
    scene: Scene,
    counts: Sequence[CountClaim],
    relations: Sequence[RelationClaim],
    *,
    unmet: ViolationType = "containment_violation",
) -> Findings:
    """Advisory claims make no model run, unless there are no others."""
    size, advisory = scene.picture.size, [c.advisory for c in counts] + [r.advisory for r in relations]
    optional = [each and not all(advisory) for each in advisory]
    # Ids are unique in a suite's result, where the perspective verifier lists objects too.
    prefix = "" if unmet == "containment_violation" else "depth:"

    def checked(evidence: Evidence) -> _Round:
        named = {noun: _with_ids(prefix + noun, found) for noun, found in evidence.detections.items()}
        evidence = replace(evidence, detections=named)
        of_counts = [check_count(claim, evidence, size) for claim in counts]
        return _Round(evidence, of_counts + [check_relation(r, evidence, size, unmet) for r in relations])

    def needed(last: _Round) -> list[Question]:
        required = (outcome for outcome, skip in zip(last.outcomes, optional, strict=True) if not skip)
        return [q for outcome in required if outcome.check["verdict"] == "HOLD" for q in outcome.questions]

    def ask(source: Source, last: _Round) -> _Round:
        welcome = [
            q for o, wanted in zip(last.outcomes, optional, strict=True) if wanted for q in o.questions
        ]
        answers = source(needed(last), welcome)
        return checked(last.evidence.updated(answers)) if answers.models else last

    known = checked(Evidence())
    essential, further = sources_of(scene, needed(known))
    for source in essential:
        known = ask(source, known)
    (evidence, outcomes), failure = escalate(known, [partial(ask, source) for source in further], needed)
    # A model that has yet to be fetched leaves its checks on HOLD. One that broke leaves nothing to report.
    if failure and not evidence.models and failure.reason != "weights_missing":
        raise failure

    used = {name for outcome in outcomes for name in outcome.check.get("instances", ())}
    objects = [
        ObjectRecord(id=each.id, label=noun, xyxy=each.box.to_json(), score=round(score, 3))
        for noun, found in evidence.detections.items()
        for each in found.instances
        if (score := each.probability * (each.kind or 1)) >= _REPORTED_FROM or each.id in used
    ]
    outcomes = [explained(outcome, failure) for outcome in outcomes]
    return Findings(outcomes, {"objects": objects}, evidence.models, evidence.model_fallback)


def _with_ids(name: str, found: Detections) -> Detections:
    stem = name.replace(" ", "_")
    return replace(
        found, instances=tuple(replace(i, id=f"{stem}_{n}") for n, i in enumerate(found.instances, 1))
    )
