"""The paid call as one function: frame bytes in, the model's raw text out.

Parsing stays outside it, so a recording holds what the model said and a parser can change freely.
"""

import inspect
import re
from collections.abc import Sequence
from typing import Any, Protocol

from ..domain.errors import SourceError
from .cassettes import Cassettes
from .errors import VisionJudgeError
from .hosted_models import HostedModel
from .ladder import Ladder
from .request import Envelope, Request, request_key

DEFAULT_MODEL = "claude-haiku-4-5-20251001"
DEFAULT_MAX_TOKENS = 800
DEFAULT_PROMPT = """\
These are frames from a short cartoon, in order and numbered from 1. Its characters are built from plain \
shapes on purpose, so crude drawing is not a fault. Look for faults of rendering and staging:

- a character cut off by the edge of the frame, or tangled with another;
- a face without its eyes or mouth, or a head that is covered up;
- a limb that has come away from its body, or a figure that has left the stage;
- a mouth that stays shut while its character is plainly speaking;
- scenery drawn over a character.

Answer with JSON alone, in this form:

{"issues": [{"severity": "warning" or "error", "where": "frame N, and where in it", \
"what": "one sentence"}]}

If you find no fault, answer {"issues": []}.
"""


class Judge(Protocol):
    """Anything that can stand in for `judge_frames`."""

    def __call__(
        self,
        frames: Sequence[bytes],
        *,
        prompt: str = ...,
        model: str = ...,
        max_tokens: int = ...,
        api_key: str | None = ...,
    ) -> str: ...


def judge_frames(
    frames: Sequence[bytes],
    *,
    prompt: str = DEFAULT_PROMPT,
    model: str = DEFAULT_MODEL,
    max_tokens: int = DEFAULT_MAX_TOKENS,
    api_key: str | None = None,
) -> str:
    """Show encoded frames to a model, and return its reply as it came.

    `model` is an Anthropic id or `provider:model`. An outage, a refusal, or an empty or cut-off reply
    raises `VisionJudgeError`.
    """
    return judge_envelope(frames, prompt=prompt, model=model, max_tokens=max_tokens, api_key=api_key)["text"]


def judge_envelope(
    frames: Sequence[bytes],
    *,
    prompt: str = DEFAULT_PROMPT,
    model: str = DEFAULT_MODEL,
    max_tokens: int = DEFAULT_MAX_TOKENS,
    api_key: str | None = None,
) -> Envelope:
    """As `judge_frames`, with the reply's provenance, its token usage, and its cost where that is known."""
    return _envelope(None, frames, prompt=prompt, model=model, max_tokens=max_tokens, api_key=api_key)


def judge_key(*args: Any, **kwargs: Any) -> str:
    """The cassette key of a `judge_frames` call. Every parameter but `api_key` is in it, later ones too.

    >>> judge_key([b"a"], prompt="p") == judge_key([b"a"], prompt=" p ", api_key="secret")
    True
    >>> judge_key([b"a"], model="openai:m") == judge_key([b"a"], model="openrouter:m")
    False
    """
    arguments = _arguments(*args, **kwargs)
    del arguments["api_key"]
    return request_key(_parsed(arguments["model"]), arguments)


def cassette_judge(cassettes: Cassettes) -> Judge:
    """A `judge_frames` that replays from `cassettes`, and raises `CassetteMiss` where it cannot."""

    def judge(frames: Sequence[bytes], **options: Any) -> str:
        return _envelope(cassettes, **_arguments(frames, **options))["text"]

    return judge


def missing_setup(model: str = DEFAULT_MODEL, api_key: str | None = None) -> str | None:
    """Why `judge_frames` cannot be called with this model, or None if it can."""
    hosted = _parsed(model)
    missing = None if Ladder([hosted]).replay_only else hosted.service.missing_setup(api_key)
    return missing and f"{hosted.name} is not configured: {missing}."


def _arguments(*args: Any, **kwargs: Any) -> dict[str, Any]:
    call = inspect.signature(judge_frames).bind(*args, **kwargs)
    call.apply_defaults()
    return call.arguments


def _envelope(
    cassettes: Cassettes | None, frames: Sequence[bytes], *, model: str, api_key: str | None, **options: Any
) -> Envelope:
    frames = list(frames)
    if not frames or not all(isinstance(frame, bytes | bytearray) for frame in frames):
        raise ValueError("frames: expected a list of one or more encoded pictures, each as bytes")
    ladder = Ladder([_parsed(model)], cassettes)
    try:
        return ladder.ask(Request(frames=frames, **options), lambda r: r.envelope, api_key=api_key).value
    except SourceError as error:
        raise VisionJudgeError(error.message) from None


def _parsed(model: str) -> HostedModel:
    # Taking another vendor's bare id for Anthropic's would send that vendor's key to Anthropic.
    named = re.search(r"[:/]|^(gpt|gemini|qwen|o\d)", model, re.IGNORECASE)
    try:
        hosted = HostedModel.parse(model if named else f"anthropic:{model}")
        hosted.require_sight()
    except ValueError as error:
        raise ValueError(f"model: {error}") from None
    return hosted
