"""What examines a batch's pictures: threads of this process, or a Dask cluster."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from ..domain.errors import SourceError
from ..domain.request import Request
from ..domain.results import SuiteResult
from ..domain.video import VideoResult
from ..process import usable_cores
from ..suite.pipeline import Pipeline
from ..suite.verifier import Verifier
from .examining import Examine, examine, seal
from .jobs import BatchError

HOSTED_WORKERS = 4
MAX_WORKERS = 256
# Each picture in progress costs memory, and past this many the interpreter's lock is the limit.
MAX_DEFAULT_WORKERS = 8


class Engine:
    """`settings` are the keywords of a `Verifier`. A `ValueError` names a wrong argument."""

    def __init__(
        self,
        settings: Mapping[str, Any],
        *,
        workers: int | None = None,
        max_calls: int | None = None,
        scheduler: str | None = None,
    ) -> None:
        if workers is not None and not (isinstance(workers, int) and 1 <= workers <= MAX_WORKERS):
            raise ValueError(f"workers: {workers!r} is not a whole number from 1 to {MAX_WORKERS}")
        if max_calls is not None and not (isinstance(max_calls, int) and max_calls >= 0):
            raise ValueError(f"max_calls: {max_calls!r} is not a whole number")
        if scheduler and max_calls is not None:
            raise ValueError(
                "max_calls: a cap cannot be kept on a cluster, which repeats the work of lost workers"
            )
        streams = min(workers or MAX_DEFAULT_WORKERS, usable_cores())
        self.verifier = Verifier(**{"concurrency": streams, **settings})
        """Writes the receipts, wherever the pictures are examined."""
        if (ladder := self.verifier.ladder) is not None:
            ladder.max_calls = max_calls
        local = min(self.verifier.concurrency, self.verifier.sources.networks.threads or MAX_WORKERS)
        self.workers = workers or (HOSTED_WORKERS if ladder else local)
        """How many pictures are in progress at once."""
        self.scheduler = scheduler
        self._settings, self._workers_stated = settings, bool(workers)
        self._examine: Examine = partial(examine, self.verifier)

    @contextmanager
    def connected(self) -> Iterator[None]:
        """To the cluster, if there is one."""
        if not self.scheduler:
            yield
            return
        from .cluster import connect

        with connect(self.scheduler, self.verifier, self._settings) as (self._examine, threads):
            if not self._workers_stated and not self.verifier.ladder:
                # Twice the cluster's threads, so that the next picture is always on its way.
                self.workers = min(max(2 * threads, MAX_DEFAULT_WORKERS), MAX_WORKERS)
            yield

    def verify(self, path: Path | None, request: Request) -> SuiteResult | VideoResult:
        """With its receipt. If that cannot be written, nor could the next, so the batch stops."""
        refuse = partial(Pipeline.of(self.verifier).refuse, path, request)
        try:
            examined = refuse(request.error) if request.error else self._examine(path or Path(), request)
        except SourceError as error:
            examined = refuse(error)
        result = seal(self.verifier, examined, request)
        if result["audit_receipt_id"] is None:
            raise BatchError(
                "receipt_unwritten",
                f"The batch stopped, as a receipt could not be written. {result.get('message')}",
            )
        return result

    @property
    def capped(self) -> bool:
        ladder = self.verifier.ladder
        return ladder is not None and ladder.max_calls is not None and ladder.calls >= ladder.max_calls


def hosted_calls(request: Request) -> int:
    """For one picture, if every first reply can be used: objects, shadows, and remarks on the scene."""
    if request.error:
        return 0
    shadows = "shadow_light" in request.verifiers
    return bool(request.claims.nouns) + shadows + (shadows or "perspective_depth" in request.verifiers)
