"""The shape of every still-image result: plain JSON-ready dicts, typed for editors."""

from typing import Annotated, Final, Literal, NotRequired, get_args

from pydantic import Field
from typing_extensions import TypedDict

from .perspective import PerspectiveFields, PerspectiveRecord
from .shadows import ShadowFields, ShadowRecord

FORMAT_VERSION: Final = 1
CONFIDENCE_CAP: Final = 0.85
SEVERITY_CAP: Final = 3.0

Verdict = Literal["PASS", "HOLD", "FAIL", "ERROR"]
CheckVerdict = Literal["PASS", "HOLD", "FAIL", "NOT_APPLICABLE"]
VerifierName = Literal["count_containment", "perspective_depth", "shadow_light"]
VERIFIER_NAMES: Final[tuple[VerifierName, ...]] = get_args(VerifierName)
Floor = Literal["F2", "F4", "F7", "F9", "F11"]
ViolationType = Literal[
    "degenerate_image",
    "count_mismatch",
    "containment_violation",
    "count_ambiguous",
    "relation_ambiguous",
    "vanishing_point_conflict",
    "floating_object",
    "impossible_camera_angle",
    "horizon_ambiguous",
    "mixed_focal_length",
    "stylized_perspective",
    "atmospheric_perspective_inconsistent",
    "relation_unmet",
    "shadow_direction_conflict",
    "shadow_length_impossible",
    "shadow_upward",
    "shadow_length_inconsistent",
    "shadow_missing",
    "shadow_ambiguous",
    "multiple_light_sources",
]

Confidence = Annotated[float, Field(ge=0, le=CONFIDENCE_CAP)]
Xyxy = Annotated[list[float], Field(min_length=4, max_length=4)]
Measure = bool | int | float | str | None


class ViolationFields(PerspectiveFields, ShadowFields, total=False):
    """What a violation may say beyond its type, severity and message."""

    id: str
    """That of the check which found it."""
    entity: str
    expected: Measure
    observed: Measure
    reason: str
    likely_count: str
    location_hint: str
    bbox_xyxy: Xyxy


class Violation(ViolationFields):
    type: ViolationType
    severity: Annotated[float, Field(gt=0, le=1)]
    epistemic_label: Literal["OBS"]
    message: str
    deviation: bool
    """True where a deviation was measured. Ambiguities and warn-only assertions never add up to FAIL."""


class CheckFields(TypedDict, total=False):
    id: str
    """That of the claim which this check answers. A test that answers none has its `kind` here."""
    instances: list[str]
    """The ids of the `objects` that were counted, or that stand in the relation."""
    probability: Annotated[float, Field(ge=0, le=1)]
    """That the claim is true or the geometry sound: calibrated, uncapped, and what `score` is made from."""
    deviation_deg: float
    """How far off a geometric test found the picture, also on a PASS."""
    uncertainty_deg: float
    """The standard error of `deviation_deg`."""
    advisory: bool
    """True where the check is shown and scored but moves no verdict."""
    entity: str
    """As the caller spelt it."""
    expected: Measure
    measured: Measure
    reason: str
    """Why the check could not decide, or had nothing to measure."""


class Check(CheckFields):
    kind: str
    verdict: CheckVerdict
    confidence: Confidence
    message: str


class ObjectRecord(TypedDict):
    id: NotRequired[str]
    label: str
    xyxy: Xyxy
    score: float


class Observations(PerspectiveRecord, ShadowRecord, total=False):
    objects: list[ObjectRecord]
    deviation_deg: float
    """That of a geometric verifier's least probable test. Absent where none measured an angle."""
    uncertainty_deg: float


class ImageRecord(TypedDict):
    width: int
    height: int
    frames: int
    frame_used: int
    """Counted from 0."""


class Provenance(TypedDict):
    """What every result says about where it came from."""

    format_version: Literal[1]
    image_path: str | None
    """None for a picture that was passed in memory."""
    image_sha256: str | None
    """Of the file's bytes, or of the pixels of a picture in memory. None if there was nothing to read."""
    image: ImageRecord | None
    fingerprint: str
    """Changes with the package version, the backend and the models."""
    audit_receipt_id: str | None
    """None only where the receipt could not be written."""
    latency_ms: float
    constitutional_floors_applied: list[Floor]
    reason: NotRequired[str]
    message: NotRequired[str]


class VerifierResult(Provenance):
    verifier: VerifierName
    verdict: Verdict
    status: Literal["ok", "unavailable"]
    confidence: Confidence
    epistemic_label: Literal["OBS"]
    hard_violations: list[Violation]
    soft_violations: list[Violation]
    evidence: str
    checks: list[Check]
    observations: Observations
    models: list[str]
    model_fallback: NotRequired[bool]
    """Present where a hosted model answered: whether it was a fallback model."""


class UnroutedAssertion(TypedDict):
    id: str
    subject_label: str
    relation: str
    target_label: str


class Unchecked(TypedDict):
    """Something that the caller asked for and that no check answered."""

    id: NotRequired[str]
    reason: str
    message: str


class SuiteResult(Provenance):
    overall_verdict: Verdict
    verdict: Verdict
    """The same as `overall_verdict`, so that one key reads any result."""
    overall_confidence: Confidence
    verifier_results: dict[VerifierName, VerifierResult]
    aggregated_hard_count: int
    aggregated_soft_count: int
    total_severity_score: Annotated[float, Field(ge=0, le=SEVERITY_CAP)]
    epistemic_labels: list[Literal["OBS"]]
    score: NotRequired[Annotated[float, Field(ge=0, le=1)]]
    """How well the picture meets its claims. Only results that version 0.1 stored lack it."""
    unchecked: NotRequired[list[Unchecked]]
    """With any of these the verdict is HOLD at best."""
    assertions_left_out: NotRequired[int]
    """How many assertions went unchecked because the caller left their verifier out."""
    error_code: NotRequired[str]
    validation_message: NotRequired[str]
    scene_id: NotRequired[str]
    unrouted_assertions: NotRequired[list[UnroutedAssertion]]


Result = VerifierResult | SuiteResult

WORST_FIRST: Final[tuple[Verdict, ...]] = ("ERROR", "FAIL", "HOLD", "PASS")
