"""Balls on textured ground, a detector that really finds them, and inpainters simple enough to predict."""

import cv2
import numpy as np
from PIL import Image, ImageDraw

from forge_vss_verifier_suite import Box, Claims, Detection, make_request

WIDTH, HEIGHT, RADIUS = 384, 256, 26
PLACES = ((70, 80), (190, 165), (305, 85))
RED, BLUE, SAND = (215, 30, 30), (30, 50, 215), (190, 175, 135)


class BallDetector:
    """Takes every red or blue blob for a ball, and every black one for a box."""

    name = "balls"

    def knows(self, noun):
        return noun in ("ball", "box")

    def detect(self, pixels, nouns):
        red, green, blue = pixels.astype(int).transpose(2, 0, 1)
        kinds = {"ball": np.maximum(red, blue) - green > 100, "box": pixels.max(axis=2) < 45}
        return [
            Detection(noun, Box(x, y, x + width, y + height), 0.999)
            for noun, mask in kinds.items()
            for x, y, width, height, area in cv2.connectedComponentsWithStats(mask.view(np.uint8))[2][
                1:
            ].tolist()
            if area > 200
        ]


def ground(width=WIDTH, height=HEIGHT, seed=0):
    noise = cv2.GaussianBlur(np.random.default_rng(seed).normal(0, 22, (height, width)), (0, 0), 1)
    return (SAND + (noise + np.linspace(12, -12, width))[..., None]).clip(0, 255).astype(np.uint8)


def disc(centre, radius=RADIUS):
    return cv2.circle(np.zeros((HEIGHT, WIDTH), np.uint8), centre, radius, 1, -1) > 0


def shadow_of(centre):
    middle = centre[0] + RADIUS // 2, centre[1] + RADIUS - 4
    return cv2.ellipse(np.zeros((HEIGHT, WIDTH), np.uint8), middle, (RADIUS + 4, 11), 0, 0, 360, 1, -1) > 0


def balls(places=PLACES):
    pixels = ground()
    for centre in places:
        pixels[shadow_of(centre)] = 0.6 * pixels[shadow_of(centre)]
    for centre in places:
        pixels[disc(centre)] = RED
    return pixels


def asking(counts=None, relations=None):
    return make_request(Claims.from_arguments(counts, relations), verifiers=["count_containment"])


def bare_ground(image, mask, prompt):
    """Erases perfectly, and repaints the whole picture at another size while it is at it."""
    return Image.fromarray(ground(*image.size)).resize((2 * image.width, 2 * image.height))


def grey(image, mask, prompt):
    return Image.new("RGB", image.size, (128, 128, 128))


def painter(image, mask, prompt):
    """Paints bare ground, and on it the ball that the prompt asks for."""
    made = Image.fromarray(ground(*image.size))
    if "ball" in prompt:
        ImageDraw.Draw(made).ellipse(Box(*mask.getbbox()).grown(-0.08), BLUE if "blue" in prompt else RED)
    return made
