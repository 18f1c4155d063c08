"""The panel under an annotated picture: the verdict, the findings and a key to the marks."""

from collections.abc import Iterator, Mapping
from functools import partial

from PIL import Image, ImageDraw

from ..domain.results import Result
from .canvas import Pen, unit_px
from .lettering import AMBER, GREEN, GREY, INK, RED, VERDICT_COLOURS, WHITE, Colour, letter, text_width, wrap
from .summary import TITLES, advisory_lines, not_checked, parts, problem, required, violations
from .text import plural, printable

MIN_WIDTH_PX = 560
MAX_ENTRIES = 8
_OVERSAMPLING = 2


def with_caption(picture: Image.Image, result: Result, legend: Mapping[str, Pen]) -> Image.Image:
    """The picture keeps its place at the top left."""
    width = max(picture.width, MIN_WIDTH_PX)
    unit = unit_px(min(max(width, picture.height), width * 3 // 2))
    panel = _panel(width * _OVERSAMPLING, unit * _OVERSAMPLING, result, legend).reduce(_OVERSAMPLING)
    sheet = Image.new("RGB", (width, picture.height + panel.height), INK)
    sheet.paste(picture)
    sheet.paste(panel, (0, picture.height))
    return sheet


def _headline(result: Result) -> str:
    hard = sum(is_hard for _, is_hard in violations(result))
    soft = len(violations(result)) - hard
    counts = [plural(n, f"{kind} violation") for n, kind in ((hard, "hard"), (soft, "soft")) if n]
    return ", ".join(counts) or (
        "No violations observed" if result["verdict"] == "PASS" else "Not fully checked"
    )


def _entries(result: Result) -> Iterator[tuple[str, Colour, str]]:
    """A marker, its colour and a sentence. Numbers are those of the tags in the picture."""
    found = violations(result)
    for number, (violation, hard) in enumerate(found, 1):
        yield str(number), RED if hard else AMBER, violation["message"]
    for note in filter(None, (problem(result), *not_checked(result))):
        yield "!", AMBER, note
    for part in parts(result):
        if problem(part) not in ("", problem(result)):
            yield "!", AMBER, f"{TITLES[part['verifier']]} not checked. {problem(part)}"
        for check in required(part):
            if check["verdict"] == "HOLD" and not any(v["message"] in check["message"] for v, _ in found):
                yield "?", AMBER, check["message"]
            elif result["verdict"] == check["verdict"] == "PASS":
                yield "", GREEN, check["message"]
        if result["verdict"] == "PASS" and all(check["verdict"] != "PASS" for check in required(part)):
            yield "", GREY, f"{TITLES[part['verifier']]}: nothing to measure."
    for mark, line in advisory_lines(result):
        yield "", GREY, f"Advisory, {mark}: {line}"


def _panel(width: int, unit: float, result: Result, legend: Mapping[str, Pen]) -> Image.Image:
    margin, row = 22 * unit, 27 * unit
    title, body, small = 23 * unit, 19 * unit, 16 * unit
    entries = list(_entries(result))
    if len(entries) > MAX_ENTRIES:
        entries[MAX_ENTRIES - 1 :] = [("", GREY, f"and {len(entries) - MAX_ENTRIES + 1} more")]
    indent = margin + 36 * unit
    measure = partial(text_width, size_px=body)
    wrapped = [wrap(printable(text), measure, width - indent - margin) for _, _, text in entries]
    tallest = 100 * unit + 1.4 * row * (sum(map(len, wrapped)) + len(legend))
    panel = Image.new("RGB", (width, round(tallest)), INK)
    draw = ImageDraw.Draw(panel, "RGBA")

    y, end = 36 * unit, margin + text_width(result["verdict"], title) + 28 * unit
    draw.rounded_rectangle(
        (margin, y - 18 * unit, end, y + 18 * unit), 6 * unit, VERDICT_COLOURS[result["verdict"]]
    )
    letter(draw, ((margin + end) / 2, y), result["verdict"], INK, title, "mm", bold=True)
    letter(draw, (end + 14 * unit, y), _headline(result), WHITE, title, bold=True)
    y += 44 * unit

    for (marker, colour, _), lines in zip(entries, wrapped, strict=True):
        draw.circle((margin + 12 * unit, y), (12 if marker else 5) * unit, colour)
        letter(draw, (margin + 12 * unit, y), marker, INK, small, "mm", bold=True)
        for line in lines:
            letter(draw, (indent, y), line, GREY if colour == GREY else WHITE, body)
            y += row
        y += 5 * unit

    x = margin
    for name, pen in legend.items():
        needed = 36 * unit + text_width(name, small)
        if x > margin and x + needed > width - margin:
            x, y = margin, y + row
        _draw_swatch(draw, x, y + 4 * unit, unit, pen)
        letter(draw, (x + 36 * unit, y + 4 * unit), name, GREY, small)
        x += needed + 26 * unit
    return panel.crop((0, 0, width, round(y + (row + 2 * unit if legend else 0))))


def _draw_swatch(draw: ImageDraw.ImageDraw, x: float, y: float, unit: float, pen: Pen) -> None:
    pieces = [(0, 10), (16, 26)] if pen.dashed else [(0, 26)]
    strokes = [(start, dy, stop, dy) for start, stop in pieces for dy in ((-7, 7) if pen.boxed else (0,))]
    strokes += [(dx, -7, dx, 7) for dx in (0, 26) if pen.boxed]
    width = round((2.4 if pen.boxed else max(pen.width, 2)) * unit)
    for x0, y0, x1, y1 in strokes:
        ends = (x + x0 * unit, y + y0 * unit, x + x1 * unit, y + y1 * unit)
        draw.line(ends, (*pen.colour, round(255 * pen.opacity)), width)
