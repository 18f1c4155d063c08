"""A result as a few coloured lines."""

from typing import Any, cast

from rich.console import Console
from rich.table import Table
from rich.text import Text

from ..domain.results import Result, VerifierResult
from .summary import TITLES, left_out, parts, problem
from .text import plural, printable

COLOURS = {"PASS": "green", "HOLD": "yellow", "FAIL": "red", "ERROR": "magenta"}


def plain(value: object, style: str = "") -> Text:
    """Text from a user or a model, safe to print: neither escape codes nor markup take effect."""
    return Text(printable(value), style)


def verdict_text(verdict: str, width: int = 0) -> Text:
    return plain(verdict.ljust(width), f"bold {COLOURS.get(verdict, '')}")


def print_result(result: Result, console: Console | None = None) -> None:
    """Say what was checked, what could not be, and why."""
    console = console or Console()
    fields = cast(dict[str, Any], result)
    badge = Text(f" {result['verdict']} ", f"bold reverse {COLOURS[result['verdict']]}")
    console.print(badge, plain(result["image_path"] or "picture in memory", "bold"), soft_wrap=True)

    table = Table.grid(padding=(0, 2))
    table.add_column(no_wrap=True)
    table.add_column(no_wrap=True)
    table.add_column(overflow="fold")
    error = problem(result) if result["verdict"] == "ERROR" else ""
    if error:
        console.print(plain(error), soft_wrap=True)
    for part in parts(result):
        for index, (mark, message) in enumerate(_lines(part, said=error)):
            table.add_row("" if index else f" {TITLES[part['verifier']]}", mark, message)
    for index, left in enumerate(fields.get("unrouted_assertions", ())):
        claim = f"{left['subject_label']} {left['relation']} {left['target_label']}"
        message = plain(f"{claim}: the ledger gives it to no verifier.", "dim")
        table.add_row("" if index else " Not checked", Text("-", "dim"), message)
    if note := left_out(result):
        table.add_row(" Not checked", Text("-", "dim"), plain(note))
    if table.rows:
        console.print(table)
    console.print(plain(" " + ", ".join(_footnotes(result)), "dim"), soft_wrap=True)


def _lines(part: VerifierResult, said: str) -> list[tuple[Text, Text]]:
    if part["status"] == "unavailable":
        why = "" if problem(part) == said else f" {problem(part)}"
        return [(verdict_text(part["verdict"]), plain(f"Did not run.{why}"))]
    idle = [check for check in part["checks"] if check["verdict"] == "NOT_APPLICABLE"]
    lines = [(verdict_text(c["verdict"]), plain(c["message"])) for c in part["checks"] if c not in idle]
    if idle and lines:
        kinds = ", ".join(dict.fromkeys(check["kind"].replace("_", " ") for check in idle))
        return [*lines, (Text("n/a", "dim"), plain(f"Nothing to measure: {kinds}.", "dim"))]
    why = f"Nothing to measure. {idle[0]['message']}" if len(idle) > 1 else part["evidence"]
    return lines or [(Text("n/a", "dim"), plain(why, "dim"))]


def _footnotes(result: Result) -> list[str]:
    fields = cast(dict[str, Any], result)
    notes = []
    if result["verdict"] != "ERROR":
        notes.append(f"confidence {fields.get('overall_confidence', fields.get('confidence')):.2f}")
    soft = sum(len(part["soft_violations"]) for part in parts(result))
    if result["verdict"] == "FAIL" and not any(part["hard_violations"] for part in parts(result)):
        notes.insert(0, f"{plural(soft, 'soft violation')} add up to FAIL")
    if (image := result["image"]) and image["frames"] > 1:
        notes.append(f"frame {image['frame_used'] + 1} of {image['frames']}")
    notes.append(f"{result['latency_ms'] / 1000:.2f} s")
    receipt = result["audit_receipt_id"]
    notes.append(f"receipt {short_id(receipt)}" if receipt else "no receipt")
    return notes


def short_id(receipt_id: str) -> str:
    """Enough of an id for `vss receipts show`."""
    return receipt_id.rpartition("_")[2][:12]
