"""A FAIL throws a picture away, so a close one is withdrawn if the mirror image would pass."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ..domain.assertions import Claims, Relation, RelationClaim
from ..domain.outcomes import Findings, Outcome
from ..domain.results import CONFIDENCE_CAP, Violation
from ..observe.scene import Scene
from .objects import verify_objects

BEYOND_DOUBT = 0.05
"""A less likely claim is not checked again. On the tuning pictures none under 0.07 passed when mirrored."""
_MIRRORED: dict[Relation, Relation] = {"left_of": "right_of", "right_of": "left_of"}


def confirmed(findings: Findings, scene: Scene, claims: Claims) -> Findings:
    """With HOLD for each failed claim that the mirror image meets."""
    # Only the built-in models are asked twice, since another's answer may cost money.
    if scene.sources.detector or findings.model_fallback is not None:
        return findings
    doubted = {
        outcome.check["id"]
        for outcome in findings.outcomes
        if outcome.check["verdict"] == "FAIL" and outcome.check.get("probability", 0) >= BEYOND_DOUBT
    }
    counts = [claim for claim in claims.counts if claim.id in doubted and not claim.advisory]
    relations = [_mirrored(claim) for claim in claims.relations if claim.id in doubted and not claim.advisory]
    if not counts and not relations:
        return findings
    picture = replace(scene.picture, pixels=np.ascontiguousarray(scene.picture.pixels[:, ::-1]))
    mirror = replace(scene, picture=picture, sources=replace(scene.sources, backend="local"))
    second = verify_objects(mirror, counts, relations)
    met = {outcome.check["id"] for outcome in second.outcomes if outcome.check["verdict"] == "PASS"}
    return replace(
        findings,
        outcomes=[_in_doubt(each) if each.check["id"] in met else each for each in findings.outcomes],
        models=list(dict.fromkeys([*findings.models, *second.models])),
    )


def _mirrored(claim: RelationClaim) -> RelationClaim:
    return replace(claim, relation=_MIRRORED.get(claim.relation, claim.relation))


def _in_doubt(failed: Outcome) -> Outcome:
    check, reason = failed.check, "mirror_image_differs"
    doubt: Violation = {
        **failed.violations[0],
        "type": "count_ambiguous" if check["kind"] == "count" else "relation_ambiguous",
        "severity": 0.4,
        "deviation": False,
        "reason": reason,
        "message": f"{check['message']} In the mirror image the claim is met, so this is unclear.",
    }
    check = check | {"verdict": "HOLD", "message": doubt["message"], "reason": reason}
    return Outcome(check | {"probability": 0.5, "confidence": CONFIDENCE_CAP / 2}, (doubt,))
