"""Work out which mentions are one thing, and what a stated number then counts."""

from __future__ import annotations

from dataclasses import replace
from itertools import pairwise, takewhile

from ..domain.assertions import CountRange
from ..domain.vocabulary import NARROWER
from . import nouns
from .lexicon import AGENTS, Kind, look_up
from .mentions import Mention
from .quantities import SOME
from .sketch import ONE, Thing
from .tokens import Token

_FURTHER = nouns.words("other second third more additional")
_OPENING = nouns.words(", . and while but as whereas")
_CONTRAST = nouns.words("other others another while whereas rest 1")
_HAVING = nouns.words("with without has have having wearing holding carrying lacking")
_EACH = nouns.words("each every per apiece")


def settle_counts(mentions: list[Mention], tokens: list[Token], brief: bool) -> None:
    _join_repeats(mentions, brief)
    _add_unnamed(mentions)
    _share_out(mentions)
    _open_counts(mentions, tokens)
    _drop_local_absences(mentions, tokens)


def _join_repeats(mentions: list[Mention], brief: bool) -> None:
    """ "The cat" is the cat named before. "A cat" in a later tag or sentence may be."""
    seen: list[Thing] = []
    in_clause: list[Thing] = []
    for mention in mentions:
        thing, quantity = mention.thing, mention.phrase.quantity
        listed = quantity.form != "bare" and mention.joint == [","] and "and" in mention.after_words[:2]
        if mention.opens_sentence or ("," in mention.joint and mention.near_words != ["and"] and not listed):
            in_clause = []
        if thing is None or thing.absent:
            continue
        same = [t for t in seen if t.label.noun == thing.label.noun and thing.colour in (None, t.colour)]
        another = quantity.text == "another" or bool(_FURTHER.intersection(thing.attributes))
        restated = bool(same) and same[-1].count == thing.count and thing.count.low > 1 and not in_clause
        named_before = quantity.form == "definite" and thing.colour and same
        if not named_before and _is_member(mention, thing, seen):
            thing.member = True
        elif same and (quantity.form in ("definite", "bare", "vague") or restated) and not another:
            _merge(mention, thing, same[-1])
            continue
        elif not another and (twin := _earlier_name(mention, thing, seen)):
            twin.attributes += [*thing.attributes, thing.label.text]
            mention.thing = twin
            continue
        else:
            together = mention.near_words[-1:] not in (["is"], ["are"]) and any(t in in_clause for t in same)
            thing.distinct = not same or together or quantity.text == "another"
            if same and not thing.distinct and thing.count == ONE:
                thing.count = same[-1].count = replace(same[-1].count, high=None)  # Or is it the same one?
            elif brief and thing.distinct and same and all(map(_is_single, (thing, *same))):
                for one in (thing, *same):  # "a cat chasing another cat"
                    one.count = ONE
        seen.append(thing)
        in_clause.append(thing)


def _is_single(thing: Thing) -> bool:
    return thing.standing == "firm" and not look_up(thing.name).plural


def _merge(mention: Mention, thing: Thing, earlier: Thing) -> None:
    earlier.attributes += [a for a in thing.attributes if a not in earlier.attributes]
    if earlier.standing != "firm" and thing.standing == "firm" and mention.phrase.quantity.form == "bare":
        earlier.standing = "firm"
    mention.thing = earlier


def _is_member(mention: Mention, thing: Thing, seen: list[Thing]) -> bool:
    """Whether it is among those counted before: "two dogs: a pug and a corgi", "the girl on the left"."""
    whole = next((t for t in seen if t.count.low > 1 and not t.member and _includes(t, thing)), None)
    quantity = mention.phrase.quantity
    # The tags of "1boy, man, warrior" and "1boy, 1girl, couple" add nobody.
    counted = any(t.kind is Kind.PERSON and t.count.high and t.label != thing.label for t in seen)
    if counted and thing.kind is Kind.PERSON and mention.is_tag:
        return True
    if mention.near_words[-1:] == ["is"] and any(t.kind is thing.kind and t.count.low > 1 for t in seen):
        return True  # "One of them is a tabby"
    if whole is None or thing.count.low >= whole.count.low or quantity.text == "another":
        return False
    if mention.head.plural and quantity.form != "number":
        return quantity.form == "definite" and whole.label != thing.label
    members = [t for t in seen[seen.index(whole) :] if t.member and whole.may_be(t)]
    if quantity.text == "1" and mention.is_placed:
        return True  # "on one machine"
    if quantity.form in ("definite", "bare") or mention.near_words[-1:] in (["is"], ["are"], ["including"]):
        return True
    if members:
        return sum(t.count.low for t in members) < whole.count.low
    introduced = any(token.written in (":", "-", "\N{EM DASH}") for token in mention.phrase.lead)
    apposed = seen[-1] is whole and mention.joint == [","] and not whole.colour
    described = mention.opens_sentence and (quantity.form == "number" or whole.label.noun == thing.label.noun)
    return introduced or apposed or described


def _includes(whole: Thing, thing: Thing) -> bool:
    return whole.may_be(thing) or whole.label.noun.endswith(f" {thing.label.noun}")


def _earlier_name(mention: Mention, thing: Thing, seen: list[Thing]) -> Thing | None:
    """The one subject of "1girl, beautiful woman" and of "a kitten. The cat"."""
    quantity = mention.phrase.quantity
    renamed = quantity.form == "definite" or (not mention.near_words and quantity.text in ("", "1"))
    if not renamed or mention.head.plural:
        return None
    for earlier in reversed(seen):
        pair = {thing.label.noun, earlier.label.noun}
        alike = len(pair) == 2 and (pair <= nouns.WOMEN or pair <= nouns.MEN)
        if earlier.standing == "firm" and (alike or NARROWER.get(earlier.label.noun) == thing.label.noun):
            return earlier
    return None


def _add_unnamed(mentions: list[Mention]) -> None:
    """ "Two birds soar while another glides" has three, and "two birds: one soars, another glides" two."""
    subject: Thing | None = None
    for mention in mentions:
        thing = mention.thing
        if thing and not thing.absent and not thing.member and thing.standing == "firm":
            leads = subject is None or (mention.opens_sentence and mention.phrase.quantity.form != "definite")
            subject = thing if leads and not mention.is_placed else subject
        words = mention.after_words
        for index, word in enumerate(words):
            if subject is None or not (subject.count.high or _is_single(subject)):
                break
            following = "".join(words[index + 1 : index + 2])
            definite = words[index - 1 : index] == ["the"]
            further = word.isdigit() and len(word) < 3 and following in ("others", "more") and not definite
            one_more = word == "another" or (word == "other" and definite and subject.count == ONE)
            # After a preposition it is another of something else: "from one tree to another".
            before = words[: index - definite][-1:]
            if further or (one_more and _OPENING.issuperset(before)):
                total = subject.count.low + (int(word) if further else 1)
                subject.count = CountRange(total, total)
            elif word == "1" and words[index - 1 : index] != ["another"]:
                subject = None


def _share_out(mentions: list[Mention]) -> None:
    """ "Two tables with four chairs each" has eight chairs, and without "each" from four to eight."""
    holder: Mention | None = None
    for index, mention in enumerate(mentions):
        thing, quantity = mention.thing, mention.phrase.quantity
        if mention.opens_sentence and not _EACH.intersection([*mention.joint, quantity.text]):
            holder = None
        if thing is None or thing.absent or thing.member:
            continue
        after = list(takewhile(str.isalpha, mention.after_words[:3]))
        each = quantity.text in _EACH
        if holder and holder.thing and holder.thing is not thing and not each:
            before = mentions[index - 1]
            nearby = [*mention.joint, *after, before.phrase.quantity.text]
            nearby += [m.phrase.quantity.text for m in mentions[index + 1 : index + 2] if after]
            many = holder.thing.count
            if _EACH.intersection(nearby) and thing.count.high:
                thing.count = CountRange(
                    thing.count.low * many.low, many.high and thing.count.high * many.high
                )
            elif _EACH.intersection(after) and quantity.form == "article" and many.high:
                thing.count = many
            elif before is holder and thing.count.high and _HAVING.intersection(mention.joint[-1:]):
                thing.count = replace(thing.count, high=many.high and thing.count.high * many.high)
        if (each and not thing.member and not mention.head.plural and thing.count == SOME) or (
            mention.head.plural
            and thing.standing != "setting"
            and (holder is None or quantity.form == "number")
        ):
            holder = mention


def _open_counts(mentions: list[Mention], tokens: list[Token]) -> None:
    """Lift the upper bound of a number that does not count everything of its kind in the picture."""
    words = [token.text for token in tokens]
    said = {*words, *map(" ".join, pairwise(words))}
    repeated, crowded = bool(said & nouns.MANY_VIEWS), bool(said & nouns.CROWDS)
    for index, mention in enumerate(mentions):
        thing = mention.thing
        if thing is None or thing.absent:
            continue
        later = [
            m.phrase.quantity.text
            for m in mentions[index + 1 : index + 2]
            if m.head.text == thing.name and not m.thing
        ]
        if thing.count == ONE and {"another", "other"} & {*mention.after_words, *later}:
            thing.count = SOME  # "one book after another"
        # The number of "a sheet of six stickers" is that of the views themselves.
        views = mention.head.singular in nouns.VIEWS
        if (repeated and not views) or (crowded and thing.kind is Kind.PERSON and "of" not in mention.joint):
            thing.count = replace(thing.count, high=None)
        elif "solo" in said and thing.kind is Kind.PERSON and thing.count == SOME and _is_single(thing):
            thing.count, said = ONE, said - {"solo"}


def _drop_local_absences(mentions: list[Mention], tokens: list[Token]) -> None:
    """What one tree lacks, another may have: "the tallest tree has no leaves, while the smallest is lush"."""
    contrasted = any(token.text in _CONTRAST for token in tokens)
    present = [m.thing for m in mentions if m.thing and not m.thing.absent and m.thing.standing == "firm"]
    holder: Thing | None = None
    for mention in mentions:
        thing = mention.thing
        if thing is None or not thing.absent:
            holder = thing if thing in present and not mention.is_placed else holder
            continue
        first = "".join(mention.after_words[:1])
        if holder and _HAVING.intersection(mention.near_words):
            personal = thing.kind in (Kind.WORN, Kind.PART) and holder.kind in AGENTS
            rivals = any(
                t is not holder and (holder.may_be(t) or (personal and t.kind in AGENTS)) for t in present
            )
            ranked = any(
                word.endswith("est") or word in ("left", "right", "first") for word in holder.attributes
            )
            if rivals or ranked or holder.member or (contrasted and thing.kind not in AGENTS):
                mention.thing = None
        elif first.endswith("ing") and mention.near_words == ["no"]:
            mention.thing = None  # "no people smiling"
