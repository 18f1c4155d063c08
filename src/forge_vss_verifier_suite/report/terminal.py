"""A result as a few coloured lines."""

from typing import Any, cast

from rich.console import Console
from rich.table import Table
from rich.text import Text

from ..domain.results import Result, VerifierResult
from .summary import (
    TITLES,
    advisory_lines,
    coverage,
    not_checked,
    nothing_to_measure,
    parts,
    problem,
    required,
    sum_of_faults,
)
from .text import printable

COLOURS = {"PASS": "green", "HOLD": "yellow", "FAIL": "red", "ERROR": "magenta"}


def plain(value: object, style: str = "") -> Text:
    """Text from a user or a model, safe to print: neither escape codes nor markup take effect."""
    return Text(printable(value), style)


def verdict_text(verdict: str, width: int = 0) -> Text:
    return plain(verdict.ljust(width), f"bold {COLOURS.get(verdict, '')}")


def print_result(result: Result, console: Console | None = None) -> None:
    """Say what was checked, what could not be, and why."""
    console = console or Console()
    badge = Text(f" {result['verdict']} ", f"bold reverse {COLOURS[result['verdict']]}")
    console.print(badge, plain(result["image_path"] or "picture in memory", "bold"), soft_wrap=True)

    table = Table.grid(padding=(0, 2))
    table.add_column(no_wrap=True)
    table.add_column(no_wrap=True)
    table.add_column(overflow="fold")
    error = problem(result) if result["verdict"] == "ERROR" else ""
    if error:
        console.print(plain(error), soft_wrap=True)
    sections = {TITLES[part["verifier"]]: _lines(part, said=error) for part in parts(result)}
    sections["Not checked"] = [(Text("-", "dim"), plain(note)) for note in not_checked(result)]
    sections["Advisory"] = [(Text(mark, "dim"), plain(line, "dim")) for mark, line in advisory_lines(result)]
    for title, lines in sections.items():
        for index, (mark, message) in enumerate(lines):
            table.add_row("" if index else f" {title}", mark, message)
    if table.rows:
        console.print(table)
    if note := coverage(result) or sum_of_faults(result):
        console.print(plain(f" {note}"), soft_wrap=True)
    console.print(plain(" " + ", ".join(_footnotes(result)), "dim"), soft_wrap=True)


def _lines(part: VerifierResult, said: str) -> list[tuple[Text, Text]]:
    if part["status"] == "unavailable":
        why = "" if problem(part) == said else f" {problem(part)}"
        return [(verdict_text(part["verdict"]), plain(f"Did not run.{why}"))]
    if not (checks := required(part)) and part["checks"]:
        return [(Text("n/a", "dim"), plain("No claim is required.", "dim"))]
    idle = [check for check in checks if check["verdict"] == "NOT_APPLICABLE"]
    lines = [(verdict_text(c["verdict"]), plain(c["message"])) for c in checks if c not in idle]
    if idle and lines:
        return [*lines, (Text("n/a", "dim"), plain(nothing_to_measure(idle), "dim"))]
    why = (
        f"Nothing to measure. {idle[0]['message']}" if len(idle) > 1 else " ".join(c["message"] for c in idle)
    )
    return lines or [(Text("n/a", "dim"), plain(why, "dim"))]


def _footnotes(result: Result) -> list[str]:
    fields = cast(dict[str, Any], result)
    notes = []
    if result["verdict"] != "ERROR":
        if "score" in fields:
            notes.append(f"score {fields['score']:.2f}")
        notes.append(f"confidence {fields.get('overall_confidence', fields.get('confidence')):.2f}")
    if (image := result["image"]) and image["frames"] > 1:
        notes.append(f"frame {image['frame_used'] + 1} of {image['frames']}")
    notes.append(f"{result['latency_ms'] / 1000:.2f} s")
    receipt = result["audit_receipt_id"]
    notes.append(f"receipt {short_id(receipt)}" if receipt else "no receipt")
    return notes


def short_id(receipt_id: str) -> str:
    """Enough of an id for `vss receipts show`."""
    return receipt_id.rpartition("_")[2][:12]
