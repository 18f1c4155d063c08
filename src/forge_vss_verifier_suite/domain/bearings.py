"""What a picture shows of up and down, near and far, apart from its lines. Positions are in frame units."""

from dataclasses import dataclass

from .geometry import Box
from .lines import Floats


@dataclass(frozen=True)
class Orientation:
    """Scores of about -1 for an upright picture and +1 for one that is turned that way."""

    upside_down: float
    sideways: float


@dataclass(frozen=True, eq=False)
class Sky:
    above: float
    """The share of the picture that is smooth, bright or blue, and hangs from its top edge."""
    blue_above: float
    blue_below: float
    """The share that looks like blue sky and rises from the bottom edge."""
    skyline: Floats | None = None
    """The level line through the lowest that the sky comes down. The horizon is there or below."""


@dataclass(frozen=True)
class Band:
    """The upright edges that stand at one distance. Levels run from 0, black, to 1, white."""

    edges: int
    darkest: float
    contrast: float
    box: Box
    """In pixels."""


@dataclass(frozen=True)
class Haze:
    near: Band
    far: Band
