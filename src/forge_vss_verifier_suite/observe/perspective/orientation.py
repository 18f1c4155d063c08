"""Which way is up: a linear head on DINOv2's features, trained on renders by `training.orientation`."""

from functools import cache
from pathlib import Path

import numpy as np

from ... import models
from ...domain.bearings import Orientation
from ...domain.lines import Floats
from ...models.dinov2 import Features, embed
from ..features import COARSE, FINE, features
from ..scene import Scene

HEAD = Path(models.__file__).with_name("orientation.npy")
"""One row for each field of `Orientation`, over the entries of `pooled`."""
QUARTER_TURNS = (2, 1)
"""That undo each row's turn, or for a sideways picture at least make it no longer sideways."""
SUSPECT = {COARSE: 0.1, FINE: -0.1}
"""The score from which a pass leads to the next. Upright photographs score about -1, turned ones +1."""


def orientation(scene: Scene) -> Orientation:
    """A suspect picture is turned and scored again, which cancels the head's bias on unfamiliar styles.

    One that looks the same either way up, such as a diagram or a view straight down, then scores 0.
    """
    scores = _head() @ pooled(scene.get(features, COARSE))
    if scores.max() <= SUSPECT[COARSE]:
        return Orientation(*map(float, scores))
    scores = _head() @ pooled(scene.get(features, FINE))
    for k in np.flatnonzero(scores > SUSPECT[FINE]):
        turned = np.rot90(scene.picture.pixels, QUARTER_TURNS[k]).copy()
        scores[k] = (scores[k] - _head()[k] @ pooled(embed(scene.sources.networks, turned))) / 2
    return Orientation(*map(float, scores))


def pooled(patches: Features) -> Floats:
    """What the picture holds, how that changes from top to bottom, and a constant."""
    rows = patches.mean(axis=2)
    trend = np.linspace(-1, 1, rows.shape[1]) @ rows / rows.shape[1]
    return np.concatenate([rows.mean(axis=1).ravel(), trend.ravel(), [1]])


@cache
def _head() -> Floats:
    return np.asarray(np.load(HEAD))
