"""Take the syntax of image generators out of a prompt: weights, flags, tags and quoted lettering."""

from __future__ import annotations

import re
import unicodedata
from dataclasses import dataclass

from .fields import as_sentences
from .lexicon import THINGS, look_up

_NUMBER = r"-?\d{0,6}\.?\d{1,6}"
_SETTINGS = re.compile(
    r"\bnegative[ _]prompts?\b.*|\b(?:negatives?|neg) ?:.*|^ *steps: \d.*|\bjob id:.*|(?<=[^\n#]) ?###.*",
    re.I | re.S | re.M,
)
_COMMENT = re.compile(r"/\*(?:[^*/]|\*(?!/)|/(?!\*))*\*/|(?:^ *(?:#|//)| (?:#|//) ).*", re.M)
_TERMINAL_CODE = re.compile(r"\x1b\[[\d;]*m")
_LIST_NUMBER = re.compile(r"^ *\d{1,2}[.)] ", re.M)
_NUMBER_AFTER = re.compile(
    r"\b([a-z]{2,20}s|people|(?:wo)?men|children)(?: ?[:=] ?(\d\d?)| \((\d\d?)\))(?= *(?:[,;\n]|\.?$))", re.I
)
_TIMES = re.compile(r"\b([a-z]{3,20}) [x\N{MULTIPLICATION SIGN}] ?([2-9])\b(?![.:])", re.I)
_EMPHASIS = re.compile(rf"(?:^|(?<=[,\s]))({_NUMBER})::([^:]{{1,200}})::")
_FLAG = re.compile(r"(?:^|(?<=[\s,.]))(?:--|\N{EM DASH}|\N{EN DASH})([a-z]+)\b", re.I)
_FLAG_VALUE = re.compile(r"(?:[ =]+(?:https?://\S+|[\d.:]+|raw\b|random\b))*")
_DASHED_FLAGS = ("no", "ar", "v", "s", "q", "c", "style", "stylize", "niji", "chaos", "seed", "sref", "iw")
_NEGATIVE_FLAGS = ("n", "neg", "negative", "np")
_TAG = re.compile(r"<[^<>]{0,200}>|https?://\S+|\bembedding:\S+|__\w+__|\b(?:score|source|rating)_\w+|@\w+")
_MINUS_WORD = re.compile(r"(?<=[^\n] )-[a-z]\w+")
_COMMAND = re.compile(r"^\s*(?:/imagine\b\s*)?(?:prompt\s*:)?", re.I)
_QUOTED = re.compile(r"\"([^\"]{1,300})\"|(?<!\w)'(\w(?:[^']|'(?=\w)){0,300}?)'(?!\w)")
_LETTERING = re.compile(
    r"\b(?:say|read|writ|text|word|sign|title|label|letter|caption|spell|name|call|logo|font|typo|slogan|"
    r"quote|phrase|print|cover|poster|banner|headline|bubble|inscri|engrav|embroider|shirt|storefront)",
    re.I,
)
_SWITCHED_OFF = re.compile(r"\([^():]{1,200}:\s*(?:-[\d.]+|0(?:\.0+)?)\s*\)|\([^()]{1,200}\)-\d[\d.]*")
_ALTERNATIVES = re.compile(r"\{([^{}|]*(?:\|[^{}|]*)+)\}|\[([^\[\]|]*(?:\|[^\[\]|]*)+)\]")
_SCHEDULE = re.compile(rf"\[([^\[\]:]*):([^\[\]:]*):\s*{_NUMBER}\s*\]")
_WEIGHT = re.compile(rf":\s*{_NUMBER}\s*(?=[)\]}}])|(?<=[a-z]):\d*\.\d+|(?<=\))\d\.\d+|(?<=[a-z)])\++(?!\w)")
_PARTS = re.compile(rf"::({_NUMBER})?")
_PUNCTUATION = str.maketrans("\u2018\u2019\u201c\u201d\u00ab\u00bb\u3001\u3002_", '\'\'"""",._')


@dataclass(frozen=True)
class PlainPrompt:
    text: str
    unwanted: list[str]
    """What Midjourney's `--no` lists."""
    removed: list[str]
    """Everything else that was taken out, apart from weights and brackets."""


def strip_markup(prompt: str) -> PlainPrompt:
    removed: list[str] = []

    def remove(match: re.Match[str]) -> str:
        removed.append(match[0].strip())
        return " , "

    text = unicodedata.normalize("NFKC", _TERMINAL_CODE.sub("", prompt)).translate(_PUNCTUATION)
    text = "".join(c for c in text if unicodedata.category(c) != "Cf").strip()
    if text.count('"') == 2 and text[0] == text[-1] == '"':
        text = text[1:-1]
    if _COMMENT.sub("", text).strip():
        text = _COMMENT.sub(lambda match: remove(match) and "", text)
    text = _SETTINGS.sub(remove, as_sentences(_COMMAND.sub("", text), removed))
    text = _EMPHASIS.sub(lambda match: match[2] if float(match[1]) > 0 else remove(match), text)
    text = _TIMES.sub(r"\2 \1", _NUMBER_AFTER.sub(_counted, _LIST_NUMBER.sub(". ", text)))
    text, unwanted = _without_flags(text, removed)
    text = _SWITCHED_OFF.sub(remove, _MINUS_WORD.sub(remove, _TAG.sub(remove, text)))
    if _LETTERING.search(_QUOTED.sub("", text)):
        text = _QUOTED.sub(remove, text)
    text = _SCHEDULE.sub(lambda match: _either([match[1], match[2]]), text)
    text = _ALTERNATIVES.sub(lambda match: _either((match[1] or match[2]).split("|")), text)
    text = _WEIGHT.sub("", _without_negative_parts(text, removed))
    text = re.sub(r"(?<=[a-z]{3})/(?=[a-z]{3})", " or ", text)
    text = re.sub(r"\bBREAK\b|\bAND\b(?=.*[a-z])", ".", text)
    # A line break ends a tag, unless it only wraps a sentence.
    text = re.sub(r"\s*\n\s*", " \n ", text)
    text = re.sub(r"[)\]}]\s*[(\[{]", " , ", text)
    return PlainPrompt(re.sub(r"[()\[\]{}\\*_\"#]", " ", text), unwanted, removed)


def _counted(match: re.Match[str]) -> str:
    """ "Cats: 2" as "2 Cats"."""
    number, word = match[2] or match[3], look_up(match[1].lower())
    if word.kind not in THINGS:
        return match[0]
    return f"{number} {word.singular if number == '1' else word.text}"


def _either(choices: list[str]) -> str:
    named = [choice for choice in choices if choice.strip()]
    return f" {' or '.join(named)} " if len(named) > 1 else f" maybe {''.join(named)} "


def _without_flags(text: str, removed: list[str]) -> tuple[str, list[str]]:
    # Phones turn "--" into a dash, which also sets off an aside.
    flags = [m for m in _FLAG.finditer(text) if m[0].startswith("--") or m[1].lower() in _DASHED_FLAGS]
    starts = [*(flag.start() for flag in flags), len(text)]
    kept, unwanted = [text[: starts[0]]], []
    for flag, end in zip(flags, starts[1:], strict=True):
        rest = text[flag.end() : end]
        if flag[1].lower() == "no":
            unwanted += [item.strip() for item in re.split(r",|\b(?:and|or)\b", rest) if item.strip()]
        elif flag[1].lower() in _NEGATIVE_FLAGS:
            removed.append(flag[0] + rest.rstrip())
        else:
            words = _FLAG_VALUE.sub("", rest, count=1)
            removed.append(flag[0] + rest.removesuffix(words))
            kept.append(words)
    return " , ".join(kept), unwanted


def _without_negative_parts(text: str, removed: list[str]) -> str:
    """Midjourney's `part::weight`, where a weight of zero or less asks for less of it."""
    pieces = _PARTS.split(text)
    kept = []
    for part, weight in zip(pieces[::2], [*pieces[1::2], None], strict=True):
        if weight and float(weight) <= 0:
            removed.append(f"{part.strip()}::{weight}")
        else:
            kept.append(part)
    return " , ".join(kept)
