"""Pictures examined on an existing Dask cluster. They travel as bytes, so no file system need be shared."""

import pickle
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any, cast

from ..domain.assertions import Claims
from ..domain.errors import SourceError
from ..domain.results import SuiteResult
from ..report.summary import parts
from ..suite.verifier import Verifier
from .engine import Examine
from .jobs import BatchError

try:
    import distributed
except ImportError:
    raise BatchError(
        "dask_missing", 'A scheduler needs the dask extra: pip install "forge-vss-verifier-suite[dask]"'
    ) from None

CONNECT_TIMEOUT_S = 10
MAX_SENT_BYTES = 256 << 20

_building = threading.Lock()


@contextmanager
def connect(
    address: str, driver: Verifier, settings: Mapping[str, Any], options: Mapping[str, Any]
) -> Iterator[tuple[Examine, int]]:
    """Yields a function that examines one picture there, and the number of the cluster's threads."""
    # The driver's choices, so that a worker's environment cannot change them. Keys are never sent.
    ladder = driver.ladder
    chosen = {
        **settings,
        "backend": driver.backend,
        "ladder": ladder and ladder.models,
        "receipts": None,
    }
    packed = pickle.dumps(chosen)
    try:
        client = cast(Any, distributed.Client)(address, timeout=CONNECT_TIMEOUT_S, set_as_default=False)
    except (OSError, ValueError) as error:
        raise BatchError(
            "scheduler_unreachable", f"No Dask scheduler answers at {address}: {error}"
        ) from None

    def examine(path: Path, claims: Claims) -> SuiteResult:
        result = remotely(data, claims) if (data := _contents(path)) else None
        if result is None or result["image"] is None:
            # Read here, an unreadable file gets the same error as it would without a cluster.
            return driver.examine(path, claims, **options)
        if result["fingerprint"] != driver.fingerprint:
            raise BatchError(
                "cluster_mismatch", "A worker has another version of vss, or other model addresses."
            )
        for part in (result, *parts(result)):
            part["image_path"] = str(path)
        return result

    def remotely(data: bytes, claims: Claims) -> SuiteResult:
        try:
            task = client.submit(_examine_on_worker, packed, data, claims, dict(options), pure=False)
            result: SuiteResult = task.result()
        except distributed.KilledWorker:
            raise SourceError("worker_failed", "Every worker that tried this picture died.") from None
        except Exception as error:
            raise BatchError(
                "cluster_failed", f"The cluster failed: {type(error).__name__}: {error}"
            ) from error
        return result

    with client:
        yield examine, sum(client.nthreads().values())


def _contents(path: Path) -> bytes:
    try:
        return path.read_bytes() if path.is_file() and path.stat().st_size <= MAX_SENT_BYTES else b""
    except OSError:
        return b""


def _examine_on_worker(settings: bytes, data: bytes, claims: Claims, options: dict[str, Any]) -> SuiteResult:
    with _building:
        verifier = _worker_verifier(settings)
    return verifier.examine(data, claims, **options)


@lru_cache(maxsize=2)
def _worker_verifier(settings: bytes) -> Verifier:
    return Verifier(**{"concurrency": distributed.get_worker().state.nthreads, **pickle.loads(settings)})
