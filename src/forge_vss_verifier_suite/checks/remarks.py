"""A model's remarks as violations: always soft, and never a measured deviation, as they rest on its word."""

from collections.abc import Mapping
from typing import NamedTuple

from ..domain.assertions import SceneType
from ..domain.geometry import Size, location_hint
from ..domain.outcomes import Outcome, held, passed, violation
from ..domain.remarks import Remark, RemarkKind, Remarks
from ..domain.results import Violation, ViolationFields, ViolationType

CONFIDENCE = 0.6


class _Meaning(NamedTuple):
    type: ViolationType
    severity: float
    seen: str


_PERSPECTIVE: dict[RemarkKind, _Meaning] = {
    "floating": _Meaning("floating_object", 0.4, "something in mid-air with no support"),
    "upside_down": _Meaning("impossible_camera_angle", 0.4, "the scene upside down"),
    "haze_reversed": _Meaning("atmospheric_perspective_inconsistent", 0.3, "more haze nearby than far away"),
    "stylised": _Meaning("stylized_perspective", 0.3, "a stylised perspective"),
    "mixed_lenses": _Meaning("mixed_focal_length", 0.3, "wide-angle and telephoto depth in one frame"),
}
_LIGHT: dict[RemarkKind, _Meaning] = {
    "upward_shadow": _Meaning("shadow_upward", 0.4, "a shadow that falls upwards with no light below it"),
    "ambient_shadow": _Meaning("shadow_ambiguous", 0.3, "a dark patch that may be shade or a cast shadow"),
    "translucent": _Meaning("shadow_ambiguous", 0.3, "light that glows through something translucent"),
}


def perspective_remarks(remarks: Remarks, size: Size, scene_type: SceneType | None) -> list[Outcome]:
    # Indoors there is too little air for haze to follow distance.
    meanings = {k: m for k, m in _PERSPECTIVE.items() if (k, scene_type) != ("haze_reversed", "indoor")}
    clean = "The model saw an upright scene through one lens, with nothing afloat."
    return [_outcome("perspective_remarks", meanings, remarks, size, clean)]


def light_remarks(remarks: Remarks, size: Size) -> list[Outcome]:
    return [_outcome("light_remarks", _LIGHT, remarks, size, "The model saw no upward or ambiguous shadow.")]


def _outcome(
    kind: str, meanings: Mapping[RemarkKind, _Meaning], remarks: Remarks, size: Size, clean: str
) -> Outcome:
    found = [_violation(r, meanings[r.kind], size) for r in remarks.found if r.kind in meanings]
    return held(kind, found, CONFIDENCE) if found else passed(kind, clean, CONFIDENCE)


def _violation(remark: Remark, meaning: _Meaning, size: Size) -> Violation:
    fields: ViolationFields = {"reason": remark.kind}
    if remark.label:
        fields["entity"] = remark.label
    if remark.box:
        fields["bbox_xyxy"] = remark.box.to_json()
        fields["location_hint"] = location_hint(remark.box.centre, size)
    message = f"The model saw {meaning.seen}{f' ({remark.label})' if remark.label else ''}."
    return violation(meaning.type, meaning.severity, message, deviation=False, **fields)
