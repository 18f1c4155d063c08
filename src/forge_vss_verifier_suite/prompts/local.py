"""The default parser: a word list and rules, with no model."""

from __future__ import annotations

from itertools import groupby

from ..domain.assertions import MAX_ASSERTIONS
from . import grammar, nouns
from .importance import choose_links, choose_things
from .lexicon import Kind, colour_of
from .links import find_links
from .markup import strip_markup
from .mentions import Mention
from .phrases import split_phrases
from .repeats import settle_counts
from .sketch import Sketch, Thing
from .things import find_mentions
from .tokens import Token, tokenize

BRIEF_PHRASES = 7
"""A prompt with no more noun phrases than this, style tags apart, is a caption and not a description."""

_FILLERS = grammar.ARTICLES | grammar.DEFINITE | grammar.AUXILIARIES - grammar.NEGATIONS
_FILLERS |= nouns.words(
    "of and with there it they please me create generate draw make show showing featuring"
)
_STRAY = grammar.PREPOSITIONS | grammar.PRONOUNS
"""These say nothing without the words around them."""


def sketch_prompt(prompt: str) -> Sketch:
    plain = strip_markup(prompt)
    tokens = tokenize(". no ".join([plain.text, *plain.unwanted]))
    if _is_foreign(tokens):
        return Sketch(leftovers=[" ".join(prompt.split())])
    mentions = _within_limit(find_mentions(*split_phrases(tokens), tokens))
    brief = (
        sum(bool(m.thing and not m.thing.absent) or not (m.is_tag or m.thing) for m in mentions)
        <= BRIEF_PHRASES
    )
    _read_predicates(mentions)
    settle_counts(mentions, tokens, brief)
    choose_things(mentions, brief)
    links = find_links(mentions)
    choose_links(links, brief)
    things: list[Thing] = []
    for mention in mentions:
        if mention.thing:
            denial = mention.phrase.lead[-1:] if mention.thing.absent and mention.near_words else []
            for token in (*mention.tokens, *denial):
                token.used = True
        things += mention.things
    return Sketch(list(dict.fromkeys(things)), links, [*_leftovers(tokens), *plain.removed])


def is_english(prompt: str) -> bool:
    tokens = tokenize(prompt)
    letters = [character for character in prompt if character.isalpha()]
    return 2 * sum(letter.isascii() for letter in letters) > len(letters) and not _is_foreign(tokens)


def _is_foreign(tokens: list[Token]) -> bool:
    foreign = sum(token.text in grammar.FOREIGN for token in tokens)
    english = sum(token.text in grammar.FUNCTION_WORDS or token.text in ("a", "the") for token in tokens)
    return foreign >= max(2, english + 1, len(tokens) / 8)


def _within_limit(mentions: list[Mention]) -> list[Mention]:
    """Past the limit only numbers and absences are read. Other things there would be advisory anyway."""
    stated = [m for m in mentions if m.thing and m.thing.count.high is not None]
    if len(stated) > MAX_ASSERTIONS // 2:
        raise ValueError(
            f"prompt: it counts more than the {MAX_ASSERTIONS // 2} things that one call can check"
        )
    return list(dict.fromkeys([*mentions[:MAX_ASSERTIONS], *stated]))


def _read_predicates(mentions: list[Mention]) -> None:
    """ "The car is red", "an apple that is green"."""
    for mention in mentions:
        after, thing = mention.after, mention.thing
        start = int(mention.after_words[:1] in (["that"], ["which"]))
        verb, colour, end = [*mention.after_words, ".", ".", "."][start : start + 3]
        subject = start or mention.near_words in ([], ["and"], ["while"], ["but"])
        ended = end in (",", ".", "and", "while", "but") and (mention.is_last or len(after) > start + 2)
        mixed = any(map(colour_of, mention.after_words[start + 2 : start + 5]))
        coloured = verb in ("is", "are") and colour_of(colour) and ended and not mixed
        if thing and subject and coloured and not thing.colour and thing.kind is not Kind.PERSON:
            thing.colour, after[start + 1].used = colour_of(colour), True


def _leftovers(tokens: list[Token]) -> list[str]:
    found = []
    for spent, group in groupby(tokens, key=lambda token: token.used or token.text in (",", ".")):
        run = list(group)
        telling = [i for i, token in enumerate(run) if token.text not in _FILLERS]
        stray = all(run[i].text in grammar.RELATIONS or run[i].text in _STRAY for i in telling)
        if not (stray or spent):
            found.append(" ".join(token.written for token in run[telling[0] : telling[-1] + 1]))
    return found
