"""Whether a prompt states a noun phrase, leaves it open, denies it or only compares something to it."""

from __future__ import annotations

from . import grammar, nouns
from .lexicon import Kind
from .mentions import Mention, Mood
from .phrases import Phrase
from .sketch import NONE

_SHOWING = nouns.words("""
    include show add draw have has want contain containing depict put be is are any with wearing wear holding
    carrying use hold feature
""")
_IMAGINING = nouns.words("dreaming dreams thinking thinks imagining about hidden invisible")
_VIEWING = nouns.words("seen viewed taken shot captured photographed painted")
_DECORATED = nouns.words("printed embroidered engraved patterned painted emblazoned tattooed etched")


def mood_of(mention: Mention, before: Mention | None, later: list[Phrase]) -> Mood:
    words, bare = mention.near_words, mention.phrase.quantity.form in ("bare", "vague")
    after = [token.text for token in later[0].lead] if later else []
    if mention.phrase.quantity.count == NONE:
        return "denied"
    if denial := [i for i, word in enumerate(words) if word in grammar.NEGATIONS or word in grammar.ABSENCES]:
        rest = words[denial[-1] + 1 :]
        if all(word in _SHOWING for word in rest):
            return "denied"
        if not {"but", "and", "while", "only", "just"}.intersection(rest):
            return "hedged" if rest[-1] in grammar.RELATIONS else "figurative"
    if words and words[-1] in grammar.COMPARISONS:
        if words[-1] == "for" and mention.head.kind is Kind.ANIMAL:
            return "hedged"
        # "as a dog watches" starts a clause.
        if words[-1] == "as" and mention.phrase.quantity.form == "number" and mention.head.countable_as_is:
            return "stated"
        return "hedged" if words == ["as"] and after and after[0].endswith("s") else "figurative"
    if words[-1:] == ["with"] and _DECORATED.intersection(words[-2:]):
        return "hedged"
    viewed = not before or before.head.kind in (Kind.MEDIUM, Kind.ABSTRACT, None)
    if words[-1:] == ["from"] and (viewed or _VIEWING.intersection(words)):
        return "figurative"
    if words[-1:] == ["by"] and (
        _VIEWING.intersection(words) or (before and before.head.kind is Kind.MEDIUM)
    ):
        return "figurative"
    if words[-2:] == ["drawn", "by"] and mention.head.kind is Kind.PERSON:
        return "figurative"
    if before and before.mood in ("denied", "figurative"):
        if before.mood == "figurative" and mention.joint in (["and"], ["or"], ["of"]):
            return "figurative" if bare or mention.joint == ["or"] else "hedged"
        if before.mood == "denied" and (mood := _after_denial(mention, before, later, bare)):
            return mood
    hedged = grammar.HEDGES.intersection(words) or _IMAGINING.intersection(words)
    if hedged or words[-1:] == ["or"] or after in (["or"], [",", "or"]):
        return "hedged"
    if before and before.mood == "hedged" and words and "," not in mention.joint and not before.thing:
        return "hedged"
    return "stated"


def _after_denial(mention: Mention, before: Mention, later: list[Phrase], bare: bool) -> Mood | None:
    """How far "no" reaches: "no cats, dogs or birds", but "no text, cat on a sofa"."""
    if mention.joint in (["or"], [",", "or"]) or (mention.joint in (["and"], ["of"]) and bare):
        return "denied"
    if mention.joint == [","] and bare:
        ending = next((words for p in later if (words := [t.text for t in p.lead]) != [","]), [])
        if ending in (["or"], [",", "or"]):
            return "denied"
        if ending in (["and"], [",", "and"]) and before.head.plural and mention.head.plural:
            return "figurative"
    return None
