"""Decide for each noun phrase whether it puts something in the picture."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Literal

from ..domain.assertions import CountRange
from ..domain.labels import Label
from ..domain.vocabulary import NAMES
from . import grammar, nouns
from .lexicon import AGENTS, THINGS, Kind, Word, look_up
from .modifiers import attributes_of, is_name, is_personal_name, own_colour, stands_out, subject_index
from .phrases import Phrase, Term
from .quantities import SOME
from .sketch import NONE, Standing, Thing
from .tokens import Token

Mood = Literal["stated", "hedged", "denied", "figurative"]

_COUNTABLE, _MANY = 100, 10
"""A number above the first is a way of saying "very many", which is checked as at least the second."""
_MEMORY = 50
"""How many earlier mentions bear on one."""
_SHOWING = nouns.words("""
    include show add draw have has want contain containing depict put be is are any with wearing wear holding
    carrying use
""")
_IMAGINING = nouns.words("dreaming dreams thinking thinks imagining about hidden invisible")
_VIEWING = nouns.words("seen viewed taken shot captured photographed painted")
_WITHIN = nouns.words("in inside within on at of from through into across along down up among to")
_SETTINGS = (Kind.LANDMARK, Kind.SCENERY, Kind.WORN, Kind.SUBSTANCE, Kind.DOUBTFUL)
_BESIDE = ("left_of", "right_of", "beside", "above", "below", "under")
_ANY = nouns.words("visible single")
_NEVER_SEEN = nouns.words("background backdrop foreground scene distance horizon air")
_WEARING = nouns.words("wearing wears wear in with dressed donning sporting has")


@dataclass(eq=False)
class Mention:
    phrase: Phrase
    mood: Mood
    joint: list[str]
    """The words since the phrase before, or since the start of the sentence."""
    opens_sentence: bool
    head: Word
    sentence: int
    after: list[Token]
    """The tokens up to the next phrase."""
    is_last: bool
    thing: Thing | None = None
    tokens: list[Token] = field(default_factory=list)
    """Those that `thing` accounts for."""
    extras: list[Thing] = field(default_factory=list)
    """Things among its modifiers that may be meant as well."""

    @property
    def things(self) -> list[Thing]:
        return [self.thing, *self.extras] if self.thing else self.extras

    @property
    def after_words(self) -> list[str]:
        return [token.text for token in self.after]

    @property
    def relation(self) -> str | None:
        """The relation whose target it is."""
        return grammar.RELATIONS.get("".join(self.near_words[-1:]))

    @property
    def is_placed(self) -> bool:
        """Whether it says where something else is, or is done."""
        return bool(self.relation or grammar.PLACING.intersection(self.near_words[-1:]))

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
        mention = Mention(phrase, "stated", _since(".", lead), opens, phrase.head, sentence, after, not later)
        mention.mood = _mood(mention, None if opens else mentions[-1], later)
        if not is_name(phrase, cased):
            _resolve(mention, mentions[-_MEMORY:], later[0] if later else None)
        elif _names_someone_shown(mention, mentions[-_MEMORY:]):
            mention.head, mention.thing = look_up("person"), Thing("person", Kind.PERSON, SOME, "firm")
        mentions.append(mention)
    if not any(m.thing and m.thing.kind in AGENTS for m in mentions):
        _imply_person(mentions, {token.text for token in tokens})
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
    acts = mention.after_words[:1] not in ([], [","], ["."], ["by"]) and mention.near_words in ([], ["and"])
    return acts and not any(m.thing for m in earlier) and mention.after_words != ["and"]


def _imply_person(mentions: list[Mention], words: set[str]) -> None:
    """Hair and a pronoun show that there is a person, even under a name that no word list has."""
    about_a_thing = any(m.thing and m.thing.kind in THINGS and not m.near_words for m in mentions[:2])
    if mentions and len(words & nouns.SIGNS_OF_A_PERSON) > 1 and not about_a_thing:
        mentions[0].extras.insert(0, Thing("person", Kind.PERSON, SOME, "soft"))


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
    if _is_species(head):
        head = mention.head = look_up(head.text.partition(" ")[2])
    if mention.mood == "figurative" or len(head.text) > 60:
        return
    if _is_of(following) and (head.kind is Kind.MEDIUM or head.singular in nouns.GROUPS | nouns.PORTIONS):
        if not modifiers and quantity.form != "number":
            _use([*phrase.quantity_tokens, *term.tokens])
        return
    if head.text in nouns.GATHERINGS and (size := _size_of_gathering(mention, modifiers)):
        head, quantity = look_up("people"), replace(quantity, count=size)
        mention.head = head
    elif twins := _number_of_siblings(phrase):
        quantity = replace(quantity, count=CountRange(twins, twins))
        modifiers = [m for m in modifiers if m.word.text not in nouns.SIBLINGS]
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
    if word in ("group", "team", "band") or of == "of":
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


def _standing(mention: Mention, earlier: list[Mention], following: Phrase | None) -> Standing | None:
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
    if form == "number" and phrase.quantity.count.low > 1 and head.plural:
        usual = nouns.USUAL_PARTS.get(head.singular) == phrase.quantity.count.low and earlier
        framed = head.kind is Kind.MEDIUM and head.singular in nouns.FRAMED | nouns.VIEWS
        return "firm" if framed or not (usual or head.kind in (Kind.ABSTRACT, Kind.MEDIUM)) else None
    first = not mention.is_placed and all(m.head.kind in (Kind.MEDIUM, Kind.ABSTRACT) for m in earlier)
    named = form != "bare" or mention.joint[-1:] == ["of"]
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
        material = head.kind is Kind.SUBSTANCE and (mention.is_tag or head.singular in nouns.MATERIALS)
        return None if head.singular in _NEVER_SEEN or (material and form != "article") else "setting"
    if head.kind is Kind.PART:
        return "firm" if first and form == "article" and mention.after_words[:1] != ["of"] else None
    if head.kind is Kind.MEDIUM:
        return "soft" if first and head.singular in nouns.VIEWS | nouns.CHARTS and mention.is_last else None
    # "a pikachu on a sofa" is not verified by the sofa.
    doubtful = head.kind is Kind.DOUBTFUL or (head.unknown and head.text.isalpha() and head.text.isascii())
    return "soft" if doubtful and first and named and form != "definite" else None


def _standing_if_absent(mention: Mention) -> Standing | None:
    """ "No text" and "no blur" name nothing that a detector finds."""
    head = mention.head
    if head.kind in THINGS:
        return "firm"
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
    shown = owned.kind in (Kind.PART, Kind.ABSTRACT, Kind.MEDIUM) or owned.kind in AGENTS
    return "soft" if shown and owned.text not in ("drawing", "illustration", "style", "book cover") else None


def _is_no_object(mention: Mention, earlier: list[Mention]) -> bool:
    """A noun with no article can be a dish, a game or part of a verb: "roast chicken", "stand guard"."""
    head, phrase = mention.head, mention.phrase
    mass = phrase.quantity.form == "bare" and not head.plural
    if head.singular in nouns.UNCOUNTED:
        cooked = nouns.COOKED.intersection(term.word.text for term in phrase.terms)
        return bool(cooked or (mass and (earlier or head.kind is not Kind.ANIMAL)))
    after_verb = bool(earlier) and any(look_up(word).verb for word in mention.near_words[-1:])
    return mass and after_verb and head.verb > 0 and len(phrase.terms) == 1 and head.singular not in NAMES


def _is_indirect(mention: Mention, earlier: list[Mention]) -> bool:
    """Whether a good picture might not show it as a thing of its own."""
    head = mention.head
    shown = [m.thing for m in earlier if m.thing and m.thing.standing == "firm" and not m.thing.absent]
    if earlier and mention.joint == ["of"]:
        whole = earlier[-1].head
        if whole.kind is Kind.MEDIUM or whole.singular in nouns.LIKENESSES:
            return any(thing is not earlier[-1].thing for thing in shown) and bool(earlier[-1].near_words)
        return False
    if earlier and mention.joint == ["and"] and earlier[-1].joint == ["of"] and earlier[-1].thing:
        return earlier[-1].thing.standing == "soft" and earlier[-1].head.kind in THINGS
    if head.kind is Kind.PERSON and head.singular not in nouns.PLAIN_PEOPLE:
        # "a cat, astronaut" and "the cat is a chef" dress the cat up.
        role = mention.is_tag or mention.near_words[-1:] in (["is"], ["are"])
        return role and any(thing.kind in AGENTS for thing in shown)
    if head.singular in nouns.OF_MANY_SPECIES:
        return any(thing.kind is Kind.ANIMAL for thing in shown)
    # A tag or a topping: "dolly zoom", "a pizza with olives".
    detail = mention.is_tag or (mention.phrase.quantity.form == "bare" and mention.joint == ["with"])
    return detail and bool(shown) and not stands_out(head)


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
