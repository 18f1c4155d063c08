"""What this process has to itself: its locks, its runtime state and its share of the processor."""

from __future__ import annotations

import atexit
import ctypes
import math
import os
import threading
import weakref
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, Generic, TypeVar

T = TypeVar("T")

_LOCKS: dict[tuple[str, int], threading.Lock] = {}


def process_lock(name: str) -> threading.Lock:
    """A fork copies a lock that another thread holds, and nothing in the child would ever release it."""
    return _LOCKS.setdefault((name, os.getpid()), threading.Lock())


class PerProcess(Generic[T]):
    """A value that depends on threads. A forked child, or a copy made by pickle, makes its own."""

    def __init__(self, make: Callable[[], T]) -> None:
        self._make = make
        self._values: dict[int, T] = {}
        _per_process.add(self)

    def get(self) -> T:
        pid = os.getpid()
        return self._values[pid] if pid in self._values else self._values.setdefault(pid, self._make())

    def __reduce__(self) -> tuple[Any, ...]:
        return PerProcess, (self._make,)


_per_process: weakref.WeakSet[PerProcess[Any]] = weakref.WeakSet()


def _never_free_inherited_values() -> None:
    """Freeing a compiled model joins its threads, which a forked child does not have, and so never ends.

    A reference held in Python would be dropped as the interpreter exits. One that nothing owns is not.
    """
    for holder in _per_process:
        for value in holder._values.values():
            ctypes.pythonapi.Py_IncRef(ctypes.py_object(value))


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_never_free_inherited_values)


_exiting = threading.Event()


def unless_exiting(work: Callable[[], T]) -> T:
    """`work()` on a thread of its own, given up with `InterruptedError` once the interpreter exits."""
    done: Future[T] = Future()

    def run() -> None:
        try:
            done.set_result(work())
        except BaseException as error:
            done.set_exception(error)

    # The latest handler runs first, so this one comes before any that waits for the calling thread.
    atexit.unregister(_exiting.set)
    atexit.register(_exiting.set)
    if not _exiting.is_set():
        threading.Thread(target=run, daemon=True).start()
    while not _exiting.is_set():
        if wait([done], 0.1).done:
            return done.result()
    raise InterruptedError


class _Blas:
    def __init__(self) -> None:
        from threadpoolctl import ThreadpoolController

        self.libraries = ThreadpoolController().select(internal_api="openblas")
        self.lock, self.users = threading.Lock(), 0
        self.limit: Any = None


_blas = PerProcess(_Blas)


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Keep NumPy's products on the calling thread, and restore its setting when the last user leaves.

    Ours are small. After each, OpenBLAS would spin a thread on every core, whatever the quota, just as the
    next network needs those cores.
    """
    blas = _blas.get()
    with blas.lock:
        if not blas.users:
            blas.limit = blas.libraries.limit(limits=1)
        blas.users += 1
    try:
        yield
    finally:
        with blas.lock:
            blas.users -= 1
            if not blas.users:
                blas.limit.restore_original_limits()


def usable_cores() -> int:
    """The cores that this process may run on, or fewer where a container's CPU quota pays for fewer."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(cores, cpu_quota() or cores)


def cpu_quota(root: Path = Path("/")) -> int | None:
    """The tightest quota on this process's control group and those above it, rounded up to whole cores."""
    quotas = []
    with suppress(OSError):
        for line in (root / "proc/self/cgroup").read_text().splitlines():
            _, controllers, group = line.split(":", 2)
            if controllers and "cpu" not in controllers.split(","):
                continue
            # Version 1 names its controllers, and has a hierarchy for each.
            files = ("cpu.cfs_quota_us", "cpu.cfs_period_us") if controllers else ("cpu.max",)
            own = Path(group.lstrip("/"))
            for folder in (root / "sys/fs/cgroup" / controllers / each for each in (own, *own.parents)):
                with suppress(OSError, ValueError):  # No such file, or "max".
                    quota, period = map(int, " ".join((folder / file).read_text() for file in files).split())
                    quotas += [math.ceil(quota / period)] if quota > 0 else []
    return min(quotas, default=None)
