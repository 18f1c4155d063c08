"""Between logits and probabilities."""

import numpy as np

from .lines import Floats


def sigmoid(logits: Floats | float) -> Floats:
    return np.asarray(0.5 + 0.5 * np.tanh(0.5 * logits))  # This form cannot overflow.


def softmax(logits: Floats) -> Floats:
    odds = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return np.asarray(odds / odds.sum(axis=-1, keepdims=True))


def log_odds(probabilities: Floats | float) -> Floats:
    clipped = np.clip(probabilities, 0.002, 0.998)
    return np.asarray(np.log(clipped / (1 - clipped)))
