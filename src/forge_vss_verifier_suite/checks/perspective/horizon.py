"""The level lines of every wall must meet on one horizon."""

from dataclasses import replace

import numpy as np

from ...domain.lines import Floats
from ...domain.outcomes import Outcome, failed, held, not_applicable, passed
from ...domain.structure import Family, Structure, Wall, possible_horizons
from .conflict import conflict, family_record

KIND = "shared_horizon"
SIGMAS = 2.0
OFF_DEG = 2.0
"""A wall further than this from a horizon, beyond its noise, speaks against it."""
BARRELS = (0.0, 0.08, 0.16)
"""The lens distortions that a picture is allowed. The last moves the corners of a 4:3 picture by 6%."""
CLEAR, MARGINAL = 15.0, 6.5
"""The weight of the walls that speak against even the best horizon."""
LEAST_WEIGHT = 2.0
DECISIVE = 1.3
"""One side is blamed only if the other has this many times its backing."""
PARALLEL_FROM = 3.5
"""Lines that meet this many picture widths away are parallel as far as a hand or a generator draws them."""
LEAST_RECEDING_DEG = 7
"""The shallower axis of a dimetric drawing."""
EXPECTED = f"within {2 * OFF_DEG:g} degrees"


def check_shared_horizon(structure: Structure) -> Outcome:
    """The picture gets the horizon and lens that suit it best, so no crop or wide angle counts against it."""
    walls = [wall for wall in structure.walls if wall.weight >= LEAST_WEIGHT]
    if structure.zenith is None or len(walls) < 2:
        message = "Fewer than two walls show level lines, so there are no horizons to compare."
        return not_applicable(KIND, message, reason="too_few_walls")
    if _parallel_projection(structure.zenith, walls):
        message = "The lines of each wall are parallel, as in an isometric view, which has no horizon."
        return not_applicable(KIND, message, reason="parallel_projection")
    horizons = possible_horizons(structure.zenith, structure.frame)
    weights = np.array([wall.weight * _unlike_stairs(wall, structure.horizon) for wall in walls])
    excess = np.array([_excess(wall, horizons) for wall in walls])
    against = weights @ (excess > OFF_DEG)
    if against.min() >= MARGINAL:
        return _disagreement(structure, structure.zenith, horizons, walls, clear=against.min() >= CLEAR)
    agreeing = excess[:, against.argmin()] <= OFF_DEG
    gap = 2 * float(excess[agreeing].max(axis=0).min())
    confidence = 0.5 + 0.01 * np.sort(weights)[-2]
    message = f"The level lines of {len(walls)} walls fit one horizon."
    if not agreeing.all():
        message = (
            f"The level lines of {agreeing.sum()} of {len(walls)} walls fit one horizon; the rest are faint."
        )
    return passed(KIND, message, confidence, expected=EXPECTED, measured=round(gap, 1))


def _parallel_projection(zenith: Family, walls: list[Wall]) -> bool:
    """No lines converge, and walls recede to both sides. One slanting wall beside level ones is a fault."""
    x, y, w = np.array([family.point for family in (zenith, *walls)]).T
    slopes = np.degrees(np.arctan(y[1:] * x[1:] / (x[1:] ** 2 + 1e-12)))
    parallel = (np.hypot(x, y) > PARALLEL_FROM * np.abs(w)).all()
    return bool(parallel and min(slopes.max(), -slopes.min()) > LEAST_RECEDING_DEG)


def _unlike_stairs(wall: Wall, horizon: Floats | None) -> float:
    """Stairs, braces and gables climb at 30 degrees or more, so such lines count only as a tall stack."""
    climb = 0 if horizon is None else np.degrees(wall.elevations(horizon)[0])
    return float(np.interp(climb, [24, 30], [1, np.interp(wall.rows, [6, 12], [0, 0.3])]))


def _excess(wall: Wall, horizons: Floats) -> Floats:
    """For each lens and horizon, the degrees by which the wall misses, beyond what its noise explains."""
    straightened = [replace(wall, point=wall.point + barrel * wall.drift) for barrel in BARRELS]
    angles, errors = np.degrees([each.elevations(horizons) for each in straightened]).transpose(1, 0, 2)
    return np.asarray(np.maximum(angles - SIGMAS * errors, 0)).ravel()


def _backing(structure: Structure, walls: list[Wall], agreement: Floats) -> Floats:
    """For each horizon, the walls on it and the long lines off the walls, such as kerbs, that join them.

    A wall counts only so much however many bricks it has.
    """
    walled = np.concatenate([wall.segments.ends[:, 0] for wall in walls])
    segments = structure.segments
    loose = segments[(segments.lengths > 0.05) & ~np.isin(segments.ends[:, 0], walled)]
    points = np.array([wall.point * np.copysign(1, wall.point[2]) for wall in walls])
    across, down = (points[:, None, 2:] * loose.middles - points[:, None, :2]).transpose(2, 0, 1)
    # Lines on the ground lie under the point. Those above it may be the wall's own roofline.
    trust = np.select([down > np.abs(across), down > 0], [3, 1], 0.2)
    joining = (trust * (loose.support(points) > 2)) @ loose.lengths
    own = np.sqrt([min(wall.weight, 30) / 30 for wall in walls])
    return np.asarray(own @ agreement + (np.sqrt(joining)[:, None] * agreement).max(axis=0))


def _usual(zenith: Family, horizons: Floats) -> Floats:
    """From 0 to 1, how well each horizon suits an uncropped picture. It only helps to place blame."""
    x, y, w = zenith.downwards
    offsets = np.array([0.45, 1.3]) ** 2 * w / np.hypot(x, y)
    beyond = horizons[:, 2] - horizons[:, 2].clip(offsets.min(), offsets.max())
    return np.asarray(np.exp(-((beyond / 0.05) ** 2)))


def _disagreement(
    structure: Structure, zenith: Family, horizons: Floats, walls: list[Wall], *, clear: bool
) -> Outcome:
    angles, errors = np.degrees([wall.elevations(horizons) for wall in walls]).transpose(1, 0, 2)
    weights = np.sqrt([wall.weight for wall in walls])
    agreement = np.exp(-(angles**2) / (2 * (errors**2 + 1)))
    backing = _backing(structure, walls, agreement) + _usual(zenith, horizons) / 2
    best = backing.argmax()
    at_fault = (weights * np.clip(angles - SIGMAS * errors, 0, 4 * OFF_DEG)[:, best]).argmax()
    # The wall to show beside it agrees with that horizon and is the hardest to reconcile with the culprit.
    opposing = weights * agreement[:, best] * ((angles + angles[at_fault]).min(axis=1) + 0.1)
    opposing[at_fault] = -1
    culprit, other, agreed = walls[at_fault], walls[opposing.argmax()], horizons[best]
    decisive = backing[best] >= DECISIVE * (backing * agreement[at_fault]).max()
    error, frame = float(angles[at_fault, best]), structure.frame
    own, expected = _restored(culprit, agreed)
    found = conflict(
        frame,
        f"One wall's level lines meet {error:.0f} degrees off the horizon of another's.",
        [family_record(frame, culprit, own), family_record(frame, other, agreed)],
        expected if decisive else None,
        error,
        clear=clear,
    )
    report, confidence = (failed, 0.65 + 0.015 * error) if clear else (held, 0.4)
    return report(KIND, [found], confidence, expected=EXPECTED, measured=round(error, 1))


def _restored(wall: Wall, horizon: Floats) -> tuple[Floats, Floats]:
    """The horizon that the wall implies, and the point on `horizon` at which its lines should meet."""
    expected = np.cross(np.cross(wall.point, np.append(horizon[:2], 0)), horizon)
    if abs(wall.point[2]) > 0.3:
        return np.cross(wall.point, [-horizon[1], horizon[0], 0]), expected
    # So distant a point says how the horizon tilts, not how high it is.
    pivot = np.cross(horizon, [1, 0, -wall.segments.middles[:, 0].mean()])
    return np.cross(wall.point, pivot), expected
