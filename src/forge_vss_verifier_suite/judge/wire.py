"""The two wire formats: a request's messages, and the answer in a response's body."""

import json
from dataclasses import dataclass
from typing import Any

from pydantic import AliasChoices, AliasPath, BaseModel, Field

from .errors import CallFailed
from .faults import refused
from .frames import attachment
from .hosted_models import HostedModel
from .options import TIGHT_CAP
from .request import Request

_FINISHED = (None, "stop", "end_turn", "stop_sequence", "eos", "eos_token")
_CUT_OFF = ("length", "max_tokens", "model_context_window_exceeded")
_REFUSED = ("refusal", "content_filter")


def messages(hosted: HostedModel, request: Request) -> list[dict[str, Any]]:
    images = [attachment(frame, len(request.frames)) for frame in request.frames]
    anthropic = hosted.service.sdk == "anthropic"
    content: list[dict[str, Any]] = [
        {"type": "image", "source": {"type": "base64", "media_type": media_type, "data": data}}
        if anthropic
        else {"type": "image_url", "image_url": {"url": f"data:{media_type};base64,{data}"}}
        for media_type, data in images
    ]
    prompt = request.prompt.strip()
    content.append({"type": "text", "text": prompt})
    return [{"role": "user", "content": content if images else prompt}]


class Tokens(BaseModel):
    input: int | None = Field(None, validation_alias=AliasChoices("input_tokens", "prompt_tokens"))
    output: int | None = Field(None, validation_alias=AliasChoices("output_tokens", "completion_tokens"))
    reasoning: int | None = Field(
        None, validation_alias=AliasPath("completion_tokens_details", "reasoning_tokens")
    )
    cost: float | None = None


class _Block(BaseModel):
    type: str
    text: str = ""


class _Message(BaseModel):
    content: str | list[_Block] | None = None
    refusal: str | None = None
    reasoning: Any = Field(default=None, validation_alias=AliasChoices("reasoning", "reasoning_content"))


class _Choice(BaseModel):
    message: _Message = _Message()
    finish_reason: str | None = None
    error: Any = None


class _Response(_Message):
    """Anthropic's response is itself the message; OpenAI's holds it in `choices`."""

    model: str | None = None
    choices: list[_Choice] | None = None
    stop_reason: str | None = None
    usage: Tokens | None = None
    error: Any = None


@dataclass(frozen=True)
class Completion:
    text: str
    stop_reason: str | None
    model: str | None
    tokens: Tokens


def read_response(hosted: HostedModel, body: str) -> Completion:
    """The finished answer in the body of a 200. Anything less is a `CallFailed`."""
    try:
        response = _Response.model_validate_json(body)
    except ValueError:
        raise CallFailed("the response is not a completion; check the base URL", "transient") from None
    own = _Choice(message=response, finish_reason=response.stop_reason)
    choice = response.choices[0] if response.choices else own
    if error := response.error or choice.error:
        code = error.get("code") if isinstance(error, dict) else None
        raise refused(hosted, code if isinstance(code, int) else 200, json.dumps({"error": error}), {})
    stop, content = choice.finish_reason, choice.message.content
    blocks = [_Block(type="text", text=content)] if isinstance(content, str) else content or []
    text = "".join(block.text for block in blocks if block.type == "text")
    tokens = response.usage or Tokens.model_validate({})
    if stop in _REFUSED or choice.message.refusal:
        raise CallFailed("the model refused to answer")
    if stop in _CUT_OFF:
        apart = choice.message.reasoning or tokens.reasoning or any(b.type == "thinking" for b in blocks)
        thought = apart or not text.strip() or "think>" in text
        raise CallFailed(f"the reply was cut off ({stop})", give_up=TIGHT_CAP if thought else None)
    if stop not in _FINISHED:
        raise CallFailed(f"the model stopped without an answer ({stop})")
    if not text.strip():
        raise CallFailed("the reply is empty")
    return Completion(text, stop, response.model, tokens)
