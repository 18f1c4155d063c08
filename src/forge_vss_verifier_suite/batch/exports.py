"""A batch's current rows as a spreadsheet or a page."""

import csv
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from ..report.cards import Card
from ..report.html import GENERATOR
from ..report.page import write_page
from ..report.summary import TITLES, findings, violations
from ..report.text import printable
from .jobs import Job
from .rows import Row

CSV_COLUMNS = (
    *("image", "verdict", "confidence", "severity", *TITLES),
    *("hard_violations", "soft_violations", "findings", "understood", "path", "receipt"),
)
CSV_HEADER = ",".join(CSV_COLUMNS)


def may_replace(path: Path) -> bool:
    """Whether `path` is free, or holds an earlier export and so nothing that a new one would lose."""
    if not path.exists():
        return True
    if not path.is_file():
        return False
    with path.open("rb") as file:
        start = file.read(1024)
    return not start or CSV_HEADER.encode() in start or GENERATOR.encode() in start


def export_csv(rows: Iterable[tuple[Job, Row]], path: Path) -> None:
    # Excel takes a file for UTF-8 only if it starts with a byte order mark.
    with _replacing(path, "utf-8-sig") as file:
        writer = csv.writer(file)
        writer.writerow(CSV_COLUMNS)
        writer.writerows(map(_inert, _cells(job, row)) for job, row in rows)


def export_page(rows: Iterable[tuple[Job, Row]], path: Path, *, title: str, total: int) -> None:
    cards = (Card(job.name, job.path, row, None, job.not_checked) for job, row in rows)
    with _replacing(path, "utf-8") as file:
        write_page(cards, file, title=title, total=total)


def _cells(job: Job, row: Row) -> list[object]:
    verdicts = {str(name): part["verdict"] for name, part in row["verifier_results"].items()}
    types = [[found["type"] for found, hard in violations(row) if hard == kind] for kind in (True, False)]
    return [
        *(job.name, row["verdict"], row["overall_confidence"], row["total_severity_score"]),
        *(verdicts.get(name, "") for name in TITLES),
        *map("; ".join, types),
        *(" ".join(findings(row)), "; ".join(job.understood), job.path or "", row["audit_receipt_id"] or ""),
    ]


def _inert(cell: object) -> str:
    """A spreadsheet runs a cell that starts like a formula."""
    text = printable(cell)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


@contextmanager
def _replacing(path: Path, encoding: str) -> Iterator[TextIO]:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.partial")
    try:
        with partial.open("w", encoding=encoding, newline="") as file:
            yield file
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
