"""Stretches in which the picture suddenly goes very dim, or blank but for a logo or subtitle."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

import cv2
import numpy as np
from numpy.typing import NDArray

from ..media.frame import Planes
from .blanks import LEADER_S, RAMP_GROWTH
from .findings import Finding
from .thumbnail import FAINT_LEVELS, FLAT_LEVELS, SIMILAR, Thumbnail, correlation

MIN_STEP = 8
"""Losing the picture changes even a night scene by this much."""
DIM_SHARE = 0.3
"""Of the contrast that the picture had. A cloud or a shadow takes less away."""
DARK_LEVEL = 72
"""A quarter of the way from video black to white. Fog also takes contrast away, but stays above this."""
MARK_PERCENT = 10
"""How much of the picture logos and subtitles may cover."""
MARK_SIDE = 640
"""Small type still shows at this size."""
EDGE_STRENGTH, SHARED_EDGES = 0.1, 0.7
"""Over a bright scene a mark's edges keep this much of their strength. By chance, under half would."""
SHARED_BRIGHTNESS = 0.5
"""The rest of a mark may be its soft outline, through which the scene shows."""
LEFT_SHARE = 0.4
"""A dropout is over once the picture has come back this far, as a share of the step that began it."""
BRIEF_S = 1.0
"""A scene that dims for longer may have had its lamp switched off, so that is only a warning."""

LETTERED_SHARE = 0.3
"""Subtitles change in fewer of a clip's frames than this. A figure that moves along the edge does not."""
STILL_STEP = 0.02
"""One sample of a thumbnail that turns from black to grey changes it by more."""

Kind = Literal["dim", "marked"]
_FIX = "Check that the scene is drawn and lit at this time, and render it again."


@dataclass(frozen=True)
class _Dropout:
    first: Thumbnail
    kind: Kind | None
    """None where only its end can tell."""
    before: Thumbnail | None


class Dropouts:
    def __init__(self) -> None:
        self._previous: tuple[Thumbnail, Planes] | None = None
        self._open: _Dropout | None = None
        self._ended: tuple[list[Finding], Thumbnail] | None = None
        """A dropout that has just ended and its last frame, until the next shows whether a fade began."""
        self._all_blank = False
        """Of the open dropout's frames. Blank ones have a check of their own."""
        self._changes: int | None = 0
        """How many frames have differed from the one before, while none has shown more than its margins."""

    def see(self, thumbnail: Thumbnail, planes: Planes) -> Iterator[Finding]:
        previous, self._previous = self._previous, (thumbnail, planes)
        if self._changes is not None:
            self._changes = self._changes + (thumbnail.step > STILL_STEP) if _is_bare(thumbnail) else None
        if previous is None:
            self._open, self._all_blank = _Dropout(thumbnail, None, None), thumbnail.blank
            return
        ended, self._ended = self._ended, None
        if ended and not _fades_in(ended[1], previous[0], thumbnail):
            yield from ended[0]
        if (run := self._open) is not None:
            depth = run.first.step if run.before else MIN_STEP / LEFT_SHARE
            if thumbnail.distance(run.first) < LEFT_SHARE * depth:
                self._all_blank &= thumbnail.blank
                return
            self._open = None
            # A picture that comes back by degrees is fading in.
            if thumbnail.step >= LEFT_SHARE * depth and _is_dimmer(previous[0], thumbnail):
                kind = run.kind or _kind(previous, (thumbnail, planes))
                found = [] if self._all_blank else list(_finding(run, kind, previous[0], thumbnail))
                self._ended = found, previous[0]
        if thumbnail.sudden and thumbnail.step >= MIN_STEP and _is_dimmer(thumbnail, previous[0]):
            self._open = _Dropout(thumbnail, _kind((thumbnail, planes), previous), previous[0])
            self._all_blank = thumbnail.blank

    def finish(self) -> Iterator[Finding]:
        assert self._previous is not None
        last = self._previous[0]
        yield from self._ended[0] if self._ended else ()
        if self._open and self._all_blank:
            return
        if self._changes and self._changes < LETTERED_SHARE * last.index:
            what = "Every frame is dark and blank but for a logo or subtitle."
            yield Finding.at(0, last.end_s, "warning", "blank_frames", what, fix=_FIX)
        elif self._open:
            yield from _finding(self._open, self._open.kind, last, None)


def _finding(run: _Dropout, kind: Kind | None, last: Thumbnail, after: Thumbnail | None) -> Iterator[Finding]:
    start_s, end_s = run.first.time_s, after.time_s if after else last.end_s
    within = run.before is not None and after is not None
    if kind is None and not (within and _is_bare(run.first)):
        return
    if kind is None:  # The subtitle may have come and gone with the scene, or be meant to stand alone.
        type, what, grave = "blank_frames", "The picture is dark and blank but for its margins.", False
    elif kind == "dim":
        type, what = "dropout", "The picture suddenly goes very dim."
        grave = within and end_s - start_s <= BRIEF_S
    else:
        type, what = "blank_frames", "The picture is blank but for a logo or subtitle, with no fade."
        grave = within or end_s - start_s > LEADER_S
    yield Finding.at(start_s, end_s, "error" if grave else "warning", type, what, fix=_FIX)


def _fades_in(dim: Thumbnail, first: Thumbnail, second: Thumbnail) -> bool:
    return second.distance(dim) >= RAMP_GROWTH * first.distance(dim) and second.resembles(first)


def _levels(thumbnail: Thumbnail) -> tuple[int, int]:
    """The range of its brightness, without what a mark adds."""
    ordered = np.sort(thumbnail.luma, axis=None, kind="stable")
    beyond = ordered.size * MARK_PERCENT // 100
    return int(ordered[beyond]), int(ordered[-beyond])


def _is_bare(thumbnail: Thumbnail) -> bool:
    return thumbnail.blank_middle and _levels(thumbnail)[1] <= DARK_LEVEL


def _is_dimmer(dim: Thumbnail, full: Thumbnail) -> bool:
    (low, high), (full_low, full_high) = _levels(dim), _levels(full)
    flat, dark = high - low <= FLAT_LEVELS, high <= DARK_LEVEL
    # A figure on a plain ground has no contrast to lose, but it has brightness.
    lost = high - low < DIM_SHARE * (full_high - full_low) or (flat and high < DIM_SHARE * full_high)
    return lost and (flat or dark)


def _kind(dim: tuple[Thumbnail, Planes], full: tuple[Thumbnail, Planes]) -> Kind | None:
    """What became of the picture, or None for a cut to a dark shot or a title card."""
    low, high = _levels(dim[0])
    if high <= DARK_LEVEL and correlation(np.minimum(dim[0].luma, high), full[0].luma) > SIMILAR:
        return "dim"
    if high - low > FLAT_LEVELS:
        return None
    bare, whole = (planes.luma(dim[1].size_within(MARK_SIDE)) for _, planes in (dim, full))
    # A title also keeps its brightness after a bright scene, but it stands in the middle.
    marked = _share_edges(bare, whole) or (dim[0].blank_middle and _share_brightness(bare, whole, low))
    return "marked" if marked else None


def _share_brightness(bare: NDArray[Any], whole: NDArray[Any], ground: int) -> bool:
    """An opaque mark keeps its brightness, also where the scene behind it hides or reverses its edges."""
    mark = abs(bare.astype(np.int16) - ground) > FAINT_LEVELS
    return bool(mark.any() and (cv2.absdiff(bare, whole)[mark] <= FAINT_LEVELS).mean() > SHARED_BRIGHTNESS)


def _share_edges(bare: NDArray[Any], whole: NDArray[Any]) -> bool:
    """Whether the edges in an almost blank frame are also in the whole one. A mark may be translucent."""
    edges, others = (cv2.Laplacian(luma, cv2.CV_32F) for luma in (bare, whole))
    mark = abs(edges) > FAINT_LEVELS
    return bool(mark.any() and (others[mark] / edges[mark] > EDGE_STRENGTH).mean() > SHARED_EDGES)
