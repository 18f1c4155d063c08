"""Findings to validated results."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from functools import cache
from typing import Any, cast

from pydantic import TypeAdapter

from ..checks.score import suite_score
from ..checks.verdicts import suite_verdict, verifier_verdict
from ..domain.errors import ReportableError
from ..domain.outcomes import Findings, Outcome
from ..domain.request import Request
from ..domain.results import SEVERITY_CAP, Floor, SuiteResult, Unchecked, VerifierName, VerifierResult
from .running import Run

_FLOORS: dict[VerifierName, list[Floor]] = {
    "count_containment": ["F2", "F9"],
    "perspective_depth": ["F2", "F7"],
    "shadow_light": ["F2", "F7", "F9"],
}

Origin = Mapping[str, Any]
"""The keys of `Provenance` that all results of one call share."""


@cache
def _adapter(shape: type) -> TypeAdapter[Any]:
    return TypeAdapter(shape)


def _identified(outcome: Outcome, advisory: Collection[str]) -> Outcome:
    """With an id on the check and on its violations. An advisory check reports no violation."""
    check = outcome.check.copy()
    check["id"] = name = check.get("id") or check["kind"]
    if name in advisory:
        return replace(outcome, check={**check, "advisory": True}, violations=())
    return replace(outcome, check=check, violations=tuple({**v, "id": name} for v in outcome.violations))


def _verifier_result(name: VerifierName, run: Run, request: Request, origin: Origin) -> VerifierResult:
    findings = run.findings if isinstance(run.findings, Findings) else Findings(())
    advisory = {claim.id for claim in request.claims.each if claim.advisory}
    outcomes = [_identified(outcome, advisory) for outcome in findings.outcomes]
    checks = [outcome.check for outcome in outcomes]
    verdict, confidence = verifier_verdict(checks)
    result = {
        "verifier": name,
        "verdict": verdict,
        "status": "ok",
        "confidence": confidence,
        "epistemic_label": "OBS",
        "hard_violations": [v for o in outcomes if o.check["verdict"] == "FAIL" for v in o.violations],
        "soft_violations": [v for o in outcomes if o.check["verdict"] != "FAIL" for v in o.violations],
        "evidence": " ".join(check["message"] for check in checks if not check.get("advisory")),
        "checks": checks,
        "observations": findings.observations,
        "models": list(dict.fromkeys(findings.models)),
        "latency_ms": round(1000 * run.seconds, 1),
        "constitutional_floors_applied": _FLOORS[name],
        **origin,
    }
    if findings.model_fallback is not None:
        result["model_fallback"] = findings.model_fallback
    if isinstance(error := run.findings, ReportableError):
        result |= {
            "verdict": "HOLD" if error.reason == "timeout" else "ERROR",
            "status": "unavailable",
            "confidence": 0.0,
            "evidence": error.message,
            "reason": error.reason,
            "message": error.message,
        }
    return cast(VerifierResult, _adapter(VerifierResult).validate_python(result))


def _unchecked(request: Request, results: Mapping[VerifierName, VerifierResult]) -> Iterator[Unchecked]:
    """Whatever was asked for and got no check, by comparing the two and trusting no verifier to say so."""
    if request.prompt_missing:
        message = "There is no prompt to be found, so the picture was not compared with one."
        yield {"reason": "prompt_missing", "message": message}
    if request.claims.unread:
        message = (
            "Nothing in the prompt could be turned into a claim, so the picture was not compared with it."
        )
        yield {"reason": "prompt_not_understood", "message": message}
    answered = {check["id"] for result in results.values() for check in result["checks"]}
    for name, claim in request.routed():
        if claim.advisory or claim.id in answered:
            continue
        if name not in results:
            message = f"{claim} was not checked, as {name} was left out."
            yield {"id": claim.id, "reason": "verifier_left_out", "message": message}
        else:
            reason = results[name].get("reason", "degenerate_image" if "degenerate_image" in answered else "")
            yield {"id": claim.id, "reason": reason or "unanswered", "message": f"{claim} was not checked."}


def suite_result(
    request: Request, runs: Mapping[VerifierName, Run], origin: Origin, seconds: float
) -> SuiteResult:
    results = {name: _verifier_result(name, run, request, origin) for name, run in runs.items()}
    unchecked = list(_unchecked(request, results))
    verdict, confidence = suite_verdict(results.values(), complete=not unchecked)
    hard = [found for result in results.values() for found in result["hard_violations"]]
    soft = [found for result in results.values() for found in result["soft_violations"]]
    suite = {
        "overall_verdict": verdict,
        "verdict": verdict,
        "overall_confidence": confidence,
        "score": suite_score(verdict, results.values(), unchecked),
        "verifier_results": results,
        "unchecked": unchecked,
        "aggregated_hard_count": len(hard),
        "aggregated_soft_count": len(soft),
        "total_severity_score": round(min(sum(found["severity"] for found in hard + soft), SEVERITY_CAP), 3),
        "epistemic_labels": ["OBS" for result in results.values() if result["status"] == "ok"],
        "latency_ms": round(1000 * seconds, 1),
        "constitutional_floors_applied": ["F2", "F4", "F7", "F9", "F11"],
        **origin,
    }
    if verdict == "ERROR":
        first = next(iter(results.values()))
        suite |= {"reason": first["reason"], "message": first["message"]}
        if first["reason"].startswith("E_"):  # The ledger's error codes.
            suite |= {"error_code": first["reason"], "validation_message": first["message"]}
    if left_out := sum(entry["reason"] == "verifier_left_out" for entry in unchecked):
        suite["assertions_left_out"] = left_out
    if request.scene_id is not None:
        suite |= {"scene_id": request.scene_id, "unrouted_assertions": list(request.unrouted)}
    return cast(SuiteResult, _adapter(SuiteResult).validate_python(suite))
