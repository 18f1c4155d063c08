"""The level lines of every wall must meet on one horizon."""

from __future__ import annotations

import itertools
from dataclasses import dataclass

import numpy as np

from ...domain.lines import Floats
from ...domain.outcomes import Outcome, failed, held, not_applicable, passed
from ...domain.structure import Structure, Wall, possible_horizons
from .conflict import conflict, family_record

KIND = "shared_horizon"
SIGMAS = 2.0


@dataclass(frozen=True)
class Bar:
    """What both walls of a pair need before their disagreement counts."""

    corners: int
    rows: int
    gap_deg: float


CLEAR = Bar(corners=20, rows=6, gap_deg=4.0)
MARGINAL = Bar(corners=10, rows=4, gap_deg=3.0)


def check_shared_horizon(structure: Structure) -> Outcome:
    walls = [wall for wall in structure.walls if _sturdy(wall, MARGINAL)]
    if structure.zenith is None or len(walls) < 2:
        message = "Fewer than two walls show level lines, so there are no horizons to compare."
        return not_applicable(KIND, message, reason="too_few_walls")
    horizons = possible_horizons(structure.zenith, structure.frame)
    angles, errors = np.degrees([wall.elevations(horizons) for wall in walls]).transpose(1, 0, 2)
    excess = np.maximum(angles - SIGMAS * errors, 0)
    # Each pair is given the horizon that suits it best, so no crop or lens is held against it.
    gaps = {(i, j): (excess[i] + excess[j]).min() for i, j in itertools.combinations(range(len(walls)), 2)}
    for bar in (CLEAR, MARGINAL):
        pairs = [
            p for p, gap in gaps.items() if gap >= bar.gap_deg and all(_sturdy(walls[k], bar) for k in p)
        ]
        if pairs:
            i, j = max(pairs, key=lambda p: gaps[p] * min(walls[k].corners for k in p))
            return _disagreement(structure, walls[i], walls[j], clear=bar is CLEAR)
    worst = round(float(max(gaps.values())), 1)
    confidence = min(0.5 + 0.01 * sorted(wall.corners for wall in walls)[-2], 0.85)
    message = f"The level lines of {len(walls)} walls share one horizon."
    return passed(KIND, message, confidence, expected=f"under {MARGINAL.gap_deg:g} degrees", measured=worst)


def _sturdy(wall: Wall, bar: Bar) -> bool:
    return wall.corners >= bar.corners and wall.rows >= bar.rows


def _through(wall: Wall, horizon: Floats) -> Floats:
    """The line through a wall's vanishing point that is parallel to `horizon`."""
    x, y, w = wall.point
    if abs(w) < 0.1:
        # So distant a point says how the horizon tilts, not how high it is.
        line = np.cross(wall.point, [0, -horizon[2] / horizon[1], 1])
        return np.asarray(line / np.hypot(*line[:2]))
    return np.append(horizon[:2], -(horizon[0] * x + horizon[1] * y) / w)


def _disagreement(structure: Structure, first: Wall, second: Wall, *, clear: bool) -> Outcome:
    """The culprit is the wall further from the horizon that the picture as a whole favours."""
    frame, horizon = structure.frame, structure.horizon
    if horizon is None:
        horizon = _through(max(first, second, key=lambda wall: abs(wall.point[2])), np.array([0.0, 1, 0]))
    other, culprit = sorted((first, second), key=lambda wall: float(wall.elevations(horizon)[0]))
    agreed = _through(other, horizon)
    error = float(np.degrees(culprit.elevations(agreed)[0]))
    middle_line = np.cross(np.append(culprit.segments.middles.mean(axis=0), 1), culprit.point)
    plumb = np.cross(culprit.point, np.append(agreed[:2], 0))
    expected = np.cross(plumb if abs(culprit.point[2]) >= 0.1 else middle_line, agreed)
    found = conflict(
        frame,
        f"One wall's level lines meet {error:.0f} degrees off the horizon of another's.",
        [family_record(frame, culprit, _through(culprit, horizon)), family_record(frame, other, agreed)],
        expected,
        error,
        clear=clear,
    )
    report = failed if clear else held
    confidence = min(0.6 + 0.02 * error, 0.85) if clear else 0.4
    limit = f"under {MARGINAL.gap_deg:g} degrees"
    return report(KIND, [found], confidence, expected=limit, measured=round(error, 1))
