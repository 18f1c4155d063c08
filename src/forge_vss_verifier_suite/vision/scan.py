"""One pass over every frame, and the choice of the few that are checked more closely."""

from array import array
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ..domain.geometry import Size
from ..domain.video import SampleRecord
from ..media.video import ROUNDING_S, Clip
from .blanks import Blanks
from .dropouts import Dropouts
from .findings import Finding
from .flashes import Flashes
from .freezes import Freezes
from .noise import Noise
from .thumbnail import Thumbnail

MAX_LISTED = 20
"""Of each type and severity. A strobe would otherwise give a finding for every frame."""
PROGRESS_FRAMES = 16
"""Updating a progress bar for every frame would slow the scan."""
SOUND_TAIL_S = 1.0
"""Sound often runs on by a fraction of a second, since it is coded in packets and trimmed apart."""
BROKEN = ("blank_frames", "dropout", "noise_frames")
"""Types of finding whose frames do not show the scene."""


@dataclass(frozen=True)
class Scan:
    findings: list[Finding]
    size: Size
    duration_s: float
    times_s: NDArray[np.float64]
    blank: NDArray[np.bool_]
    suspects_s: list[float]
    """The times of the frames that most need checking, the worst first."""

    def choose(self, count: int) -> list[SampleRecord]:
        """`count` different frames, or all if there are fewer: the suspects, and the rest spread out."""
        found = np.searchsorted(self.times_s, np.array(self.suspects_s) - ROUNDING_S)
        found = found.clip(max=len(self.times_s) - 1)
        suspects = list(dict.fromkeys(map(int, found)))[:count]
        chosen = list(suspects)
        spread = min(count, len(self.times_s)) - len(suspects)
        for part in range(spread):
            # The black in the middle of a fade shows nothing, so it is the last resort.
            cost = abs(self.times_s - self.duration_s * (part + 0.5) / spread) + self.blank * self.duration_s
            cost[chosen] = np.inf
            chosen.append(int(cost.argmin()))
        return [self.sample(index, suspect=index in suspects) for index in sorted(chosen)]

    def sample(self, index: int, *, suspect: bool = False) -> SampleRecord:
        return {"frame": index, "time_s": round(float(self.times_s[index]), 3), "suspect": suspect}

    @cached_property
    def shows_scene(self) -> NDArray[np.bool_]:
        """False for each frame that is blank, broken or a flash, and so says nothing about a claim."""
        shows = ~self.blank
        for found in self.findings:
            if found.type in (*BROKEN, "flash_frame") and found.time_s is not None:
                first, end = np.searchsorted(
                    self.times_s, np.array([found.time_s, found.end_s or 0]) - ROUNDING_S
                )
                shows[first : max(end, first + 1)] = False
        return shows


def scan_clip(
    clip: Clip, *, max_hold_s: float | None = None, progress: Callable[[float], None] | None = None
) -> Scan:
    """Find broken, flashing and frozen frames. `progress` is told the time reached in the clip."""
    blanks, dropouts, noise, flashes, freezes = Blanks(), Dropouts(), Noise(), Flashes(), Freezes(max_hold_s)
    times_s, blank = array("d"), bytearray()
    findings: list[Finding] = []
    totals: Counter[tuple[str | None, str]] = Counter()

    def keep(found: Iterable[Finding]) -> None:
        for finding in found:
            totals[finding.type, finding.severity] += 1
            if totals[finding.type, finding.severity] <= MAX_LISTED:
                findings.append(finding)

    thumbnail = None
    for index, frame in enumerate(clip.frames()):
        if index == 0:
            size = frame.size
        planes = frame.planes()
        thumbnail = Thumbnail(index, frame, planes, thumbnail)
        times_s.append(thumbnail.time_s)
        blank.append(thumbnail.blank)
        keep(blanks.see(thumbnail))
        keep(dropouts.see(thumbnail, planes))
        keep(noise.see(thumbnail, planes, frame))
        keep(flashes.see(thumbnail))
        freezes.see(thumbnail, planes)
        if progress and index % PROGRESS_FRAMES == 0:
            progress(thumbnail.time_s)
    assert thumbnail is not None
    keep((*blanks.finish(), *dropouts.finish(), *noise.finish(), *flashes.finish()))
    keep((*freezes.finish(thumbnail), *_missing_end(thumbnail.end_s, clip.sound_end_s, max_hold_s)))
    unlisted = totals.total() - len(findings)

    errors = [finding for finding in findings if finding.severity == "error"]
    findings = [f for f in findings if not any(_explains(error, f) for error in errors)]
    findings.sort(key=lambda finding: finding.time_s or 0)
    worst_first = sorted(findings, key=lambda finding: finding.severity != "error")
    suspects_s = [t for t in (*(finding.time_s for finding in worst_first), flashes.blip_s) if t is not None]
    if unlisted:
        findings.append(Finding("info", "video", f"{unlisted:,} more findings like these are not listed."))
    return Scan(findings, size, thumbnail.end_s, np.array(times_s), np.array(blank, bool), suspects_s)


def _explains(error: Finding, flash: Finding) -> bool:
    """Brief noise is a flash too, and the sound frames between a fault and the clip's end look like one."""
    if flash.type != "flash_frame":
        return False
    if flash.severity == "warning" and (flash.time_s == error.end_s or flash.end_s == error.time_s):
        return True
    return error.type in BROKEN and flash.time_s == error.time_s


def _missing_end(picture_s: float, sound_s: float, max_hold_s: float | None) -> Iterator[Finding]:
    """A player holds the last frame while the sound goes on."""
    if (tail_s := sound_s - picture_s) > max(SOUND_TAIL_S, max_hold_s or 0):
        yield Finding.at(
            picture_s,
            sound_s,
            "error" if tail_s > picture_s else "warning",
            "picture_ends_early",
            f"The picture ends {tail_s:.1f} s before the sound.",
            fix="Render the missing frames or trim the sound. If it is meant, allow it with --max-hold.",
        )
