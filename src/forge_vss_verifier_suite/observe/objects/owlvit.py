"""OWL-ViT's boxes as candidates for any noun. One pass over the picture serves them all."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...domain.lines import Floats
from ...domain.objects import Detections
from ...domain.taxonomy import PEOPLE, is_person
from ...models import owlvit
from ...models.clip import Embeddings, unit
from ..boxes import areas, overlaps
from ..scene import Scene
from . import phrases

MOST_CANDIDATES = 40
_CONSIDERED = 150
# Weights in a candidate's rank, beside its logit: of losing to a rival label, of looking like the best
# candidate, and of another detector's box in the same place.
_RIVAL, _LIKENESS, _SUPPORT = 0.5, 2.0, 1.0
_HUMAN, _HUMAN_SLACK = 0.7, 1.5
"""The weight of looking less like a person than the most human box does, beyond the slack."""
_ALIKE = 0.9
"""Likeness is cut off here, or the best candidate would gain from being like itself."""
_SMALL, _SOMETHING_FROM = 0.05, -3.0
_SAME_IOU, _PART_FROM = 0.5, 0.9
_HEAP_FROM = 5
_GROUP_SLACK = 0.5
"""A box is a group if two separate boxes within it rank no further below it than this."""


class Candidates(NamedTuple):
    """One row for each, best first."""

    boxes: Floats
    """As shares of the picture."""
    ranks: Floats
    logits: Floats
    margins: Floats
    """Of the logit over that of the best rival label."""
    likeness: Floats
    """To the best candidate."""
    hidden: Floats
    """The rank, less the candidate's own, of the best smaller box within it that it suppressed."""


class _Pass(NamedTuple):
    proposals: owlvit.Proposals
    shipped_logits: Floats
    appearance: Embeddings


def _pass(scene: Scene) -> _Pass:
    proposals = owlvit.propose(scene.sources.networks, scene.picture.pixels)
    centred = proposals.embeddings - proposals.embeddings.mean(axis=0) + 1e-9
    return _Pass(proposals, proposals.logits(phrases.shipped("owlvit")), unit(centred))


def candidates(scene: Scene, noun: str, other: Detections | None) -> Candidates:
    """`other` is what a closed-set detector found, if one was asked."""
    proposals, shipped_logits, appearance = scene.get(_pass)
    boxes = proposals.boxes.astype(float)
    logits = proposals.logits(phrases.meanings(scene.sources.networks, "owlvit", noun)).max(axis=1)
    margins = logits - shipped_logits[:, phrases.rival_rows(noun)].max(axis=1)
    ranks = logits + _RIVAL * np.minimum(margins, 0)
    if is_person(noun) and noun != "person":
        # An astronaut is looked for among the people, and not in the rocket beside them.
        human = shipped_logits[:, [phrases.ROWS[word] for word in ("person", *PEOPLE)]].max(axis=1)
        ranks += _HUMAN * (human - human.max() + _HUMAN_SLACK).clip(max=0)
    if other and other.instances:
        theirs = np.array([i.box for i in other.instances]) / np.tile(scene.picture.size, 2)
        agreement = np.interp(overlaps(boxes, theirs)[1], [0.25, 0.5], [0, 1])
        support = (agreement * [i.probability for i in other.instances]).max(axis=1)
        supported = np.flatnonzero(support)
        ranks[supported] += _SUPPORT * support[supported] * ~_is_heap(boxes, ranks, supported)
    likeness = (appearance @ appearance[_distinct(boxes, ranks)[0][0]]).clip(max=_ALIKE) - _ALIKE
    ranks = ranks + _LIKENESS * likeness
    kept, hidden = _distinct(boxes, ranks)
    return Candidates(boxes[kept], ranks[kept], logits[kept], margins[kept], likeness[kept], hidden)


def _is_heap(boxes: Floats, ranks: Floats, which: NDArray[np.intp]) -> NDArray[np.bool_]:
    """Whether each box holds many far smaller ones that rank as well. DETR sees one thing there."""
    sizes = areas(boxes)
    holds = (overlaps(boxes[which], boxes)[0] > 0.8 * sizes) & (sizes < sizes[which, None] / _HEAP_FROM)
    return np.asarray((holds & (ranks > ranks[which, None] - _GROUP_SLACK)).sum(axis=1) >= _HEAP_FROM)


def clutter(scene: Scene) -> float:
    """How many small boxes hold a thing of any kind, on a logarithmic scale from -1, with 6 at about 0."""
    proposals, shipped_logits, _ = scene.get(_pass)
    small = areas(proposals.boxes.astype(float)) < _SMALL
    return float(np.log1p((shipped_logits.max(axis=1)[small] > _SOMETHING_FROM).sum())) / 2 - 1


def _distinct(boxes: Floats, ranks: Floats) -> tuple[NDArray[np.intp], Floats]:
    """The best box of each thing, and its `hidden`. Groups go first, or they would suppress their members."""
    order = np.argsort(-ranks)[:_CONSIDERED]
    boxes, ranks = boxes[order], ranks[order]
    sizes = areas(boxes)
    shared, iou = overlaps(boxes, boxes)
    holds = (shared > 0.8 * sizes) & (sizes < 0.6 * sizes[:, None])
    members = holds & (ranks > ranks[:, None] - _GROUP_SLACK)
    repeats = (iou > _SAME_IOU) | (shared > _PART_FROM * np.minimum.outer(sizes, sizes))
    kept: list[int] = []
    for i in range(len(order)):
        if not repeats[i, kept].any() and not (iou[members[i]][:, members[i]] < 0.2).any():
            kept.append(i)
            if len(kept) == MOST_CANDIDATES:
                break
    kept = kept or [0]
    hidden = np.where(holds & repeats, ranks - ranks[:, None], -np.inf)[kept].max(axis=1)
    return order[kept], hidden
