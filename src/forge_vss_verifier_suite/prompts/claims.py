"""A sketch to the claims that the verifiers check."""

from __future__ import annotations

from collections import defaultdict
from typing import cast, get_args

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
from ..domain.vocabulary import NARROWER, WIDER
from . import nouns
from .lexicon import Kind, look_up
from .sketch import NONE, Link, Sketch, Thing


def is_checked(link: Link) -> bool:
    """The ground, the sky and a room have no box to measure against, and "near" has no rule."""
    measurable = link.relation in (*get_args(Relation), *get_args(LightRelation))
    return measurable and "setting" not in (link.subject.standing, link.target.standing)


def claims_of(sketch: Sketch) -> Claims:
    counts = count_claims(sketch.things)
    links = [link for link in dict.fromkeys(sketch.links) if is_checked(link)]
    lights = sum(claim.count.low for claim in count_claims([t for t in sketch.things if t.kind is Kind.LAMP]))
    return Claims(
        counts=counts,
        relations=tuple(
            RelationClaim(
                subject=link.subject.label,
                relation=cast(Relation, link.relation),
                target=link.target.label,
                subjects=link.subject.count.low,
                warn_only=not link.firm,
            )
            for link in links
            if link.relation in get_args(Relation)
        ),
        light_relations=tuple(
            LightClaim(
                subject=link.subject.label,
                relation=cast(LightRelation, link.relation),
                target=link.target.label,
                warn_only=True,
            )
            for link in links
            if link.relation in get_args(LightRelation)
        ),
        light_source_count=min(lights, MAX_LIGHTS) or None,
        unread=int(not counts),
    )


def count_claims(things: list[Thing]) -> tuple[CountClaim, ...]:
    """One claim a label, wide enough for every way in which its mentions might be meant."""
    present = [thing for thing in things if not thing.absent]
    groups: dict[Label, list[Thing]] = defaultdict(list)
    for thing in things:
        # "an astronaut, no people" means no other people.
        if thing.standing != "setting" and not (thing.absent and any(_may_be(thing, t) for t in present)):
            groups[thing.label].append(thing)
    claims = []
    for label, group in groups.items():
        firm = [thing for thing in group if thing.standing == "firm"]
        others = [t for t in present if t not in group and _may_be(group[0], t)]
        count = (
            NONE
            if group[0].absent
            else _total(firm or group, [t for t in group if firm and t not in firm] + others)
        )
        claims.append(CountClaim(label, count, warn_only=not firm))
    return tuple(claims)


def _total(group: list[Thing], others: list[Thing]) -> CountRange:
    low = max(sum(t.count.low for t in group if t.distinct), *(t.count.low for t in group))
    highs = [thing.count.high for thing in group]
    highs += [thing.count.high if look_up(thing.name).plural else thing.count.high or 1 for thing in others]
    return CountRange(low, None if None in highs else sum(filter(None, highs)))


def _may_be(counted: Thing, other: Thing) -> bool:
    """Whether `other` could be taken for one of `counted` in a picture."""
    first, second = counted.label, other.label
    if first.colour and second.colour and first.colour != second.colour:
        return False
    if first.noun == second.noun:
        return True
    if counted.kind is other.kind is Kind.PERSON:
        pair = {first.noun, second.noun}
        return not (
            pair in ({"man", "woman"}, {"boy", "girl"}) or (pair & nouns.ADULTS and pair & nouns.CHILDREN)
        )
    if first.noun in ("animal", "pet") or second.noun in ("animal", "pet"):
        return counted.kind is other.kind
    wider = NARROWER.get(second.noun, second.noun)
    covered = (
        first.noun == wider or wider in WIDER.get(first.noun, ()) or second.noun.endswith(f" {first.noun}")
    )
    return covered or NARROWER.get(first.noun) == second.noun
