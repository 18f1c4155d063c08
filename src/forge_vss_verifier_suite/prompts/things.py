"""Find the thing that each noun phrase puts in the picture, if any."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from itertools import takewhile

from ..domain.assertions import CountRange
from ..domain.labels import Label
from . import nouns
from .lexicon import AGENTS, THINGS, Kind, Word, look_up
from .mentions import Mention, is_of, since
from .modifiers import attributes_of, is_name, is_personal_name, own_colour, stands_out, subject_index
from .moods import mood_of
from .phrases import Phrase, Term
from .quantities import SOME
from .sketch import NONE, Thing
from .standing import standing_of
from .tokens import Token

_COUNTABLE, _MANY = 100, 10
"""A number above the first is a way of saying "very many", which is checked as at least the second."""
_MEMORY = 50
"""How many earlier mentions bear on one."""
_ANY = nouns.words("visible single")


def find_mentions(phrases: list[Phrase], tail: list[Token], tokens: list[Token]) -> list[Mention]:
    lettered = [token.written for token in tokens if token.written.isalpha() and len(token.written) > 3]
    # Capitals mark a name only where the writer does not use them everywhere.
    cased = any(word.islower() for word in lettered)
    mentions: list[Mention] = []
    for index, phrase in enumerate(phrases):
        lead = [token.text for token in phrase.lead]
        opens = index == 0 or "." in lead
        later = phrases[index + 1 : index + 9]
        sentence = mentions[-1].sentence + opens if mentions else 0
        after = later[0].lead if later else tail
        mention = Mention(phrase, "stated", since(".", lead), opens, phrase.head, sentence, after, not later)
        mention.whole = mentions[-1] if mentions and is_of(phrase) else None
        mention.mood = mood_of(mention, None if opens else mentions[-1], later)
        if not is_name(phrase, cased):
            _resolve(mention, mentions[-_MEMORY:], later[0] if later else None)
        elif _names_someone_shown(mention, mentions[-_MEMORY:]):
            changed = mention.after_words == ["as"] and later and later[0].head.kind is not Kind.PERSON
            mention.head = look_up("person")
            mention.thing = Thing("person", Kind.PERSON, SOME, "soft" if changed else "firm")
        mentions.append(mention)
    if not any(m.thing and m.thing.kind in AGENTS for m in mentions):
        _imply_person(mentions, tokens)
    if not any(m.things for m in mentions):
        _imply_graphic(mentions)
    return mentions


def _names_someone_shown(mention: Mention, earlier: list[Mention]) -> bool:
    """ "A portrait of Marie Curie" and "Marie Curie reading", but not an artist's name among the tags."""
    if mention.mood != "stated" or not is_personal_name(mention.phrase) or mention.phrase.possessive:
        return False
    if mention.near_words[-1:] in (["of"], ["depicting"], ["featuring"], ["showing"]):
        return all(
            m.head.kind in (Kind.MEDIUM, Kind.PART, Kind.ABSTRACT)
            for m in earlier[-1:]
            if m.head.text != "style"
        )
    if not earlier and mention.after_words[:1] == [","]:
        return mention.phrase.terms[-2].word.text in nouns.GIVEN_NAMES
    acts = mention.after_words[:1] not in ([], [","], ["."], ["by"]) and mention.near_words in ([], ["and"])
    return acts and not any(m.thing for m in earlier) and mention.after_words != ["and"]


def _imply_person(mentions: list[Mention], tokens: list[Token]) -> None:
    """Hair or a portrait, before any thing is named, shows a person: also one that no word list has."""
    solid = next((m.phrase for m in mentions if m.thing and m.thing.standing == "firm"), None)
    opening = takewhile(lambda token: not (solid and token is solid.terms[0].tokens[0]), tokens)
    words = {token.text for token in opening}
    signs = len(words & nouns.SIGNS_OF_A_PERSON) + 2 * len(words & nouns.SURE_SIGNS_OF_A_PERSON)
    pictured = any(m.phrase is solid and m.near_words in ([], ["of"]) for m in mentions[:3])
    if mentions and signs > 1 and not pictured:
        for mention in mentions[:2]:
            mention.thing = None if mention.head.unknown else mention.thing
        mentions[0].extras.insert(0, Thing("person", Kind.PERSON, SOME, "soft", required=True))


def _imply_graphic(mentions: list[Mention]) -> None:
    """A logo or a chart of nothing that can be seen is still a logo or a chart."""
    for mention in mentions:
        if mention.mood == "stated" and mention.head.singular in nouns.VIEWS | nouns.CHARTS:
            mention.thing = Thing(mention.head.text, Kind.MEDIUM, SOME, "soft")
            mention.tokens = list(mention.phrase.terms[-1].tokens)
            return


def _resolve(mention: Mention, earlier: list[Mention], following: Phrase | None) -> None:
    phrase, quantity = mention.phrase, mention.phrase.quantity
    index = subject_index(phrase.terms, is_of(following))
    modifiers, term = phrase.terms[:index], phrase.terms[index]
    head = mention.head = term.word
    if _is_someone(mention, modifiers):
        head = mention.head = look_up("people" if head.plural else "person")
    elif _is_species(head):
        head = mention.head = look_up(head.text.partition(" ")[2])
    if mention.mood == "figurative" or len(head.text) > 60:
        return
    if following and is_of(following) and head.singular in nouns.PIECES and quantity.count.low > 1:
        mention.thing = _pieces(head, quantity.count, following.head)
        mention.tokens = [*phrase.quantity_tokens, *term.tokens]
        return
    if is_of(following) and (head.kind is Kind.MEDIUM or head.singular in nouns.GROUPS | nouns.PORTIONS):
        if not modifiers and quantity.form != "number":
            _use([*phrase.quantity_tokens, *term.tokens])
        return
    if head.text in nouns.GATHERINGS and (size := _size_of_gathering(mention, modifiers)):
        head, quantity = look_up("people"), replace(quantity, count=size)
        mention.head = head
    elif twins := _number_of_siblings(phrase):
        quantity = replace(quantity, count=CountRange(twins, twins))
        modifiers = [m for m in modifiers if m.word.text not in nouns.SIBLINGS]
    standing = standing_of(mention, earlier, following)
    if mention.mood != "denied":
        mention.extras = [
            Thing(m.word.text, m.word.kind, SOME, "soft", distinct=False) for m in _loose(mention, modifiers)
        ]
    if standing is None:
        return
    colour = own_colour(modifiers, head)
    attributes = attributes_of(modifiers, colour)
    denied = mention.mood == "denied"
    if denied and (set(attributes) - _ANY or quantity.count.low > 1 or quantity.form == "definite"):
        return  # "no ugly cats" leaves room for other cats.
    count = NONE if denied else quantity.count if index == len(phrase.terms) - 1 else SOME
    thing = mention.thing = Thing(head.text, head.kind, count, standing, colour, attributes)
    before = earlier[-1] if earlier and mention.joint == ["of"] else None
    if count.low > _COUNTABLE:
        thing.count, thing.standing = CountRange(_MANY, None), "soft"
        thing.doubt = "Nobody counts so many."
    elif mention.mood == "hedged":
        thing.doubt = "The prompt leaves open whether it is there."
    elif quantity.form == "vague" and not denied:
        thing.doubt = f"'{quantity.text}' is not an exact number."
    elif before and before.head.singular in nouns.GROUPS and quantity.form != "number":
        thing.doubt = f"'{before.head.text} of' is not an exact number."
    mention.tokens = [*phrase.quantity_tokens, *(t for m in (*modifiers, term) for t in m.tokens)]


def _pieces(head: Word, count: CountRange, whole: Word) -> Thing | None:
    """ "Three slices of pizza" are three pizza slices."""
    if whole.singular in nouns.COUNTED_IN_PIECES and head.singular == "piece":
        return Thing(whole.text, Kind.OBJECT, count, "firm")
    if whole.kind not in (Kind.OBJECT, Kind.SUBSTANCE):
        return None
    heap = head.singular in nouns.GROUPS
    return Thing(f"{whole.singular} {head.text}", Kind.OBJECT, count, "soft" if heap else "firm")


def _is_someone(mention: Mention, modifiers: list[Term]) -> bool:
    """ "A lone figure", "a model wearing a coat" and the tag "1male"."""
    head, said = mention.head.singular, {*(term.word.text for term in modifiers), *mention.after_words[:2]}
    if head in ("male", "female"):
        return mention.phrase.quantity.form in ("article", "number") or bool(said & nouns.OF_PEOPLE)
    if head == "member":
        return True
    dressed = head == "model" and mention.after_words == ["in"]
    another = head == "figure" and mention.phrase.quantity.text == "another"
    return dressed or another or (head in ("figure", "model", "hero") and bool(said & nouns.OF_PEOPLE))


def _is_species(word: Word) -> bool:
    """A blue heron is grey, so its name is not checked as a colour."""
    return " " in word.text and Label.from_text(word.text).colour is not None


def _size_of_gathering(mention: Mention, modifiers: list[Term]) -> CountRange | None:
    """How many people "a couple", "a family of four" or "a crowd" are. None for "a duck family"."""
    if any(term.word.kind in THINGS - {Kind.PERSON} and not term.word.adjective for term in modifiers):
        return None
    word, (of, number, *_) = mention.head.text, [*mention.after_words, "", ""]
    if of == "of" and number.isdigit() and 1 < int(number[:3]) < 100:
        _use(mention.after[:2])
        return CountRange(int(number), int(number))
    if word in ("group", "band", "party") or of == "of":
        return None
    return CountRange(2, 2) if word == "couple" and mention.mood == "stated" else SOME


def _number_of_siblings(phrase: Phrase) -> int:
    """Of "twin cats" and "triplets", but not of "twin beds"."""
    head = phrase.head
    if not head.plural or head.kind not in (*AGENTS, Kind.LANDMARK) or phrase.quantity.form == "number":
        return 0
    return max(nouns.SIBLINGS.get(term.word.text, 0) for term in phrase.terms)


def _use(tokens: Iterable[Token]) -> None:
    for token in tokens:
        token.used = True


def _loose(mention: Mention, modifiers: list[Term]) -> list[Term]:
    """Modifiers that may be things in their own right, as in "cat sofa window" but not "cat food"."""
    head, bare = mention.head, mention.phrase.quantity.form == "bare"
    if head.kind in (Kind.PART, Kind.WORN) and head.singular not in ("face", "head", "window", "silhouette"):
        return []
    if head.singular in nouns.BELONGINGS | nouns.MOTIFS or head.text == "style" or mention.phrase.possessive:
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
