"""`vss batch`: a folder or a manifest of pictures."""

from __future__ import annotations

import heapq
from collections import Counter
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ...report.text import plural, printable
from ..batching import FILE, exit_status, finished_batch, run_options, start_engine
from ..options import (
    claim_options,
    echo_json,
    embedded_option,
    json_option,
    only_option,
    strict_option,
    wrong_usage,
)

if TYPE_CHECKING:
    from ...batch.run import Batch
    from ...domain.assertions import Claims
    from ...domain.results import Verdict

FOLDER = click.Path(file_okay=False, path_type=Path)
SHOWN_ROWS = 8


@click.command()
@click.argument("source", metavar="FOLDER|MANIFEST", type=click.Path(exists=True, path_type=Path))
@claim_options
@click.option("--no-captions", is_flag=True, help="Take no claims from the .txt files beside the pictures.")
@embedded_option
@strict_option
@click.option("--html", type=FILE, help="Write a self-contained page on which to review the pictures.")
@click.option("--csv", type=FILE, help="Write a summary with a line for each picture.")
@click.option("--copy-to", type=FOLDER, help="Copy the pictures into pass/, hold/ and fail/ of this folder.")
@click.option("--link-to", type=FOLDER, help="The same with symbolic links.")
@click.option(
    "--repair-to", type=FOLDER, help="Repair what FAILs, and put all that then passes in this folder."
)
@click.option("--inpainter", metavar="NAME", help="What edits the pictures, as in `vss repair`.")
@only_option
@run_options
@json_option
def command(
    source: Path,
    claims: Claims,
    no_captions: bool,
    embedded: bool,
    strict: bool,
    verifiers: list[str] | None,
    timeout_s: float,
    out: Path,
    html: Path | None,
    csv: Path | None,
    copy_to: Path | None,
    link_to: Path | None,
    repair_to: Path | None,
    inpainter: str | None,
    as_json: bool,
    **engine_options: Any,
) -> None:
    """Verify a folder of pictures and clips, or those that a CSV or JSON Lines manifest lists.

    A manifest has the column image, and any of counts (birds=5; dogs=2+), relations (cat=inside_box), scene,
    lights, ledger and prompt. After an interruption, the same command does only the rest.
    """
    from ...batch.exports import export_csv, export_page
    from ...batch.jobs import BatchError, Shared, some
    from ...batch.listing import list_source
    from ...batch.run import start_repairs
    from ...domain.results import WORST_FIRST

    _check_outputs(source, out, {"--html": html, "--csv": csv})
    with wrong_usage():
        shared = Shared(claims, not no_captions, embedded, strict, verifiers, timeout_s)
    engine = start_engine(**engine_options)
    listing = list_source(source, shared)
    with wrong_usage():
        repairs = start_repairs(engine, listing.jobs, repair_to, inpainter)
    with finished_batch(listing, out, engine, repairs=repairs) as (batch, results):
        changed = {*_sort(batch, copy_to, link=False), *_sort(batch, link_to, link=True)}
        if csv:
            export_csv(batch.rows(), csv, jobs=listing.jobs)
        if html:
            export_page(_drawing(batch), html, title=source.resolve().name, jobs=listing.jobs)
        counts = Counter(batch.verdicts.values())
        final = _after_repairs(batch) if repairs else counts
        if as_json:
            totals = {"pictures": len(batch.jobs), "not_verified": len(batch.pending)}
            verdicts = {"verdicts": counts, **({"after_repairs": final} if repairs else {})}
            echo_json(
                totals | {key: {v: found[v] for v in WORST_FIRST[::-1]} for key, found in verdicts.items()}
            )
        else:
            _print_totals(batch)
            if repairs:
                repaired = max(final["PASS"] - counts["PASS"], 0)
                click.echo(f"Repaired {repaired:,}, so {final['PASS']:,} of {final.total():,} pass.")
            if results.superseded:
                earlier = plural(len(results.superseded), "earlier row")
                click.echo(f"{printable(out)} also keeps {earlier}; a picture's last row is the current one.")
            written = (out, csv, html, copy_to, link_to, repair_to)
            click.echo(f"Wrote {', '.join(printable(path) for path in written if path)}")
        if changed:
            message = f"Changed since it was verified, and so not sorted: {some(sorted(changed))}. Run again."
            raise BatchError("picture_changed", message)
    raise SystemExit(exit_status(final))


def _sort(batch: Batch, folder: Path | None, *, link: bool) -> list[str]:
    """The names of the pictures that have changed. One that was not verified counts as an ERROR."""
    if folder is None:
        return []
    from ...batch.sorting import sort_pictures
    from ...report.summary import sha256_of

    verdicts = [(job, row["verdict"], sha256_of(row)) for job, row in batch.rows()]
    verdicts += [(batch.jobs[slot], "ERROR", None) for slot in batch.pending]
    return [job.name for job in sort_pictures(verdicts, folder, link=link)]


def _after_repairs(batch: Batch) -> Counter[Verdict]:
    """Says why a repair broke off, once for each cause."""
    from ...batch.repairs import final_verdict

    counts, causes = Counter["Verdict"](), {}
    for job, row in batch.rows():
        counts[final_verdict(row)] += 1
        if (repair := row["batch"]["repair"])["outcome"] == "error":
            causes[repair["message"]] = job.name
    for message, name in islice(causes.items(), SHOWN_ROWS):
        click.echo(printable(f"The repair of {name} broke off. {message}"), err=True)
    return counts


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
    from ...report.summary import reasons
    from ...report.tables import verdict_counts
    from ...report.terminal import plain, verdict_text

    console = Console(soft_wrap=True)
    counts = Counter(map(str, batch.verdicts.values()))
    worst = heapq.nsmallest(
        SHOWN_ROWS,
        ((job, row) for job, row in batch.rows() if row["verdict"] != "PASS"),
        key=lambda pair: (WORST_FIRST.index(pair[1]["verdict"]), pair[1].get("score", 0)),
    )
    for job, row in worst:
        console.print(verdict_text(row["verdict"], 5), plain(job.name, "bold"), plain(" ".join(reasons(row))))
        if job.request.understood:
            console.print(plain(f"      from its prompt: {'; '.join(job.request.understood)}", "dim"))
    if (more := counts.total() - counts["PASS"] - len(worst)) > 0:
        console.print(plain(f"and {more:,} more that did not pass", "dim"))
    console.print(verdict_counts(counts))
