"""Locks that a fork cannot leave held."""

import os
import threading

_LOCKS: dict[tuple[str, int], threading.Lock] = {}


def process_lock(name: str) -> threading.Lock:
    return _LOCKS.setdefault((name, os.getpid()), threading.Lock())
