"""The default parser: a word list and rules, with no model."""

from __future__ import annotations

from dataclasses import replace
from itertools import groupby

from ..domain.vocabulary import NARROWER
from . import grammar, nouns
from .lexicon import Kind, colour_of, look_up
from .links import find_links
from .markup import strip_markup
from .mentions import Mention, find_mentions
from .phrases import split_phrases
from .sketch import Sketch, Thing
from .tokens import Token, tokenize

_FILLERS = grammar.ARTICLES | grammar.DEFINITE | grammar.AUXILIARIES - grammar.NEGATIONS
_FILLERS |= nouns.words(
    "of and with there it they please me create generate draw make show showing featuring"
)
_ANYWHERE = nouns.words("in on at around anywhere nearby")


def sketch_prompt(prompt: str) -> Sketch:
    plain = strip_markup(prompt)
    tokens = tokenize(". no ".join([plain.text, *plain.unwanted]))
    if _is_foreign(tokens):
        return Sketch(leftovers=[" ".join(prompt.split())])
    phrases, tail = split_phrases(tokens)
    mentions = find_mentions(phrases, tokens)
    _drop_local_absences(mentions, tail)
    _join_repeats(mentions)
    _read_predicates(mentions, tail)
    _open_counts(mentions, tokens)
    links = find_links(mentions, tail)
    linked = {thing for link in links for thing in (link.subject, link.target)}
    _choose_subject(mentions)
    things: list[Thing] = []
    for mention in mentions:
        thing = mention.thing
        if thing and (thing.standing != "setting" or thing in linked):
            denial = (
                mention.phrase.lead[-len(mention.near_words) :] if thing.absent and mention.near_words else []
            )
            for token in (*mention.tokens, *denial[-1:]):
                token.used = True
            things.append(thing)
        things += mention.extras
    return Sketch(list(dict.fromkeys(things)), links, [*_leftovers(tokens), *plain.removed])


def is_english(prompt: str) -> bool:
    tokens = tokenize(prompt)
    letters = [character for character in prompt if character.isalpha()]
    return 2 * sum(letter.isascii() for letter in letters) > len(letters) and not _is_foreign(tokens)


def _is_foreign(tokens: list[Token]) -> bool:
    foreign = sum(token.text in grammar.FOREIGN for token in tokens)
    english = sum(token.text in grammar.FUNCTION_WORDS or token.text in ("a", "the") for token in tokens)
    return foreign >= max(2, english + 1, len(tokens) / 8)


def _after(mentions: list[Mention], tail: list[Token]) -> list[list[Token]]:
    return [*(mention.phrase.lead for mention in mentions[1:]), tail][: len(mentions)]


def _drop_local_absences(mentions: list[Mention], tail: list[Token]) -> None:
    """ "No cat on the sofa" and "no people smiling" allow for others elsewhere."""
    for index, (mention, after) in enumerate(zip(mentions, _after(mentions, tail), strict=True)):
        if mention.thing and mention.thing.absent and after:
            first = after[0].text
            place = mentions[index + 1].head if index + 1 < len(mentions) and len(after) == 1 else None
            whole = place is None or place.kind is Kind.MEDIUM or place.text in ("sight", "scene", "frame")
            ended = first in (",", ".", "or", "and", "nor", "but", "just", "visible", "present", "please")
            if first in _ANYWHERE and place and not whole and place.kind is Kind.SCENERY:
                mention.thing.standing = "soft"
            elif not (ended or (first in _ANYWHERE and whole)):
                mention.thing = None


def _join_repeats(mentions: list[Mention]) -> None:
    """ "The cat" is the cat named before. "A cat" in a later tag or sentence may be."""
    seen: list[Thing] = []
    in_clause: list[Thing] = []
    for mention in mentions:
        if mention.opens_sentence or ("," in mention.joint and mention.near_words != ["and"]):
            in_clause = []
        thing, quantity = mention.thing, mention.phrase.quantity
        if thing is None or thing.absent:
            continue
        same = [t for t in seen if t.label.noun == thing.label.noun and thing.colour in (None, t.colour)]
        another = quantity.text == "another" or {"other", "second", "third", "more"} & {*thing.attributes}
        if same and quantity.form in ("definite", "bare") and not another:
            earlier = same[-1]
            earlier.attributes += [a for a in thing.attributes if a not in earlier.attributes]
            if earlier.standing != "firm" and thing.standing == "firm" and quantity.form == "bare":
                earlier.standing = "firm"
            mention.thing = earlier
            continue
        renamed = quantity.form == "definite" or (not mention.near_words and quantity.text in ("", "1"))
        if renamed and not another and (twins := [t for t in seen if _is_other_name(thing, t)]):
            twins[-1].attributes += [*thing.attributes, thing.label.text]
            mention.thing = twins[-1]
            continue
        listed = mention.near_words[-1:] not in (["is"], ["are"]) and any(t in in_clause for t in same)
        thing.distinct = not same or listed or quantity.text == "another"
        seen.append(thing)
        in_clause.append(thing)


def _is_other_name(thing: Thing, earlier: Thing) -> bool:
    """The one subject of "1girl, beautiful woman" and of "a kitten, cat"."""
    if earlier.standing != "firm" or look_up(thing.name).plural:
        return False
    pair = {thing.label.noun, earlier.label.noun}
    if len(pair) == 2 and (pair <= nouns.WOMEN or pair <= nouns.MEN):
        return True
    return NARROWER.get(earlier.label.noun) == thing.label.noun


def _read_predicates(mentions: list[Mention], tail: list[Token]) -> None:
    """ "The car is red." """
    for mention, after in zip(mentions, _after(mentions, tail), strict=True):
        texts = [token.text for token in after] + ["."]
        thing = mention.thing
        if thing and not thing.colour and thing.kind is not Kind.PERSON and not mention.near_words:
            ended = after is tail or len(after) > 2
            if texts[0] in ("is", "are") and colour_of(texts[1]) and texts[2] in (",", ".") and ended:
                thing.colour, after[1].used = colour_of(texts[1]), True


def _open_counts(mentions: list[Mention], tokens: list[Token]) -> None:
    """Lift the upper bound of a number that does not count everything of its kind in the picture."""
    words = {look_up(token.text).singular for token in tokens} | {token.text for token in tokens}
    repeated, crowded = (
        bool(words & nouns.MANY_VIEWS),
        bool(words & (nouns.CROWDS | {"others", "crowded", "busy"})),
    )
    several = False
    for mention in mentions:
        thing = mention.thing
        several &= not mention.opens_sentence or mention.phrase.quantity.text == "each"
        if thing is None or thing.absent:
            continue
        # "two tables with three chairs each"
        shared = several and (mention.near_words[-1:] == ["with"] or bool(words & {"each", "every", "per"}))
        if repeated or shared or (crowded and thing.kind is Kind.PERSON and "of" not in mention.joint):
            thing.count = replace(thing.count, high=None)
        several |= mention.head.plural and thing.standing != "setting"


def _choose_subject(mentions: list[Mention]) -> None:
    """A prompt that names no plain thing is about its first noun: "a waterfall", "a red dress"."""
    things = [mention.thing for mention in mentions if mention.thing]
    first = next((m for m in mentions if m.head.kind is not Kind.MEDIUM), None)
    only_settings = all(thing.standing == "setting" for thing in things)
    if only_settings and first and first.thing and first.near_words in ([], ["of"]):
        solid = first.head.kind is Kind.LANDMARK and first.phrase.quantity.form != "bare"
        first.thing.standing = "firm" if solid else "soft"


def _leftovers(tokens: list[Token]) -> list[str]:
    found = []
    for spent, group in groupby(tokens, key=lambda token: token.used or token.text in (",", ".")):
        run = list(group)
        while run and run[0].text in _FILLERS:
            del run[0]
        while run and run[-1].text in _FILLERS:
            del run[-1]
        if run and not spent:
            found.append(" ".join(token.written for token in run))
    return found
