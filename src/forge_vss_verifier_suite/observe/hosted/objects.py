"""Answers to questions about things, all from one request that names only their nouns."""

from collections.abc import Sequence

import numpy as np

from ...domain.labels import COLOURS
from ...domain.objects import (
    Detections,
    Evidence,
    Holds,
    Instance,
    Question,
    Where,
    count_chances,
    likeliest_first,
)
from ...judge.ladder import Answer
from ..scene import Scene
from .asking import Asker
from .sightings import SAME_THING_IOU, Sighting, Sightings, sight

CERTAIN, POSSIBLE = 0.999, 0.5
YES, NO = 0.95, 0.05
_RESTING = {"inside": ("inside",), "on": ("on",), "supported_by": ("inside", "on")}


def answer(scene: Scene, questions: Sequence[Question]) -> Evidence:
    """What the model's observations settle of `questions`. The rest are left unanswered."""
    if not questions:
        return Evidence()
    asked = {
        noun for q in questions for noun in ((q.subject, q.target) if isinstance(q, Holds) else (q.noun,))
    }
    reply = scene.get(_sight, tuple(sorted(asked.union(scene.nouns))))
    seen = reply.value
    found = {q.noun: _detections(seen[q.noun]) for q in questions if isinstance(q, Where) and q.noun in seen}
    beliefs = {q: yes for q in questions if isinstance(q, Holds) and (yes := _holds(q, seen)) is not None}
    holding = {q: _holding(q, seen) for q in beliefs if q.relation in _RESTING}
    return Evidence(found, beliefs, (reply.model,), reply.fallback, holding)


def _sight(scene: Scene, nouns: tuple[str, ...]) -> Answer[Sightings]:
    return sight(Asker.from_scene(scene), nouns)


def _detections(sightings: Sequence[Sighting]) -> Detections:
    instances: list[Instance] = []
    for sighting in sorted(sightings, key=lambda s: s.doubt is not None):
        twice = any(sighting.box.iou(earlier.box) > SAME_THING_IOU for earlier in instances)
        doubt = sighting.doubt or ("occlusion_overlap" if twice else None)
        colours = {c: CERTAIN if c == sighting.colour else 0.0 for c in COLOURS} if sighting.colour else None
        instances.append(Instance(sighting.box, POSSIBLE if doubt else CERTAIN, doubt, colours))
    # Every count from the certain ones to all of them is as likely as any other.
    certain = [instance.probability for instance in instances if instance.doubt is None]
    span = len(instances) - len(certain) + 1
    chances = np.convolve(count_chances(certain), np.full(span, 1 / span))
    return Detections(likeliest_first(instances), tuple(chances.tolist()))


def _holding(question: Holds, seen: Sightings) -> int:
    links = _RESTING[question.relation]
    return sum(
        any(question.target in s.links.get(link, ()) for link in links) for s in seen[question.subject]
    )


def _holds(question: Holds, seen: Sightings) -> float | None:
    subject, relation, target = question.subject, question.relation, question.target
    if not seen.get(subject) or not seen.get(target):
        return None

    def some(noun: str, link: str, other: str) -> bool:
        return any(other in sighting.links.get(link, ()) for sighting in seen[noun])

    if relation in ("in_front_of", "behind"):
        near, far = (subject, target) if relation == "in_front_of" else (target, subject)
        if some(near, "in_front_of", far):
            return YES
        return NO if some(far, "in_front_of", near) else None
    if relation == "under":
        return YES if some(target, "on", subject) else None
    if relation not in _RESTING:
        return None
    inside, on = some(subject, "inside", target), some(subject, "on", target)
    if _holding(question, seen):
        return YES
    # Fruit is "in" a shallow dish or "on" it as the speaker likes, so the one does not deny the other.
    reported = all(sighting.links.keys() >= {"inside", "on"} for sighting in seen[subject])
    return NO if reported and not (inside or on) else None
