"""The threads that do the work, and the queue in front of them."""

from __future__ import annotations

import asyncio
import math
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from typing import Any, TypeVar

from starlette.requests import ClientDisconnect, Request

T = TypeVar("T")

MAX_RETRY_AFTER_S = 30
_SMOOTHING = 0.1


class Workers:
    """Runs `count` jobs at once, in the order of arrival, for at most `capacity` requests.

    A job's time-out starts when a thread takes it up, so waiting here never counts against it.
    """

    def __init__(self, count: int, capacity: int) -> None:
        self.count, self.capacity = count, capacity
        self.accepted = 0
        self._threads = ThreadPoolExecutor(count, "vss-worker")
        self._turns = asyncio.Semaphore(count)
        self._job_s = 1.0

    @property
    def full(self) -> bool:
        return self.accepted >= self.capacity

    @property
    def retry_after_s(self) -> int:
        """About when half of the queue will have gone."""
        return min(math.ceil(self._job_s * self.accepted / self.count / 2) or 1, MAX_RETRY_AFTER_S)

    @contextmanager
    def place(self) -> Iterator[None]:
        """Held by a request from before its body is read until it is answered."""
        self.accepted += 1
        try:
            yield
        finally:
            self.accepted -= 1

    async def run(self, request: Request, job: Callable[..., T], *arguments: Any) -> T:
        """`request` has been read whole. If its caller has left by the job's turn, the job is dropped."""
        async with self._turns:
            if await request.is_disconnected():
                raise ClientDisconnect
            started = time.monotonic()
            done = await asyncio.get_running_loop().run_in_executor(self._threads, partial(job, *arguments))
            self._job_s += _SMOOTHING * (time.monotonic() - started - self._job_s)
            return done
