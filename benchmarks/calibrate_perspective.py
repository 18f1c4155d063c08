"""Fit how strongly walls speak against a horizon.

    python -m benchmarks.calibrate_perspective DATA

Photographs, their crops and lens distortions are sound; buildings with one half sheared, and rendered
conflicts, are not. The held-out third is left out. It needs SciPy, and about two minutes.
"""

import json
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from scipy.optimize import approx_fprime, minimize

from forge_vss_verifier_suite.checks.perspective.evidence import (
    CALIBRATION_FILE,
    HORIZON_CUES,
    MOST_WALLS,
    WALL_CUES,
    Evidence,
)
from forge_vss_verifier_suite.domain.lines import Frame
from forge_vss_verifier_suite.media.image import load_image
from forge_vss_verifier_suite.observe.perspective.segments import find_segments
from forge_vss_verifier_suite.observe.perspective.structure import find_structure

from . import warps
from .datasets import cases, held_out

SOUND = ("perspective/*", "shadows/*", "counting/coco_val2017")
EDITS = (
    *[(warps.sheared, True)] * 3,
    (partial(warps.sheared, degrees=(3, 8)), True),
    *[(warps.cropped, False)] * 2,
    (warps.distorted, False),
)
FALSE_ALARM_COST = 3.0
"""Against 1 for a fault that is missed."""
START = {"tolerance_deg": 3.0, "errors": 3.0, "prior": -5.0} | dict.fromkeys(HORIZON_CUES, 0.5)
CANDIDATES = 60


def pictures(data: Path) -> Iterator[tuple[np.ndarray, bool]]:
    """Each picture, and whether it is at fault."""
    rng = np.random.default_rng(0)
    for folder in (folder for pattern in (*SOUND, "rendered") for folder in sorted(data.glob(pattern))):
        for case in cases(folder) if folder.is_dir() else ():
            if held_out(case) or not case.get("kind", "perspective").startswith("perspective"):
                continue
            pixels = load_image(case["path"]).pixels
            yield pixels, case.get("violation", False)
            if "zenith_index" in case:
                yield from ((edit(pixels, rng), faulty) for edit, faulty in EDITS)


def evidence(pixels: np.ndarray) -> Evidence | None:
    """Cut to a fixed shape, with the candidates that are best under some weighting of walls and horizons."""
    picture = load_image(pixels)
    structure = find_structure(find_segments(picture), Frame(picture.size))
    if structure.zenith is None or not structure.walls:
        return None
    full, rng = Evidence.from_structure(structure, structure.zenith), np.random.default_rng(0)
    typical = 0.7 * np.log1p([wall.weight for wall in structure.walls[:MOST_WALLS]]) - 1
    walls = rng.lognormal(typical, 0.9, (CANDIDATES, len(typical))) * full.level
    horizons = rng.lognormal(-1, 1.3, (CANDIDATES, len(HORIZON_CUES)))
    kept = (walls @ full.misses(START) + horizons @ full.horizon_cues.T).argmin(axis=1)
    spare = (0, MOST_WALLS - len(typical))
    tables = (full.wall_cues, full.angles[:, kept], full.errors[:, kept])
    cues, angles, errors = (np.pad(table, (spare, (0, 0))) for table in tables)
    return Evidence(cues, np.pad(full.level, spare), angles, errors, full.horizon_cues[kept])


def fit(examples: list[tuple[Evidence, bool]]) -> dict[str, float]:
    """Logistic regression through the most forgiving horizon, with a ridge on the standardised cues."""
    every = Evidence(*map(np.array, zip(*(vars(each).values() for each, _ in examples), strict=True)))
    faulty, cues = np.array([label for _, label in examples]), every.wall_cues[every.level > 0, 1:]
    rows, slopes = np.arange(len(examples)), slice(1, len(WALL_CUES))

    def named(x: np.ndarray) -> dict[str, float]:
        raw = x[slopes] / cues.std(axis=0)
        values = [x[0] - raw @ cues.mean(axis=0), *raw, *x[slopes.stop :]]
        return dict(zip((*WALL_CUES, *START), values, strict=True))

    def loss(x: np.ndarray, seen: Evidence) -> float:
        odds = seen.log_odds(named(x))[:, 0]
        wrong = np.logaddexp(0, -odds[faulty]).sum() + FALSE_ALARM_COST * np.logaddexp(0, odds[~faulty]).sum()
        return wrong + (x[slopes] ** 2).sum() / 2

    def with_gradient(x: np.ndarray) -> tuple[float, np.ndarray]:
        """The gradient of a minimum is that of the least candidate."""
        least = every.log_odds(named(x)).argmin(axis=1)
        angles, errors = (table[rows, :, least, None] for table in (every.angles, every.errors))
        seen = Evidence(every.wall_cues, every.level, angles, errors, every.horizon_cues[rows, least, None])
        return loss(x, seen), approx_fprime(x, loss, 1e-5, seen)

    best = minimize(with_gradient, [0.5] * len(WALL_CUES) + list(START.values()), jac=True, method="L-BFGS-B")
    return {name: round(float(value), 3) for name, value in named(best.x).items()}


if __name__ == "__main__":
    found = ((evidence(pixels), faulty) for pixels, faulty in pictures(Path(sys.argv[1])))
    coefficients = fit([(each, faulty) for each, faulty in found if each is not None])
    CALIBRATION_FILE.write_text(
        json.dumps({"format_version": 1, "coefficients": coefficients}, indent=2) + "\n"
    )
