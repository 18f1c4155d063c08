"""Networks, each compiled for this processor on first use and cached on disk."""

from __future__ import annotations

import hashlib
import inspect
import io
import logging
import os
import platform
import queue
import threading
import time
import zlib
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import filelock
import platformdirs
from numpy.typing import NDArray

from .graph import Weights
from .runtime import ov
from .weights import Checkpoint, WeightStore

logger = logging.getLogger(__name__)

Precision = Literal["auto", "f32"]


@dataclass(frozen=True, eq=False)
class Network:
    """How to make a network. Editing the module of `build`, or a file in `shipped`, renews its cache."""

    name: str
    checkpoint: Checkpoint
    build: Callable[[Weights], Any]
    """The checkpoint's weights to an `ov.Model`."""
    shipped: tuple[Path, ...] = ()
    """Weights in this package that `build` also reads."""


class Networks:
    """Runs networks for any number of threads, `concurrency` calls of each at a time."""

    def __init__(
        self, weights: str | os.PathLike[str] | None = None, *, precision: Precision = "auto", concurrency: int = 1
    ) -> None:
        folder = weights or os.environ.get("VSS_WEIGHTS")
        cache = Path(os.environ.get("VSS_CACHE") or platformdirs.user_cache_path("vss")).expanduser()
        self.store = WeightStore(Path(folder).expanduser() if folder else None, cache)
        self.precision = precision
        self.last_busy_preparing = 0.0
        """When a download or conversion last ran, on the clock of `time.monotonic`; infinite during one."""
        self._concurrency = concurrency
        self._preparing = 0
        self._idle: dict[Network, queue.LifoQueue[Any]] = {}
        self._locks: defaultdict[Network, threading.Lock] = defaultdict(threading.Lock)

    def run(self, network: Network, *inputs: NDArray[Any]) -> tuple[NDArray[Any], ...]:
        idle = self.load(network)
        request = idle.get()
        try:
            return tuple(request.infer(inputs).to_tuple())
        finally:
            idle.put(request)

    def load(self, network: Network) -> queue.LifoQueue[Any]:
        """Download, check, convert and compile as far as is needed. Returns the idle infer requests."""
        with self._locks[network]:
            if network not in self._idle:
                compiled = self._compiled(network)
                self._idle[network] = queue.LifoQueue()
                for _ in range(self._concurrency):
                    self._idle[network].put(compiled.create_infer_request())
        return self._idle[network]

    def _compiled(self, network: Network) -> Any:
        path = self.store.path(network.checkpoint)
        core = ov.Core()
        config = {"NUM_STREAMS": self._concurrency, "ENABLE_CPU_PINNING": False}
        return core.compile_model(network.build(Weights(path)), "CPU", config)
