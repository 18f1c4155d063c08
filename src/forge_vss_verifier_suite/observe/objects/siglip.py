"""What SigLIP makes of the whole picture and of crops: how well they match a noun, and a person's kind."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from ...domain.lines import Floats
from ...domain.probabilities import softmax
from ...domain.taxonomy import PEOPLE, is_place
from ...domain.vocabulary import PLACES
from ...media.picture import Pixels
from ...models import siglip
from ...models.clip import Embeddings
from ..scene import Scene
from . import phrases

_CONTEXT = 0.08
"""The margin round a crop, as a share of the box."""
_SMALLEST_CROP = 24
_KIND_DOUBT = 0.015
"""The share of people whose kind is taken to be misjudged, however sure the model is."""

Corners = tuple[float, ...]


class Match(NamedTuple):
    """Of each picture or crop with a noun."""

    logit: Floats
    margin: Floats
    """Over the best rival label."""
    standing: Floats
    """Over the average rival label."""
    beaten_by: Floats
    """How many rival labels match better."""


def picture_embedding(scene: Scene) -> Embeddings:
    return np.asarray(siglip.embed_images(scene.sources.networks, [scene.picture.pixels])[0])


def crop_embeddings(scene: Scene, boxes: Iterable[Floats]) -> Embeddings:
    """Of boxes given as shares of the picture. Those not seen before go through the model in one batch."""
    known = scene.get(_crops_so_far)
    wanted = [tuple(box.round(4).tolist()) for box in boxes]
    if new := tuple(corners for corners in dict.fromkeys(wanted) if corners not in known):
        known.update(zip(new, scene.get(_embed_crops, new), strict=True))
    return np.array([known[corners] for corners in wanted])


def _crops_so_far(scene: Scene) -> dict[Corners, Embeddings]:
    return {}


def _embed_crops(scene: Scene, boxes: tuple[Corners, ...]) -> Embeddings:
    return siglip.embed_images(scene.sources.networks, [_crop(scene.picture.pixels, box) for box in boxes])


def _crop(pixels: Pixels, box: Corners) -> Pixels:
    """With some context, and no more than twice as long as wide, since the model sees a square."""
    corners = np.reshape(box, (2, 2)) * pixels.shape[1::-1]
    extent = (corners[1] - corners[0]) * (1 + 2 * _CONTEXT)
    extent = np.maximum(extent, max(extent.max() / 2, _SMALLEST_CROP))
    x0, y0 = (corners.mean(axis=0) - extent / 2).clip(0).astype(int)
    x1, y1 = np.ceil(corners.mean(axis=0) + extent / 2).astype(int)
    return pixels[y0:y1, x0:x1]


def match(scene: Scene, noun: str, images: Embeddings) -> Match:
    own = siglip.logits(images, phrases.meanings(scene.sources.networks, "siglip", noun)).max(axis=1)
    rows = [phrases.ROWS[p] for p in PLACES if p != noun] if is_place(noun) else phrases.rival_rows(noun)
    others = siglip.logits(images, phrases.shipped("siglip")[rows])
    return Match(
        own, own - others.max(axis=1), own - others.mean(axis=1), (others > own[:, None]).sum(axis=1)
    )


def person_kinds(crops: Embeddings, fits: Sequence[float]) -> Floats:
    """The probability that each person is of a kind, given how well each of `PEOPLE` fits that kind."""
    shares = softmax(siglip.logits(crops, phrases.shipped("siglip")[[phrases.ROWS[p] for p in PEOPLE]]))
    return np.asarray(np.clip(shares @ fits, _KIND_DOUBT, 1 - _KIND_DOUBT))
