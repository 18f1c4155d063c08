"""Edits of real photographs whose effect on perspective is known. For evaluation only."""

import cv2
import numpy as np


def sheared(pixels, rng, degrees=(8, 20)):
    """One half of the picture redrawn to another horizon, by a vertical shear within `degrees`.

    That half need not hold a wall, so some results show no fault.
    """
    height, width = pixels.shape[:2]
    slope = np.tan(np.radians(rng.uniform(*degrees))) * rng.choice([-1, 1])
    shear = np.array([[1, 0, 0], [slope, 1, -slope * width / 2]])
    moved = cv2.warpAffine(
        pixels, shear, (width, height), flags=cv2.INTER_CUBIC, borderValue=cv2.mean(pixels)
    )
    return np.where((rng.choice([-1, 1]) * (np.arange(width) - width / 2) > 0)[:, None], moved, pixels)


def cropped(pixels, rng):
    """Half to three quarters of each side, from a corner, which moves the principal point furthest."""
    height, width = (round(side * rng.uniform(0.5, 0.75)) for side in pixels.shape[:2])
    top, left = rng.integers(2, size=2) * (np.array(pixels.shape[:2]) - (height, width))
    return pixels[top : top + height, left : left + width].copy()


def distorted(pixels, rng):
    """Barrel distortion of 4-10% at the corners, as a wide lens gives."""
    height, width = pixels.shape[:2]
    radius = np.hypot(width, height) / 2
    camera = np.array([[radius, 0, width / 2], [0, radius, height / 2], [0, 0, 1]])
    k = rng.uniform(0.04, 0.1)
    zoomed = camera * [[1 + k, 1, 1], [1, 1 + k, 1], [1, 1, 1]]
    return cv2.undistort(pixels, camera, np.array([k, 0, 0, 0]), None, zoomed)
