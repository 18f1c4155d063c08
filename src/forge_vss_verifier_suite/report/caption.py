"""The panel under an annotated picture: the verdict, the findings and a key to the marks."""

from collections.abc import Iterator, Mapping

from PIL import Image, ImageDraw

from ..domain.results import Result
from .canvas import Pen, unit_px
from .lettering import AMBER, GREEN, GREY, INK, RED, VERDICT_COLOURS, WHITE, Colour, drawable, font, wrap
from .summary import TITLES, left_out, parts, problem, violations
from .text import plural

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
    for note in filter(None, (problem(result), left_out(result))):
        yield "!", AMBER, note
    for part in parts(result):
        if problem(part) not in ("", problem(result)):
            yield "!", AMBER, f"{TITLES[part['verifier']]} not checked. {problem(part)}"
        for check in part["checks"]:
            if check["verdict"] == "HOLD" and not any(v["message"] in check["message"] for v, _ in found):
                yield "?", AMBER, check["message"]
            elif result["verdict"] == check["verdict"] == "PASS":
                yield "", GREEN, check["message"]
        if result["verdict"] == "PASS" and all(check["verdict"] != "PASS" for check in part["checks"]):
            yield "", GREY, f"{TITLES[part['verifier']]}: nothing to measure."


def _panel(width: int, unit: float, result: Result, legend: Mapping[str, Pen]) -> Image.Image:
    margin, row = 22 * unit, 27 * unit
    title, body, small = (font(round(size * unit)) for size in (23, 19, 16))
    entries = list(_entries(result))
    if len(entries) > MAX_ENTRIES:
        entries[MAX_ENTRIES - 1 :] = [("", GREY, f"and {len(entries) - MAX_ENTRIES + 1} more")]
    indent = margin + 36 * unit
    wrapped = [wrap(drawable(text), body.getlength, width - indent - margin) for _, _, text in entries]
    tallest = 100 * unit + 1.4 * row * (sum(map(len, wrapped)) + len(legend))
    panel = Image.new("RGB", (width, round(tallest)), INK)
    draw = ImageDraw.Draw(panel, "RGBA")

    y, end = 36 * unit, margin + title.getlength(result["verdict"]) + 28 * unit
    draw.rounded_rectangle(
        (margin, y - 18 * unit, end, y + 18 * unit), 6 * unit, VERDICT_COLOURS[result["verdict"]]
    )
    draw.text(((margin + end) / 2, y), result["verdict"], INK, title, "mm", stroke_width=0.7 * unit)
    draw.text((end + 14 * unit, y), _headline(result), WHITE, title, "lm", stroke_width=0.3 * unit)
    y += 44 * unit

    for (marker, colour, _), lines in zip(entries, wrapped, strict=True):
        draw.circle((margin + 12 * unit, y), (12 if marker else 5) * unit, colour)
        draw.text((margin + 12 * unit, y), marker, INK, small, "mm", stroke_width=0.5 * unit)
        for line in lines:
            draw.text((indent, y), line, GREY if colour == GREY else WHITE, body, "lm")
            y += row
        y += 5 * unit

    x = margin
    for name, pen in legend.items():
        needed = 36 * unit + small.getlength(name)
        if x > margin and x + needed > width - margin:
            x, y = margin, y + row
        for start, stop in ((0, 10), (16, 26)) if pen.dashed else ((0, 26),):
            ends = (x + start * unit, y + 4 * unit, x + stop * unit, y + 4 * unit)
            draw.line(ends, (*pen.colour, round(255 * pen.opacity)), round(max(pen.width, 2) * unit))
        draw.text((x + 36 * unit, y + 4 * unit), name, GREY, small, "lm")
        x += needed + 26 * unit
    return panel.crop((0, 0, width, round(y + (row + 2 * unit if legend else 0))))
