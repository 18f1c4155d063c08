"""The words before a noun that say how many."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

from ..domain.assertions import CountRange
from . import grammar

SOME = CountRange(1, None)
Form = Literal["bare", "article", "definite", "number", "vague"]


@dataclass(frozen=True)
class Quantity:
    form: Form
    count: CountRange = SOME
    text: str = ""
    size: int = 0
    """How many tokens it took."""

    @property
    def singular(self) -> bool:
        return self.form == "article" or self.count.high == 1


BARE = Quantity("bare")
_N = r"(\d{1,3}|\d{1,6}000)"
_APPROXIMATE = r"about|around|approximately|roughly|nearly|almost|some|maybe"
_VAGUE = (
    r"several|many|some|any|multiple|numerous|various|countless|(?:a )?few|"
    r"(?:a lot|lots|plenty|dozens|hundreds|thousands|millions|tons) of|"
    r"(?:a )?dozen or so"
)
_COUNTS: list[tuple[str, Callable[..., tuple[int, int | None]]]] = [
    (rf"(?:between )?{_N} (?:or|to|and(?= \d+ \S+s\b)) {_N}", lambda a, b: (min(a, b), max(a, b))),
    (rf"{_N}[-\N{{EN DASH}}]{_N}", lambda a, b: (min(a, b), max(a, b))),
    (rf"(?:at most|up to|not? more than|a maximum of) {_N}", lambda n: (min(n, 1), n)),
    (rf"{_N} or (?:fewer|less)", lambda n: (min(n, 1), n)),
    (rf"(?:at least|no (?:fewer|less) than|a minimum of) {_N}", lambda n: (n, None)),
    (rf"{_N}(?:\+| or more)", lambda n: (n, None)),
    (rf"more than {_N}", lambda n: (n + 1, None)),
    (rf"(?:fewer|less) than {_N}", lambda n: (min(n, 1), max(n - 1, 1))),
    (r"(?:an?|1) hundred(?! and)", lambda: (100, 100)),
    (r"(?:an?|\d+) (?:hundred(?: and \d+)?|thousand|million)", lambda: (1000, 1000)),
    (rf"{_N} pairs of", lambda n: (2 * n, 2 * n)),
    (r"(?:a )?half (?:a )?dozen|a half-dozen", lambda: (6, 6)),
    (rf"{_N} dozen", lambda n: (12 * n, 12 * n)),
    (r"(?:a )?dozen", lambda: (12, 12)),
    (r"(?:an? |1 |the )?(?:pair|duo) of", lambda: (2, 2)),
    (r"a couple of|both(?= \S+s\b(?<!ss))", lambda: (2, 2)),
    (r"(?:a )?trio of", lambda: (3, 3)),
    (r"(?:a )?quartet of", lambda: (4, 4)),
    (r"(?:a )?quintet of", lambda: (5, 5)),
    (r"(?:a |1 |only a |just a )single(?: ,)?|exactly an?", lambda: (1, 1)),
    (
        rf"(?:(?:exactly|precisely|only|just|the|all|these|those|his|her|their|my|our|your|its) )?{_N}x?",
        lambda n: (n, n),
    ),
]
_PATTERNS = [(re.compile(f"(?:{pattern})(?= |$)"), bounds) for pattern, bounds in _COUNTS]
_VAGUE_PATTERN = re.compile(rf"(?:{_VAGUE}|(?:{_APPROXIMATE}) (?:\d+|a dozen))(?= |$)")


def quantity_at(words: Sequence[str]) -> Quantity:
    """Read the quantity that these tokens start with."""
    text = " ".join(words)
    if match := _VAGUE_PATTERN.match(text):
        return Quantity("vague", SOME, match[0], _size(words, match[0]))
    for pattern, bounds in _PATTERNS:
        if match := pattern.match(text):
            count = CountRange(*bounds(*map(int, match.groups())))
            return Quantity("number", count, match[0], _size(words, match[0]))
    if words and words[0] in grammar.ARTICLES:
        return Quantity("article", SOME, words[0], 1)
    if words and words[0] in grammar.DEFINITE:
        return Quantity("definite", SOME, words[0], 1)
    return BARE


def _size(words: Sequence[str], text: str) -> int:
    return next(n for n in range(1, len(words) + 1) if len(" ".join(words[:n])) >= len(text))
