"""`vss geneval`: score a folder that is laid out for GenEval."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ..batching import exit_status, finished_batch, run_options, start_engine
from ..options import echo_json, json_option, strict_option, wrong_usage

if TYPE_CHECKING:
    from ...batch.geneval import Summary


@click.command()
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@strict_option
@run_options
@json_option
def command(
    folder: Path, out: Path, strict: bool, timeout_s: float, as_json: bool, **engine_options: Any
) -> None:
    """Score a GenEval folder (00000/metadata.jsonl, 00000/samples/0000.png), and write GenEval's rows.

    Counts, colours and positions are checked. Only PASS is correct; HOLD is counted apart.
    """
    from ...batch.geneval import geneval_row, list_geneval, summarise
    from ...batch.jobs import Shared

    with wrong_usage():
        shared = Shared(strict=strict, verifiers=["count_containment"], timeout_s=timeout_s)
    engine = start_engine(**engine_options)
    with finished_batch(list_geneval(folder, shared), out, engine, geneval_row) as (batch, results):
        batch.require_complete()
        summary = summarise(row for _, row in batch.rows())
        # GenEval's own summary script would count a redone picture twice.
        results.close_without_superseded()
    if as_json:
        echo_json(summary)
    else:
        _print_summary(summary)
    raise SystemExit(exit_status(batch.verdicts.values()))


def _print_summary(summary: Summary) -> None:
    from rich.console import Console
    from rich.table import Column, Table

    from ...report.terminal import plain

    titles = ("Score", "Images", "Correct", "HOLD", "FAIL", "ERROR")
    table = Table("Tag", *(Column(title, justify="right") for title in titles), box=None, pad_edge=False)
    for tag, score in (*summary["tags"].items(), ("all images", summary["all_images"])):
        counts = (score["images"], score["correct"], score["hold"], score["fail"], score["error"])
        table.add_row(plain(tag), f"{score['score']:.2%}", *(f"{count:,}" for count in counts))
    console = Console()
    console.print(table)
    console.print(plain(f"Overall score (avg. over tasks): {summary['overall_score']:.5f}", "bold"))
    console.print(plain(summary["note"], "dim"), soft_wrap=True)
