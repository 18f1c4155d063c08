"""The count and containment verifier."""

from dataclasses import replace

from ..domain.assertions import Claims
from ..domain.outcomes import Findings, not_applicable, unchecked
from ..observe.scene import Scene
from .objects import verify_objects


def verify(scene: Scene, claims: Claims) -> Findings:
    findings = verify_objects(scene, claims.counts, claims.relations)
    outcomes = list(findings.outcomes)
    if claims.unread:
        message = (
            "Nothing in the prompt could be turned into a claim, so the picture was not compared with it."
        )
        outcomes.append(unchecked("prompt", message, reason="prompt_not_understood"))
    if not outcomes:
        outcomes.append(not_applicable("count", "No count or relation was asserted.", reason="no_assertions"))
    return replace(findings, outcomes=outcomes)
