"""DETR's queries for one of COCO's classes, as detections with calibrated probabilities."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ...domain.geometry import Box, Size
from ...domain.lines import Floats
from ...domain.objects import Detections, Doubt, Instance, count_chances, likeliest_first
from ...domain.probabilities import log_odds
from ...domain.vocabulary import COCO_CLASSES, EASILY_MISSED, NEIGHBOURS
from ...models.detr import Queries, run_detr
from ..boxes import areas, at_edge, mostly_cut, overlaps
from ..scene import Scene
from .calibration import probability

SIDE = 480
"""Counts are as good at this size as at 608 px, in 60% of the time."""
_DECIDES_FROM = 0.85
_FAINTEST, _FAINT = 0.1, 0.3
_REPEAT_FROM = 0.7


class Candidates(NamedTuple):
    """Likeliest first. Boxes are shares of the picture."""

    boxes: Floats
    scores: Floats
    cues: dict[str, Floats]
    """For each candidate."""
    scene_cues: dict[str, float]
    """For the picture: signs that instances were overlooked."""


def queries_of(scene: Scene) -> Queries:
    return run_detr(scene.sources.networks, scene.picture.pixels, SIDE)


def class_of(noun: str) -> str | None:
    """A mouse is as often the animal, which DETR does not know."""
    return {"computer mouse": "mouse", "mouse": None}.get(noun, noun if noun in COCO_CLASSES else None)


def detect(queries: Queries, name: str, size: Size) -> Detections:
    found = candidates(queries, name)
    chances = (ceiling(found.scores) * probability("detr_instance", found.cues)).tolist()
    missed, more = (float(probability(fit, found.scene_cues)) for fit in ("detr_missed", "detr_more_missed"))
    boxes = (found.boxes * np.tile(size, 2)).tolist()
    instances = (Instance(Box(*boxes[i]), chance, _doubt(found, i)) for i, chance in enumerate(chances))
    return Detections(likeliest_first(instances), count_chances(chances, missed, more), _DECIDES_FROM)


def candidates(queries: Queries, name: str) -> Candidates:
    """The queries that could be a `name`, with the cues that say how far each can be trusted."""
    scores = queries.scores[:, COCO_CLASSES.index(name)].astype(float)
    near = queries.scores[:, [COCO_CLASSES.index(other) for other in NEIGHBOURS.get(name, ())]].sum(axis=1)
    order = [i for i in np.lexsort((-near, -scores)) if scores[i] > _FAINTEST or near[i] > 0.8]
    boxes, scores, near = (values[order] for values in (queries.boxes, scores, near))
    # Many faint queries crowd round one spot. They are one doubt, not several.
    shared, _ = overlaps(boxes, boxes)
    repeats = np.tril(shared / np.minimum.outer(areas(boxes), areas(boxes)) > _REPEAT_FROM, -1).any(axis=1)
    boxes, scores, near = (values[~repeats | (scores > _FAINT)] for values in (boxes, scores, near))
    count, sizes, odds = len(scores), areas(boxes), log_odds(scores)
    shared, iou = overlaps(boxes, boxes)
    stronger = np.tri(count, k=-1) * scores
    cues = {
        "bias": np.ones(count),
        "log_odds": odds,
        "high_log_odds": np.maximum(odds - 2, 0),
        "duplicate": (iou * stronger).max(axis=1, initial=0),
        "part": ((shared / sizes[:, None]) ** 2 * stronger).max(axis=1, initial=0),
        "group": ((shared / sizes[None]) ** 2 * stronger).sum(axis=1).clip(max=2),
        "support": (iou * np.tri(count, k=-1).T * scores).sum(axis=1).clip(max=2),
        "size": np.log(sizes) / 3 + 1,
        "neighbour": near,
        "edge": at_edge(boxes),
        "strongest": (np.arange(count) == 0).astype(float),
        "person": scores * (name == "person"),
        "overshadowed": (1 - scores) * (sizes * stronger).max(axis=1, initial=0),
    }
    clutter = float(np.log1p((queries.scores.max(axis=1) > 0.5).sum()))
    scene_cues = {
        "bias": 1.0,
        "faint": float(np.log(0.1 + (scores * (1 - scores)).sum())),
        "found": float(np.log1p(scores.sum())),
        "clutter": clutter,
        "lost_in_clutter": float((name in EASILY_MISSED) * clutter * (1 - scores.max(initial=0))),
    }
    return Candidates(boxes, scores, cues, scene_cues)


def ceiling(scores: Floats) -> Floats:
    """The most that a candidate's probability may be. A faint box raises a doubt and passes no count."""
    return np.interp(scores, [0.4, 0.8], [0.6, 1.0])


def _doubt(found: Candidates, i: int) -> Doubt:
    """Why this candidate might not be an instance."""
    if found.cues["neighbour"][i] > 0.3:
        return "neighbouring_label"
    if max(found.cues[cue][i] for cue in ("duplicate", "part", "group")) > 0.3:
        return "occlusion_overlap"
    return "frame_edge" if mostly_cut(found.boxes)[i] else "faint_detection"
