"""The lights that explain the most shadows.

Two families of lines must each meet in a point. Those from a shadow's tip through its object's base meet in
the light's foot, and test direction. Those from the tip through the object's top meet in the light itself,
and test length too.
"""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ...domain.geometry import Size
from ...domain.lines import Floats
from ...domain.shadows import LightRecord, ShadowPair, Shadows
from . import wedges
from .ground import Ground, centred, homogeneous, in_pixels
from .wedges import unit

MOST_PAIRS = 12
"""The likeliest. The work grows with the cube of their number."""
WIDEST = 0.75
"""The sine of the half-angle beyond which a wedge says too little to be tested."""
FEWEST_FOR_LAMP = 3
"""Almost any two shadows suit some lamp."""
_LAMP_HEIGHTS = np.geomspace(0.03, 30, 120)
"""From a candle on the floor to a floodlight, in steps of 6%."""
_AZIMUTHS = np.radians(np.arange(0, 360, 0.5))
_DRAWN_DIAGONALS = 3.0
"""How far from the picture's centre the region of a light is reported."""


@dataclass(frozen=True)
class Strictness:
    least_score: float
    spreads: float
    """The share of each point's spread that it is allowed."""


CLEAR = Strictness(0.8, 1.0)
"""Enough for a FAIL."""
MARGINAL = Strictness(0.6, 0.8)
"""Enough for a HOLD. From a score of 0.5 down, good generated pictures begin to be held."""
FAINT = Strictness(0.25, 1.0)
"""Enough to help place the blame, or to be measured where it points as clearer shadows do."""


@dataclass(frozen=True, eq=False)
class Lighting:
    """Its sets of shadows are indices into `pairs`."""

    shadows: Shadows
    size: Size
    declared: int
    strictness: Strictness

    @cached_property
    def pairs(self) -> tuple[ShadowPair, ...]:
        """Those that can be tested."""
        return tuple(
            pair
            for pair in self.shadows.pairs
            if pair.score >= self.strictness.least_score
            and pair.on_ground
            and 2 * pair.spread_px * self.strictness.spreads
            < WIDEST * min(math.dist(pair.object_base, end) for end in (pair.shadow_tip, pair.object_top))
        )[:MOST_PAIRS]

    @cached_property
    def points(self) -> Floats:
        """The bases, the tops and the tips: 3 x pairs x 2."""
        rows = [(pair.object_base, pair.object_top, pair.shadow_tip) for pair in self.pairs]
        return centred(np.reshape(rows, (-1, 3, 2)), self.size).swapaxes(0, 1)

    @cached_property
    def spreads(self) -> Floats:
        """Those of every point, and those of the tips along their shadows: 2 x pairs."""
        rows = [(pair.spread_px, max(pair.spread_px, pair.length_spread_px)) for pair in self.pairs]
        return np.asarray(np.reshape(rows, (-1, 2)).T * self.strictness.spreads / self.size.diagonal)

    @cached_property
    def ground(self) -> Ground:
        return Ground.beneath(self.points[0], self.shadows.horizon, self.size)

    @cached_property
    def to_feet(self) -> Floats:
        bases, _, tips = self.points
        rows = zip(tips, self.spreads[0], bases, self.spreads[0], strict=True)
        return np.array([wedges.wedge(*row) for row in rows])

    @cached_property
    def to_lights(self) -> Floats:
        bases, tops, tips = self.points
        cosines = (unit(tips - bases) * unit(tips - tops)).sum(1)
        sideways = np.hypot(self.spreads[0] * cosines, self.spreads[1] * np.sqrt(np.abs(1 - cosines**2)))
        return np.array(
            [wedges.wedge(*row) for row in zip(tips, sideways, tops, self.spreads[0], strict=True)]
        )

    @cached_property
    def suns(self) -> list[frozenset[int]]:
        """The largest sets of shadows whose directions one distant light explains."""
        feet = wedges.corners(np.concatenate([self.to_feet.reshape(-1, 3), self.ground.horizons]))
        return wedges.largest_sets(wedges.within(feet[self.ground.on_horizon(feet)], self.to_feet))

    @cached_property
    def zenith(self) -> Floats:
        """Where the objects' own axes meet, on the side of their tops."""
        bases, tops, _ = homogeneous(self.points)
        axes = np.cross(bases, tops)
        point = np.linalg.svd(axes)[2][-1]
        return np.asarray(point * np.sign((np.cross(bases, point) * axes).sum()))

    @cached_property
    def lamps(self) -> list[frozenset[int]]:
        """The largest sets whose directions and lengths one nearby light explains."""
        feet = wedges.corners(self.to_feet)
        feet = feet[self.ground.holds(feet)]
        agreeing = wedges.within(feet, self.to_feet)
        zeniths = unit(np.array([self.zenith, *(camera.zenith for camera in self.ground.cameras()[::4])]))
        rises = (zeniths[:, None] * _LAMP_HEIGHTS[:, None]).reshape(-1, 3)
        found = [np.zeros((1, len(self.pairs)), bool)]
        for members in wedges.largest_sets(agreeing):
            if len(members) > 1 and members not in self.suns:
                outline = feet[agreeing[:, list(members)].all(1)]
                tried = unit(np.concatenate([outline, outline + outline.mean(0), outline.mean(0)[None]]))
                lit = np.zeros((len(tried) * len(rises), len(self.pairs)), bool)
                lights = (tried[:, None] + rises).reshape(-1, 3)
                lit[:, list(members)] = wedges.within(lights, self.to_lights[list(members)])
                found.append(lit[lit.sum(1) > 1])
        return wedges.largest_sets(np.concatenate(found))

    @cached_property
    def agreements(self) -> list[frozenset[int]]:
        """The largest sets that one light explains: a sun if that will do, or else also a lamp."""
        if sum(map(len, wedges.best_cover(self.suns, self.declared, self.weights))) == len(self.pairs):
            return self.suns
        return self.suns + [members for members in self.lamps if len(members) >= FEWEST_FOR_LAMP]

    @cached_property
    def weights(self) -> Floats:
        return np.array([pair.score for pair in self.pairs])

    @cached_property
    def groups(self) -> list[frozenset[int]]:
        """The shadows of each declared light, by direction."""
        groups = self.cover(self.declared)
        if self.strictness is FAINT or sum(map(len, groups)) == len(self.pairs):
            return groups
        # Shadows too faint to prove a conflict can still say which side of one is in the majority.
        wider = replace(self, strictness=FAINT)
        majority = [wider.pairs[index] for group in wider.groups for index in group]
        backed = self.weights + np.array([pair in majority for pair in self.pairs])
        return wedges.best_cover(self.agreements, self.declared, backed)

    def cover(self, lights: int) -> list[frozenset[int]]:
        return wedges.best_cover(self.agreements, lights, self.weights) if self.pairs else []

    @property
    def strays(self) -> list[int]:
        """The shadows that no declared light casts, likeliest first."""
        return [index for index in range(len(self.pairs)) if not any(index in group for group in self.groups)]

    def deviation(self) -> tuple[float, float]:
        """The most degrees, in the picture, by which a shadow misses its light, and how uncertain that is."""
        bases, _, tips = self.points
        errors = np.degrees(self.spreads[0] / np.linalg.norm(bases - tips, axis=1))
        errors /= self.strictness.spreads
        around = np.column_stack([np.cos(_AZIMUTHS), np.sin(_AZIMUTHS), np.zeros_like(_AZIMUTHS)])
        extremes = self.ground.horizons
        suns = np.cross((extremes[:, None] + extremes).reshape(-1, 1, 3), around).reshape(-1, 3)
        axes = np.cross(homogeneous(bases), homogeneous(tips))
        nearest = np.full(len(self.pairs), 180.0)
        for group in self.groups:
            feet = suns if any(group <= members for members in self.suns) else wedges.corners(axes)
            ways = unit(feet[:, None, :2] - feet[:, None, 2:] * tips)
            misses = np.degrees(np.arccos((ways * unit(bases - tips)).sum(-1).clip(-1, 1)))
            nearest = np.minimum(nearest, misses[((misses / errors)[:, sorted(group)] ** 2).sum(1).argmin()])
        worst = (nearest / errors).argmax()
        return float(nearest[worst]), float(errors[worst])

    def converging(self, group: frozenset[int]) -> frozenset[int]:
        """The most of `group` whose rays meet."""
        members = sorted(group)
        edges = self.to_lights[members]
        sets = wedges.largest_sets(wedges.within(wedges.corners(edges), edges))
        return frozenset(members[i] for i in wedges.best_cover(sets, 1, self.weights[members])[0])

    def record(self, group: frozenset[int]) -> LightRecord:
        members = sorted(self.converging(group))
        edges = self.to_lights[members]
        outline = wedges.corners(edges)
        x, y, w = unit(outline[wedges.within(outline, edges).all(1)].mean(0))
        point = unit(np.append(np.array([x, y]) * self.size.diagonal + w * np.divide(self.size, 2), w))
        polygon = wedges.region(edges, -1 if w < 0 else 1, _DRAWN_DIAGONALS)
        return {
            "point": point.round(9).tolist(),
            "region_xy": in_pixels(polygon, self.size).round(1).tolist(),
            "behind_camera": bool(w < 0),
        }
