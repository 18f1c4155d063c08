"""Findings to validated results."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cache
from typing import Any, cast

from pydantic import TypeAdapter

from ..checks.verdicts import suite_verdict, verifier_verdict
from ..domain.errors import ReportableError
from ..domain.outcomes import Findings
from ..domain.results import SEVERITY_CAP, Floor, SuiteResult, VerifierName, VerifierResult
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


def verifier_result(name: VerifierName, run: Run, origin: Origin) -> VerifierResult:
    findings = run.findings if isinstance(run.findings, Findings) else Findings(())
    checks = [outcome.check for outcome in findings.outcomes]
    verdict, confidence = verifier_verdict(checks)
    result = {
        "verifier": name,
        "verdict": verdict,
        "status": "ok",
        "confidence": confidence,
        "epistemic_label": "OBS",
        "hard_violations": [
            v for o in findings.outcomes if o.check["verdict"] == "FAIL" for v in o.violations
        ],
        "soft_violations": [
            v for o in findings.outcomes if o.check["verdict"] != "FAIL" for v in o.violations
        ],
        "evidence": " ".join(check["message"] for check in checks),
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


def suite_result(runs: Mapping[VerifierName, Run], origin: Origin, seconds: float) -> SuiteResult:
    results = {name: verifier_result(name, run, origin) for name, run in runs.items()}
    verdict, confidence = suite_verdict(results.values())
    hard = [found for result in results.values() for found in result["hard_violations"]]
    soft = [found for result in results.values() for found in result["soft_violations"]]
    suite = {
        "overall_verdict": verdict,
        "verdict": verdict,
        "overall_confidence": confidence,
        "verifier_results": results,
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
    return cast(SuiteResult, _adapter(SuiteResult).validate_python(suite))
