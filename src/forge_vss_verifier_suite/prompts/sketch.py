"""What a parser found in a prompt, before it becomes claims or a ledger."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import lru_cache
from typing import Literal

from ..domain.assertions import CountRange
from ..domain.labels import Label
from .lexicon import Kind

Standing = Literal["firm", "soft", "setting"]
"""A missing `firm` thing fails a picture and a `soft` one holds it. A `setting` is not looked for."""

NONE = CountRange(0, 0)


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

    @property
    def label(self) -> Label:
        return _label(self.name, self.colour)

    @property
    def absent(self) -> bool:
        return self.count == NONE


@lru_cache(maxsize=4096)
def _label(name: str, colour: str | None) -> Label:
    plain = Label.from_text(name)
    # A red panda is a species, not a panda to be checked for red.
    noun = f"{plain.colour} {plain.noun}" if plain.colour else plain.noun
    return Label(noun, colour, f"{colour} {name}" if colour else name)


@dataclass(frozen=True)
class Link:
    subject: Thing
    relation: str
    """A relation of the count verifier or of a ledger."""
    target: Thing
    firm: bool = True


@dataclass
class Sketch:
    things: list[Thing] = field(default_factory=list)
    links: list[Link] = field(default_factory=list)
    leftovers: list[str] = field(default_factory=list)
    """Stretches of the prompt that became neither."""
