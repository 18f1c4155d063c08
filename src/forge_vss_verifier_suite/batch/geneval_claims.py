"""GenEval's metadata as claims."""

from collections.abc import Mapping
from typing import Any, Literal

from pydantic import BaseModel, Field, NonNegativeInt, PositiveInt, ValidationError

from ..domain.assertions import RELATION_PHRASES, Claims, CountClaim, CountRange, RelationClaim
from ..domain.labels import Label


class Clause(BaseModel):
    name: str = Field(alias="class")
    count: PositiveInt
    color: str | None = None
    position: tuple[Literal["left of", "right of", "above", "below"], NonNegativeInt] | None = None

    @property
    def label(self) -> Label:
        return Label.from_text(f"{self.color} {self.name}" if self.color else self.name)


class Metadata(BaseModel):
    include: list[Clause] = []
    exclude: list[Clause] = []


def geneval_claims(metadata: Mapping[str, Any]) -> Claims:
    """`include` sets a count's lower bound and `exclude` its upper one. `ValueError` names a wrong field."""
    try:
        clauses = Metadata.model_validate(metadata)
    except ValidationError as error:
        first = error.errors()[0]
        raise ValueError(f"{'.'.join(map(str, ('metadata', *first['loc'])))}: {first['msg']}") from None
    if not clauses.include and not clauses.exclude:
        raise ValueError("metadata: it has no include or exclude clause")

    counts = []
    for label in dict.fromkeys(clause.label for clause in (*clauses.include, *clauses.exclude)):
        low = max((clause.count for clause in clauses.include if clause.label == label), default=0)
        high = min((clause.count - 1 for clause in clauses.exclude if clause.label == label), default=None)
        if high is not None and high < low:
            raise ValueError(f"metadata: it asks for at least {low} and at most {high} of {label.text!r}")
        counts.append(CountClaim(label, CountRange(low, high)))

    relations = []
    for index, clause in enumerate(clauses.include):
        if clause.position is not None:
            phrase, other = clause.position
            if other >= index:
                raise ValueError(f"metadata.include.{index}.position: {other} is not an earlier clause")
            relation, target = RELATION_PHRASES[phrase], clauses.include[other].label
            relations.append(
                RelationClaim(subject=clause.label, relation=relation, target=target, subjects=clause.count)
            )
    return Claims(tuple(counts), tuple(relations))
