"""The rows of a CSV or JSON Lines file, under the names of the fields that we know."""

import csv
import difflib
import io
import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Any

from ..domain.labels import MAX_LABEL_LENGTH, Label
from ..domain.vocabulary import NAMES
from .jobs import BatchError, decoded

COLUMNS = {
    "image": (
        "image",
        "image_path",
        "path",
        "file",
        "file_path",
        "filepath",
        "file_name",
        "filename",
        "picture",
        "video",
        "video_path",
    ),
    "counts": ("counts", "count", "count_assertions"),
    "relations": ("relations", "relation", "containment", "containment_assertions"),
    "scene": ("scene", "scene_type"),
    "lights": ("lights", "light_source_count"),
    "ledger": ("ledger", "assertions"),
    "prompt": (
        *("prompt", "positive_prompt", "text_prompt", "prompt_text", "caption", "text"),
        *("prompts", "captions", "texts", "image_prompt", "image_caption", "caption_text"),
    ),
}
# These may as well hold someone's notes, so they are the prompt only where no other column asserts anything.
LOOSE_PROMPTS = ("description", "positive", "sentence", "alt_text", "txt")
_PROMPT_OF_A_KIND = re.compile(r"(?!.*(neg|uncond|system))\w+_(prompt|caption)")
MAX_MANIFEST_BYTES = 1 << 30
HEADER_WITHIN_LINES = 20

_TOTAL = re.compile(
    r"\W*((grand|sub)[ -]?)?(totals?|sum|summe|gesamt\w*|totale?|totaal|合計|合计|итого)\b[^./\\]*",
    re.IGNORECASE,
)
_UNDECODED = "\N{REPLACEMENT CHARACTER}"
_SAVE_AS_UTF8 = 'is not UTF-8 text. Save the manifest as UTF-8 ("CSV UTF-8" in Excel).'


@dataclass(frozen=True)
class Record:
    line: int
    fields: dict[str, Any] = field(default_factory=dict)
    """Without the empty ones, except for the prompt."""
    columns: dict[str, Any] = field(default_factory=dict)
    """The others, under their own titles."""
    problem: str | None = None
    is_total: bool = False
    """It looks like the sums under a spreadsheet's columns."""


def read_records(path: Path) -> Iterator[Record]:
    """A fault in one row is that record's `problem`. A fault in the whole file is a `BatchError`."""
    try:
        if path.stat().st_size > MAX_MANIFEST_BYTES:
            raise ValueError("it is larger than 1 GiB. Split it.")
        if path.suffix.lower() in (".xlsx", ".xls", ".ods", ".numbers"):
            raise ValueError('it is a workbook. Save it as CSV ("CSV UTF-8" in Excel).')
        text = re.sub(r"\r\n?", "\n", decoded(path.read_bytes(), "replace"))
        if "\0" in text[:100]:
            raise ValueError(f"it {_SAVE_AS_UTF8} For one picture, use `vss verify`.")
        is_json = path.suffix.lower() in (".jsonl", ".ndjson", ".json") or re.match(r"[\s\[]*\{", text)
        yield from _json_records(text) if is_json else _csv_records(text)
    except (OSError, ValueError, RecursionError) as error:
        raise BatchError("manifest_invalid", f"Cannot use {path} as a manifest: {error}") from None


def _json_records(text: str) -> Iterator[Record]:
    if re.match(r"\s*\[", text):
        yield from (_json_record(number, value) for number, value in enumerate(_parsed(text), 1))
        return
    if re.match(r"\s*\{\s*\n", text):
        raise ValueError("an object is spread over several lines. Put each on one line, or all in one array.")
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip() and not line.lstrip().startswith(("#", "//", "```")):
            try:
                yield _json_record(number, _parsed(line))
            except (ValueError, RecursionError) as error:
                yield Record(number, problem=f"it is not valid JSON: {getattr(error, 'msg', error)}")


def _parsed(text: str) -> Any:
    """Python writes NaN for an empty cell of a data frame."""
    return json.loads(text, object_pairs_hook=_without_repeats, parse_constant=lambda name: None)


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(values := dict(pairs)) < len(pairs):
        raise ValueError("a key is repeated")
    return values


def _json_record(line: int, value: Any) -> Record:
    if not isinstance(value, dict):
        return Record(line, problem='it is not an object such as {"image": "a.png"}')
    try:
        return _record(line, tuple(value), list(value.values()))
    except ValueError as error:
        return Record(line, problem=str(error))


def _csv_records(text: str) -> Iterator[Record]:
    delimiter, skipped, header = _find_header(text)
    _positions(header)
    lines = islice(io.StringIO(text), skipped, None)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    line = skipped + 1
    try:
        for cells in reader:
            if "".join(cells[len(header) :]).strip():
                problem = (
                    f"it has more cells than the header. Put quotes around a cell that holds {delimiter!r}."
                )
                yield replace(_record(line, header, cells), problem=problem)
            elif "".join(cells).strip() not in ("", "```") and tuple(cells) != header:
                yield _record(line, header, cells)
            line = skipped + reader.line_num + 1
    except csv.Error as error:
        raise ValueError(
            f"the row that starts on line {line} has a stray or unclosed quote ({error})."
        ) from None


def _find_header(text: str) -> tuple[str, int, tuple[str, ...]]:
    """Spreadsheets put titles above the header, and separate cells as the user's locale has it."""
    for number, line in enumerate(islice(io.StringIO(text), HEADER_WITHIN_LINES), 1):
        splits = {
            d: next(csv.reader([line[:50_000]], delimiter=d, skipinitialspace=True), []) for d in ",;\t|"
        }
        delimiter = max(splits, key=lambda d: len(splits[d]))
        if any(_key(title) in COLUMNS["image"] for title in splits[delimiter]):
            return delimiter, number, tuple(splits[delimiter])
    raise ValueError(f"no header row has a column named `image`. The columns are {', '.join(COLUMNS)}.")


def _key(title: str) -> str:
    return "_".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", title).casefold()))


@lru_cache(maxsize=64)
def _positions(titles: tuple[str, ...]) -> dict[str, int]:
    """Refuses titles under which an assertion would be dropped in silence."""
    keys = [_key(title) for title in titles]
    strangers = [key for key in keys if not any(key in names for names in COLUMNS.values())]
    positions = {}
    for column, names in COLUMNS.items():
        found = [index for name in names for index, key in enumerate(keys) if key == name]
        if len(found) > 1 and (column not in ("image", "prompt") or keys[found[0]] == keys[found[1]]):
            raise ValueError(
                f"{titles[found[0]]!r} and {titles[found[1]]!r} both give the {column}. Keep one."
            )
        if found:
            positions[column] = found[0]
        elif close := [key for key in strangers if difflib.get_close_matches(key, names, cutoff=0.82)]:
            raise ValueError(
                f"is {close[0]!r} meant to be {column!r}? Rename it to that, or to something else."
            )
    loose = [*filter(_PROMPT_OF_A_KIND.fullmatch, keys), *(name for name in LOOSE_PROMPTS if name in keys)]
    if positions.keys() <= {"image"} and loose:
        positions["prompt"] = keys.index(loose[0])
    return positions


@lru_cache(maxsize=1024)
def _counted_thing(title: str) -> str | None:
    """What a column such as `dogs` or `num_dogs` would count."""
    thing = re.sub(r"^(count|n|num|number_of)_|_count$", "", _key(title))[:MAX_LABEL_LENGTH]
    return thing if thing and Label.from_text(thing).noun in NAMES.values() else None


def _record(line: int, titles: tuple[str, ...], values: Sequence[Any]) -> Record:
    positions = _positions(titles)
    cells = [value.strip() if isinstance(value, str) else value for value in values[: len(titles)]]
    filled = {index: cell for index, cell in enumerate(cells) if cell not in ("", None)}
    first = str(next(iter(filled.values()), ""))
    fields = {column: filled.pop(index) for column, index in positions.items() if index in filled}
    if "prompt" in positions:
        fields.setdefault("prompt", "")
    columns = {titles[index].strip(): cell for index, cell in filled.items() if titles[index].strip()}
    for title, cell in columns.items():
        if re.fullmatch(r"\d{1,3}(\.0|\+|-\d+)?", str(cell)) and (thing := _counted_thing(title)):
            raise ValueError(f"{title!r} is not a column. Put counts in one named counts, as {thing}=2.")
    image = str(fields.get("image", ""))
    is_total = bool(_TOTAL.fullmatch(image) or (_TOTAL.fullmatch(first) and not re.search(r"[^\W\d]", image)))
    problem = f"it {_SAVE_AS_UTF8}" if _UNDECODED in str(fields) else None
    return Record(line, fields, columns, problem, is_total)
