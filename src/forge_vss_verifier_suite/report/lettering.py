"""Colours and type, shared by everything that is drawn."""

import io
import lzma
import string
import textwrap
import unicodedata
from collections.abc import Callable
from functools import cache, lru_cache
from importlib.resources import files
from typing import cast

from PIL import ImageDraw, ImageFont

from .text import printable

Colour = tuple[int, int, int]

# Faults differ from the rest in weight and dashes too, so that no meaning rests on hue alone.
RED: Colour = (255, 69, 79)
AMBER: Colour = (255, 166, 43)
GREEN: Colour = (62, 240, 150)
BLUE: Colour = (64, 190, 255)
YELLOW: Colour = (255, 226, 89)
VIOLET: Colour = (196, 150, 255)
WHITE: Colour = (244, 246, 250)
GREY: Colour = (158, 166, 180)
INK: Colour = (17, 20, 27)
VERDICT_COLOURS = {"PASS": GREEN, "HOLD": AMBER, "FAIL": RED, "ERROR": VIOLET}

MAX_WRAPPED_LENGTH = 400

# Fonts that macOS, Windows and Linux desktops have. Pillow looks for them by file name.
SYSTEM_FONTS = (
    *("DejaVuSans.ttf", "segoeui.ttf", "Arial Unicode.ttf", "NotoSansCJK-Regular.ttc"),
    *("msyh.ttc", "malgun.ttf", "Nirmala.ttf", "LeelawUI.ttf"),
)
_UNASSIGNED = "\U0010fffd"
_SPELLINGS = str.maketrans({"\N{EN DASH}": "-", "\N{EM DASH}": "-", "\N{MULTIPLICATION SIGN}": "x"})


def letter(
    draw: ImageDraw.ImageDraw,
    xy: tuple[float, float],
    text: str,
    colour: Colour,
    size_px: float,
    anchor: str = "lm",
    *,
    bold: bool = False,
) -> None:
    """One line in any script. `anchor` is Pillow's."""
    text = _one_line(text)
    # Bold is the text twice, a hair apart, since Pillow 10 strokes only by whole pixels.
    for shift in (-size_px / 45, size_px / 45) if bold else (0,):
        draw.text((xy[0] + shift, xy[1]), text, colour, _font_for(text, size_px), anchor)


def text_width(text: str, size_px: float) -> float:
    text = _one_line(text)
    return _font_for(text, size_px).getlength(text)


def _one_line(text: str) -> str:
    return unicodedata.normalize("NFC", printable(text)).translate(_SPELLINGS)


def _font_for(text: str, size_px: float) -> ImageFont.FreeTypeFont:
    """The first font that has every letter. The last is coarse, but has all scripts and comes with us."""
    letters = set(text) - set(string.printable)
    names = (name for name in ("pillow", *SYSTEM_FONTS) if all(_has(name, each) for each in letters))
    return _sized(next(names, "unifont"), round(size_px))


@lru_cache(maxsize=4096)
def _has(name: str, character: str) -> bool:
    if (face := _face(name)) is None:
        return False
    return list(face.getmask(character)) != list(face.getmask(_UNASSIGNED))


@lru_cache(maxsize=16)
def _sized(name: str, size_px: int) -> ImageFont.FreeTypeFont:
    return cast(ImageFont.FreeTypeFont, _face(name)).font_variant(size=max(size_px, 1))


@cache
def _face(name: str) -> ImageFont.FreeTypeFont | None:
    if name == "pillow":
        return cast(ImageFont.FreeTypeFont, ImageFont.load_default(16))
    if name == "unifont":
        packed = (files(__package__) / "fonts/unifont.otf.xz").read_bytes()
        return ImageFont.truetype(io.BytesIO(lzma.decompress(packed)), 16)
    try:
        return ImageFont.truetype(name, 16)
    except OSError:
        return None


def wrap(text: str, measure: Callable[[str], float], width: float) -> list[str]:
    text = text if len(text) <= MAX_WRAPPED_LENGTH else text[:MAX_WRAPPED_LENGTH] + "..."
    columns = len(text) + 1
    while (
        widest := max(map(measure, lines := textwrap.wrap(text, columns) or [""]))
    ) > width and columns > 1:
        columns = max(min(columns - 1, round(columns * width / widest) + 2), 1)
    return lines
