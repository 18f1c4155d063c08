"""DETR's queries to a census of one noun."""

from __future__ import annotations

from collections.abc import Sequence

from ..domain.objects import Census, Evidence, Instance, Question, Where
from ..domain.vocabulary import COCO_CLASSES
from .detector import detections
from .scene import Scene
from .weights import DETR


def at_first_look(scene: Scene, questions: Sequence[Question]) -> Evidence:
    nouns = [q.noun for q in questions if isinstance(q, Where) and q.noun in COCO_CLASSES]
    censuses = {
        noun: Census(tuple(Instance(d.box, d.score**4) for d in detections(scene) if d.label == noun))
        for noun in nouns
    }
    return Evidence(censuses, models=(DETR.repo,) if nouns else ())


def at_second_look(scene: Scene, questions: Sequence[Question]) -> Evidence:
    return Evidence()
