"""Models in order of preference, asked in turn until one gives an answer that can be read."""

from __future__ import annotations

import hashlib
import itertools
import logging
import random
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from ..domain.errors import SourceError
from ..process import process_lock
from ..settings import Settings
from .cassettes import HOW_TO_RECORD, Cassettes
from .errors import CallFailed, CassetteMiss
from .hosted_models import DEFAULT_LADDER, HostedModel
from .liveness import is_dead, watching
from .request import Envelope, Request
from .transport import Connection

logger = logging.getLogger(__name__)
T = TypeVar("T")

DEFAULT_TIMEOUT_S = 120.0
"""For a caller with no deadline. A slow model that thinks about a strip of frames fits in it."""
LONGEST_TIMEOUT_S = 86_400.0
"""Sockets and locks refuse a time-out that is infinite or huge."""
BACK_OFF_S = (0.25, 0.75)
"""The wait before each retry on one model, unless the provider names its own."""
FIRST_SHARE = 2 / 3
"""Of the time that is left. The rest is kept for the retry on a fast model."""

_jitter = random.SystemRandom()


@dataclass(frozen=True)
class Reply:
    hosted: HostedModel
    envelope: Envelope

    @property
    def text(self) -> str:
        return self.envelope["text"]


@dataclass(frozen=True)
class Answer(Generic[T]):
    value: T
    model: str
    """As `provider:model`."""
    fallback: bool


class Ladder:
    """Safe to share between threads, to pickle and to fork. It holds no key."""

    def __init__(
        self,
        models: Sequence[HostedModel],
        cassettes: Cassettes | None = None,
        *,
        max_calls: int | None = None,
    ) -> None:
        if not models:
            raise ValueError("ladder: name at least one model, as provider:model")
        self.models = tuple(dict.fromkeys(models))
        self.cassettes = cassettes
        self.max_calls = max_calls
        self.calls = 0
        """Requests sent so far, retries included. A replay is not one."""

    @classmethod
    def configured(
        cls,
        ladder: str | Sequence[str | HostedModel] | None = None,
        cassettes: Cassettes | None = None,
        *,
        max_calls: int | None = None,
        text_only: bool = False,
    ) -> Ladder:
        """The models of `ladder`, else of VSS_MODELS, else of the default, that can be called or replayed.

        A model that cannot see is refused, unless the requests will be `text_only`.
        """
        chosen = Settings.from_environment().models if ladder is None else ladder
        whole = cls(DEFAULT_LADDER if chosen is None else _parsed(chosen), cassettes, max_calls=max_calls)
        for hosted in () if text_only else whole.models:
            hosted.require_sight()
        if whole.replay_only:
            return whole
        missing = {hosted: need for hosted in whole.models if (need := hosted.service.missing_setup())}
        if len(missing) == len(whole.models):
            raise ValueError(
                f"No hosted model can be called: {', or '.join(dict.fromkeys(missing.values()))}. "
                "To use other models, name them with --models or VSS_MODELS, "
                "such as anthropic:claude-haiku-5-5."
            )
        if chosen is not None:
            for hosted, need in missing.items():
                logger.warning("%s is left out of the ladder: %s", hosted.name, need)
        return cls(
            [hosted for hosted in whole.models if hosted not in missing], cassettes, max_calls=max_calls
        )

    @property
    def fingerprint(self) -> str:
        described = [(r.name, r.service.endpoint, r.is_fast, r.is_y_first, r.box_scale) for r in self.models]
        return hashlib.sha256(repr(described).encode()).hexdigest()[:16]

    @property
    def replay_only(self) -> bool:
        cassettes = self._active_cassettes()
        return cassettes is not None and not cassettes.record

    def ask(
        self,
        request: Request | Callable[[HostedModel], Request],
        read: Callable[[Reply], T],
        *,
        deadline: float | None = None,
        api_key: str | None = None,
    ) -> Answer[T]:
        """The first reply that `read` accepts; it turns one down by raising `ValueError`.

        `deadline` is on the clock of `time.monotonic`. An `api_key` is for the first model's provider alone.
        Raises `SourceError` (`model_failed`, `timeout`, `call_limit`), or `CassetteMiss` in a replay.
        """
        now = time.monotonic()
        deadline = now + DEFAULT_TIMEOUT_S if deadline is None else min(deadline, now + LONGEST_TIMEOUT_S)
        requests = {hosted: request(hosted) if callable(request) else request for hosted in self.models}
        cassettes = self._active_cassettes()
        may_spend = cassettes is None or cassettes.record
        failures = _Failures()
        replies = itertools.chain(
            _recorded(cassettes, requests) if cassettes else (),
            self._live(cassettes, requests, api_key, deadline, failures) if may_spend else (),
        )
        for reply in replies:
            try:
                return Answer(read(reply), reply.hosted.name, reply.envelope["fallback"])
            except ValueError as error:
                failures.add(reply.hosted, error)
        raise failures.error()

    def _live(
        self,
        cassettes: Cassettes | None,
        requests: Mapping[HostedModel, Request],
        api_key: str | None,
        deadline: float,
        failures: _Failures,
    ) -> Iterator[Reply]:
        """Each model's reply in turn. After a time-out, one more is tried, a fast one if possible."""
        waiting = list(self.models)
        while waiting and time.monotonic() < deadline:
            hosted, last_try = waiting.pop(0), failures.timed_out
            key = api_key if hosted.provider == self.models[0].provider else None
            try:
                envelope = self._call(hosted, requests[hosted], key, deadline, waiting, last_try=last_try)
            except CallFailed as failure:
                failures.add(hosted, failure, log=failure.fault != "dead_model")
                if failure.fault == "dead_model":
                    continue
                if failure.fault == "timeout":
                    failures.timed_out = True
                    waiting.sort(key=lambda later: not later.is_fast)
            else:
                envelope["fallback"] = hosted != self.models[0]
                if cassettes is not None:
                    if pixels_key := requests[hosted].pixels_key(hosted):
                        envelope["pixels_key"] = pixels_key
                    cassettes.save(envelope)
                yield Reply(hosted, envelope)
            if last_try:
                return
        failures.timed_out |= time.monotonic() >= deadline

    def _call(
        self,
        hosted: HostedModel,
        request: Request,
        api_key: str | None,
        deadline: float,
        later: Sequence[HostedModel],
        *,
        last_try: bool,
    ) -> Envelope:
        """One model's reply, with retries unless this is the one try that follows a time-out."""
        connection = Connection(hosted, api_key)
        if not last_try and not all(map(is_dead, later)):
            deadline -= (deadline - time.monotonic()) * (1 - FIRST_SHARE)
        waits = iter(() if last_try else BACK_OFF_S)
        given_up: set[str] = set()
        while True:
            try:
                with watching(hosted, deadline):
                    # The last model is always tried, so that a long-lived process can recover.
                    if later and is_dead(hosted):
                        raise CallFailed("retired or misspelt", "dead_model")
                    if time.monotonic() >= deadline:
                        raise CallFailed("no time was left to ask", "timeout")
                    self._count_call()
                    return connection.send(request, deadline, given_up)
            except CallFailed as failure:
                if failure.give_up and failure.give_up not in given_up:
                    given_up.add(failure.give_up)
                    continue
                back_off_s = next(waits, None)
                if failure.fault != "transient" or back_off_s is None:
                    raise
                wait_s = failure.retry_after_s or back_off_s * _jitter.uniform(0.75, 1.25)
                if time.monotonic() + wait_s >= deadline:
                    raise
                time.sleep(wait_s)

    def _count_call(self) -> None:
        with process_lock("calls"):
            if self.max_calls is not None and self.calls >= self.max_calls:
                raise SourceError("call_limit", "The limit on calls to hosted models has been reached.")
            self.calls += 1

    def _active_cassettes(self) -> Cassettes | None:
        # Looked up at each request, so that a test's cassettes also hold a ladder that was built before it.
        return self.cassettes or Cassettes.from_environment()


def _parsed(ladder: str | Sequence[str | HostedModel]) -> list[HostedModel]:
    items = [item for item in ladder.split(",") if item.strip()] if isinstance(ladder, str) else ladder
    try:
        return [item if isinstance(item, HostedModel) else HostedModel.parse(str(item)) for item in items]
    except ValueError as error:
        raise ValueError(f"ladder: {error}") from None


def _recorded(cassettes: Cassettes, requests: Mapping[HostedModel, Request]) -> Iterator[Reply]:
    found = False
    for hosted, request in requests.items():
        if envelope := cassettes.find(request, hosted):
            found = True
            yield Reply(hosted, envelope)
    if not found and not cassettes.record:
        raise CassetteMiss(
            f"{cassettes.directory} has no recording of this request to "
            f"{' or '.join(hosted.name for hosted in requests)}: the picture, the labels, the prompt, "
            f"the model or its address has changed. {HOW_TO_RECORD}"
        )


@dataclass
class _Failures:
    """Why each model so far gave no answer to one request."""

    causes: list[str] = field(default_factory=list)
    timed_out: bool = False

    def add(self, hosted: HostedModel, cause: Exception, *, log: bool = True) -> None:
        self.causes.append(f"{hosted.name}: {cause}")
        if log:
            logger.warning("%s", self.causes[-1])

    def error(self) -> SourceError:
        causes = f" ({'; '.join(self.causes)})" if self.causes else ""
        if self.timed_out:
            return SourceError("timeout", f"No model answered in time{causes}.")
        return SourceError("model_failed", f"No model gave a usable answer{causes}.")
