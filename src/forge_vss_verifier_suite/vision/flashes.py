"""Single frames that belong with neither neighbour. A cut differs from one side only."""

from collections import deque
from collections.abc import Iterator

from .findings import Finding
from .glance import Glance

LONGEST_S = 0.21
"""A frame that is shown for longer is a slide, not a flash."""
MIN_DISTANCE = 1.0
BRIDGED = 2.5
"""How much further a flash lies from its neighbours than they do from each other."""
ISOLATED = 5
"""How much further a stray frame lies from its neighbours than they do from theirs."""
FLARE_LEVELS = 15
WARNING_SHARE, ERROR_SHARE = 0.2, 0.4
"""Of the picture. A blink or a mouth shape changes less."""


class Flashes:
    def __init__(self) -> None:
        self._window: deque[Glance | None] = deque([None] * 4, maxlen=4)
        self._oddest = 0.0
        self.blip_s: float | None = None
        """The time of the oddest frame that changed too little to report, such as one that lacks a figure."""

    def see(self, glance: Glance | None) -> Iterator[Finding]:
        self._window.append(glance)
        before, frame, after, beyond = self._window
        if frame is None or frame.blank:
            return
        jump = min(frame.step if before else 1e9, after.step if after else 1e9)
        neighbours = [neighbour for neighbour in (before, after) if neighbour]
        if (
            jump < MIN_DISTANCE
            or not neighbours
            or (after.time_s if after else frame.end_s) - frame.time_s > LONGEST_S
        ):
            return
        motion = [*([before.step] if before and before.index else []), *([beyond.step] if beyond else [])]
        bridged = bool(
            before and after and (jump > BRIDGED * before.distance(after) or _flares(before, frame, after))
        )
        if not bridged and not (motion and jump > ISOLATED * max(motion)):
            return
        if all(neighbour.blank for neighbour in neighbours) or (
            not bridged and _between(before, frame, after)
        ):
            return
        share = frame.share_unlike(*neighbours)
        if share >= WARNING_SHARE:
            yield Finding.at(
                frame.time_s,
                None,
                "error" if bridged and share >= ERROR_SHARE else "warning",
                "flash_frame",
                f"One frame flashes: {share:.0%} of it is unlike the frames beside it.",
                fix="Look for a stray frame, or a layer that is missing or misplaced for one frame.",
            )
        elif bridged and jump > max(self._oddest, ISOLATED * max(motion, default=0)):
            self._oddest, self.blip_s = jump, frame.time_s

    def finish(self) -> Iterator[Finding]:
        yield from self.see(None)
        yield from self.see(None)


def _flares(before: Glance, frame: Glance, after: Glance) -> bool:
    """Whether the whole frame's tone jumps and returns, which shows even through fast movement."""
    if min(frame.step, after.step) < FLARE_LEVELS:
        return False
    first, middle, last = before.tone, frame.tone, after.tone
    jump = min(abs(middle - first).sum(), abs(middle - last).sum())
    return bool(jump > max(FLARE_LEVELS, ISOLATED * abs(last - first).sum()))


def _between(before: Glance | None, frame: Glance, after: Glance | None) -> bool:
    """Whether the frame is a blend of its neighbours, as at a cut whose frame rate was converted."""
    return bool(before and after and frame.step + after.step < 1.2 * before.distance(after))
