"""What is measured of a picture's shadows."""

from dataclasses import dataclass

from typing_extensions import TypedDict

from .geometry import Box, Point


@dataclass(frozen=True)
class ShadowPair:
    """An object and one shadow that it casts. `shadow_tip` is the shadow of `object_top`."""

    object_box: Box
    shadow_box: Box
    object_base: Point
    object_top: Point
    shadow_tip: Point
    spread_px: float
    """How far each point may lie from its true place."""
    score: float
    """The probability that this is a shadow and that this object casts it."""
    label: str = "object"


@dataclass(frozen=True)
class Shadows:
    pairs: tuple[ShadowPair, ...]


class ShadowPairRecord(TypedDict):
    object_xyxy: list[float]
    shadow_xyxy: list[float]
    object_base_xy: list[float]
    object_top_xy: list[float]
    shadow_tip_xy: list[float]
    score: float


class ShadowRecord(TypedDict, total=False):
    """The shadow verifier's `observations`."""

    shadows: list[ShadowPairRecord]


class ShadowFields(TypedDict, total=False):
    """What a shadow violation adds."""

    shadows: list[str]
    expected_single_light: bool
    objects: list[str]
    expected_similar_length: bool
