"""Models in order of preference, asked in turn until one gives an answer that can be read."""

from __future__ import annotations

import hashlib
import itertools
import logging
import os
import random
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from ..domain.errors import SourceError
from ..process import process_lock
from .cassettes import HOW_TO_RECORD, Cassettes
from .errors import CallFailed, CassetteMiss
from .hosted_models import DEFAULT_LADDER, HostedModel
from .liveness import is_dead, watching
from .request import Envelope, Request
from .transport import Connection

logger = logging.getLogger(__name__)
T = TypeVar("T")

DEFAULT_TIMEOUT_S = 120.0
LONGEST_TIMEOUT_S = 86_400.0
BACK_OFF_S = (0.25, 0.75)
"""The wait before each retry on one rung, unless the provider names its own."""
FIRST_SHARE = 2 / 3
"""Of the time that is left. The rest is kept for the retry on a fast rung."""

_jitter = random.SystemRandom()


@dataclass(frozen=True)
class Reply:
    rung: HostedModel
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
        rungs: Sequence[HostedModel],
        cassettes: Cassettes | None = None,
        *,
        max_calls: int | None = None,
    ) -> None:
        if not rungs:
            raise ValueError("ladder: name at least one model, as provider:model")
        self.models = tuple(dict.fromkeys(rungs))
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
        """The rungs of `ladder`, else of VSS_MODELS, else of the default, that can be called or replayed.

        A model that cannot see is refused, unless the requests will be `text_only`.
        """
        chosen = os.environ.get("VSS_MODELS", "").strip() or None if ladder is None else ladder
        whole = cls(DEFAULT_LADDER if chosen is None else _rungs(chosen), cassettes, max_calls=max_calls)
        for rung in () if text_only else whole.models:
            rung.require_sight()
        if whole.replay_only:
            return whole
        missing = {rung: need for rung in whole.models if (need := rung.service.missing_setup())}
        if len(missing) == len(whole.models):
            raise ValueError(
                f"No hosted model can be called: {', or '.join(dict.fromkeys(missing.values()))}. "
                "To use other models, name them with --models or VSS_MODELS, "
                "such as anthropic:claude-haiku-5-5."
            )
        if chosen is not None:
            for rung, need in missing.items():
                logger.warning("%s is left out of the ladder: %s", rung.name, need)
        return cls([rung for rung in whole.models if rung not in missing], cassettes, max_calls=max_calls)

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

        `deadline` is on the clock of `time.monotonic`. An `api_key` is for the first rung's provider alone.
        Raises `SourceError` (`model_failed`, `timeout`, `call_limit`), or `CassetteMiss` in a replay.
        """
        now = time.monotonic()
        deadline = now + DEFAULT_TIMEOUT_S if deadline is None else min(deadline, now + LONGEST_TIMEOUT_S)
        requests = {rung: request(rung) if callable(request) else request for rung in self.models}
        cassettes = self._active_cassettes()
        may_spend = cassettes is None or cassettes.record
        failures = _Failures()
        replies = itertools.chain(
            _recorded(cassettes, requests) if cassettes else (),
            self._live(cassettes, requests, api_key, deadline, failures) if may_spend else (),
        )
        for reply in replies:
            try:
                return Answer(read(reply), reply.rung.name, reply.envelope["fallback"])
            except ValueError as error:
                failures.add(reply.rung, error)
        raise failures.error()

    def _live(
        self,
        cassettes: Cassettes | None,
        requests: Mapping[HostedModel, Request],
        api_key: str | None,
        deadline: float,
        failures: _Failures,
    ) -> Iterator[Reply]:
        """Each rung's reply in turn. After a time-out, one more living rung is tried, the fast ones first."""
        waiting = list(self.models)
        while waiting and time.monotonic() < deadline:
            rung, last_try = waiting.pop(0), failures.timed_out
            key = api_key if rung.provider == self.models[0].provider else None
            try:
                envelope = self._call(rung, requests[rung], key, deadline, waiting, last_try=last_try)
            except CallFailed as failure:
                failures.add(rung, failure, log=failure.fault != "dead_model")
                if failure.fault == "dead_model":
                    continue
                if failure.fault == "timeout":
                    failures.timed_out = True
                    waiting.sort(key=lambda later: not later.is_fast)
            else:
                envelope["fallback"] = rung != self.models[0]
                if cassettes is not None:
                    cassettes.save(envelope)
                yield Reply(rung, envelope)
            if last_try:
                return
        failures.timed_out |= time.monotonic() >= deadline

    def _call(
        self,
        rung: HostedModel,
        request: Request,
        api_key: str | None,
        deadline: float,
        later: Sequence[HostedModel],
        *,
        last_try: bool,
    ) -> Envelope:
        """One rung's reply, with retries unless this is the one try that follows a time-out."""
        connection = Connection(rung, api_key)
        if not last_try and not all(map(is_dead, later)):
            deadline -= (deadline - time.monotonic()) * (1 - FIRST_SHARE)
        waits, plain = iter(() if last_try else BACK_OFF_S), False
        while True:
            try:
                with watching(rung, deadline):
                    # The last rung is always tried, so that a long-lived process can recover.
                    if later and is_dead(rung):
                        raise CallFailed("retired or misspelt", "dead_model")
                    if time.monotonic() >= deadline:
                        raise CallFailed("no time was left to ask", "timeout")
                    self._count_call()
                    return connection.send(request, deadline, plain=plain)
            except CallFailed as failure:
                if failure.fault == "options_rejected" and not plain:
                    plain = True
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


def _rungs(ladder: str | Sequence[str | HostedModel]) -> list[HostedModel]:
    items = [item for item in ladder.split(",") if item.strip()] if isinstance(ladder, str) else ladder
    try:
        return [item if isinstance(item, HostedModel) else HostedModel.parse(str(item)) for item in items]
    except ValueError as error:
        raise ValueError(f"ladder: {error}") from None


def _recorded(cassettes: Cassettes, requests: Mapping[HostedModel, Request]) -> Iterator[Reply]:
    found = False
    for rung, request in requests.items():
        if envelope := cassettes.load(request.key(rung)):
            found = True
            yield Reply(rung, envelope)
    if not found and not cassettes.record:
        raise CassetteMiss(
            f"{cassettes.directory} has no recording of this request to "
            f"{' or '.join(rung.name for rung in requests)}: the picture, the labels, the prompt, "
            f"the model or its address has changed. {HOW_TO_RECORD}"
        )


@dataclass
class _Failures:
    """Why each rung so far gave no answer to one request."""

    causes: list[str] = field(default_factory=list)
    timed_out: bool = False

    def add(self, rung: HostedModel, cause: Exception, *, log: bool = True) -> None:
        self.causes.append(f"{rung.name}: {cause}")
        if log:
            logger.warning("%s", self.causes[-1])

    def error(self) -> SourceError:
        causes = f" ({'; '.join(self.causes)})" if self.causes else ""
        if self.timed_out:
            return SourceError("timeout", f"No model answered in time{causes}.")
        return SourceError("model_failed", f"No model gave a usable answer{causes}.")
