"""A caller's words for a thing, reduced to a singular noun and an optional colour."""

from __future__ import annotations

import re
import unicodedata
from dataclasses import dataclass, field

import inflection

from .vocabulary import NAMES

COLOURS = ("red", "orange", "yellow", "green", "blue", "purple", "pink", "brown", "black", "white", "grey")
MAX_LABEL_LENGTH = 100

_COLOUR_WORDS = {colour: colour for colour in COLOURS} | {"gray": "grey", "violet": "purple"}
_KNOWN_FORMS = {inflection.pluralize(word): noun for word, noun in NAMES.items()} | NAMES


@dataclass(frozen=True)
class Label:
    noun: str
    colour: str | None
    text: str = field(compare=False)
    """As the caller spelt it."""

    @classmethod
    def from_text(cls, text: str) -> Label:
        """Case, underscores, a leading article, plurals and common synonyms make no difference."""
        words = re.findall(r"[^\W_]+(?:'s)?", unicodedata.normalize("NFKC", text).casefold())
        if not words or len(text) > MAX_LABEL_LENGTH:
            raise ValueError(f"a label is a word or phrase of at most {MAX_LABEL_LENGTH} characters")
        if len(words) > 1 and words[0] in ("a", "an", "the"):
            del words[0]
        colour = _COLOUR_WORDS.get(words[0]) if len(words) > 1 else None
        return cls(_singular(" ".join(words[1:] if colour else words)), colour, text)


def _singular(phrase: str) -> str:
    if phrase in _KNOWN_FORMS:
        return _KNOWN_FORMS[phrase]
    head, of, rest = phrase.partition(" of ")
    # The inflector takes any final "a" or "us" for a plural ending: pasta, cactus.
    if not head.endswith(("a", "us", "ss")):
        head = inflection.singularize(head)
    singular = head + of + rest
    return NAMES.get(singular, singular)
