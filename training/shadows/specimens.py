"""One scene with each kind of fault, for the tests: `python -m training.shadows.specimens FOLDER`."""

import sys
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from ..renderer import outdoors, things
from ..renderer.camera import Camera
from ..renderer.film import develop
from ..renderer.meshes import box
from ..renderer.render import Body, Sun, render
from ..renderer.textures import Material, hsv, pick, shades

SEED = 2_000_003
CAMERA = Camera(1280, 960, 1100, 3.0, -0.27)
SUN = Sun(np.radians(290), np.radians(48), np.array([1.3, 1.25, 1.1]), 0.008)
LAYOUT = (
    (things.figure, -2.7, 7.5),
    (things.tree, -1.6, 13),
    (things.pole, 2.4, 11),
    (things.vessel, 0.2, 6),
)
"""The last is the one at fault."""


def specimen(fault: str) -> np.ndarray:
    rng = np.random.default_rng(SEED)
    floor = Material(shades(rng, hsv(0.1, 0.22, 0.72), 0.08), pick(rng, "grain"), 3.0, 0.1, 0.06)
    _, sky = outdoors.daylight(rng, 1, floor)
    bodies = [Body([(mesh.placed((x, y, 0)), paint) for mesh, paint in make(rng)]) for make, x, y in LAYOUT]
    suns = {"overcast": [], "two_lights": [SUN, replace(SUN, azimuth=np.radians(25))]}.get(fault, [SUN])
    camera, odd = CAMERA, bodies[-1]
    if fault == "direction":
        odd.suns = [replace(SUN, azimuth=np.radians(50))]
    elif fault == "length":
        odd.suns = [replace(SUN, elevation=np.radians(20))]
    elif fault == "missing":
        odd.casts = False
    elif fault == "floating":
        odd.parts = [(mesh.placed((0, 0, 0.7)), paint) for mesh, paint in odd.parts]
    elif fault in ("wall", "upward"):
        camera, suns = (
            replace(CAMERA, height_m=1.3, pitch=0.0),
            [replace(SUN, azimuth=np.radians(215), elevation=0.25)],
        )
        figure = [(mesh.placed((1.7, -1.5, 0)), paint) for mesh, paint in bodies[0].parts]
        climbing = [replace(suns[0], elevation=-0.5)] if fault == "upward" else None
        bodies = [Body([(box([0, 8.3, 10], [60, 1, 20]), floor)], casts=False), Body(figure, suns=climbing)]
    sky = replace(
        sky,
        light=np.array([0.3, 0.34, 0.42]) * (1 if suns else 3),
        zenith=np.array([0.2, 0.35, 0.8]),
        horizon=np.array([0.65, 0.75, 0.9]),
    )
    frame = render(camera, [outdoors.ground(floor), *bodies], suns, sky)
    return develop(rng, frame.radiance, (640, 480))


if __name__ == "__main__":
    for name in (
        "sound",
        "direction",
        "length",
        "missing",
        "floating",
        "two_lights",
        "overcast",
        "wall",
        "upward",
    ):
        cv2.imwrite(
            str(Path(sys.argv[1], f"{name}.jpg")), specimen(name)[..., ::-1], [cv2.IMWRITE_JPEG_QUALITY, 80]
        )
