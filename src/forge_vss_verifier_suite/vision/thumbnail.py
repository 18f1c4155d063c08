"""A frame reduced to a few thousand samples, which is all that most frames need."""

from collections.abc import Sequence
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from ..media.frame import Frame, Planes

COLUMNS, ROWS = 64, 32
"""Enough to tell two scenes apart, and few enough to cost a small part of decoding a frame."""
FLAT_LEVELS = 12
"""Codec noise leaves a blank frame's samples within this of each other."""
FLAT_PIXEL_LEVELS = 32
"""The same for its worst two pixels, at full size."""
CHANGED_LEVELS = 16
"""A difference at one point that anyone would see."""
FAINT_LEVELS = 32
"""The last frame of a slow fade, and the ringing around a mark, stay within this of the blank."""
SUDDEN = 1.5
"""How much larger than the steps just before it the step at a cut is, even in fast movement."""
RECENT_STEPS = 3
"""Animation on threes moves in one frame of three."""
SIMILAR = 0.5
"""The correlation of two views of one scene. Unrelated pictures seldom reach it."""


class Thumbnail:
    __slots__ = ("blank", "end_s", "index", "recent_steps", "samples", "step", "sudden", "time_s")

    def __init__(self, index: int, frame: Frame, planes: Planes, previous: "Thumbnail | None") -> None:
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
        before = previous.recent_steps if previous else (0.0,)
        self.recent_steps: tuple[float, ...] = (self.step, *before[: RECENT_STEPS - 1])
        self.sudden = self.step > SUDDEN * max(before)

    def middle(self, down: int = 0, right: int = 0) -> NDArray[Any]:
        """The brightness where bars, logos and subtitles leave the picture alone, or a few samples beside."""
        return self.samples[down:, right:][ROWS // 4 : ROWS * 3 // 4, COLUMNS // 8 : COLUMNS * 7 // 8]

    @property
    def blank_middle(self) -> bool:
        return _range(self.middle()) <= FLAT_LEVELS

    @property
    def luma(self) -> NDArray[Any]:
        return self.samples[:ROWS]

    def coarse_distance(self, other: "Thumbnail") -> float:
        """As `distance`, between the means of 8 x 4 parts of the picture, which movement changes far less."""
        a, b = (cv2.resize(t.samples, (8, 12), interpolation=cv2.INTER_AREA) for t in (self, other))
        return cv2.norm(a, b, cv2.NORM_L1) / 32

    def distance(self, other: "Thumbnail") -> float:
        """The mean difference at a point, in levels of 255, summed over brightness and colour."""
        return cv2.norm(self.samples, other.samples, cv2.NORM_L1) / (COLUMNS * ROWS)

    def largest_difference(self, other: "Thumbnail") -> float:
        return cv2.norm(self.samples, other.samples, cv2.NORM_INF)

    def resembles(self, other: "Thumbnail") -> bool:
        """Whether both show much the same shapes, however dim either is."""
        return correlation(self.luma, other.luma) > SIMILAR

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


def share_unlike(frames: Sequence[Thumbnail], others: Sequence[Thumbnail]) -> float:
    """The share of the picture in which each of `frames` differs visibly from each of `others`."""
    differences = np.array([cv2.absdiff(a.samples, b.samples) for a in frames for b in others])
    return float((differences.reshape(len(differences), 3, -1).max(1).min(0) > CHANGED_LEVELS).mean())


def correlation(image: NDArray[Any], part: NDArray[Any]) -> float:
    """At the place in `image` where `part` fits best. A flat picture correlates with nothing."""
    if not _range(image) or not _range(part):
        return 0.0
    return float(cv2.matchTemplate(image, part, cv2.TM_CCOEFF_NORMED).max())


def _range(channel: NDArray[Any]) -> float:
    low, high, _, _ = cv2.minMaxLoc(channel)
    return high - low
