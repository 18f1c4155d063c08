"""Stretches in which the picture suddenly goes very dim, or blank but for a logo or subtitle."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import cv2
import numpy as np

from ..media.frame import Planes
from .blanks import LEADER_S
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
LEFT_SHARE = 0.4
"""A dropout is over once the picture has come back this far, as a share of the step that began it."""
BRIEF_S = 1.0
"""A scene that dims for longer may have had its lamp switched off, so that is only a warning."""

Kind = Literal["dim", "marked"]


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

    def see(self, thumbnail: Thumbnail, planes: Planes) -> Iterator[Finding]:
        previous, self._previous = self._previous, (thumbnail, planes)
        if previous is None:
            self._open = _Dropout(thumbnail, None, None)
            return
        if (run := self._open) is not None:
            depth = run.first.step if run.before else MIN_STEP / LEFT_SHARE
            if thumbnail.distance(run.first) < LEFT_SHARE * depth:
                return
            self._open = None
            # A picture that comes back by degrees is fading in.
            if thumbnail.step >= LEFT_SHARE * depth and _is_dimmer(previous[0], thumbnail):
                kind = run.kind or _kind(previous, (thumbnail, planes))
                yield from _finding(run, kind, previous[0], thumbnail)
        if thumbnail.sudden and thumbnail.step >= MIN_STEP and _is_dimmer(thumbnail, previous[0]):
            self._open = _Dropout(thumbnail, _kind((thumbnail, planes), previous), previous[0])

    def finish(self) -> Iterator[Finding]:
        if self._open and self._previous:
            yield from _finding(self._open, self._open.kind, self._previous[0], None)


def _finding(run: _Dropout, kind: Kind | None, last: Thumbnail, after: Thumbnail | None) -> Iterator[Finding]:
    if kind is None or (run.first.blank and last.blank):  # Blank frames have a check of their own.
        return
    start_s, end_s = run.first.time_s, after.time_s if after else last.end_s
    within = run.before is not None and after is not None
    if kind == "dim":
        type, what = "dropout", "The picture suddenly goes very dim."
        grave = within and end_s - start_s <= BRIEF_S
    else:
        type, what = "blank_frames", "The picture is blank but for a logo or subtitle, with no fade."
        grave = within or end_s - start_s > LEADER_S
    fix = "Check that the scene is drawn and lit at this time, and render it again."
    yield Finding.at(start_s, end_s, "error" if grave else "warning", type, what, fix=fix)


def _levels(thumbnail: Thumbnail) -> tuple[int, int]:
    """The range of its brightness, without what a mark adds."""
    ordered = np.sort(thumbnail.luma, axis=None, kind="stable")
    beyond = ordered.size * MARK_PERCENT // 100
    return int(ordered[beyond]), int(ordered[-beyond])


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
    return "marked" if high - low <= FLAT_LEVELS and _share_a_mark(dim[1], full[1]) else None


def _share_a_mark(bare: Planes, full: Planes) -> bool:
    """Whether the edges in an almost blank frame are also in the whole one. A mark may be translucent."""
    size = bare.size_within(MARK_SIDE)
    edges, others = (cv2.Laplacian(planes.luma(size), cv2.CV_32F) for planes in (bare, full))
    mark = abs(edges) > FAINT_LEVELS
    return bool(mark.any() and (others[mark] / edges[mark] > EDGE_STRENGTH).mean() > SHARED_EDGES)
