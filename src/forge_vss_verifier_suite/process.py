"""What this process has to itself: its locks and its share of the processor."""

import os
import threading

_LOCKS: dict[tuple[str, int], threading.Lock] = {}


def process_lock(name: str) -> threading.Lock:
    """A fork copies a lock that another thread holds, and nothing in the child would ever release it."""
    return _LOCKS.setdefault((name, os.getpid()), threading.Lock())


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
