"""Colours and type, shared by everything that is drawn."""

import textwrap
import unicodedata
from collections.abc import Callable
from functools import lru_cache

from PIL import ImageFont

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

_SPELLINGS = str.maketrans({"\N{EN DASH}": "-", "\N{EM DASH}": "-", "\N{MULTIPLICATION SIGN}": "x"})


@lru_cache(maxsize=16)
def font(size_px: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(size_px)


def drawable(text: str) -> str:
    """Pillow's own font, the same on every machine, has no accents or long dashes."""
    letters = unicodedata.normalize("NFKD", printable(text).translate(_SPELLINGS))
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def wrap(text: str, measure: Callable[[str], float], width: float) -> list[str]:
    text = text if len(text) <= MAX_WRAPPED_LENGTH else text[:MAX_WRAPPED_LENGTH] + "..."
    columns = len(text) + 1
    while (
        widest := max(map(measure, lines := textwrap.wrap(text, columns) or [""]))
    ) > width and columns > 1:
        columns = max(min(columns - 1, round(columns * width / widest) + 2), 1)
    return lines
