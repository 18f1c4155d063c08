"""The options that go with a request: no thinking, a JSON schema, temperature 0 and a cap on tokens.

Servers differ in which they take, so one that is rejected is given up and the request is sent again.
"""

import re
from collections.abc import Collection
from typing import Any

from .hosted_models import HostedModel
from .request import Request

THINKING_TOKENS = 8192
"""Added to the cap of a model that may think, since its thoughts count against the same cap as its answer."""
TIGHT_CAP = "tight_cap"
"""What is given up when a model thinks although it was asked not to."""

_SWITCHES = {
    "chat_template_kwargs": "chat.template",
    "reasoning_effort": "reasoning|think",
    "enable_thinking": "thinking",
    "thinking": "thinking",
}
_COMPLAINTS = _SWITCHES | {
    "response_format": "response.format|schema|json.mode",
    "output_config": "output.config|output.format|schema",
    "temperature": "temperature",
    # vLLM refuses a cap that does not fit in its context. Given none, it uses what room there is.
    "max_tokens": "context.length|max.model.len",
}
"""For each option, the words by which an error names it. The first that fits is given up."""


def request_options(hosted: HostedModel, request: Request, given_up: Collection[str]) -> dict[str, Any]:
    may_think = hosted.always_thinks or any(name in given_up for name in (*_SWITCHES, TIGHT_CAP))
    cap = "max_completion_tokens" if hosted.provider == "openai" else "max_tokens"
    options = {
        cap: request.max_tokens + THINKING_TOKENS * may_think,
        **({"temperature": 0} if hosted.takes_temperature else {}),
        **_least_thinking(hosted),
        **_json_format(hosted, request),
    }
    return {name: value for name, value in options.items() if name not in given_up}


def rejected_option(error: str, sent: Collection[str]) -> str | None:
    named = (name for name, words in _COMPLAINTS.items() if re.search(words, error, re.IGNORECASE))
    return next((name for name in named if name in sent), None)


def _least_thinking(hosted: HostedModel) -> dict[str, Any]:
    match hosted.provider:
        case "anthropic":
            return {"thinking": {"type": "disabled"}}
        case "gemini":
            return {"reasoning_effort": "low"}  # From version 3 there is no "none".
        case "dashscope" | "mulerouter" if hosted.family.startswith("qwen"):
            return {"enable_thinking": False}
        case "compatible":  # Ollama reads the first, and vLLM and llama.cpp the second.
            return {"reasoning_effort": "none", "chat_template_kwargs": {"enable_thinking": False}}
    return {}


def _json_format(hosted: HostedModel, request: Request) -> dict[str, Any]:
    # OpenRouter would route a request with a schema only to the few hosts that enforce one.
    if not request.schema or hosted.provider == "openrouter":
        return {}
    if hosted.provider == "anthropic":
        return {"output_config": {"format": {"type": "json_schema", "schema": request.schema}}}
    if hosted.provider in ("dashscope", "mulerouter"):
        return {"response_format": {"type": "json_object"}} if "json" in request.prompt.lower() else {}
    schema = {"name": "reply", "schema": request.schema, "strict": True}
    return {"response_format": {"type": "json_schema", "json_schema": schema}}
