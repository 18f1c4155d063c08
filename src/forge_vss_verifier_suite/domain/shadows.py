"""What is measured of a picture's shadows."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from typing_extensions import TypedDict

from .geometry import Box, Point

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray


@dataclass(frozen=True)
class ShadowPair:
    """An object and one shadow that it casts. `shadow_tip` is the shadow of `object_top`.

    Two shadows of one object are two pairs with the same `object_box`.
    """

    object_box: Box
    shadow_box: Box
    object_base: Point
    """On the ground, straight below `object_top`."""
    object_top: Point
    shadow_tip: Point
    spread_px: float
    """How far each point may lie from its true place."""
    score: float
    """The probability that this is a shadow and that this object casts it."""
    label: str = "object"
    length_spread_px: float = 0.0
    """How much further the tip may lie along the shadow, where its end is faint or out of sight."""
    on_ground: bool = True
    """False where the shadow ends on something else, such as a wall."""
    afloat: float = 0.0
    """The probability that the object is detached from this shadow."""
    lift: float = 0.0
    """The gap beneath the object, in heights of the object."""


@dataclass(frozen=True)
class BareFoot:
    """An object that stands apart, with little but lit ground around its base."""

    box: Box
    base: Point
    top: Point
    score: float
    """The probability that it is one whole object."""


@dataclass(frozen=True)
class HorizonRange:
    """The rows between which the ground's horizon crosses the middle of the picture."""

    highest_y: float
    lowest_y: float


@dataclass(frozen=True)
class Shadows:
    pairs: tuple[ShadowPair, ...]
    """Likeliest first."""
    bare_feet: tuple[BareFoot, ...] = ()
    horizon: HorizonRange | None = None
    sunlit: NDArray[np.bool_] | None = field(default=None, compare=False)
    """A coarse grid over the picture: whether each cell shows ground that is in no shadow."""
    shadowed: NDArray[np.bool_] | None = field(default=None, compare=False)
    """The same grid: whether each cell shows a cast shadow."""
    models: tuple[str, ...] = ()
    model_fallback: bool | None = None


class ShadowPairRecord(TypedDict):
    object_xyxy: list[float]
    shadow_xyxy: list[float]
    object_base_xy: list[float]
    object_top_xy: list[float]
    shadow_tip_xy: list[float]
    score: float
    tested: bool
    """Whether it was clear enough to take part in the tests."""
    light: int | None
    """The index in `lights` of the one that casts it."""
    culprit: bool


class LightRecord(TypedDict):
    point: list[float]
    """Homogeneous `[x, y, w]`: the rays from shadow tips through object tops meet at `(x / w, y / w)`."""
    region_xy: list[list[float]]
    """The convex polygon in which they can meet, as far as three diagonals from the picture's centre."""
    behind_camera: bool
    """Then `w` is negative, and the rays meet beyond the shadows' tips."""


class ShadowRecord(TypedDict, total=False):
    """The shadow verifier's `observations`."""

    shadows: list[ShadowPairRecord]
    """Likeliest first."""
    lights: list[LightRecord]


class ShadowFields(TypedDict, total=False):
    """What a shadow violation adds."""

    shadows: list[str]
    """Such as `shadow_A_180deg`: A is the first of `observations.shadows`, and the angle runs
    anticlockwise from the picture's right."""
    expected_single_light: bool
    objects: list[str]
    expected_similar_length: bool
