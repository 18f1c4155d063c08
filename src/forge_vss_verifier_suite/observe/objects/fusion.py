"""What several models observed of one noun, fused: presence first, then the count given presence."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from ...domain.geometry import Box, Size
from ...domain.lines import Floats
from ...domain.objects import Detections, Doubt, Instance
from .boxes import areas, at_edge, overlaps
from .calibration import Cues, log_odds, probability, softmax, weighed
from .owlvit import Candidates
from .siglip import Match

MOST_COUNTED = 64
CROPS_FOR_PRESENCE = 3
_PLAUSIBLE = 0.03
_CROP_RANK = 0.15
"""The weight in a candidate's rank of matching the noun worse than the best crop does."""
_FRAME = np.array([[0.0, 0, 1, 1]])


@dataclass(frozen=True)
class Observed:
    """Of one noun. A part is None until its model has been asked."""

    closed_set: Detections | None = None
    """From DETR or the caller's detector."""
    candidates: Candidates | None = None
    picture: Match | None = None
    crops: Match | None = None
    """Of the first few candidates."""

    def with_crops(self, crops: Match) -> Observed:
        """A candidate whose crop shows something else moves down the ranking."""
        assert self.candidates is not None
        shortfall = _shortfall(crops, len(self.candidates.ranks))
        ranks = self.candidates.ranks + _CROP_RANK * shortfall
        order = np.argsort(-ranks, kind="stable")
        candidates = Candidates(*(column[order] for column in self.candidates._replace(ranks=ranks)))
        crops = Match(*(column[order[: len(crops.logit)]] for column in crops))
        return replace(self, candidates=candidates, crops=crops)


def _shortfall(crops: Match, length: int) -> Floats:
    """Of each candidate's match from the best. Those that were not cropped get the worst."""
    margins = crops.margin.clip(-8, 2)
    return np.asarray(np.pad(margins - margins.max(), (0, length - len(margins)), "minimum"))


def fuse(observed: Observed, size: Size) -> Detections:
    """The detections of a thing that has edges. Some detector must have been asked."""
    found = observed.candidates
    if found is None:
        assert observed.closed_set is not None
        return observed.closed_set
    present = float(probability(*presence_cues(observed)))
    cuts = softmax(weighed("count", count_cues(observed)))
    chances = cuts @ with_overlooked(np.exp(weighed("overlooked", overlooked_cues(found))))
    real = np.cumsum(cuts[::-1])[::-1].clip(max=1)
    shown = int((real >= _PLAUSIBLE).sum())
    boxes = (found.boxes * np.tile(size, 2)).tolist()
    instances = (Instance(Box(*boxes[i]), present * float(real[i]), _doubt(found, i)) for i in range(shown))
    return Detections(tuple(instances), (1 - present, *(present * chances).tolist()), observed.crops is None)


def fuse_place(observed: Observed, size: Size) -> Detections:
    """The whole picture says whether a place is there. A detector's box, if any, says roughly where."""
    assert observed.picture is not None
    present = float(probability("place", picture_cues(observed.picture)))
    boxes = _FRAME if observed.candidates is None else observed.candidates.boxes
    instance = Instance(Box(*(boxes[0] * np.tile(size, 2)).tolist()), present)
    return Detections((instance,), countable=False)


def picture_cues(picture: Match) -> dict[str, float]:
    return {
        "bias": 1.0,
        "picture": float(picture.logit[0]) / 4 + 2,
        "picture_margin": float(picture.margin[0]) / 4,
        "picture_standing": float(picture.standing[0]) / 4 - 2,
    }


def presence_cues(observed: Observed) -> tuple[str, Cues]:
    """The name of the fit for the models that were asked, and its cues."""
    found, closed_set = observed.candidates, observed.closed_set
    assert found is not None
    fit, cues = (
        "presence",
        {
            "bias": 1.0,
            "logit": float(found.logits[0]) + 2,
            "behind_rival": float(found.margins[0].clip(-4, 0)),
            "ahead_of_rival": float(found.margins[0].clip(0, 2)),
            "size": float(np.log(areas(found.boxes)[0])) / 3 + 1,
            "closed_set": float(log_odds(closed_set.present)) if closed_set else 0.0,
        },
    )
    if observed.picture is not None:
        fit, cues = "presence_with_picture", cues | picture_cues(observed.picture)
    if (crops := observed.crops) is not None:
        best = crops.standing[:CROPS_FOR_PRESENCE].argmax()
        fit, cues = (
            "presence_with_crops",
            cues
            | {
                "crop": float(crops.logit[best]) / 4 + 1,
                "crop_margin": float(crops.margin[best].clip(-12, 2)) / 2,
                "crop_standing": float(crops.standing[best]) / 4 - 2,
            },
        )
    return fit, cues


def count_cues(observed: Observed) -> Cues:
    """For a cut after each candidate. No threshold suits all labels: the count shows as a drop."""
    found = observed.candidates
    assert found is not None
    length, sizes = len(found.ranks), areas(found.boxes)
    overlap = np.tril(overlaps(found.boxes, found.boxes)[0] / np.minimum.outer(sizes, sizes), -1).max(axis=1)
    theirs, crops = np.zeros(length), np.zeros(length)
    if observed.closed_set and observed.closed_set.present > 0:
        given_presence = np.array(observed.closed_set.chances[1:]) / observed.closed_set.present
        theirs = np.log(np.pad(given_presence, (0, length))[:length] + 0.003)
    if observed.crops:
        cropped = len(observed.crops.logit)
        crops[:cropped] = (_shortfall(observed.crops, cropped) + 2) / 3
    return {
        "drop": np.sqrt(-np.diff(found.ranks, append=found.ranks[-1] - 0.3)),
        "count": np.arange(1.0, length + 1),
        "one": np.arange(length) == 0,
        "below_best": np.cumsum(found.ranks[0] - found.ranks),
        "ahead_of_rival": np.cumsum(found.margins.clip(0, 2)),
        "likeness": np.cumsum(found.likeness),
        "overlap": np.cumsum(overlap),
        "next_logit": np.append(found.logits[1:], found.logits[-1]),
        "closed_set": theirs,
        "crops": np.cumsum(crops),
    }


def overlooked_cues(found: Candidates) -> Cues:
    """For each cut: signs that further instances were merged into the boxes above it."""
    return {
        "bias": np.ones(len(found.ranks)),
        "count": np.log(np.arange(1, len(found.ranks) + 1)),
        "hidden": np.log(0.05 + np.cumsum(np.exp(found.hidden.clip(max=0)))),
        "logit": found.logits + 2,
    }


def with_overlooked(missed: Floats) -> Floats:
    """Cuts x counts from 1: each cut plus a geometric number of overlooked instances with mean `missed`."""
    extra = np.arange(MOST_COUNTED) - np.arange(len(missed))[:, None]
    chances = (extra >= 0) * (missed / (1 + missed))[:, None] ** extra.clip(0)
    return np.asarray(chances / chances.sum(axis=1, keepdims=True))


def _doubt(found: Candidates, i: int) -> Doubt:
    """Why this candidate might not be an instance."""
    if found.margins[i] < -1:
        return "neighbouring_label"
    if overlaps(found.boxes[:i], found.boxes[i : i + 1])[1].max(initial=0) > 0.2:
        return "occlusion_overlap"
    return "frame_edge" if at_edge(found.boxes)[i] else "faint_detection"
