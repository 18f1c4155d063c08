"""Counts and relations: put what is undecided to each source in turn, cheapest first."""

from __future__ import annotations

import logging
from collections.abc import Sequence
from dataclasses import replace

from ..checks.objects.counts import check_counts
from ..checks.objects.relations import check_relation
from ..domain.assertions import CountClaim, RelationClaim
from ..domain.errors import SourceError
from ..domain.objects import Evidence
from ..domain.outcomes import Findings, Outcome
from ..domain.results import ObjectRecord, ViolationType
from ..observe.objects.sources import sources_of
from ..observe.scene import Scene

logger = logging.getLogger(__name__)

_REPORTED_FROM = 0.2


def verify_objects(
    scene: Scene,
    counts: Sequence[CountClaim],
    relations: Sequence[RelationClaim],
    *,
    unmet: ViolationType = "containment_violation",
) -> Findings:
    def check(evidence: Evidence) -> list[Outcome]:
        size = scene.picture.size
        return check_counts(counts, evidence, size) + [
            check_relation(r, evidence, size, unmet) for r in relations
        ]

    evidence, failure = Evidence(), None
    outcomes = check(evidence)
    for position, source in enumerate(sources_of(scene)):
        undecided = [outcome for outcome in outcomes if outcome.check["verdict"] == "HOLD"]
        questions = list(dict.fromkeys(question for outcome in undecided for question in outcome.questions))
        if not questions:
            break
        try:
            evidence = evidence.updated(source(scene, questions, evidence))
        except SourceError as error:
            if position == 0:
                raise
            logger.warning("a further source gave no answer: %s", error)
            failure = error
        outcomes = check(evidence)
    if failure and not evidence.models:
        raise failure

    objects = [
        ObjectRecord(label=noun, xyxy=instance.box.to_json(), score=round(instance.probability, 3))
        for noun, census in evidence.censuses.items()
        for instance in census.instances
        if instance.probability >= _REPORTED_FROM
    ]
    explained = [_blaming(outcome, failure) for outcome in outcomes]
    return Findings(explained, {"objects": objects}, evidence.models, evidence.model_fallback)


def _blaming(outcome: Outcome, failure: SourceError | None) -> Outcome:
    """An undecided check says so when a source that might have settled it broke."""
    if failure is None or outcome.check["verdict"] != "HOLD":
        return outcome
    message = f"{outcome.check['message']} A further model gave no answer: {failure.message}"
    return replace(outcome, check={**outcome.check, "reason": failure.reason, "message": message})
