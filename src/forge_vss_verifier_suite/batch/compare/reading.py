"""A results file, of a batch or of GenEval, as the little that a comparison needs of each picture."""

import json
import operator
import re
import unicodedata
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...domain.results import WORST_FIRST, Verdict
from ...report.summary import faults, parts
from ..jobs import BatchError, some
from ..rows import CLIP_FORMAT, STILL_FORMAT


@dataclass(frozen=True, slots=True, eq=False)
class Outcome:
    source: Path
    line: int
    """In the results file."""
    name: str
    """With forward slashes and composed accents, whatever system it came from."""
    prompt: str
    """Folded, for matching. Empty if it is not known."""
    understood: str
    """Its claims in words, which is all that rows of version 0.1 keep of it."""
    verdict: Verdict
    """ERROR also where a model failed, since that says nothing about the picture."""
    score: float | None
    faults: frozenset[str] | None
    columns: Mapping[str, str]
    """By folded title."""
    claims: int | None
    """A hash of what was checked."""
    judge: str
    """Equal where the same models gave the verdicts."""
    verifiers: tuple[str, ...]
    """Empty if they are not known."""
    order: int
    """In the manifest."""


@dataclass(frozen=True)
class Run:
    outcomes: list[Outcome]
    notes: list[str]


def folded(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).casefold().split())


def read_run(path: Path) -> Run:
    """The current row of each picture. A `BatchError` says why the file cannot be used."""
    latest: dict[object, tuple[object, Outcome]] = {}
    strays = []
    for line, row in _values(path):
        with reading_row(path, line):
            if isinstance(row, dict) and ({"batch", "verdict"} <= row.keys() or "correct" in row):
                outcome = _outcome(path, line, row)
                latest[row.get("batch", {}).get("slot", outcome.name)] = _identity(row, outcome), outcome
            else:
                strays.append(str(line))
    if not latest:
        raise BatchError(
            "results_invalid",
            f"{path} holds no results. Name the --out file of `vss batch` or `vss geneval`: one row a line.",
        )
    outcomes = dict(sorted(latest.values(), key=lambda pair: pair[1].line)).values()
    return Run(
        sorted(outcomes, key=lambda outcome: (outcome.order, outcome.name, outcome.line)),
        [f"In {path.name}, left out as no whole row of results: line {some(strays)}."] * bool(strays),
    )


@contextmanager
def reading_row(path: Path, line: int) -> Iterator[None]:
    """Names the row, if it turns out not to have the shape of one."""
    try:
        yield
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        cause = f"it has no {error}" if isinstance(error, KeyError) else error
        raise BatchError("results_invalid", f"{path}, line {line} is a damaged row: {cause}.") from error


def rows_at(path: Path, lines: Collection[int]) -> dict[int, Any]:
    return {number: json.loads(line) for number, line in _lines(path) if number in lines}


def _lines(path: Path) -> Iterator[tuple[int, str]]:
    try:
        with path.open("rb") as start:
            encoding = json.detect_encoding(start.read(4))
        with path.open(encoding=encoding) as file:
            # Files that were joined may have a byte order mark in the middle.
            yield from ((n, text) for n, line in enumerate(file, 1) if (text := line.strip("\ufeff \t\n")))
    except UnicodeError:
        raise BatchError("results_invalid", f"{path} is not JSON Lines in UTF-8.") from None
    except OSError as error:
        raise BatchError("results_unreadable", f"Cannot read {path}: {error.strerror}.") from None


def _values(path: Path) -> Iterator[tuple[int, object]]:
    for number, line in _lines(path):
        try:
            yield number, json.loads(line)
        except (ValueError, RecursionError):
            yield number, None


def _identity(row: Mapping[str, Any], outcome: Outcome) -> object:
    """A folder that was moved and verified again has new slots, but is still the same pictures."""
    sha256 = row.get("image_sha256") or row.get("video_sha256")
    return outcome.name, sha256, outcome.prompt, outcome.claims, tuple(outcome.columns.items())


def _outcome(path: Path, line: int, row: Any) -> Outcome:
    record = row.get("batch", {})
    if operator.index(record.get("format_version", STILL_FORMAT)) > CLIP_FORMAT:
        raise BatchError("results_invalid", f"{path}, line {line} is in a newer format. Upgrade vss.")
    is_geneval = "correct" in row
    name = unicodedata.normalize("NFC", record.get("name") or row["filename"]).replace("\\", "/")
    name = re.sub(r".*/(?=\d+/samples/)", "", name) if is_geneval else name.removeprefix("./")
    prompt = row["prompt"] if is_geneval else record.get("prompt") or ""
    columns = {"folder": name.rpartition("/")[0], "prompt": prompt, **record.get("columns", {})}
    if is_geneval:
        columns |= {**json.loads(row.get("metadata") or "{}"), "tag": row.get("tag", "")}
    kinds = row.get("faults") if is_geneval else [kind for kind, _, _ in faults(row)]
    return Outcome(
        source=path,
        line=line,
        name=name,
        prompt=folded(prompt),
        understood="; ".join(record.get("understood", ())),
        verdict=_verdict(row),
        score=_score(row.get("score")),
        faults=None if kinds is None else frozenset(map(str, kinds)),
        columns={folded(title): str(value) for title, value in columns.items() if value not in ("", None)},
        claims=_claims(record["assertions"]) if "assertions" in record else None,
        judge=str(row.get("fingerprint") or _unnamed_judge(row)),
        verifiers=("count_containment",) if is_geneval else tuple(part["verifier"] for part in parts(row)),
        order=int(record.get("line") or 0),
    )


def _verdict(row: Any) -> Verdict:
    if "verdict" not in row and not isinstance(row["correct"], bool):
        raise ValueError(f"`correct` is {row['correct']!r}, and not true or false")
    verdict: Verdict = row["verdict"] if "verdict" in row else "PASS" if row["correct"] else "FAIL"
    if verdict not in WORST_FIRST:
        raise ValueError(f"{verdict!r} is no verdict")
    return "ERROR" if verdict == "HOLD" and row.get("batch", {}).get("key", "") is None else verdict


def _score(value: Any) -> float | None:
    if value is not None and not 0 <= float(value) <= 1:
        raise ValueError(f"the score {value!r} is not from 0 to 1")
    return None if value is None else float(value)


def _claims(assertions: Mapping[str, Any]) -> int:
    claims = [*assertions.get("counts", ()), *assertions.get("relations", ())]
    return hash(frozenset(json.dumps(claim | {"id": ""}, sort_keys=True) for claim in claims))


def _unnamed_judge(row: Any) -> str:
    """For GenEval's own rows, and ours of version 0.1, which name the detector first."""
    return f"vss 0.1 with {next(iter(row.get('models', ())), 'no model')}" if "verdict" in row else "GenEval"
