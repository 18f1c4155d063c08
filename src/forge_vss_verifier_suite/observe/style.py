"""Whether a picture is a drawing, from how well SigLIP matches it to captions of each sort."""

import numpy as np

from ..models import siglip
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
    *("an illustration", "a drawing", "a sketch", "a painting", "a watercolor painting", "a collage"),
    *("a cartoon", "anime", "a comic", "pixel art", "a flat vector illustration"),
    *("a poster", "a logo", "a diagram", "digital art", "concept art", "fantasy art", "a surreal artwork"),
    *("an isometric 3d render", "an isometric illustration", "a cute 3d cartoon", "a miniature diorama"),
)


def drawing_probability(scene: Scene) -> float:
    networks = scene.sources.networks
    picture = siglip.embed_images(networks, [scene.picture.pixels])
    (logits,) = siglip.logits(picture, siglip.embed_texts(networks, DRAWN + THROUGH_A_CAMERA))
    odds = np.exp(logits - logits.max())
    return float(odds[: len(DRAWN)].sum() / odds.sum())
