"""What is observed of the things in a picture, and what can be asked about them.

A question names labels and never a number, so that no source can lean towards the expected count.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Literal

import numpy as np

from .assertions import Relation
from .geometry import Box

Doubt = Literal[
    "occlusion_overlap",
    "frame_edge",
    "reflection",
    "neighbouring_label",
    "faint_detection",
    "colour_unclear",
    "kind_unclear",
]

CLEARLY_PRESENT = 0.95
"""The probability from which one model's word that a thing is there needs no second."""

_SEEN_THOUGH_UNFAMILIAR = 0.7
_MOST_OVERLOOKED = 16
# A model that has lost its place repeats one box, or steps it across the picture and over its edge.
_LOOP_REPEATS, _LOOP_STEPS, _LOOP_STEPS_OFF_PICTURE = 4, 12, 4
_STEP_SLACK, _EDGE_SLACK = 0.0015, 0.01


@dataclass(frozen=True)
class Detection:
    """One box from a detector, with its score from 0 to 1."""

    label: str
    box: Box
    score: float


@dataclass(frozen=True)
class Instance:
    """One thing that may be there."""

    box: Box
    probability: float
    """That it is a real and distinct instance of the class that was detected."""
    doubt: Doubt | None = None
    colours: Mapping[str, float] | None = None
    """The probability that it can be called each basic colour. None until a source has judged that."""
    kind: float | None = 1.0
    """That it is of the noun's kind, as a man among detected people is. None if that is unjudged."""
    id: str = ""

    def __post_init__(self) -> None:
        if not 0 <= self.probability <= 1:
            raise ValueError(f"a score of {self.probability} is not a probability")
        if not all(map(math.isfinite, self.box)) or min(self.box.width, self.box.height) < 0:
            raise ValueError(f"{tuple(self.box)} is not a box")


@dataclass(frozen=True)
class Detections:
    """All instances of one noun. Every detector's output becomes this."""

    instances: tuple[Instance, ...]
    """Likeliest first."""
    chances: tuple[float, ...] = ()
    """The count distribution: that just the first 0, 1, 2... instances are real. It runs on past the last
    instance where some may have been overlooked. By default the instances are taken as independent."""
    decides_from: float = 0.0
    """Above 0 while a further local model could be asked: how sure a check must be to do without it."""
    countable: bool = True
    """False for a thing without edges, such as a forest, which is there or not."""
    counted_as: str | None = None
    """What was counted, where the noun itself cannot be seen: people, for hackers. Some may be no hackers."""
    familiar: bool = True
    """False for a word that seems to mean nothing to the models, so that seeing none says nothing."""

    def __post_init__(self) -> None:
        if not self.chances:
            object.__setattr__(self, "chances", count_chances(i.probability for i in self.instances))
        if not (min(self.chances) >= 0 and math.isclose(sum(self.chances), 1, abs_tol=1e-4)):
            raise ValueError("the chances of the counts do not add up to 1")

    @property
    def provisional(self) -> bool:
        return self.decides_from > 0

    @property
    def present(self) -> float:
        """The probability that there is at least one."""
        return 1 - self.chances[0]

    @property
    def likeliest(self) -> int:
        """The likeliest count, with presence decided first."""
        return 0 if self.present < 0.5 else 1 + int(np.argmax(self.chances[1:]))

    def keeping(self, matches: Sequence[float], *, together: bool = False) -> Detections:
        """Only those that match a description, given the probability that each instance does.

        `together` is for doubt about a word, such as where red ends: if one instance matches, so do all that
        match better.
        """
        overlooked = float(np.mean(matches[: max(self.likeliest, 1)])) if matches else 0.5
        each, chances = [*matches, *[overlooked] * len(self.chances)], np.zeros(len(self.chances))
        kept = np.ones(1)
        for count, chance in enumerate(self.chances):
            chances[: count + 1] += chance * kept
            if together:
                kept = np.diff([0, *sorted(each[: count + 1]), 1])[::-1]
            else:
                kept = np.convolve(kept, [1 - each[count], each[count]])
        instances = [
            replace(i, probability=i.probability * match)
            for i, match in zip(self.instances, matches, strict=True)
        ]
        return replace(self, instances=likeliest_first(instances), chances=tuple(chances.tolist()))


def likeliest_first(instances: Iterable[Instance]) -> tuple[Instance, ...]:
    return tuple(sorted(instances, key=lambda instance: -instance.probability))


def count_chances(
    probabilities: Iterable[float], missed: float = 0.0, more: float = 0.4
) -> tuple[float, ...]:
    """The count distribution of independent instances and of those that were overlooked.

    `missed` is the probability that any was overlooked, and `more` that of each further one.
    """
    chances = np.append(
        1 - missed, missed * (1 - more) * more ** np.arange(_MOST_OVERLOOKED if missed else 0)
    )
    for probability in probabilities:
        chances = np.convolve(chances, [1 - probability, probability])
    return tuple((chances / chances.sum()).tolist())


def looping(boxes: Sequence[Box], picture: Box) -> bool:
    """Whether boxes, in the order that a model gave them, are a pattern and no observation."""
    if any(times >= _LOOP_REPEATS for times in Counter(boxes).values()):
        return True
    slack = _STEP_SLACK * max(picture.width, picture.height)
    steps = [np.subtract(b, a) for a, b in pairwise(boxes)]
    run = 2
    for (step, following), box in zip(pairwise(steps), boxes[2:], strict=True):
        run = run + 1 if np.abs(step - following).max() <= slack else 2
        off_picture = box.share_within(picture.grown(_EDGE_SLACK)) < 0.99
        if run >= (_LOOP_STEPS_OFF_PICTURE if off_picture else _LOOP_STEPS):
            return True
    return False


@dataclass(frozen=True)
class Where:
    """Where is each instance of `noun`? Answered by its `Detections`."""

    noun: str


@dataclass(frozen=True)
class HowMany:
    """How many of `noun` are there? Asked beside `Where`, unless all that matters is whether there is one."""

    noun: str


@dataclass(frozen=True)
class WhatColour:
    """What colour is each instance of `noun`? Answered in its `Detections`."""

    noun: str


@dataclass(frozen=True)
class Holds:
    """Does some `subject` stand in `relation` to some `target`?"""

    subject: str
    relation: Relation
    target: str


Question = Where | HowMany | WhatColour | Holds


@dataclass(frozen=True)
class Evidence:
    """The answers so far. A noun without detections is unknown, which is not the same as absent."""

    detections: Mapping[str, Detections] = field(default_factory=dict)
    beliefs: Mapping[Holds, float] = field(default_factory=dict)
    """The probability of yes, where a hosted model has described the relation."""
    models: tuple[str, ...] = ()
    model_fallback: bool | None = None
    holding: Mapping[Holds, int] = field(default_factory=dict)
    """For how many subjects a relation holds, where a source has said so of each."""

    def of(self, noun: str) -> Detections | None:
        found = self.detections.get(noun)
        return found if found and (found.familiar or found.present >= _SEEN_THOUGH_UNFAMILIAR) else None

    def updated(self, newer: Evidence) -> Evidence:
        """This evidence, with a later source's answers taking the place of earlier ones."""
        fallbacks = [e.model_fallback for e in (self, newer) if e.model_fallback is not None]
        return Evidence(
            {**self.detections, **newer.detections},
            {**self.beliefs, **newer.beliefs},
            tuple(dict.fromkeys(self.models + newer.models)),
            any(fallbacks) if fallbacks else None,
            {**self.holding, **newer.holding},
        )
