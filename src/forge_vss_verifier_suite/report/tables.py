"""Receipts and telemetry as terminal tables."""

from collections.abc import Iterable, Mapping
from datetime import datetime

from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from ..audit.receipt import Receipt
from ..audit.stats import Stats
from .terminal import COLOURS, plain, short_id, verdict_text
from .text import plural


def verdict_counts(counts: Mapping[str, int]) -> Text:
    return Text("  ").join(
        Text(f"{counts.get(verdict, 0):,} {verdict}", colour if counts.get(verdict) else "dim")
        for verdict, colour in COLOURS.items()
    )


def print_receipts(receipts: Iterable[Receipt]) -> None:
    fixed = (Column(title, no_wrap=True) for title in ("Receipt", "Local time", "Verdict"))
    table = Table(*fixed, Column("File", overflow="fold"), box=None, pad_edge=False)
    for receipt in receipts:
        result = receipt["result"]
        table.add_row(
            plain(short_id(receipt["id"])),
            f"{datetime.fromisoformat(receipt['time']).astimezone():%Y-%m-%d %H:%M:%S}",
            verdict_text(result["verdict"]),
            plain(result.get("image_path") or result.get("video_path") or "(in memory)"),
        )
    Console().print(table)


def print_stats(figures: Stats) -> None:
    def number(value: float | None, form: str, absent: str = "no calls") -> str:
        return absent if value is None else form.format(value)

    def ranked(counts: Mapping[str, int]) -> Text:
        return Text("\n").join(plain(f"{count:,} {name}") for name, count in counts.items()) or Text("none")

    totals = f" ({plural(figures['calls'], 'call')} in {plural(figures['sessions'], 'session')})"
    table = Table.grid(Column(style="bold"), Column(), padding=(0, 2))
    table.add_row("Calls per session", number(figures["verifier_calls_per_session"], "{:,.1f}" + totals))
    table.add_row("Verdicts", verdict_counts(figures["verifier_verdict_distribution"]))
    table.add_row("Average latency", number(figures["verifier_avg_latency_ms"], "{:,.0f} ms"))
    table.add_row("Top hard violations", ranked(figures["verifier_hard_violation_types"]))
    table.add_row("Top soft violations", ranked(figures["verifier_soft_violation_types"]))
    table.add_row(
        "Model fallback", number(figures["verifier_model_fallback_rate"], "{:.1%}", "no hosted calls")
    )
    table.add_row("Floor compliance", number(figures["constitutional_floor_compliance_rate"], "{:.2%}"))
    Console().print(table)
