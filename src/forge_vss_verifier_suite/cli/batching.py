"""What `vss batch` and `vss geneval` share: their options, and a run under a progress bar."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ..report.text import plural
from .options import Command, verifier_options, wrong_usage

if TYPE_CHECKING:
    from rich.console import Console

    from ..batch.jobs import Listing
    from ..batch.rows import ResultsFile
    from ..batch.run import Batch, Shape

FILE = click.Path(dir_okay=False, path_type=Path)
# Without a terminal there is no bar, and a log gets a line this often.
LOG_EVERY_ROWS = 100


def run_options(command: Command) -> Command:
    """Passes `out`, and `settings` and the other keywords of `start_engine`."""
    options = (
        click.option(
            "--out", type=FILE, required=True, help="JSON Lines. Rows that it holds are not redone."
        ),
        click.option(
            "--workers", type=click.IntRange(min=1), help="How many pictures are in progress at once."
        ),
        click.option(
            "--max-calls", type=click.IntRange(min=1), help="Stop after so many calls to hosted models."
        ),
        click.option("--scheduler", metavar="ADDRESS", help="Run on the Dask cluster of this scheduler."),
        click.option(
            "--timeout",
            "timeout_s",
            type=click.FloatRange(min=0, min_open=True),
            default=30,
            show_default=True,
            metavar="SECONDS",
            help="For each picture.",
        ),
    )
    command = verifier_options(command)
    for option in reversed(options):
        command = option(command)
    return command


@contextmanager
def finished_batch(
    listing: Listing, out: Path, engine_options: dict[str, Any], shape: Shape | None = None
) -> Iterator[tuple[Batch, ResultsFile]]:
    """Run what is pending, with progress on standard error. The results stay open for the block."""
    from rich.console import Console

    from ..batch.engine import start_engine
    from ..batch.rows import ResultsFile
    from ..batch.run import Batch
    from ..report.terminal import plain

    console = Console(stderr=True, soft_wrap=True)
    with ExitStack() as stack:
        with wrong_usage():
            engine = stack.enter_context(start_engine(**engine_options))
        results = stack.enter_context(ResultsFile.open(out))
        batch = Batch(listing.jobs, engine, results, shape)
        for line in (*listing.notes, *_plan(batch)):
            console.print(plain(line))
        try:
            _run(batch, console)
        except KeyboardInterrupt:
            done = f"{len(batch.verdicts):,} of {len(batch.jobs):,}"
            console.print(plain(f"Stopped with {done} done. The same command does the rest."))
            stack.close()
            # An ordinary exit would wait for the pictures in progress, whose rows can no longer be kept.
            os._exit(130)
        if (ladder := engine.verifier.ladder) and not engine_options["scheduler"]:
            console.print(plain(f"Made {plural(ladder.calls, 'call')} to hosted models."))
        yield batch, results
        batch.require_complete()


def exit_status(batch: Batch) -> int:
    from ..domain.results import WORST_FIRST
    from .options import EXIT_STATUS

    return EXIT_STATUS[min(batch.verdicts.values(), key=WORST_FIRST.index)]


def _plan(batch: Batch) -> Iterator[str]:
    pending = [batch.jobs[slot] for slot in batch.pending]
    earlier = f", {len(batch.verdicts):,} already done" if batch.verdicts else ""
    yield f"{plural(len(pending), 'picture')} to verify{earlier}."
    if prompted := [job for job in pending if job.understood]:
        example = f"{prompted[0].name}: {'; '.join(prompted[0].understood)}"
        yield f"Prompts or caption files give claims for {len(prompted):,} of them, such as {example}."
    if bare := sum(not job.claims.nouns and not job.problem for job in pending):
        yield f"For {bare:,} of them no count or relation is asserted."
    verifier = batch.engine.verifier
    if pending and verifier.ladder is not None:
        calls = sum(batch.engine.hosted_calls(job.claims) for job in pending if not job.problem)
        cap = verifier.ladder.max_calls
        yield (
            f"{'Up to' if verifier.backend == 'hybrid' else 'About'} {plural(calls, 'call')} to "
            f"{verifier.ladder.models[0].name}, {batch.engine.workers} pictures at a time, "
            "and any retries. " + ("--max-calls sets a cap." if cap is None else f"The cap is {cap:,}.")
        )


def _run(batch: Batch, console: Console) -> None:
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

    from ..report.tables import verdict_counts

    counts = Counter(map(str, batch.verdicts.values()))
    columns = (BarColumn(24), MofNCompleteColumn(), TimeRemainingColumn(), TextColumn("{task.description}"))
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as progress:
        task = progress.add_task(
            verdict_counts(counts).markup, total=len(batch.jobs), completed=counts.total()
        )
        for row in batch.run():
            counts[row["verdict"]] += 1
            progress.update(task, advance=1, description=verdict_counts(counts).markup)
            if not console.is_terminal and counts.total() % LOG_EVERY_ROWS == 0:
                console.print(f"{counts.total()}/{len(batch.jobs)} ", verdict_counts(counts))
