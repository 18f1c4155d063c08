"""Walls with windows or panels, the buildings made of them, and stairs."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from .renderer import outdoors
from .renderer.meshes import Mesh, box, merge, polygon, rod
from .renderer.render import Part
from .renderer.textures import Material, Rng, colour, paint, pick, shades

FOOTING_M = 6.0
"""Walls go on below the ground, so that a sheared one still stands on it."""


@dataclass(frozen=True)
class Fault:
    """What is wrong with the first structure of a layout."""

    shear: float = 0.0
    """The slope of all its level lines."""
    fan: float = 0.0
    """The slope, either way, of each storey on its own."""

    def applied(self, parts: list[Part], way: np.ndarray, pivot: np.ndarray) -> list[Part]:
        def slide(mesh: Mesh) -> Mesh:
            rise = self.shear * ((mesh.vertices - pivot) @ way)
            return Mesh(mesh.vertices + np.outer(rise, [0, 0, 1]), mesh.faces, mesh.normals)

        return [(slide(mesh), material) for mesh, material in parts]


def moved(parts: list[Part], at: ArrayLike, yaw: float) -> list[Part]:
    return [(mesh.placed(at, yaw), material) for mesh, material in parts]


def _pane(x: float, z: float, half: np.ndarray, proud: float, arched: bool) -> Mesh:
    turns = np.linspace(0, np.pi, 7 if arched else 2)
    top = [[x + half[0] * np.cos(t), -proud, z + half[1] + half[0] * 0.6 * np.sin(t)] for t in turns]
    return polygon([[x - half[0], -proud, z - half[1]], [x + half[0], -proud, z - half[1]], *top])


def facade(rng: Rng, length: float, height: float, fault: Fault, storey_m: float = 3.1) -> list[Part]:
    """In the plane y = 0, facing -y. Its style depends on `rng` alone, not on its length."""
    # Textures are laid level in the world, so courses of brick would not follow a fault.
    textures = ("cloud", "grain") if fault != Fault() else ("cloud", "grain", "bricks", "planks")
    finish = Material(shades(rng, 0.05 + 0.9 * colour(rng)), pick(rng, *textures), 3.0, rng.uniform(0, 0.25))
    trim, glass = paint(rng, main=colour(rng)), paint(rng, main=colour(rng) * (0.12 if storey_m > 2 else 0.7))
    storey, bay = storey_m * rng.uniform(0.85, 1.25), storey_m * rng.uniform(0.55, 1.3)
    half = np.array([bay * rng.uniform(0.2, 0.44), storey * rng.uniform(0.2, 0.36)])
    framed, banded, arched, balconies, barred = rng.random(5) < (0.6, 0.5, 0.12, 0.15, 0.4)
    missing, tilts = rng.choice([0, 0, 0.25]), rng.permutation(np.linspace(-1, 1, 3)) * fault.fan
    bays = max(int(length / bay), 1)
    panes, trims = [], []
    for floor in range(int(height / storey)):
        z, row, frames = (floor + 0.55) * storey, [], []
        for x in (np.arange(bays) - (bays - 1) / 2) * bay:
            if rng.random() >= missing:
                row.append(_pane(x, z, half, 0.03, arched))
                frames += [_pane(x, z, half + 0.035 * storey, 0.015, arched)] * int(framed)
                frames += [_pane(x, z, half * [0.06, 1], 0.04, False)] * int(barred)
                frames += [
                    box([x, -0.1 * storey, z - half[1]], np.array([0.8 * bay, 0.2 * storey, 0.3]))
                ] * int(balconies)
        frames += [box([0, 0, z + 0.45 * storey], [length, 0.1, 0.05 * storey])] * int(banded)
        tilt = np.array([[1, 0, tilts[floor % 3]], [0, 1, 0], [0, 0, 1]])
        for kept, meshes in ((panes, row), (trims, frames)):
            kept += [replace(mesh, vertices=mesh.vertices @ tilt) for mesh in meshes]
    top = height + FOOTING_M * (storey_m < 2)
    wall = polygon(
        [[a * length / 2, 0, z] for a, z in ((-1, -FOOTING_M), (1, -FOOTING_M), (1, top), (-1, top))]
    )
    return [(wall, finish)] + [
        (merge(meshes), look) for meshes, look in ((panes, glass), (trims, trim)) if meshes
    ]


def building(rng: Rng, length: float, depth: float, fault: Fault, sides: tuple[int, ...]) -> list[Part]:
    """Centred on the origin. Side 0 faces -y, and each next one is a quarter turn on."""
    height, style = 3.3 * rng.integers(2, 7) + 0.5, rng.integers(2**32)
    parts = []
    for side in sides:
        across, out = (depth, length) if side % 2 else (length, depth)
        wall = moved(facade(np.random.default_rng(style), across, height, fault), [0, -out / 2, 0], 0)
        parts += moved(wall, [0, 0, 0], side * np.pi / 2)
    core = box([0, 0, (height - FOOTING_M) / 2], [length - 0.05, depth - 0.05, height + FOOTING_M])
    rise, taper = (rng.uniform(2, 5), rng.uniform(0, 0.5)) if rng.random() < 0.5 else (0.3, 1.0)
    roof = box([0, 0, height + rise / 2], [length + 0.5, depth + 0.5, rise], taper)
    if taper < 0.25:
        roof.vertices[1::2, 0] = roof.vertices[::2, 0]
    return [*parts, (core, parts[0][1]), (roof, outdoors.ground_material(rng))]


def stairs(rng: Rng) -> list[Part]:
    count, tread, riser = rng.integers(6, 18), rng.uniform(0.28, 0.6), 0.17
    steps = [box([i * tread, 0, (i + 1) * riser / 2], [tread, 2.4, (i + 1) * riser]) for i in range(count)]
    rails = []
    for y in (-1.15, 1.15):
        rails += [box([i * tread, y, (i + 1) * riser + 0.5], [0.05, 0.05, 1]) for i in range(count)]
        for z in np.linspace(1, 0.3, rng.integers(1, 4)):
            rails.append(rod([0, y, riser + z], [(count - 1) * tread, y, count * riser + z], 0.03))
    return [(merge(steps), paint(rng)), (merge(rails), paint(rng))]
