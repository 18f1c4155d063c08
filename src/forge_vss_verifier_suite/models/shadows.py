"""The shadow detector's two networks, which `training/shadows` makes and the package ships."""

from pathlib import Path

import cv2
import numpy as np

from ..domain.geometry import Size
from ..domain.lines import Floats
from ..media.picture import Pixels, resize
from .dinov2 import Features
from .networks import Network, Networks
from .runtime import ov
from .weights import DINOV2

PIXELS_PER_PATCH = 16
_LOG = 2 * np.log(np.arange(256, dtype=np.float32) / 255 + 0.04)


def _shipped(name: str) -> Network:
    path = Path(__file__).with_name(f"shadow_{name}.onnx")
    return Network(f"shadow-{name}", DINOV2, lambda _: ov.Core().read_model(path), (path,))


SEGMENTER = _shipped("segmenter")
"""A picture and its features to maps of shadow, objects and ground, votes for boxes, and the horizon."""
MATCHER = _shipped("matcher")
"""A crop of those maps around each object to its shadow, votes for the tip, its points and two flags."""


def log_contrast(pixels: Pixels) -> Floats:
    """A shadow multiplies what lies under it, so in logarithms it is the same on every ground."""
    light = cv2.LUT(pixels, _LOG)
    return np.asarray(light - np.array(cv2.mean(light)[:3], np.float32))


def segment(networks: Networks, pixels: Pixels, patches: Features) -> list[Floats]:
    _, rows, columns, _ = patches.shape
    picture = log_contrast(resize(pixels, Size(columns * PIXELS_PER_PATCH, rows * PIXELS_PER_PATCH)))
    return [output[0] for output in networks.run(SEGMENTER, picture[None], patches)]
