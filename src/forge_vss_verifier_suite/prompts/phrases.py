"""Cut tokens into noun phrases and the words between them."""

from __future__ import annotations

from dataclasses import dataclass, replace

from ..domain.assertions import CountRange
from ..domain.vocabulary import NAMES
from . import grammar, nouns
from .kinds import COMPOUNDS
from .lexicon import AGENTS, THINGS, Kind, Word, colour_of, look_up
from .quantities import BARE, SOME, Quantity, quantity_at
from .tokens import Token

_MARKS = (",", ".")
_LONGEST_QUANTITY = 6
_LONGEST_PHRASE = 12
_RARE_IN_LETTERING = ("beside", "behind", "in_front_of", "left_of", "right_of")
_ALSO_MODIFIERS = nouns.words("""
    baby adult lemon olive rose cherry lime peach salmon glass stone marble brick crystal
""")


@dataclass(frozen=True)
class Term:
    """A word or a compound, with the tokens that spell it."""

    word: Word
    tokens: tuple[Token, ...]


@dataclass(frozen=True)
class Phrase:
    lead: list[Token]
    """The tokens since the phrase before: marks, verbs, prepositions."""
    quantity: Quantity
    quantity_tokens: list[Token]
    terms: list[Term]
    """The modifiers, then the noun."""
    possessive: bool = False

    @property
    def head(self) -> Word:
        return self.terms[-1].word


def split_phrases(tokens: list[Token]) -> tuple[list[Phrase], list[Token]]:
    """Return the noun phrases, and the tokens after the last one."""
    return _Splitter(tokens).split()


class _Splitter:
    def __init__(self, tokens: list[Token]) -> None:
        self.tokens = tokens
        self.texts = [token.text for token in tokens]
        self.quantities = {i: quantity_at(self.texts[i : i + _LONGEST_QUANTITY]) for i in range(len(tokens))}

    def split(self) -> tuple[list[Phrase], list[Token]]:
        phrases: list[Phrase] = []
        done = i = 0
        while i < len(self.texts):
            if (after_name := self._end_of_name(i)) > i:
                i = after_name
                continue
            quantity = self._quantity(i, after_noun=bool(phrases) and done == i)
            start = i + quantity.size
            follows_noun = bool(phrases) and done == i and not phrases[-1].possessive
            verb = quantity is BARE and self._verb_at(i, follows_noun)
            terms = [] if verb else self._terms(start, quantity)
            if not terms:
                i = max(start, i + 1)
                continue
            end = start + sum(len(term.tokens) for term in terms)
            possessive = self.texts[end - 1].endswith("'s")
            quantity = _agreeing(quantity, terms)
            counted = self.tokens[i:start] if quantity is not BARE else []
            phrases.append(
                Phrase(self.tokens[done : start - len(counted)], quantity, counted, terms, possessive)
            )
            done = i = end
        return phrases, self.tokens[done:]

    def _text(self, i: int) -> str:
        return self.texts[i] if 0 <= i < len(self.texts) else "."

    def _word(self, i: int) -> Word:
        text = self._text(i).removesuffix("'s")
        if "-" in text and look_up(text).unknown and text.replace("-", " ") in NAMES:
            text = text.replace("-", " ")
        return look_up(text)

    def _starts_quantity(self, i: int) -> bool:
        return self.quantities.get(i, BARE) is not BARE

    def _is_content(self, i: int) -> bool:
        text = self._text(i)
        return text not in _MARKS and text not in grammar.FUNCTION_WORDS and not self._starts_quantity(i)

    def _measure_at(self, i: int) -> bool:
        """A numeral that belongs to the word after it: "3 year old", "two story", "two headed"."""
        after = self._word(i + 1)
        if not self._text(i)[0].isdigit():
            return False
        if after.singular in nouns.UNITS:
            thing = after.kind in THINGS or after.singular in nouns.COUNTED_UNITS
            return not (thing and (after.plural or not self._is_content(i + 2)))
        stem = look_up(after.text.removesuffix("ed").removesuffix("g"))
        return after.text in ("eyed", "sided", "wheeled") or (
            after.text.endswith("ed") and stem.kind is Kind.PART
        )

    def _quantity(self, i: int, after_noun: bool) -> Quantity:
        quantity = self.quantities[i]
        if quantity.form != "number":
            return quantity
        if self._text(i - 1) in nouns.NUMBERED or self._measure_at(i + quantity.size - 1):
            return Quantity("definite", SOME, "the", 1) if self.texts[i] in grammar.DEFINITE else BARE
        # After a noun, "1" is more often part of a name than a count.
        return BARE if after_noun and quantity.count.high == 1 else quantity

    def _end_of_name(self, i: int) -> int:
        """Skip the lettering of "a sign that says ..." and the artist of "by ...", which show nothing."""
        speaker = self._word(i - 2 if self._text(i - 1) in ("that", "which") else i - 1)
        lettering = self.texts[i] in grammar.LETTERING and speaker.kind not in AGENTS
        if self.texts[i] in ("reads", "reading"):
            lettering = speaker.singular in nouns.LETTERED
        if not (lettering or self._credit_at(i)):
            return i
        end = i + 1
        if self._text(end) not in _MARKS:
            end += max(self.quantities[end].size, 1)
        while self._text(end) not in _MARKS and not self._picture_resumes(end, lettering):
            end += 1
        return end

    def _picture_resumes(self, i: int, lettering: bool) -> bool:
        if lettering:
            return grammar.RELATIONS.get(self._text(i)) in _RARE_IN_LETTERING and self._starts_quantity(i + 1)
        return self._starts_quantity(i) or self._text(i) in grammar.AT_REST - {"and"}

    def _credit_at(self, i: int) -> bool:
        if self.texts[i] != "by" or self._starts_quantity(i + 1):
            return self.texts[i] in grammar.CREDITS
        terms = self._terms(i + 1, BARE)
        head = terms[-1] if terms else None
        common = head and head.word.kind and (head.word.plural or len(terms) == 1)
        return not (head and common and not terms[0].word.first_name and head.tokens[0].written.islower())

    def _verb_at(self, i: int, follows_noun: bool) -> bool:
        """Whether a word with no article before it is something other than the start of a noun phrase."""
        word, before = self._word(i), self._text(i - 1)
        if not word.verb:
            return False
        if word.verb_form in ("ing", "ed") and not follows_noun:
            if word.kind in (Kind.MEDIUM, Kind.LANDMARK) and self._text(i + 1) in ("of", *_MARKS):
                return False
            return (
                not self._is_content(i + 1)
                or word.text in grammar.TRANSITIVE
                or before in grammar.AUXILIARIES
            )
        if follows_noun:
            return word.verb_form != "" or not word.detectable or self._word(i - 1).plural
        if before in grammar.PRONOUNS or before in ("who", "that", "which", "don't", "not"):
            return word.kind not in AGENTS
        takes_object = self._starts_quantity(i + 1) or self._text(i + 1) in ("me", "us")
        return takes_object and word.kind not in AGENTS

    def _terms(self, start: int, quantity: Quantity) -> list[Term]:
        terms: list[Term] = []
        i = start
        while len(terms) < _LONGEST_PHRASE:
            compound = self._compound(i)
            joins = bool(terms) and self._joins_adjectives(i, terms[-1].word, quantity)
            # Numerals among the modifiers are measures or names: "a 3 year old", "a size 9 shoe".
            numeral = self._text(i)[0].isdigit() and (not terms or not _could_end(terms[-1].word))
            numeral = numeral and (self._measure_at(i) or quantity.form == "article" or i == start)
            filler = self._text(i) in ("very", "really", "other", "not", "so") and quantity is not BARE
            if not (compound or joins or numeral or filler or self._is_content(i)):
                break
            term = compound or Term(self._word(i), (self.tokens[i],))
            if not joins and self._is_pronoun(quantity, terms, term.word):
                return []
            if (
                terms
                and not joins
                and self._ends_before(term.word, i + len(term.tokens), terms[-1].word, quantity)
            ):
                break
            terms.append(term)
            i += len(term.tokens)
            if self._text(i - 1).endswith("'s"):
                break
        return _up_to_the_noun(terms, quantity)

    def _is_pronoun(self, quantity: Quantity, terms: list[Term], word: Word) -> bool:
        """The "another" of "another lazily glides", whose verb would pass for a plural."""
        alone = all(term.word.text.endswith("ly") for term in terms)
        return quantity.text in ("another", "1") and alone and word.verb > 0 and word.verb_form == "s"

    def _compound(self, i: int) -> Term | None:
        for size in (3, 2):
            text = " ".join(self.texts[i : i + size]).removesuffix("'s")
            if i + size > len(self.texts) or not self._is_content(i):
                continue
            word, first, last = look_up(text), self._word(i), self._word(i + size - 1)
            if not word.kind or text.startswith("pair") or not self._is_content(i + size - 1):
                continue
            # The dictionary's "black sheep", "sitting duck" and "dog walking" are idioms.
            literal = (last.detectable or last.kind in AGENTS) and not first.mostly_noun
            literal |= bool(colour_of(first.text)) and (last.detectable or word.kind is not Kind.ANIMAL)
            literal |= (
                first.kind in AGENTS and last.verb > 0 and (last.verb_form != "" or last.verb > last.noun)
            )
            if word.singular in NAMES or word.singular in COMPOUNDS or not literal:
                return Term(word, tuple(self.tokens[i : i + size]))
        return None

    def _joins_adjectives(self, i: int, before: Word, quantity: Quantity) -> bool:
        """The "and" or comma of "a black and white cat" and "two small, fluffy dogs"."""
        follows = self._is_content(i + 1) or self._text(i + 1) == "very"
        if self._text(i) not in ("and", "or", ",") or not follows:
            return False
        if colour_of(before.text) and colour_of(self._text(i + 1)):
            return self._text(i) != "," or quantity is not BARE
        if (
            quantity is BARE
            or before.singular in NAMES
            or (before.text.endswith("male") and quantity.text == "1")
        ):
            return False
        if before.unknown:
            return "-" in before.text
        if (
            quantity.count.low > 1
            and not (before.plural or before.kind in THINGS)
            and self._is_content(i + 2)
        ):
            return before.text not in nouns.UNCHANGED_IN_PLURAL  # The number still waits for its noun.
        following = self._word(i + 1)
        if before.adjective and following.adjective >= following.noun and self._is_content(i + 2):
            return True  # "a lush, vibrant forest"
        describes = (before.adjective or before.verb_form in ("ing", "ed")) and before.kind not in THINGS
        return bool(describes) and (not before.mostly_noun or bool(colour_of(before.text)))

    def _ends_before(self, word: Word, after: int, noun: Word, quantity: Quantity) -> bool:
        """Whether `word` starts something new after `noun`, such as its verb."""
        if not _could_end(noun):
            return False
        thing = noun.kind in THINGS or noun.unknown
        object_follows, more = self._starts_quantity(after), self._is_content(after)
        measure = noun.singular in nouns.UNITS and word.text in nouns.SPANS
        brand = (
            noun.unknown and word.mostly_noun and word.kind and quantity.count.low <= 1
        )  # "Starbucks café"
        inner = quantity.form == "article" and word.mostly_noun and not word.verb_form  # "a farmers market"
        if noun.plural and not (measure or brand or inner or noun.text == "sports"):
            return True
        if noun.text in nouns.SOLD_IN_PAIRS and word.verb and "pair" in quantity.text:
            return True
        if word.verb and word.verb_form == "ing":
            is_noun = word.kind in (Kind.MEDIUM, Kind.LANDMARK) or word.text in ("ring", "swing", "clearing")
            transitive = object_follows or (word.text in grammar.TRANSITIVE and not noun.adjective)
            return transitive or (not is_noun and (noun.kind in (*THINGS, Kind.WORN) or not more))
        if word.verb and word.verb_form == "ed" and word.kind not in THINGS:
            return not more or not (self._word(after).noun or self._word(after).adjective)
        if word.verb and word.verb_form == "s":
            if word.text in nouns.SOLD_IN_PAIRS and not thing:
                return False
            if word.kind is Kind.PART and not (quantity.singular or object_follows):
                return False  # "cat eyes glowing"
            if word.plural and quantity.count.low > 1 and noun.text not in nouns.UNCHANGED_IN_PLURAL:
                return False  # "five glass marbles"
            mostly_verb = word.mostly_verb and (word.kind not in THINGS or noun.kind in AGENTS)
            return (
                quantity.singular
                or object_follows
                or (thing and (mostly_verb or (more and quantity is not BARE)))
            )
        if word.verb > word.noun and not word.detectable and (object_follows or noun.kind in THINGS):
            return True
        if (
            colour_of(word.text)
            and more
            and quantity is not BARE
            and not (noun.detectable or noun.kind in AGENTS)
        ):
            return False  # "a pea green boat"
        describes = (
            word.adjective + word.adverb > word.noun or bool(colour_of(word.text)) or word.text[0].isdigit()
        )
        return describes and noun.kind in THINGS and noun.text not in _ALSO_MODIFIERS and not noun.adjective


def _could_end(word: Word) -> bool:
    if colour_of(word.text) or not word.text[0].isalpha() or len(word.text) == 1:
        return False
    return (
        word.mostly_noun
        or (word.kind in (Kind.LANDMARK, Kind.MEDIUM) and word.verb_form == "ing")
        or (word.unknown and "-" not in word.text)
        or (word.kind in THINGS and not word.adjective)
    )


def _up_to_the_noun(terms: list[Term], quantity: Quantity) -> list[Term]:
    """Drop what trails the last noun. An adjective ("orange", "remote") is a noun only after an article."""
    if len(terms) > 1 and terms[0].word.text in nouns.GIVEN_NAMES and not terms[1].word.verb_form:
        return terms[:2] if not terms[1].word.mostly_noun else terms  # "Walter White"
    for end in range(len(terms), 0, -1):
        word = terms[end - 1].word
        numbered = word.plural and quantity.count.low > 1  # "four keyboard keycaps"
        if (
            word.unknown
            and not numbered
            and any(term.word.kind in THINGS and _could_end(term.word) for term in terms[: end - 1])
        ):
            continue
        adjective = colour_of(word.text) or word.text == "remote"
        counted = quantity is not BARE and end == len(terms)
        if (counted and word.noun) or (_could_end(word) and not adjective) or (word.noun and word.plural):
            return terms[:end]
    return []


def _agreeing(quantity: Quantity, terms: list[Term]) -> Quantity:
    """A number counts only a noun that agrees with it: "two cats", but not "two tone car"."""
    head = terms[-1].word
    if quantity.form != "number":
        return quantity
    if head.text in nouns.SOLD_IN_PAIRS or ("pair" in quantity.text and head.singular in nouns.WORN_IN_PAIRS):
        if "pairs" in quantity.text:  # Shoes count as two, and spectacles as one.
            pairs = quantity.count.low // 2
            return (
                replace(quantity, count=CountRange(pairs, pairs))
                if head.text in nouns.SOLD_IN_PAIRS
                else quantity
            )
        if "pair" in quantity.text:
            return replace(quantity, form="article", count=SOME)
        return quantity
    if head.plural and quantity.count.high == 1:
        return BARE
    if head.countable_as_is or head.unknown:
        return quantity
    only_adjectives = all(not _could_end(term.word) for term in terms[:-1])
    plain = (only_adjectives or head.kind is Kind.ANIMAL) and quantity.count.low < 20
    return quantity if quantity.count.low <= 1 or plain else BARE
