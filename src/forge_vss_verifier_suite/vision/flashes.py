"""A few frames that belong with neither neighbour. A cut differs from one side only."""

from collections import deque
from collections.abc import Iterator, Sequence

import cv2

from .findings import Finding
from .thumbnail import COLUMNS, RECENT_STEPS, ROWS, SUDDEN, Thumbnail, correlation, share_unlike

LONGEST_S = 0.21
LONGEST_FRAMES = 4
"""A flash lasts `LONGEST_S`, or this many frames of a slow clip. What is shown for longer is a shot."""
WINDOW = 20
"""Holds the longest flash at 60 frames a second, with its neighbours."""
MIN_DISTANCE = 1.0
"""Codec noise moves a still picture by less."""
BRIDGED = 2.5
"""How much further a flash lies from its neighbours than they do from each other."""
ISOLATED = 5
"""How much further a stray frame lies from its neighbours than they do from theirs."""
BLENDED = 1.2
"""The way through a blend of two frames is hardly longer than the straight way between them."""
FLARE_LEVELS = 15
"""A jump in the whole frame's tone that shows even through fast movement."""
JOLT_CORRELATION = 0.85
"""Thumbnails of one picture, shifted, match this well. With a fifth of it replaced they seldom do."""
WARNING_SHARE, ERROR_SHARE = 0.2, 0.4
"""Of the picture. A blink or a mouth shape changes less."""


class Flashes:
    def __init__(self) -> None:
        self._window: deque[Thumbnail] = deque(maxlen=WINDOW)
        self._oddest = 0.0
        self.blip_s: float | None = None
        """The time of the oddest frame that changed too little to report, such as one that lacks a figure."""

    def see(self, thumbnail: Thumbnail) -> Iterator[Finding]:
        self._window.append(thumbnail)
        return self._ending_at(len(self._window) - 1 - RECENT_STEPS)

    def finish(self) -> Iterator[Finding]:
        for end in range(len(self._window) - RECENT_STEPS, len(self._window) + 1):
            yield from self._ending_at(end)

    def _ending_at(self, end: int) -> Iterator[Finding]:
        """The shortest flash, if any, whose last frame lies just before `end` in the window."""
        if end < 1 or (end < len(self._window) and self._window[end].step < MIN_DISTANCE):
            return
        frames = list(self._window)
        found = self._flash(frames, end - 1, end)
        # Only a flash of one frame is sought through movement that hides its two cuts.
        next_step = frames[end + 1].step if end + 1 < len(frames) else 0
        if not found and (end == len(frames) or frames[end].step > SUDDEN * next_step):
            starts = (at for at in range(end - 2, -1, -1) if _may_begin(frames, at))
            found = next(filter(None, (self._flash(frames, start, end) for start in starts)), None)
        if found:
            yield found

    def _flash(self, frames: Sequence[Thumbnail], start: int, end: int) -> Finding | None:
        flash, lone = frames[start:end], end - start == 1
        before, after = frames[start - 1] if start else None, frames[end] if end < len(frames) else None
        neighbours = [neighbour for neighbour in (before, after) if neighbour]
        end_s = after.time_s if after else flash[-1].end_s
        if not neighbours or any(t.blank for t in flash) or all(t.blank for t in neighbours):
            return None
        jump = min(flash[0].step if before else 1e9, after.step if after else 1e9)
        if jump < MIN_DISTANCE or end_s - flash[0].time_s > _longest_s(neighbours):
            return None
        reach = 1 if lone and before and after else RECENT_STEPS
        around = [*frames[max(start - reach, 0) : start], *frames[end + 1 : end + 1 + reach]]
        motion = [t.step for t in around if t.index]
        isolated = bool(motion) and jump > ISOLATED * max(motion)
        bridged = bool(before and after and _bridged(before, flash, after))
        if not bridged and not (isolated and _strays(before, flash, after)):
            return None
        share = share_unlike(flash, neighbours)
        if share >= WARNING_SHARE and not isolated and _is_jolt(flash[0], neighbours[0]):
            return None
        if share < WARNING_SHARE:
            if lone and bridged and jump > max(self._oddest, ISOLATED * max(motion, default=0)):
                self._oddest, self.blip_s = jump, flash[0].time_s
            return None
        # Several frames of the same scene in another light may be lightning, or a camera's flash.
        grave = bridged and share >= ERROR_SHARE and (lone or not flash[0].resembles(neighbours[0]))
        what = "One frame flashes" if lone else f"{len(flash)} frames flash"
        return Finding.at(
            flash[0].time_s,
            None if lone else end_s,
            "error" if grave else "warning",
            "flash_frame",
            f"{what}: {share:.0%} of the picture is unlike the frames before and after.",
            fix="Look for stray frames, or a layer that is briefly missing or misplaced.",
        )


def _may_begin(frames: Sequence[Thumbnail], start: int) -> bool:
    return frames[start].index == 0 or (start > 0 and frames[start].sudden)


def _longest_s(neighbours: Sequence[Thumbnail]) -> float:
    frame_s = min(t.end_s - t.time_s for t in neighbours)
    return LONGEST_S if frame_s > LONGEST_S else max(LONGEST_S, (LONGEST_FRAMES + 0.5) * frame_s)


def _bridged(before: Thumbnail, flash: Sequence[Thumbnail], after: Thumbnail) -> bool:
    """Whether the clip goes on after these frames from where it was before them."""
    first, last, jump = flash[0], flash[-1], min(flash[0].step, after.step)
    if jump > BRIDGED * before.distance(after):
        return True
    if jump < FLARE_LEVELS:
        return False
    if first.sudden:
        coarse_jump = min(first.coarse_distance(before), last.coarse_distance(after))
        if coarse_jump > max(FLARE_LEVELS, BRIDGED * before.coarse_distance(after)):
            return True
    flare = min(abs(first.tone - before.tone).sum(), abs(last.tone - after.tone).sum())
    return bool(flare > max(FLARE_LEVELS, ISOLATED * abs(after.tone - before.tone).sum()))


def _is_jolt(frame: Thumbnail, neighbour: Thumbnail) -> bool:
    """Whether the frame is its neighbour, moved a little: a camera that shakes can swing out and back."""
    if abs(frame.tone - neighbour.tone).sum() > FLARE_LEVELS:
        return False
    a, b = (cv2.blur(thumbnail.luma, (3, 3)) for thumbnail in (frame, neighbour))
    return correlation(a, b[ROWS // 8 : -ROWS // 8, COLUMNS // 8 : -COLUMNS // 8]) > JOLT_CORRELATION


def _strays(before: Thumbnail | None, flash: Sequence[Thumbnail], after: Thumbnail | None) -> bool:
    """Whether frames at a cut, or at either end of the clip, have no business there."""
    if before and after:
        # Several frames are a short shot, and a blend is what converting the frame rate makes of a cut.
        return len(flash) == 1 and flash[0].step + after.step >= BLENDED * before.distance(after)
    alike = any(t.resembles(neighbour) for t in flash for neighbour in (before, after) if neighbour)
    return len(flash) == 1 or (len(flash) <= LONGEST_FRAMES and not alike)
