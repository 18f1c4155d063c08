"""What is sent to a model, what comes back, and the key that ties the two together."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, NotRequired

from typing_extensions import TypedDict

from .frames import unpacked
from .hosted_models import HostedModel


@dataclass(frozen=True)
class Request:
    prompt: str
    frames: Sequence[bytes] = ()
    """Encoded pictures; none for a request of text alone."""
    max_tokens: int = 4096
    schema: Mapping[str, Any] | None = None
    """For the providers that can enforce one. Its objects are closed and all their fields required."""
    source_sha256: str | None = None
    """Of the picture that the frames were made from. It stands for them in the key, because resizing and
    encoding can hide a changed pixel, and give other bytes on another machine."""

    def key(self, hosted: HostedModel) -> str:
        return request_key(hosted, vars(self) | ({"frames": None} if self.source_sha256 else {}))

    def pixels_key(self, hosted: HostedModel) -> str | None:
        """For PNG frames, a second key that holds however they are compressed."""
        pixels = [shown for shown in map(unpacked, self.frames) if shown]
        return replace(self, frames=pixels).key(hosted) if 0 < len(pixels) == len(self.frames) else None


class Usage(TypedDict):
    input_tokens: int | None
    output_tokens: int | None


class Envelope(TypedDict):
    """A model's raw reply with its provenance: what a cassette stores."""

    format_version: Literal[1]
    key: str
    pixels_key: NotRequired[str]
    text: str
    provider: str
    model: str
    served_model: str | None
    """The model's id as the provider reported it."""
    endpoint: str
    fallback: bool
    """Whether an earlier model of the ladder had been passed over."""
    prompt: str
    frames_sha256: list[str]
    max_tokens: int
    stop_reason: str | None
    usage: Usage
    cost_usd: float | None
    latency_ms: float
    recorded_at: str


def frame_digests(frames: Sequence[bytes]) -> list[str]:
    return [hashlib.sha256(frame).hexdigest() for frame in frames]


def request_key(hosted: HostedModel, arguments: Mapping[str, Any]) -> str:
    """A digest of the model, its address and all the arguments that are not None."""
    described = {name: value for name, value in arguments.items() if value is not None} | {
        "prompt": arguments["prompt"].strip(),
        "frames": frame_digests(arguments["frames"] or ()),
        "model": [hosted.provider, hosted.service.endpoint, hosted.model],
    }
    return hashlib.sha256(json.dumps(described, sort_keys=True).encode()).hexdigest()
