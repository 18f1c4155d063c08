"""Networks, each compiled for this processor on first use and cached on disk."""

from __future__ import annotations

import ctypes
import hashlib
import inspect
import logging
import mmap
import os
import queue
import threading
import time
import weakref
import zlib
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

import filelock
import numpy as np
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

    def recipe(self) -> str:
        """A digest of everything that decides the graph."""
        files = (Path(inspect.getfile(self.build)), Path(inspect.getfile(Weights)), *self.shipped)
        return _digest(dict(self.checkpoint.sha256), [zlib.crc32(file.read_bytes()) for file in files])


class Networks:
    """Runs networks for any number of threads, `concurrency` calls of each at a time."""

    def __init__(
        self,
        weights: str | os.PathLike[str] | None = None,
        *,
        precision: Precision = "auto",
        concurrency: int = 1,
    ) -> None:
        self.store = WeightStore.configured(weights)
        self._precision = precision
        self._concurrency = concurrency
        self._processes: dict[int, _ProcessState] = {}

    def run(self, network: Network, *inputs: NDArray[Any]) -> tuple[NDArray[Any], ...]:
        idle = self._state.idle.get(network) or self.load(network)
        request = idle.get()
        try:
            return tuple(request.infer(inputs).to_tuple())
        finally:
            idle.put(request)
            # The first run packs the weights into other memory. Their file need not stay resident.
            if (blob := self._state.resident.pop(network, None)) and hasattr(mmap, "MADV_DONTNEED"):
                blob.madvise(mmap.MADV_DONTNEED)

    def load(self, network: Network) -> queue.LifoQueue[Any]:
        """Download, check, convert and compile as far as is needed. Returns the idle infer requests."""
        state = self._state
        # One at a time, since each conversion briefly holds its weights several times over.
        with state.loading:
            if network not in state.idle:
                with self.store.writing():
                    compiled = self._compile(network)
                idle: queue.LifoQueue[Any] = queue.LifoQueue()
                for _ in range(self._concurrency):
                    idle.put(compiled.create_infer_request())
                state.idle[network] = idle
                state.loaded_at = time.monotonic()
        return state.idle[network]

    def ready_since(self) -> float:
        """When the latest load ended, on the clock of `time.monotonic`; the present while one is running."""
        return time.monotonic() if self._state.loading.locked() else self._state.loaded_at

    @property
    def _state(self) -> _ProcessState:
        return self._processes.get(os.getpid()) or self._processes.setdefault(os.getpid(), _ProcessState())

    def _compile(self, network: Network) -> Any:
        weights = self.store.path(network.checkpoint)
        core = ov.Core()
        config: dict[str, Any] = {"NUM_STREAMS": self._concurrency, "ENABLE_CPU_PINNING": False}
        features = core.get_property("CPU", "OPTIMIZATION_CAPABILITIES")
        # Elsewhere the runtime would choose f16, whose range these networks were not checked in.
        fast = self._precision == "auto" and "BF16" in features
        config["INFERENCE_PRECISION_HINT"] = "bf16" if fast else "f32"
        processor = core.get_property("CPU", "FULL_DEVICE_NAME"), features
        folder = self.store.cache / "compiled" / f"{network.name}-{_digest(processor, config)}"
        recipe = _digest(ov.get_version(), network.recipe())
        folder.mkdir(parents=True, exist_ok=True)
        with filelock.FileLock(folder / "lock"):
            blob = _cached(folder, recipe)
            if blob is None:
                logger.info("compiling %s for this processor", network.name)
                # Loading it back takes less memory than keeping the graph that it was made from.
                exported = core.compile_model(network.build(Weights(weights)), "CPU", config).export_model()
                blob = _mapped(_save(exported.getbuffer(), folder, recipe))
        self._state.blobs[network] = self._state.resident[network] = blob
        return core.import_model(ov.Tensor(np.frombuffer(blob, np.uint8), shared_memory=True), "CPU", config)


@dataclass(eq=False)
class _ProcessState:
    """What a forked child must not use or free, since it depends on threads that the child does not have."""

    loading: threading.Lock = field(default_factory=threading.Lock)
    idle: dict[Network, queue.LifoQueue[Any]] = field(default_factory=dict)
    blobs: dict[Network, mmap.mmap] = field(default_factory=dict)
    """A compiled model points into its file without owning it."""
    resident: dict[Network, mmap.mmap] = field(default_factory=dict)
    loaded_at: float = 0.0

    def __post_init__(self) -> None:
        _states.add(self)


_states: weakref.WeakSet[_ProcessState] = weakref.WeakSet()


def _never_free_inherited_states() -> None:
    for state in _states:
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(state))


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_never_free_inherited_states)


def _digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


def _mapped(path: Path) -> mmap.mmap:
    with path.open("rb") as file:
        return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY)


def _name(recipe: str, blob: mmap.mmap | memoryview) -> str:
    return f"{recipe}.{zlib.crc32(blob):08x}.blob"


def _cached(folder: Path, recipe: str) -> mmap.mmap | None:
    for path in folder.glob(f"{recipe}.*.blob"):
        if path.stat().st_size and path.name == _name(recipe, blob := _mapped(path)):
            return blob
        logger.warning("%s is damaged and will be made again", path)
    return None


def _save(blob: memoryview, folder: Path, recipe: str) -> Path:
    """Replace what is cached. The name carries a checksum, and appears only once the file is whole."""
    for stale in folder.glob("*.blob"):
        stale.unlink()
    partial = folder / "partial"
    partial.write_bytes(blob)
    return partial.replace(folder / _name(recipe, blob))
