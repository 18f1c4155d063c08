"""Seeded streets, squares and rooms, true or with one known fault of perspective.

    python -m training.buildings FOLDER [SCENES_OF_EACH_KIND]

writes a folder that `benchmarks.geometry` scores. The true scenes hold what a careless test mistakes for a
fault: pitched roofs, stairs with rails, hills and turned buildings.
"""

import json
import sys
from pathlib import Path

import numpy as np
from PIL import Image

from .facades import Fault, building, facade, moved, stairs
from .renderer import outdoors, things
from .renderer.camera import Camera
from .renderer.film import develop
from .renderer.meshes import box, polygon
from .renderer.render import Body, Part, Sky, render
from .renderer.textures import Rng, colour, paint

KINDS = ("perspective_consistent", "perspective_conflict", "surface_conflict", "upside_down")
SIZES = ((640, 480), (640, 480), (640, 400), (560, 560), (480, 640))
OVERSAMPLING = 1.4


def _scattered(rng: Rng, count: int, low: list[float], high: list[float], families: dict) -> list[list[Part]]:
    return [
        moved(things.thing(rng, families), rng.uniform(low, high), rng.uniform(0, 7)) for _ in range(count)
    ]


def _street(rng: Rng, fault: Fault) -> tuple[list[list[Part]], float]:
    half, first = rng.uniform(4, 10), rng.choice([-1, 1])
    hill = rng.uniform(0.03, 0.15) * (rng.random() < 0.25)
    groups = []
    for side in (first, -first):
        row, y = [], rng.uniform(0, 8)
        while y < 70:
            length = rng.uniform(9, 24)
            block = building(rng, length, 10, fault if side == first else Fault(), sides=(0, 2 - side))
            row += moved(
                block, [side * (half + 5 + rng.uniform(0, 1)), y + length / 2, hill * y], -side * np.pi / 2
            )
            y += length + rng.choice([0, 0, 4])
        groups.append(row)
    groups[0] = fault.applied(groups[0], np.array([0, 1.0, 0]), np.array([0, 20.0, 0]))
    strips = [
        (0, half - 1.8, 0.02, outdoors.ground_material(rng)),
        (0, 0.08, 0.04, paint(rng, main=np.full(3, 0.8))),
    ]
    for x, width, z, material in strips:
        corners = [[x + a * width, y, z + hill * y] for a, y in ((-1, 0), (1, 0), (1, 110), (-1, 110))]
        groups.append([(polygon(corners), material)])
    families = {things.figure: 3, things.vehicle: 2, things.tree: 2, things.pole: 2}
    groups += _scattered(rng, rng.integers(9) * (not hill), [-half, 7, 0], [half, 35, 0], families)
    return groups, rng.normal(0, 0.2)


def _square(rng: Rng, fault: Fault) -> tuple[list[list[Part]], float]:
    count, yaw, turned = rng.integers(2, 5), rng.uniform(-0.8, 0.8), rng.random() < 0.6
    distance, groups = rng.uniform(8, 11) * count + 8, []
    for index, place in enumerate(rng.permutation(count)):
        own = Fault() if index else fault
        at = np.array([(place - (count - 1) / 2) * 15, distance * rng.uniform(0.9, 1.25), 0])
        block = building(rng, rng.uniform(9, 14), rng.uniform(8, 13), own, sides=(0, 1, 3))
        turn = rng.uniform(-0.8, 0.8) if turned else yaw
        if own.shear:  # A wall that faces the camera squarely would not show it.
            turn = np.copysign(max(abs(turn), 0.45), turn) - np.arctan2(*at[:2])
        placed = moved(block, at, turn)
        groups.append(own.applied(placed, at / np.linalg.norm(at), at))
    if rng.random() < 0.5:
        groups.append(moved(stairs(rng), [rng.uniform(-6, 6), distance / 2.2, 0], rng.uniform(0, 7)))
    groups += _scattered(rng, rng.integers(7), [-10, 7, 0], [10, distance - 9, 0], things.THINGS)
    return groups, 0.0


def _room(rng: Rng, fault: Fault) -> tuple[list[list[Part]], float]:
    half, depth, height, first = (
        rng.uniform(1.5, 4),
        rng.uniform(6, 14),
        rng.uniform(2.6, 4.5),
        rng.choice([-1, 1]),
    )
    groups = [
        moved(facade(rng, depth, height, own, storey_m=1.1), [side * half, depth / 2, 0], -side * np.pi / 2)
        for side, own in ((first, fault), (-first, Fault()))
    ]
    groups[0] = fault.applied(groups[0], np.array([0, 1.0, 0]), np.array([0, depth * (fault.shear > 0), 0]))
    groups.append(moved(facade(rng, 2 * half, height, Fault(), storey_m=1.1), [0, depth, 0], 0))
    ceiling = paint(rng, main=0.6 + 0.3 * colour(rng)) if rng.random() < 0.7 else outdoors.wall_material(rng)
    lamp, size = paint(rng, main=np.full(3, 0.95)), [*rng.uniform(0.15, 1, 2), 0.1]
    lamps = [(box([0, y, height - 0.05], size), lamp) for y in np.arange(2, depth, 2.5)]
    groups.append([(box([0, depth / 2, height + 0.1], [40, 40, 0.2]), ceiling), *lamps[: rng.integers(6)]])
    families = {things.furniture: 5, things.figure: 2, things.crate: 1, things.vessel: 1}
    groups += _scattered(
        rng, rng.integers(1, 7), [0.5 - half, 3.5, 0], [half - 0.5, depth - 0.6, 0], families
    )
    return groups, rng.normal(0, 0.2)


def scene(seed: int, kind: str = KINDS[0]) -> tuple[np.ndarray, dict]:
    """RGB pixels and their labels."""
    rng = np.random.default_rng(seed)
    layout = (_street, _square, _room)[rng.choice(3, p=[0.35, 0.35, 0.3])]
    error = rng.uniform(6, 25)
    slope = np.tan(np.radians(error)) * rng.choice([-1, 1])
    fault = {"perspective_conflict": Fault(shear=slope), "surface_conflict": Fault(fan=0.09)}.get(
        kind, Fault()
    )
    groups, yaw = layout(rng, fault)

    size, indoors = SIZES[rng.integers(len(SIZES))], layout is _room
    eye = rng.uniform(1.2, 1.9) if indoors or rng.random() < 0.75 else rng.uniform(3, 16)
    pitch = rng.normal(0 if indoors else 0.1, 0.1) - (eye - 1.5) / 45
    width, height = (round(side * OVERSAMPLING) for side in size)
    camera = Camera(width, height, width * rng.uniform(0.55, 1.1), eye, pitch, rng.normal(0, 0.025))
    floor = outdoors.ground_material(rng)
    suns, sky = outdoors.daylight(rng, int(not indoors and rng.random() < 0.7), floor)
    if indoors:
        sky = Sky(sky.light, sky.light * rng.uniform(0.5, 1), sky.zenith, sky.horizon)
    bodies = [
        Body(moved(group, [0, 0, 0], yaw), casts=not indoors or k > 3) for k, group in enumerate(groups)
    ]
    frame = render(camera, [*bodies, outdoors.ground(floor), outdoors.skyline(rng)], suns, sky)
    pixels = develop(rng, frame.radiance, size)

    case = {"kind": kind, "layout": layout.__name__[1:], "verifier": "perspective_depth"}
    case |= {"violation": kind != KINDS[0], "horizon": (camera.horizon / [1, 1, OVERSAMPLING]).tolist()}
    shares = np.bincount(frame.body.ravel(), minlength=2)[:2] / frame.body.size
    if fault != Fault():
        if shares.min() < 0.03:  # A fault that is out of view is no fault.
            return scene(seed + 10**6, kind)
        y, x = np.nonzero(frame.body == 0)
        case["culprit_xyxy"] = (
            (np.array([x.min(), y.min(), x.max(), y.max()]) / OVERSAMPLING).round().tolist()
        )
        case["error_deg"] = round(error, 1) if fault.shear else None
    return (pixels[::-1, ::-1].copy() if kind == "upside_down" else pixels), case


def main(folder: str, count: str = "40") -> None:
    Path(folder).mkdir(parents=True, exist_ok=True)
    with (Path(folder) / "cases.jsonl").open("w", encoding="utf-8") as lines:
        for seed in range(int(count) * len(KINDS)):
            pixels, case = scene(seed, KINDS[seed % len(KINDS)])
            Image.fromarray(pixels).save(Path(folder) / f"{seed}.png", compress_level=1)
            print(json.dumps({"image": f"{seed}.png", **case}), file=lines)


if __name__ == "__main__":
    main(*sys.argv[1:])
