"""What is claimed about a picture. A caller writes assertions; a claim is one of them, read and validated."""

from __future__ import annotations

import itertools
import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from numbers import Integral
from typing import Any, Literal, cast, get_args

from .labels import Label

Relation = Literal[
    "inside",
    "on",
    "supported_by",
    "under",
    "above",
    "below",
    "left_of",
    "right_of",
    "beside",
    "behind",
    "in_front_of",
]
LightRelation = Literal["illuminates", "casts_shadow_towards"]
SceneType = Literal["indoor", "outdoor", "architectural", "portrait"]
CountAssertions = Mapping[str, int | str]
ContainmentAssertions = Mapping[str, str | Sequence[str]]

MAX_LIGHTS = 8
MAX_ASSERTIONS = 200
DEFAULT_TOLERANCE = 0.05

RELATION_PHRASES: dict[str, Relation] = {r.replace("_", " "): r for r in get_args(Relation)} | {
    "in": "inside",
    "inside of": "inside",
    "on top of": "on",
    "next to": "beside",
    "underneath": "under",
    "beneath": "under",
    "to the left of": "left_of",
    "to the right of": "right_of",
}
_RELATION = re.compile(f"({'|'.join(sorted(RELATION_PHRASES, key=len, reverse=True))}) (.+)", re.IGNORECASE)
_ID_PREFIXES = {
    "counts": "count",
    "relations": "relation",
    "depth_relations": "relation",
    "light_relations": "relation",
}
_RANGE = re.compile(r"(\d{1,9})\s*(?:(\+)|[-\N{EN DASH}]\s*(\d{1,9}))?")


@dataclass(frozen=True)
class CountRange:
    """Both ends are included. A `high` of None sets no upper bound."""

    low: int
    high: int | None

    @classmethod
    def from_value(cls, value: object) -> CountRange:
        """Read `5`, `"5"`, `"2+"` or `"2-4"`."""
        match = _RANGE.fullmatch(str(value).strip()) if isinstance(value, str | Integral) else None
        if match is None or int(match[3] or match[1]) < int(match[1]):
            raise ValueError(f'{value!r} is not a count; use a whole number from 0, "2+" or "2-4"')
        return cls(int(match[1]), None if match[2] else int(match[3] or match[1]))

    def __contains__(self, count: int) -> bool:
        return self.low <= count and (self.high is None or count <= self.high)

    def overlaps(self, other: CountRange) -> bool:
        return other.low in self or self.low in other

    def covers(self, other: CountRange) -> bool:
        return other.low in self and (self.high is None if other.high is None else other.high in self)

    def to_json(self) -> int | str:
        if self.high is None:
            return f"{self.low}+"
        return self.low if self.low == self.high else f"{self.low}-{self.high}"


@dataclass(frozen=True)
class CountClaim:
    label: Label
    count: CountRange
    warn_only: bool = False
    """If it is unmet, that is HOLD and not FAIL."""
    advisory: bool = False
    """It is shown and scored, and moves no verdict."""
    id: str = field(default="", compare=False)
    """Its check and its violations carry this. `Claims` gives one to each claim that has none."""

    def __str__(self) -> str:
        return f"{self.label.text}={self.count.to_json()}"

    def to_json(self) -> dict[str, Any]:
        return {
            "id": self.id,
            "entity": self.label.text,
            "count": self.count.to_json(),
            "warn_only": self.warn_only,
            "advisory": self.advisory,
        }


@dataclass(frozen=True, kw_only=True)
class PairClaim:
    """A claim about two things. `id`, `warn_only` and `advisory` mean what they do in a `CountClaim`."""

    subject: Label
    relation: str
    target: Label
    id: str = ""
    tolerance: float = DEFAULT_TOLERANCE
    """Slack in the relation's rule, as a share of the target's size."""
    warn_only: bool = False
    advisory: bool = False

    @property
    def expected(self) -> str:
        return f"{self.relation}_{self.target.text}"

    def __str__(self) -> str:
        return f"{self.subject.text}={self.expected}"

    def to_json(self) -> dict[str, Any]:
        return vars(self) | {"subject": self.subject.text, "target": self.target.text}


@dataclass(frozen=True, kw_only=True)
class RelationClaim(PairClaim):
    relation: Relation
    subjects: int = 1
    """How many subjects must stand in the relation."""


@dataclass(frozen=True, kw_only=True)
class LightClaim(PairClaim):
    relation: LightRelation


Claim = CountClaim | PairClaim


@dataclass(frozen=True)
class Claims:
    """Everything that one call asserts. It has no place for a prompt."""

    counts: tuple[CountClaim, ...] = ()
    relations: tuple[RelationClaim, ...] = ()
    depth_relations: tuple[RelationClaim, ...] = ()
    """A ledger's relations for the perspective verifier."""
    light_relations: tuple[LightClaim, ...] = ()
    scene_type: SceneType | None = None
    light_source_count: int | None = None
    """None where nobody stated it."""
    unread: int = 0
    """How many parts of the caller's request became no claim, and so keep the verdict from PASS."""

    def __post_init__(self) -> None:
        if self.scene_type not in (None, *get_args(SceneType)):
            raise ValueError(
                f"scene_type: {self.scene_type!r} is not one of {', '.join(get_args(SceneType))}"
            )
        lights = self.lights
        if isinstance(lights, bool) or not isinstance(lights, Integral) or not 1 <= lights <= MAX_LIGHTS:
            raise ValueError(f"light_source_count: {lights!r} is not a whole number from 1 to {MAX_LIGHTS}")
        for kind, claims in (("count", self.counts), ("relation", self.pairs)):
            if len(claims) > MAX_ASSERTIONS:
                raise ValueError(f"at most {MAX_ASSERTIONS} {kind}s can be checked in one call")
        numbers = {kind: itertools.count(1) for kind in _ID_PREFIXES.values()}
        for name, kind in _ID_PREFIXES.items():
            named = tuple(
                claim if _has_own_id(claim) else replace(claim, id=f"{kind}_{next(numbers[kind])}")
                for claim in getattr(self, name)
            )
            object.__setattr__(self, name, named)

    @classmethod
    def from_arguments(
        cls,
        count_assertions: CountAssertions | None = None,
        containment_assertions: ContainmentAssertions | None = None,
        scene_type: str | None = None,
        light_source_count: int | None = None,
    ) -> Claims:
        """Validate the arguments of the public functions. A `ValueError` names the wrong one."""
        with _naming("count_assertions"):
            counts = tuple(
                CountClaim(label, CountRange.from_value(value)) for label, value in _entries(count_assertions)
            )
        asserted = {claim.label: claim.count.low for claim in counts}
        with _naming("containment_assertions"):
            phrases = [
                (subject, phrase)
                for subject, value in _entries(containment_assertions)
                for phrase in (value if isinstance(value, list | tuple) and value else [value])
            ]
            if len(phrases) > MAX_ASSERTIONS:
                raise ValueError(f"at most {MAX_ASSERTIONS} relations can be checked in one call")
            relations = tuple(_relation(s, phrase, max(asserted.get(s, 1), 1)) for s, phrase in phrases)
        scene = cast(SceneType | None, scene_type)
        return cls(counts, relations, scene_type=scene, light_source_count=light_source_count)

    @classmethod
    def from_text(
        cls,
        counts: Iterable[str],
        relations: Iterable[str],
        scene_type: str | None = None,
        lights: int | None = None,
    ) -> Claims:
        """Read assertions as they are typed: `birds=5` and `cat=inside_box`."""
        counted: dict[str, str] = {}
        for label, count in map(_sides, counts):
            if counted.setdefault(label, count) != count:
                raise ValueError(f"{label!r} is given two different counts")
        related: dict[str, list[str]] = {}
        for subject, phrase in map(_sides, relations):
            related.setdefault(subject, []).append(phrase)
        return cls.from_arguments(counted, related, scene_type, lights)

    @property
    def lights(self) -> int:
        """How many lights may cast shadows."""
        return 1 if self.light_source_count is None else self.light_source_count

    @property
    def each(self) -> tuple[Claim, ...]:
        return (*self.counts, *self.pairs)

    @property
    def pairs(self) -> tuple[PairClaim, ...]:
        return (*self.relations, *self.depth_relations, *self.light_relations)

    @property
    def nouns(self) -> tuple[str, ...]:
        """Everything that is named, sorted."""
        paired = {label.noun for claim in self.pairs for label in (claim.subject, claim.target)}
        return tuple(sorted(paired | {claim.label.noun for claim in self.counts}))

    def with_each(self, **changes: Any) -> Claims:
        """These claims, with the same fields changed in every one."""
        changed: dict[str, Any] = {
            name: tuple(replace(claim, **changes) for claim in getattr(self, name)) for name in _ID_PREFIXES
        }
        return replace(self, **changed)

    def __add__(self, other: Claims) -> Claims:
        """The claims of both, where those of `other` win over any of these that they contradict."""
        counts = {claim.label: claim.count for claim in other.counts}
        related = {frozenset((claim.subject, claim.target)) for claim in other.relations}

        def most(label: Label) -> float:
            """How many `other` allows. A count of cats bounds the black cats too."""
            bounds = (counts.get(wider) for wider in (label, replace(label, colour=None)))
            return min((bound.high for bound in bounds if bound and bound.high is not None), default=math.inf)

        def kept(claims: Sequence[RelationClaim]) -> tuple[RelationClaim, ...]:
            return tuple(
                replace(claim, subjects=int(min(claim.subjects, most(claim.subject))))
                for claim in claims
                if most(claim.subject) and most(claim.target)
                if frozenset((claim.subject, claim.target)) not in related
            )

        own_counts = tuple(
            claim if claim.count.low <= most(claim.label) else replace(claim, count=CountRange(1, None))
            for claim in self.counts
            if claim.label not in counts and most(claim.label)
        )
        relations, depth_relations = kept(self.relations), kept(self.depth_relations)
        return replace(self, counts=own_counts, relations=relations, depth_relations=depth_relations) & other

    def __and__(self, other: Claims) -> Claims:
        """Every claim of both. A scene type or a number of lights that `other` states wins."""
        return Claims(
            tuple(dict.fromkeys(self.counts + other.counts)),
            tuple(dict.fromkeys(self.relations + other.relations)),
            self.depth_relations + other.depth_relations,
            self.light_relations + other.light_relations,
            other.scene_type or self.scene_type,
            other.light_source_count or self.light_source_count,
            self.unread + other.unread,
        )

    def to_json(self) -> dict[str, Any]:
        return {
            "counts": [claim.to_json() for claim in self.counts],
            "relations": [claim.to_json() for claim in self.pairs],
            "scene_type": self.scene_type,
            "light_source_count": int(self.lights),
            "unread": self.unread,
        }


def _has_own_id(claim: Claim) -> bool:
    """As a ledger's assertion has. The others are numbered anew whenever claims are put together."""
    return bool(claim.id) and claim.id.rpartition("_")[0] not in _ID_PREFIXES.values()


@contextmanager
def _naming(argument: str) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise ValueError(f"{argument}: {error}") from None


def _sides(text: str) -> tuple[str, str]:
    if text.count("=") != 1:
        raise ValueError(f"{text!r} is not one assertion, such as birds=5 or cat=inside_box")
    left, _, right = text.partition("=")
    return left.strip(), right.strip()


def _entries(assertions: object) -> list[tuple[Label, object]]:
    if assertions is None:
        return []
    if not isinstance(assertions, Mapping) or not all(isinstance(key, str) for key in assertions):
        raise ValueError("expected a mapping whose keys are labels")
    if len(assertions) > MAX_ASSERTIONS:
        raise ValueError(f"at most {MAX_ASSERTIONS} labels can be checked in one call")
    return [(Label.from_text(key), value) for key, value in assertions.items()]


def _relation(subject: Label, phrase: object, subjects: int) -> RelationClaim:
    match = (
        _RELATION.fullmatch(" ".join(phrase.replace("_", " ").split())) if isinstance(phrase, str) else None
    )
    if match is None or match[2].lower() in ("of", "top", "top of", "front", "front of"):
        raise ValueError(
            f"{phrase!r} is not <relation>_<target>, such as 'inside_box'; "
            f"the relations are {', '.join(get_args(Relation))}"
        )
    relation = RELATION_PHRASES[match[1].lower()]
    return RelationClaim(
        subject=subject, relation=relation, target=Label.from_text(match[2]), subjects=subjects
    )
