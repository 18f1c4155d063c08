"""What the words inside one noun phrase say: a name, the thing shown, its colour and its attributes."""

from __future__ import annotations

from . import nouns
from .lexicon import THINGS, Kind, Word, colour_of
from .phrases import Phrase, Term

_SHADES = nouns.words("colored coloured color colour")
_NAMED_AFTER = (Kind.LANDMARK, Kind.SCENERY, Kind.VEHICLE, Kind.MEDIUM)


def is_name(phrase: Phrase, cased: bool) -> bool:
    """Of a person, a brand or a title. The Eiffel Tower is still a tower, and a White Tiger a tiger."""
    if is_personal_name(phrase):
        return True
    head = phrase.head
    if phrase.quantity.form not in ("bare", "definite") or head.kind in (*THINGS, *_NAMED_AFTER):
        return False
    written = [token.written for term in phrase.terms[-2:] for token in term.tokens]
    return cased and len(written) > 1 and all(word.istitle() for word in written)


def is_personal_name(phrase: Phrase) -> bool:
    """ "James Gurney" and "beatrix potter", but not "ragdoll cat"."""
    head, terms = phrase.head, phrase.terms
    if len(terms) < 2 or phrase.quantity.form == "number" or (head.plural and head.kind in THINGS):
        return False
    if head.kind is Kind.MEDIUM or (head.detector_class and head.singular not in nouns.ALSO_SURNAMES):
        return False
    given, capital = terms[-2].word, terms[-1].tokens[0].written[0].isupper()
    if given.text in nouns.GIVEN_NAMES:
        return phrase.quantity.form == "bare" or capital
    unlisted = (given.first_name and given.kind is None) or (given.unknown and head.kind is Kind.PERSON)
    return (
        phrase.quantity.form == "bare" and unlisted and given.text.isalpha() and head.kind not in _NAMED_AFTER
    )


def subject_index(terms: list[Term], followed_by_of: bool) -> int:
    """Which term names what is shown: the cat of "cat portrait" and of "cat astronaut"."""
    last = len(terms) - 1
    head = terms[last].word
    pictured = head.kind is Kind.MEDIUM or head.singular in nouns.RENDITIONS
    if pictured and not followed_by_of and head.singular not in nouns.MOTIFS:
        start = max((i + 1 for i, term in enumerate(terms) if term.word.text.endswith("style")), default=0)
        places = (Kind.SCENERY,) if head.singular in ("scene", "interior", "view") else ()
        shown = [i for i in range(start, last) if _is_pictured(terms[i].word) or terms[i].word.kind in places]
        return shown[-1] if shown else last
    if last and head.singular in nouns.GATHERINGS and stands_out(terms[last - 1].word):
        return last - 1
    if head.kind is not Kind.PERSON or head.singular in nouns.PLAIN_PEOPLE | nouns.KEEPERS:
        return last
    index = last
    while index and terms[index].word.kind is Kind.PERSON:
        index -= 1
    wearer = terms[index].word
    return index if wearer.kind in (Kind.ANIMAL, Kind.CREATURE) and stands_out(wearer) else last


def _is_pictured(word: Word) -> bool:
    """The subject of "a lighthouse painting", which the street of "street photography" is not."""
    solid = word.kind in (*THINGS, Kind.LANDMARK) and word.mostly_noun and not word.adjective
    return (stands_out(word) or solid or word.text in nouns.VISTAS) and word.text not in nouns.TOOLS_OF_ART


def stands_out(word: Word) -> bool:
    noun = word.mostly_noun and not colour_of(word.text) and word.text != "remote"
    return noun and (word.detectable or word.kind in (Kind.ANIMAL, Kind.CREATURE))


def own_colour(modifiers: list[Term], head: Word) -> str | None:
    """The thing's own colour: not that of "a blue eyed cat", "a black and white dog" or "a white man"."""
    places = [i for i, term in enumerate(modifiers) if colour_of(term.word.text)]
    if len(places) != 1 or head.kind is Kind.PERSON:
        return None
    before, between = modifiers[: places[0]], [term.word for term in modifiers[places[0] + 1 :]]
    if before and before[-1].word.text in ("and", "or", "not"):
        return None
    return (
        None
        if any(_takes_colour(word, head) for word in between)
        else colour_of(modifiers[places[0]].word.text)
    )


def _takes_colour(word: Word, head: Word) -> bool:
    """Whether a colour before this modifier may be its own: "green apple tree", not "red pickup truck"."""
    if word.text in _SHADES or word.text in nouns.MATERIALS or word.text in nouns.PURPOSES:
        return False
    if word.text.endswith("ed"):
        return word.text not in nouns.FINISHES
    coloured = word.kind in (Kind.PART, Kind.SUBSTANCE, Kind.ANIMAL, Kind.MEDIUM)
    coloured |= (word.kind is Kind.OBJECT and not head.detectable) or (word.unknown and "-" not in word.text)
    describes = word.adjective > word.noun or word.verb_form == "ing" or word.text == ","
    return word.text in ("and", "or") or (coloured and not describes)


def attributes_of(modifiers: list[Term], colour: str | None) -> list[str]:
    """The modifiers as written. A measure such as "3 year old" stays in one piece."""
    found: list[str] = []
    for term in modifiers:
        text = " ".join(token.written for token in term.tokens).lower()
        if colour and (colour_of(text) or text in _SHADES):
            continue
        last = found[-1].rpartition(" ")[2] if found else ""
        if found and (
            text in ("and", "or", "old") or last in ("and", "or", "very") or term.word.singular in nouns.UNITS
        ):
            found[-1] += f" {text}"
        elif text != ",":
            found.append(text)
    return found
