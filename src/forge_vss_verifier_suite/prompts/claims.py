"""A sketch to the claims that the verifiers check."""

from __future__ import annotations

from collections import defaultdict
from typing import Any, cast, get_args

from ..domain.assertions import (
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
from .lexicon import Kind, look_up
from .sketch import NONE, Link, Sketch, Thing

MAX_ADVISORY = 8
"""Things, and as many relations. Each costs time, and the later ones of a long prompt say little."""


def claims_of(sketch: Sketch) -> tuple[Claims, list[Link]]:
    """The claims, and the links that became none."""
    counts = _count_claims(sketch.things)
    shown = {claim.label: claim for claim in counts if claim.count != NONE}
    pairs: dict[tuple[Label, str, Label], dict[str, Any]] = {}
    unchecked, room = [], MAX_ADVISORY
    for link in sorted(sketch.links, key=lambda link: not link.required):
        subject, target = shown.get(link.subject.label), shown.get(link.target.label)
        if not (subject and target and _is_measurable(link) and (link.required or room)):
            unchecked.append(link)
        elif (key := (subject.label, link.relation, target.label)) not in pairs:
            room -= not link.required
            pairs[key] = {
                "subject": subject.label,
                "target": target.label,
                "warn_only": not link.firm,
                "advisory": not link.required,
            }
            if link.relation in get_args(Relation):
                pairs[key]["subjects"] = min(link.subject.count.low, subject.count.low)
    lamps = {thing.label for thing in sketch.things if thing.kind is Kind.LAMP}
    claims = Claims(
        counts=counts,
        relations=tuple(
            RelationClaim(relation=cast(Relation, relation), **fields)
            for (_, relation, _), fields in pairs.items()
            if "subjects" in fields
        ),
        light_relations=tuple(
            LightClaim(relation=cast(LightRelation, relation), **fields)
            for (_, relation, _), fields in pairs.items()
            if "subjects" not in fields
        ),
        light_source_count=min(sum(c.count.low for c in counts if c.label in lamps), MAX_LIGHTS) or None,
        unread=int(all(claim.advisory for claim in counts)),
    )
    return claims, unchecked


def _is_measurable(link: Link) -> bool:
    """The ground, the sky and a room have no box to measure against, and "near" has no rule."""
    has_rule = link.relation in (*get_args(Relation), *get_args(LightRelation))
    ends = (link.subject, link.target)
    return has_rule and all(end.standing != "setting" and end.kind is not Kind.SCENERY for end in ends)


def _count_claims(things: list[Thing]) -> tuple[CountClaim, ...]:
    """One claim a label, wide enough for every way in which its mentions might be meant."""
    present = [thing for thing in things if not thing.absent]
    groups: dict[Label, list[Thing]] = defaultdict(list)
    for thing in things:
        # "an astronaut, no people" means no other people.
        if not (thing.absent and any(thing.may_be(other) for other in present)):
            groups[thing.label].append(thing)
    advisory = [label for label, group in groups.items() if not any(thing.required for thing in group)]
    kept = sorted(advisory, key=lambda label: groups[label][0].standing != "firm")[:MAX_ADVISORY]
    claims = []
    for label, group in groups.items():
        if label in advisory and label not in kept:
            continue
        firm = [thing for thing in group if thing.standing == "firm"]
        counted = [thing for thing in firm or group if not thing.member] or group[:1]
        others = [t for t in present if t not in counted and not t.member and group[0].may_be(t)]
        count = NONE if group[0].absent else _total(counted, [] if counted[0].member else others)
        claims.append(CountClaim(label, count, warn_only=not firm, advisory=label in advisory))
    return tuple(claims)


def _total(group: list[Thing], others: list[Thing]) -> CountRange:
    low = max(sum(t.count.low for t in group if t.distinct), *(t.count.low for t in group))
    highs = [t.count.high if look_up(t.name).plural else t.count.high or 1 for t in (*group, *others)]
    if None in highs or all(thing.count.high is None for thing in group):
        return CountRange(low, None)
    return CountRange(low, sum(filter(None, highs)))
