"""Clips made from a still picture: a moving camera, and what hides a subject in real footage."""

import cv2
import numpy as np
from PIL import Image

GENERATED_CLIP = "embedded/images/text_to_video_wan.webp"
"""The data's one clip from a video generator: a running fox, by Wan."""


def still(path, long_side):
    image = Image.open(path).convert("RGB")
    scale = long_side / max(image.size)
    return np.asarray(image.resize([round(side * scale / 2) * 2 for side in image.size]))


def filmed(pixels, count, rng, *, reach=0.04):
    """A zoom with a pan and a shaky hand, which never cuts off more than `reach` of a side."""
    height, width = pixels.shape[:2]
    zooms = np.linspace(*rng.permutation([1 + reach / 4, 1 + reach]), count)
    path = np.linspace(rng.uniform(-1, 1, 2), rng.uniform(-1, 1, 2), count) + rng.normal(0, 0.05, (count, 2))
    frames = []
    for zoom, place in zip(zooms, path.clip(-1, 1), strict=True):
        x, y = (1 - zoom) * (1 + place) / 2 * (width, height)
        frames.append(cv2.warpAffine(pixels, np.array([[zoom, 0, x], [0, zoom, y]]), (width, height)))
    return frames


def occluded(frames, rng):
    """Something dark and out of focus, a third of the picture wide, crosses in half of the clip's time."""
    height, width = frames[0].shape[:2]
    start, length = rng.integers(len(frames) // 2), len(frames) // 2
    columns, colour = np.arange(width) / width, rng.integers(20, 90, 3)
    shown = list(frames)
    for step, centre in enumerate(np.linspace(-0.2, 1.2, length)):
        cover = np.tile(np.clip((0.19 - abs(columns - centre)) * 25, 0, 1).astype(np.float32), (height, 1))
        passing = np.full_like(frames[0], colour)
        shown[start + step] = cv2.blendLinear(frames[start + step], passing, 1 - cover, cover)
    return shown


def blurred(frames, rng):
    """The focus drifts away and back in a third of the clip's time."""
    start, length = rng.integers(len(frames) * 2 // 3), len(frames) // 3
    shown = list(frames)
    for step in range(length):
        sigma = 0.1 + np.sin(np.pi * step / length) * max(frames[0].shape) / 100
        shown[start + step] = cv2.GaussianBlur(frames[start + step], (0, 0), sigma)
    return shown


def left(frames, rng):
    """The camera swings off the scene, stays away for a quarter of the clip's time, and comes back."""
    height, width = frames[0].shape[:2]
    ground = cv2.resize(cv2.resize(frames[0], (4, 4), interpolation=cv2.INTER_AREA), (width, height))
    times = np.linspace(0, 1, len(frames)) - rng.uniform(0.3, 0.7)
    offsets = (np.clip((0.25 - abs(times)) * 8, 0, 1) * width).astype(int)
    return [np.hstack([f, ground])[:, x : x + width] for f, x in zip(frames, offsets, strict=True)]


HAPPENINGS = {"plain": lambda frames, rng: frames, "occluded": occluded, "blurred": blurred, "left": left}
