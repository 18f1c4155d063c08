"""Many results as one self-contained page."""

import base64
import hashlib
import io
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from importlib.resources import files
from itertools import islice
from pathlib import Path
from typing import Any, TextIO

import jinja2

from ..domain.errors import MediaError
from ..domain.results import SuiteResult
from ..media.image import load_image
from .overlay import draw_marks
from .summary import TITLES, findings, left_out, parts, problem, violations
from .text import printable

GENERATOR = '<meta name="generator" content="vss">'
# The long side of a thumbnail that did not pass, for up to so many pictures. One that passed gets half.
THUMBNAIL_SIDES = ((300, 960), (1500, 640), (float("inf"), 400))
DRAWING_THREADS = 4


@dataclass(frozen=True)
class Card:
    name: str
    path: Path | None
    result: SuiteResult
    understood: Sequence[str] = ()
    not_checked: Sequence[str] = ()


def write_page(cards: Iterable[Card], file: TextIO, *, title: str, total: int) -> None:
    """Stream the page. Of `total` pictures, those without a card are shown as not verified."""
    side = next(side for limit, side in THUMBNAIL_SIDES if total <= limit)
    templates = files(__package__) / "templates"
    html, style, script = ((templates / f"page.{kind}").read_text("utf-8") for kind in ("html", "css", "js"))
    template = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined).from_string(html)
    chunks = template.generate(
        generator=GENERATOR,
        title=printable(title),
        total=total,
        style=style,
        script=script,
        script_sha256=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        items=_items(iter(cards), side),
    )
    file.writelines(chunks)


def _items(cards: Iterator[Card], side: int) -> Iterator[tuple[dict[str, Any], str]]:
    with ThreadPoolExecutor(DRAWING_THREADS) as pool:
        while some := list(islice(cards, 8 * DRAWING_THREADS)):
            yield from pool.map(partial(_item, side=side), some)


def _item(card: Card, side: int) -> tuple[dict[str, Any], str]:
    result = card.result
    thumbnail, legend = _thumbnail(card, side // 2 if result["verdict"] == "PASS" and side < 960 else side)
    record = {
        "name": printable(card.name),
        "verdict": result["verdict"],
        "severity": result["total_severity_score"],
        "confidence": result["overall_confidence"],
        "summary": printable(next(iter(findings(result)), "No violations observed.")),
        "problem": printable(problem(result)),
        "leftOut": left_out(result),
        "violations": [
            {"type": v["type"], "hard": hard, "severity": v["severity"], "message": printable(v["message"])}
            for v, hard in violations(result)
        ],
        "checks": [
            {"verifier": TITLES[part["verifier"]], "verdict": verdict, "message": printable(message)}
            for part in parts(result)
            for verdict, message in [(str(check["verdict"]), check["message"]) for check in part["checks"]]
            or [(part["verdict"], part["evidence"])]
        ],
        "understood": list(map(printable, card.understood)),
        "notChecked": list(map(printable, card.not_checked)),
        "models": sorted({printable(model) for part in parts(result) for model in part["models"]}),
        "receipt": result["audit_receipt_id"],
        "legend": legend,
    }
    return record, thumbnail


def _thumbnail(card: Card, side: int) -> tuple[str, list[dict[str, Any]]]:
    """Base64 WebP, and a key to its marks. Empty if the file is no longer the one that was verified."""
    if card.path is None or card.result["image"] is None:
        return "", []
    try:
        picture = load_image(card.path)
    except MediaError:
        return "", []
    if picture.sha256 != card.result["image_sha256"]:
        return "", []
    drawn, legend = draw_marks(picture, card.result, side)
    encoded = io.BytesIO()
    drawn.save(encoded, "WEBP", quality=62, method=2)
    key = [{"name": name, "colour": pen.colour, "dashed": pen.dashed} for name, pen in legend.items()]
    return base64.b64encode(encoded.getvalue()).decode(), key
