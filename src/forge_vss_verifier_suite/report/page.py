"""Many results as one self-contained page. It is complete without its script, which filters and sorts."""

import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import islice
from typing import IO, Any, NamedTuple, TextIO

from markupsafe import Markup

from .cards import THUMBNAIL_SIDES, Card, card_values, thumbnail_side
from .html import render

DRAWING_THREADS = 4
VERDICTS = ("FAIL", "HOLD", "ERROR", "PASS")


class _Spooled(NamedTuple):
    score: float
    rank: int
    offset: int
    length: int


def write_page(cards: Iterable[Card], file: TextIO, *, title: str, total: int) -> None:
    """Of `total` pictures, those without a card are shown as not verified."""
    verdicts, kinds, hard_kinds, places = Counter[str](), Counter[str](), set[str](), list[_Spooled]()
    # The totals come first and the cards in order of score, so the cards wait on disk.
    with tempfile.TemporaryFile() as spool:
        for values in _drawn(iter(cards), thumbnail_side(total)):
            verdicts[values["verdict"]] += 1
            kinds.update({kind for kind, _, _ in values["faults"]})
            hard_kinds.update(kind for kind, hard, _ in values["faults"] if hard)
            markup = "".join(render("card.html", card=values)).encode()
            rank = VERDICTS.index(values["verdict"])
            places.append(_Spooled(values["score"] or 0, rank, spool.tell(), spool.write(markup)))
        chunks = render(
            "page.html",
            title=title,
            pictures=len(places),
            not_verified=total - len(places),
            verdicts={verdict: verdicts[verdict] for verdict in VERDICTS},
            kinds=sorted(kinds.items(), key=lambda pair: (-pair[1], pair[0])),
            hard_kinds=hard_kinds,
            cards=(_read(spool, place) for place in sorted(places)),
        )
        file.writelines(chunks)


def _drawn(cards: Iterator[Card], side: int) -> Iterator[dict[str, Any]]:
    with ThreadPoolExecutor(DRAWING_THREADS) as pool:
        while some := list(islice(cards, 8 * DRAWING_THREADS)):
            yield from pool.map(partial(_values, side=side), some)


def _values(card: Card, side: int) -> dict[str, Any]:
    """In a large page, the pictures that passed are drawn at half the size."""
    halved = card.result["verdict"] == "PASS" and side < THUMBNAIL_SIDES[0][1]
    return card_values(card, side // 2 if halved else side)


def _read(spool: IO[bytes], place: _Spooled) -> Markup:
    spool.seek(place.offset)
    return Markup(spool.read(place.length).decode())
