"""Whether an instance can be called each basic colour, from SigLIP on its crop and from its pixels."""

from __future__ import annotations

import cv2
import numpy as np

from ...domain.geometry import Size
from ...domain.labels import COLOURS
from ...domain.lines import Floats
from ...domain.probabilities import log_odds, softmax
from ...media.picture import Pixels, resize
from ...models import siglip
from ...models.clip import Embeddings
from . import phrases
from .calibration import Cues

# Hue in degrees, saturation and value, each from and to. The ranges overlap as the words do.
_RANGES = {
    "red": (340, 14, 0.5, 1, 0.2, 1),
    "orange": (12, 42, 0.45, 1, 0.55, 1),
    "yellow": (38, 70, 0.3, 1, 0.55, 1),
    "green": (62, 175, 0.18, 1, 0.12, 1),
    "blue": (175, 255, 0.22, 1, 0.15, 1),
    "purple": (250, 325, 0.15, 1, 0.15, 1),
    "pink": (305, 12, 0.12, 0.7, 0.55, 1),
    "brown": (5, 45, 0.25, 1, 0.15, 0.7),
    "black": (0, 359.99, 0, 1, 0, 0.27),
    "white": (0, 359.99, 0, 0.25, 0.65, 1),
    "grey": (0, 359.99, 0, 0.2, 0.22, 0.8),
}
_SIDE = 32
_TOWARDS_MIDDLE = np.exp(-2 * np.linspace(-1, 1, _SIDE) ** 2)
_WEIGHTS = np.outer(_TOWARDS_MIDDLE, _TOWARDS_MIDDLE) / _TOWARDS_MIDDLE.sum() ** 2


def colour_cues(pixels: Pixels, box: Floats, crop: Embeddings) -> Cues:
    """Each cue has a value for each of `COLOURS`. The box is in shares of the picture."""
    named = softmax(siglip.logits(crop, phrases.colours("siglip")))
    return {"bias": 1.0, "named": log_odds(named), "pixels": np.log(_shares(pixels, box) + 0.01)}


def _shares(pixels: Pixels, box: Floats) -> Floats:
    """How much of the box is of each colour. Its middle counts most, since its corners are background."""
    x0, y0, x1, y1 = (box * (np.tile(pixels.shape[1::-1], 2) - 1)).astype(int)
    small = resize(pixels[y0 : y1 + 1, x0 : x1 + 1], Size(_SIDE, _SIDE)).astype(np.float32) / 255
    hue, saturation, value = np.moveaxis(cv2.cvtColor(small, cv2.COLOR_RGB2HSV), 2, 0)
    h0, h1, s0, s1, v0, v1 = np.array([_RANGES[colour] for colour in COLOURS]).T[..., None, None]
    within = ((hue - h0) % 360 <= (h1 - h0) % 360) & (s0 <= saturation) & (saturation <= s1)
    return np.asarray(((within & (v0 <= value) & (value <= v1)) * _WEIGHTS).sum(axis=(1, 2)))
