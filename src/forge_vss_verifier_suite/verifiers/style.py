"""The last step of both geometric verifiers. Only a picture with a finding pays for it."""

from dataclasses import replace
from functools import partial

from ..checks.style import allowed_for_style, breaks_geometry, style_unknown
from ..domain.outcomes import Findings, joined
from ..models.weights import SIGLIP
from ..observe.hosted.remarks import remarks
from ..observe.scene import Scene
from ..observe.style import drawing_probability
from .escalation import escalate, explained


def allowing_for_style(scene: Scene, findings: Findings) -> Findings:
    findings, failure = escalate(findings, [partial(_with_style, scene)], _has_finding)
    if failure is None:
        return findings
    outcomes = [explained(style_unknown(o), failure) if breaks_geometry(o) else o for o in findings.outcomes]
    return replace(findings, outcomes=outcomes)


def _has_finding(findings: Findings) -> bool:
    return any(map(breaks_geometry, findings.outcomes))


def _with_style(scene: Scene, findings: Findings) -> Findings:
    if scene.sources.backend == "hosted":
        drawn = float(any(remark.kind == "stylised" for remark in remarks(scene).found))
    else:
        drawn = scene.get(drawing_probability)
        findings = joined(findings, Findings((), models=[SIGLIP.repo]))
    return replace(findings, outcomes=[allowed_for_style(outcome, drawn) for outcome in findings.outcomes])
