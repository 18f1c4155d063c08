"""What a parser found in a prompt, before it becomes claims or a ledger."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import lru_cache
from typing import Literal

from ..domain.assertions import CountRange
from ..domain.labels import Label
from ..domain.vocabulary import NARROWER, WIDER
from . import nouns
from .lexicon import Kind

Standing = Literal["firm", "soft", "setting"]
"""A good picture shows a `firm` thing, may leave out a `soft` one, and has a `setting` all around."""

NONE = CountRange(0, 0)
ONE = CountRange(1, 1)


@dataclass(eq=False)
class Thing:
    name: str
    """The noun as the prompt has it, in lower case."""
    kind: Kind | None
    count: CountRange
    standing: Standing
    colour: str | None = None
    attributes: list[str] = field(default_factory=list)
    """Modifiers that nothing checks."""
    doubt: str | None = None
    """Why its number or its presence is uncertain."""
    distinct: bool = True
    """False where it may be an earlier thing, named again."""
    member: bool = False
    """It is one of several that were counted before: the girl of "two girls, the girl on the left"."""
    required: bool = False
    """Whether it can move the verdict. The rest is advisory."""

    @property
    def label(self) -> Label:
        return _label(f"{self.colour} {self.name}" if self.colour else self.name)

    @property
    def absent(self) -> bool:
        return self.count == NONE

    def may_be(self, other: Thing) -> bool:
        """Whether `other` could be taken for one of these in a picture."""
        first, second = self.label, other.label
        if first.colour and second.colour and first.colour != second.colour:
            return False
        if first.noun == second.noun:
            return True
        if self.kind is other.kind is Kind.PERSON:
            pair = {first.noun, second.noun}
            opposite = (pair & nouns.MEN and pair & nouns.WOMEN) or (
                pair & nouns.ADULTS and pair & nouns.CHILDREN
            )
            return not opposite
        if {first.noun, second.noun} & {"animal", "pet"}:
            return self.kind is other.kind
        wider = NARROWER.get(second.noun, second.noun)
        covered = first.noun == wider or wider in WIDER.get(first.noun, ())
        return covered or second.noun.endswith(f" {first.noun}") or NARROWER.get(first.noun) == second.noun


_label = lru_cache(maxsize=4096)(Label.from_text)


@dataclass(eq=False)
class Link:
    subject: Thing
    relation: str
    """A relation of the count verifier or of a ledger."""
    target: Thing
    firm: bool = True
    """False where English leaves open what is placed, or how."""
    required: bool = False


@dataclass
class Sketch:
    things: list[Thing] = field(default_factory=list)
    links: list[Link] = field(default_factory=list)
    leftovers: list[str] = field(default_factory=list)
    """Stretches of the prompt that became neither."""
