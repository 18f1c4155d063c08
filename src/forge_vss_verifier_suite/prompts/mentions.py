"""Decide for each noun phrase whether it puts something in the picture."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal

from . import grammar, nouns
from .lexicon import AGENTS, THINGS, Kind, Word, look_up
from .modifiers import attributes_of, is_name, own_colour, stands_out, subject_index
from .phrases import Phrase, Term
from .quantities import SOME
from .sketch import NONE, Standing, Thing
from .tokens import Token

Mood = Literal["stated", "hedged", "denied", "figurative"]

_SHOWING = nouns.words("include show add draw have has want contain containing depict put be is are any with")
_IMAGINING = nouns.words("dreaming dreams thinking thinks imagining about hidden invisible")
_VIEWING = nouns.words("seen viewed taken shot captured photographed painted")
_WITHIN = nouns.words("in inside within on at of from through into across along down up among to")
_SETTINGS = (Kind.LANDMARK, Kind.SCENERY, Kind.WORN, Kind.SUBSTANCE, Kind.DOUBTFUL)
_NEVER_SEEN = nouns.words("background backdrop foreground scene scenery distance horizon air")


@dataclass(eq=False)
class Mention:
    phrase: Phrase
    mood: Mood
    joint: list[str]
    """The words since the phrase before, or since the start of the sentence."""
    opens_sentence: bool
    head: Word
    thing: Thing | None = None
    tokens: list[Token] = field(default_factory=list)
    """Those that `thing` accounts for."""
    extras: list[Thing] = field(default_factory=list)
    """Things among its modifiers that may be meant as well."""

    @property
    def near_words(self) -> list[str]:
        return _since(",", self.joint)

    @property
    def is_tag(self) -> bool:
        """Whether it stands alone between commas, with no article."""
        return not self.near_words and self.phrase.quantity.form == "bare"


def _since(mark: str, words: list[str]) -> list[str]:
    return words[len(words) - words[::-1].index(mark) :] if mark in words else words


def _is_of(phrase: Phrase | None) -> bool:
    return phrase is not None and [token.text for token in phrase.lead] == ["of"]


def find_mentions(phrases: list[Phrase], tokens: list[Token]) -> list[Mention]:
    lettered = [token.written for token in tokens if token.written.isalpha() and len(token.written) > 3]
    # Capitals mark a name only where the writer does not use them everywhere.
    cased = any(word.islower() for word in lettered)
    mentions: list[Mention] = []
    for index, phrase in enumerate(phrases):
        lead = [token.text for token in phrase.lead]
        opens = index == 0 or "." in lead
        mention = Mention(phrase, "stated", _since(".", lead), opens, phrase.head)
        later = phrases[index + 1 : index + 9]
        mention.mood = _mood(mention, None if opens else mentions[-1], later)
        if not is_name(phrase, cased):
            _resolve(mention, mentions, later[0] if later else None)
        mentions.append(mention)
    return mentions


def _mood(mention: Mention, before: Mention | None, later: list[Phrase]) -> Mood:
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
        return "hedged" if words == ["as"] and after and after[0].endswith("s") else "figurative"
    if words[-1:] == ["from"] and (_VIEWING.intersection(words) or not before or not before.thing):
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


def _resolve(mention: Mention, earlier: list[Mention], following: Phrase | None) -> None:
    phrase, quantity = mention.phrase, mention.phrase.quantity
    index = subject_index(phrase.terms, _is_of(following))
    modifiers, term = phrase.terms[:index], phrase.terms[index]
    head = mention.head = term.word
    if mention.mood == "figurative" or len(head.text) > 60:
        return
    if _is_of(following) and (head.kind is Kind.MEDIUM or head.singular in nouns.GROUPS | nouns.PORTIONS):
        if not modifiers and quantity.form != "number":
            _use([*phrase.quantity_tokens, *term.tokens])
        return
    if (
        head.text in nouns.GATHERINGS
        and quantity.form == "article"
        and all(m.word.adjective for m in modifiers)
    ):
        head = mention.head = look_up("people")
    standing = _standing(mention, earlier, following)
    if mention.mood != "denied":
        mention.extras = [
            Thing(m.word.text, m.word.kind, SOME, "soft", distinct=False) for m in _loose(mention, modifiers)
        ]
    if standing is None:
        return
    colour = own_colour(modifiers, head)
    attributes = attributes_of(modifiers, colour)
    denied = mention.mood == "denied"
    if denied and (
        attributes or standing == "setting" or quantity.count.low > 1 or quantity.form == "definite"
    ):
        return  # "no ugly cats" leaves room for other cats.
    count = NONE if denied else quantity.count if index == len(phrase.terms) - 1 else SOME
    thing = mention.thing = Thing(head.text, head.kind, count, standing, colour, attributes)
    before = earlier[-1] if earlier and mention.joint == ["of"] else None
    if mention.mood == "hedged":
        thing.doubt = "The prompt leaves open whether it is there."
    elif quantity.form == "vague" and not denied:
        thing.doubt = f"'{quantity.text}' is not an exact number."
    elif before and before.head.singular in nouns.GROUPS and quantity.form != "number":
        thing.doubt = f"'{before.head.text} of' is not an exact number."
    mention.tokens = [*phrase.quantity_tokens, *(t for m in (*modifiers, term) for t in m.tokens)]


def _use(tokens: Iterable[Token]) -> None:
    for token in tokens:
        token.used = True


def _standing(mention: Mention, earlier: list[Mention], following: Phrase | None) -> Standing | None:
    head, phrase, form = mention.head, mention.phrase, mention.phrase.quantity.form
    counted = form == "number" and phrase.quantity.count.low > 1
    if head.singular in nouns.UNCOUNTED and mention.mood != "denied":
        cooked = nouns.COOKED.intersection(term.word.text for term in phrase.terms)
        if cooked or (form == "bare" and not head.plural and (earlier or head.kind is not Kind.ANIMAL)):
            return None
    if head.kind in THINGS:
        if phrase.possessive and following:
            if following.head.singular in ("face", "head") and mention.near_words != ["with"]:
                return "firm"
            owned = (
                following.head.kind in (Kind.PART, Kind.ABSTRACT, Kind.MEDIUM)
                or following.head.kind in AGENTS
            )
            return (
                "soft" if owned and following.head.text not in ("drawing", "illustration", "style") else None
            )
    elif head.singular in nouns.FRAMED:
        lead = following.lead if following and following.quantity.form != "bare" else []
        placed = lead and lead[-1].text in grammar.RELATIONS.keys() - {"in", "by"}
        if form == "bare" or not (placed or counted):
            return None
    elif head.kind in _SETTINGS or (head.unknown and head.text.isalpha()):
        outside = form == "article" and not _WITHIN.intersection(mention.near_words[-1:])
        if phrase.possessive or mention.mood == "hedged":
            return None
        is_subject = form in ("article", "vague", "number") and all(
            m.head.kind is Kind.MEDIUM for m in earlier
        )
        if is_subject and head.kind is Kind.WORN and mention.mood == "stated":
            return "firm"
        if is_subject and not counted and head.kind in (None, Kind.DOUBTFUL):
            return "soft"  # "a pikachu on a sofa" is not verified by the sofa.
        if not ((counted and head.text.endswith("s")) or (head.kind is Kind.LANDMARK and outside)):
            return "setting" if head.kind and head.singular not in _NEVER_SEEN else None
    else:
        return None
    if mention.mood == "denied":
        return "firm" if head.kind in AGENTS or head.detectable or not mention.is_tag else None
    return "soft" if mention.mood == "hedged" or _is_indirect(mention, earlier) else "firm"


def _is_indirect(mention: Mention, earlier: list[Mention]) -> bool:
    """Whether a good picture might show it in a way that no detector takes for the thing."""
    head, modifiers = mention.head, [term.word.text for term in mention.phrase.terms[:-1]]
    shown = [m.thing for m in earlier if m.thing and m.thing.standing == "firm" and not m.thing.absent]
    if head.kind in (*AGENTS, Kind.VEHICLE) and nouns.MODIFIERS_OF_LIKENESS.intersection(modifiers):
        return True
    if mention.phrase.head is not head and mention.phrase.head.singular in nouns.LIKENESSES:
        return True
    if earlier and mention.joint == ["of"]:
        whole = earlier[-1].head
        if whole.singular in nouns.LIKENESSES:
            return True
        if whole.kind is Kind.MEDIUM:
            return (
                any(m.thing for m in earlier)
                and not earlier[-1].opens_sentence
                and bool(earlier[-1].near_words)
            )
        if whole.singular in nouns.GROUPS | nouns.PORTIONS:
            return False
        return not (whole.kind is Kind.CONTAINER or (whole.kind is Kind.SCENERY and head.plural))
    if earlier and mention.joint == ["and"] and earlier[-1].joint == ["of"] and earlier[-1].thing:
        return earlier[-1].thing.standing == "soft" and earlier[-1].head.kind in THINGS
    if head.kind is Kind.PERSON and head.singular not in nouns.PLAIN_PEOPLE:
        # "a cat, astronaut" and "the cat is a chef" dress the cat up.
        role = mention.is_tag or mention.near_words[-1:] in (["is"], ["are"])
        return role and bool(shown)
    if head.singular in nouns.OF_MANY_SPECIES:
        return any(thing.kind is Kind.ANIMAL for thing in shown)
    # A tag or a topping: "dolly zoom", "a pizza with olives".
    detail = mention.is_tag or (
        mention.phrase.quantity.form == "bare" and mention.joint in (["with"], ["and"])
    )
    return detail and bool(shown) and not stands_out(head)


def _loose(mention: Mention, modifiers: list[Term]) -> list[Term]:
    """Modifiers that may be things in their own right, as in "cat sofa window" but not "cat food"."""
    head, bare = mention.head, mention.phrase.quantity.form == "bare"
    if head.kind in (Kind.PART, Kind.WORN) and head.singular not in ("face", "head", "window", "silhouette"):
        return []
    if head.singular in nouns.BELONGINGS or head.text == "style" or mention.phrase.possessive:
        return []
    loose = []
    for term, after in zip(modifiers, [*(m.word for m in modifiers[1:]), head], strict=False):
        word = term.word
        if not stands_out(word) or after.verb_form == "ed" or word.text in ("baby", "adult"):
            continue
        likeness = head.singular in nouns.LIKENESSES or head.kind in (Kind.ABSTRACT, Kind.PART, None)
        listed = (
            bare
            and word.singular == word.detector_class != head.detector_class
            and head.kind is not Kind.PERSON
        )
        if (word.kind in AGENTS and (likeness or listed)) or (
            likeness and word.singular == word.detector_class
        ):
            loose.append(term)
    return loose
