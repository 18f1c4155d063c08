"""What a vision-language model says of a picture that no geometry tests."""

from dataclasses import dataclass
from typing import Literal

from .geometry import Box

RemarkKind = Literal[
    "floating",
    "upside_down",
    "haze_reversed",
    "stylised",
    "mixed_lenses",
    "upward_shadow",
    "ambient_shadow",
    "translucent",
]


@dataclass(frozen=True)
class Remark:
    kind: RemarkKind
    label: str | None = None
    box: Box | None = None
    """None for a remark on the whole picture."""


@dataclass(frozen=True)
class Remarks:
    found: tuple[Remark, ...]
    models: tuple[str, ...] = ()
    model_fallback: bool | None = None
