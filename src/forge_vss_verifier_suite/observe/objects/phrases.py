"""Embeddings of words for OWL-ViT and SigLIP. Those of common nouns are shipped, so that they can serve as
rival labels at no cost, and the text towers load only for other words."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import Literal, get_args

import numpy as np

from ...domain.labels import COLOURS
from ...domain.taxonomy import THINGS, covered, head, rivals
from ...domain.vocabulary import PLACES
from ...models import owlvit, siglip
from ...models.clip import Embeddings, unit
from ...models.networks import Networks

Model = Literal["owlvit", "siglip"]

PHRASES_FILE = Path(__file__).with_name("phrases.npz")
"""Written by `training/phrases.py`: a row for each of `SHIPPED`, then one for each colour."""
SHIPPED = tuple(dict.fromkeys((*THINGS, *PLACES)))
ROWS = {noun: row for row, noun in enumerate(SHIPPED)}
_FAMILIAR_FROM = 0.33
"""Gibberish and names reach about 0.2, abstract words 0.3, and rare things such as an abacus 0.35 to 0.7."""
_TEMPLATES = {"owlvit": ("{noun}", "{a}", "a photo of {a}", "a drawing of {a}"), "siglip": ("{a}",)}


def embed(networks: Networks, model: Model, nouns: Sequence[str]) -> Embeddings:
    """From the model's text tower, averaged over its templates."""
    texts = [
        template.format(noun=noun, a=f"{'an' if noun[0] in 'aeiou' else 'a'} {noun}")
        for noun in nouns
        for template in _TEMPLATES[model]
    ]
    rows = (owlvit if model == "owlvit" else siglip).embed_texts(networks, texts)
    return unit(rows.reshape(len(nouns), len(_TEMPLATES[model]), -1).sum(axis=1))


@cache
def _table(model: Model) -> Embeddings:
    with np.load(PHRASES_FILE) as file:
        return unit(file[model] * file[f"{model}_step"] + file[f"{model}_mean"])


def shipped(model: Model) -> Embeddings:
    return _table(model)[: len(SHIPPED)]


def colours(model: Model) -> Embeddings:
    return _table(model)[-len(COLOURS) :]


def meanings(networks: Networks, model: Model, noun: str) -> Embeddings:
    """Of the noun and of each kind of it."""
    if noun not in ROWS:
        return embed(networks, model, [noun])
    return shipped(model)[sorted(ROWS[kind] for kind in covered(noun))]


def is_familiar(networks: Networks, noun: str) -> bool:
    """Whether both models liken the noun to one and the same common thing."""
    if noun in ROWS or head(noun) in ROWS:
        return True
    likeness = []
    for model in get_args(Model):
        mean = shipped(model).mean(axis=0)
        likeness.append(unit(shipped(model) - mean) @ unit(embed(networks, model, [noun])[0] - mean))
    return bool(np.minimum(*likeness).max() >= _FAMILIAR_FROM)


@lru_cache(maxsize=1024)
def rival_rows(noun: str) -> list[int]:
    return sorted(ROWS[rival] for rival in rivals(noun))
