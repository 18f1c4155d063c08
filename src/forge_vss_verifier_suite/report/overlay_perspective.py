"""Line families, the horizon, and conflicts between them."""

from collections.abc import Sequence

import numpy as np

from ..domain.perspective import FamilyRecord
from ..domain.results import Observations, Violation
from .canvas import Canvas, Pen, heading
from .lettering import BLUE, GREEN, RED, VIOLET, WHITE, YELLOW, Colour

FAMILY_COLOURS = (BLUE, YELLOW, VIOLET, GREEN, (255, 160, 210), WHITE)
EXTENDED = 5

Segments = Sequence[Sequence[float]]


def draw_lines(canvas: Canvas, seen: Observations, *, faint: bool) -> None:
    families = zip(
        seen.get("vanishing_points", ()), seen.get("line_families", ()), FAMILY_COLOURS, strict=False
    )
    for point, segments, colour in families:
        pen = Pen(colour, 1.3, 0.55) if faint else Pen(colour, 2.2)
        if not faint:
            _extend(canvas, _spread(segments, point, 3), point, Pen(colour, 0.9, 0.45))
        for segment in segments:
            canvas.line(segment[:2], segment[2:], pen)
            canvas.legend.setdefault("edges that run one way share a colour", pen)
    if horizon := seen.get("horizon"):
        _draw_horizon(canvas, horizon, Pen(WHITE, 1.6, 0.6 if faint else 0.9, dashed=True), "horizon")


def draw_conflict(canvas: Canvas, found: Violation, colour: Colour) -> None:
    """Both sets of edges carried on to where they meet, and the course that those at fault should take."""
    culprit, *others = found["families"]
    for family in others:
        _draw_family(canvas, family, BLUE, "eye level of the blue edges")
    _draw_family(canvas, culprit, colour, f"eye level of the {'red' if colour == RED else 'orange'} edges")
    canvas.legend["these edges"] = Pen(colour, 4)
    canvas.legend["disagree with these"] = Pen(BLUE, 4)
    if target := found.get("expected_vanishing_point"):
        should = canvas.legend.setdefault("and would agree if they ran so", Pen(GREEN, 3.2, dashed=True))
        for segment in _spread(culprit["segments"], culprit["vanishing_point"], 3):
            start, end = _from_far_end(segment, culprit["vanishing_point"])
            length = max(float(np.hypot(*(end - start))), canvas.units(130))
            actual, proper = heading(start, (*end, 1)), heading(start, target)
            proper *= np.copysign(length, proper @ actual)
            canvas.area([start, start + actual * length, start + proper], colour, 0.25)
            canvas.arrow(start, start + proper, should)
    _draw_gap(canvas, found)


def _draw_gap(canvas: Canvas, found: Violation) -> None:
    """A measure between the two eye levels, on the side of the picture that their names leave free."""
    horizons = [family["horizon"] for family in found["families"][:2]]
    x = 0.9 * canvas.size.width
    ends = [np.array([x, -(line[0] * x + line[2]) / line[1]]) for line in horizons if line and line[1]]
    if len(ends) == 2 and abs(ends[0][1] - ends[1][1]) > canvas.units(50) and (seen := canvas.clip(*ends)):
        middle = (seen[0] + seen[1]) / 2
        for end in seen:
            canvas.arrow(middle, end, Pen(WHITE, 2.6))
        canvas.tag(
            middle + np.array([-canvas.units(180), canvas.units(14)]),
            "one camera has only one eye level",
            WHITE,
        )


def _draw_family(canvas: Canvas, family: FamilyRecord, colour: Colour, horizon_name: str) -> None:
    point = family["vanishing_point"]
    _extend(canvas, _spread(family["segments"], point, EXTENDED), point, Pen(colour, 1.7, 0.9))
    for segment in family["segments"]:
        canvas.line(segment[:2], segment[2:], Pen(colour, 3.2))
    if family["horizon"]:
        _draw_horizon(canvas, family["horizon"], Pen(colour, 2, dashed=True), horizon_name)


def _draw_horizon(canvas: Canvas, line: Sequence[float], pen: Pen, name: str) -> None:
    if ends := canvas.across(line):
        canvas.line(*ends, pen)
        canvas.tag(ends[0], name, pen.colour)


def _extend(canvas: Canvas, segments: Segments, point: Sequence[float], pen: Pen) -> None:
    spot = canvas.place(point)
    for segment in segments:
        far, near = _from_far_end(segment, point)
        canvas.line(
            near, near + heading(far, (*near, 1)) * canvas.size.diagonal if spot is None else spot, pen
        )
    if spot is not None:
        canvas.dot(spot, pen.colour, 6)


def _from_far_end(segment: Sequence[float], point: Sequence[float]) -> np.ndarray:
    ends = np.reshape(np.asarray(segment, float), (2, 2))
    towards = heading(ends[0], point) * np.copysign(1, point[2])
    return ends if (ends[1] - ends[0]) @ towards > 0 else ends[::-1]


def _spread(segments: Segments, point: Sequence[float], count: int) -> Segments:
    """Long segments that lie well apart, since a bundle of neighbours shows no convergence."""
    if len(segments) <= count:
        return segments
    ends = np.reshape(segments, (-1, 2, 2))
    lengths = np.hypot(*(ends[:, 1] - ends[:, 0]).T)
    middles = ends.mean(axis=1)
    chosen = [int(lengths.argmax())]
    while len(chosen) < count:
        normals = [heading(middles[index], point)[::-1] * (1, -1) for index in chosen]
        gaps = np.min([abs((middles - middles[i]) @ n) for i, n in zip(chosen, normals, strict=True)], axis=0)
        chosen.append(int((gaps * lengths).argmax()))
    return [segments[index] for index in dict.fromkeys(chosen)]
