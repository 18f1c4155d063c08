"""A comparison's page: finds the rows and the pictures of the pairs that changed."""

from collections.abc import Iterator, Sequence
from itertools import chain, islice, zip_longest
from pathlib import Path
from typing import Any

from ...domain.comparison import Comparison
from ...report.cards import card_values, thumbnail_side, unmarked_values
from ...report.comparison import write_comparison
from ..exports import card_of, replacing, within_folder
from ..jobs import file_sha256
from .figures import passes
from .pairing import Pair
from .reading import Outcome, reading_row, rows_at

MAX_SHOWN_PAIRS = 200
KINDS = ("Only B passes", "Only A passes", "Between HOLD and FAIL")


def export_comparison(
    comparison: Comparison, pairs: Sequence[Pair], path: Path, folders: Sequence[Path]
) -> None:
    changed: dict[str, list[Pair]] = {kind: [] for kind in KINDS}
    for pair in sorted(pairs, key=lambda pair: -pair.score_gap):
        if pair.a.verdict != pair.b.verdict:
            changed[KINDS[0 if passes(pair.b) else 1 if passes(pair.a) else 2]].append(pair)
    # In turns, so that the rarer kinds of change are not crowded out.
    shown = set(islice(filter(None, chain(*zip_longest(*changed.values()))), MAX_SHOWN_PAIRS))
    outcomes = list(chain(*shown))
    rows = {
        source: rows_at(source, {outcome.line for outcome in outcomes if outcome.source == source})
        for source in {outcome.source for outcome in outcomes}
    }
    names = dict(zip(outcomes, within_folder([outcome.name for outcome in outcomes]), strict=True))

    def values(outcome: Outcome) -> dict[str, Any]:
        row, side = rows[outcome.source][outcome.line], min(thumbnail_side(len(outcomes)), 640)
        sha256 = row.get("image_sha256") or row.get("video_sha256")
        places = _places(outcome, row, folders) if sha256 else ()
        picture = next((place for place in places if file_sha256(place) == sha256), None)
        with reading_row(outcome.source, outcome.line):
            if "correct" in row:
                return unmarked_values(names[outcome], picture, row | {"verdict": outcome.verdict}, side)
            return card_values(card_of(names[outcome], picture, row), side)

    sections = {
        kind: (len(some), [(values(pair.a), values(pair.b)) for pair in some if pair in shown])
        for kind, some in changed.items()
    }
    with replacing(path, "utf-8") as file:
        write_comparison(comparison, sections, file)


def _places(outcome: Outcome, row: Any, folders: Sequence[Path]) -> Iterator[Path]:
    """A row's path is as it was typed, on a machine and in a folder that it does not name."""
    typed = str(row.get("image_path") or row.get("video_path") or row.get("filename")).replace("\\", "/")
    parts = Path(typed).parts
    yield Path(typed)
    for folder in (*folders, outcome.source.parent):
        yield from (folder.joinpath(*parts[start:]) for start in range(len(parts)))
