"""What is measured of a picture's perspective, and how it appears in a result."""

from __future__ import annotations

from typing_extensions import TypedDict


class CameraRecord(TypedDict):
    roll_deg: float
    """Positive where the horizon falls to the right."""
    pitch_deg: float
    """Positive upwards. Both take the principal point to be central, so no check relies on them."""


class PerspectiveRecord(TypedDict, total=False):
    """The perspective verifier's `observations`."""

    vanishing_points: list[list[float]]
    """At most six, homogeneous `[x, y, w]`."""
    vanishing_point_spread_deg: list[float]
    """For each vanishing point, its standard error as an angle seen through a normal lens."""
    zenith_index: int | None
    """Which vanishing point is that of the verticals."""
    horizon: list[float] | None
    """`[a, b, c]` with `ax + by + c = 0`."""
    line_families: list[list[list[float]]]
    """For each vanishing point, its longest segments as `[x0, y0, x1, y1]`."""
    camera: CameraRecord | None


class FamilyRecord(TypedDict):
    """One side of a conflict."""

    segments: list[list[float]]
    """The longest, as `[x0, y0, x1, y1]`."""
    vanishing_point: list[float]
    """Homogeneous `[x, y, w]`."""
    horizon: list[float] | None
    """The horizon that these lines imply, as `[a, b, c]`. None for a conflict within one surface."""
    bbox_xyxy: list[float]


class PerspectiveFields(TypedDict, total=False):
    """What a perspective violation adds."""

    vp1_location: str
    vp2_location: str
    expected_convergence: str
    """`shared_horizon` for two walls, `single_vanishing_point` for the lines of one surface."""
    families: list[FamilyRecord]
    """The lines at fault, then the lines that they disagree with."""
    expected_vanishing_point: list[float]
    """Where the lines at fault should meet. Absent where either side may be the wrong one."""
    error_deg: float
