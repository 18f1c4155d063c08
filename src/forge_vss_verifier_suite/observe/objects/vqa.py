"""A small vision-language model's one-token answers, as calibrated probabilities.

It is asked about labels and never told a number. The coefficients are logistic fits to labelled photos,
generated pictures and renders; docs/counting.md has the figures.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import inflection
import numpy as np
from numpy.typing import NDArray

from ...domain.geometry import Box
from ...domain.labels import COLOURS
from ...domain.objects import (
    AreSeveral,
    Detections,
    Evidence,
    Holds,
    Instance,
    IsThere,
    Question,
    WhatColour,
    Whereabouts,
    YesOrNo,
)
from ...domain.vocabulary import NAMES
from ...models import smolvlm
from ...models.smolvlm import Turn
from ...models.weights import DINOV2, SMOLVLM
from ..features import features
from ..scene import Scene
from .detector import first_pass
from .regions import Region, regions

_COLOUR_WORDS = {**{colour: colour for colour in COLOURS}, "gray": "grey", "silver": "grey"}
_ANSWERS = (" Yes", " No", *"0123456789", *(f" {word.title()}" for word in _COLOUR_WORDS))
_YES, _NO, _DIGITS, _COLOURS = 0, 1, slice(2, 12), slice(12, None)
_BRIEFLY, _YES_OR_NO = "\nGive a very brief answer.", " Answer yes or no."
_MOST_CROPS = 6

# The model leans to yes, so each relation is weighed against its opposite:
# wording, opposite wording, weight of the answer, weight of the contrast, offset.
_RELATIONS = {
    "inside": ("inside", "outside", 0.8, 0.6, -0.3),
    "on": ("on", "next to", 0.5, 0.4, -1.2),
    "supported_by": ("on", "next to", 0.5, 0.4, -1.2),
    "under": ("under", "above", 0.5, 0.5, 0.0),
    "beside": ("next to", "far from", 0.4, 0.3, 0.0),
    "behind": ("behind", "in front of", 0.1, 0.4, -0.3),
    "in_front_of": ("in front of", "behind", 0.1, 0.4, -0.3),
}

Logits = NDArray[Any]


def testify(scene: Scene, questions: Sequence[Question], known: Evidence) -> Evidence:
    """Answer what it can. All questions about the whole picture share one encoding of it."""
    turns = {question: _turns(scene, question) for question in questions}
    nouns = [q.noun for q in questions if isinstance(q, WhatColour) and q.noun in known.censuses]
    if not any(turns.values()) and not nouns:
        return Evidence()
    distinct = list(dict.fromkeys(turn for asked in turns.values() for turn in asked))
    replies = (
        dict(zip(distinct, _ask(scene, scene.get(_encoding), distinct), strict=True)) if distinct else {}
    )

    beliefs: dict[YesOrNo, float] = {}
    guesses = {}
    for question, asked in turns.items():
        logits = np.array([replies[turn] for turn in asked])
        if asked and isinstance(question, Whereabouts):
            guesses[question.noun] = _guesses(scene, logits)
        elif asked and isinstance(question, IsThere | AreSeveral | Holds):
            beliefs[question] = _belief(question, logits)
    censuses = {noun: _coloured(scene, noun, known.censuses[noun]) for noun in nouns}
    models = (SMOLVLM.repo, DINOV2.repo) if guesses else (SMOLVLM.repo,)
    return Evidence(censuses, beliefs, models, guesses=guesses)


def _encoding(scene: Scene) -> NDArray[Any]:
    return smolvlm.encode(scene.sources.networks, scene.picture.pixels)


def _regions(scene: Scene) -> list[Region]:
    return regions(scene.get(features)[-1], scene.get(first_pass))


def _ask(scene: Scene, encoding: NDArray[Any], turns: Sequence[Turn]) -> Logits:
    return smolvlm.first_token_logits(scene.sources.networks, encoding, turns, _ANSWERS)


def _familiar(scene: Scene, noun: str) -> bool:
    """The model has hardly met a word that its tokenizer has to spell out. Its no would mean nothing."""
    pieces = (smolvlm.tokens(scene.sources.networks, f" {word}") for word in noun.split())
    return noun in NAMES or (noun.isascii() and all(len(piece) <= 2 for piece in pieces))


def _is_there(noun: str) -> str:
    return f"Is there {'an' if noun[0] in 'aeiou' else 'a'} {noun} in this image?"


def _how_many(noun: str) -> Turn:
    return Turn(f"How many {inflection.pluralize(noun)} are there?{_BRIEFLY}", lead=" ")


def _what_colour(noun: str) -> Turn:
    return Turn(f"What color is the {noun}?{_BRIEFLY}")


def _turns(scene: Scene, question: Question) -> list[Turn]:
    match question:
        case IsThere(noun, colour) if _familiar(scene, noun):
            return [Turn(_is_there(noun)), _how_many(noun), *([_what_colour(noun)] if colour else [])]
        case AreSeveral(noun) if _familiar(scene, noun):
            contrast = (f"Is there {amount} one {noun} in the image?" for amount in ("more than", "only"))
            return [*(Turn(text + _YES_OR_NO) for text in contrast), _how_many(noun)]
        case Holds(subject, relation, target) if relation in _RELATIONS:
            if _familiar(scene, subject) and _familiar(scene, target):
                wordings = _RELATIONS[relation][:2]
                return [Turn(f"Is the {subject} {words} the {target}?{_YES_OR_NO}") for words in wordings]
        case Whereabouts(noun) if _familiar(scene, noun):
            return [Turn(_is_there(noun), region.box) for region in scene.get(_regions)]
    return []


def _belief(question: YesOrNo, logits: Logits) -> float:
    yes = logits[:, _YES] - logits[:, _NO]
    share = 1.0
    match question:
        case IsThere(_, colour):
            digits = logits[1, _DIGITS]
            odds = 0.6 * yes[0] + 0.95 * (np.logaddexp.reduce(digits[1:]) - digits[0]) - 2.0
            share = _colours(logits[2])[colour] if colour else 1.0
        case AreSeveral():
            digits = logits[2, _DIGITS]
            odds = yes[0] - yes[1] + 0.6 * (np.logaddexp.reduce(digits[2:]) - digits[1]) - 0.7
        case Holds(_, relation, _):
            answer, contrast, offset = _RELATIONS[relation][2:]
            odds = answer * yes[0] + contrast * (yes[0] - yes[1]) + offset
    return share / (1 + math.exp(-min(max(odds, -4.0), 4.0)))


def _softmax(logits: Logits) -> Logits:
    return np.asarray(np.exp(logits - np.logaddexp.reduce(logits)))


def _colours(logits: Logits) -> dict[str, float]:
    """A clear favourite is taken as the colour, and a runner-up as possible."""
    shares = dict.fromkeys(COLOURS, 0.0)
    for colour, share in zip(_COLOUR_WORDS.values(), _softmax(logits[_COLOURS]), strict=True):
        shares[colour] += share
    return {
        c: float(np.interp(s, [0.02, 0.15, 0.45, 0.7], [0.01, 0.3, 0.6, 0.98])) for c, s in shares.items()
    }


def _guesses(scene: Scene, logits: Logits) -> tuple[Instance, ...]:
    """Any region that holds the thing gets a yes, so the tighter and better attested one is preferred."""
    found = scene.get(_regions)
    prior = [0.4 * math.log(region.votes) - 0.2 * math.log(region.box.area) for region in found]
    chances = _softmax(4 * (logits[:, _YES] - logits[:, _NO] + prior))
    boxes = np.array([region.box for region in found]) * np.tile(scene.picture.size, 2)
    return tuple(Instance(Box(*boxes[i].tolist()), float(chances[i])) for i in np.argsort(-chances))


def _coloured(scene: Scene, noun: str, census: Detections) -> Detections:
    """A sole large instance is seen in the whole picture. Others need a crop each, or colours get swapped."""
    likely = [instance for instance in census.instances if instance.probability > 0.2][:_MOST_CROPS]
    width, height = scene.picture.size
    seen = {}
    for instance in likely:
        whole = len(likely) == 1 and instance.box.area > 0.3 * width * height
        encoding = scene.get(_encoding) if whole else scene.get(_crop_encoding, instance.box)
        seen[instance.box] = _colours(_ask(scene, encoding, [_what_colour(noun)])[0])
    return replace(census, instances=tuple(replace(i, colours=seen.get(i.box)) for i in census.instances))


def _crop_encoding(scene: Scene, box: Box) -> NDArray[Any]:
    pixels = scene.picture.pixels
    x0, y0, x1, y1 = (max(int(v * pixels.shape[1] / scene.picture.size.width), 0) for v in box.grown(0.05))
    return smolvlm.encode(scene.sources.networks, pixels[max(y0 - 1, 0) : y1 + 1, max(x0 - 1, 0) : x1 + 1])
