"""Exact object-shadow pairs, seen through random cameras under random lights."""

from dataclasses import dataclass, replace

import numpy as np

from forge_vss_verifier_suite.domain.geometry import Box, Point, Size
from forge_vss_verifier_suite.domain.shadows import HorizonRange, ShadowPair, Shadows

SIZE = Size(1200, 900)


def sun(azimuth_deg, elevation_deg):
    """Homogeneous, in a world with x to the right, y ahead and z up."""
    azimuth, elevation = np.radians([azimuth_deg, elevation_deg])
    return np.array([np.sin(azimuth), np.cos(azimuth), np.tan(elevation), 0.0])


def lamp(x, y, z):
    return np.array([x, y, z, 1.0])


def around(*points, pad=8):
    (x0, y0), (x1, y1) = np.min(points, 0) - pad, np.max(points, 0) + pad
    return Box(float(x0), float(y0), float(x1), float(y1))


@dataclass
class Field:
    """Posts on level ground. Each row of `posts` is x, y and height."""

    posts: np.ndarray
    focal: float = 1000.0
    pitch: float = -0.35
    roll: float = 0.0
    eye: float = 4.0

    @classmethod
    def random(cls, rng, count=4):
        across = np.linspace(-3, 3, count) + rng.uniform(-0.4, 0.4, count)
        posts = np.column_stack([across, rng.uniform(8, 13, count), rng.uniform(1.2, 2.2, count)])
        return cls(posts, *rng.uniform([600, -0.5, -0.05, 3], [1500, -0.2, 0.05, 5]))

    def see(self, point):
        """Homogeneous pixels of a homogeneous point."""
        x, y, z = point[:3] - np.array([0, 0, self.eye]) * point[3]
        depth, down = (
            y * np.cos(self.pitch) + z * np.sin(self.pitch),
            y * np.sin(self.pitch) - z * np.cos(self.pitch),
        )
        rolled = (x + 1j * down) * np.exp(1j * self.roll) * self.focal + depth * complex(*SIZE) / 2
        return np.array([rolled.real, rolled.imag, depth])

    def pixel(self, x, y, z):
        u, v, w = self.see(lamp(x, y, z))
        return Point(float(u / w), float(v / w))

    def pair(self, index, light, *, stretch=1.0, spread=3.0, score=0.95):
        x, y, height = self.posts[index]
        towards = light[:3] - self.posts[index] * light[3]
        end = np.array([x, y]) - stretch * towards[:2] * height / towards[2]
        base, top, tip = self.pixel(x, y, 0), self.pixel(x, y, height), self.pixel(*end, 0)
        return ShadowPair(around(base, top), around(base, tip), base, top, tip, spread, score)

    def pairs(self, light, **more):
        return [self.pair(index, light, **more) for index in range(len(self.posts))]

    def shadows(self, pairs, **more):
        row = SIZE.height / 2 + self.focal * np.tan(self.pitch)
        return Shadows(tuple(pairs), horizon=HorizonRange(row - 30, row + 30), **more)


def shaken(rng, pair):
    """Each point moved to somewhere within its spread."""

    def moved(point):
        step = pair.spread_px * 0.68 * np.sqrt(rng.random()) * np.exp(2j * np.pi * rng.random())
        return Point(point.x + step.real, point.y + step.imag)

    return replace(
        pair, **{key: moved(getattr(pair, key)) for key in ("object_base", "object_top", "shadow_tip")}
    )
