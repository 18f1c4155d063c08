"""The VSS-1 assertion ledger: its fields, and the rules that tie them together."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import BaseModel, ConfigDict, Field, ValidationError
from pydantic_core import ErrorDetails

from ..domain.errors import ReportableError
from ..domain.results import VerifierName

EntityType = Literal["object", "container", "agent", "light_source", "surface", "background"]
LedgerRelation = Literal[
    "inside",
    "supported_by",
    "on",
    "beside",
    "behind",
    "in_front_of",
    "illuminates",
    "casts_shadow_towards",
    "near",
    "reflects",
    "occludes",
]
LedgerVerifier = Literal["containment_v1", "count_v1", "perspective_v1", "shadow_v1", "none"]
AssertionClass = Literal["HARD_GEOMETRIC", "HARD_COUNT", "SOFT_STYLE", "OPTICAL_LIGHTING"]

MIN_NEAR_TOLERANCE = 0.3
_MAX_FAULTS_LISTED = 5


class LedgerError(ReportableError):
    """A ledger is refused: `E_LEDGER_NOT_OBJECT`, `E_SCHEMA_INVALID` or `E_CONTRACT_INVALID`.

    The message names places in the ledger and quotes none of its text, which may be the prompt's.
    """


class Route(NamedTuple):
    """The verifiers and classes that a relation allows, and where its assertions go."""

    verifiers: tuple[LedgerVerifier, ...]
    classes: tuple[AssertionClass, ...]
    destination: VerifierName | None


_CONTAINMENT = Route(("containment_v1",), ("HARD_GEOMETRIC",), "count_containment")
_DEPTH = Route(("perspective_v1",), ("SOFT_STYLE",), "perspective_depth")
_LIGHT = Route(("shadow_v1",), ("OPTICAL_LIGHTING",), "shadow_light")
_UNROUTED = Route(("none",), ("SOFT_STYLE",), None)
ROUTES: Mapping[str, Route] = {
    "inside": _CONTAINMENT,
    "supported_by": _CONTAINMENT,
    "on": Route(("containment_v1", "count_v1"), ("HARD_GEOMETRIC", "HARD_COUNT"), "count_containment"),
    "beside": _DEPTH,
    "behind": _DEPTH,
    "in_front_of": _DEPTH,
    "illuminates": _LIGHT,
    "casts_shadow_towards": _LIGHT,
    "near": _UNROUTED,
    "reflects": _UNROUTED,
    "occludes": _UNROUTED,
}


class _Record(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid", frozen=True, hide_input_in_errors=True)


class Entity(_Record):
    id: Annotated[str, Field(pattern=r"^[a-z0-9_]*_[0-9]+$")]
    label: str
    type: EntityType
    count: Annotated[int, Field(ge=1)]
    attributes: list[str]


class Assertion(_Record):
    id: Annotated[str, Field(pattern=r"^assert_[0-9]{3}(_[A-Za-z])?$")]
    subject: str
    relation: LedgerRelation
    target: str
    class_: AssertionClass = Field(alias="class")
    verifier: LedgerVerifier
    tolerance: Annotated[float, Field(ge=0, le=1)]
    failure_action: Literal["LOCAL_REPAIR", "GLOBAL_RESAMPLE", "WARN_ONLY", "LOG"]
    status: Literal["UNVERIFIED", "PASSED", "FAILED"]

    @property
    def warn_only(self) -> bool:
        return self.failure_action in ("WARN_ONLY", "LOG")

    @property
    def destination(self) -> VerifierName | None:
        return ROUTES[self.relation].destination


class Uncertainty(_Record):
    target_id: str
    reason: str


class Ledger(_Record):
    scene_id: Annotated[str, Field(pattern=r"^(scene_[0-9a-f]{8}|test_[0-9]{3})$")]
    raw_prompt: Annotated[str, Field(min_length=1, repr=False)]
    entities: list[Entity]
    assertions: list[Assertion]
    uncertainties: list[Uncertainty]
    unsupported_claims: list[str]

    @classmethod
    def from_json(cls, value: object) -> Ledger:
        """Validate decoded JSON, or raise `LedgerError`."""
        if not isinstance(value, Mapping):
            raise LedgerError(
                "E_LEDGER_NOT_OBJECT", f"A ledger is a JSON object, not {type(value).__name__}."
            )
        try:
            ledger = cls.model_validate(dict(value))
        except ValidationError as error:
            faults = [_field_fault(fault) for fault in error.errors(include_input=False)]
            raise LedgerError("E_SCHEMA_INVALID", _listed(faults)) from None
        if faults := list(ledger._contract_faults()):
            raise LedgerError("E_CONTRACT_INVALID", _listed(faults))
        return ledger

    def to_json(self) -> dict[str, Any]:
        return self.model_dump(by_alias=True)

    def sent_to(self, name: VerifierName | None) -> list[Assertion]:
        return [assertion for assertion in self.assertions if assertion.destination == name]

    def count_assertions(self) -> dict[str, list[Assertion]]:
        """The `HARD_COUNT` assertions of each entity that has one."""
        found: dict[str, list[Assertion]] = {}
        for assertion in self.assertions:
            if assertion.class_ == "HARD_COUNT":
                found.setdefault(assertion.subject, []).append(assertion)
        return found

    def _contract_faults(self) -> Iterator[str]:
        yield from _repeated("entities", [entity.id for entity in self.entities])
        yield from _repeated("assertions", [assertion.id for assertion in self.assertions])
        known = {entity.id for entity in self.entities}
        for index, assertion in enumerate(self.assertions):
            place, relation = f"assertions[{index}]", assertion.relation
            for end, entity_id in (("subject", assertion.subject), ("target", assertion.target)):
                if entity_id not in known:
                    yield f"{place}.{end}: no entity has this id"
            route = ROUTES[relation]
            if assertion.verifier not in route.verifiers:
                yield f"{place}.verifier: '{relation}' takes {' or '.join(route.verifiers)}"
            if assertion.class_ not in route.classes:
                yield f"{place}.class: '{relation}' takes {' or '.join(route.classes)}"
            if relation == "near" and assertion.tolerance < MIN_NEAR_TOLERANCE:
                yield f"{place}.tolerance: 'near' takes at least {MIN_NEAR_TOLERANCE}"


def _repeated(field: str, ids: list[str]) -> Iterator[str]:
    first: dict[str, int] = {}
    for index, name in enumerate(ids):
        if first.setdefault(name, index) != index:
            yield f"{field}[{index}].id: repeats the id of {field}[{first[name]}]"


def _field_fault(fault: ErrorDetails) -> str:
    path, problem = fault["loc"], fault["msg"]
    if fault["type"] in ("extra_forbidden", "invalid_key"):
        # The name of a further field is the writer's text, so it is not repeated.
        path, problem = path[:-1], "has a field that VSS-1 does not define"
    elif fault["type"] == "model_type":
        problem = "Input should be an object"
    place = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in path)
    return f"{place.lstrip('.') or 'ledger'}: {problem}"


def _listed(faults: list[str]) -> str:
    more = len(faults) - _MAX_FAULTS_LISTED
    return "; ".join(faults[:_MAX_FAULTS_LISTED]) + (f"; and {more} more" if more > 0 else "")
