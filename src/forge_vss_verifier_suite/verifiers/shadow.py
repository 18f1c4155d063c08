"""Shadows and light."""

from __future__ import annotations

import logging
from dataclasses import replace
from functools import partial

from ..checks.remarks import light_remarks
from ..checks.shadows.claims import check_light_claim, unchecked_claim
from ..checks.shadows.examination import examine
from ..checks.shadows.lighting import MARGINAL, Lighting
from ..checks.verdicts import verifier_verdict
from ..domain.assertions import Claims, LightClaim
from ..domain.errors import SourceError
from ..domain.outcomes import Findings, Outcome, joined, unchecked
from ..domain.shadows import Shadows
from ..observe.objects.sources import locate
from ..observe.scene import Scene
from ..observe.shadows.detector import detect_shadows
from .escalation import escalate, explained
from .style import allowing_for_style

logger = logging.getLogger(__name__)


def verify(scene: Scene, claims: Claims) -> Findings:
    if scene.sources.backend == "hosted":
        return _with_remarks(scene, _judge(scene, claims, _hosted(scene)))
    ladder = [partial(_second_opinion, scene, claims)] if scene.sources.backend == "hybrid" else []
    findings, failure = escalate(_judge(scene, claims, scene.get(detect_shadows)), ladder, _undecided)
    return replace(findings, outcomes=[explained(outcome, failure) for outcome in findings.outcomes])


def _undecided(findings: Findings) -> bool:
    return verifier_verdict([outcome.check for outcome in findings.outcomes])[0] == "HOLD"


def _hosted(scene: Scene) -> Shadows:
    from ..observe.hosted.shadows import shadows

    return shadows(scene)


def _judge(scene: Scene, claims: Claims, shadows: Shadows) -> Findings:
    size, lights = scene.picture.size, claims.lights
    findings, lighting = examine(shadows, size, lights), Lighting(shadows, size, lights, MARGINAL)
    answers = [_answer(scene, claim, lighting) for claim in claims.light_relations]
    return allowing_for_style(scene, replace(findings, outcomes=[*findings.outcomes, *answers]))


def _answer(scene: Scene, claim: LightClaim, lighting: Lighting) -> Outcome:
    if not lighting.pairs:
        return unchecked_claim(claim, "too_few_shadows", "no clear shadow shows where the light is")
    try:
        return check_light_claim(
            claim, lighting, locate(scene, claim.subject.noun), locate(scene, claim.target.noun)
        )
    except SourceError as error:
        logger.warning("a claim's subject could not be located: %s", error)
        return unchecked_claim(claim, error.reason, error.message.rstrip("."))


def _with_remarks(scene: Scene, findings: Findings) -> Findings:
    from ..observe.hosted.remarks import remarks

    try:
        said = remarks(scene)
    except SourceError as error:
        logger.warning("no model remarked on the light: %s", error)
        unheard = unchecked("light_remarks", error.message, reason=error.reason)
        return replace(findings, outcomes=[*findings.outcomes, unheard])
    outcomes = light_remarks(said, scene.picture.size)
    return joined(findings, Findings(outcomes, models=said.models, model_fallback=said.model_fallback))


def _second_opinion(scene: Scene, claims: Claims, local: Findings) -> Findings:
    """Each undecided check takes the answer from the ladder's points, where those decide it."""
    second = _judge(scene, claims, _hosted(scene))
    outcomes = [
        theirs if ours.check["verdict"] == "HOLD" and theirs.check["verdict"] in ("PASS", "FAIL") else ours
        for ours, theirs in zip(local.outcomes, second.outcomes, strict=True)
    ]
    drawn = local if outcomes == list(local.outcomes) else second
    return Findings(outcomes, drawn.observations, [*local.models, *second.models], second.model_fallback)
