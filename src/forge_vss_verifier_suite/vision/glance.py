"""A frame reduced to a few thousand samples, which is all that most frames need."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from ..media.frame import Frame, Planes

COLUMNS, ROWS = 64, 32
FLAT_LEVELS = 12
"""Codec noise leaves a blank frame's samples within this of each other."""
FLAT_PIXEL_LEVELS = 32
"""The same for its worst two pixels, at full size."""
CHANGED_LEVELS = 16


class Glance:
    __slots__ = ("blank", "end_s", "index", "samples", "step", "time_s")

    def __init__(self, index: int, frame: Frame, planes: Planes, previous: "Glance | None") -> None:
        self.index, self.time_s, self.end_s = index, frame.time_s, frame.time_s + frame.duration_s
        grids = [cv2.resize(c, (COLUMNS, ROWS), interpolation=cv2.INTER_NEAREST) for c in planes.channels[:3]]
        samples = cv2.vconcat(grids)
        self.samples = samples if planes.step == 1 else cv2.convertScaleAbs(samples, alpha=1 / planes.step)
        # The grid can miss a line of small type, so a frame that looks flat is then read whole.
        self.blank = all(_range(grid) <= FLAT_LEVELS * planes.step for grid in grids) and all(
            _range(channel) <= FLAT_PIXEL_LEVELS * planes.step for channel in planes.channels
        )
        self.step = 0.0 if previous is None else self.distance(previous)
        """The distance from the frame before."""

    def distance(self, other: "Glance") -> float:
        """The mean difference at a point, in levels of 255, summed over brightness and colour."""
        return cv2.norm(self.samples, other.samples, cv2.NORM_L1) / (COLUMNS * ROWS)

    def largest_difference(self, other: "Glance") -> float:
        return cv2.norm(self.samples, other.samples, cv2.NORM_INF)

    def share_unlike(self, *others: "Glance") -> float:
        """The share of the picture that differs visibly from every one of `others`."""
        differences = np.array([cv2.absdiff(self.samples, other.samples) for other in others])
        return float((differences.reshape(len(others), 3, -1).max(1).min(0) > CHANGED_LEVELS).mean())

    def resembles(self, other: "Glance") -> bool:
        """Whether both show much the same shapes, however dim either is."""
        return bool(
            cv2.matchTemplate(self.samples[:ROWS], other.samples[:ROWS], cv2.TM_CCOEFF_NORMED)[0, 0] > 0.5
        )

    @property
    def tone(self) -> NDArray[np.float64]:
        """Mean brightness and colour, which movement hardly changes."""
        return np.asarray(self.samples.reshape(3, -1).mean(1))

    @property
    def colour(self) -> str:
        """Of a blank frame, in words."""
        luma, blue, red = self.tone
        if max(abs(blue - 128), abs(red - 128)) > 8:
            return "one flat colour"
        return "black" if luma < 32 else "white" if luma > 224 else "grey"


def _range(channel: NDArray[Any]) -> float:
    low, high, _, _ = cv2.minMaxLoc(channel)
    return high - low
