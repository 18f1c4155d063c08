"""Networks, each downloaded, compiled for this processor and loaded on first use."""

from __future__ import annotations

import hashlib
import inspect
import logging
import mmap
import os
import queue
import threading
import time
import zlib
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from ..process import PerProcess, cpu_quota, usable_cores
from ..settings import Settings
from . import processor
from .compiled import cached_blob
from .graph import Weights
from .int8 import quantise
from .runtime import ov
from .weights import Checkpoint, WeightStore

logger = logging.getLogger(__name__)

Precision = Literal["auto", "f32"]
Runner = Callable[[tuple[NDArray[Any], ...]], tuple[NDArray[Any], ...]]

_HERE = Path(__file__).parent
_SHARED_LAYERS = tuple(_HERE / file for file in ("graph.py", "clip.py", "int8.py"))


@dataclass(frozen=True, eq=False)
class Network:
    """How to make a network. Editing the module of `build`, or a file in `shipped`, renews its cache."""

    name: str
    checkpoint: Checkpoint
    build: Callable[[Weights], Any]
    """The checkpoint's weights to an `ov.Model`."""
    shipped: tuple[Path, ...] = ()
    """Weights in this package that `build` also reads."""
    on_gpu: bool = False
    """Whether `gpu.py` knows all of its layers. The others run on the processor whatever the device."""

    @property
    def ranges(self) -> Path:
        """Where its int8 ranges are, if it has any."""
        return _HERE / "ranges" / f"{self.name}.npz"

    @cache  # noqa: B019 (networks are module constants)
    def recipe(self) -> str:
        """A digest of everything that decides the graph."""
        files = (Path(inspect.getfile(self.build)), *_SHARED_LAYERS, *self.shipped, self.ranges)
        return _digest(
            self.checkpoint.revision, [zlib.crc32(file.read_bytes()) for file in files if file.exists()]
        )


class Networks:
    """Runs networks for any number of threads, `concurrency` calls of each at a time."""

    def __init__(
        self,
        weights: str | os.PathLike[str] | None = None,
        *,
        precision: Precision = "auto",
        concurrency: int = 1,
        threads: int | None = None,
        device: str | None = None,
    ) -> None:
        """`threads` is for all calls of one network together. Any `device` but "cpu" is one of torch's."""
        settings = Settings.from_environment()
        self.store = WeightStore.configured(weights)
        self.threads = _thread_count(settings.threads if threads is None else threads)
        self.device = device or settings.device or "cpu"
        if self.device != "cpu":
            _gpu().check_device(self.device)
        self._precision = precision
        self._concurrency = concurrency
        self._loaded = PerProcess(_Loaded)

    @property
    def arithmetic(self) -> processor.Arithmetic:
        """What the networks compute in on the processor."""
        return processor.fastest() if self._precision == "auto" else processor.EXACT

    def variant(self, network: Network) -> str:
        """A name that changes with whatever changes the network's outputs here."""
        return f"{network.name}-{_digest(network.recipe(), self.device, self.arithmetic)}"

    def run(self, network: Network, *inputs: NDArray[Any]) -> tuple[NDArray[Any], ...]:
        return self.load(network)(inputs)

    def load(self, network: Network) -> Runner:
        """Download, check, convert and compile as far as is needed."""
        loaded = self._loaded.get()
        if network not in loaded.runners:
            # One at a time, since each conversion briefly holds its weights several times over.
            with loaded.lock:
                if network not in loaded.runners:
                    try:
                        loaded.runners[network] = self._prepare(network)
                    finally:
                        loaded.at = time.monotonic()
        return loaded.runners[network]

    def ready_since(self) -> float:
        """When the latest download or load ended, by `time.monotonic`; the present while one is running."""
        loaded = self._loaded.get()
        return time.monotonic() if loaded.lock.locked() else loaded.at

    def _prepare(self, network: Network) -> Runner:
        weights, *_ = (self.store.path(network.checkpoint, file) for file in network.checkpoint.sha256)
        if self.device != "cpu" and network.on_gpu:
            runner: Runner = _gpu().TorchRunner(network.build(Weights(weights)), self.device)
            return runner
        core, arithmetic = ov.Core(), self.arithmetic
        config: dict[str, Any] = {
            "INFERENCE_PRECISION_HINT": arithmetic.floats,
            "NUM_STREAMS": self._concurrency,
            "ENABLE_CPU_PINNING": False,
            # 0 leaves it to the runtime, which knows the fast cores from the slow but sees no quota.
            "INFERENCE_NUM_THREADS": self.threads or (usable_cores() if cpu_quota() else 0),
        }

        def make() -> memoryview:
            logger.info("compiling %s for this processor", network.name)
            model = network.build(Weights(weights))
            if arithmetic.int8 and network.ranges.exists():
                with np.load(network.ranges) as ranges:
                    quantise(model, ranges)
            # Loading it back takes less memory than keeping the graph that it was made from.
            return memoryview(core.compile_model(model, "CPU", config).export_model().getbuffer())

        def load(*, again: bool) -> Runner:
            name = f"{network.name}-{_digest(processor.description(), arithmetic)}"
            blob = cached_blob(
                self.store, name, _digest(ov.get_version(), network.recipe()), make, again=again
            )
            tensor = ov.Tensor(np.frombuffer(blob, np.uint8), shared_memory=True)
            return _Requests(core.import_model(tensor, "CPU", config), blob, self._concurrency)

        try:
            return load(again=False)
        except RuntimeError:  # Virtual machines that share a cache may name unlike processors alike.
            return load(again=True)


@dataclass(eq=False)
class _Loaded:
    lock: threading.Lock = field(default_factory=threading.Lock)
    runners: dict[Network, Runner] = field(default_factory=dict)
    at: float = 0.0


class _Requests:
    """A compiled model's infer requests, each lent to one caller at a time."""

    def __init__(self, compiled: Any, blob: mmap.mmap | memoryview, count: int) -> None:
        self._idle: queue.LifoQueue[Any] = queue.LifoQueue()
        for _ in range(count):
            self._idle.put(compiled.create_infer_request())
        self._blob = blob  # The model points into it without owning it.
        self._resident = hasattr(mmap, "MADV_DONTNEED")

    def __call__(self, inputs: tuple[NDArray[Any], ...]) -> tuple[NDArray[Any], ...]:
        request = self._idle.get()
        try:
            return tuple(request.infer(inputs).to_tuple())
        finally:
            self._idle.put(request)
            # The first run packs the weights into other memory. Their file need not stay resident.
            if self._resident and isinstance(self._blob, mmap.mmap):
                self._resident = False
                self._blob.madvise(mmap.MADV_DONTNEED)


def _thread_count(value: object) -> int | None:
    if value is None:
        return None
    if not str(value).isdecimal() or int(str(value)) < 1:
        raise ValueError(f"threads (or VSS_THREADS): expected a whole number from 1 up, got {value!r}")
    return int(str(value))


def _gpu() -> Any:
    try:
        from . import gpu
    except ImportError:
        raise ValueError("device: any but 'cpu' needs this package's `transformers` extra") from None
    return gpu


def _digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]
