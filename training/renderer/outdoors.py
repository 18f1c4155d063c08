"""Grounds, marks on them, backdrops and daylight."""

from dataclasses import replace

import numpy as np

from .meshes import Mesh, box, ellipsoid, flakes, merge, polygon
from .render import Body, Sky, Sun
from .textures import KINDS, VARIANTS, Material, Rng, colour, hsv, paint, pick, shades
from .things import foliage

# Textures, then the ranges of hue, saturation and value, then the most relief in metres.
_GROUNDS = (
    (("blades", "grain"), (0.13, 0.35), (0.35, 0.85), (0.3, 0.7), 0.02),
    (("blades", "pebbles", "leaves"), (0.1, 0.3), (0.3, 0.7), (0.3, 0.7), 0.025),
    (("grain",), (0.0, 1.0), (0.0, 0.08), (0.25, 0.8), 0.002),
    (("grain", "pebbles", "cloud"), (0.04, 0.13), (0.1, 0.55), (0.45, 0.9), 0.01),
    (("bricks",), (-0.02, 0.13), (0.0, 0.6), (0.4, 0.85), 0.002),
    (("planks", "grain"), (0.03, 0.13), (0.1, 0.65), (0.35, 0.85), 0.002),
    (("grain", "cloud"), (0.0, 1.0), (0.0, 0.12), (0.75, 0.97), 0.004),
    (("grain", "cloud", "bricks", "stripes", "leaves"), (0.0, 1.0), (0.1, 0.7), (0.35, 0.85), 0.0),
)


def ground_material(rng: Rng) -> Material:
    kinds, hue, saturation, value, relief = _GROUNDS[rng.integers(len(_GROUNDS))]
    main = hsv(rng.uniform(*hue), rng.uniform(*saturation), rng.uniform(*value))
    damp = rng.uniform(0.35, 0.75) * np.array([1, rng.uniform(0.85, 1.2), rng.uniform(0.55, 0.95)])
    return Material(
        shades(rng, main, rng.uniform(0.03, 0.3)),
        pick(rng, *kinds),
        rng.lognormal(0.9, 0.45),
        contrast=rng.uniform(0.15, 0.7) ** 2 * (0.4 if value[0] > 0.7 else 1),
        mottle=rng.uniform(0, 0.2),
        stain=tuple(damp if rng.random() < 0.7 else rng.lognormal(0.3, 0.2, 3)),
        stain_above=rng.uniform(0.5, 2.2) if rng.random() < 0.25 else 9.0,
        relief_m=relief * rng.random(),
        turn=rng.uniform(0, np.pi),
    )


def ground(material: Material) -> Body:
    return Body(
        [(polygon([[x, y, 0] for x, y in 3000 * np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]])]), material)],
        casts=False,
    )


def mark(rng: Rng, at: np.ndarray, size_m: float, beneath: Material) -> Body:
    """Something flat that is no shadow: a damp patch, a mat, turf, a painted line, a road or litter."""
    material, style = ground_material(rng), rng.random()
    if rng.random() < 0.6:
        material = replace(material, colours=material.colours * rng.uniform(0.2, 0.7))
    if style < 0.4:
        turns = np.linspace(0, 2 * np.pi, 90, endpoint=False)
        waves = np.arange(2, 30)[:, None]
        wobble = (
            rng.normal(0, 0.25, waves.shape)
            / waves ** rng.uniform(0.8, 1.5)
            * np.sin(waves * turns + rng.uniform(0, 7, waves.shape))
        )
        outline = np.exp(wobble.sum(0))[:, None] * np.stack(
            [np.cos(turns), np.sin(turns) * rng.uniform(0.4, 1)], 1
        )
        if rng.random() < 0.45:
            material = replace(
                beneath,
                colours=beneath.colours * rng.uniform(0.35, 0.75) * [1, 0.92, rng.uniform(0.55, 0.85)],
            )
    elif style < 0.92:
        half = rng.uniform(0.35, 1, 2)
        if style > 0.65:
            half = np.array([rng.choice([3, 40]), rng.choice([0.04, 0.08, 0.2, 1, 3])])
            if half[1] < 0.5:
                material = paint(rng, main=colour(rng) if rng.random() < 0.5 else np.full(3, 0.85))
        outline = half * [[-1, -1], [1, -1], [1, 1], [-1, 1]]
    else:
        litter = flakes(rng, rng.normal(0, 3 * size_m, (300, 3)), size_m / 30)
        return Body(
            [
                (
                    Mesh.flat(litter.vertices * [1, 1, 0], litter.faces).placed(at + np.array([0, 0, 0.012])),
                    paint(rng),
                )
            ],
            casts=False,
        )
    flat = polygon(np.column_stack([outline, np.zeros(len(outline))]))
    return Body(
        [
            (
                flat.placed(at + np.array([0, 0, rng.uniform(0.001, 0.01)]), rng.uniform(0, np.pi), size_m),
                material,
            )
        ],
        casts=False,
    )


def wall_material(rng: Rng) -> Material:
    if rng.random() < 0.45:
        return ground_material(rng)
    colours = shades(rng, colour(rng))
    colours[2] = colour(rng) * rng.choice([0.1, 1])
    texture = pick(rng, "windows", "windows", "print", "bricks", "leaves", *KINDS)
    return Material(colours, texture, rng.lognormal(2, 0.6), rng.uniform(0.05, 0.5), rng.uniform(0, 0.2))


def structure(rng: Rng, at: np.ndarray) -> Body:
    """A wall, a building with ledges, a fence, steps or a hedge, whose front passes through `at`."""
    length, style, material = rng.uniform(4, 25), rng.random(), wall_material(rng)
    if style < 0.5:
        height, depth = rng.choice([0.2, 1, 2.5, 4, 9]), rng.uniform(0.3, 6)
        parts = [(box([0, depth / 2, height / 2], [length, depth, height]), material)]
        for _ in range(rng.integers(10) * (height > 2)):
            centre = [rng.uniform(-0.45, 0.45) * length, 0, rng.uniform(0.2, 1) * height]
            parts.append((box(centre, rng.uniform(0.1, 1.4, 3) ** 2 * [1.5, 0.7, 1]), paint(rng, 2)))
    elif style < 0.68:
        height, step, thick = rng.uniform(0.8, 2), rng.uniform(0.15, 1.5), rng.uniform(0.03, 0.1)
        posts = [
            box([x, 0, height / 2], [thick, thick, height]) for x in np.arange(-length / 2, length / 2, step)
        ]
        parts = [
            (merge(posts + [box([0, 0, height * z], [length, thick, thick]) for z in (0.4, 0.9)]), paint(rng))
        ]
    elif style < 0.78:
        parts = [
            (
                merge(
                    [
                        box([0, 2 + i * 0.35, 0.09 + i * 0.18], [length, 4, 0.18])
                        for i in range(rng.integers(1, 8))
                    ]
                ),
                material,
            )
        ]
    else:
        size = rng.uniform(0.6, 3)
        centres = rng.uniform([-length / 2, size, 0], [length / 2, 2 * size, 1.6 * size], (14, 3))
        leaves = flakes(rng, np.repeat(centres, 120, 0) + rng.normal(0, size / 2, (14 * 120, 3)), size / 9)
        parts = [(merge([leaves, *(ellipsoid(c, size * 0.75) for c in centres)]), foliage(rng, 2 * size))]
    yaw = rng.normal(0, 0.5) - np.sign(at[0]) * rng.choice([0, 0.8])
    return Body([(mesh.placed(at, yaw), finish) for mesh, finish in parts])


def skyline(rng: Rng) -> Body:
    """Far hills or woods."""
    distance, x = rng.uniform(120, 700), np.linspace(-2.5, 2.5, 400)
    ridge = np.abs(np.cumsum(rng.normal(0, 1, 400)) * 0.15 + rng.normal(0, rng.uniform(0, 0.25), 400)) + 0.5
    feet = np.stack([x * distance, np.full(400, distance), np.zeros(400)], 1)
    tops = feet + np.outer(ridge, [0, 1, 1]) * distance * rng.choice([0.006, 0.012, 0.04])
    i = np.arange(399)
    faces = np.concatenate([np.stack([i, i + 1, i + 400], 1), np.stack([i + 1, i + 401, i + 400], 1)])
    return Body([(Mesh.flat(np.concatenate([feet, tops]), faces), foliage(rng, distance / 5))], casts=False)


def daylight(rng: Rng, suns: int, floor: Material) -> tuple[list[Sun], Sky]:
    """With no suns, an overcast sky."""
    azimuth, warmth = rng.uniform(0, 2 * np.pi), rng.uniform(0, 0.25)
    softness = (
        np.exp(rng.uniform(np.log(0.004), np.log(0.035))) if rng.random() < 0.88 else rng.uniform(0.04, 0.14)
    )
    lights = []
    for _ in range(suns):
        elevation = np.radians(rng.triangular(13, 40, 78))
        tint = np.array([1 + warmth, 1, 1 - warmth]) * rng.uniform(0.8, 1.2)
        lights.append(Sun(azimuth, elevation, tint / np.sin(elevation) ** 0.7, softness))
        azimuth += rng.choice([-1, 1]) * rng.uniform(0.8, np.pi)
    blue = rng.uniform(-0.08, 0.45) if suns else rng.uniform(-0.05, 0.1)
    strength = np.exp(rng.uniform(np.log(0.07), np.log(0.85))) if suns else 1.0
    light = strength * np.array([1 - blue, 1, 1 + 1.3 * blue])
    total = light + sum(sun.colour * sun.direction[2] for sun in lights)
    glow = total.mean() * rng.uniform(0.35, 0.9)
    zenith = hsv(rng.uniform(0.56, 0.64), rng.uniform(0.3, 0.75) if suns else 0.06, 0.95)
    return lights, Sky(
        light,
        total * (0.08 + floor.colours[0]) * rng.uniform(0.4, 1),
        zenith * glow,
        np.array([0.75, 0.87, 1.0]) * glow,
        rng.uniform(0, 0.7) if suns else rng.uniform(0.5, 1),
        int(rng.integers(VARIANTS)),
        rng.uniform(300, 2500),
    )
