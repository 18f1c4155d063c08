"""The fitted coefficients that turn cues into probabilities. `benchmarks.calibrate_counts` writes them."""

import json
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from ...domain.lines import Floats

Cues = Mapping[str, Floats | float]

CALIBRATION_FILE = Path(__file__).with_name("calibration.json")
COEFFICIENTS: dict[str, dict[str, float]] = json.loads(CALIBRATION_FILE.read_bytes())


def weighed(fit: str, cues: Cues) -> Floats:
    """The sum of the cues, each times its coefficient in the named fit."""
    return np.asarray(sum(weight * cues[cue] for cue, weight in COEFFICIENTS[fit].items()))


def probability(fit: str, cues: Cues) -> Floats:
    return np.asarray((1 + np.tanh(weighed(fit, cues) / 2)) / 2)


def log_odds(probabilities: Floats | float) -> Floats:
    clipped = np.clip(probabilities, 0.002, 0.998)
    return np.asarray(np.log(clipped / (1 - clipped)))


def softmax(logits: Floats) -> Floats:
    odds = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return np.asarray(odds / odds.sum(axis=-1, keepdims=True))
