"""Starting and stopping the server."""

from __future__ import annotations

import socket
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import uvicorn

from ..batch.engine import Engine
from ..repair.engine import Repairer
from ..repair.inpainters import InpainterSource
from .access import Access
from .app import create_app
from .metrics import Metrics
from .workers import Workers

KEEP_ALIVE_S = 75
"""Longer than a usual proxy keeps an idle connection, so that it never sends on one that we are closing."""


@dataclass(frozen=True)
class Service:
    server: uvicorn.Server
    listener: socket.socket

    @property
    def url(self) -> str:
        host, port = self.listener.getsockname()[:2]
        return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"

    def run(self) -> None:
        """Until SIGTERM or Ctrl-C, and then until every accepted request is answered."""
        self.server.run([self.listener])


@contextmanager
def open_service(
    engine: Engine,
    metrics: Metrics,
    access: Access,
    *,
    port: int,
    queue: int,
    max_body_bytes: int,
    inpainter: InpainterSource = None,
) -> Iterator[Service]:
    """`metrics` is the receipt store of `engine`, which shares the work between the cores as for a batch."""
    repairer = Repairer(engine.verifier, inpainter)
    app = create_app(repairer, metrics, access, Workers(engine.workers, queue), max_body_bytes)
    with _listen(access.host, port) as listener:
        config = uvicorn.Config(
            app,
            log_level="warning",
            lifespan="off",
            ws="none",
            server_header=False,
            timeout_keep_alive=KEEP_ALIVE_S,
        )
        yield Service(uvicorn.Server(config), listener)


def _listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        raise ValueError(f"cannot listen on {host}, port {port}: {error.strerror}") from None
    # Connections inherit this. Without it each answer's body waits 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
