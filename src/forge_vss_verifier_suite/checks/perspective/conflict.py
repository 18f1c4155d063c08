"""The evidence that a `vanishing_point_conflict` carries."""

from ...domain.geometry import Box, location_hint
from ...domain.lines import Floats, Frame
from ...domain.outcomes import violation
from ...domain.perspective import FamilyRecord
from ...domain.results import Violation
from ...domain.structure import Family


def family_record(frame: Frame, family: Family, horizon: Floats | None = None) -> FamilyRecord:
    return {
        "segments": frame.segments(family.segments),
        "vanishing_point": frame.point(family.point),
        "horizon": None if horizon is None else frame.line(horizon),
        "bbox_xyxy": frame.box(family.segments).to_json(),
    }


def conflict(
    frame: Frame,
    message: str,
    families: list[FamilyRecord],
    expected: Floats | None,
    error_deg: float,
    *,
    clear: bool,
) -> Violation:
    """`families` holds the lines at fault, then those that they disagree with."""
    culprit, other = families
    found = violation(
        "vanishing_point_conflict",
        0.8 if clear else 0.4,
        message,
        deviation=True,
        vp1_location=_third(culprit["vanishing_point"], frame),
        vp2_location=_third(other["vanishing_point"], frame),
        expected_convergence="shared_horizon" if culprit["horizon"] else "single_vanishing_point",
        families=families,
        error_deg=round(error_deg, 1),
        bbox_xyxy=culprit["bbox_xyxy"],
        location_hint=location_hint(Box(*culprit["bbox_xyxy"]).centre, frame.size),
    )
    if expected is not None:
        found["expected_vanishing_point"] = frame.point(expected)
    return found


def _third(point: list[float], frame: Frame) -> str:
    x, _, w = point
    names = ("left_of_frame", "left_third", "middle_third", "right_third", "right_of_frame")
    return names[sum(3 * x > k * frame.size.width * w for k in range(4))]
