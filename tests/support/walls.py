"""Streets drawn through a known camera."""

from dataclasses import dataclass

import cv2
import numpy as np

from forge_vss_verifier_suite.domain.lines import Frame
from forge_vss_verifier_suite.media.image import load_image
from forge_vss_verifier_suite.observe.perspective.segments import find_segments
from forge_vss_verifier_suite.observe.perspective.structure import find_structure

WIDTH, HEIGHT, FOCAL, EYE = 640, 480, 520, 1.7
OVERSAMPLING = 3


@dataclass(frozen=True)
class Street:
    """Two rows of windows either side of a road. Angles are in degrees; faults are on the left."""

    pitch: float = 6
    roll: float = 0
    yaw: float = 5
    shear: float = 0
    """The slope of the left wall's level lines."""
    fan: float = 0
    """The slope, alternately up and down, of its storeys."""
    turn: float = 0
    """Of the left wall about the vertical, which is no fault."""
    hill: float = 0
    stairs: bool = False

    @property
    def camera(self):
        """A direction (right, ahead, up) to homogeneous pixels."""
        pitch, roll, yaw = np.radians([self.pitch, self.roll, self.yaw])
        turns = [
            cv2.Rodrigues(np.array(axis, float))[0]
            for axis in ([0, 0, roll], [np.pi / 2 - pitch, 0, 0], [0, 0, yaw])
        ]
        return np.array([[FOCAL, 0, WIDTH / 2], [0, FOCAL, HEIGHT / 2], [0, 0, 1]]) @ np.linalg.multi_dot(
            turns
        )

    def pixels(self):
        canvas = np.full((HEIGHT * OVERSAMPLING, WIDTH * OVERSAMPLING, 3), (130, 175, 235), np.uint8)

        def fill(corners, colour):
            seen = (np.array(corners, float) - [0, 0, EYE]) @ self.camera.T
            cv2.fillPoly(
                canvas, [np.round(seen[:, :2] / seen[:, 2:] * OVERSAMPLING - 0.5).astype(np.int32)], colour
            )

        fill([[-6, 2, 0], [6, 2, 0], [900, 900, 0], [-900, 900, 0]], (110, 110, 100))
        rise = np.tan(np.radians(self.hill))
        fill([[x, y, rise * y] for x, y in ((-3, 2), (3, 2), (3, 60), (-3, 60))], (70, 70, 75))
        for side, colour in ((-1, (215, 180, 140)), (1, (190, 195, 200))):
            faults = np.tan(np.radians([self.shear, self.fan, self.turn])) * (side < 0)

            def panel(y0, y1, z0, z1, tilt=0.0, side=side, faults=faults):
                corners = ((y0, z0), (y1, z0), (y1, z1), (y0, z1))
                return [
                    [side * 7 + faults[2] * (y - 18), y, z + (faults[0] + tilt) * (y - 18)]
                    for y, z in corners
                ]

            fill(panel(8, 32, 0, 13), colour)
            for storey, z in enumerate(np.arange(1, 12, 2.2)):
                for y in np.arange(8.5, 30, 2.4):
                    tilt = faults[1] * (-1) ** storey
                    lift = -tilt * (y + 0.8 - 18)
                    fill(panel(y, y + 1.6, z + lift, z + lift + 1.3, tilt), (35, 45, 60))
        if self.stairs:
            for x in np.arange(-2.5, 1.5, 0.4):
                z = 0.62 * (x + 2.5)
                fill(
                    [[x, 9, z], [x + 0.4, 9, z + 0.248], [x + 0.4, 9, z + 1.248], [x, 9, z + 1]],
                    (240, 240, 240),
                )
                fill(
                    [
                        [x + 0.1, 9, z + 0.2],
                        [x + 0.35, 9, z + 0.355],
                        [x + 0.35, 9, z + 1.1],
                        [x + 0.1, 9, z + 0.945],
                    ],
                    (30, 30, 30),
                )
        return cv2.resize(canvas, (WIDTH, HEIGHT), interpolation=cv2.INTER_AREA)


def isometric_block(sides=(-1, 1)):
    """The two visible walls of a tower, in parallel projection."""
    canvas = np.full((HEIGHT * OVERSAMPLING, WIDTH * OVERSAMPLING, 3), 235, np.uint8)
    for side, colour in zip(sides, [(215, 180, 140), (160, 130, 100)], strict=False):
        panels = [(0, 0, 240, 280, colour)]
        panels += [(x, z, 26, 24, (35, 45, 60)) for x in range(12, 220, 46) for z in range(15, 260, 44)]
        for x, z, width, height, paint in panels:
            corners = [(x, z), (x + width, z), (x + width, z + height), (x, z + height)]
            drawn = [(WIDTH / 2 + side * a, 440 - b - 0.36 * a) for a, b in corners]
            cv2.fillPoly(canvas, [np.int32(np.multiply(drawn, OVERSAMPLING))], paint)
    return cv2.resize(canvas, (WIDTH, HEIGHT), interpolation=cv2.INTER_AREA)


def measured(pixels):
    picture = load_image(np.ascontiguousarray(pixels))
    return find_structure(find_segments(picture), Frame(picture.size))
