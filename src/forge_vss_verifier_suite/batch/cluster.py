"""Pictures examined on an existing Dask cluster. They travel as bytes, so no file system need be shared."""

import os
import pickle
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any, cast

from ..domain.errors import SourceError
from ..domain.request import Request
from ..report.summary import parts
from ..suite.verifier import Verifier
from ..vision.findings import VideoReport
from .examining import Examine, Examined, examine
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
def connect(address: str, driver: Verifier, settings: Mapping[str, Any]) -> Iterator[tuple[Examine, int]]:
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

    def examine_there(path: Path, request: Request) -> Examined:
        result = remotely(data, request) if (data := _contents(path)) else None
        if result is None or not _was_read(result):
            # Read here, an unreadable file gets the same error as it would without a cluster.
            return examine(driver, path, request)
        name = os.fsencode(path).decode(errors="replace")
        if isinstance(result, VideoReport):
            result.video_path, fingerprint = name, result.fingerprint
        else:
            fingerprint = result["fingerprint"]
            for part in (result, *parts(result)):
                part["image_path"] = name
        if fingerprint != driver.fingerprint:
            raise BatchError(
                "cluster_mismatch", "A worker has another version of vss, or other model addresses."
            )
        return result

    def remotely(data: bytes, request: Request) -> Examined:
        try:
            result: Examined = client.submit(_examine_on_worker, packed, data, request, pure=False).result()
        except distributed.KilledWorker:
            raise SourceError("worker_failed", "Every worker that tried this picture died.") from None
        except Exception as error:
            raise BatchError(
                "cluster_failed", f"The cluster failed: {type(error).__name__}: {error}"
            ) from error
        return result

    with client:
        yield examine_there, sum(client.nthreads().values())


def _was_read(result: Examined) -> bool:
    return (result.video if isinstance(result, VideoReport) else result["image"]) is not None


def _contents(path: Path) -> bytes:
    try:
        return path.read_bytes() if path.is_file() and path.stat().st_size <= MAX_SENT_BYTES else b""
    except OSError:
        return b""


def _examine_on_worker(settings: bytes, data: bytes, request: Request) -> Examined:
    with _building:
        verifier = _worker_verifier(settings)
    return examine(verifier, data, request)


@lru_cache(maxsize=2)
def _worker_verifier(settings: bytes) -> Verifier:
    return Verifier(**{"concurrency": distributed.get_worker().state.nthreads, **pickle.loads(settings)})
