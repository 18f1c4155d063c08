"""A ledger as the claims that the verifiers check. The prompt stops here."""

from __future__ import annotations

from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, cast

from ..domain.assertions import (
    MAX_ASSERTIONS,
    MAX_LIGHTS,
    Claim,
    Claims,
    CountClaim,
    CountRange,
    LightClaim,
    LightRelation,
    PairClaim,
    Relation,
    RelationClaim,
)
from ..domain.labels import Label
from ..domain.results import UnroutedAssertion, VerifierName
from . import notes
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
    unrouted = [
        UnroutedAssertion(
            id=a.id,
            subject_label=labels[a.subject].text,
            relation=a.relation,
            target_label=labels[a.target].text,
        )
        for a in valid.sent_to(None)
    ]
    try:
        return LedgerOrder(_with_notes(plain_claims(valid, labels), valid, labels), valid.scene_id, unrouted)
    except ValueError as error:
        raise LedgerError("E_SCHEMA_INVALID", f"unsupported_claims: {error}") from None


def plain_claims(valid: Ledger, labels: dict[str, Label]) -> Claims:
    """What VSS-1 itself says. `labels` are the entities', by id."""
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
    return Claims(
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


def _with_notes(plain: Claims, ledger: Ledger, labels: dict[str, Label]) -> Claims:
    """A note replaces the claim about the same things. An unreadable one keeps the verdict from PASS."""
    written: list[tuple[Entity | None, str]] = [(e, text) for e in ledger.entities for text in e.attributes]
    written += [(None, text) for text in ledger.unsupported_claims]
    if not (written := [(entity, text) for entity, text in written if text.startswith(notes.MARK)]):
        return plain
    noted: list[Claim] = []
    for entity, text in written:
        with suppress(ValueError):
            noted.append(
                notes.read_count(text, labels[entity.id], entity.count)
                if entity
                else notes.read_claim(text, labels)
            )
    counts = {c.label: c for c in (*plain.counts, *noted) if isinstance(c, CountClaim)}
    ids = {_ends(pair): pair.id for pair in plain.pairs}
    pairs = {_ends(c): replace(c, id=ids.get(_ends(c), "")) for c in noted if isinstance(c, PairClaim)}
    lights = sum(
        counts[labels[e.id]].count.low if labels[e.id] in counts else e.count
        for e in ledger.entities
        if e.type == "light_source"
    )
    kept = Claims(
        tuple(counts.values()),
        tuple(claim for claim in plain.relations if _ends(claim) not in pairs),
        tuple(claim for claim in plain.depth_relations if _ends(claim) not in pairs),
        tuple(claim for claim in plain.light_relations if _ends(claim) not in pairs),
    )
    return kept & Claims(
        relations=tuple(claim for claim in pairs.values() if isinstance(claim, RelationClaim)),
        light_relations=tuple(claim for claim in pairs.values() if isinstance(claim, LightClaim)),
        light_source_count=min(lights, MAX_LIGHTS) or None,
        unread=len(written) - len(noted),
    )


def _ends(claim: PairClaim) -> tuple[Label, str, Label]:
    return claim.subject, claim.relation, claim.target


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
