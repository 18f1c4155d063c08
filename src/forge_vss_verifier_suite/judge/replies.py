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
    position = 0
    while opening := _OPENING.search(final, position):
        try:
            value, position = _DECODER.raw_decode(final, opening.start())
            values[json.dumps(value, allow_nan=False)] = value
        except UnreadableReply:
            raise
        except (ValueError, RecursionError):
            raise UnreadableReply("the reply's JSON is cut off or malformed") from None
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
