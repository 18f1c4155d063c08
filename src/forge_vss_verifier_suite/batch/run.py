"""Runs the jobs that a results file does not already answer."""

import hashlib
import json
import logging
import os
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack
from itertools import islice, takewhile
from pathlib import Path
from typing import Any, cast

from ..domain.assertions import Claims, ContainmentAssertions, CountAssertions
from ..domain.errors import SOURCE_FAILURES, SourceError
from ..domain.results import SuiteResult, Verdict
from ..report.summary import parts
from .engine import Engine, start_engine
from .folder import list_folder
from .jobs import BatchError, Job, Listing, entry_of
from .manifest import list_manifest
from .rows import FORMAT_VERSION, BatchRecord, ResultsFile, Row

logger = logging.getLogger(__name__)

# Failures that say nothing about the picture, so the next run tries it again.
PASSING_TROUBLES = frozenset(
    {
        *SOURCE_FAILURES,
        *("cassette_unwritten", "receipt_unwritten", "verifier_crashed", "worker_failed"),
    }
)

Shape = Callable[[Job, Row], Mapping[str, Any]]


def verify_batch(
    source: str | os.PathLike[str],
    count_assertions: CountAssertions | None = None,
    containment_assertions: ContainmentAssertions | None = None,
    scene_type: str | None = None,
    light_source_count: int | None = None,
    *,
    out: str | os.PathLike[str] | None = None,
    captions: bool = True,
    verifiers: Sequence[str] | None = None,
    workers: int | None = None,
    max_calls: int | None = None,
    scheduler: str | None = None,
    timeout_s: float = 30,
    **settings: Any,
) -> Iterator[Row]:
    """Yield a row for each picture of a folder or a manifest, as it finishes.

    The assertions apply to every picture. Rows also go to `out`; those that it already holds are yielded
    first and not done again. Further keywords are those of `Verifier`. Raises `BatchError` if the batch as a
    whole cannot start, or if `max_calls` stops it short.
    """
    claims = Claims.from_arguments(count_assertions, containment_assertions, scene_type, light_source_count)
    listing = list_source(Path(source), claims, captions=captions)
    for note in listing.notes:
        logger.warning("%s", note)
    if out is not None and Path(out).resolve() == Path(source).resolve():
        raise ValueError("out: it is the manifest itself")
    options: dict[str, Any] = {"workers": workers, "max_calls": max_calls, "scheduler": scheduler}
    with ExitStack() as stack:
        engine = stack.enter_context(
            start_engine(settings, verifiers=verifiers, timeout_s=timeout_s, **options)
        )
        results = None if out is None else stack.enter_context(ResultsFile.open(Path(out)))
        batch = Batch(listing.jobs, engine, results)
        yield from (row for _, row in batch.rows())
        yield from batch.run()
        batch.require_complete()


def list_source(source: Path, claims: Claims, *, captions: bool = True) -> Listing:
    listing = (
        list_folder(source, claims, captions=captions) if source.is_dir() else list_manifest(source, claims)
    )
    if not listing.jobs:
        raise BatchError("batch_empty", " ".join([f"There are no pictures in {source}.", *listing.notes]))
    return listing


class Batch:
    """`shape` makes what is stored from a row. It has to keep `format_version`, `verdict` and `batch`."""

    def __init__(
        self, jobs: Sequence[Job], engine: Engine, results: ResultsFile | None, shape: Shape | None = None
    ) -> None:
        self.engine = engine
        self.jobs = dict(zip(_slots(jobs), jobs, strict=True))
        self.verdicts: dict[str, Verdict] = {}
        """Of the slots that are done, in this run or an earlier one."""
        self._results = results
        self._shape = shape
        for slot, job in self.jobs.items():
            entry = results.latest.get(slot) if results else None
            if entry and entry.key == self._key(job):
                self.verdicts[slot] = entry.verdict

    @property
    def pending(self) -> list[str]:
        return [slot for slot in self.jobs if slot not in self.verdicts]

    def run(self) -> Iterator[Row]:
        """Verify the pending jobs, as far as the cap on calls allows. A yielded row is in the file."""
        waiting = takewhile(lambda slot: not self.engine.capped, self.pending)
        pool = ThreadPoolExecutor(self.engine.workers, "vss-batch")
        running: set[Future[Row]] = set()
        finished: set[Future[Row]] = set()
        try:
            while True:
                free = self.engine.workers - len(running)
                running |= {pool.submit(self._verify, slot) for slot in islice(waiting, free)}
                # All are kept before any is yielded, since the caller may stop at the first.
                yield from [self._keep(future.result()) for future in finished]
                if not running:
                    return
                # An untimed wait sleeps through a Ctrl-C that another thread happens to receive.
                finished, running = wait(running, 0.2, FIRST_COMPLETED)
        finally:
            pool.shutdown(wait=False, cancel_futures=True)

    def rows(self) -> Iterator[tuple[Job, Any]]:
        """The current row of each job that is done, in the jobs' order, read back from the file."""
        for slot, job in self.jobs.items():
            if self._results is not None and slot in self.verdicts:
                yield job, self._results.read(slot)

    def require_complete(self) -> None:
        if left := len(self.pending):
            raise BatchError(
                "call_limit",
                f"The cap on calls was reached with {left:,} of {len(self.jobs):,} pictures not verified. "
                "Run the batch again to go on.",
            )

    def _verify(self, slot: str) -> Row:
        job, verifier, names = self.jobs[slot], self.engine.verifier, self.engine.verifiers
        problem = job.problem
        # Taken first: a picture that changes while it is examined is then done again by the next run.
        key = self._key(job)
        if problem is None and job.path is not None:
            try:
                result = self.engine.examine(job.path, job.claims)
            except SourceError as error:
                problem = error
        if problem is not None:
            result = verifier.refuse(job.path, problem.reason, problem.message, verifiers=names)
        result = verifier.seal(cast(SuiteResult, {**result, **(job.ledger_fields or {})}), job.claims)
        record: BatchRecord = {
            "format_version": FORMAT_VERSION,
            "name": job.name,
            "line": job.line,
            "assertions": job.claims.to_json(),
            "understood": list(job.understood),
            "not_checked": list(job.not_checked),
            "slot": slot,
            "key": None if _worth_retrying(result) else key,
        }
        return cast(Row, {**result, "batch": record})

    def _keep(self, row: Row) -> Row:
        slot = row["batch"]["slot"]
        if self._results is not None:
            self._results.append(self._shape(self.jobs[slot], row) if self._shape else row)
        self.verdicts[slot] = row["verdict"]
        return row

    def _key(self, job: Job) -> str:
        claims = job.claims.to_json()
        claims |= {kind: sorted(claims[kind], key=json.dumps) for kind in ("counts", "relations")}
        models = self.engine.verifier.fingerprint, self.engine.verifiers
        return _digest(
            _file_sha256(job.path), claims, str(job.problem), job.ledger_fields, job.metadata, models
        )


def _slots(jobs: Sequence[Job]) -> Iterator[str]:
    """By the picture's place and not the line's, so that editing a manifest redoes only the edited rows."""
    seen: Counter[str] = Counter()
    for job in jobs:
        place = job.name if job.path is None else str(entry_of(job.path))
        seen[place] += 1
        yield _digest(place, seen[place], job.metadata is None)


def _file_sha256(path: Path | None) -> str | None:
    try:
        if path is not None and path.is_file():
            with path.open("rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        pass
    return None


def _digest(*values: object) -> str:
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()[:32]


def _worth_retrying(result: SuiteResult) -> bool:
    checks = [check for part in parts(result) for check in part["checks"]]
    did_not_run = result["image"] is not None and any(part["status"] != "ok" for part in parts(result))
    reasons = {result.get("reason"), *(check.get("reason") for check in checks)}
    return did_not_run or not reasons.isdisjoint(PASSING_TROUBLES)
