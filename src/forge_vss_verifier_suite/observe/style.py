"""Whether a picture is a drawing, from how well SigLIP matches it to captions of each sort."""

from functools import cache
from pathlib import Path

import numpy as np

from ..models import siglip
from ..models.clip import Embeddings, unit
from .objects.siglip import picture_embedding
from .scene import Scene

THROUGH_A_CAMERA = (
    "a photo",
    "a photograph of a street",
    "a realistic photo",
    # A plain render is made with a simulated camera and light, so it is held to them.
    "a 3d render",
    "a simple 3d render of a scene",
    "a computer graphics rendering of buildings",
    "a ray traced image of simple shapes on the ground",
    "a screenshot of a 3d simulation",
)
DRAWN = (
    *("an illustration", "a drawing", "a sketch", "a painting", "a watercolor painting"),
    *("a cartoon", "anime", "a comic", "pixel art", "a flat vector illustration"),
    *("a poster", "a logo", "a diagram", "digital art", "concept art", "fantasy art"),
    *("an isometric 3d render", "an isometric illustration", "a cute 3d cartoon"),
)
"""Not "collage", "surreal" or "diorama": a photograph with a real fault looks like those."""
CAPTIONS = DRAWN + THROUGH_A_CAMERA
CAPTIONS_FILE = Path(__file__).with_name("style.npy")
"""Written by `training.style`: a row for each caption, so that the text tower need not be loaded."""


@cache
def shipped_captions() -> Embeddings:
    return unit(np.load(CAPTIONS_FILE).astype(np.float32))


def drawing_probability(scene: Scene) -> float:
    logits = siglip.logits(scene.get(picture_embedding), shipped_captions())
    odds = np.exp(logits - logits.max())
    return float(odds[: len(DRAWN)].sum() / odds.sum())
