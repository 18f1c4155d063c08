"""What several models observed of one noun, fused: presence first, then the count given presence."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from ...domain.geometry import Box, Size
from ...domain.lines import Floats
from ...domain.objects import Detections, Doubt, Instance
from ...domain.probabilities import log_odds, softmax
from ..boxes import areas, mostly_cut, overlaps
from .calibration import Cues, probability, weighed
from .owlvit import Candidates
from .siglip import Match

MOST_COUNTED = 64
CROPS_FOR_PRESENCE = 3
_DECIDES_FROM = 0.95
"""Without crops, since OWL-ViT is often sure of a look-alike."""
_PLAUSIBLE = 0.03
_CROP_RANK = 0.15
"""The weight in a candidate's rank of matching the noun worse than the best crop does."""
_BACKDROP_FROM = 0.25
"""A picture that is not about the sky may still show it."""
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
    clutter: float = 0.0
    worn: bool = False
    """Clothes can be large, and still not what a picture or even their own crop is about."""

    def with_crops(self, crops: Match) -> Observed:
        """A candidate whose crop shows something else moves down the ranking."""
        assert self.candidates is not None
        margins = crops.margin.clip(-8, 2)
        # Those that were not cropped get the worst.
        shortfall = np.pad(margins - margins.max(), (0, len(self.candidates.ranks) - len(margins)), "minimum")
        ranks = self.candidates.ranks + _CROP_RANK * shortfall
        order = np.argsort(-ranks, kind="stable")
        candidates = Candidates(*(column[order] for column in self.candidates._replace(ranks=ranks)))
        crops = Match(*(column[order[: len(crops.logit)]] for column in crops))
        return replace(self, candidates=candidates, crops=crops)


def fuse(observed: Observed, size: Size, backdrop: bool = False) -> Detections:
    """The detections of a thing that has edges. Some detector must have been asked."""
    found = observed.candidates
    if found is None:
        assert observed.closed_set is not None
        return observed.closed_set
    present = max(float(probability(*presence_cues(observed))), _BACKDROP_FROM * backdrop)
    cuts = softmax(weighed("count", count_cues(observed)))
    cues = overlooked_cues(observed)
    chances = cuts @ with_overlooked(probability("missed", cues), probability("more_missed", cues))
    real = np.cumsum(cuts[::-1])[::-1].clip(max=1)
    shown = int((real >= _PLAUSIBLE).sum())
    boxes = (found.boxes * np.tile(size, 2)).tolist()
    instances = (Instance(Box(*boxes[i]), present * float(real[i]), _doubt(found, i)) for i in range(shown))
    return Detections(
        tuple(instances),
        (1 - present, *(present * chances).tolist()),
        0.0 if observed.crops else _DECIDES_FROM,
    )


def fuse_place(observed: Observed, size: Size, backdrop: bool) -> Detections:
    """The whole picture says whether a place is there. A detector's box, if any, says roughly where."""
    assert observed.picture is not None
    present = float(probability("place", picture_cues(observed.picture)))
    present = max(present, _BACKDROP_FROM * backdrop)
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
    """The name of the fit for the models that were asked, and its cues, each scaled to lie near -1 to 1."""
    found, closed_set, picture, crops = (
        observed.candidates,
        observed.closed_set,
        observed.picture,
        observed.crops,
    )
    assert found is not None
    best = int(crops.standing[:CROPS_FOR_PRESENCE].argmax()) if crops else 0
    size = float(np.log(areas(found.boxes)[best])) / 3 + 1
    cues = {
        "bias": 1.0,
        "logit": float(found.logits[0]) + 2,
        "behind_rival": float(found.margins[best].clip(-4, 0)),
        "ahead_of_rival": float(found.margins[best].clip(0, 2)),
        "closed_set": float(log_odds(closed_set.present)) if closed_set else 0.0,
        "closed_set_asked": float(closed_set is not None),
    }
    if picture is None:
        return "presence", cues | {"size": size}
    # The whole picture says little about one thing among many.
    cues |= picture_cues(picture)
    cues["picture_margin_in_clutter"] = cues["picture_margin"] * observed.clutter
    cues["worn"] = float(observed.worn)
    if crops is None:
        return "presence_with_picture", cues
    del cues["picture_standing"]
    return "presence_with_crops", cues | {
        "picture_margin_by_size": cues["picture_margin"] * size,
        "crop": float(crops.logit[best]) / 4 + 1,
        "crop_margin": float(crops.margin[:CROPS_FOR_PRESENCE].max().clip(-12, 2)) / 2,
        "crop_standing": float(crops.standing[best]) / 4 - 2,
        "crop_beaten_by": float(np.log1p(crops.beaten_by[:CROPS_FOR_PRESENCE].min())) / 2,
    }


def count_cues(observed: Observed) -> Cues:
    """For a cut after each candidate. No threshold suits all labels: the count shows as a drop."""
    found = observed.candidates
    assert found is not None
    length, sizes = len(found.ranks), areas(found.boxes)
    overlap = np.tril(overlaps(found.boxes, found.boxes)[0] / np.minimum.outer(sizes, sizes), -1).max(axis=1)
    drops = -np.diff(found.ranks, append=found.ranks[-1] - 0.3)
    theirs, crops = _their_counts(observed), np.zeros(length)
    if observed.crops:
        crops[: len(observed.crops.margin)] = observed.crops.margin.clip(-6, 1) / 3 + 0.5
    return {
        "drop": np.sqrt(drops),
        "drop_beside_closed_set": np.sqrt(drops) * (observed.closed_set is not None),
        "earlier_drop": np.cumsum(np.maximum.accumulate(np.append(0, drops[:-1]))),
        "count": np.arange(1.0, length + 1),
        "ahead_of_rival": np.cumsum(found.margins.clip(0, 2)),
        "likeness": np.cumsum(found.likeness),
        "overlap": np.cumsum(overlap),
        "next_logit": np.append(found.logits[1:], found.logits[-1]),
        "closed_set": np.log(theirs[:length] + 0.003),
        "crops": np.cumsum(crops),
        "crops_in_clutter": np.cumsum(crops) * observed.clutter,
    }


def overlooked_cues(observed: Observed) -> Cues:
    """For each cut: signs that there are instances without a box of their own above it."""
    found = observed.candidates
    assert found is not None
    length = len(found.ranks)
    more = (1 - np.cumsum(_their_counts(observed))[:length]).clip(0)
    return {
        "bias": np.ones(length),
        "count": np.log(np.arange(1, length + 1)),
        "hidden": np.log(0.05 + np.cumsum(np.exp(found.hidden.clip(max=0)))),
        "logit": found.logits + 2,
        "closed_set": (np.log(0.02 + more) / 2 + 1) * (observed.closed_set is not None),
    }


def _their_counts(observed: Observed) -> Floats:
    """The closed-set detector's distribution of the counts from 1, given presence. All 0 without one."""
    chances = np.array(observed.closed_set.chances[1:] if observed.closed_set else ())
    return np.pad(chances / max(chances.sum(), 1e-9), (0, MOST_COUNTED))


def with_overlooked(missed: Floats, more: Floats) -> Floats:
    """Cuts x counts from 1. `missed` and `more` are as in `count_chances`, for each cut."""
    extra = np.arange(MOST_COUNTED) - np.arange(len(missed))[:, None]
    beyond = (extra > 0) * (missed * (1 - more))[:, None] * more[:, None] ** (extra - 1).clip(0)
    chances = (extra == 0) * (1 - missed)[:, None] + beyond
    return np.asarray(chances / chances.sum(axis=1, keepdims=True))


def _doubt(found: Candidates, i: int) -> Doubt:
    """Why this candidate might not be an instance."""
    if found.margins[i] < -1:
        return "neighbouring_label"
    if overlaps(found.boxes[:i], found.boxes[i : i + 1])[1].max(initial=0) > 0.2:
        return "occlusion_overlap"
    return "frame_edge" if mostly_cut(found.boxes)[i] else "faint_detection"
