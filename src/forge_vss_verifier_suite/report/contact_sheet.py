"""A clip's sampled and faulty frames on one picture, above a timeline and the findings."""

import math
from collections.abc import Iterator
from functools import partial

from PIL import Image, ImageDraw

from ..domain.video import FindingRecord, VideoResult, seconds
from ..media.frame import Frame
from ..media.video import VideoSource, open_clip
from .lettering import AMBER, BLUE, GREY, INK, RED, VERDICT_COLOURS, WHITE, Colour, letter, text_width, wrap
from .overlay import annotate
from .text import plural

TILE_SIDE = 480
MAX_COLUMNS = 4
MAX_FINDINGS = 12
MIN_WIDTH = 800
GAP, LINE = 20, 28
_COLOURS = {"error": RED, "warning": AMBER, "info": GREY}


def contact_sheet(path: VideoSource, result: VideoResult) -> Image.Image:
    """Draw `result` on frames read again from `path`. No model runs.

    Raises `MediaError` if the video cannot be read, and `ValueError` if it is not the one that was verified.
    """
    findings = sorted(result["findings"], key=lambda found: list(_COLOURS).index(found["severity"]))
    listed = findings[:MAX_FINDINGS]
    with open_clip(path) as clip:
        if (video := result["video"]) is None or clip.sha256() != result["video_sha256"]:
            raise ValueError("path: the result is not of this video")
        moments = [sample["time_s"] for sample in result["samples"]] + [found["time_s"] for found in listed]
        times_s = sorted({time_s for time_s in moments if time_s is not None})
        tiles = [
            _tile(*shown, result, listed) for shown in zip(clip.frames_at(times_s), times_s, strict=True)
        ]

    rows = math.ceil(
        len(tiles) / (2 if len(tiles) == 4 and tiles[0].width > tiles[0].height else MAX_COLUMNS)
    )
    columns = math.ceil(len(tiles) / rows)
    pitch_x, pitch_y = tiles[0].width + GAP, tiles[0].height + GAP
    width = max(columns * pitch_x + GAP, MIN_WIDTH)
    lines = list(_lines(listed, len(findings) - len(listed), width - 2 * GAP - 36))
    top = 76
    sheet = Image.new("RGB", (width, top + rows * pitch_y + 70 + LINE * len(lines)), INK)
    draw = ImageDraw.Draw(sheet)
    draw.rounded_rectangle((GAP, GAP, GAP + 100, GAP + 36), 6, VERDICT_COLOURS[result["verdict"]])
    letter(draw, (GAP + 50, GAP + 18), result["verdict"], INK, 23, "mm", bold=True)
    headline = f"{plural(video['frames'], 'frame')} scanned, {plural(len(findings), 'finding')}"
    letter(draw, (GAP + 116, GAP + 18), headline, WHITE, 23)
    for index, tile in enumerate(tiles):
        sheet.paste(tile, (GAP + index % columns * pitch_x, top + index // columns * pitch_y))
    y = top + rows * pitch_y
    _draw_timeline(draw, y, width, video["duration_s"], times_s, findings)
    for row, (number, colour, words) in enumerate(lines):
        if number:
            _draw_number(draw, GAP + 12, y + 68 + row * LINE, number, colour)
        letter(draw, (GAP + 36, y + 68 + row * LINE), words, WHITE, 18)
    return sheet


def _tile(frame: Frame, time_s: float, result: VideoResult, findings: list[FindingRecord]) -> Image.Image:
    picture = frame.picture(TILE_SIDE)
    objects = next(
        (sample.get("objects") for sample in result["samples"] if sample["time_s"] == time_s), None
    )
    if objects:
        # The sheet numbers its own findings, so the overlay draws the objects alone.
        seen = objects | {"hard_violations": [], "soft_violations": []}
        shown = annotate(picture, seen, long_side=TILE_SIDE, caption=False)
    else:
        shown = Image.fromarray(picture.scaled(TILE_SIDE))
    here = [
        (number, _COLOURS[found["severity"]])
        for number, found in enumerate(findings, 1)
        if (start_s := found["time_s"]) is not None
        and (start_s == time_s or start_s < time_s < (found["end_s"] or 0))
    ]
    tile = Image.new("RGB", (shown.width + 8, shown.height + 42), INK)
    draw = ImageDraw.Draw(tile)
    draw.rectangle((0, 0, tile.width, shown.height + 7), here[0][1] if here else (52, 58, 70))
    tile.paste(shown, (4, 4))
    letter(draw, (4, tile.height - 15), seconds(time_s), WHITE, 18)
    for place, (number, colour) in enumerate(here):
        _draw_number(draw, 110 + 30 * place, tile.height - 15, number, colour)
    return tile


def _lines(findings: list[FindingRecord], more: int, width: int) -> Iterator[tuple[int, Colour, str]]:
    for number, found in enumerate(findings, 1):
        for row, words in enumerate(wrap(found["description"], partial(text_width, size_px=18), width)):
            yield 0 if row else number, _COLOURS[found["severity"]], words
    if more:
        yield 0, GREY, f"and {more} more"


def _draw_timeline(
    draw: ImageDraw.ImageDraw,
    y: int,
    width: int,
    duration_s: float,
    shown_s: list[float],
    findings: list[FindingRecord],
) -> None:
    def x(time_s: float) -> float:
        return GAP + (width - 2 * GAP) * min(time_s / (duration_s or 1), 1)

    draw.rounded_rectangle((GAP, y + 8, width - GAP, y + 20), 3, (52, 58, 70))
    for found in reversed(findings):
        if (start_s := found["time_s"]) is not None:
            span = (x(start_s) - 2, y + 8, x(max(found["end_s"] or 0, start_s)) + 2, y + 20)
            draw.rectangle(span, _COLOURS[found["severity"]])
    for time_s in shown_s:
        draw.polygon([(x(time_s) - 6, y - 4), (x(time_s) + 6, y - 4), (x(time_s), y + 6)], BLUE)
    letter(draw, (GAP, y + 34), seconds(0), GREY, 15)
    letter(draw, (width - GAP, y + 34), seconds(duration_s), GREY, 15, "rm")


def _draw_number(draw: ImageDraw.ImageDraw, x: float, y: float, number: int, colour: Colour) -> None:
    draw.circle((x, y), 12, colour)
    letter(draw, (x, y), str(number), INK, 15, "mm", bold=True)
