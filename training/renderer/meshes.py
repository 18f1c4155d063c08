"""Triangle meshes and the primitives that everything is built from."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import ArrayLike


@dataclass(frozen=True)
class Mesh:
    vertices: np.ndarray
    faces: np.ndarray
    normals: np.ndarray
    """Of each vertex, of any length. All zero for flat shading."""

    @classmethod
    def flat(cls, vertices: ArrayLike, faces: ArrayLike) -> Mesh:
        points = np.asarray(vertices, float)
        return cls(points, np.asarray(faces, np.int64), np.zeros_like(points))

    def placed(self, at: ArrayLike = (0, 0, 0), yaw: float = 0.0, scale: float = 1.0) -> Mesh:
        """Scaled and turned about the origin, then moved."""
        c, s = np.cos(yaw), np.sin(yaw)
        turn = np.array([[c, s, 0], [-s, c, 0], [0, 0, 1]])
        return Mesh(self.vertices @ (turn * scale) + at, self.faces, self.normals @ turn)


def merge(meshes: Sequence[Mesh]) -> Mesh:
    starts = np.cumsum([0] + [len(m.vertices) for m in meshes[:-1]])
    return Mesh(
        np.concatenate([m.vertices for m in meshes]),
        np.concatenate([m.faces + start for m, start in zip(meshes, starts, strict=True)]),
        np.concatenate([m.normals for m in meshes]),
    )


def polygon(points: ArrayLike) -> Mesh:
    """A flat polygon, all of whose outline is visible from its centre."""
    outline = np.asarray(points, float)
    n = len(outline)
    return Mesh.flat([*outline, outline.mean(0)], [(i, (i + 1) % n, n) for i in range(n)])


_CORNERS = np.array([[x, y, z] for x in (-0.5, 0.5) for y in (-0.5, 0.5) for z in (-0.5, 0.5)])
_SIDES = ((0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3))
_BOX_FACES = np.array([face for a, b, c, d in _SIDES for face in ((a, b, c), (a, c, d))])


def box(centre: ArrayLike, size: ArrayLike, taper: float = 1.0) -> Mesh:
    """`taper` is the top's size over the bottom's."""
    corners = _CORNERS * size
    corners[1::2, :2] *= taper
    return Mesh.flat(corners + centre, _BOX_FACES)


@cache
def _grid_faces(rings: int, sides: int) -> np.ndarray:
    a = np.arange((rings - 1) * sides)
    b = a - a % sides + (a + 1) % sides
    return np.concatenate([np.stack([a, b, a + sides], 1), np.stack([b, b + sides, a + sides], 1)])


def lathe(radii: ArrayLike, heights: ArrayLike, sides: int = 14) -> Mesh:
    """A solid of revolution about the z axis. With six sides or fewer it is faceted."""
    r, z = np.asarray(radii, float)[:, None], np.asarray(heights, float)[:, None]
    angles = np.arange(sides) * 2 * np.pi / sides
    around, up = np.stack([np.cos(angles), np.sin(angles), 0 * angles], 1), np.array([0, 0, 1.0])
    vertices = r[..., None] * around + z[..., None] * up
    dr, dz = (np.diff(v, axis=0, prepend=v[:1]) + np.diff(v, axis=0, append=v[-1:]) for v in (r, z))
    normals = (dz[..., None] * around - dr[..., None] * up) / (np.hypot(dr, dz)[..., None] + 1e-9)
    return Mesh(vertices.reshape(-1, 3), _grid_faces(len(r), sides), normals.reshape(-1, 3) * (sides > 6))


_LATITUDES = np.linspace(0, np.pi, 9)
_SPHERE = lathe(np.sin(_LATITUDES), -np.cos(_LATITUDES))
_TUBE = lathe([0, 1, 1, 1, 1, 0], [0, 0, 0, 1, 1, 1], 12)


def ellipsoid(centre: ArrayLike, radii: ArrayLike) -> Mesh:
    return Mesh(_SPHERE.vertices * radii + centre, _SPHERE.faces, _SPHERE.normals / radii * np.mean(radii))


def rod(start: ArrayLike, end: ArrayLike, radius: float, end_radius: float | None = None) -> Mesh:
    """A closed cylinder or cone."""
    axis = np.subtract(end, start, dtype=float)
    length = float(np.linalg.norm(axis)) + 1e-9
    x, y, z = axis / length if axis[2] > -0.9999 * length else (0.0, 0.02, -0.9998)
    k = 1 / (1 + z)
    frame = np.array([[1 - k * x * x, -k * x * y, -x], [-k * x * y, 1 - k * y * y, -y], [x, y, z]])
    points = _TUBE.vertices.copy()
    points[:, :2] *= radius + points[:, 2:] * ((radius if end_radius is None else end_radius) - radius)
    points[:, 2] *= length
    return Mesh(points @ frame + start, _TUBE.faces, _TUBE.normals @ frame)


def flakes(rng: np.random.Generator, centres: np.ndarray, size: float) -> Mesh:
    """One randomly turned triangle at each centre: leaves, litter."""
    corners = centres[:, None] + rng.normal(0, size, (len(centres), 3, 3))
    return Mesh.flat(corners.reshape(-1, 3), np.arange(3 * len(centres)).reshape(-1, 3))
