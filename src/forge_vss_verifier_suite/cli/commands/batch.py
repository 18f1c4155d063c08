"""`vss batch`: a folder or a manifest of pictures."""

from __future__ import annotations

import heapq
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ...report.text import plural, printable
from ..batching import FILE, exit_status, finished_batch, run_options
from ..options import claim_options, echo_json, json_option, only_option

if TYPE_CHECKING:
    from ...batch.run import Batch
    from ...domain.assertions import Claims

FOLDER = click.Path(file_okay=False, path_type=Path)
SHOWN_ROWS = 8


@click.command()
@click.argument("source", metavar="FOLDER|MANIFEST", type=click.Path(exists=True, path_type=Path))
@claim_options
@click.option("--no-captions", is_flag=True, help="Take no claims from the .txt files beside the pictures.")
@click.option("--html", type=FILE, help="Write a self-contained page on which to review the pictures.")
@click.option("--csv", type=FILE, help="Write a summary with a line for each picture.")
@click.option("--copy-to", type=FOLDER, help="Copy the pictures into pass/, hold/ and fail/ of this folder.")
@click.option("--link-to", type=FOLDER, help="The same with symbolic links.")
@only_option
@run_options
@json_option
def command(
    source: Path,
    claims: Claims,
    no_captions: bool,
    out: Path,
    html: Path | None,
    csv: Path | None,
    copy_to: Path | None,
    link_to: Path | None,
    as_json: bool,
    **engine_options: Any,
) -> None:
    """Verify a folder of pictures, or those that a CSV or JSON Lines manifest lists.

    A manifest has the column image, and any of counts (birds=5; dogs=2+), relations (cat=inside_box), scene,
    lights, ledger and prompt. After an interruption, the same command does only the rest.
    """
    from ...batch.exports import export_csv, export_page
    from ...batch.run import list_source
    from ...batch.sorting import sort_pictures

    _check_outputs(source, out, {"--html": html, "--csv": csv})
    listing = list_source(source, claims, captions=not no_captions)
    with finished_batch(listing, out, engine_options) as (batch, results):
        for folder, link in ((copy_to, False), (link_to, True)):
            if folder:
                verdicts = ((job, batch.verdicts.get(slot, "ERROR")) for slot, job in batch.jobs.items())
                sort_pictures(verdicts, folder, link=link)
        if csv:
            export_csv(batch.rows(), csv)
        if html:
            export_page(_drawing(batch), html, title=source.resolve().name, total=len(batch.jobs))
        if as_json:
            counts = dict.fromkeys(("PASS", "HOLD", "FAIL", "ERROR"), 0) | Counter(batch.verdicts.values())
            echo_json({"pictures": len(batch.jobs), "not_verified": len(batch.pending), "verdicts": counts})
        else:
            _print_totals(batch)
            if results.superseded:
                earlier = plural(len(results.superseded), "earlier row")
                click.echo(f"{printable(out)} also keeps {earlier}; a picture's last row is the current one.")
            click.echo(f"Wrote {', '.join(printable(p) for p in (out, csv, html, copy_to, link_to) if p)}")
    raise SystemExit(exit_status(batch))


def _check_outputs(source: Path, out: Path, exports: dict[str, Path | None]) -> None:
    """Before the work and not after it."""
    from ...batch.exports import may_replace

    paths = [path.resolve() for path in (source, out, *exports.values()) if path]
    if len(set(paths)) < len(paths):
        raise click.UsageError("The manifest, --out, --html and --csv must be different files.")
    for option, path in exports.items():
        if path and not may_replace(path):
            message = (
                f"{printable(path)} exists and is not an earlier export. Remove it or choose another name."
            )
            raise click.BadParameter(message, param_hint=option)


def _drawing(batch: Batch) -> Any:
    from rich.console import Console
    from rich.progress import track

    console = Console(stderr=True)
    total, quiet = len(batch.verdicts), not console.is_terminal
    return track(batch.rows(), "Drawing the page", total, console=console, transient=True, disable=quiet)


def _print_totals(batch: Batch) -> None:
    from rich.console import Console

    from ...domain.results import WORST_FIRST
    from ...report.summary import findings
    from ...report.tables import verdict_counts
    from ...report.terminal import plain, verdict_text

    console = Console(soft_wrap=True)
    counts = Counter(map(str, batch.verdicts.values()))
    worst = heapq.nsmallest(
        SHOWN_ROWS,
        ((job, row) for job, row in batch.rows() if row["verdict"] != "PASS"),
        key=lambda pair: (WORST_FIRST.index(pair[1]["verdict"]), -pair[1]["total_severity_score"]),
    )
    for job, row in worst:
        console.print(
            verdict_text(row["verdict"], 5), plain(job.name, "bold"), plain(" ".join(findings(row)))
        )
        if job.understood:
            console.print(plain(f"      from its prompt: {'; '.join(job.understood)}", "dim"))
    if (more := counts.total() - counts["PASS"] - len(worst)) > 0:
        console.print(plain(f"and {more:,} more that did not pass", "dim"))
    console.print(verdict_counts(counts))
