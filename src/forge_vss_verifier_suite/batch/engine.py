"""What examines a batch's pictures: threads of this process, or a Dask cluster."""

import ctypes
import os
import platform
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from ..domain.assertions import Claims
from ..domain.results import VERIFIER_NAMES, SuiteResult
from ..suite.verifier import Verifier

HOSTED_WORKERS = 4
MAX_WORKERS = 256
# Each picture in progress costs memory, and past this many the interpreter's lock is the limit.
MAX_DEFAULT_WORKERS = 8
_M_ARENA_MAX = -8

Examine = Callable[[Path, Claims], SuiteResult]


@dataclass(frozen=True)
class Engine:
    verifier: Verifier
    """Writes the receipts, wherever the pictures are examined."""
    verifiers: Sequence[str]
    examine: Examine
    workers: int
    """How many pictures are in progress at once."""

    @property
    def capped(self) -> bool:
        ladder = self.verifier.ladder
        return ladder is not None and ladder.max_calls is not None and ladder.calls >= ladder.max_calls

    def hosted_calls(self, claims: Claims) -> int:
        """For one picture, if every first reply can be used: objects, shadows, and remarks on the scene."""
        if self.verifier.ladder is None:
            return 0
        shadows = "shadow_light" in self.verifiers
        return bool(claims.nouns) + shadows + (shadows or "perspective_depth" in self.verifiers)


@contextmanager
def start_engine(
    settings: Mapping[str, Any],
    *,
    verifiers: Sequence[str] | None = None,
    workers: int | None = None,
    max_calls: int | None = None,
    scheduler: str | None = None,
    timeout_s: float = 30,
) -> Iterator[Engine]:
    """`settings` are the keywords of a `Verifier`. A `ValueError` names a wrong argument."""
    if workers is not None and not 1 <= workers <= MAX_WORKERS:
        raise ValueError(f"workers: {workers!r} is not a whole number from 1 to {MAX_WORKERS}")
    if scheduler and max_calls is not None:
        raise ValueError(
            "max_calls: a cap cannot be kept on a cluster, which repeats the work of lost workers"
        )
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    streams = min(workers or MAX_DEFAULT_WORKERS, cores)
    _limit_heaps(max(streams, 2))
    verifier = Verifier(**{"concurrency": streams, **settings})
    if (ladder := verifier.ladder) is not None:
        ladder.max_calls = max_calls
    options: dict[str, Any] = {"verifiers": verifiers, "timeout_s": timeout_s}
    names = sorted(verifiers or VERIFIER_NAMES)
    if scheduler:
        from .cluster import connect

        with connect(scheduler, verifier, settings, options) as (examine, threads):
            # Twice the cluster's threads, so that the next picture is always on its way.
            usual = HOSTED_WORKERS if ladder else min(max(2 * threads, MAX_DEFAULT_WORKERS), MAX_WORKERS)
            yield Engine(verifier, names, examine, workers or usual)
    else:
        usual = HOSTED_WORKERS if ladder else streams
        yield Engine(verifier, names, partial(verifier.examine, **options), workers or usual)


def _limit_heaps(count: int) -> None:
    """glibc spreads threads over eight heaps a core, and each stays as large as it ever was."""
    if platform.libc_ver()[0] == "glibc" and "MALLOC_ARENA_MAX" not in os.environ:
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, count)
