"""One model at one provider, and what is known about models by name."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Any

from .providers import PROVIDERS, Provider

_OPTION = re.compile(r"@(fast|xy|yx|scale=(\d+))\Z")
_FAST = re.compile(r"flash|haiku|\b(mini|nano|lite)\b", re.IGNORECASE)
_Y_FIRST = re.compile(r"gemini|gemma", re.IGNORECASE)
_PIXELS_IN_28S = re.compile(r"qwen2[._]?5-?vl", re.IGNORECASE)
_ALWAYS_THINKS = re.compile(r"gemini-(?!1|2\.0)|gpt-[5-9]|o\d|.*thinking", re.IGNORECASE)
_OWN_TEMPERATURE = re.compile(r"gemini-(?![12]\b)|claude", re.IGNORECASE)
_GENERATES_IMAGES = re.compile(
    r"""dall-e | \bimagen\b | \bimage\b(?!-(to-)?text) | \bflux | stable-diffusion | \bsdxl | \bwanx?(\b|\d)
    | seedream | nano-banana | midjourney | \bsora\b | \bveo\b""",
    re.IGNORECASE | re.VERBOSE,
)
_TEXT_ONLY = re.compile(
    r"""gpt-3\.5 | gpt-4(-0613)?$ | gpt-oss | o[13]-mini | claude-(2|instant) | deepseek-(chat|reasoner|r1|v3)
    | qwen3?-(max|plus|turbo|flash|long|coder)\b | qwen(2|2\.5|3)([-:]\d[\d.]*b|-coder|:latest|$) | qwq
    | llama-?(2|3|3\.1|3\.3)([-:](\d+b|latest)|$) | mixtral | minimax-(m[12]|text) | text-embedding""",
    re.IGNORECASE | re.VERBOSE,
)

PRICES_USD_PER_MILLION = {
    "anthropic:claude-haiku-4-5-20251001": (1.0, 5.0),
    "anthropic:claude-haiku-5-5": (0.10, 0.50),
    "dashscope:qwen3-vl-plus": (0.20, 1.60),
    "dashscope:qwen3.7-plus": (0.40, 1.60),
    "dashscope:qwen3.7-flash": (0.03, 0.13),
    "gemini:gemini-2.5-flash": (0.30, 2.50),
    "gemini:gemini-3.5-flash-lite": (0.30, 2.50),
}
"""Input and output tokens, as listed in January 2027."""


@dataclass(frozen=True)
class HostedModel:
    """A model to ask. The options that are left at None follow from its name."""

    provider: str
    model: str
    fast: bool | None = None
    """Whether this is a model to turn to after a time-out."""
    y_first: bool | None = None
    """Whether its boxes are y0, x0, y1, x1."""
    scale: int | None = None
    """The coordinate that it gives to the far edge of a 1000 px square."""

    def __post_init__(self) -> None:
        # The text is not quoted, since it may be a key that was pasted in the wrong place.
        if self.provider not in PROVIDERS or not re.fullmatch(r"\S(.*\S)?", self.model):
            raise ValueError(f"write a model as provider:model; the providers are {', '.join(PROVIDERS)}")
        if _GENERATES_IMAGES.search(self.family):
            raise ValueError(f"{self.name} generates images, and may not judge them; choose a vision model")
        if self.scale is not None and self.scale <= 0:
            raise ValueError(f"{self.name}: the scale of its boxes must be above 0")

    @classmethod
    def parse(cls, text: str) -> HostedModel:
        """Read `provider:model`, with any of `@fast`, `@xy`, `@yx` and `@scale=N` after it."""
        provider, _, model = text.strip().partition(":")
        options: dict[str, Any] = {}
        while option := _OPTION.search(model):
            model = model[: option.start()]
            if option[1] == "fast":
                options["fast"] = True
            elif option[2]:
                options["scale"] = int(option[2])
            else:
                options["y_first"] = option[1] == "yx"
        return cls(provider.strip().lower(), model.strip(), **options)

    @property
    def name(self) -> str:
        return f"{self.provider}:{self.model}"

    @property
    def family(self) -> str:
        """The id without its vendor or folder."""
        return self.model.rstrip("/").rpartition("/")[2]

    @property
    def service(self) -> Provider:
        return PROVIDERS[self.provider]

    @property
    def is_fast(self) -> bool:
        return bool(_FAST.search(self.family)) if self.fast is None else self.fast

    @property
    def is_y_first(self) -> bool:
        return bool(_Y_FIRST.search(self.family)) if self.y_first is None else self.y_first

    @property
    def always_thinks(self) -> bool:
        return bool(_ALWAYS_THINKS.match(self.family))

    @property
    def takes_temperature(self) -> bool:
        """Recent models of OpenAI and Anthropic refuse one, and Gemini 3 can loop below its default."""
        return self.provider not in ("openai", "anthropic") and not _OWN_TEMPERATURE.match(self.family)

    @property
    def box_scale(self) -> int:
        # On a 1000 px square, pixels and thousandths coincide, but Qwen2.5-VL first rounds it up to 36 x 28.
        return self.scale or (1008 if _PIXELS_IN_28S.search(self.family) else 1000)

    def require_sight(self) -> None:
        """Refuse a model that is known to read text alone: some servers drop the picture and let it guess."""
        if _TEXT_ONLY.match(self.family) and not re.search(r"vl|vision|llava", self.family, re.IGNORECASE):
            raise ValueError(f"{self.name} is a text-only model and cannot see; choose a vision model")


DEFAULT_LADDER = (
    HostedModel("mulerouter", "qwen-vl-max"),
    HostedModel("mulerouter", "qwen3-vl-plus"),
    HostedModel("mulerouter", "qwen3-vl-flash"),
    HostedModel("openrouter", "qwen/qwen2.5-vl-72b-instruct"),
    HostedModel("mulerouter", "qwen3.7-plus"),
    HostedModel("mulerouter", "qwen3.7-flash"),
    HostedModel("dashscope", "qwen3.7-plus"),
    HostedModel("dashscope", "qwen3.7-flash"),
)
