"""Blank frames, apart from those that a fade leads into or out of."""

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from .findings import Finding
from .thumbnail import FAINT_LEVELS, Thumbnail

RAMP_FRAMES = 4
"""Enough to see a fade that is animated on threes."""
RAMP_GROWTH = 1.5
"""Counted from a blank, the second frame of a fade is twice as far as the first. After a cut it is as far."""
LEADER_S = 1.0
"""A clip may open or close on a blank this long by design, so that is only a warning."""


@dataclass
class _Run:
    first: Thumbnail
    last: Thumbnail
    before: list[Thumbnail]
    """Nearest first, as `after` is."""
    after: list[Thumbnail] = field(default_factory=list)


class Blanks:
    def __init__(self) -> None:
        self._recent: deque[Thumbnail] = deque(maxlen=RAMP_FRAMES)
        self._run: _Run | None = None

    def see(self, thumbnail: Thumbnail) -> Iterator[Finding]:
        run = self._run
        if run and run.after and (thumbnail.blank or len(run.after) == RAMP_FRAMES):
            yield from self.finish()
            run = None
        if not thumbnail.blank:
            self._recent.append(thumbnail)
            if run:
                run.after.append(thumbnail)
        elif run:
            run.last = thumbnail
        else:
            self._run = _Run(thumbnail, thumbnail, list(reversed(self._recent)))
            self._recent.clear()

    def finish(self) -> Iterator[Finding]:
        run, self._run = self._run, None
        if run is None:
            return
        lone = run.first is run.last
        if _fades(run.first, run.before, lone) or _fades(run.last, run.after, lone):
            return
        start_s, end_s = run.first.time_s, run.after[0].time_s if run.after else run.last.end_s
        count = run.last.index - run.first.index + 1
        whole = not run.before and not run.after
        leader = not whole and not (run.before and run.after) and end_s - start_s <= LEADER_S
        what = "Every frame is" if whole else "One frame is" if count == 1 else f"{count:,} frames are"
        yield Finding.at(
            start_s,
            end_s if count > 1 else None,
            "warning" if leader else "error",
            "blank_frames",
            f"{what} blank ({run.first.colour}){'' if whole else ', with no fade'}.",
            fix="Check that the scene is drawn at this time, and render it again.",
        )


def _fades(blank: Thumbnail, outwards: Sequence[Thumbnail], lone: bool) -> bool:
    """Whether the picture on one side of a blank frame draws near to it by degrees."""
    if not outwards:
        return False
    if outwards[0].largest_difference(blank) <= FAINT_LEVELS:
        return True
    nearest, *further = outwards
    # Beside a lone blank, a cut to a brighter shot is likelier than a figure that walks off an empty stage.
    return any(
        thumbnail.distance(blank) >= RAMP_GROWTH * nearest.distance(blank)
        and (not lone or thumbnail.resembles(nearest))
        for thumbnail in further
    )
