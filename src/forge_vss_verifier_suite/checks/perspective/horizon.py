"""The level lines of every wall must meet on one horizon."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from ...domain.lines import Floats, Frame
from ...domain.outcomes import Outcome, failed, held, not_applicable, passed
from ...domain.structure import Structure, Wall, possible_horizons
from .conflict import conflict, family_record

KIND = "shared_horizon"
SIGMAS = 2.0
BARRELS = (0.0, 0.08, 0.16)
"""The lens distortions that a picture is allowed. The last moves the corners of a 4:3 picture by 6%."""


@dataclass(frozen=True)
class Bar:
    """What a disagreement must show before it counts."""

    purity: float
    scatter: float
    off_deg: float
    """Whichever horizon is tried, walls with this many `corners` lie this far off it."""
    corners: int

    def walls(self, structure: Structure) -> list[Wall]:
        return [
            wall
            for wall in structure.walls
            if wall.rows >= 4
            and wall.corners >= 8
            and wall.purity >= self.purity
            and wall.scatter <= self.scatter
        ]


CLEAR = Bar(purity=0.7, scatter=0.65, off_deg=2.0, corners=22)
MARGINAL = Bar(purity=0.65, scatter=0.7, off_deg=1.5, corners=14)
EXPECTED = f"within {2 * MARGINAL.off_deg:g} degrees"


def check_shared_horizon(structure: Structure) -> Outcome:
    """The picture is given the horizon and lens that suit it best, so no crop or wide angle counts against it."""
    walls = MARGINAL.walls(structure)
    if structure.zenith is None or len(walls) < 2:
        message = "Fewer than two walls show level lines, so there are no horizons to compare."
        return not_applicable(KIND, message, reason="too_few_walls")
    horizons = possible_horizons(structure.zenith, structure.frame)
    excess = {wall: _excess(wall, horizons) for wall in walls}
    for bar in (CLEAR, MARGINAL):
        off = {wall: excess[wall] > bar.off_deg for wall in bar.walls(structure)}
        if np.min(sum(wall.corners * off[wall] for wall in off)) >= bar.corners:
            return _disagreement(structure.frame, horizons, list(off), bar)
    worst = 2 * float(np.max(list(excess.values()), axis=0).min())
    confidence = 0.5 + 0.01 * walls[1].corners
    message = f"The level lines of {len(walls)} walls share one horizon."
    return passed(KIND, message, confidence, expected=EXPECTED, measured=round(worst, 1))


def _excess(wall: Wall, horizons: Floats) -> Floats:
    """For each lens and horizon, the degrees by which the wall misses, beyond what its noise explains."""
    straightened = [replace(wall, point=wall.point + barrel * wall.drift) for barrel in BARRELS]
    angles, errors = np.degrees([each.elevations(horizons) for each in straightened]).transpose(1, 0, 2)
    return np.asarray(np.maximum(angles - SIGMAS * errors, 0))


def _disagreement(frame: Frame, horizons: Floats, walls: list[Wall], bar: Bar) -> Outcome:
    """The culprit is the wall that strays most from the horizon that the most corners agree on."""
    angles, errors = np.degrees([wall.elevations(horizons) for wall in walls]).transpose(1, 0, 2)
    weights = np.sqrt([wall.corners for wall in walls])
    agreement = weights[:, None] * np.exp(-(angles**2) / (2 * (errors**2 + 1)))
    best = agreement.sum(axis=0).argmax()
    at_fault = (weights * np.clip(angles - SIGMAS * errors, 0, 4 * bar.off_deg)[:, best]).argmax()
    # The best witness is a wall that agrees with that horizon and is hardest to reconcile with the culprit.
    witnesses = agreement[:, best] * ((angles + angles[at_fault]).min(axis=1) + 0.1)
    witnesses[at_fault] = -1
    culprit, other, agreed = walls[at_fault], walls[witnesses.argmax()], horizons[best]
    error = float(angles[at_fault, best])
    own, expected = _restored(culprit, agreed)
    found = conflict(
        frame,
        f"One wall's level lines meet {error:.0f} degrees off the horizon of another's.",
        [family_record(frame, culprit, own), family_record(frame, other, agreed)],
        expected,
        error,
        clear=bar is CLEAR,
    )
    report, confidence = (failed, 0.65 + 0.015 * error) if bar is CLEAR else (held, 0.4)
    return report(KIND, [found], confidence, expected=EXPECTED, measured=round(error, 1))


def _restored(wall: Wall, horizon: Floats) -> tuple[Floats, Floats]:
    """The horizon that the wall implies, and the point on `horizon` at which its lines should meet."""
    expected = np.cross(np.cross(wall.point, np.append(horizon[:2], 0)), horizon)
    if abs(wall.point[2]) > 0.3:
        return np.cross(wall.point, [-horizon[1], horizon[0], 0]), expected
    # So distant a point says how the horizon tilts, not how high it is.
    pivot = np.cross(horizon, [1, 0, -wall.segments.middles[:, 0].mean()])
    return np.cross(wall.point, pivot), expected
