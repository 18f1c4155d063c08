"""What two boxes say about a relation. Each rule gives the probability that it holds.

Left, right, above and below follow from boxes. For the rest, boxes can rule a relation out but hardly prove
it: a ball in front of a bowl lies within the bowl's box too. So those rules stop short of certainty.
"""

from __future__ import annotations

import math
from collections.abc import Callable

from ...domain.assertions import DEFAULT_TOLERANCE, Relation
from ...domain.geometry import Box

Rule = Callable[[Box, Box, float], float]
"""The subject's box, the target's, and slack as a share of the target's size."""


def _ramp(value: float, zero_at: float, one_at: float) -> float:
    return min(max((value - zero_at) / (one_at - zero_at), 0.0), 1.0)


def _span_within(a0: float, a1: float, b0: float, b1: float) -> float:
    """How much two intervals share, as a part of the shorter; negative for a gap."""
    return (min(a1, b1) - max(a0, b0)) / max(min(a1 - a0, b1 - b0), 1e-9)


def _astride(rider: Box, mount: Box) -> float:
    """A rider's box starts well above the mount's, and may reach down as far."""
    height = max(mount.height, 1e-9)
    centred = _ramp(abs(rider.centre.x - mount.centre.x) / max(mount.width, 1e-9), 0.35, 0.2)
    return (
        centred
        * _ramp((mount.y0 - rider.y0) / height, 0.05, 0.2)
        * _ramp((mount.y1 - rider.y1) / height, -0.1, 0)
    )


def _towards(axis: int, sign: int) -> Rule:
    """GenEval's position rule, with its threshold of 0.5 in the undecided band, or a box that lies clear."""

    def rule(subject: Box, target: Box, slack: float) -> float:
        offset = [s - t for s, t in zip(subject.centre, target.centre, strict=True)]
        extent = (subject.width + target.width, subject.height + target.height)[axis]
        margin = max(0.1 - (slack - DEFAULT_TOLERANCE), 0.0) * extent
        along, distance = sign * offset[axis], math.hypot(*offset)
        if along <= 0:
            return 0.0
        # Offset the right way but short of the rule: people would say either.
        by_centres = 0.3 * _ramp(along / distance, 0.1, 0.4) + 0.7 * _ramp(
            (along - margin) / distance, 0.3, 0.55
        )
        shared = _span_within(subject[axis], subject[axis + 2], target[axis], target[axis + 2])
        clear = 0.8 * _ramp(shared, 0.8, 0.45) * _ramp(along / distance, 0.15, 0.35)
        upper, lower = (subject, target)[::-sign]
        return max(by_centres, clear, 0.8 * _astride(upper, lower) if axis else 0.0)

    return rule


def _inside(subject: Box, target: Box, slack: float) -> float:
    room = target.grown(slack)
    # What stands in an open container rises above it, but neither leaves its sides nor reaches below it.
    between_sides = _ramp(_span_within(subject.x0, subject.x1, room.x0, room.x1), 0.5, 0.85)
    reaches_in = _ramp(subject.share_within(room), 0.1, 0.4)
    above_floor = _ramp((room.y1 - subject.y1) / max(target.height, 1e-9), -0.04, 0.1)
    fits = _ramp(subject.area / max(target.area, 1e-9), 3.0, 1.2)
    # What lies beside or before a container can fall within its box, but only at the edge.
    central = _ramp(abs(subject.centre.x - target.centre.x) / max(target.width, 1e-9), 0.36, 0.2)
    enclosed = central * _ramp((target.y1 - subject.y1) / max(target.height, 1e-9), 0.02, 0.18)
    return between_sides * reaches_in * above_floor * fits * (0.2 + 0.7 * enclosed)


def _on(subject: Box, target: Box, slack: float) -> float:
    """Contact: the subject's base meets the target, from above or on its surface."""
    room, height = target.grown(slack), max(target.height, 1e-9)
    over = _ramp(_span_within(subject.x0, subject.x1, room.x0, room.x1), 0.2, 0.6)
    touches = _ramp((subject.y1 - room.y0) / height, -0.1, 0.02)
    not_beneath = _ramp((room.y1 - subject.y1) / height, -0.1, 0.15)
    on_its_face = _ramp(subject.share_within(target), 0.8, 0.95) * _ramp(
        subject.area / max(target.area, 1e-9), 0.2, 0.1
    )
    return 0.8 * over * touches * max(not_beneath, on_its_face, _astride(subject, target))


def _under(subject: Box, target: Box, slack: float) -> float:
    room = target.grown(slack)
    aligned = _ramp(_span_within(subject.x0, subject.x1, room.x0, room.x1), 0.0, 0.5)
    drop = (subject.centre.y - target.centre.y) / max(subject.height + target.height, 1e-9)
    return aligned * (0.6 * _ramp(drop, -0.1, 0.05) + 0.35 * _ramp(drop, 0.1, 0.35))


def _beside(subject: Box, target: Box, slack: float) -> float:
    level = _ramp(_span_within(subject.y0, subject.y1, target.y0, target.y1), -0.5, 0.3)
    sideways = abs(subject.centre.x - target.centre.x) / max(subject.width, target.width, 1e-9)
    gap = max(subject.x0 - target.x1, target.x0 - subject.x1) - slack * target.width
    reach = max(subject.width, subject.height, target.width, target.height, 1e-9)
    return 0.95 * level * (0.3 + 0.7 * _ramp(sideways, 0.1, 0.45)) * _ramp(gap / reach, 2.5, 0.7)


def _in_front_of(subject: Box, target: Box, slack: float) -> float:
    """On a common ground, what is nearer stands lower in the picture."""
    lower = (subject.y1 - target.y1) / max(subject.height, target.height, 1e-9) + slack - DEFAULT_TOLERANCE
    # A small thing within a larger one's box may be held up before it, and then its base says nothing.
    raised = max(subject.share_within(target) * (lower < 0), target.share_within(subject) * (lower > 0))
    return 0.5 + 0.8 * (_ramp(lower, -0.15, 0.15) - 0.5) * (1 - 0.7 * raised)


def _behind(subject: Box, target: Box, slack: float) -> float:
    return _in_front_of(target, subject, slack)


RULES: dict[Relation, Rule] = {
    "inside": _inside,
    "on": _on,
    "supported_by": _on,
    "under": _under,
    "above": _towards(1, -1),
    "below": _towards(1, 1),
    "left_of": _towards(0, -1),
    "right_of": _towards(0, 1),
    "beside": _beside,
    "behind": _behind,
    "in_front_of": _in_front_of,
}
WITHIN_SETTING: frozenset[Relation] = frozenset({"inside", "on", "supported_by", "in_front_of", "beside"})
"""Said of a place, these mean only that the subject is there: on a beach, beside the sea."""


def describe(subject: Box, target: Box) -> str:
    """Where the subject lies from the target, in words."""
    if subject.share_within(target) > 0.8:
        return "within the outline of"
    across, down = (s - t for s, t in zip(subject.centre, target.centre, strict=True))
    if abs(across) > abs(down):
        return "left of" if across < 0 else "right of"
    return "above" if down < 0 else "below"
