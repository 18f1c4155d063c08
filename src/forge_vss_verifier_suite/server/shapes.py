"""What the routes take and return. Nothing here names a path, an address, a backend or an inpainter."""

from typing import Annotated, Any, NotRequired

from pydantic import BaseModel, ConfigDict, Field
from typing_extensions import TypedDict

from ..domain.repairs import RepairResult
from ..domain.request import DEFAULT_TIMEOUT_S
from ..domain.results import SuiteResult, Verdict
from ..domain.video import VideoResult
from ..integrations.arguments import (
    Counts,
    Embedded,
    ImageArguments,
    Prompt,
    Relations,
    Strict,
    Timeout,
    Verifiers,
)

MAX_REWARD_PICTURES = 64

Overlay = Annotated[bool, Field(description="Also return the evidence, drawn.")]


class NoArguments(BaseModel):
    model_config = ConfigDict(extra="forbid")


class VerifyArguments(ImageArguments):
    overlay: Overlay = False


class ClipArguments(NoArguments):
    count_assertions: Counts = None
    containment_assertions: Relations = None
    prompt: Prompt = None
    embedded: Embedded = False
    strict: Strict = False
    timeout_s: Timeout = DEFAULT_TIMEOUT_S
    frame_count: Annotated[int | None, Field(description="How many frames to check claims in.")] = None
    max_hold_s: Annotated[float | None, Field(description="The longest stillness that is meant.")] = None
    overlay: Overlay = False


class RewardArguments(NoArguments):
    images_base64: Annotated[list[str], Field(max_length=MAX_REWARD_PICTURES)]
    prompts: Annotated[list[str | None] | None, Field(description="One a picture.")] = None
    metadata: Annotated[
        list[dict[str, Any] | str | None] | None,
        Field(description="One a picture. With GenEval's `include` or `exclude`, it replaces the prompt."),
    ] = None
    verifiers: Annotated[Verifiers, Field(description="null for all three.")] = ["count_containment"]
    strict: Strict = False
    timeout_s: Timeout = DEFAULT_TIMEOUT_S


class _Explained(TypedDict):
    reasons: list[str]
    """What kept it from being a PASS."""
    coverage: str
    """What a PASS vouches for."""
    understood: NotRequired[list[str]]
    """With the next two, how the prompt was read."""
    advisory: NotRequired[list[str]]
    not_checked: NotRequired[list[str]]
    overlay_base64: NotRequired[str]
    """A JPEG file."""


class LegendEntry(TypedDict):
    name: str
    colour: list[int]
    dashed: bool
    boxed: bool


class VerifyAnswer(SuiteResult, _Explained):
    overlay_legend: NotRequired[list[LegendEntry]]


class ClipAnswer(VideoResult, _Explained):
    pass


class RepairAnswer(RepairResult):
    image_base64: str | None
    """A PNG file, where the verdict is PASS."""
    reason: NotRequired[str]
    """Where the verdict is ERROR."""


class PromptAnswer(TypedDict):
    prompt: str | None


class RewardAnswer(TypedDict):
    """One entry a picture in each list."""

    scores: list[float]
    verdicts: list[Verdict]
    strict: list[float]
    receipts: list[str | None]
