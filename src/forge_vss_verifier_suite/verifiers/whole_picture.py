"""What holds for every verifier: a dead picture fails, and a sheet or an animation is not one scene."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from ..domain.assertions import Claims, CountClaim
from ..domain.outcomes import Findings, Outcome, failed, held, joined, not_applicable, unchecked, violation
from ..domain.results import CONFIDENCE_CAP
from ..observe.degenerate import MIN_SIDE, Degeneracy, degeneracy
from ..observe.panels import Sheet, sheet
from ..observe.scene import Scene

Verify = Callable[[Scene, Claims], Findings]

_DEAD: dict[Degeneracy, str] = {
    "tiny": f"The picture is under {MIN_SIDE} pixels on a side.",
    "flat": "The picture is blank: one colour, or fully transparent.",
    "noise": "The picture is noise.",
}


def verify_picture(verify: Verify, scene: Scene, claims: Claims) -> Findings:
    if scene.picture.animated:
        message = "This is an animation, and only its first frame was checked. Use `vss video`."
        rest = unchecked("animation", message, reason="animation")
        return joined(verify(scene, claims.with_each(warn_only=True)), Findings([rest]))
    if dead := scene.get(_degeneracy):
        found = violation("degenerate_image", 0.9, _DEAD[dead], deviation=True, reason=dead)
        return Findings([failed("degenerate_image", [found], CONFIDENCE_CAP, measured=dead)])

    findings = verify(scene, claims)
    if not any(outcome.violations for outcome in findings.outcomes) or not (panels := scene.get(sheet)):
        return findings
    scenes = [replace(scene, picture=panel) for panel in panels.panels]
    counts = {claim.id: claim for claim in claims.counts if not claim.advisory}
    outcomes = []
    for outcome in findings.outcomes:
        if claim := counts.get(outcome.check.get("id", "")):
            outcome = _counted_by_panel(outcome, claim, verify, scenes)
        elif outcome.violations and "id" not in outcome.check and min(panels.rows, panels.columns) > 1:
            outcome = _measured_by_panel(outcome, claims, verify, scenes, panels)
        outcomes.append(outcome)
    return replace(findings, outcomes=outcomes)


def _degeneracy(scene: Scene) -> Degeneracy | None:
    return degeneracy(scene.picture)


def _counted_by_panel(outcome: Outcome, claim: CountClaim, verify: Verify, panels: list[Scene]) -> Outcome:
    """Too many on the whole sheet is no fault if a panel may have the right number."""
    check, most = outcome.check, claim.count.high
    seen = check.get("measured")
    if check["verdict"] != "FAIL" or not most or not isinstance(seen, int) or seen <= most:
        return outcome
    if all(verify(panel, Claims((claim,))).outcomes[0].check["verdict"] == "FAIL" for panel in panels):
        return outcome
    message = (
        f"{claim.label.text}: saw {seen} on a sheet of {len(panels)} panels, one of which may have the "
        f"expected {claim.count.to_json()}. Cut the sheet up and verify each panel."
    )
    reason, entity, expected = "sheet_of_samples", claim.label.text, claim.count.to_json()
    found = violation("count_ambiguous", 0.4, message, deviation=False, reason=reason, entity=entity)
    return held(
        "count", [found], 0.5, id=claim.id, entity=entity, expected=expected, measured=seen, reason=reason
    )


def _measured_by_panel(
    outcome: Outcome, claims: Claims, verify: Verify, panels: list[Scene], whole: Sheet
) -> Outcome:
    """Each panel has its own camera and light, so only a fault within one of them is a fault."""
    kind = outcome.check["kind"]
    settings = Claims(scene_type=claims.scene_type, light_source_count=claims.light_source_count)
    layout = f"This is a sheet of {whole.rows} by {whole.columns} panels"
    for number, panel in enumerate(panels, 1):
        for found in panel.get(verify, settings).outcomes:
            if found.check["kind"] == kind and found.check["verdict"] in ("FAIL", "HOLD"):
                message = f"{layout}, and panel {number} needs verifying alone. {found.check['message']}"
                return unchecked(kind, message, reason="sheet_of_samples")
    return not_applicable(kind, f"{layout}, none of which has this fault.", reason="sheet_of_samples")
