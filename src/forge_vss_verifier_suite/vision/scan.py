"""One pass over every frame, and the choice of the few that get a closer look."""

from array import array
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..domain.geometry import Size
from ..domain.video import SampleRecord
from ..media.video import ROUNDING_S, Clip
from .blanks import Blanks
from .findings import Finding
from .flashes import Flashes
from .freezes import Freezes
from .glance import Glance

MAX_LISTED = 20
"""Of each type and severity. A strobe would otherwise give a finding for every frame."""
PROGRESS_FRAMES = 16


@dataclass(frozen=True)
class Scan:
    findings: list[Finding]
    size: Size
    duration_s: float
    times_s: NDArray[np.float64]
    blank: NDArray[np.bool_]
    suspects_s: list[float]
    """The times of the frames that most need a look, the worst first."""

    def choose(self, count: int) -> list[SampleRecord]:
        """`count` different frames, or all if there are fewer: the suspects, and the rest spread out."""
        found = np.searchsorted(self.times_s, np.array(self.suspects_s) - ROUNDING_S)
        suspects = list(dict.fromkeys(map(int, found)))[:count]
        chosen = list(suspects)
        spread = min(count, len(self.times_s)) - len(suspects)
        for part in range(spread):
            # The black in the middle of a fade shows nothing, so it is the last resort.
            cost = abs(self.times_s - self.duration_s * (part + 0.5) / spread) + self.blank * self.duration_s
            cost[chosen] = np.inf
            chosen.append(int(cost.argmin()))
        return [
            {"frame": index, "time_s": round(float(self.times_s[index]), 3), "suspect": index in suspects}
            for index in sorted(chosen)
        ]


def scan_clip(
    clip: Clip, *, max_hold_s: float | None = None, progress: Callable[[float], None] | None = None
) -> Scan:
    """Find blank, flashing and frozen frames. `progress` is told the time reached in the clip."""
    blanks, flashes, freezes = Blanks(), Flashes(), Freezes(max_hold_s)
    times_s, blank = array("d"), bytearray()
    findings: list[Finding] = []
    totals: Counter[tuple[str | None, str]] = Counter()

    def keep(found: Iterable[Finding]) -> None:
        for finding in found:
            totals[finding.type, finding.severity] += 1
            if totals[finding.type, finding.severity] <= MAX_LISTED:
                findings.append(finding)

    glance = None
    for index, frame in enumerate(clip.frames()):
        if index == 0:
            size = frame.size
        planes = frame.planes()
        glance = Glance(index, frame, planes, glance)
        times_s.append(glance.time_s)
        blank.append(glance.blank)
        keep(blanks.see(glance))
        keep(flashes.see(glance))
        freezes.see(glance, planes)
        if progress and index % PROGRESS_FRAMES == 0:
            progress(glance.time_s)
    assert glance is not None
    keep((*blanks.finish(), *flashes.finish(), *freezes.finish(glance)))

    findings.sort(key=lambda finding: finding.time_s or 0)
    worst_first = sorted(findings, key=lambda finding: finding.severity != "error")
    suspects_s = [t for t in (*(finding.time_s for finding in worst_first), flashes.blip_s) if t is not None]
    if unlisted := totals.total() - len(findings):
        findings.append(Finding("info", "video", f"{unlisted:,} more findings like these are not listed."))
    return Scan(findings, size, glance.end_s, np.array(times_s), np.array(blank, bool), suspects_s)
