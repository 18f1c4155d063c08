"""Perspective and depth. Lines are measured here in every backend; the rest comes from its models."""

import logging
import math
from dataclasses import replace
from functools import partial

import numpy as np

from ..checks.deviation import with_worst_deviation
from ..checks.perspective import camera
from ..checks.perspective.distance import check_haze, check_horizon, in_open_air
from ..checks.perspective.doubts import doubt, settled
from ..checks.perspective.horizon import check_shared_horizon
from ..checks.perspective.surface import check_surfaces
from ..checks.remarks import perspective_remarks
from ..domain.assertions import Claims, SceneType
from ..domain.bearings import Sky
from ..domain.errors import SourceError
from ..domain.outcomes import Findings, joined, unchecked
from ..domain.results import Observations
from ..domain.structure import Structure
from ..models.weights import DINOV2
from ..observe.hosted.remarks import remarks
from ..observe.perspective.air import find_haze, find_sky
from ..observe.perspective.orientation import orientation
from ..observe.perspective.structure import structure
from ..observe.scene import Scene
from .escalation import escalate, explained
from .floating import verify_floating
from .objects import verify_objects
from .style import allowing_for_style

logger = logging.getLogger(__name__)

MOST_POINTS = 6


def verify(scene: Scene, claims: Claims) -> Findings:
    backend, scene_type = scene.sources.backend, claims.scene_type
    if backend == "hosted":
        # The request goes first, so that it is in flight together with the other verifiers'.
        described = _described(scene, scene_type)
        findings = joined(_measured(scene, scene_type), described)
    else:
        findings = joined(_measured(scene, scene_type), _which_way_up(scene))
        # A portrait shows no ground for anything to stand on.
        if scene_type != "portrait":
            findings = joined(findings, verify_floating(scene))
    findings = allowing_for_style(scene, findings)
    if backend == "hybrid":
        findings, failure = escalate(findings, [partial(_second_opinion, scene)], _in_doubt)
        findings = replace(findings, outcomes=[explained(outcome, failure) for outcome in findings.outcomes])
    if claims.depth_relations:
        findings = joined(findings, _relations(scene, claims))
    return findings


def _sky(scene: Scene) -> Sky:
    return find_sky(scene.picture)


def _measured(scene: Scene, scene_type: SceneType | None) -> Findings:
    lines, sky = scene.get(structure), scene.get(_sky)
    horizon = sky.skyline if lines.horizon is None else lines.horizon
    haze = None
    if horizon is not None and in_open_air(sky, scene_type):
        haze = find_haze(scene.picture, lines.segments, horizon)
    outcomes = [
        check_surfaces(lines),
        check_shared_horizon(lines),
        check_horizon(lines, sky, scene_type),
        check_haze(haze),
    ]
    return with_worst_deviation(Findings(outcomes, _record(lines), ["lsd"]))


def _which_way_up(scene: Scene) -> Findings:
    try:
        turned = scene.get(orientation)
    except SourceError as error:
        return _missing(camera.KIND, error)
    outcome = camera.check_camera_angle(turned, scene.get(structure), scene.get(_sky))
    return Findings([outcome], models=[DINOV2.repo])


def _described(scene: Scene, scene_type: SceneType | None) -> Findings:
    try:
        said = remarks(scene)
    except SourceError as error:
        return _missing("perspective_remarks", error)
    outcomes = perspective_remarks(said, scene.picture.size, scene_type)
    return Findings(outcomes, models=said.models, model_fallback=said.model_fallback)


def _in_doubt(findings: Findings) -> bool:
    failing = any(outcome.check["verdict"] == "FAIL" for outcome in findings.outcomes)
    return not failing and any(map(doubt, findings.outcomes))


def _second_opinion(scene: Scene, findings: Findings) -> Findings:
    said = remarks(scene)
    outcomes = [settled(outcome, said) for outcome in findings.outcomes]
    return Findings(outcomes, findings.observations, [*findings.models, *said.models], said.model_fallback)


def _relations(scene: Scene, claims: Claims) -> Findings:
    try:
        return verify_objects(scene, (), claims.depth_relations, unmet="relation_unmet")
    except SourceError as error:
        logger.warning("relations were not checked: %s", error)
        return Findings(
            [
                unchecked(
                    "relation", error.message, reason=error.reason, id=c.id or "", entity=c.subject.text
                )
                for c in claims.depth_relations
            ]
        )


def _missing(kind: str, error: SourceError) -> Findings:
    logger.warning("%s was not checked: %s", kind, error)
    return Findings([unchecked(kind, error.message, reason=error.reason)])


def _record(lines: Structure) -> Observations:
    frame, shown = lines.frame, lines.families[:MOST_POINTS]
    record: Observations = {
        "vanishing_points": [frame.point(family.point) for family in shown],
        "vanishing_point_spread_deg": [round(math.degrees(family.spread), 2) for family in shown],
        "line_families": [frame.segments(family.segments) for family in shown],
        "zenith_index": next((k for k, family in enumerate(shown) if family is lines.zenith), None),
        "horizon": None if lines.horizon is None else frame.line(lines.horizon),
        "camera": None,
    }
    if (attitude := lines.attitude()) is not None:
        roll, pitch = (round(float(angle), 1) for angle in np.degrees(attitude))
        record["camera"] = {"roll_deg": roll, "pitch_deg": pitch}
    return record
