"""The sky, and how much haze lies over near and far things."""

import cv2
import numpy as np

from ...domain.bearings import Band, Haze, Sky
from ...domain.lines import Floats, Frame, Mask, Segments
from ...media.picture import Picture, Pixels
from .segments import LONG_SIDE

SKY_SIDE = 128
"""Pixels. At this size wires and noise vanish, and the sky is smooth."""
SMOOTH = 14
"""The most that the sky's level varies within three pixels."""
LEAST_SKY = 0.02
"""The share of the picture. Less is a lamp or a glint."""
NEAR, FAR = 0.4, 0.2
"""Where near things begin and far ones end, from 0 at the horizon to 1 at the picture's lower edge."""
FEWEST_EDGES = 8
"""In each band, so that one pale or dark thing does not decide."""
LEAST_GROUND = 0.15
"""In frame units below the horizon. A thinner strip has no near and far."""


def find_sky(picture: Picture) -> Sky:
    pixels = picture.scaled(SKY_SIDE)
    red, green, blue = pixels.astype(int).transpose(2, 0, 1)
    smooth = cv2.morphologyEx(pixels, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)).max(axis=2) < SMOOTH
    azure = smooth & (blue > 110) & (blue > red + 20) & (blue >= green) & (green > red)
    pale = smooth & (green > 150) & (blue > red - 25)
    above = _hanging(azure | pale)
    skyline = None
    if above.mean() >= LEAST_SKY and not above[-1].any():
        lowest = np.flatnonzero(above.sum(axis=1) >= 2).max(initial=0) + 2
        skyline = np.array([0, 1, (1 - 2 * lowest / len(above)) * Frame(picture.size).half[1]])
    return Sky(
        float(above.mean()), float((above & azure).mean()), float(_hanging(azure[::-1]).mean()), skyline
    )


def _hanging(mask: Mask) -> Mask:
    """The parts of the mask that touch its first row."""
    labels = np.asarray(cv2.connectedComponents(mask.astype(np.uint8))[1])
    return np.isin(labels, labels[0][mask[0]])


def find_haze(picture: Picture, segments: Segments, horizon: Floats) -> Haze | None:
    """Upright edges are compared, not the ground: snow and sand are pale and flat without any haze."""
    frame = Frame(picture.size)
    upright = segments[(np.abs(segments.directions[:, 1]) > 0.9) & (segments.lengths > 0.015)]
    horizon = horizon * np.copysign(1, horizon[1])
    ground = frame.half[1] * horizon[1] + horizon[2]
    if ground < LEAST_GROUND:
        return None
    nearness = (upright.ends.reshape(-1, 2, 2) @ horizon[:2] + horizon[2]).max(axis=1) / ground
    near, far = upright[nearness > NEAR], upright[(nearness > -FAR / 2) & (nearness < FAR)]
    if min(len(near), len(far)) < FEWEST_EDGES:
        return None
    pixels = picture.scaled(LONG_SIDE)
    return Haze(_band(pixels, near, frame), _band(pixels, far, frame))


def _band(pixels: Pixels, edges: Segments, frame: Frame) -> Band:
    extent = np.array(pixels.shape[1::-1])
    beside = edges.middles + np.array([-2, 2])[:, None, None] * edges.pixel * edges.lines[:, :2]
    x, y = ((beside / frame.half + 1) / 2 * extent).clip(0, extent - 1).astype(int).transpose(2, 0, 1)
    sides = pixels[y, x] / 255
    # Haze lifts every channel, so the darkest of them measures it whatever a thing's colour.
    darkest = np.quantile(sides.min(axis=(0, 2)), 0.1)
    contrast = np.quantile(np.abs(sides[0] - sides[1]).max(axis=1), 0.8)
    return Band(len(edges), float(darkest), float(contrast), frame.box(edges))
