"""A stand-in for every provider on loopback: both wire formats, and the faults that real services have."""

from __future__ import annotations

import base64
import contextlib
import json
import threading
import uuid
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from forge_vss_verifier_suite.judge.providers import PROVIDERS


def key_of(provider: str) -> str:
    return f"sk-{provider}-0123456789abcdef"


@dataclass(frozen=True)
class Received:
    path: str
    headers: dict[str, str]
    """With names in lower case."""
    raw: bytes

    @property
    def body(self) -> dict[str, Any]:
        return json.loads(self.raw)

    @property
    def provider(self) -> str:
        return self.path.split("/")[2]

    @property
    def model(self) -> str:
        return self.body["model"]

    @property
    def prompt(self) -> str:
        return "".join(part.get("text", "") for part in self._parts)

    @property
    def images(self) -> list[bytes]:
        encoded = [
            part["source"]["data"] if "source" in part else part["image_url"]["url"].partition(",")[2]
            for part in self._parts
            if part["type"] != "text"
        ]
        return [base64.b64decode(data) for data in encoded]

    @property
    def _parts(self) -> list[dict[str, Any]]:
        content = self.body["messages"][-1]["content"]
        return [{"type": "text", "text": content}] if isinstance(content, str) else content


@dataclass(frozen=True)
class Response:
    body: Any = b""
    """Bytes, or a value to send as JSON."""
    status: int = 200
    headers: Mapping[str, str] = field(default_factory=dict)
    delay_s: float = 0.0
    trickle: bool = False
    hang_up: bool = False


Step = str | Response | Callable[[Received], "Step"]
"""A reply's text, a whole response, or a function that chooses one."""


def reply(text: str | None, *, stop: tuple[str, str] = ("stop", "end_turn"), **response: Any) -> Step:
    """A completion in the request's own wire format. `stop` is OpenAI's reason and Anthropic's."""

    def respond(request: Received) -> Response:
        if request.path.endswith("/messages"):
            blocks = [{"type": "thinking", "thinking": "Let me look.", "signature": "s"}]
            body = {
                "type": "message",
                "content": blocks + ([] if text is None else [{"type": "text", "text": text}]),
                "stop_reason": stop[1],
                "usage": {"input_tokens": 1000, "output_tokens": 100},
            }
        else:
            body = {
                "choices": [{"message": {"role": "assistant", "content": text}, "finish_reason": stop[0]}],
                "usage": {"prompt_tokens": 1000, "completion_tokens": 100},
            }
        return Response(body | {"id": "reply-1", "model": request.model}, **response)

    return respond


def status(code: int, message: str = "something went wrong", **headers: str) -> Response:
    named = {name.replace("_", "-"): value for name, value in headers.items()}
    return Response({"error": {"message": message}}, code, named)


def refusal() -> Step:
    return reply("I cannot help with that.", stop=("content_filter", "refusal"))


def cut_off(text: str) -> Step:
    return reply(text, stop=("length", "max_tokens"))


def error_in_200(code: int = 502) -> Response:
    return Response({"error": {"code": code, "message": "upstream failed"}})


def trickle() -> Response:
    """Whitespace until the client gives up."""
    return Response(trickle=True)


def silence() -> Response:
    return Response(delay_s=3600)


def by_model(steps: Mapping[str, Step]) -> Step:
    return lambda request: steps[request.model]


PLAIN_SCENE = {
    "ground_side": "bottom",
    "haze": "none",
    "projection": "photographic",
    "lenses": "one",
    "unsupported": [],
    "upward_shadows": [],
    "ambiguous_shadows": [],
    "translucent": [],
}


def task_of(request: Received) -> str:
    """Which of the hosted backend's three requests this is."""
    return next((task for task in ("objects", "shadows") if f'{{"{task}"' in request.prompt), "remarks")


def sees(objects: Any = (), shadows: Any = (), **remarks: Any) -> Step:
    """A model that answers all three of the hosted backend's requests."""
    replies = {
        "objects": {"objects": objects},
        "shadows": {"shadows": shadows},
        "remarks": PLAIN_SCENE | remarks,
    }
    return lambda request: json.dumps(replies[task_of(request)])


class ModelServer:
    def __init__(self) -> None:
        self.requests: list[Received] = []
        self._steps: list[Step] = [status(500, "no reply was scripted")]
        self._lock = threading.Lock()
        self._closing = threading.Event()
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._http.owner = self
        # Dead models are remembered by address, and ports are reused.
        self.url = f"http://127.0.0.1:{self._http.server_port}/{uuid.uuid4().hex}"

    def __enter__(self) -> ModelServer:
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._closing.set()
        self._http.shutdown()
        self._http.server_close()

    def environment(self, *keyed: str) -> dict[str, str]:
        """Every provider's address pointed here, and keys for the `keyed` alone."""
        addresses = {p.url_variable: f"{self.url}/{p.name}/v1" for p in PROVIDERS.values()}
        return addresses | {
            p.key_variable: key_of(p.name) if p.name in keyed else "" for p in PROVIDERS.values()
        }

    def configure(self, monkeypatch: Any, *keyed: str) -> None:
        for name, value in self.environment(*keyed).items():
            monkeypatch.setenv(name, value)

    def play(self, *steps: Step) -> None:
        """Answer with these in order, and with the last from then on."""
        self._steps = list(steps)

    @property
    def models(self) -> list[str]:
        return [request.model for request in self.requests]

    def _respond(self, request: Received) -> Response:
        with self._lock:
            self.requests.append(request)
            step = self._steps.pop(0) if len(self._steps) > 1 else self._steps[0]
        while not isinstance(step, Response):
            step = reply(step) if isinstance(step, str) else step(request)
        return step


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        owner = self.server.owner
        headers = {name.lower(): value for name, value in self.headers.items()}
        response = owner._respond(
            Received(self.path, headers, self.rfile.read(int(headers["content-length"])))
        )
        if response.hang_up or owner._closing.wait(response.delay_s):
            return
        with contextlib.suppress(ConnectionError):
            self.send_response(response.status)
            for name, value in {"content-type": "application/json", **response.headers}.items():
                self.send_header(name, value)
            self.end_headers()
            while response.trickle and not owner._closing.wait(0.05):
                self.wfile.write(b"\n")
            body = response.body
            self.wfile.write(body if isinstance(body, bytes) else json.dumps(body).encode())

    def log_message(self, *_: object) -> None:
        pass
