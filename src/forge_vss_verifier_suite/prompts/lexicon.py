"""What the parser knows about a word: its parts of speech and, for a noun, the kind of thing it names.

The word list is derived from WordNet 3.0 (Princeton University; see lexicon.LICENSE).
"""

from __future__ import annotations

import gzip
from bisect import bisect_left
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cache, lru_cache
from pathlib import Path

import inflection

from ..domain.labels import Label
from ..domain.vocabulary import AWKWARD_PLURALS, COCO_CLASSES, NAMES, NARROWER
from . import nouns
from .kinds import KINDS

LEXICON_FILE = Path(__file__).with_name("lexicon.tsv.gz")


class Kind(StrEnum):
    PERSON = "person"
    ANIMAL = "animal"
    CREATURE = "creature"
    OBJECT = "object"
    CONTAINER = "container"
    VEHICLE = "vehicle"
    LAMP = "lamp"
    DOUBTFUL = "doubtful"
    """As often an idea as an object: "block", "figure"."""
    WORN = "worn"
    PART = "part"
    LANDMARK = "landmark"
    """A building or a tree: one thing from outside, and a setting from within."""
    SCENERY = "scenery"
    SUBSTANCE = "substance"
    MEDIUM = "medium"
    """A word for the picture itself: "photo", "render"."""
    ABSTRACT = "abstract"


AGENTS = frozenset({Kind.PERSON, Kind.ANIMAL, Kind.CREATURE})
THINGS = AGENTS | {Kind.OBJECT, Kind.CONTAINER, Kind.VEHICLE, Kind.LAMP}
"""Kinds that a picture either shows or does not."""

_CORRECTED = {word: Kind(kind) for kind, words in KINDS.items() for word in words}


@dataclass(frozen=True)
class Word:
    """A word or compound. The four numbers say how often it is used as each part of speech."""

    text: str
    singular: str
    kind: Kind | None
    noun: int
    verb: int
    adjective: int
    adverb: int
    verb_form: str
    """Empty for a verb's base form, else `s`, `ing` or `ed`."""
    first_name: bool
    mostly_verb: bool
    """In general English, whatever it is in prompts: "watches", "launch"."""

    @property
    def plural(self) -> bool:
        unlisted = self.unknown and self.text.endswith("s") and not self.text.endswith(("ss", "us", "is"))
        return self.singular != self.text or self.text in nouns.PLURALS or unlisted

    @property
    def countable_as_is(self) -> bool:
        """Whether a number above one can stand before this form: "two cats", "two sheep", "two scissors"."""
        last = self.text.rpartition(" ")[2]
        return self.plural or last in nouns.UNCHANGED_IN_PLURAL or last in nouns.SOLD_IN_PAIRS

    @property
    def unknown(self) -> bool:
        return not (self.noun or self.verb or self.adjective or self.adverb)

    @property
    def mostly_noun(self) -> bool:
        return self.noun > 0 and self.noun >= max(self.verb, self.adjective, self.adverb)

    @property
    def detectable(self) -> bool:
        """Whether the default detector has a class for it."""
        return self.kind in THINGS and self.singular in NAMES

    @property
    def detector_class(self) -> str | None:
        noun = NAMES.get(self.singular, self.singular)
        return noun if noun in COCO_CLASSES else NARROWER.get(noun)


@dataclass(frozen=True)
class _Row:
    kind: Kind | None = None
    uses: dict[str, int] = field(default_factory=dict)
    first_name: bool = False
    mostly_verb: bool = False


@cache
def _lines() -> list[str]:
    return gzip.decompress(LEXICON_FILE.read_bytes()).decode().splitlines()


def _row(word: str) -> _Row:
    lines, key = _lines(), word + "\t"
    index = bisect_left(lines, key)
    found = index < len(lines) and lines[index].startswith(key)
    _, listed, counts, name = lines[index].split("\t") if found else (word, "", "", "")
    uses = {count[0]: int(count[1:]) for count in counts.split()}
    kind = Kind(listed) if listed else None
    mostly_verb = uses.get("v", 0) > uses.get("n", 0)
    if word in _CORRECTED:
        kind = _CORRECTED[word]
    elif word in NAMES:
        noun = NARROWER.get(NAMES[word], NAMES[word])
        kind = _CORRECTED.get(noun) or (kind if kind in THINGS - AGENTS else Kind.OBJECT)
    else:
        # The dictionary knows a "hopeful" as a person and a "swift" as a bird.
        rivals = [uses.get("a", 0), uses.get("r", 0), uses.get("v", 0) * (kind is Kind.PERSON)]
        doubtful = kind in THINGS and max(rivals) >= uses.get("n", 0)
        return _Row(Kind.DOUBTFUL if doubtful else kind, uses, bool(name), mostly_verb)
    describes = kind in (Kind.ABSTRACT, Kind.DOUBTFUL) and "a" in uses
    as_noun = uses.get("n", 1) if describes else max(uses.values(), default=1)
    return _Row(kind, uses | {"n": as_noun}, mostly_verb=mostly_verb)


def _singular(word: str) -> str:
    if AWKWARD_PLURALS.get(word, word) != word:
        return AWKWARD_PLURALS[word]
    if word in nouns.PLURALS or (word in _CORRECTED and word.endswith("s")):
        return word
    if NAMES.get(word) == word or word.endswith("ss") or (_row(word).first_name and word[:-1] not in NAMES):
        return word
    guesses = [inflection.singularize(word)]
    if word.endswith("s"):
        sibilant = word.endswith(("ses", "xes", "zes", "ches", "shes", "oes"))
        guesses = [word[:-1], *guesses, *[word[:-2]] * sibilant]
    elif not word.endswith(("men", "ren", "people", "ice", "i", "oxen")):
        guesses = []
    known = [guess for guess in guesses if _row(guess).kind]
    best = max(known, key=lambda guess: _row(guess).uses.get("n", 0), default=word)
    # "gas" and "lens" only look plural.
    return best if _row(best).uses.get("n", 0) >= _row(word).uses.get("n", 0) or best in NAMES else word


def _verb(word: str) -> tuple[int, str]:
    if uses := _row(word).uses.get("p"):
        return (uses, "ed") if word not in NAMES and word not in _CORRECTED else (0, "")
    for form in ("ing", "ed", "s"):
        stem = word.removesuffix(form)
        if stem != word and len(stem) > 1 and not word.endswith("ss"):
            bases = [stem, stem[:-2] + "y" if stem.endswith("ie") else stem.removesuffix("e")]
            if form != "s":
                bases = [
                    stem,
                    stem + "e",
                    stem[:-1] if stem[-1] == stem[-2] else stem[:-1] + "y",
                    stem[0] + "ie",
                ]
                bases = bases if stem[1:] == "y" else bases[:3]
            if uses := max(_row(base).uses.get("v", 0) for base in bases):
                return uses, form
    return _row(word).uses.get("v", 0), ""


@lru_cache(maxsize=4096)
def look_up(text: str) -> Word:
    """Describe a lower-case word or compound, in any inflection."""
    singular = _singular(text)
    own, noun = _row(text), _row(singular)
    verb, form = _verb(text)
    return Word(
        text,
        singular,
        noun.kind,
        noun.uses.get("n", 0) if noun.kind else 0,
        verb,
        own.uses.get("a", 0),
        own.uses.get("r", 0),
        form,
        own.first_name,
        noun.mostly_verb if noun.kind and (not form or singular != text) else verb > noun.uses.get("n", 0),
    )


@lru_cache(maxsize=4096)
def colour_of(word: str) -> str | None:
    """The basic colour that a word names, as the verifiers spell it."""
    return Label.from_text(f"{word} thing").colour if word.isalpha() and len(word) < 10 else None
