"""Prompts written as fields, in JSON or as "Subject: a cat", turned into sentences."""

from __future__ import annotations

import re

_OPENS_JSON = re.compile(r'\{\s*"[^"\n]{1,60}"\s*:')
_JSON_PIECE = re.compile(r'"((?:[^"\\]|\\.)*)"(\s*:)?|([{}\[\]])|(\d+)|"')
_LABEL = re.compile(r"(?:^|(?<=[\n.;|]))[\s*#>•-]{0,8}([A-Za-z][A-Za-z &/_-]{1,30}?)[ *]{0,3}:(?!:|/|\d)")
_FIELD_END = re.compile(r"\.(?:\s|$)|\n|\||$")
_UNWANTED = re.compile(
    r"negativ|avoid|exclu|forbid|prohibit|unwanted|undesir|not.?include|don.?t|^(?:no|uc)$"
)
_NOT_SHOWN = re.compile(
    r"style|camera|lens|light|mood|palette|colou?rs|colou?r.?(?:scheme|grad)|quality|resolution|ratio|format|"
    r"render|aesthetic|atmosphere|tone|typograph|font|text|title|caption|slogan|artist|inspir|reference|"
    r"param|seed|steps|sampler|cfg|output|meta|technical|genre|medium|keyword|audience|purpose|^(?:id|version)$"
)
_SUBJECT = re.compile(r"subject|character|prompt|main|product|^(?:object|person|people|animal)s?$")
_PLAIN = re.compile(r"scene|setting|background|foreground|environment|description|details|theme|composition")
_COUNT_KEYS = ("count", "number", "quantity")
_NOUN_KEYS = ("type", "name", "label", "object", "species", "item", "subject")


def as_sentences(text: str, removed: list[str]) -> str:
    """Keys assert nothing, and neither do fields about style or what to avoid. Those go to `removed`."""
    if opening := _OPENS_JSON.search(text):
        end = text.rfind("}") + 1 or len(text)
        fields = _json_values(text[opening.start() : end], removed)
        text = " . ".join(
            [text[: opening.start()].replace("```json", ""), *fields, text[max(end, opening.end()) :]]
        )
    kept, done = [], 0
    for label in _LABEL.finditer(text):
        key = label[1].lower()
        if label.start() < done or key.count(" ") > 2:
            continue
        dropped = _UNWANTED.search(key) or _NOT_SHOWN.search(key.rpartition(" ")[2])
        ending = _FIELD_END.search(text, label.end())
        # "Anime style: a cat on a sofa" has only this one field.
        if (
            dropped
            and ending
            and (_UNWANTED.search(key) or label.start() or ending.end() < len(text.rstrip()))
        ):
            kept.append(text[done : label.start()])
            done = ending.end()
            removed.append(text[label.start() : done].strip(" .\n|"))
        elif _SUBJECT.search(key) or _PLAIN.fullmatch(key):
            kept.append(text[done : label.start()] + " . in the background" * (key == "background"))
            done = label.end()
            kept[-1] += " " if key == "background" else " . "
    return "".join([*kept, text[done:]])


def _json_values(text: str, removed: list[str]) -> list[str]:
    """The strings, the subject's first. Prompts are often not quite JSON, so only brackets are followed."""
    values: list[tuple[bool, str]] = []
    scopes = [_Scope(False, False)]
    for piece in _JSON_PIECE.finditer(text):
        string, colon, bracket, number = piece.groups()
        scope = scopes[-1]
        hidden = scope.hidden or bool(_UNWANTED.search(scope.key) or _NOT_SHOWN.search(scope.key))
        main = scope.main or bool(_SUBJECT.search(scope.key))
        if colon:
            scope.key = string[:60].lower()
        elif bracket in ("{", "["):
            scopes.append(_Scope(hidden, main))
        elif bracket and len(scopes) > 1:
            scopes.pop()
        elif string and hidden:
            removed.append(string)
        elif scope.key in _COUNT_KEYS and (number or string):
            scope.count = number or string
        elif string:
            if scope.key in _NOUN_KEYS and scope.noun_at is None:
                scope.noun_at = len(values)
            values.append((main, re.sub(r"\\[nt]|\\", " ", string)))
        if scope.count and scope.noun_at is not None:
            was_main, noun = values[scope.noun_at]
            values[scope.noun_at], scope.count = (was_main, f"{scope.count} {noun}"), ""
    return [value for _, value in sorted(values, key=lambda pair: not pair[0])]


class _Scope:
    """An object or a list that is open."""

    def __init__(self, hidden: bool, main: bool) -> None:
        self.hidden, self.main = hidden, main
        self.key = self.count = ""
        self.noun_at: int | None = None
