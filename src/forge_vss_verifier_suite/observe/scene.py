"""One picture's store of observations, each made on first request and shared by the verifiers."""

from __future__ import annotations

import threading
from collections.abc import Callable, Hashable
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal, TypeVar, TypeVarTuple, cast

from ..domain.errors import SourceError
from ..media.picture import Picture
from ..models.networks import Networks

if TYPE_CHECKING:
    from ..judge.ladder import Ladder
    from .objects.detector import Detector

T = TypeVar("T")
Args = TypeVarTuple("Args")
Backend = Literal["local", "hosted", "hybrid"]


@dataclass(frozen=True)
class Sources:
    """The models that a `Verifier` holds."""

    backend: Backend
    networks: Networks
    detector: Detector | None = None
    """The caller's own. It takes the place of DETR for the nouns that it knows."""
    ladder: Ladder | None = None
    """None under the local backend."""


@dataclass(eq=False)
class Scene:
    picture: Picture
    sources: Sources
    deadline: float
    """On the clock of `time.monotonic`."""
    nouns: tuple[str, ...] = ()
    """Every noun that the call names, sorted, so that one request to a model can locate them all."""
    cancelled: threading.Event = field(default_factory=threading.Event)
    """Set once nobody waits for the answer, so that no further observation is begun."""
    _made: dict[Hashable, Future[Any]] = field(default_factory=dict, init=False)
    _lock: threading.Lock = field(default_factory=threading.Lock, init=False)

    def get(self, observe: Callable[[Scene, *Args], T], *args: *Args) -> T:
        """`observe(self, *args)`, run once however many threads ask. A failure is raised to each of them."""
        if self.cancelled.is_set():
            raise SourceError("timeout", "The time ran out. Allow a longer time-out.")
        mine: Future[T] = Future()
        with self._lock:
            made = self._made.setdefault((observe, args), mine)
        if made is mine:
            try:
                mine.set_result(observe(self, *args))
            except BaseException as error:
                mine.set_exception(error)
        return cast(T, made.result())
