"""The two wire formats: a request's body, and the answer in a response's body."""

import json
from dataclasses import dataclass
from typing import Any

from pydantic import AliasChoices, BaseModel, Field

from .errors import CallFailed
from .faults import refused
from .frames import attachment
from .hosted_models import HostedModel
from .request import Request

_FINISHED = (None, "stop", "end_turn", "stop_sequence", "eos", "eos_token")
_CUT_OFF = ("length", "max_tokens", "model_context_window_exceeded")
_REFUSED = ("refusal", "content_filter")


def request_body(rung: HostedModel, request: Request, *, plain: bool) -> dict[str, Any]:
    """The SDK's arguments. A `plain` request leaves out the options that some models reject."""
    images = [attachment(frame, len(request.frames)) for frame in request.frames]
    anthropic = rung.service.sdk == "anthropic"
    content: list[dict[str, Any]] = [
        {"type": "image", "source": {"type": "base64", "media_type": media_type, "data": data}}
        if anthropic
        else {"type": "image_url", "image_url": {"url": f"data:{media_type};base64,{data}"}}
        for media_type, data in images
    ]
    prompt = request.prompt.strip()
    content.append({"type": "text", "text": prompt})
    return {
        "model": rung.model,
        "messages": [{"role": "user", "content": content if images else prompt}],
        "max_completion_tokens" if rung.provider == "openai" else "max_tokens": request.max_tokens,
        "extra_body": {} if plain else _options(rung, request),
    }


def _options(rung: HostedModel, request: Request) -> dict[str, Any]:
    schema = request.schema
    if rung.provider == "anthropic":
        return {"output_config": {"format": {"type": "json_schema", "schema": schema}}} if schema else {}
    # OpenAI's reasoning models take no temperature.
    options: dict[str, Any] = {} if rung.provider == "openai" else {"temperature": 0}
    if rung.provider == "gemini":
        options["reasoning_effort"] = "low"
    if rung.provider in ("dashscope", "mulerouter"):
        if rung.family.startswith("qwen"):
            options["enable_thinking"] = False
        if schema and "json" in request.prompt.lower():
            options["response_format"] = {"type": "json_object"}
    # OpenRouter would route a request with a schema only to the few hosts that enforce one.
    elif schema and rung.provider != "openrouter":
        options["response_format"] = {
            "type": "json_schema",
            "json_schema": {"name": "reply", "schema": schema},
        }
    return options


class Tokens(BaseModel):
    input: int | None = Field(None, validation_alias=AliasChoices("input_tokens", "prompt_tokens"))
    output: int | None = Field(None, validation_alias=AliasChoices("output_tokens", "completion_tokens"))
    cost: float | None = None


class _Block(BaseModel):
    type: str
    text: str = ""


class _Message(BaseModel):
    content: str | list[_Block] | None = None
    refusal: str | None = None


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


def read_response(rung: HostedModel, body: str) -> Completion:
    """The finished answer in the body of a 200. Anything less is a `CallFailed`."""
    try:
        response = _Response.model_validate_json(body)
    except ValueError:
        raise CallFailed("the response is not a completion; check the base URL", "transient") from None
    own = _Choice(message=response, finish_reason=response.stop_reason)
    choice = response.choices[0] if response.choices else own
    if error := response.error or choice.error:
        code = error.get("code") if isinstance(error, dict) else None
        raise refused(rung, code if isinstance(code, int) else 200, json.dumps({"error": error}), {})
    stop, content = choice.finish_reason, choice.message.content
    if stop in _REFUSED or choice.message.refusal:
        raise CallFailed("the model refused to answer")
    if stop in _CUT_OFF:
        raise CallFailed(f"the reply was cut off ({stop})")
    if stop not in _FINISHED:
        raise CallFailed(f"the model stopped without an answer ({stop})")
    text = content if isinstance(content, str) else "".join(b.text for b in content or () if b.type == "text")
    if not text.strip():
        raise CallFailed("the reply is empty")
    return Completion(text, stop, response.model, response.usage or Tokens.model_validate({}))
