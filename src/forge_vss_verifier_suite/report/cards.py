"""A result and its picture, as a page shows them."""

import base64
import io
import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, cast

from markupsafe import Markup
from PIL import Image

from ..domain.errors import MediaError
from ..domain.results import Check, SuiteResult
from ..domain.video import VideoResult
from ..media.image import load_image
from . import summary
from .canvas import Pen
from .overlay import draw_marks
from .text import without_folders, words

# The long side of a thumbnail, for a page of up to so many pictures.
THUMBNAIL_SIDES = ((300, 960), (1500, 640), (float("inf"), 400))
MAX_SHOWN_LENGTH = 4000


@dataclass(frozen=True)
class Card:
    name: str
    path: Path | None
    result: SuiteResult | VideoResult
    prompt: str | None = None
    not_checked: Sequence[str] = ()
    """The parts of the prompt that became no claim."""
    columns: Mapping[str, Any] = field(default_factory=dict)
    """Whatever else is known of the picture."""


def thumbnail_side(pictures: int) -> int:
    return next(side for limit, side in THUMBNAIL_SIDES if pictures <= limit)


def card_values(card: Card, side: int) -> dict[str, Any]:
    """For the templates. A page is sent to other people, so it names no folder of this machine."""
    result = card.result
    folders = [os.path.expanduser("~"), *([str(card.path.parent)] if card.path else [])]  # noqa: PTH111

    def shown(text: object) -> str:
        named = str(text).replace(str(card.path), card.name) if card.path else str(text)
        return without_folders(named[:MAX_SHOWN_LENGTH], folders)

    def line(check: Check) -> dict[str, str]:
        claim, seen = summary.claim_of(check), check.get("measured")
        return {
            "verdict": check["verdict"],
            "mark": summary.ADVISORY_MARKS[check["verdict"]] if check.get("advisory") else check["verdict"],
            "claim": claim and check["entity"],
            "expected": words(check.get("expected", "")),
            "seen": "" if seen is None else words(seen),
            "message": shown(check["message"]),
        }

    required = [line(check) for check in summary.required(result) if check["verdict"] != "NOT_APPLICABLE"]
    faults = [(kind, hard, shown(message)) for kind, hard, message in summary.faults(result)]
    unchecked = list(map(shown, summary.not_checked(result)))
    broken = [
        f"{summary.TITLES[part['verifier']]}: {shown(summary.problem(part))}"
        for part in summary.parts(result)
        if summary.problem(part) not in ("", summary.problem(result))
    ]
    picture, legend = thumbnail(card, side)
    return {
        "name": card.name,
        "verdict": result["verdict"],
        "score": None if result["verdict"] == "ERROR" else result.get("score"),
        "confidence": result.get("overall_confidence"),
        "summary": shown(" ".join(summary.reasons(result)) or summary.coverage(result)),
        "lead": shown(summary.problem(result) or summary.coverage(result) or summary.sum_of_faults(result)),
        "prompt": (card.prompt or "")[:MAX_SHOWN_LENGTH],
        "faults": faults,
        "required": [each for each in required if each["claim"]],
        "advisory": [line(check) for check in summary.advisory(result)],
        "tests": [each for each in required if not each["claim"] and each["message"] not in unchecked],
        "idle": summary.nothing_to_measure(summary.required(result)),
        "unchecked": [*unchecked, *broken],
        "unread": card.not_checked,
        "columns": {name: shown(value) for name, value in card.columns.items()},
        "models": sorted(map(shown, summary.models(result))),
        "receipt": result["audit_receipt_id"],
        "picture": picture,
        "legend": legend,
    }


def unmarked_values(name: str, path: Path | None, row: Mapping[str, Any], side: int) -> dict[str, Any]:
    """As much of `card_values` as a row of GenEval's gives, which holds no result to draw."""
    picture = Markup()
    with suppress(MediaError):
        picture = _data_url(Image.fromarray(load_image(path).scaled(side))) if path else picture
    reason = " ".join(str(row.get("reason", "")).split())
    return {
        "name": name,
        "verdict": row["verdict"],
        "score": row.get("score"),
        "summary": without_folders(reason[:MAX_SHOWN_LENGTH]),
        "prompt": row["prompt"][:MAX_SHOWN_LENGTH],
        "picture": picture,
    }


def thumbnail(card: Card, side: int) -> tuple[Markup, dict[str, Pen]]:
    """A data URL, and a key to its marks. Empty if the file is not the one that was verified."""
    try:
        drawn, legend = _drawn(card, side)
    except (MediaError, ValueError):
        return Markup(), {}
    return _data_url(drawn), legend


def _data_url(picture: Image.Image) -> Markup:
    encoded = io.BytesIO()
    picture.save(encoded, "WEBP", quality=62, method=2)
    return Markup(f"data:image/webp;base64,{base64.b64encode(encoded.getvalue()).decode()}")


def _drawn(card: Card, side: int) -> tuple[Image.Image, dict[str, Pen]]:
    if card.path is None or summary.sha256_of(card.result) is None:
        raise ValueError("nothing was read")
    if summary.is_video(card.result):
        from .contact_sheet import contact_sheet

        sheet = contact_sheet(card.path, cast(VideoResult, card.result))
        sheet.thumbnail((2 * side, 2 * side))
        return sheet, {}
    picture = load_image(card.path)
    if picture.sha256 != summary.sha256_of(card.result):
        raise ValueError("the file has changed")
    return draw_marks(picture, cast(SuiteResult, card.result), side, sound_lines=False)
