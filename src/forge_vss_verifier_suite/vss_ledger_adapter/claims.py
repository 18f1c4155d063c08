"""A ledger as the claims that the verifiers check. The prompt stops here."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass
from typing import Any, cast

from ..domain.assertions import (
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
from ..domain.labels import Label
from ..domain.results import UnroutedAssertion, VerifierName
from .schema import Assertion, Entity, Ledger, LedgerError


@dataclass(frozen=True)
class LedgerOrder:
    """What a ledger asks of a picture."""

    claims: Claims
    scene_id: str
    unrouted: list[UnroutedAssertion]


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
            for a in valid.sent_to(name)
        )

    # One entity of "two lamps" is two lights: testing its shadows against one would fail a true picture.
    lights = sum(entity.count for entity in valid.entities if entity.type == "light_source")
    claims = Claims(
        counts=_count_claims(valid, labels),
        relations=relations("count_containment"),
        depth_relations=relations("perspective_depth"),
        light_relations=tuple(
            LightClaim(relation=cast(LightRelation, a.relation), **pair(a))
            for a in valid.sent_to("shadow_light")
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
        for a in valid.sent_to(None)
    ]
    return LedgerOrder(claims, valid.scene_id, unrouted)


def _label(index: int, entity: Entity) -> Label:
    try:
        return Label.from_text(entity.label)
    except ValueError as error:
        raise LedgerError("E_SCHEMA_INVALID", f"entities[{index}].label: {error}") from None


def _count_claims(ledger: Ledger, labels: dict[str, Label]) -> tuple[CountClaim, ...]:
    """Entities that share a label are counted together, since a picture cannot tell them apart."""
    counted = ledger.count_assertions()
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
