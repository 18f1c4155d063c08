"""From a failed check to the edits that could mend it, best first."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..domain.assertions import Claims, CountClaim, Relation, RelationClaim
from ..domain.geometry import Box
from ..domain.labels import Label
from ..domain.repairs import Action
from ..domain.results import Check, SuiteResult
from ..domain.taxonomy import is_place
from ..media.picture import Picture
from ..models.networks import Networks
from .cost import foreseen_cost
from .cutouts import Cutout, cut_out
from .placing import fits, places
from .rasters import Mask, grow, window
from .steps import Edit, Step
from .things import Things

MAX_ATTEMPTS = 3
MAX_PAINTED = 4
"""Things that one attempt adds, recolours or moves. Each is a call that may be paid for."""
_MOST_COMPARED = 12
"""Of a larger crowd, only the least overlapped are weighed for removal."""
_MARGINS = (1, 2, 3.5)
_SEEN_FROM = 0.5
_CONTAINING: tuple[Relation, ...] = ("inside", "on", "supported_by", "in_front_of")
"""In these the subject covers a part of its target."""


def checks_of(result: SuiteResult) -> list[Check]:
    """Those that can move the verdict."""
    parts = result["verifier_results"].values()
    return [check for part in parts for check in part["checks"] if not check.get("advisory")]


@dataclass(frozen=True)
class Fault:
    check: Check
    claim: CountClaim | RelationClaim | None
    """None for a fault of the whole picture, such as its perspective."""

    @property
    def is_relation(self) -> bool:
        return isinstance(self.claim, RelationClaim)

    @property
    def coloured_noun(self) -> str | None:
        return (
            self.claim.label.noun if isinstance(self.claim, CountClaim) and self.claim.label.colour else None
        )

    @property
    def surplus(self) -> int:
        """How many things too many were counted; negative for too few."""
        if not isinstance(self.claim, CountClaim):
            return 0
        measured, wanted = self.check.get("measured"), self.claim.count
        seen = measured if isinstance(measured, int) else len(self.check.get("instances", ()))
        return seen - max(wanted.low, seen if wanted.high is None else min(seen, wanted.high))


def faults_of(result: SuiteResult, claims: Claims) -> list[Fault]:
    """In the order to mend them.

    Recolouring a surplus thing mends two faults at once. Removals make room, and relations need their things.
    """
    by_id: dict[str | None, CountClaim | RelationClaim] = {claim.id: claim for claim in claims.counts}
    by_id |= {claim.id: claim for claim in claims.relations + claims.depth_relations}
    faults = [Fault(c, by_id.get(c.get("id"))) for c in checks_of(result) if c["verdict"] == "FAIL"]
    spare = {fault.coloured_noun for fault in faults if fault.coloured_noun and fault.surplus > 0}

    def turn(fault: Fault) -> tuple[bool, ...]:
        recolours = fault.surplus < 0 and fault.coloured_noun in spare
        return not recolours, fault.surplus <= 0, fault.is_relation

    return sorted(faults, key=turn)


class Planner:
    """Plans edits of one picture from its result."""

    def __init__(self, networks: Networks, picture: Picture, result: SuiteResult, claims: Claims) -> None:
        self._networks, self._picture, self._claims = networks, picture, claims
        self._counted = {c["id"]: c.get("instances", []) for c in checks_of(result) if "id" in c}
        self._cutouts: dict[tuple[tuple[str, ...], float], Cutout] = {}
        self._protected = {id for ids in self._counted.values() for id in ids}
        self._objects = {
            found["id"]: found
            for part in reversed(result["verifier_results"].values())
            for found in part["observations"].get("objects", ())
            if "id" in found and (found["id"] in self._protected or found["score"] >= _SEEN_FROM)
        }

    @cached_property
    def things(self) -> Things:
        boxes = {id: Box(*found["xyxy"]) for id, found in self._objects.items()}
        return Things(self._networks, self._picture, boxes)

    def edits(self, fault: Fault) -> list[Edit]:
        """At most `MAX_ATTEMPTS`, and none where no edit is known or there is no room for one."""
        claim = fault.claim
        if isinstance(claim, RelationClaim):
            return self._relate(claim)
        if claim is None or not fault.surplus or is_place(claim.label.noun):
            return []
        if fault.surplus > 0:
            return self._remove(claim, fault.surplus)
        return self._recolour(claim, -fault.surplus) or self._add(claim.id, claim.label, -fault.surplus)

    def _remove(self, claim: CountClaim, count: int) -> list[Edit]:
        ids = self._counted[claim.id]
        needed = {id for fault, others in self._counted.items() if fault != claim.id for id in others}

        def crowding(id: str) -> tuple[bool, float, float]:
            box = self._box(id)
            return id in needed, sum(box.share_within(self._box(other)) for other in ids), box.area

        def harm(id: str) -> float:
            return foreseen_cost(self._cutout((id,)), self.things.pixels) + (id in needed)

        ranked = sorted(ids, key=crowding)
        if count < min(len(ids), _MOST_COMPARED):
            ranked = sorted(ranked[:_MOST_COMPARED], key=harm)
        choices = list(itertools.islice(itertools.combinations(ranked, count), MAX_ATTEMPTS))
        # With no other thing to choose, a wider mask is what can still make a difference.
        tries = [(choice, margin) for margin in _MARGINS for choice in choices][:MAX_ATTEMPTS]
        return [(self._erasing("remove", claim.id, claim.label, *each),) for each in tries]

    def _recolour(self, claim: CountClaim, count: int) -> list[Edit]:
        """Things of the right kind and the wrong colour, which no claim needs as they are."""
        label = claim.label
        coloured = [c for c in self._claims.counts if c.label.colour]
        wanted = {id for c in coloured for id in self._counted.get(c.id, [])[: c.count.low]}
        wanted |= set(self._counted[claim.id])
        spare = [
            id for id, found in self._objects.items() if found["label"] == label.noun and id not in wanted
        ]
        if not label.colour or not spare or count > MAX_PAINTED:
            return []
        cutouts = [self._cutout((id,)) for id in spare[:count]]
        outlines = [replace(c, hole=grow(c.body, 4) & ~c.kept, damage=0) for c in cutouts]
        steps = tuple(self._painting("recolour", claim.id, label, cutout) for cutout in outlines)
        additions: list[Edit] = self._add(claim.id, label, count - len(steps)) if count > len(steps) else [()]
        return [steps + added for added in _padded(additions)]

    def _add(self, fault: str, label: Label, count: int) -> list[Edit]:
        kind = [id for id, found in self._objects.items() if found["label"] == label.noun]
        return self._placed("add", fault, label, count, like=kind)

    def _relate(self, claim: RelationClaim) -> list[Edit]:
        subjects, targets = self._ends(claim)
        if not subjects:
            return self._add(claim.id, claim.subject, claim.subjects)
        if not targets:
            return []
        stray = [id for id in subjects if not fits(self._box(id), claim.relation, self._box(targets[0]))]
        stray = stray or subjects[-1:]
        erase = self._erasing("move", claim.id, claim.subject, stray, 1)
        arrivals = self._placed("move", claim.id, claim.subject, len(stray), like=stray, gone=stray)
        return [(erase, *steps) for steps in arrivals]

    def _ends(self, claim: RelationClaim) -> tuple[list[str], list[str]]:
        """A check lists each subject before its target."""
        ids = self._counted.get(claim.id, [])
        subjects = [id for id in ids[:1] + ids[2:] if self._objects[id]["label"] == claim.subject.noun]
        return subjects, [id for id in ids if id not in subjects]

    def _placed(
        self,
        action: Action,
        fault: str,
        label: Label,
        count: int,
        like: Sequence[str],
        gone: Sequence[str] = (),
    ) -> list[Edit]:
        if count > MAX_PAINTED:
            return []
        related = [
            (claim.relation, target)
            for claim in self._claims.relations + self._claims.depth_relations
            if claim.subject.noun == label.noun and claim.subject.colour in (None, label.colour)
            for target in self._ends(claim)[1][:1]
        ]
        holders = [target for relation, target in related if relation in _CONTAINING]
        taken = self.things.others([*gone, *holders])
        relations = [(relation, self._box(target)) for relation, target in related]
        boxes = places(taken, [self._box(id) for id in like], relations, count + MAX_ATTEMPTS - 1)
        steps = [self._painting(action, fault, label, _room(box, taken)) for box in boxes]
        return _padded([tuple(steps[first : first + count]) for first in range(len(steps) - count + 1)])

    def _cutout(self, ids: tuple[str, ...], margin: float = 1) -> Cutout:
        if (ids, margin) not in self._cutouts:
            self._cutouts[ids, margin] = cut_out(self.things, ids, self._protected, margin)
        return self._cutouts[ids, margin]

    def _box(self, id: str) -> Box:
        """In the pixels of the masks."""
        return Box(
            *(edge * max(self.things.size) / max(self._picture.size) for edge in self._objects[id]["xyxy"])
        )

    def _erasing(self, action: Action, fault: str, label: Label, ids: Sequence[str], margin: float) -> Step:
        cutout = self._cutout(tuple(ids), margin)
        prompt = "empty background that continues its surroundings"
        return Step(action, fault, label.text, prompt, label.noun, True, cutout, self._picture.size)

    def _painting(self, action: Action, fault: str, label: Label, cutout: Cutout) -> Step:
        prompt = (
            f"one {' '.join(filter(None, (label.colour, label.noun)))}, in the light and style of the picture"
        )
        return Step(action, fault, label.text, prompt, "", False, cutout, self._picture.size)


def _padded(edits: list[Edit]) -> list[Edit]:
    """An edit that is tried again has another seed."""
    return list(itertools.islice(itertools.cycle(edits), MAX_ATTEMPTS))


def _room(box: Box, taken: Mask) -> Cutout:
    """With a margin for the new thing's shadow."""
    hole = np.zeros_like(taken)
    hole[window(box.grown(0.1))] = True
    return Cutout(hole & ~taken, hole & ~taken, taken, np.zeros_like(taken), 0)
