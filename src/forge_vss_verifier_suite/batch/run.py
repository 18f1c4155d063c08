"""Runs the jobs that a results file does not already answer."""

import hashlib
import json
import logging
import os
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import nullcontext
from itertools import islice, takewhile
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from ..domain.assertions import Claims, ContainmentAssertions, CountAssertions
from ..domain.errors import SOURCE_FAILURES
from ..domain.request import DEFAULT_TIMEOUT_S
from ..domain.results import Verdict
from ..report.summary import AnyResult, checks, is_video, parts, sha256_of
from .engine import Engine
from .jobs import BatchError, Job, Shared, entry_of, file_sha256
from .listing import list_source
from .rows import CLIP_FORMAT, STILL_FORMAT, BatchRecord, ResultsFile, Row

if TYPE_CHECKING:
    from ..repair.inpainters import InpainterSource
    from .repairs import Repairs

logger = logging.getLogger(__name__)

# Failures that say nothing about the picture, so the next run tries it again.
PASSING_TROUBLES = frozenset({*SOURCE_FAILURES, "cassette_unwritten", "verifier_crashed", "worker_failed"})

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
    embedded: bool = False,
    strict: bool = False,
    repair_to: str | os.PathLike[str] | None = None,
    inpainter: "InpainterSource" = None,
    verifiers: Sequence[str] | None = None,
    workers: int | None = None,
    max_calls: int | None = None,
    scheduler: str | None = None,
    timeout_s: float = DEFAULT_TIMEOUT_S,
    **settings: Any,
) -> Iterator[Row]:
    """Yield a row for each picture or clip of a folder or a manifest, as it finishes.

    The assertions apply to every picture. Rows also go to `out`; those that it already holds are yielded
    first and not done again. `repair_to` gets every picture that passes, as it is or repaired. Further
    keywords are those of `Verifier`. A wrong argument raises `ValueError` at once. `BatchError` means that
    the batch as a whole cannot start or go on.
    """
    claims = Claims.from_arguments(count_assertions, containment_assertions, scene_type, light_source_count)
    shared = Shared(claims, captions, embedded, strict, verifiers, timeout_s)
    for name, path in (("source", source), ("out", out or ""), ("repair_to", repair_to or "")):
        if not isinstance(path, str | os.PathLike):
            raise ValueError(f"{name}: expected a path, not {type(path).__name__}")
    if out is not None and Path(out).resolve() == Path(source).resolve():
        raise ValueError("out: it is the manifest itself")
    engine = Engine(settings, workers=workers, max_calls=max_calls, scheduler=scheduler)
    listing = list_source(Path(source), shared)
    for note in listing.notes:
        logger.warning("%s", note)
    repairs = start_repairs(engine, listing.jobs, repair_to, inpainter)
    return _rows(listing.jobs, engine, None if out is None else Path(out), repairs)


def start_repairs(
    engine: Engine, jobs: Sequence[Job], folder: str | os.PathLike[str] | None, inpainter: "InpainterSource"
) -> "Repairs | None":
    if folder is None:
        if inpainter is not None:
            raise ValueError("inpainter: it needs a folder to repair to")
        return None
    from .repairs import Repairs

    return Repairs(engine.verifier, inpainter, Path(folder), jobs)


def _rows(jobs: Sequence[Job], engine: Engine, out: Path | None, repairs: "Repairs | None") -> Iterator[Row]:
    with engine.connected(), ResultsFile.open(out) if out else nullcontext() as results:
        batch = Batch(jobs, engine, results, repairs=repairs)
        yield from (row for _, row in batch.rows())
        yield from batch.run()
        batch.require_complete()


class Batch:
    """`shape` makes what is stored from a row. It has to keep `format_version`, `verdict` and `batch`."""

    def __init__(
        self,
        jobs: Sequence[Job],
        engine: Engine,
        results: ResultsFile | None,
        shape: Shape | None = None,
        repairs: "Repairs | None" = None,
    ) -> None:
        self.engine = engine
        self.jobs = dict(zip(_slots(jobs), jobs, strict=True))
        self.verdicts: dict[str, Verdict] = {}
        """Of the slots that are done, in this run or an earlier one."""
        self.outdated = 0
        """How many have a row that is of other bytes, claims or models, or that a model failed on."""
        self._results, self._shape, self._repairs = results, shape, repairs
        self._verified: set[str] = set()
        """The slots whose result stands, though their row may need more: new columns, or a repair."""
        for slot, job in self.jobs.items():
            if (row := self._stored(slot)) is None:
                continue
            if row["batch"]["key"] != self._key(job, file_sha256(job.path)):
                self.outdated += 1
                continue
            self._verified.add(slot)
            labels = row["batch"].get("prompt"), row["batch"].get("columns")
            if labels == (job.prompt, job.columns) and (repairs is None or repairs.is_done(row)):
                self.verdicts[slot] = row["verdict"]

    @property
    def pending(self) -> list[str]:
        return [slot for slot in self.jobs if slot not in self.verdicts]

    @property
    def unverified(self) -> list[str]:
        return [slot for slot in self.pending if slot not in self._verified]

    def run(self) -> Iterator[Row]:
        """Verify the pending jobs, as far as the cap on calls allows. A yielded row is in the file."""
        waiting = takewhile(lambda slot: not self.engine.capped, self.pending)
        pool = ThreadPoolExecutor(self.engine.workers, "vss-batch")
        running: set[Future[Row]] = set()
        finished: set[Future[Row]] = set()
        try:
            while True:
                free = self.engine.workers - len(running)
                running |= {
                    pool.submit(self._row, slot, self._stored(slot)) for slot in islice(waiting, free)
                }
                # All are kept before any is yielded, since the caller may stop at the first.
                kept = [self._keep(future.result()) for future in finished if not future.exception()]
                yield from kept
                for future in finished:
                    future.result()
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

    def _stored(self, slot: str) -> Row | None:
        return self._results.read(slot) if self._results and slot in self._results.latest else None

    def _row(self, slot: str, stored: Row | None) -> Row:
        job, request = self.jobs[slot], self.jobs[slot].request
        result: AnyResult
        if stored is not None and slot in self._verified and self._shape is None:
            result, key = stored, stored["batch"]["key"]
        else:
            # For a file that cannot be decoded. Taken first, so that one completed meanwhile is done again.
            sha256 = file_sha256(job.path)
            result = self.engine.verify(job.path, request)
            key = None if troubles(result) else self._key(job, sha256_of(result) or sha256)
        record: BatchRecord = {
            "format_version": CLIP_FORMAT if is_video(result) else STILL_FORMAT,
            "name": job.name,
            "line": job.line,
            "prompt": job.prompt,
            "columns": dict(job.columns),
            "assertions": request.claims.to_json(),
            "understood": list(request.understood),
            "advisory": list(request.advisory),
            "not_checked": list(request.not_checked),
            "slot": slot,
            "key": key,
        }
        row = cast(Row, {**result, "batch": record})
        earlier = stored["batch"].get("repair") if stored else None
        if earlier and result is stored:
            record["repair"] = earlier
        if self._repairs is not None and not self._repairs.is_done(row):
            record["repair"] = self._repairs.attempt(job, row, earlier)
        return row

    def _keep(self, row: Row) -> Row:
        slot = row["batch"]["slot"]
        if self._results is not None:
            self._results.append(self._shape(self.jobs[slot], row) if self._shape else row)
        self.verdicts[slot] = row["verdict"]
        return row

    def _key(self, job: Job, sha256: str | None) -> str:
        request = job.request
        claims = request.claims.to_json()
        for kind in ("counts", "relations"):
            claims[kind] = sorted(json.dumps(claim | {"id": ""}) for claim in claims[kind])
        asked = claims, str(request.error), request.prompt_missing, request.scene_id, request.unrouted
        return _digest(sha256, asked, job.metadata, self.engine.verifier.fingerprint, request.verifiers)


def _slots(jobs: Sequence[Job]) -> Iterator[str]:
    """By the picture's place and not the line's, so that editing a manifest redoes only the edited rows."""
    seen: Counter[str] = Counter()
    for job in jobs:
        place = job.name if job.path is None else str(entry_of(job.path))
        seen[place] += 1
        yield _digest(place, seen[place], job.metadata is None)


def _digest(*values: object) -> str:
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()[:32]


def troubles(result: AnyResult) -> set[str]:
    """The reasons of the failures of our models in a result, which a second try might not meet."""
    fields = cast(dict[str, Any], result)
    frames = [sample["objects"] for sample in fields.get("samples", ()) if "objects" in sample]
    entries = [fields, *parts(result), *fields.get("unchecked", ()), *frames]
    entries += [check for holder in (result, *frames) for check in checks(holder)]
    return {entry["reason"] for entry in entries if entry.get("reason") in PASSING_TROUBLES}
