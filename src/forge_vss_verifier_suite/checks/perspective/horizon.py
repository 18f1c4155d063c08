"""The level lines of every wall must meet on one horizon."""

import numpy as np

from ...domain.lines import Floats
from ...domain.outcomes import Outcome, failed, held, not_applicable, passed
from ...domain.probabilities import sigmoid
from ...domain.structure import Family, Structure, Wall, possible_horizons
from ..deviation import with_deviation
from .conflict import conflict, family_record
from .evidence import FITTED, MOST_WALLS, Evidence

KIND = "shared_horizon"
FAILS_FROM, HOLDS_FROM = 0.85, 0.3
"""Probabilities of a fault. No photograph in the fit reached the first, and one in a hundred the second."""
HALVING_DEG = 2.0
"""About where a deviation begins to count as a fault."""
LEAST_WEIGHT = 1.0
"""In log-odds. A lighter wall adds to the evidence, but is not counted or shown as a wall."""
BUILT_TO_DEG = 0.5
"""How level masonry is, and how finely horizons are tried."""
OUTLIER_ERRORS = 3
"""In a picture that passes, a wall this many standard errors off is more likely a roof or a ramp."""
PARALLEL_FROM = 3.5
"""Lines that meet this many picture widths away are parallel as far as a hand or a generator draws them."""
LEAST_RECEDING_DEG = 7
"""The shallower axis of a dimetric drawing."""
EXPECTED = f"within {2 * FITTED['tolerance_deg']:.0f} degrees"

# These only decide which side of a conflict is blamed.
DECISIVE = 1.3
"""One side is blamed only if the other has this many times its backing."""
FULL_WEIGHT = 10.0
"""A wall counts only so much however many bricks it has."""
KERB_LENGTH, KERB_SUPPORT = 0.05, 2
"""In frame units and log-likelihood: a line off the walls that is long and aimed well enough to back one."""
USUAL_BACKING = 0.5
"""Of a horizon that needs no odd crop or lens, against 1 for a full wall."""
NEAR_POINT = 0.3
"""The `w` from which a vanishing point is near enough to say how high the horizon is."""


def check_shared_horizon(structure: Structure) -> Outcome:
    """The picture gets the horizon and lens that suit it best, so no crop or wide angle counts against it."""
    zenith = structure.zenith
    evidence = Evidence.from_structure(structure, zenith) if zenith and structure.walls else None
    if zenith is None or evidence is None or evidence.weights().max() < LEAST_WEIGHT:
        message = "No wall shows enough level lines to hold against a horizon."
        return not_applicable(KIND, message, reason="too_few_walls")
    weights = evidence.weights()
    walls = [structure.walls[k] for k in np.flatnonzero(weights >= LEAST_WEIGHT)]
    if _parallel_projection(zenith, walls):
        message = "The lines of each wall are parallel, as in an isometric view, which has no horizon."
        return not_applicable(KIND, message, reason="parallel_projection")
    fault = float(sigmoid(evidence.log_odds().min()))
    if fault >= HOLDS_FROM:
        return _disagreement(structure, zenith, evidence, fault)
    degrees, uncertainty = _deviation(evidence)
    subject = "one wall fit its verticals" if len(walls) == 1 else f"{len(walls)} walls fit one horizon"
    message = f"The level lines of {subject}, to {degrees:.1f} degrees."
    # The heaviest wall only sets the horizon. It is the others that test it.
    confidence = 0.5 + 0.02 * (weights.sum() - weights.max())
    outcome = passed(KIND, message, confidence, expected=EXPECTED, measured=round(degrees, 1))
    return with_deviation(outcome, degrees, uncertainty, HALVING_DEG, 1 - fault)


def _parallel_projection(zenith: Family, walls: list[Wall]) -> bool:
    """No lines converge, and walls recede to both sides. One slanting wall beside level ones is a fault."""
    x, y, w = np.array([family.point for family in (zenith, *walls)]).T
    slopes = np.degrees(np.arctan(y[1:] * x[1:] / (x[1:] ** 2 + 1e-12)))
    parallel = (np.hypot(x, y) > PARALLEL_FROM * np.abs(w)).all()
    return bool(parallel and min(slopes.max(), -slopes.min()) > LEAST_RECEDING_DEG)


def _deviation(evidence: Evidence) -> tuple[float, float]:
    """The mean angle by which the walls miss the horizon that fits best, and its standard error.

    Heavy and precisely measured walls count most.
    """
    weights, variances = evidence.weights(), evidence.errors**2 + BUILT_TO_DEG**2
    best = (weights @ np.log1p(evidence.angles**2 / variances) + evidence.costs()).argmin()
    shares = weights / (variances + (evidence.angles / OUTLIER_ERRORS) ** 2)[:, best]
    shares /= shares.sum()
    return float(shares @ evidence.angles[:, best]), float(np.linalg.norm(shares * evidence.errors[:, best]))


def _backing(structure: Structure, weights: Floats, agreement: Floats) -> Floats:
    """For each candidate, the walls on it and the long lines off the walls, such as kerbs, that join them."""
    walls, segments = structure.walls[:MOST_WALLS], structure.segments
    real = weights >= LEAST_WEIGHT
    walled = np.concatenate([walls[k].segments.ends[:, 0] for k in np.flatnonzero(real)])
    loose = segments[(segments.lengths > KERB_LENGTH) & ~np.isin(segments.ends[:, 0], walled)]
    points = np.array([wall.point * np.copysign(1, wall.point[2]) for wall in walls])
    across, down = (points[:, None, 2:] * loose.middles - points[:, None, :2]).transpose(2, 0, 1)
    # Lines on the ground lie under the point. Those above it may be the wall's own roofline.
    trust = np.select([down > np.abs(across), down > 0], [3, 1], 0.2)
    joining = real * ((trust * (loose.support(points) > KERB_SUPPORT)) @ loose.lengths)
    own = real * np.sqrt(np.minimum(weights / FULL_WEIGHT, 1))
    return np.asarray(own @ agreement + (np.sqrt(joining)[:, None] * agreement).max(axis=0))


def _disagreement(structure: Structure, zenith: Family, evidence: Evidence, fault: float) -> Outcome:
    horizons, frame = possible_horizons(zenith, structure.frame), structure.frame
    # Blame is placed through a lens without distortion, which is how the lines are drawn.
    angles, errors, misses, costs = (
        table[..., : len(horizons)]
        for table in (evidence.angles, evidence.errors, evidence.misses(), evidence.costs())
    )
    weights, agreement = evidence.weights(), np.exp(-(angles**2) / (2 * (errors**2 + 1)))
    backing = _backing(structure, weights, agreement) + USUAL_BACKING * np.exp(-2 * costs)
    best = backing.argmax()
    at_fault = (weights * misses[:, best]).argmax()
    # The wall to show beside it agrees with that horizon and is the hardest to reconcile with the culprit.
    opposing = np.sqrt(weights) * agreement[:, best] * ((angles + angles[at_fault]).min(axis=1) + 0.1)
    opposing[(misses[:, best] > 0.5) | (np.arange(len(weights)) == at_fault)] = 0
    other = structure.walls[opposing.argmax()] if opposing.any() else zenith
    culprit, agreed, error = structure.walls[at_fault], horizons[best], float(angles[at_fault, best])
    decisive = backing[best] >= DECISIVE * (backing * agreement[at_fault]).max()
    own, expected = _restored(culprit, agreed)
    whose = "that the verticals imply" if other is zenith else "of another's"
    found = conflict(
        frame,
        f"One wall's level lines meet {error:.0f} degrees off the horizon {whose}.",
        [family_record(frame, culprit, own), family_record(frame, other, agreed)],
        expected if decisive else None,
        error,
        clear=fault >= FAILS_FROM,
    )
    report = failed if fault >= FAILS_FROM else held
    outcome = report(KIND, [found], fault, expected=EXPECTED, measured=round(error, 1))
    return with_deviation(outcome, error, errors[at_fault, best], HALVING_DEG, 1 - fault)


def _restored(wall: Wall, horizon: Floats) -> tuple[Floats, Floats]:
    """The horizon that the wall implies, and the point on `horizon` at which its lines should meet."""
    expected = np.cross(np.cross(wall.point, np.append(horizon[:2], 0)), horizon)
    if abs(wall.point[2]) > NEAR_POINT:
        return np.cross(wall.point, [-horizon[1], horizon[0], 0]), expected
    # So distant a point says how the horizon tilts, not how high it is.
    pivot = np.cross(horizon, [1, 0, -wall.segments.middles[:, 0].mean()])
    return np.cross(wall.point, pivot), expected
