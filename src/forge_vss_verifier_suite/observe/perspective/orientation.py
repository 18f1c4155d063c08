"""Which way is up: a linear head on DINOv2's features, trained on renders by `training.orientation`."""

from functools import cache
from pathlib import Path

import numpy as np

from ...domain.bearings import Orientation
from ...domain.lines import Floats
from ..features import Features, features
from ..scene import Scene

HEAD = Path(__file__).with_name("orientation.npy")
"""One row for each field of `Orientation`, over the entries of `pooled`."""


def orientation(scene: Scene) -> Orientation:
    return Orientation(*map(float, _head() @ pooled(scene.get(features))))


def pooled(patches: Features) -> Floats:
    """What the picture holds, how that changes from top to bottom, and a constant."""
    rows = patches.mean(axis=2)
    trend = np.linspace(-1, 1, rows.shape[1]) @ rows / rows.shape[1]
    return np.concatenate([rows.mean(axis=1).ravel(), trend.ravel(), [1]])


@cache
def _head() -> Floats:
    return np.asarray(np.load(HEAD))
