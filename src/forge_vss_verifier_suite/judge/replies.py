"""JSON from a model's reply, which may be wrapped in reasoning, fences and prose.

Nothing is repaired: a list cut off after three of its items is not a list of three.
"""

import json
import re
from typing import Any

from .errors import UnreadableReply

# A bracket that opens JSON, or a broken attempt at it, unlike those in "see [1]" and "{name}".
_OPENING = re.compile(r"""\{\s*(?:["'}]|\w+\s*:|\Z)|\[\s*(?:["{\[\]]|\Z)""")
_REASONING_END = re.compile(r"</think(?:ing)?>")
_REASONING_START = re.compile(r"<think(?:ing)?>")
# A model that will not or cannot look often adds the empty answer that it was asked for.
# "I cannot see any dogs" is an observation, and is not matched.
_PICTURE = r"(?:image|picture|photo|frame|attachment)s?"
_DECLINING = re.compile(
    r"\bI(?: cannot| (?:can|won|couldn|don).t| (?:will|could|do) not|(?:.m| am| was) (?:unable|not able) to) "
    r"(?:help|assist|comply|analy[sz]e|process|identify(?! any)"
    rf"|(?:see|view|access|open|load) (?:(?:the|an|any|this|these|your) )?{_PICTURE})\b"
    rf"|\bno {_PICTURE} (?:\w+ ){{0,2}}(?:attached|provided|received)\b",
    re.IGNORECASE,
)


def final_text(text: str) -> str:
    """The reply without its reasoning, whose opening tag some servers leave out."""
    final = _REASONING_END.split(text)[-1]
    if _REASONING_START.search(final):
        raise UnreadableReply("the reply ends inside the model's reasoning")
    return final.strip()


def json_values(text: str) -> list[Any]:
    """Each top-level object or array in the final answer, in order, with exact repeats left out."""
    final = final_text(text)
    values: dict[str, Any] = {}
    position, prose = 0, []
    while opening := _OPENING.search(final, position):
        prose.append(final[position : opening.start()])
        try:
            value, position = _DECODER.raw_decode(final, opening.start())
            values[json.dumps(value, allow_nan=False)] = value
        except UnreadableReply:
            raise
        except (ValueError, RecursionError):
            raise UnreadableReply("the reply's JSON is cut off or malformed") from None
    if values and any(map(_DECLINING.search, [*prose, final[position:]])):
        raise UnreadableReply("the model says that it did not look")
    if any(isinstance(value, dict) and value.get("error") for value in values.values()):
        raise UnreadableReply("the reply reports an error")
    return list(values.values())


def read_json(text: str) -> Any:
    """The one object or array in the final answer."""
    values = json_values(text)
    if len(values) != 1:
        raise UnreadableReply(f"the reply holds {'several different JSON values' if values else 'no JSON'}")
    return values[0]


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members = dict(pairs)
    if len(members) < len(pairs):
        raise UnreadableReply("the reply repeats a key within one JSON object")
    return members


_DECODER = json.JSONDecoder(object_pairs_hook=_without_repeats, strict=False)
