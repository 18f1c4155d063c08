"""Answers to questions about things, all from one request that names only their nouns."""

from collections.abc import Sequence

from ...domain.labels import COLOURS
from ...domain.objects import AreSeveral, Detections, Evidence, Holds, Instance, IsThere, Question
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
    censuses, beliefs = {}, dict[IsThere | AreSeveral | Holds, float | None]()
    for question in questions:
        if isinstance(question, Holds):
            beliefs[question] = _holds(question, seen)
        elif question.noun in seen:
            censuses[question.noun] = _census(seen[question.noun])
            if isinstance(question, IsThere):
                beliefs[question] = _is_there(question.colour, seen[question.noun])
    settled = {question: belief for question, belief in beliefs.items() if belief is not None}
    holding = {q: _holding(q, seen) for q in settled if isinstance(q, Holds) and q.relation in _RESTING}
    return Evidence(censuses, settled, (reply.model,), reply.fallback, holding=holding)


def _sight(scene: Scene, nouns: tuple[str, ...]) -> Answer[Sightings]:
    return sight(Asker.from_scene(scene), nouns)


def _census(sightings: Sequence[Sighting]) -> Detections:
    instances: list[Instance] = []
    for sighting in sorted(sightings, key=lambda s: s.doubt is not None):
        twice = any(sighting.box.iou(earlier.box) > SAME_THING_IOU for earlier in instances)
        doubt = sighting.doubt or ("occlusion_overlap" if twice else None)
        colours = {c: CERTAIN if c == sighting.colour else 0.0 for c in COLOURS} if sighting.colour else None
        instances.append(Instance(sighting.box, POSSIBLE if doubt else CERTAIN, doubt, colours))
    return Detections(tuple(sorted(instances, key=lambda instance: -instance.probability)))


def _is_there(colour: str | None, sightings: Sequence[Sighting]) -> float | None:
    if any(s.doubt is None and colour in (None, s.colour) for s in sightings):
        return YES
    return None if any(colour is None or s.colour in (None, colour) for s in sightings) else NO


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
