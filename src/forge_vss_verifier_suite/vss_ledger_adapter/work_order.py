"""A ledger as a work order, sorted by verifier. No text of the prompt goes into it."""

from __future__ import annotations

from collections import Counter
from typing import Any, Literal, TypedDict

from ..domain.results import VERIFIER_NAMES, VerifierName
from .schema import Assertion, Ledger, LedgerError


class WorkOrder(TypedDict):
    scene_id: str
    routed: dict[VerifierName, list[dict[str, Any]]]
    unrouted: list[dict[str, Any]]
    counts: dict[str, int]
    containments: list[dict[str, str]]
    light_source_count: int
    """0 means unstated."""
    unsupported_claim_count: int
    uncertainty_count: int
    f9_prompt_stripped: Literal[True]


class Projection(TypedDict, total=False):
    ok: bool
    work_order: WorkOrder
    error_code: str
    validation_message: str


def project_ledger(ledger: object) -> Projection:
    """Return `ok` and `work_order`, or `ok`, `error_code` and `validation_message`. Needs no model."""
    try:
        valid = Ledger.from_json(ledger)
    except LedgerError as error:
        return {"ok": False, "error_code": error.reason, "validation_message": error.message}
    labels = {entity.id: entity.label for entity in valid.entities}
    counts: Counter[str] = Counter()
    counted = valid.count_assertions()
    for entity in valid.entities:
        if entity.count > 1 or entity.id in counted:
            counts[entity.label] += entity.count
    order: WorkOrder = {
        "scene_id": valid.scene_id,
        "routed": {name: [_entry(a, labels) for a in valid.sent_to(name)] for name in VERIFIER_NAMES},
        "unrouted": [_entry(a, labels) for a in valid.sent_to(None)],
        "counts": dict(counts),
        "containments": [
            {"subject": labels[a.subject], "relation": a.relation, "target": labels[a.target]}
            for a in valid.sent_to("count_containment")
        ],
        "light_source_count": sum(entity.type == "light_source" for entity in valid.entities),
        "unsupported_claim_count": len(valid.unsupported_claims),
        "uncertainty_count": len(valid.uncertainties),
        "f9_prompt_stripped": True,
    }
    return {"ok": True, "work_order": order}


def _entry(assertion: Assertion, labels: dict[str, str]) -> dict[str, Any]:
    return {
        "id": assertion.id,
        "subject_id": assertion.subject,
        "subject_label": labels[assertion.subject],
        "relation": assertion.relation,
        "target_id": assertion.target,
        "target_label": labels[assertion.target],
        "class": assertion.class_,
        "verifier": assertion.verifier,
        "tolerance": assertion.tolerance,
        "failure_action": assertion.failure_action,
    }
