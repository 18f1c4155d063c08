"""Stretches in which nothing moves, for longer than a cartoon holds a pose."""

import math
from collections.abc import Iterator

import cv2

from ..media.frame import Planes
from .findings import Finding
from .thumbnail import Thumbnail

COMPARE_EVERY_S = 0.25
"""While the picture moves. While it is still, every frame is compared, so that not even a blink is missed."""
SAME_LEVELS = 3
"""A codec repeats a picture to within this."""
PIXEL_LEVELS, BLOCK_LEVELS = 96, 8
"""Movement changes a pixel, or the mean of 8 x 8, by more. A key frame's fresh noise mostly averages out."""
SHIMMER_LEVELS, WIDE_BLOCK_LEVELS = 1, 12
"""A coarse codec changes the average pixel by more than the first, and no 16 x 16 by more than the second."""
PLAIN_DISTANCE, PLAIN_LEVELS = 20, 144
"""No codec changes a thumbnail, or one of its samples, by this much, so the frame need not be read whole."""
STIR_DISTANCE = 0.1
"""Sensor noise changes every frame by more. A codec that refines a repeated picture does not."""
STIRRING_SHARE = 0.5
"""A camera on a tripod stirs in most frames, and a repeated picture only around key frames."""

SHORT_CLIP_S = 1.0
"""A shorter clip may have been cut from a hold, so its stillness is only a warning."""
HOLD_S, LONG_HOLD_S = 3.0, 10.0
"""A cartoon may hold a pose for the first, and a long one a title for the second."""
SLACK_S = 0.1
"""The frame that ends a movement is also the first of the hold."""
_FIX = "Check that the animation runs. If the hold is meant, allow it with --max-hold or max_hold_s."


class Freezes:
    """`max_hold_s` is the longest ordinary hold: by default half the clip, but from 3 to 10 seconds."""

    def __init__(self, max_hold_s: float | None) -> None:
        self._max_hold_s = max_hold_s
        self._start: tuple[Thumbnail, Planes] | None = None
        self._latest: Planes
        self._first_blocks: Planes | None = None
        self._stirs = 0
        """Frames whose pixels changed by too little to count as movement."""
        self._holds: list[tuple[float, float]] = []

    def see(self, thumbnail: Thumbnail, planes: Planes) -> None:
        if self._start is not None:
            start, first = self._start
            # At the very start every frame counts, or a clip that moves only there would be called frozen.
            if start.index and thumbnail.time_s - start.time_s < COMPARE_EVERY_S:
                return
            if (
                thumbnail.largest_difference(start) < PLAIN_LEVELS
                and thumbnail.distance(start) < PLAIN_DISTANCE
            ):
                if _difference(planes, self._latest) <= SAME_LEVELS:
                    return
                if not self._moved(planes, first):
                    self._latest = planes
                    self._stirs += thumbnail.step > STIR_DISTANCE
                    return
            self._note(start.time_s, thumbnail.time_s)
        self._start, self._latest, self._first_blocks = (thumbnail, planes), planes, None

    def _moved(self, planes: Planes, first: Planes) -> bool:
        if (largest := _difference(planes, first)) == math.inf:
            return True
        self._first_blocks = self._first_blocks or _halved(first, 3)
        blocks = _halved(planes, 3)
        if largest < PIXEL_LEVELS and _difference(blocks, self._first_blocks) <= BLOCK_LEVELS:
            return False
        if _difference(_halved(blocks, 1), _halved(self._first_blocks, 1)) > WIDE_BLOCK_LEVELS:
            return True
        luma = planes.channels[0]
        return cv2.norm(luma, first.channels[0], cv2.NORM_L1) < SHIMMER_LEVELS * planes.step * luma.size

    def finish(self, last: Thumbnail) -> Iterator[Finding]:
        assert self._start is not None
        start, duration_s = self._start[0], last.end_s
        if start.index == 0:
            short = duration_s < SHORT_CLIP_S
            stirring = self._stirs > last.index * STIRRING_SHARE
            if not start.blank and duration_s > (self._max_hold_s or 0) and not (short and stirring):
                if stirring:
                    what = "The clip looks frozen: nothing changes in it by more than noise."
                    yield Finding.at(0, duration_s, "warning", "frozen", what, fix=_FIX)
                else:
                    what = f"The clip {'is frozen: nothing moves in it' if last.index else 'has one frame'}."
                    yield Finding.at(0, duration_s, "warning" if short else "error", "frozen", what, fix=_FIX)
            return
        self._note(start.time_s, duration_s)
        allowed_s = self._max_hold_s or min(max(duration_s / 2, HOLD_S), LONG_HOLD_S)
        for from_s, to_s in self._holds:
            if to_s - from_s > allowed_s + SLACK_S:
                what = f"The picture is frozen for {to_s - from_s:.1f} s."
                yield Finding.at(from_s, to_s, "warning", "frozen", what, fix=_FIX)

    def _note(self, from_s: float, to_s: float) -> None:
        if to_s - from_s > (self._max_hold_s or HOLD_S):
            self._holds.append((from_s, to_s))


def _difference(a: Planes, b: Planes) -> float:
    """At the pixel where it is largest, in levels of 255."""
    if (a.step, [c.shape for c in a.channels]) != (b.step, [c.shape for c in b.channels]):
        return math.inf
    return max(cv2.norm(p, q, cv2.NORM_INF) for p, q in zip(a.channels, b.channels, strict=True)) / a.step


def _halved(planes: Planes, times: int) -> Planes:
    """Means over blocks. OpenCV halves three times much faster than it divides by eight."""
    means = planes.channels
    for _ in range(times):
        means = [
            cv2.resize(mean, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
            if min(mean.shape) > 1
            else mean
            for mean in means
        ]
    return Planes(means, planes.step)
