"""DETR's queries for one class, as candidates with the cues that say how far each can be trusted."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...domain.lines import Floats
from ...domain.vocabulary import COCO_CLASSES, EASILY_MISSED, NEIGHBOURS
from ...models.detr import Queries

_FAINTEST, _FAINT = 0.1, 0.3
_REPEAT_FROM = 0.7
_UNSEEN = 0.02  # The score of a candidate in a look that has no box for it.


class Candidates(NamedTuple):
    """Likeliest first. Boxes are shares of the picture."""

    boxes: Floats
    scores: Floats
    cues: dict[str, Floats]
    """For each candidate."""
    scene_cues: dict[str, float]
    """For the picture: signs that instances were overlooked."""


def _logit(probabilities: Floats | float) -> Floats:
    clipped = np.clip(probabilities, 0.002, 0.998)
    return np.asarray(np.log(clipped / (1 - clipped)))


def areas(boxes: Floats) -> Floats:
    return np.asarray((boxes[:, 2:] - boxes[:, :2]).prod(axis=1) + 1e-9)


def overlaps(a: Floats, b: Floats) -> tuple[Floats, Floats]:
    """The shared area and the IoU of each pair."""
    sides = np.minimum(a[:, None, 2:], b[None, :, 2:]) - np.maximum(a[:, None, :2], b[None, :, :2])
    shared = sides.clip(0).prod(axis=2)
    return shared, shared / (areas(a)[:, None] + areas(b)[None] - shared)


def _of_class(look: Queries, name: str) -> tuple[Floats, Floats, Floats]:
    """Boxes, scores and the neighbouring classes' scores, of the queries that could be a `name`."""
    own = look.scores[:, COCO_CLASSES.index(name)].astype(float)
    near = look.scores[:, [COCO_CLASSES.index(other) for other in NEIGHBOURS.get(name, ())]].sum(axis=1)
    keep = (own > _FAINTEST) | (near > 0.8)
    return look.boxes[keep], own[keep], near[keep]


def _merged(first: Queries, second: Queries, name: str) -> tuple[Floats, Floats, Floats]:
    """Pair the candidates of two looks, and average the log-odds of each pair."""
    (boxes, own, near), (boxes2, own2, near2) = _of_class(first, name), _of_class(second, name)
    iou = overlaps(boxes, boxes2)[1]
    affinity = (iou > 0.3) * (iou / 2 + np.sqrt(np.outer(own, own2)))
    partner, alone = np.full(len(own), _UNSEEN), np.ones(len(own2), bool)
    while affinity.any():
        i, j = np.unravel_index(affinity.argmax(), affinity.shape)
        partner[i], alone[j] = own2[j], False
        affinity[i], affinity[:, j] = 0, 0
    odds = np.concatenate([_logit(own) + _logit(partner), _logit(own2[alone]) + _logit(_UNSEEN)]) / 2
    return np.vstack([boxes, boxes2[alone]]), 1 / (1 + np.exp(-odds)), np.concatenate([near, near2[alone]])


def candidates(looks: Sequence[Queries], name: str) -> Candidates:
    """From one look at a picture, or two."""
    found = _of_class(looks[0], name) if len(looks) == 1 else _merged(looks[0], looks[1], name)
    boxes, scores, near = (values[np.lexsort((-found[2], -found[1]))] for values in found)
    # Many faint queries crowd round one spot. They are one doubt, not several.
    shared, _ = overlaps(boxes, boxes)
    repeats = np.tril(shared / np.minimum.outer(areas(boxes), areas(boxes)) > _REPEAT_FROM, -1).any(axis=1)
    boxes, scores, near = (values[~repeats | (scores > _FAINT)] for values in (boxes, scores, near))
    count, sizes, odds = len(scores), areas(boxes), _logit(scores)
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
        "edge": ((boxes[:, :2] < 0.01) | (boxes[:, 2:] > 0.99)).any(axis=1).astype(float),
        "strongest": (np.arange(count) == 0).astype(float),
        "person": scores * (name == "person"),
        "overshadowed": (1 - scores) * (sizes * stronger).max(axis=1, initial=0),
    }
    clutter = float(np.log1p((looks[0].scores.max(axis=1) > 0.5).sum()))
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
