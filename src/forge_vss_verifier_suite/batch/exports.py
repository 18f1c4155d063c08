"""A batch's current rows as a spreadsheet or a page."""

import csv
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import compress
from pathlib import Path
from typing import Any, TextIO

from ..report.cards import Card
from ..report.html import GENERATOR
from ..report.page import write_page
from ..report.summary import TITLES, faults, findings, parts
from ..report.text import printable
from .jobs import Job
from .rows import Row

CSV_COLUMNS = (
    *("image", "verdict", "confidence", "severity", *TITLES),
    *("hard_violations", "soft_violations", "findings", "understood", "path", "receipt"),
    *("score", "advisory", "prompt", "repair"),
)
# By which an earlier export is known, whatever columns it went on to have.
CSV_HEADER = ",".join(CSV_COLUMNS[:7])


def may_replace(path: Path) -> bool:
    """Whether `path` is free, or holds an earlier export and so nothing that a new one would lose."""
    if not path.exists():
        return True
    if not path.is_file():
        return False
    with path.open("rb") as file:
        start = file.read(1024)
    return not start or CSV_HEADER.encode() in start or GENERATOR.encode() in start


def export_csv(rows: Iterable[tuple[Job, Row]], path: Path, *, jobs: Iterable[Job]) -> None:
    """The manifest's other columns follow ours."""
    titles = list(dict.fromkeys(title for job in jobs for title in job.columns))
    # Excel takes a file for UTF-8 only if it starts with a byte order mark.
    with replacing(path, "utf-8-sig") as file:
        writer = csv.writer(file)
        theirs = (f"manifest {title}" if title in CSV_COLUMNS else title for title in titles)
        writer.writerow(map(_inert, (*CSV_COLUMNS, *theirs)))
        for job, row in rows:
            cells = (*_cells(job, row), *(job.columns.get(title, "") for title in titles))
            writer.writerow(map(_inert, cells))


def export_page(rows: Iterable[tuple[Job, Row]], path: Path, *, title: str, jobs: Sequence[Job]) -> None:
    names = dict(zip((job.name for job in jobs), within_folder([job.name for job in jobs]), strict=True))
    with replacing(path, "utf-8") as file:
        cards = (card_of(names[job.name], job.path, row) for job, row in rows)
        write_page(cards, file, title=title, total=len(jobs))


def card_of(name: str, path: Path | None, row: Row) -> Card:
    record = row["batch"]
    columns = dict(record.get("columns", {}))
    if "repair" in record and row["verdict"] == "FAIL":
        columns["Repair"] = record["repair"]["message"]
    return Card(name, path, row, record.get("prompt"), record["not_checked"], columns)


def within_folder(names: Sequence[str]) -> list[str]:
    """With forward slashes. Names that are absolute, on any system, lose the folders that they all share."""
    parted = [name.replace("\\", "/").split("/") for name in names]
    rooted = [bool(re.fullmatch(r"|~.*|[A-Za-z]:", name[0])) and len(name) > 1 for name in parted]
    shared = len(os.path.commonprefix([name[:-1] for name in compress(parted, rooted)]))  # noqa: RUF071
    return ["/".join(name[shared * is_rooted :]) for name, is_rooted in zip(parted, rooted, strict=True)]


def _cells(job: Job, row: Row) -> list[object]:
    fields: Mapping[str, Any] = row
    record, verdicts = row["batch"], {str(part["verifier"]): part["verdict"] for part in parts(row)}
    kinds = [[kind for kind, hard, _ in faults(row) if hard == wanted] for wanted in (True, False)]
    return [
        *(
            job.name,
            row["verdict"],
            fields.get("overall_confidence", ""),
            fields.get("total_severity_score", ""),
        ),
        *(verdicts.get(name, "") for name in TITLES),
        *map("; ".join, kinds),
        *(" ".join(findings(row)), "; ".join(record["understood"]), job.path or "", row["audit_receipt_id"]),
        *(row.get("score", ""), "; ".join(record.get("advisory", ())), " ".join((job.prompt or "").split())),
        record["repair"]["outcome"] if "repair" in record else "",
    ]


def _inert(cell: object) -> str:
    """A spreadsheet runs a cell that starts like a formula."""
    text = printable(cell)
    is_formula = text.lstrip().startswith(("=", "+", "-", "@")) and not re.fullmatch(r"-[\d.]+", text)
    return f"'{text}" if is_formula else text


@contextmanager
def replacing(path: Path, encoding: str) -> Iterator[TextIO]:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.partial")
    try:
        with partial.open("w", encoding=encoding, newline="") as file:
            yield file
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
