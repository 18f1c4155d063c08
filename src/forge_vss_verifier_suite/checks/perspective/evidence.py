"""How strongly walls speak against a horizon. The model's coefficients are in `calibration.json`.

Each wall has a weight, from cues to how surely it is a real wall with level lines. For one horizon, the
log-odds of a fault are a prior, plus the weight of each wall that misses it, plus a cost if only an odd crop
or lens could put the horizon there.
"""

from __future__ import annotations

import json
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from ...domain.lines import Floats
from ...domain.structure import Family, Structure, Wall, possible_horizons

CALIBRATION_FILE = Path(__file__).with_name("calibration.json")
"""Written by `benchmarks.calibrate_perspective`."""
Coefficients = Mapping[str, float]
FITTED: Coefficients = json.loads(CALIBRATION_FILE.read_bytes())["coefficients"]
WALL_CUES = ("constant", "log_corners", "purity", "log_rows", "log_segments", "log_width")
HORIZON_CUES = ("log_tilt", "log_shift")
MOST_WALLS = 12
"""Those with the most corners. The rest weigh next to nothing, and each takes time."""
BARRELS = (0.0, 0.08, 0.17, 0.27)
"""The lens distortions that a picture is allowed. The last moves the corners of a 4:3 picture by a tenth."""
USUAL_FOCAL_LENGTHS = np.array([0.5, 1.5])
"""In long sides of the picture: 18 to 54 mm on full-frame film."""
SHIFT_UNIT = 0.2
"""In long sides. An ordinary crop moves the horizon about this far from where the verticals put it."""
MOST_HORIZON_COST = 2.5
"""Too little to raise a doubt by itself, so a picture whose walls agree on any horizon always passes."""
STAIRS_DEG = (24, 30)
"""Stairs, braces and gables climb at 30 degrees or more, so such lines count only as a tall stack."""
STACK_ROWS, STACK_SHARE = (6, 12), 0.3
"""The rows over which such a stack begins to count, and the most of its weight that it keeps."""


@dataclass(frozen=True, eq=False)
class Evidence:
    """A picture's walls against its candidates: each possible horizon, seen through each of `BARRELS`.

    For fitting, the arrays may have a leading axis of pictures.
    """

    wall_cues: Floats
    """Walls x WALL_CUES."""
    level: Floats
    """For each wall, from 0 to 1: how unlike a stair it is."""
    angles: Floats
    """Walls x candidates: the degrees by which each wall's vanishing point misses each horizon."""
    errors: Floats
    """Their standard errors."""
    horizon_cues: Floats
    """Candidates x HORIZON_CUES."""

    @classmethod
    def from_structure(cls, structure: Structure, zenith: Family) -> Evidence:
        horizons, walls = possible_horizons(zenith, structure.frame), structure.walls[:MOST_WALLS]
        lenses = [replace(w, point=w.point + barrel * w.drift) for w in walls for barrel in BARRELS]
        seen = np.degrees([wall.elevations(horizons) for wall in lenses])
        angles, errors = seen.swapaxes(0, 1).reshape(2, len(walls), -1)
        return cls(
            np.array([_wall_cues(wall) for wall in walls]),
            np.array([_unlike_stairs(wall, structure.horizon) for wall in walls]),
            angles,
            errors,
            np.tile(_horizon_cues(zenith, horizons), (len(BARRELS), 1)),
        )

    def weights(self, fitted: Coefficients = FITTED) -> Floats:
        """The log-odds of a fault that each wall adds if it plainly misses the horizon."""
        return np.asarray(self.level * np.logaddexp(0, self.wall_cues @ [fitted[cue] for cue in WALL_CUES]))

    def misses(self, fitted: Coefficients = FITTED) -> Floats:
        """Walls x candidates, from 0 on the horizon to 1 plainly off it."""
        off = (self.angles**2 / (fitted["tolerance_deg"] ** 2 + (fitted["errors"] * self.errors) ** 2)) ** 2
        return np.asarray(off / (1 + off))

    def costs(self, fitted: Coefficients = FITTED) -> Floats:
        """For each candidate, the log-odds that it adds by being an odd place for a horizon."""
        costs = self.horizon_cues @ [fitted[cue] for cue in HORIZON_CUES]
        return np.asarray(np.clip(costs, 0, MOST_HORIZON_COST))

    def log_odds(self, fitted: Coefficients = FITTED) -> Floats:
        """For each candidate, that the picture is at fault if that is its horizon."""
        against = (self.weights(fitted)[..., None, :] @ self.misses(fitted))[..., 0, :]
        return np.asarray(fitted["prior"] + against + self.costs(fitted))


def _wall_cues(wall: Wall) -> Floats:
    # A wall that is one column of windows has no width between its segments' middles.
    width = np.ptp(wall.segments.middles[:, 0]) + 0.02
    logs = np.log(np.array([wall.corners, max(wall.rows, 1), len(wall.segments), width]))
    return np.array([1, logs[0], wall.purity, *logs[1:]])


def _horizon_cues(zenith: Family, horizons: Floats) -> Floats:
    """How far each is tilted and shifted from where an uncropped picture through a usual lens has it."""
    x, y, w = zenith.downwards
    tilt_deg = np.degrees(np.arctan2(horizons[:, 0], horizons[:, 1]) - np.arctan2(x, y))
    usual = USUAL_FOCAL_LENGTHS**2 * w / np.hypot(x, y)
    shift = horizons[:, 2] - horizons[:, 2].clip(usual.min(), usual.max())
    return np.asarray(np.log1p(np.abs([tilt_deg, shift / SHIFT_UNIT])).T)


def _unlike_stairs(wall: Wall, horizon: Floats | None) -> float:
    climb = 0 if horizon is None else np.degrees(wall.elevations(horizon)[0])
    return float(np.interp(climb, STAIRS_DEG, [1, np.interp(wall.rows, STACK_ROWS, [0, STACK_SHARE])]))
