"""What a request must get past before its body is read, and the limits on reading it."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass

from fastapi import Response
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ..domain.errors import ReportableError
from .access import Access
from .problems import problem
from .workers import Workers

# A caller who trickles a body would keep a place in the queue, and the server from stopping, for ever.
UPLOAD_GRACE_S = 30
MIN_UPLOAD_BYTES_PER_S = 50_000
LINGER_S = 5

_HEADERS = [
    (b"cache-control", b"no-store"),
    (b"x-content-type-options", b"nosniff"),
    (
        b"content-security-policy",
        b"default-src 'self'; img-src data: blob:; base-uri 'none'; frame-ancestors 'none'",
    ),
]


@dataclass
class Guard:
    """ASGI middleware."""

    app: ASGIApp
    access: Access
    public: Collection[str]
    """The paths that need no token."""
    workers: Workers
    max_body_bytes: int
    answered: Callable[[int], None]
    """Told each answer's status."""

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        exchange = _Exchange(self, Headers(scope=scope), receive, send)
        if refusal := self._refusal(scope):
            await refusal(scope, exchange.receive, exchange.send)
        elif scope["method"] == "POST":
            with self.workers.place():
                await self.app(scope, exchange.receive, exchange.send)
        else:
            await self.app(scope, exchange.receive, exchange.send)
        await exchange.finish()

    def _refusal(self, scope: Scope) -> Response | None:
        headers = Headers(scope=scope)
        if refusal := self.access.refusal(headers, public=scope["path"] in self.public):
            return refusal
        if int(headers.get("content-length", 0)) > self.max_body_bytes:
            return problem("body_too_large", self.too_large)
        if scope["method"] == "POST" and self.workers.full:
            wait_s = self.workers.retry_after_s
            return problem(
                "busy", f"The queue is full. Try again in {wait_s} s.", {"Retry-After": str(wait_s)}
            )
        return None

    @property
    def too_large(self) -> str:
        return f"body: the limit is {self.max_body_bytes / 1e6:g} MB. Send less, or raise --max-body-mb."


class _Exchange:
    """One request's traffic."""

    def __init__(self, guard: Guard, headers: Headers, receive: Receive, send: Send) -> None:
        self._guard, self._receive, self._send = guard, receive, send
        self._unread = "transfer-encoding" in headers or int(headers.get("content-length", 0)) > 0
        self._bytes = 0
        self._started = asyncio.get_running_loop().time()
        self._lingering = False

    async def receive(self) -> Message:
        if not self._unread:
            return await self._receive()
        try:
            async with asyncio.timeout_at(
                self._started + UPLOAD_GRACE_S + self._bytes / MIN_UPLOAD_BYTES_PER_S
            ):
                message = await self._read()
        except TimeoutError:
            raise ReportableError("request_timeout", "body: it arrives too slowly. Send it again.") from None
        if self._bytes > self._guard.max_body_bytes:
            raise ReportableError("body_too_large", self._guard.too_large)
        return message

    async def send(self, message: Message) -> None:
        if message["type"] == "http.response.start":
            self._guard.answered(message["status"])
            self._lingering = self._unread
            closing = [(b"connection", b"close")] if self._lingering else []
            message = {**message, "headers": [*message["headers"], *_HEADERS, *closing]}
        elif self._lingering:
            message = {**message, "more_body": True}
        await self._send(message)

    async def finish(self) -> None:
        """Most clients send all of a body before they read. Hanging up on them would hide the refusal."""
        if self._lingering:
            with suppress(TimeoutError):
                async with asyncio.timeout(LINGER_S):
                    while self._unread:
                        await self._read()
            await self._send({"type": "http.response.body"})

    async def _read(self) -> Message:
        message = await self._receive()
        self._unread = message.get("more_body", False)
        self._bytes += len(message.get("body", b""))
        return message
