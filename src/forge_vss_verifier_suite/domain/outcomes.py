"""What a check returns, and the five ways to build it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Unpack

from .objects import Question
from .results import (
    CONFIDENCE_CAP,
    Check,
    CheckFields,
    CheckVerdict,
    Observations,
    Violation,
    ViolationFields,
    ViolationType,
)

UNMEASURED_CONFIDENCE = 0.2


@dataclass(frozen=True)
class Outcome:
    """One entry of a result's `checks`, with its violations: hard if it failed, else soft."""

    check: Check
    violations: tuple[Violation, ...] = ()
    questions: tuple[Question, ...] = ()
    """What a further source could answer to settle an undecided check."""


@dataclass(frozen=True)
class Findings:
    """All that one verifier found."""

    outcomes: Sequence[Outcome]
    observations: Observations = field(default_factory=lambda: Observations())
    models: Sequence[str] = ()
    model_fallback: bool | None = None
    """None unless a hosted model answered."""


def joined(*parts: Findings) -> Findings:
    observations = Observations()
    for part in parts:
        observations |= part.observations
    fallbacks = [part.model_fallback for part in parts if part.model_fallback is not None]
    return Findings(
        [outcome for part in parts for outcome in part.outcomes],
        observations,
        list(dict.fromkeys(model for part in parts for model in part.models)),
        any(fallbacks) if fallbacks else None,
    )


def violation(
    type: ViolationType, severity: float, message: str, *, deviation: bool, **fields: Unpack[ViolationFields]
) -> Violation:
    """Severity is 0.7-0.9 for a hard violation and 0.3-0.4 for a soft one."""
    return {
        "type": type,
        "severity": severity,
        "epistemic_label": "OBS",
        "message": message,
        "deviation": deviation,
        **fields,
    }


def _check(kind: str, verdict: CheckVerdict, message: str, confidence: float, fields: CheckFields) -> Check:
    capped = round(min(float(confidence), CONFIDENCE_CAP), 3)
    return {"kind": kind, "verdict": verdict, "confidence": capped, "message": message, **fields}


def passed(kind: str, message: str, confidence: float, **fields: Unpack[CheckFields]) -> Outcome:
    """Measured, and as it should be."""
    return Outcome(_check(kind, "PASS", message, confidence, fields))


def failed(
    kind: str, found: Sequence[Violation], confidence: float, **fields: Unpack[CheckFields]
) -> Outcome:
    """Clearly measured faults, which become hard violations."""
    message = " ".join(v["message"] for v in found)
    return Outcome(_check(kind, "FAIL", message, confidence, fields), tuple(found))


def held(kind: str, found: Sequence[Violation], confidence: float, **fields: Unpack[CheckFields]) -> Outcome:
    """Marginal faults or ambiguities, which become soft violations."""
    message = " ".join(v["message"] for v in found)
    return Outcome(_check(kind, "HOLD", message, confidence, fields), tuple(found))


def unchecked(kind: str, message: str, **fields: Unpack[CheckFields]) -> Outcome:
    """The check could not run. That is HOLD with no violation, since nothing was observed."""
    return Outcome(_check(kind, "HOLD", message, 0.0, fields))


def not_applicable(kind: str, message: str, **fields: Unpack[CheckFields]) -> Outcome:
    """The test ran and the picture offers it nothing to measure."""
    return Outcome(_check(kind, "NOT_APPLICABLE", message, UNMEASURED_CONFIDENCE, fields))
