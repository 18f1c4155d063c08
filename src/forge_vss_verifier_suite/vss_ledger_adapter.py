"""A VSS-1 ledger to a work order, and to the claims that the verifiers check. The prompt stops here."""

from __future__ import annotations

from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import Any, Literal, TypedDict, cast

from .domain.assertions import (
    MAX_ASSERTIONS,
    MAX_LIGHTS,
    Claims,
    CountClaim,
    CountRange,
    LightClaim,
    LightRelation,
    Relation,
    RelationClaim,
)
from .domain.labels import Label
from .domain.ledger import Assertion, Entity, Ledger, LedgerError
from .domain.results import VERIFIER_NAMES, UnroutedAssertion, VerifierName

__all__ = ["LedgerError", "LedgerOrder", "Projection", "WorkOrder", "project_ledger", "read_ledger"]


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


@dataclass(frozen=True)
class LedgerOrder:
    """What a ledger asks of a picture."""

    claims: Claims
    scene_id: str
    unrouted: list[UnroutedAssertion]


def project_ledger(ledger: object) -> Projection:
    """Return `ok` and `work_order`, or `ok`, `error_code` and `validation_message`. Needs no model."""
    try:
        valid = Ledger.from_json(ledger)
    except LedgerError as error:
        return {"ok": False, "error_code": error.reason, "validation_message": error.message}
    labels = {entity.id: entity.label for entity in valid.entities}
    counts: Counter[str] = Counter()
    counted = _count_assertions(valid)
    for entity in valid.entities:
        if entity.count > 1 or entity.id in counted:
            counts[entity.label] += entity.count
    order: WorkOrder = {
        "scene_id": valid.scene_id,
        "routed": {name: [_entry(a, labels) for a in _sent_to(name, valid)] for name in VERIFIER_NAMES},
        "unrouted": [_entry(a, labels) for a in _sent_to(None, valid)],
        "counts": dict(counts),
        "containments": [
            {"subject": labels[a.subject], "relation": a.relation, "target": labels[a.target]}
            for a in _sent_to("count_containment", valid)
        ],
        "light_source_count": sum(entity.type == "light_source" for entity in valid.entities),
        "unsupported_claim_count": len(valid.unsupported_claims),
        "uncertainty_count": len(valid.uncertainties),
        "f9_prompt_stripped": True,
    }
    return {"ok": True, "work_order": order}


def read_ledger(ledger: object) -> LedgerOrder:
    """Validate a ledger and say what it claims. A `LedgerError` has the error code as its `reason`."""
    valid = Ledger.from_json(ledger)
    if max(len(valid.entities), len(valid.assertions)) > MAX_ASSERTIONS:
        raise LedgerError(
            "E_SCHEMA_INVALID", f"At most {MAX_ASSERTIONS} entities and as many assertions fit in one call."
        )
    labels = {entity.id: _label(index, entity) for index, entity in enumerate(valid.entities)}
    numbers = {entity.id: entity.count for entity in valid.entities}

    def pair(a: Assertion) -> dict[str, Any]:
        ends = {"subject": labels[a.subject], "target": labels[a.target]}
        return {**ends, "id": a.id, "tolerance": a.tolerance, "warn_only": a.warn_only}

    def relations(name: VerifierName) -> tuple[RelationClaim, ...]:
        return tuple(
            RelationClaim(relation=cast(Relation, a.relation), subjects=numbers[a.subject], **pair(a))
            for a in _sent_to(name, valid)
        )

    # One entity of "two lamps" is two lights: testing its shadows against one would fail a true picture.
    lights = sum(entity.count for entity in valid.entities if entity.type == "light_source")
    claims = Claims(
        counts=_count_claims(valid, labels),
        relations=relations("count_containment"),
        depth_relations=relations("perspective_depth"),
        light_relations=tuple(
            LightClaim(relation=cast(LightRelation, a.relation), **pair(a))
            for a in _sent_to("shadow_light", valid)
        ),
        light_source_count=min(lights, MAX_LIGHTS) or None,
        unread=int(bool(valid.unsupported_claims) and not valid.entities),
    )
    unrouted = [
        UnroutedAssertion(
            id=a.id,
            subject_label=labels[a.subject].text,
            relation=a.relation,
            target_label=labels[a.target].text,
        )
        for a in _sent_to(None, valid)
    ]
    return LedgerOrder(claims, valid.scene_id, unrouted)


def _sent_to(name: VerifierName | None, ledger: Ledger) -> list[Assertion]:
    return [assertion for assertion in ledger.assertions if assertion.destination == name]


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


def _label(index: int, entity: Entity) -> Label:
    try:
        return Label.from_text(entity.label)
    except ValueError as error:
        raise LedgerError("E_SCHEMA_INVALID", f"entities[{index}].label: {error}") from None


def _count_assertions(ledger: Ledger) -> dict[str, list[Assertion]]:
    """The `HARD_COUNT` assertions of each entity that has one."""
    found = defaultdict(list)
    for assertion in ledger.assertions:
        if assertion.class_ == "HARD_COUNT":
            found[assertion.subject].append(assertion)
    return dict(found)


def _count_claims(ledger: Ledger, labels: dict[str, Label]) -> tuple[CountClaim, ...]:
    """Entities that share a label are counted together, since a picture cannot tell them apart."""
    counted = _count_assertions(ledger)
    uncertain = {uncertainty.target_id for uncertainty in ledger.uncertainties}
    groups = defaultdict(list)
    for entity in ledger.entities:
        groups[labels[entity.id]].append(entity)
    claims = []
    for label, group in groups.items():
        exact = [e for e in group if e.count > 1 or e.id in counted]
        present = [e for e in group if e.type in ("object", "agent", "container") and e.id not in uncertain]
        asserted = [e for e in group if e in exact or e in present]
        if low := sum(e.count for e in asserted):
            warn_only = all(e.id in counted and all(a.warn_only for a in counted[e.id]) for e in asserted)
            claims.append(CountClaim(label, CountRange(low, low if exact == group else None), warn_only))
    return tuple(claims)
