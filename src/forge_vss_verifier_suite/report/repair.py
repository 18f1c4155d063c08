"""A repair as a few coloured lines, and as before, mask and after."""

from __future__ import annotations

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw
from rich.console import Console
from rich.table import Table

from ..domain.repairs import RepairResult
from ..media.picture import Picture, fit, resize
from .lettering import BLUE, GREEN, INK, RED, WHITE, letter
from .terminal import plain, short_id, verdict_text

_PANEL_SIDE = 768
_TINT = 0.45


def print_repair(repair: RepairResult) -> None:
    console = Console()
    console.print(
        verdict_text(repair["before"]["verdict"]),
        plain(repair["before"]["image_path"], "bold"),
        soft_wrap=True,
    )
    table = Table.grid(padding=(0, 2))
    for attempt in repair["skipped"] + repair["attempts"]:
        cost = "" if attempt["J"] is None else f"J {attempt['J']:.2f}"
        ending = (
            "scarred"
            if attempt in repair["skipped"]
            else "kept"
            if attempt["ending"] == "kept"
            else "refused"
        )
        receipt = plain(f" (receipt {short_id(attempt['audit_receipt_id'] or 'none')})", "dim")
        table.add_row(f" {attempt['action']}", cost, ending, plain(attempt["message"]) + receipt)
    for column in table.columns[:-1]:
        column.no_wrap = True
    if table.rows:
        console.print(table)
    if repair["outcome"] == "repaired":
        said = f"Repaired, changing {repair['changed_share']:.1%} of the pixels."
    else:
        said = repair["message"]
    wrote = f"Wrote {repair['out']}." if repair["out"] else "Nothing was written."
    console.print(plain(f"{said} {wrote}"), soft_wrap=True)


def draw_repair(
    before: Picture, mask: NDArray[np.bool_] | None, after: Picture | None, passed: bool
) -> Image.Image:
    """Three panels in a row. Without `after` there are two."""
    size = fit(before.size, _PANEL_SIDE)
    original = resize(before.pixels, size)
    marked = original.copy()
    if mask is not None:
        hole = cv2.resize(mask.astype(np.uint8), size, interpolation=cv2.INTER_NEAREST)
        marked[hole > 0] = (1 - _TINT) * marked[hole > 0] + _TINT * np.array(BLUE)
        outlines, _ = cv2.findContours(hole, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
        cv2.drawContours(marked, outlines, -1, WHITE, 1, cv2.LINE_AA)
    panels = [("Before", WHITE, original), ("Nothing was edited" if mask is None else "Mask", WHITE, marked)]
    if after is not None:
        title, colour = ("After", GREEN) if passed else ("After: not good enough", RED)
        panels.append((title, colour, resize(after.pixels, size)))
    text, gap = max(max(size) // 24, 12), max(size) // 80 + 1
    sheet = Image.new("RGB", (len(panels) * (size.width + gap) + gap, size.height + 2 * text + gap), INK)
    for index, (title, colour, pixels) in enumerate(panels):
        left = gap + index * (size.width + gap)
        sheet.paste(Image.fromarray(pixels), (left, 2 * text))
        letter(ImageDraw.Draw(sheet), (left, text), title, colour, text)
    return sheet
