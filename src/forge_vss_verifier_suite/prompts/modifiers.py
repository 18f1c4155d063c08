"""What the words inside one noun phrase say: a name, the thing shown, its colour and its attributes."""

from __future__ import annotations

from . import nouns
from .lexicon import Kind, Word, colour_of
from .phrases import Phrase, Term

_SHADES = nouns.words("colored coloured color colour")


def is_name(phrase: Phrase, cased: bool) -> bool:
    if phrase.quantity.form not in ("bare", "definite") or (
        phrase.head.detector_class and not _surname(phrase)
    ):
        return False
    written = [token.written for term in phrase.terms[-2:] for token in term.tokens]
    capitals = cased and len(written) > 1 and all(word.istitle() for word in written)
    return _surname(phrase) or (capitals and phrase.head.kind is not Kind.ANIMAL)


def _surname(phrase: Phrase) -> bool:
    """ "James Gurney" and "beatrix potter", but not "ragdoll cat"."""
    plain = phrase.head.detector_class and phrase.head.singular not in (
        "baker",
        "bird",
        "crow",
        "hawk",
        "lamb",
    )
    given = any(term.word.first_name and term.word.kind is None for term in phrase.terms[:-1])
    given |= len(phrase.terms) == 2 and phrase.terms[0].word.unknown and phrase.head.kind is Kind.PERSON
    return phrase.quantity.form == "bare" and given and not plain


def subject_index(terms: list[Term], followed_by_of: bool) -> int:
    """Which term names what is shown: the cat of "cat portrait" and of "cat astronaut"."""
    last = len(terms) - 1
    head = terms[last].word
    if head.kind is Kind.MEDIUM and not followed_by_of and "style" not in (term.word.text for term in terms):
        shown = [i for i, term in enumerate(terms) if stands_out(term.word) and term.word.text != "phone"]
        return shown[-1] if shown else last
    wearer = terms[last - 1].word
    if (
        last
        and head.kind is Kind.PERSON
        and wearer.kind in (Kind.ANIMAL, Kind.CREATURE)
        and stands_out(wearer)
    ):
        keeper = head.singular in nouns.PLAIN_PEOPLE or head.singular.endswith(("er", "or"))
        return last if keeper else last - 1
    return last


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
    plain = all(
        word.text in _SHADES or (word.adjective > word.noun and not word.text.endswith("ed"))
        for word in between
    )
    return colour_of(modifiers[places[0]].word.text) if plain else None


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
