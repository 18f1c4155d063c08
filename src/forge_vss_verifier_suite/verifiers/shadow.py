"""Shadows and light."""

from ..domain.assertions import Claims
from ..domain.outcomes import Findings, unchecked
from ..observe.scene import Scene


def verify(scene: Scene, claims: Claims) -> Findings:
    return Findings([unchecked("shadow_direction", "Shadows were not measured.")])
