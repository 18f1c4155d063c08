"""Work out which thing a preposition places. Where English leaves that open, the link is soft or left out."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from . import grammar, nouns
from .lexicon import AGENTS, Kind, look_up
from .mentions import Mention
from .sketch import Link, Thing
from .tokens import Token

_CONTACT = ("on", "inside", "supported_by")
_SEATED = nouns.words("sitting sits seated riding rides perched")
_HOLDING = nouns.words("containing contains holding holds")
_USED_NOT_STOOD_ON = ("cell phone", "laptop", "tv", "computer", "tablet", "bus", "train", "airplane", "boat")
_STICKING_OUT = nouns.words("vase pot cup glass mug jar bottle")


def find_links(mentions: Sequence[Mention]) -> list[Link]:
    links: list[Link] = []
    subjects: list[Mention] = []
    sides: dict[str, list[Thing]] = {"left": [], "right": []}
    for index, mention in enumerate(mentions):
        before = mentions[index - 1] if index else None
        after = mention.after
        if before and before.opens_sentence and not mention.opens_sentence:
            links += _fronted(before, mention)
        if _starts_clause(mention, before, subjects):
            subjects = [mention]
        elif before in subjects and mention.joint in (["and"], [",", "and"]):
            subjects.append(mention)
        elif before and mention.mood == "stated":
            links += _placed(mention, before, subjects, after)
        if mention.thing and mention in subjects:
            for token in (*mention.phrase.lead[:1] * mention.opens_sentence, *after[:3]):
                if token.text in grammar.SIDES and (token in after or index == 0):
                    sides[grammar.SIDES[token.text]].append(mention.thing)
                    break
    if len(sides["left"]) == len(sides["right"]) == 1 and sides["left"][0].label != sides["right"][0].label:
        links.append(Link(sides["left"][0], "left_of", sides["right"][0]))
        for token in (*mentions[0].phrase.lead, *(t for m in mentions for t in m.after)):
            token.used |= token.text in grammar.SIDES
    return links


def _fronted(place: Mention, mention: Mention) -> Iterator[Link]:
    """The inversion of "On a table, there are two cups"."""
    words = mention.joint
    inverted = words and all(word in grammar.AT_REST for word in words) and "and" not in words
    if (
        inverted
        and len(place.joint) == 1
        and place.joint[0] in grammar.RELATIONS
        and place.thing
        and mention.thing
    ):
        tokens = [place.phrase.lead[-1], *mention.phrase.lead]
        yield from _link(mention.thing, place.joint[0], place.thing, mention.mood == "stated", tokens)


def _starts_clause(mention: Mention, before: Mention | None, subjects: list[Mention]) -> bool:
    words = mention.near_words
    if before is None or mention.opens_sentence or (before.phrase.possessive and before in subjects):
        return True
    if words[-1:] in (["of"], ["where"], ["with"], ["showing"]) and subjects[-1].head.kind is Kind.MEDIUM:
        return True
    if mention.joint == ["of"]:
        return before in subjects and before.thing is None  # "a herd of"
    if words[-1:] in (["and"], ["while"], ["but"], ["or"]):
        return before not in subjects or mention.joint not in (["and"], [",", "and"])
    return not words


def _placed(mention: Mention, before: Mention, subjects: list[Mention], after: list[Token]) -> Iterator[Link]:
    """The links that the words before a mention, or a pronoun after it, give it."""
    words, thing = mention.joint, mention.thing
    if thing is None or thing.absent or not words or grammar.NEGATIONS.intersection(words):
        return
    holder = subjects[-1].thing
    if holder and words[-1] in ("with", "has", "and") and (placed := _relation_to_pronoun(after)):
        yield from _link(thing, placed[0].text, holder, True, [*placed, mention.phrase.lead[-1]])
    elif before.thing and before.head.kind is Kind.CONTAINER and _contains(words):
        yield from _link(thing, "in", before.thing, words[-1] != "with", mention.phrase.lead)
    elif words[-1] == "by" and len(words) > 1 and words[-2] not in grammar.AT_REST:
        if words[-2] in ("lit", "illuminated") and holder:
            yield from _link(thing, "illuminates", holder, False, mention.phrase.lead[-2:])
    elif words[-1] in grammar.RELATIONS:
        relation, verbs = grammar.RELATIONS[words[-1]], words[:-1]
        if words[-1] == "above" and _SEATED.intersection(verbs):
            words, relation = [*verbs, "on"], "on"
        at_rest = all(word in grammar.AT_REST or word.endswith("ly") for word in verbs)
        if (
            relation in _CONTACT
            and not at_rest
            and not (thing.standing == "setting" or words[-1] in ("on top of", "inside"))
        ):
            return  # "chewing on a bone", "printed on a mug"
        tokens = mention.phrase.lead[-len(words) if at_rest else -1 :]
        for subject, firm in _subjects_of(relation, verbs, before, subjects):
            yield from _link(subject, words[-1], thing, firm and (at_rest or words[-1] != "over"), tokens)


def _contains(words: list[str]) -> bool:
    return words[-1] in _HOLDING or words[-2:] == ["filled", "with"]


def _relation_to_pronoun(after: list[Token]) -> list[Token]:
    """The "on it" of "a table with a vase on it"."""
    rest = [token for token in after if token.text not in grammar.AT_REST or token.text in ("it", ",")]
    texts = [token.text for token in rest]
    if texts and texts[0] in grammar.RELATIONS:
        if texts[1:2] == ["it"]:
            return rest[:2]
        if texts[0] in ("inside", "underneath", "on top") and texts[1:2] in ([], [","], ["."]):
            return rest[:1]
    return []


def _subjects_of(
    relation: str, verbs: list[str], before: Mention, subjects: list[Mention]
) -> Iterator[tuple[Thing, bool]]:
    main = subjects[-1].thing
    has_verb = any(look_up(word).verb for word in verbs)
    if before in subjects:
        for subject in subjects:
            if subject.thing and main:
                alike = (subject.thing.kind in AGENTS) == (main.kind in AGENTS)
                # In "a man and a cup on a table" only the cup is on it.
                if subject.thing is main or alike:
                    yield subject.thing, (subject.thing is main or has_verb) and "," not in verbs
        return
    earlier = grammar.RELATIONS.get("".join(before.joint[-1:]))
    nearest = before.thing if before.thing and before.thing.standing != "setting" else None
    if "," in verbs or "and" in verbs:
        # A tag such as ", on a table" may be about anything said so far.
        if main and ("and" in verbs or nearest is None):
            yield main, "and" in verbs
    elif nearest and ("that" in verbs or "which" in verbs):
        yield nearest, True
    elif before.joint == ["of"]:
        if main and main.kind is Kind.CONTAINER:
            yield main, True
    elif nearest is None:
        if main and (has_verb or earlier):
            yield main, has_verb and main.kind in AGENTS
    elif earlier in _CONTACT and (relation in _CONTACT or relation == "near"):
        yield nearest, True
    elif earlier in _CONTACT and main:
        yield main, False
    elif (main is None or main.standing == "setting") and before.joint == ["with"]:
        yield nearest, True
    elif earlier and not has_verb:
        yield nearest, False


def _link(subject: Thing, word: str, target: Thing, firm: bool, tokens: Sequence[Token]) -> Iterator[Link]:
    relation, noun = grammar.RELATIONS[word], target.label.noun
    if (
        subject.label == target.label
        or subject.absent
        or (subject.kind is Kind.WORN and subject.standing == "setting")
    ):
        return
    if target.kind in (Kind.WORN, Kind.SUBSTANCE, Kind.DOUBTFUL) and target.standing == "setting":
        return
    if relation == "inside" and noun in nouns.SURFACES and target.kind is Kind.CONTAINER:
        relation = "on"  # "a plate full of cookies"
    if relation == "inside":
        encloses = target.kind in (Kind.CONTAINER, Kind.VEHICLE) or (
            word != "in" and target.standing == "firm"
        )
        if not encloses:
            return
        firm &= (noun not in _STICKING_OUT and target.kind is not Kind.VEHICLE) or (word != "in" and firm)
    if (word == "on" and subject.kind is Kind.PERSON and noun in _USED_NOT_STOOD_ON) or (
        word == "on" and noun == "tv"
    ):
        return
    for token in tokens:
        token.used = True
    yield Link(subject, relation, target, firm and subject.standing == target.standing == "firm")
