"""One request to one model through its provider's SDK, within a deadline and with no retry."""

import importlib
import os
import threading
import time
from collections.abc import Callable, Collection
from concurrent.futures import Future
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any

from ..process import process_lock
from .errors import CallFailed
from .faults import refused
from .hosted_models import PRICES_USD_PER_MILLION, HostedModel
from .options import request_options
from .providers import Provider
from .request import Envelope, Request, frame_digests
from .wire import Tokens, messages, read_response

MAX_RESPONSE_BYTES = 4_000_000
"""A hundred times the longest reply that is asked for."""
MAX_MESSAGE_LENGTH = 300
"""Enough for an error's cause, where a proxy may send a whole page."""
CONNECT_TIMEOUT_S = 5.0
# A shorter key is a placeholder for a local server, and could be any word of a reply.
_SHORTEST_SECRET = 8
_NEUTRAL_HEADERS = {"host", "accept", "accept-encoding", "content-type", "content-length", "user-agent"}


class Connection:
    """A hosted model, ready to be called. Making one imports the SDK; it sends nothing."""

    def __init__(self, hosted: HostedModel, api_key: str | None = None) -> None:
        self._hosted = hosted
        self._key = hosted.service.key(api_key)
        if missing := hosted.service.missing_setup(api_key):
            raise CallFailed(f"not configured: {missing}")
        if not (self._key.isascii() and self._key.isprintable()):
            raise CallFailed(
                f"the key holds a character that no key has; check {hosted.service.key_variable}"
            )
        try:
            with process_lock("sdk"):
                self._sdk, self._create = _client(
                    hosted.service, hosted.service.base_url, self._key, os.getpid()
                )
        except Exception as error:
            raise CallFailed(self._showable(f"the client could not be set up: {error}")) from None

    def send(self, request: Request, deadline: float, given_up: Collection[str] = ()) -> Envelope:
        """Raises `CallFailed` at `deadline` at the latest, on the clock of `time.monotonic`."""
        hosted, started = self._hosted, time.monotonic()
        options = request_options(hosted, request, given_up)
        # As `extra_body`, the options need no particular version of an SDK.
        body = {"model": hosted.model, "messages": messages(hosted, request), "extra_body": options}
        if hosted.service.sdk == "anthropic":
            body["max_tokens"] = options.pop("max_tokens")
        exchange: Future[str] = Future()
        # The SDKs time each read, not the call, so a server that trickles bytes could hold them for ever.
        threading.Thread(target=self._exchange, args=(body, deadline, exchange), daemon=True).start()
        try:
            completion = read_response(hosted, exchange.result(deadline - time.monotonic()))
        except TimeoutError:
            raise CallFailed(f"no reply within {deadline - started:.1f} s", "timeout") from None
        except CallFailed as failure:
            failure.args = (self._showable(str(failure)),)
            raise failure from None
        return {
            "format_version": 1,
            "key": request.key(hosted),
            "text": completion.text,
            "provider": hosted.provider,
            "model": hosted.model,
            "served_model": completion.model,
            "endpoint": hosted.service.endpoint,
            "fallback": False,
            "prompt": request.prompt,
            "frames_sha256": frame_digests(request.frames),
            "max_tokens": request.max_tokens,
            "stop_reason": completion.stop_reason,
            "usage": {"input_tokens": completion.tokens.input, "output_tokens": completion.tokens.output},
            "cost_usd": _cost_usd(hosted, completion.tokens),
            "latency_ms": round((time.monotonic() - started) * 1000, 1),
            "recorded_at": datetime.now(UTC).isoformat(timespec="seconds"),
        }

    def _exchange(self, body: dict[str, Any], deadline: float, exchange: Future[str]) -> None:
        try:
            exchange.set_result(self._without_key(self._post(body, deadline)))
        except self._sdk.APIStatusError as error:
            sent, response = body["extra_body"], error.response
            exchange.set_exception(
                refused(self._hosted, error.status_code, response.text, response.headers, sent)
            )
        except CallFailed as failure:
            exchange.set_exception(failure)
        except Exception as error:
            broken = CallFailed(f"no response: {error.__cause__ or error}", "transient")
            exchange.set_exception(TimeoutError() if time.monotonic() >= deadline else broken)
        except BaseException as error:
            exchange.set_exception(error)

    def _post(self, body: dict[str, Any], deadline: float) -> str:
        left_s = max(deadline - time.monotonic(), 0.001)
        timeout = self._sdk.Timeout(left_s, connect=min(left_s, CONNECT_TIMEOUT_S))
        received = bytearray()
        with self._create(**body, timeout=timeout) as response:
            if response.headers.get("x-dashscope-partialresponse", "false").lower() != "false":
                raise CallFailed("the reply was cut off (partial response)")
            for chunk in response.iter_bytes():
                received += chunk
                if time.monotonic() >= deadline:
                    raise TimeoutError
                if len(received) > MAX_RESPONSE_BYTES:
                    raise CallFailed(f"the response is over {MAX_RESPONSE_BYTES:,} bytes")
        return received.decode(errors="replace")

    def _without_key(self, text: str) -> str:
        return text.replace(self._key, "[key]") if len(self._key) >= _SHORTEST_SECRET else text

    def _showable(self, message: str) -> str:
        """A server's words as one short line, fit for a log or a terminal."""
        line = " ".join(self._without_key(message).split())[:MAX_MESSAGE_LENGTH]
        return "".join(filter(str.isprintable, line))


@lru_cache(maxsize=32)
def _client(provider: Provider, base_url: str, key: str, pid: int) -> tuple[Any, Callable[..., Any]]:
    """The SDK and its call. `pid` keeps a forked worker off its parent's open connections."""

    def drop_openai_settings(request: Any) -> None:
        # The SDK adds the organisation, project and custom headers that the environment holds for OpenAI.
        for name in set(request.headers) - _NEUTRAL_HEADERS:
            if not name.startswith("x-stainless-"):  # The SDK reads its own headers back.
                del request.headers[name]
        if key:
            request.headers["Authorization"] = f"Bearer {key}"

    sdk = importlib.import_module(provider.sdk)
    hooks = [] if provider.name == provider.sdk else [drop_openai_settings]
    settings = {
        # Given no key, the SDK would send OPENAI_API_KEY to whichever server this is.
        "api_key": key or "none",
        "base_url": base_url,
        "max_retries": 0,
        "http_client": sdk.DefaultHttpxClient(follow_redirects=False, event_hooks={"request": hooks}),
    }
    if provider.sdk == "anthropic":
        return sdk, sdk.Anthropic(**settings).messages.with_streaming_response.create
    return sdk, sdk.OpenAI(**settings).chat.completions.with_streaming_response.create


def _cost_usd(hosted: HostedModel, tokens: Tokens) -> float | None:
    prices = PRICES_USD_PER_MILLION.get(hosted.name)
    if tokens.cost is not None or prices is None or tokens.input is None or tokens.output is None:
        return tokens.cost
    return round((tokens.input * prices[0] + tokens.output * prices[1]) / 1e6, 8)
