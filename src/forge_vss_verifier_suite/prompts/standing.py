"""How surely a good picture shows what a noun phrase names, from its kind and its place."""

from __future__ import annotations

from ..domain.vocabulary import NAMES
from . import grammar, nouns
from .lexicon import AGENTS, THINGS, Kind, Word, look_up
from .mentions import Mention, is_of
from .modifiers import own_colour, stands_out
from .phrases import Phrase
from .sketch import Standing

_WITHIN = nouns.words("in inside within on at of from through into across along down up among to")
_SETTINGS = (Kind.LANDMARK, Kind.SCENERY, Kind.WORN, Kind.SUBSTANCE, Kind.DOUBTFUL)
_BESIDE = ("left_of", "right_of", "beside", "above", "below", "under")
_NEVER_SEEN = nouns.words("background backdrop foreground scene distance horizon air")
_WEARING = nouns.words("wearing wears wear in with dressed donning sporting has")


def standing_of(mention: Mention, earlier: list[Mention], following: Phrase | None) -> Standing | None:
    head, phrase, form = mention.head, mention.phrase, mention.phrase.quantity.form
    if mention.mood == "denied":
        return _standing_if_absent(mention)
    if head.kind in THINGS:
        if _is_no_object(mention, earlier):
            return None
        if phrase.possessive and following:
            return _standing_of_owner(mention, following.head)
        return "soft" if mention.mood == "hedged" or _is_indirect(mention, earlier) else "firm"
    if phrase.possessive or mention.mood == "hedged" or not head.text[0].isalpha():
        return None
    if head.text in nouns.NUMBERED and following and not following.lead:
        return None  # "windows 95"
    if form == "number" and phrase.quantity.count.low > 1 and head.countable_as_is:
        usual = phrase.quantity.count.low in nouns.USUAL_PARTS.get(head.singular, ()) and earlier
        framed = head.kind is Kind.MEDIUM and head.singular in nouns.FRAMED | nouns.VIEWS
        if head.singular in nouns.DRAWN and not is_of(following):
            return None if [token.written for token in mention.after[:1]] == [":"] else "soft"
        return "firm" if framed or not (usual or head.kind in (Kind.ABSTRACT, Kind.MEDIUM)) else None
    first = not mention.is_placed and all(map(_shows_nothing, earlier))
    owned = bool(earlier) and earlier[-1].phrase.possessive and not mention.joint
    named = form != "bare" or mention.joint[-1:] == ["of"] or (owned and first)
    if head.singular in nouns.FRAMED:
        placed = following and following.quantity.form != "bare" and following.lead
        hangs = placed and following and following.lead[-1].text in grammar.RELATIONS.keys() - {"in", "by"}
        return "firm" if form != "bare" and (hangs or mention.relation in _BESIDE) else None
    if head.kind is Kind.WORN:
        worn = _WEARING.intersection(mention.near_words) or (earlier and earlier[-1].head.kind is Kind.WORN)
        wearer = any(m.head.kind in AGENTS for m in earlier) and (form != "article" or len(earlier) > 1)
        return "firm" if named and (first or not (worn or wearer)) else "setting"
    if head.kind is Kind.LANDMARK:
        inside = _WITHIN.intersection(mention.near_words[-1:]) and mention.joint != ["of"]
        return "firm" if (first or form in ("article", "definite")) and named and not inside else "setting"
    if head.kind in _SETTINGS and head.kind is not Kind.DOUBTFUL:
        alone = mention.is_tag and mention.after_words[:1] in ([], [","], ["."])
        material = head.kind is Kind.SUBSTANCE and (alone or head.singular in nouns.MATERIALS)
        return None if head.singular in _NEVER_SEEN or (material and form != "article") else "setting"
    if head.kind is Kind.PART:
        return "firm" if first and named and form != "definite" and not is_of(following) else None
    if head.kind is Kind.DOUBTFUL and _is_treated_as_a_thing(mention, earlier, following):
        return "firm"
    # "a pikachu on a sofa" is not verified by the sofa.
    doubtful = head.kind is Kind.DOUBTFUL or (head.unknown and head.text.replace("-", "").isalpha())
    return "soft" if doubtful and head.text.isascii() and first and named and form != "definite" else None


def _shows_nothing(mention: Mention) -> bool:
    return mention.head.kind in (Kind.MEDIUM, Kind.ABSTRACT) or mention.phrase.possessive


def _is_treated_as_a_thing(mention: Mention, earlier: list[Mention], following: Phrase | None) -> bool:
    """A "brush" is one where it has a colour or a place, or is listed with a thing."""
    if mention.phrase.quantity.form not in ("article", "definite", "number") or is_of(following):
        return False
    if own_colour(mention.phrase.terms[:-1], mention.head):
        return True
    before = bool(earlier) and earlier[-1].head.kind in THINGS and _joins_things(mention.joint)
    return before or bool(following and following.head.kind in THINGS and _joins_things(mention.after_words))


def _joins_things(words: list[str]) -> bool:
    relation = grammar.RELATIONS.get("".join(words[-1:]))
    return words in (["and"], [",", "and"]) or relation in (*_BESIDE, "on", "behind", "in_front_of")


def _standing_if_absent(mention: Mention) -> Standing | None:
    """ "No text" and "no blur" name nothing that a detector finds."""
    head = mention.head
    if head.kind in THINGS:
        return "firm"
    if head.singular in nouns.FRAMED and mention.near_words != ["no"]:
        return "soft"
    if head.singular in _NEVER_SEEN | nouns.MATERIALS | {"makeup"} or head.kind not in (
        *_SETTINGS,
        Kind.PART,
    ):
        return None
    if head.kind in (Kind.PART, Kind.DOUBTFUL):
        return None if mention.near_words == ["no"] else "soft"
    return "firm"


def _standing_of_owner(mention: Mention, owned: Word) -> Standing | None:
    """ "A cat's face" shows a cat, and "a cat's toy" need not."""
    if owned.kind is Kind.PART and mention.near_words != ["with"]:
        return "firm" if owned.singular in ("face", "head", "nose", "back") else "soft"
    if owned.kind is Kind.MEDIUM and mention.head.kind is Kind.PERSON:
        return None  # "a child's drawing"
    shown = owned.kind in (Kind.PART, Kind.ABSTRACT, Kind.MEDIUM) or owned.kind in AGENTS
    return "soft" if shown and owned.text != "style" else None


def _is_no_object(mention: Mention, earlier: list[Mention]) -> bool:
    """A noun with no article can be a dish, a game or part of a verb: "roast chicken", "stand guard"."""
    head, phrase = mention.head, mention.phrase
    mass = phrase.quantity.form == "bare" and not head.plural and mention.after_words != ["of"]
    if head.singular in nouns.ALSO_OF_THE_BODY and not nouns.MATERIALS & {t.word.text for t in phrase.terms}:
        return phrase.quantity.form != "article" and any(m.head.kind in AGENTS for m in earlier)
    if head.singular in nouns.UNCOUNTED:
        cooked = nouns.COOKED.intersection(term.word.text for term in phrase.terms)
        return bool(cooked or (mass and (earlier or head.kind is not Kind.ANIMAL)))
    after_verb = bool(earlier) and any(look_up(word).verb for word in mention.near_words[-1:])
    return mass and after_verb and head.verb > 0 and len(phrase.terms) == 1 and head.singular not in NAMES


def _is_indirect(mention: Mention, earlier: list[Mention]) -> bool:
    """Whether a good picture might not show it as a thing of its own."""
    head = mention.head
    shown = [m.thing for m in earlier if m.thing and m.thing.standing == "firm" and not m.thing.absent]
    if head.singular in nouns.FORMATS and not (shown or head.plural or mention.is_placed):
        return mention.after_words[:1] in (
            [],
            [","],
            ["."],
            ["of"],
            ["featuring"],
            ["showing"],
            ["depicting"],
        )
    written = mention.phrase.terms[-1].tokens[0].written
    named = written.istitle() and any(token.written.islower() for token in mention.phrase.lead[-1:])
    if (
        named
        and head.kind is Kind.OBJECT
        and not head.detectable
        and mention.phrase.quantity.form in ("bare", "definite")
    ):
        return len(mention.phrase.terms) == 1  # "a photo of Goldilocks", "along the Seine"
    if earlier and mention.joint == ["of"]:
        whole = earlier[-1].head
        if whole.kind is Kind.MEDIUM or whole.singular in nouns.LIKENESSES:
            return any(m.thing for m in earlier[:-1]) and bool(earlier[-1].near_words)
        return False
    if mention.phrase.head.singular in nouns.RENDITIONS and any(thing.kind in AGENTS for thing in shown):
        return True  # "a woman, baby face"
    if mention.phrase.head.singular == "logo" and mention.phrase.quantity.form == "article":
        return mention.phrase.terms[-2].tokens[0].written.istitle()  # "an Apple logo"
    listed = bool(earlier) and earlier[-1].joint in (["of"], ["with"]) and mention.joint == ["and"]
    if (
        listed
        and earlier[-1].thing
        and (
            mention.phrase.quantity.form == "bare"
            or (earlier[-1].whole and mention.phrase.quantity.form != "number")
        )
    ):
        return earlier[-1].thing.standing == "soft" and earlier[-1].head.kind in THINGS
    if head.kind is Kind.PERSON and head.singular not in nouns.PLAIN_PEOPLE:
        # "a cat, astronaut" and "the cat is a chef" dress the cat up.
        role = mention.is_tag or mention.near_words[-1:] in (["is"], ["are"])
        return role and any(thing.kind in AGENTS for thing in shown)
    if head.singular in nouns.CHESSMEN and any("chess" in m.head.text for m in earlier):
        return True
    if head.singular in nouns.OF_MANY_SPECIES:
        return any(thing.kind is Kind.ANIMAL for thing in shown)
    # A tag or a topping: "dolly zoom", "a pizza with olives".
    detail = mention.is_tag or (mention.phrase.quantity.form == "bare" and mention.joint == ["with"])
    return detail and bool(shown) and not stands_out(head)
