"""Things that stand on the ground at the origin, each drawn afresh from a wide family of shapes."""

from collections.abc import Callable

import numpy as np

from .meshes import Mesh, box, ellipsoid, flakes, lathe, merge, rod
from .render import Part
from .textures import Material, Rng, hsv, paint, pick, shades


def _limb(points: list[np.ndarray], radii: list[float]) -> Mesh:
    joints = [ellipsoid(point, radius) for point, radius in zip(points[:-1], radii, strict=False)]
    return merge(joints + [rod(*points[i : i + 2], *radii[i : i + 2]) for i in range(len(points) - 1)])


def _wood(rng: Rng) -> Material:
    main = hsv(rng.uniform(0.04, 0.11), rng.uniform(0.2, 0.7), rng.uniform(0.25, 0.8))
    return Material(
        shades(rng, main), pick(rng, "planks", "grain"), rng.uniform(0.7, 2), rng.uniform(0.1, 0.3)
    )


def foliage(rng: Rng, tile_m: float = 2.0) -> Material:
    main = hsv(rng.uniform(0.15, 0.38), rng.uniform(0.35, 0.8), rng.uniform(0.22, 0.6))
    texture = pick(rng, "pebbles", "leaves", "grain")
    return Material(shades(rng, main, 0.35), texture, tile_m * rng.uniform(0.5, 2), rng.uniform(0.1, 0.6))


def figure(rng: Rng) -> list[Part]:
    lively, build = rng.choice([0.15, 0.5, 1.0]), rng.uniform(0.85, 1.45)
    skin = paint(rng, main=hsv(0.06, rng.uniform(0.25, 0.55), rng.uniform(0.35, 0.95)))
    shirt, trousers, shoes = paint(rng, 0.8), paint(rng, 0.8), paint(rng)
    hip = np.array([0, 0, 0.92 - 0.2 * lively * rng.random()])
    neck = hip + np.array([rng.normal(0, 0.08) * lively, rng.uniform(0, 0.3) * lively, 0.56])
    head = neck + np.array([0, 0.02, 0.15])
    parts = [
        (ellipsoid(hip + (neck - hip) * t, np.array([w * build, 0.12 * build, 0.2])), shirt)
        for t, w in ((0.15, 0.17), (0.45, 0.16), (0.7, 0.19))
    ]
    size = rng.uniform(0.095, 0.135)
    parts += [
        (ellipsoid(head, [size * 0.9, size, size * 1.15]), skin),
        (rod(neck - [0, 0, 0.1], head, 0.05), skin),
    ]
    parts.append(
        (
            ellipsoid(head + np.array([0, -0.02, 0.05]), [size, size * rng.uniform(1, 1.4), size * 0.85]),
            paint(rng),
        )
    )
    stride, bare = rng.normal(0, 0.3) * lively, rng.random(2) < 0.35
    for side in (-1, 1):
        top = hip + np.array([side * 0.09, 0, 0])
        foot = np.array([side * (0.1 + 0.3 * lively * rng.random()), side * stride, 0.05])
        knee = (top + foot) / 2 + [0, 0.2 * lively * rng.random(), 0]
        parts.append((_limb([top, knee], [0.09 * build, 0.065 * build]), trousers))
        parts.append((_limb([knee, foot], [0.062 * build, 0.045]), skin if bare[0] else trousers))
        parts.append((ellipsoid(foot + np.array([0, 0.05, 0]), [0.055, 0.13, 0.05]), shoes))
        arm = [neck + np.array([side * 0.19 * build, 0, -0.09])]
        for _ in range(2):
            way = np.array([side * 0.2, 0.05, -1]) + rng.normal(0, 0.9, 3) * lively
            arm.append(arm[-1] + 0.3 * way / np.linalg.norm(way))
        parts.append((_limb(arm[:2], [0.055 * build, 0.045 * build]), shirt))
        parts.append((_limb(arm[1:], [0.043 * build, 0.035]), skin if bare[1] else shirt))
    if rng.random() < 0.15:
        parts.append(
            (rod(hip + np.array([0, 0, 0.1]), [0, 0, rng.uniform(0.2, 0.6)], 0.17 * build, 0.3), trousers)
        )
    if rng.random() < 0.25:
        parts.append((box(neck - [0, 0.2, 0.3], [0.3, 0.18, 0.4]), paint(rng)))
    if rng.random() < 0.15:
        parts.append((rod(arm[-1], arm[-1] + rng.normal(0, 0.35, 3), 0.02), paint(rng)))
    return parts


def animal(rng: Rng) -> list[Part]:
    coat, leg, length, girth = paint(rng), rng.uniform(0.3, 1), rng.uniform(0.45, 0.8), rng.uniform(0.2, 0.38)
    back = leg + girth * 0.6
    head = np.array([length + rng.uniform(0.1, 0.4), 0, back + rng.uniform(-0.3, 0.8)])
    meshes = [
        ellipsoid([0, 0, back], [length * 1.15, girth, girth * 1.1]),
        rod([length * 0.7, 0, back], head, girth * 0.65, 0.1),
        ellipsoid(head + np.array([0.1, 0, 0]), [0.24, 0.11, 0.13]),
        rod([-length, 0, back], [-length - 0.3, 0, back + rng.uniform(-0.4, 0.3)], 0.05, 0.02),
    ]
    for x in (-0.7, 0.7):
        for y in (-0.5, 0.5):
            top = np.array([x * length, y * girth, back])
            knee, foot = (top * [1, 1, z] + [rng.normal(0, 0.1), 0, 0] for z in (0.45, 0))
            meshes.append(_limb([top, knee, foot], [girth * 0.45, girth * 0.2, girth * 0.15]))
    return [(merge(meshes), coat)]


def tree(rng: Rng) -> list[Part]:
    trunk, radius, leaves = rng.uniform(0.5, 2.4), rng.uniform(0.45, 1.2), foliage(rng)
    parts = [(rod([0, 0, 0], [0, 0, trunk + radius / 2], rng.uniform(0.06, 0.17), 0.06), _wood(rng))]
    style = rng.random()
    if style < 0.25:
        levels = trunk / 2 + np.arange(rng.integers(1, 5)) * radius * 0.6
        tiers = [
            rod([0, 0, z], [0, 0, z + radius * 1.8], radius * 0.8**i, 0.01) for i, z in enumerate(levels)
        ]
        return [*parts, (merge(tiers), leaves)]
    centres = rng.normal(0, radius * 0.35, (rng.integers(2, 9), 3))
    centres += np.array([0, 0, trunk + radius / 2]) - centres.mean(0)
    if style < 0.65:
        return [*parts, (merge([ellipsoid(c, radius * rng.uniform(0.4, 0.75)) for c in centres]), leaves)]
    parts.append((merge([rod([0, 0, trunk * 0.7], c, 0.05, 0.015) for c in centres]), parts[0][1]))
    spread = np.repeat(centres, rng.integers(20, 150), 0)
    return [*parts, (flakes(rng, spread + rng.normal(0, radius * 0.22, spread.shape), 0.07), leaves)]


def pole(rng: Rng) -> list[Part]:
    height, radius, metal = rng.uniform(1.4, 3.2), rng.uniform(0.025, 0.09), paint(rng, 2)
    parts = [(rod([0, 0, 0], [0, 0, height], radius, radius * rng.uniform(0.6, 1)), metal)]
    if rng.random() < 0.6:
        parts.append((rod([0, 0, 0], [0, 0, rng.uniform(0.04, 0.4)], radius * rng.uniform(1.5, 3)), metal))
    top, size = np.array([0, 0, height]), rng.uniform(0.1, 0.28)
    heads = [
        ellipsoid(top, size),
        ellipsoid(top, size * rng.uniform(0.6, 1.2, 3)),
        box(top, [size * 3, 0.04, size * rng.uniform(1, 3)]),
        box(top, [size * 1.2, size * 1.2, size * 2], rng.uniform(0.6, 1.5)),
        rod(top - [0, 0.02, 0], top + np.array([0, 0.02, 0]), size * 1.4),
        rod(top - [0, 0, 0.3], top + np.array([0, 0, 0.05]), size * 4.5, 0.02),
        rod(top, top + np.array([size * 3, 0, 0.1]), radius),
        ellipsoid(top, radius),
    ]
    return [*parts, (heads[rng.integers(len(heads))], paint(rng))]


def vessel(rng: Rng) -> list[Part]:
    """Bollards, barrels, bottles, vases, cones and hydrants."""
    height = rng.uniform(0.6, 1.5)
    radius, knots = height * np.exp(rng.uniform(-2.5, -0.6)), rng.integers(2, 7)
    profile = radius * rng.lognormal(0, rng.choice([0.02, 0.25, 0.4]), knots)
    if rng.random() < 0.2:
        profile = np.linspace(radius * 1.3, radius * 0.15, knots)
    heights, sides = np.linspace(0, height, knots), int(rng.choice([4, 6, 16, 16, 16, 16]))
    end = height + profile[-1] * rng.choice([0, 0.5, -0.7])
    parts = [
        (
            lathe(
                [*profile, profile[-1], profile[-1] * 0.8, 0],
                [*heights, height, max(end, height), end],
                sides,
            ),
            paint(rng),
        )
    ]
    for z in rng.uniform(0, 0.9 * height, rng.integers(3)):
        parts.append((rod([0, 0, z], [0, 0, z + 0.08], np.interp(z, heights, profile) * 1.06), paint(rng)))
    return parts


def crate(rng: Rng) -> list[Part]:
    size, material = (
        rng.uniform([0.4, 0.3, 0.35], [1, 0.9, 1.3]),
        _wood(rng) if rng.random() < 0.4 else paint(rng),
    )
    parts = [(box([0, 0, size[2] / 2], size, rng.choice([1, 1, 1, 0.8, 1.15, 0.1])), material)]
    if rng.random() < 0.4:
        posts = [box(size * [x, y, 0.5], [0.08, 0.08, size[2]]) for x in (-0.48, 0.48) for y in (-0.48, 0.48)]
        rims = [box([0, 0, z * size[2]], size * [1.05, 1.05, 0.1]) for z in (0.05, 0.94)]
        parts.append((merge(posts + rims), _wood(rng) if rng.random() < 0.5 else paint(rng)))
    elif rng.random() < 0.3:
        parts.append((box([0, 0, size[2] * 1.3], size * 0.6).placed(yaw=rng.random()), paint(rng)))
    return parts


def furniture(rng: Rng) -> list[Part]:
    """Tables, stools, chairs and benches."""
    x, y, z = rng.uniform([0.22, 0.2, 0.42], [0.75, 0.45, 1.0])
    material, thick = _wood(rng) if rng.random() < 0.5 else paint(rng), rng.uniform(0.03, 0.09)
    legs = [box([a * x, b * y, z / 2], [thick, thick, z]) for a in (-0.85, 0.85) for b in (-0.85, 0.85)]
    top = (
        box([0, 0, z], [2 * x, 2 * y, 0.06])
        if rng.random() < 0.8
        else rod([0, 0, z], [0, 0, z + 0.05], np.hypot(x, y))
    )
    if rng.random() < 0.35:
        legs += [box([a * x, 0.85 * y, z + 0.25], [thick, thick, 0.5]) for a in (-0.85, 0.85)]
        legs += [box([0, 0.85 * y, z + h], [2 * x, 0.04, rng.uniform(0.08, 0.2)]) for h in (0.22, 0.42)]
    return [(merge(legs), material), (top, material if rng.random() < 0.7 else paint(rng))]


def vehicle(rng: Rng) -> list[Part]:
    rubber, shell = paint(rng, main=np.full(3, 0.02)), paint(rng, 4)
    if rng.random() < 0.4:
        thick, turns = rng.uniform(0.02, 0.07), np.linspace(0, 2 * np.pi, 11)
        rims = [
            np.stack([x + 0.3 * np.cos(turns), 0 * turns, 0.33 + 0.3 * np.sin(turns)], 1)
            for x in (-0.55, 0.55)
        ]
        hubs = np.array([[-0.55, 0, 0.33], [-0.2, 0, 0.9], [0, 0, 0.3], [0.4, 0, 1], [0.55, 0, 0.33]])
        return [
            (merge([rod(*rim[i : i + 2], thick) for rim in rims for i in range(10)]), rubber),
            (
                merge(
                    [rod(*hubs[i : i + 2], thick) for i in range(4)]
                    + [rod([0.4, -0.3, 1], [0.4, 0.3, 1], 0.02)]
                ),
                shell,
            ),
            (ellipsoid([-0.1, 0, 0.75], np.array([7, 3, 3]) * thick), paint(rng)),
        ]
    length, cabin = rng.uniform(2.5, 4.4), rng.uniform(0.4, 0.9)
    wheels = [
        rod([x * length, y * 0.6, 0.32], [x * length, y * 0.85, 0.32], 0.32)
        for x in (-0.3, 0.3)
        for y in (-1, 1)
    ]
    return [
        (
            merge(
                [
                    box([0, 0, 0.58], [length, 1.6, 0.6], 0.94),
                    box([-0.2, 0, 0.9 + cabin], [length * 0.45, 1.15, 0.06]),
                ]
            ),
            shell,
        ),
        (
            box([-0.2, 0, 0.88 + cabin / 2], [length * 0.6, 1.5, cabin], 0.75),
            paint(rng, main=np.array([0.03, 0.04, 0.05])),
        ),
        (merge(wheels), rubber),
    ]


def boulder(rng: Rng) -> list[Part]:
    """Balls, rocks and bushes."""
    radius, style = rng.uniform(0.25, 0.6), rng.random()
    if style < 0.4:
        return [(ellipsoid([0, 0, radius], radius), paint(rng))]
    lump = ellipsoid([0, 0, radius * 0.6], radius * rng.uniform(0.7, 1.3, 3))
    points = lump.vertices + radius * 0.13 * np.sin(lump.vertices @ rng.normal(0, 5 / radius, (3, 3)))
    if style < 0.75:
        return [(Mesh.flat(points, lump.faces), paint(rng))]
    leaves = flakes(
        rng, np.repeat(points, 5, 0) + rng.normal(0, radius / 8, (5 * len(points), 3)), radius / 10
    )
    return [(merge([lump, leaves]), foliage(rng))]


def gadget(rng: Rng) -> list[Part]:
    """A jumble of primitives, for all that has no family of its own."""
    size, materials = rng.uniform([0.2, 0.2, 0.2], [1, 0.7, 1.1]), [paint(rng) for _ in range(3)]
    parts = []
    for index in range(rng.integers(2, 12)):
        extent = size * rng.uniform(0.15, 1, 3) if index else size
        centre = size * rng.uniform([-0.5, -0.5, 0.2], [0.5, 0.5, 1.1]) if index else size * [0, 0, 0.5]
        half = np.eye(3)[rng.integers(3)] * extent / 2
        shapes = (
            box(centre, extent),
            ellipsoid(centre, extent / 2),
            rod(centre - half, centre + half, extent.min() / 2),
        )
        parts.append((shapes[rng.integers(3)], materials[rng.choice([0, 0, 1, 2])]))
    return parts


THINGS: dict[Callable[[Rng], list[Part]], float] = {
    figure: 5,
    animal: 1.2,
    tree: 2,
    pole: 2.2,
    vessel: 2.2,
    crate: 1.6,
    furniture: 1.6,
    vehicle: 0.9,
    boulder: 1,
    gadget: 1.2,
}
"""Each family, with how often it is drawn."""


def thing(rng: Rng, families: dict[Callable[[Rng], list[Part]], float] = THINGS) -> list[Part]:
    weights = np.array(list(families.values()))
    return list(families)[rng.choice(len(weights), p=weights / weights.sum())](rng)
