"""What is measured of a picture's perspective."""

from typing_extensions import TypedDict


class PerspectiveRecord(TypedDict, total=False):
    """The perspective verifier's `observations`."""

    vanishing_points: list[list[float]]
    """At most six, homogeneous `[x, y, w]`."""
    horizon: list[float] | None
    """`[a, b, c]` with `ax + by + c = 0`."""
    line_families: list[list[list[float]]]
    """For each vanishing point, its longest segments as `[x0, y0, x1, y1]`."""


class PerspectiveFields(TypedDict, total=False):
    """What a perspective violation adds."""

    vp1_location: str
    vp2_location: str
    expected_convergence: str
