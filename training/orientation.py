"""Train the head that tells which way is up, on renders alone.

    python -m training.orientation

takes about ten minutes of one core and rewrites the weights in the package.
"""

import numpy as np

from forge_vss_verifier_suite.models.dinov2 import embed
from forge_vss_verifier_suite.models.networks import Networks
from forge_vss_verifier_suite.observe.perspective.orientation import HEAD, pooled

from . import buildings
from .shadows import scenes

FIRST_SEED = 100_000
"""Far from the seeds of the scenes that are scored."""
BUILT, OPEN = 400, 200
RIDGE = 0.1


def examples() -> np.ndarray:
    """Scene x (upright, upside down, sideways) x feature."""
    networks, rows = Networks(), []
    for index in range(BUILT + OPEN):
        seed = FIRST_SEED + index
        pixels = buildings.scene(seed)[0] if index < BUILT else scenes.scene(seed)["picture"]
        views = (np.rot90(pixels, turns).copy() for turns in (0, 2, 1 + 2 * (index % 2)))
        rows.append([pooled(embed(networks, view)) for view in views])
    return np.array(rows)


def fit(upright: np.ndarray, turned: np.ndarray) -> np.ndarray:
    """Ridge regression to -1 and +1. The last feature is the constant, which is not shrunk."""
    x, y = np.concatenate([upright, turned])[:, :-1], np.repeat([-1.0, 1.0], len(upright))
    mean = x.mean(axis=0)
    x = x - mean
    weights = x.T @ np.linalg.solve(x @ x.T + RIDGE * len(x) * np.eye(len(x)), y)
    return np.append(weights, -weights @ mean)


def main() -> None:
    upright, *turned = examples().transpose(1, 0, 2)
    np.save(HEAD, np.array([fit(upright, each) for each in turned], np.float32))


if __name__ == "__main__":
    main()
