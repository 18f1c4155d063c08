"""The fitted coefficients that turn cues into probabilities. `benchmarks.calibrate_counts` writes them."""

import json
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from ...domain.lines import Floats
from ...domain.probabilities import sigmoid

Cues = Mapping[str, Floats | float]

CALIBRATION_FILE = Path(__file__).with_name("calibration.json")
COEFFICIENTS: dict[str, dict[str, float]] = json.loads(CALIBRATION_FILE.read_bytes())


def weighed(fit: str, cues: Cues) -> Floats:
    """The sum of the cues, each times its coefficient in the named fit."""
    return np.asarray(sum(weight * cues[cue] for cue, weight in COEFFICIENTS[fit].items()))


def probability(fit: str, cues: Cues) -> Floats:
    return sigmoid(weighed(fit, cues))
