"""What is observed of the things in a picture, and what can be asked about them.

A question names labels and never a number, so that no source can lean towards the expected count.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from .assertions import Relation
from .geometry import Box

Doubt = Literal[
    "occlusion_overlap", "frame_edge", "reflection", "neighbouring_label", "faint_detection", "colour_unclear"
]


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
    """That it is a real and distinct instance of the label."""
    doubt: Doubt | None = None
    colours: Mapping[str, float] | None = None
    """The probability of each basic colour, where a source has looked."""


@dataclass(frozen=True)
class Detections:
    """All instances of one noun, by a source that can locate it."""

    instances: tuple[Instance, ...]
    """Likeliest first."""
    missed: float = 0.0
    """How many further instances the source is expected to have overlooked."""
    counted_as: str | None = None
    """The wider class that was really counted, such as `person` for `man`."""
    partial: bool = False
    """The source knows only some kinds of the noun, such as sports balls among balls."""


@dataclass(frozen=True)
class Where:
    """Where is each instance of `noun`? Answered by a `Detections`."""

    noun: str


@dataclass(frozen=True)
class Whereabouts:
    """If there is a `noun`, where is it most likely to be? Answered by guesses, which count nothing."""

    noun: str


@dataclass(frozen=True)
class WhatColour:
    """What colour is each instance of `noun`? Answered in its `Detections`."""

    noun: str


@dataclass(frozen=True)
class IsThere:
    """Is there at least one `noun`, in `colour` if that is given?"""

    noun: str
    colour: str | None = None


@dataclass(frozen=True)
class AreSeveral:
    """Given that there is a `noun`, is there more than one?"""

    noun: str


@dataclass(frozen=True)
class Holds:
    """Does some `subject` stand in `relation` to some `target`?"""

    subject: str
    relation: Relation
    target: str


YesOrNo = IsThere | AreSeveral | Holds
Question = Where | Whereabouts | WhatColour | YesOrNo


@dataclass(frozen=True)
class Evidence:
    """The answers so far. A noun without a census is unknown, which is not the same as absent."""

    censuses: Mapping[str, Detections] = field(default_factory=dict)
    beliefs: Mapping[YesOrNo, float] = field(default_factory=dict)
    """The calibrated probability of yes."""
    models: tuple[str, ...] = ()
    model_fallback: bool | None = None
    guesses: Mapping[str, tuple[Instance, ...]] = field(default_factory=dict)
    """Rival places for one instance of a noun, whose probabilities add up to 1."""
    holding: Mapping[Holds, int] = field(default_factory=dict)
    """For how many subjects a relation holds, where a source has said so of each."""

    def updated(self, newer: Evidence) -> Evidence:
        """This evidence, with a later source's answers taking the place of earlier ones."""
        fallbacks = [e.model_fallback for e in (self, newer) if e.model_fallback is not None]
        return Evidence(
            {**self.censuses, **newer.censuses},
            {**self.beliefs, **newer.beliefs},
            tuple(dict.fromkeys(self.models + newer.models)),
            any(fallbacks) if fallbacks else None,
            {**self.guesses, **newer.guesses},
            {**self.holding, **newer.holding},
        )
