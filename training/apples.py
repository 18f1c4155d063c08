"""Render examples/apples.jpg: `python -m training.apples examples/apples.jpg`. Needs the `train` extra."""

import sys

import cv2
import numpy as np
from PIL import Image

from .renderer.camera import Camera
from .renderer.meshes import lathe, polygon, rod
from .renderer.render import Body, Sky, Sun, render
from .renderer.textures import Material, pick

SIZE = 720, 480
PLACES = ((150, 190), (350, 160), (560, 195), (165, 385), (375, 350), (575, 400))
"""Where each apple stands, in pixels."""


def apple(rng: np.random.Generator, at: np.ndarray) -> Body:
    radius, angle = rng.uniform(0.37, 0.42), np.linspace(0, np.pi, 60)
    dimples = 0.2 * np.exp(-((angle / 0.4) ** 2)) - 0.4 * np.exp(-(((np.pi - angle) / 0.36) ** 2))
    outline = np.sin(angle) * (1 - 0.13 * np.cos(angle)), 0.88 - 0.97 * np.cos(angle) + dimples
    skin = np.array([[0.42, 0.012, 0.02], [0.5, 0.045, 0.025], [0.55, 0.1, 0.04]])
    stalk = rod((0, 0, 1.4), (*rng.normal(0, 0.1, 2), 2.1), 0.03, 0.045)
    parts = [
        (lathe(*outline, sides=64), Material(skin, pick(rng, "cloud"), 2.0, 0.1, 0.1, gloss=0.9)),
        (stalk, Material(np.tile([0.1, 0.05, 0.02], (3, 1)))),
    ]
    return Body([(mesh.placed(at, scale=radius), material) for mesh, material in parts])


def main(path: str) -> None:
    rng = np.random.default_rng(1)
    camera = Camera(2 * SIZE[0], 2 * SIZE[1], focal_px=2300, height_m=4.6, pitch=-0.68)
    sand = np.array([[0.56, 0.46, 0.32], [0.5, 0.39, 0.25], [0.4, 0.3, 0.2]])
    ground = polygon([(-20, 1, 0), (20, 1, 0), (20, 40, 0), (-20, 40, 0)])
    bodies = [Body([(ground, Material(sand, pick(rng, "grain"), 2.5, 0.07, 0.03))], casts=False)]
    bodies += [apple(rng, camera.ground_at(2 * x, 2 * y)) for x, y in PLACES]
    light = np.array([0.5, 0.52, 0.56])
    sun = Sun(-2.0, 0.95, np.array([0.95, 0.9, 0.8]), softness=0.1)
    radiance = render(camera, bodies, [sun], Sky(light, 0.6 * light, light, light)).radiance
    pixels = cv2.resize(radiance, SIZE, interpolation=cv2.INTER_AREA).clip(0, 1) ** (1 / 2.2)
    Image.fromarray((255 * pixels).round().astype(np.uint8)).save(path, quality=88)


if __name__ == "__main__":
    main(sys.argv[1])
