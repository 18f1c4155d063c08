"""A caller's words for a thing, reduced to a singular noun and an optional colour."""

from __future__ import annotations

import re
import unicodedata
from dataclasses import dataclass, field

import inflection

from .vocabulary import AWKWARD_PLURALS, COLOURFUL_NAMES, NAMES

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
        name = _singular(words)
        if len(words) > 1 and words[0] in _COLOUR_WORDS and name not in COLOURFUL_NAMES:
            return cls(_singular(words[1:]), _COLOUR_WORDS[words[0]], text)
        return cls(name, None, text)


def _singular(words: list[str]) -> str:
    if (phrase := " ".join(words)) in _KNOWN_FORMS:
        return _KNOWN_FORMS[phrase]
    at = words.index("of", 1) - 1 if "of" in words[1:] else len(words) - 1
    head = words[at]
    # The inflector takes these endings for plurals: pasta, cactus, iris.
    if head in AWKWARD_PLURALS or not head.endswith(("a", "us", "ss", "is")):
        head = AWKWARD_PLURALS.get(head) or inflection.singularize(head)
    singular = " ".join([*words[:at], head, *words[at + 1 :]])
    return NAMES.get(singular, singular)
