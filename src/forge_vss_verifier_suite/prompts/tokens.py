"""Plain text to words, with set phrases joined and numbers as digits."""

from __future__ import annotations

import re
import unicodedata
from dataclasses import dataclass

from . import grammar

_TOKEN = re.compile(
    r"(?:f/?)?\d+(?:[.,:/]\d+)+\w*|\d+\+|\w+(?:[-'\N{EN DASH}/]\w+)*|[^\w\s'-]|\n|(?<=\s)-+(?=\s)"
)
_TAG_COUNT = re.compile(
    r"(\d\+?)((?:girl|boy|cat|dog|man|woman|men|women|people|person|male|female)s?)\b", re.I
)
_SPACED_DIGITS = re.compile(r"\b\d(?: \d\b)+(?: [sk]\b)?|\b\d [dk]\b")
"""As one bot stored its prompts: "1 9 8 0 s", "4 k"."""
_ONE_MORE = re.compile(r"(?<=\w )a (?:third|fourth|fifth)(?: one)?(?=,| is\b| [a-z]+[^s]s\b)")
_AGE = re.compile(r"\by[./]o\b\.?", re.I)
_PLURAL_OWNER = re.compile(r"(?<=[a-z]s)'(?= [a-z])", re.I)
_THOUSANDS = re.compile(r"(?<=\d),(?=000\b)")
_NOBODY = re.compile(r"\b(?:nobody|no[ -]one)\b", re.I)
_SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen
    sixteen seventeen eighteen nineteen"""
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_ONES = {word: n for n, word in enumerate(_SMALL.split())}
_NUMBERS = _ONES | {
    f"{tens}{gap}{ones}" if n else tens: 20 + 10 * t + n
    for t, tens in enumerate(_TENS.split())
    for ones, n in list(_ONES.items())[:10]
    for gap in " -"
}
_SPELLINGS = {word: str(n) for word, n in _NUMBERS.items()} | grammar.JOINERS | {"w/o": "without"}
_SET_PHRASES = grammar.FUNCTION_WORDS | _SPELLINGS.keys()
_JOINING = grammar.FUNCTION_WORDS - grammar.NEGATIONS - grammar.PRONOUNS
_LONGEST = max(phrase.count(" ") for phrase in _SET_PHRASES) + 1


@dataclass
class Token:
    text: str
    """Lower case. Any mark that ends a sentence is `.`, and any other mark `,`."""
    written: str
    used: bool = False
    """Whether it went into a thing or a link. What is left over is reported."""


def tokenize(text: str) -> list[Token]:
    text = _SPACED_DIGITS.sub(lambda match: match[0].replace(" ", ""), _THOUSANDS.sub("", text))
    text = _ONE_MORE.sub("another", _AGE.sub("year old", text))
    if not re.search(r"(?<!\w)'\w", text):
        text = _PLURAL_OWNER.sub("'s", text)
    text = _NOBODY.sub("no people", _TAG_COUNT.sub(r"\1 \2", text))
    written = _TOKEN.findall(text.replace("w/ ", "with "))
    written = [word for i, word in enumerate(written) if word != "\n" or _ends_a_line(written, i)]
    lower = [_without_accents(word.lower()) for word in written]
    tokens, i = [], 0
    while i < len(lower):
        size = next((n for n in range(_LONGEST, 1, -1) if " ".join(lower[i : i + n]) in _SET_PHRASES), 1)
        word = " ".join(lower[i : i + size])
        word = _SPELLINGS.get(word, word)
        if not word[0].isalnum():
            word = "." if word in ".!?;" else ","
        tokens.append(Token(word, " ".join(written[i : i + size])))
        i += size
    return tokens


def _without_accents(word: str) -> str:
    """As the word list spells "café". Other scripts stay as they are."""
    plain = "".join(c for c in unicodedata.normalize("NFD", word) if not unicodedata.combining(c))
    return plain if plain.isascii() and plain else word


def _ends_a_line(written: list[str], index: int) -> bool:
    """Editors wrap a sentence anywhere, and a break that leaves it unfinished is only a space."""
    before, after = written[index - 1].lower(), "".join(written[index + 1 : index + 2]).lower()
    unfinished = (grammar.FUNCTION_WORDS, grammar.ARTICLES, grammar.DEFINITE, _NUMBERS)
    return not (after in _JOINING or before.isdigit() or any(before in group for group in unfinished))
