"""Perspective and depth."""

from ..checks.perspective.horizon import check_shared_horizon
from ..domain.assertions import Claims
from ..domain.outcomes import Findings
from ..domain.results import Observations
from ..domain.structure import Structure
from ..observe.perspective.structure import structure
from ..observe.scene import Scene

MOST_POINTS = 6


def verify(scene: Scene, claims: Claims) -> Findings:
    measured = scene.get(structure)
    return Findings([check_shared_horizon(measured)], _record(measured), ["lsd"])


def _record(measured: Structure) -> Observations:
    frame, shown = measured.frame, measured.families[:MOST_POINTS]
    return {
        "vanishing_points": [frame.point(family.point) for family in shown],
        "line_families": [frame.segments(family.segments) for family in shown],
        "horizon": None if measured.horizon is None else frame.line(measured.horizon),
    }
