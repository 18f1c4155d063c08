"""One labelled scene for each seed.

Some scenes break the laws of light on purpose, so that the networks learn to report the shadow that is drawn
and not the one that ought to be there.
"""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from ..renderer import outdoors, things
from ..renderer.camera import Camera
from ..renderer.film import develop
from ..renderer.meshes import box
from ..renderer.render import NOTHING, Body, Frame, Sky, Sun, render
from ..renderer.textures import Rng

RENDERED = (672, 504)
PICTURE = (512, 384)
LABELS = (256, 192)
WALLED_SEEDS = range(3000, 3250)
CLOSE_THINGS = things.THINGS | {things.gadget: 9, things.vessel: 5, things.tree: 0.3, things.pole: 0.5}
CANOPY = {
    things.tree: 3,
    things.figure: 4,
    things.furniture: 1,
    things.vehicle: 1,
    things.gadget: 1,
    things.pole: 1,
}


@dataclass(frozen=True)
class Placed:
    body: Body
    base: np.ndarray
    top: np.ndarray
    radius: float


@dataclass(frozen=True)
class Stage:
    camera: Camera
    suns: list[Sun]
    sky: Sky
    flats: list[Body]
    scenery: list[Body]
    objects: list[Placed]
    wall_m: float = np.inf


def _camera(rng: Rng, style: str) -> Camera:
    width, height = RENDERED
    focal, roll = (
        width * np.exp(rng.uniform(np.log(0.45), np.log(1.7))),
        rng.normal(0, rng.choice([0.01, 0.05])),
    )
    if style == "close":
        pitch = -rng.uniform(0.35, 1.35)
        return Camera(
            width, height, focal, focal / width * rng.uniform(2.5, 6) * np.sin(-pitch) + 0.6, pitch, roll * 2
        )
    horizon = rng.uniform(-0.35, 0.45) if style == "open" else rng.uniform(-0.3, 0.6)
    eye = rng.uniform(1.4, 4.5) if style == "open" else rng.lognormal(0.75, 0.4)
    return Camera(width, height, focal, eye, np.arctan((horizon - 0.5) * height / focal), roll)


def _spot(rng: Rng, camera: Camera, near: float, far: float, margin: float = 0.0) -> np.ndarray:
    """A point of the ground in view: `near` 1 is the picture's lower edge, 0 the horizon or upper edge."""
    top = max(camera.height / 2 + camera.focal_px * np.tan(camera.pitch) + 12, 0)
    for _ in range(20):
        x, y = (
            rng.uniform(margin, 1 - margin) * camera.width,
            top + rng.uniform(far, near) * (camera.height - top),
        )
        if (point := camera.ground_at(x, y)) is not None:
            return point
    return np.array([0.0, 30.0, 0.0])


def _place(rng: Rng, parts: list, at: np.ndarray, scale: float, lift: float = 0.0) -> Placed:
    extent = Body(parts).mesh.vertices * scale
    height, yaw = extent[:, 2].max(), rng.uniform(0, 2 * np.pi)
    base = at + np.array([0, 0, lift * height])
    body = Body([(mesh.placed(base, yaw, scale), material) for mesh, material in parts])
    return Placed(body, base, base + np.array([0, 0, height]), float(np.hypot(*extent[:, :2].T).max()))


def _objects(rng: Rng, camera: Camera, style: str, suns: list[Sun]) -> list[Placed]:
    count = {
        "open": rng.integers(3, 8),
        "close": rng.choice([1, 1, 2, 2, 3, 5]),
        "busy": rng.integers(2, 13),
    }[style]
    unruly, crowd = rng.random() < (0.6 if style == "open" else 0.2), style == "busy" and rng.random() < 0.4
    placed: list[Placed] = []
    for _ in range(count):
        parts = (
            things.figure(rng)
            if crowd
            else things.thing(rng, CLOSE_THINGS if style == "close" else things.THINGS)
        )
        lift = rng.uniform(0.15, 1.0) if unruly and rng.random() < 0.13 else 0.0
        new = _place(rng, parts, np.zeros(3), scale := rng.lognormal(0, 0.15), lift)
        for _ in range(12):
            at = _spot(
                rng,
                camera,
                *{"open": (0.92, 0.15, 0.06), "close": (0.85, 0.35, 0.15), "busy": (0.98, 0.08, 0)}[style],
            )
            room = 1.3 if style == "open" else 0.7
            framed = camera.project(at + new.top)[1] > (0 if style == "open" else -0.3 * camera.height)
            if framed and all(np.hypot(*(at - p.base)[:2]) > room * (new.radius + p.radius) for p in placed):
                placed.append(_place(rng, parts, at, scale, lift))
                break
        else:
            continue
        fault = rng.random() if unruly and suns else 1.0
        if fault < 0.12:
            placed[-1].body.casts = False
        elif fault < 0.4:
            turn = rng.uniform(0, 2 * np.pi) * (fault < 0.3)
            elevation = np.radians(rng.uniform(12, 60))
            placed[-1].body.suns = [replace(s, azimuth=s.azimuth + turn, elevation=elevation) for s in suns]
    return placed


def _unseen_caster(rng: Rng, camera: Camera, sun: Sun) -> Body:
    """Something out of the picture whose shadow falls into it."""
    target = _spot(rng, camera, 1.05, 0.4, 0.1)
    parts = outdoors.structure(rng, np.zeros(3)).parts if rng.random() < 0.3 else things.thing(rng, CANOPY)
    caster = _place(rng, parts, np.zeros(3), rng.lognormal(0.1, 0.3))
    at = (
        target + sun.direction * (rng.uniform(0.2, 3) + caster.top[2] / 2) / sun.direction[2] - caster.top / 2
    )
    return Body([(mesh.placed(at), material) for mesh, material in caster.body.parts], visible=False)


def _in_the_open(rng: Rng, shares: tuple[float, float, float] = (0.36, 0.26, 0.38)) -> Stage:
    style = str(rng.choice(["open", "close", "busy"], p=shares))
    camera, floor = _camera(rng, style), outdoors.ground_material(rng)
    suns, sky = outdoors.daylight(
        rng, rng.choice(3, p=[0.09, 0.73, 0.18] if style == "open" else [0.14, 0.83, 0.03]), floor
    )
    flats = [outdoors.ground(floor)]
    for _ in range(rng.integers(3 if style == "close" else 7)):
        flats.append(outdoors.mark(rng, _spot(rng, camera, 1, 0.1), rng.lognormal(-0.3, 0.4), floor))
    scenery = [outdoors.skyline(rng)] if rng.random() < 0.8 else []
    for _ in range(
        {"open": rng.random() < 0.15, "close": rng.random() < 0.3, "busy": rng.integers(1, 5)}[style] + 0
    ):
        scenery.append(outdoors.structure(rng, _spot(rng, camera, 0.3, 0.0)))
    objects = _objects(rng, camera, style, suns) if style != "close" or not suns or rng.random() > 0.2 else []
    if suns and (not objects or rng.random() < {"open": 0.05, "close": 0.25, "busy": 0.35}[style]):
        scenery += [_unseen_caster(rng, camera, suns[0]) for _ in range(rng.integers(1, 3))]
    return Stage(camera, suns, sky, flats, scenery, objects)


def _before_a_wall(rng: Rng) -> Stage:
    """Shadows that climb a wall, some of them from a light below the ground."""
    floor, wall_m = outdoors.ground_material(rng), rng.uniform(6, 12)
    camera = Camera(*RENDERED, rng.uniform(450, 800), rng.uniform(1, 2), rng.uniform(-0.12, 0.08))
    (sun,), sky = outdoors.daylight(rng, 1, floor)
    sun = replace(sun, azimuth=np.pi + rng.uniform(-1, 1), elevation=rng.uniform(0.15, 0.8))
    objects = []
    for x in rng.choice(np.linspace(-0.4, 0.4, 5), rng.integers(1, 5), replace=False):
        at = np.array([x * wall_m, wall_m - rng.uniform(0.6, 3), 0])
        objects.append(_place(rng, things.thing(rng), at, rng.lognormal(-0.1, 0.15)))
        if rng.random() < 0.3:
            objects[-1].body.suns = [replace(sun, elevation=-rng.uniform(0.1, 0.55))]
    wall = Body([(box([0, wall_m + 0.5, 10], [200, 1, 20]), outdoors.ground_material(rng))], casts=False)
    return Stage(camera, [sun], sky, [outdoors.ground(floor)], [wall], objects, wall_m)


def _on_a_plaza(rng: Rng) -> Stage:
    """Near objects from above, each with a light of its own: what the other scenes have too few of."""
    floor, focal = outdoors.ground_material(rng), rng.uniform(300, 900)
    pitch = np.arctan(rng.uniform(-0.9, -0.12) * RENDERED[1] / focal)
    camera = Camera(*RENDERED, focal, rng.uniform(2, 5), pitch, rng.normal(0, 0.02))
    suns, sky = outdoors.daylight(rng, rng.choice([1, 2], p=[0.72, 0.28]), floor)
    objects: list[Placed] = []
    for _ in range(rng.integers(4, 8)):
        at, lift = _spot(rng, camera, 0.8, 0.25, 0.1), rng.uniform(0.15, 1) * (rng.random() < 0.2)
        new = _place(rng, things.thing(rng), at, rng.lognormal(-0.1, 0.2), lift)
        clear = all(np.hypot(*(at - p.base)[:2]) > 1.3 * (new.radius + p.radius) for p in objects)
        if clear and camera.project(new.top)[1] > 0:
            turn, elevation = rng.uniform(0, 2 * np.pi), np.radians(rng.uniform(15, 65))
            if rng.random() < 0.4:
                new.body.suns = [replace(s, azimuth=s.azimuth + turn, elevation=elevation) for s in suns]
            new.body.casts = rng.random() > 0.08
            objects.append(new)
    return Stage(camera, suns, sky, [outdoors.ground(floor)], [outdoors.skyline(rng)], objects)


def scene(seed: int) -> dict[str, np.ndarray]:
    rng = np.random.default_rng(seed)
    stage = _before_a_wall(rng) if seed in WALLED_SEEDS else _in_the_open(rng)
    setting = stage.flats + stage.scenery
    frame = render(stage.camera, setting + [p.body for p in stage.objects], stage.suns, stage.sky)
    return {
        "picture": develop(rng, frame.radiance, PICTURE),
        **_labels(frame, len(stage.flats), len(setting)),
        "points": _points(stage),
        "horizon": stage.camera.horizon * [1, 1, LABELS[0] / RENDERED[0]],
    }


def outline(seed: int) -> dict[str, np.ndarray]:
    """Labels alone, from a small render."""
    rng = np.random.default_rng(seed)
    if seed % 4:
        stage = _on_a_plaza(rng)
    else:
        stage = _before_a_wall(rng) if rng.random() < 0.05 else _in_the_open(rng, (0.75, 0.12, 0.13))
    small = replace(stage.camera, width=336, height=252, focal_px=stage.camera.focal_px / 2)
    setting = stage.flats[:1] + stage.scenery
    frame = render(small, setting + [p.body for p in stage.objects], stage.suns, stage.sky)
    return {**_labels(frame, 1, len(setting)), "points": _points(stage)}


def _labels(frame: Frame, flats: int, first_object: int) -> dict[str, np.ndarray]:
    """`maps` is cast shadow, shade, object and ground. In `ids` and `casters`, objects count from 1."""
    numbers = np.clip(np.arange(256) - first_object + 1, 0, None).astype(np.uint8)
    numbers[NOTHING] = 0
    ids, level = numbers[frame.body], frame.body < flats
    cover = frame.covers.max(0, initial=0)
    maps = cv2.merge(
        [
            cover * (ids == 0) * (1 - frame.averted),
            np.maximum(cover, frame.averted),
            np.float32(ids > 0),
            np.float32(level),
        ]
    )
    casters = np.zeros((2, *LABELS[::-1]), np.uint8)
    for small, caster in zip(casters, frame.casters, strict=False):
        small[:] = _shrink(numbers[caster] * ((ids == 0) & (frame.body != NOTHING)))
    maps = cv2.resize(cv2.blur((maps * 255).astype(np.uint8), (3, 3)), LABELS)
    return {"maps": maps, "ids": _shrink(ids), "casters": casters}


def _shrink(ids: np.ndarray) -> np.ndarray:
    """Thin things survive, at the price of growing a little."""
    return cv2.resize(
        cv2.dilate(ids, np.ones((2, 2), np.uint8)), LABELS, interpolation=cv2.INTER_NEAREST_EXACT
    )


def _points(stage: Stage) -> np.ndarray:
    """For each object: its base, its top, the ground beneath it and two shadow tips, NaN where absent."""
    points = np.full((len(stage.objects), 5, 3), np.nan)
    for row, placed in zip(points, stage.objects, strict=True):
        row[:3] = placed.base, placed.top, placed.base * [1, 1, 0]
        for index, sun in enumerate((placed.body.suns or stage.suns) if placed.body.casts else []):
            to_wall_and_ground = np.array([placed.top[1] - stage.wall_m, placed.top[2]]) / sun.direction[1:]
            row[3 + index] = placed.top - sun.direction * to_wall_and_ground[to_wall_and_ground > 0].min()
    return (stage.camera.project(points) * LABELS[0] / RENDERED[0]).astype(np.float32)
