"""What `vss batch` and `vss geneval` share: their options, and a run under a progress bar."""

from __future__ import annotations

import ctypes
import os
import platform
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ..report.text import plural
from .options import EXIT_STATUS, Command, timeout_option, verifier_options, wrong_usage

if TYPE_CHECKING:
    from rich.console import Console

    from ..batch.engine import Engine
    from ..batch.jobs import Listing
    from ..batch.repairs import Repairs
    from ..batch.rows import ResultsFile
    from ..batch.run import Batch, Shape
    from ..domain.results import Verdict

FILE = click.Path(dir_okay=False, path_type=Path)
# Without a terminal there is no bar, and a log gets a line this often.
LOG_EVERY_ROWS = 100
_M_ARENA_MAX = -8


def run_options(command: Command) -> Command:
    """Passes `out`, `timeout_s`, and the arguments of `start_engine`."""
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
        timeout_option,
    )
    command = verifier_options(command)
    for option in reversed(options):
        command = option(command)
    return command


def start_engine(**options: Any) -> Engine:
    from ..batch.engine import Engine

    with wrong_usage():
        engine = Engine(**options)
    # glibc spreads threads over eight heaps a core, and each stays as large as it ever was.
    if platform.libc_ver()[0] == "glibc" and "MALLOC_ARENA_MAX" not in os.environ:
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, max(engine.verifier.concurrency, 2))
    return engine


@contextmanager
def finished_batch(
    listing: Listing, out: Path, engine: Engine, shape: Shape | None = None, repairs: Repairs | None = None
) -> Iterator[tuple[Batch, ResultsFile]]:
    """Run what is pending, with progress on standard error. The results stay open for the block."""
    from rich.console import Console

    from ..batch.rows import ResultsFile
    from ..batch.run import Batch
    from ..report.terminal import plain

    console = Console(stderr=True, soft_wrap=True)
    with ExitStack() as stack:
        stack.enter_context(engine.connected())
        results = stack.enter_context(ResultsFile.open(out))
        batch = Batch(listing.jobs, engine, results, shape, repairs)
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
        if (ladder := engine.verifier.ladder) and not engine.scheduler:
            console.print(plain(f"Made {plural(ladder.calls, 'call')} to hosted models."))
        yield batch, results
        batch.require_complete()


def exit_status(verdicts: Iterable[Verdict]) -> int:
    from ..domain.results import WORST_FIRST

    return EXIT_STATUS[min(verdicts, key=WORST_FIRST.index, default="PASS")]


def _plan(batch: Batch) -> Iterator[str]:
    from ..batch.engine import hosted_calls

    pending = [batch.jobs[slot] for slot in batch.unverified]
    done = len(batch.jobs) - len(pending)
    yield f"{plural(len(pending), 'picture')} to verify{f', {done:,} already done' if done else ''}."
    if batch.outdated:
        yield f"For {batch.outdated:,} of them an earlier row is out of date, or a model failed."
    if prompted := [job for job in pending if job.request.understood]:
        example = f"{prompted[0].name}: {'; '.join(prompted[0].request.understood)}"
        yield f"Prompts give claims for {len(prompted):,} of them, such as {example}."
    requests = [job.request for job in pending if not job.request.error]
    if missing := sum(request.prompt_missing for request in requests):
        yield f"For {missing:,} of them there is no prompt, so no PASS."
    if bare := sum(not request.claims.nouns and not request.prompt_missing for request in requests):
        yield f"For {bare:,} of them no count or relation is asserted."
    verifier = batch.engine.verifier
    if pending and verifier.ladder is not None:
        calls = sum(map(hosted_calls, requests))
        cap = verifier.ladder.max_calls
        yield (
            f"{'Up to' if verifier.backend == 'hybrid' else 'About'} {plural(calls, 'call')} to "
            f"{verifier.ladder.models[0].name}, {batch.engine.workers} pictures at a time, "
            "and more for retries, clips and repairs. "
            + ("--max-calls sets a cap." if cap is None else f"The cap is {cap:,}.")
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
