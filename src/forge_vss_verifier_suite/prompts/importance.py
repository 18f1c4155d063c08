"""Choose what a picture must show, and leave the rest advisory.

Required are the main subjects, stated numbers and absences, and plain relations between those. A good picture
may crop or drop a detail, and every further claim is another chance to doubt it.
"""

from __future__ import annotations

from collections.abc import Iterator

from ..domain import taxonomy
from . import nouns
from .lexicon import AGENTS, THINGS, Kind, look_up
from .mentions import Mention
from .sketch import Link, Thing

MAX_SUBJECTS, MAX_IN_BRIEF = 3, 5
"""Beside those with a stated number. Of a long description, generators drop some and people accept it."""
_LATE = 5
"""After so many noun phrases, a bare noun may well be a detail of a subject that was not understood."""

_CONTACT = ("on", "inside", "supported_by")
_DISTANT = nouns.words("background distance backdrop horizon")
_HUMANOID = nouns.words("statue sculpture figurine doll mannequin puppet action_figure")
_AROUND = nouns.words("in inside within at of from on through across along among")
_TABLES = ("table", "desk")
_PLACES = (Kind.SCENERY, Kind.LANDMARK)


def choose_things(mentions: list[Mention], brief: bool) -> None:
    """Mark the required things. In a `brief` prompt, all that its sentence names was worth its words."""
    shown = [m for m in mentions if m.thing and not m.thing.absent]
    if (
        len(shown) > 1
        and shown[0].head.singular in nouns.FORMATS
        and shown[0].thing
        and shown[0].thing.standing == "soft"
    ):
        del shown[0]  # "a banner of a valley"
    main = list(dict.fromkeys(m.thing for m in _main(shown, mentions, brief) if m.thing))
    stated = [m.thing for m in mentions if m.thing and _is_stated(m, m.thing, brief)]
    for thing in (
        *[thing for thing in main if thing not in stated][: MAX_IN_BRIEF if brief else MAX_SUBJECTS],
        *stated,
    ):
        thing.required = True
        if thing.standing == "setting":
            # Detectors draw the line between a suit, a coat and a wetsuit otherwise than people do.
            thing.standing = (
                "soft"
                if thing.kind is Kind.WORN and thing not in stated and main[0].kind in AGENTS
                else "firm"
            )
    for index, mention in enumerate(mentions):
        first = mention.thing in main and all(m.thing is not mention.thing for m in mentions[:index])
        if mention.thing and first and _may_be_misread(mention, index):
            mention.thing.standing = "soft"
    for thing in stated:
        thing.standing = "soft" if _is_hard_to_see(thing, main) else thing.standing
    if not any(thing.required and not thing.absent for m in mentions for thing in m.things):
        _last_resort([thing for m in mentions for thing in m.things if not thing.absent])


def choose_links(links: list[Link], brief: bool) -> None:
    """In a long description, "on" and "in" only say where things are. Left, above and behind are meant."""
    for link in links:
        plain = link.firm and link.subject.required and link.target.required
        scattered = (
            look_up(link.subject.name).plural and look_up(link.target.name).plural
        )  # "dew drops on leaves"
        meant = link.relation not in _CONTACT or (brief and not scattered)
        link.required = plain and meant and link.relation != "illuminates"


def _is_stated(mention: Mention, thing: Thing, brief: bool) -> bool:
    if thing.absent or thing.count.low > 1:
        return mention.mood != "hedged" and not (thing.member and mention.is_tag)
    exact = thing.count.high is not None and mention.mood == "stated" and not thing.member
    # In a long prompt, "one window" or "one tree" mostly picks out one of several.
    return exact and (brief or (thing.kind in THINGS and thing.standing == "firm"))


def _may_be_misread(mention: Mention, index: int) -> bool:
    """A noun with no article that is rare or comes late. Its absence must not fail a picture."""
    head = mention.head
    if not mention.thing or mention.phrase.quantity.form != "bare" or head.kind not in THINGS - AGENTS:
        return False
    rare = mention.thing.label.noun not in taxonomy.THINGS and not (mention.whole or index == 0)
    return rare or (index >= _LATE and not head.detectable)


def _is_hard_to_see(thing: Thing, main: list[Thing]) -> bool:
    """Petals and braids are hard to count, and a robot or a statue passes for a person."""
    if thing.absent:
        humanoid = any(t.kind is Kind.CREATURE or t.label.noun in _HUMANOID for t in main)
        return thing.kind is Kind.PERSON and humanoid
    return thing.kind not in (*THINGS, Kind.WORN, Kind.LANDMARK) and bool(main) and thing not in main


def _main(shown: list[Mention], mentions: list[Mention], brief: bool) -> list[Mention]:
    solid = [m for m in shown if m.thing and m.thing.standing == "firm" and not _is_distant(m, mentions)]
    lead = next((m for m in solid if not m.is_placed), None)
    if (
        lead
        and lead.head.kind not in AGENTS
        and lead.phrase.quantity.form == "bare"
        and lead is not mentions[0]
    ):
        # Tags come in any order, and one that counts people names the subject.
        counted = (m for m in solid if m.head.kind in AGENTS and m.phrase.quantity.form == "number")
        lead = next((m for m in counted if not m.near_words), lead)
    topic = shown[0] if shown and _is_topic(shown[0], lead) else None
    if topic and lead and topic is not lead and not _furnishes(topic, lead):
        lead = None
    if not (topic or lead):
        lead = next(iter(solid), None)
    subjects = [m for m in dict.fromkeys([topic, lead]) if m]
    if not subjects:
        return []
    chosen = [*subjects, *_listed_with(subjects[-1], mentions)]
    if brief:
        chosen += (m for m in shown[1:] if len(shown) == 2 and _is_seen_from_outside(m))
        chosen += (m for m in shown if _is_telling_garment(m, subjects[-1]))
    for mention in solid:
        form = mention.phrase.quantity.form
        if (mention.thing and mention.thing.member) or mention.phrase.quantity.text == "its":
            continue
        if mention.sentence == subjects[-1].sentence or (brief and form in ("article", "number")):
            is_actor = mention.head.kind in AGENTS and form != "bare"
            if (is_actor and mention.joint != ["of"]) or (brief and _matters(mention, subjects[-1], shown)):
                chosen += [mention] * (is_actor or not _places_a_detail(mention, mentions, chosen))
    return chosen


def _places_a_detail(mention: Mention, mentions: list[Mention], chosen: list[Mention]) -> bool:
    """The table of "a woman, helmet on the table" matters no more than the helmet."""
    index = mentions.index(mention)
    before = mentions[index - 1]
    return bool(
        index and mention.relation and "," not in mention.joint and before.is_tag and before not in chosen
    )


def _is_topic(first: Mention, lead: Mention | None) -> bool:
    """Whether a prompt is about the place or garment that it opens with: "a waterfall", "a red dress"."""
    if first.is_placed or first.mood != "stated" or first.head.singular in nouns.AMBIENT:
        return False
    if first.head.kind not in _PLACES and (first.is_tag or first.phrase.possessive):
        return False
    if lead and first.thing and first.thing.standing == "soft" and first.phrase.quantity.form == "bare":
        return False  # "a poster of Lisbon with a tram"
    named = first.phrase.quantity.form != "bare" or first.joint[-1:] == ["of"]
    described = lead and lead.head.kind not in AGENTS and lead.phrase.quantity.form == "bare"
    return named or bool(described) or lead is None or lead.sentence > first.sentence


def _furnishes(topic: Mention, lead: Mention) -> bool:
    """Whether a thing is what its scene is about: "a garden with a fountain", but not a later tag."""
    if lead.head.kind in AGENTS:
        return lead.sentence == topic.sentence or lead.phrase.quantity.form != "bare"
    described = lead.sentence - topic.sentence <= 1 and not lead.is_tag
    return topic.head.kind in _PLACES and described and lead.phrase.quantity.form != "bare"


def _listed_with(subject: Mention, mentions: list[Mention]) -> Iterator[Mention]:
    """The rest of "a cat, a dog and a bird"."""
    waiting = []
    for mention in mentions[mentions.index(subject) + 1 :]:
        closes = mention.joint in (["and"], [",", "and"])
        if mention.opens_sentence or not (closes or mention.joint == [","]) or mention.thing is None:
            return
        if mention.head.singular not in nouns.AMBIENT:
            waiting.append(mention)
        if closes or mention.phrase.quantity.form != "bare":
            yield from waiting
            waiting = []


def _matters(mention: Mention, subject: Mention, shown: list[Mention]) -> bool:
    """In a brief prompt: what the subject holds, rides or stands beside, but not the table under it."""
    head, bare = mention.head, mention.phrase.quantity.form == "bare"
    if mention.is_tag:
        return head.kind in AGENTS and head.detectable
    if "wearing" in mention.near_words:
        return False
    if (
        mention.thing
        and mention.thing.colour
        and head.kind in THINGS
        and not (head.singular in _TABLES and mention.relation == "on")
    ):
        return True
    if head.singular in nouns.SURFACES and mention.relation in ("on", None) and mention.is_placed:
        # Around a small thing, a close-up shows no more of a table than its wood.
        told_apart = subject.head.kind in AGENTS or (len(shown) == 2 and head.singular not in _TABLES)
        return told_apart and subject.phrase.quantity.form != "number" and not subject.head.plural
    if head.kind is Kind.LANDMARK:
        return mention.relation not in ("on", "inside", "near") and not bare
    return head.kind in (*THINGS, Kind.WORN, Kind.DOUBTFUL, Kind.MEDIUM) and (
        not bare or head.plural or head.detectable
    )


def _is_seen_from_outside(mention: Mention) -> bool:
    """The second of only two things is no detail, even if it is a building: "an ape climbing up a tower"."""
    around = _AROUND.intersection(mention.near_words[-1:]) or not mention.near_words
    return mention.head.kind is Kind.LANDMARK and mention.mood == "stated" and not around


def _is_telling_garment(mention: Mention, subject: Mention) -> bool:
    """A person's coat is a detail. An animal's hat is the point of its prompt."""
    if mention.head.kind is not Kind.WORN or mention.mood != "stated" or mention.is_tag or not mention.thing:
        return False
    if mention.sentence != subject.sentence or mention.head.singular in nouns.ATTIRE:
        return False
    return subject.head.kind is Kind.ANIMAL


def _is_distant(mention: Mention, mentions: list[Mention]) -> bool:
    index = mentions.index(mention)
    before, after = mentions[max(index - 1, 0) : index], mentions[index + 1 : index + 2]
    fronted = (
        any(m.head.singular in _DISTANT and m.opens_sentence for m in before) and not mention.opens_sentence
    )
    return fronted or any(
        m.head.singular in _DISTANT and m.relation and not m.phrase.terms[1:] for m in after
    )


def _last_resort(things: list[Thing]) -> None:
    """With no plain subject, the prompt's first scene or doubtful thing is what can be checked."""
    for thing in sorted(things, key=lambda thing: thing.label.noun in nouns.AMBIENT)[:1]:
        thing.required = True
        if thing.standing == "setting":
            thing.standing = "firm" if thing.kind in _PLACES else "soft"
