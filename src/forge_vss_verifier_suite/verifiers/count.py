"""The count and containment verifier."""

from ..domain.assertions import Claims
from ..domain.outcomes import Findings, not_applicable
from ..observe.scene import Scene
from .mirroring import confirmed
from .objects import verify_objects


def verify(scene: Scene, claims: Claims) -> Findings:
    if claims.counts or claims.relations:
        return confirmed(verify_objects(scene, claims.counts, claims.relations), scene, claims)
    nothing = not_applicable("count", "No count or relation was asserted.", reason="no_assertions")
    return Findings([nothing], {"objects": []})
