"""A noun phrase in its place in the prompt."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal

from . import grammar
from .lexicon import Kind, Word
from .phrases import Phrase
from .sketch import Thing
from .tokens import Token

Mood = Literal["stated", "hedged", "denied", "figurative"]


@dataclass(eq=False)
class Mention:
    phrase: Phrase
    mood: Mood
    joint: list[str]
    """The words since the phrase before, or since the start of the sentence."""
    opens_sentence: bool
    head: Word
    sentence: int
    after: list[Token]
    """The tokens up to the next phrase."""
    is_last: bool
    whole: Mention | None = None
    """The mention before its "of"."""
    thing: Thing | None = None
    tokens: list[Token] = field(default_factory=list)
    """Those that `thing` accounts for."""
    extras: list[Thing] = field(default_factory=list)
    """Things among its modifiers that may be meant as well."""

    @property
    def things(self) -> list[Thing]:
        return [self.thing, *self.extras] if self.thing else self.extras

    @property
    def after_words(self) -> list[str]:
        return [token.text for token in self.after]

    @property
    def relation(self) -> str | None:
        """The relation whose target it is."""
        return grammar.RELATIONS.get("".join(self.near_words[-1:]))

    @property
    def is_placed(self) -> bool:
        """Whether it says where something else is, or is done."""
        if self.whole and not self.whole.thing and self.whole.head.kind is not Kind.MEDIUM:
            return self.whole.is_placed
        return bool(self.relation or grammar.PLACING.intersection(self.near_words[-1:]))

    @property
    def near_words(self) -> list[str]:
        return since(",", self.joint)

    @property
    def is_tag(self) -> bool:
        """Whether it stands alone between commas, with no article."""
        return not self.near_words and self.phrase.quantity.form == "bare"


def since(mark: str, words: list[str]) -> list[str]:
    return words[len(words) - words[::-1].index(mark) :] if mark in words else words


def is_of(phrase: Phrase | None) -> bool:
    return phrase is not None and [token.text for token in phrase.lead] == ["of"]
