"""The issues in a judge's reply, and the frames that they are about."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any, Literal

from typing_extensions import TypedDict

from ..judge.errors import UnreadableReply
from ..judge.replies import final_text, json_values
from .findings import Finding

_GRAVE = ("error", "critical", "fatal", "severe", "major", "high", "blocker")
_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth")
_NUMBERED = re.compile(r"\b(?:frame|image)s?[\s#_]*(\d{1,4}(?:\s*(?:,|-|\N{EN DASH}|&|and|to)\s*\d{1,4})*)\b")
_RANKED = re.compile(rf"\b({'|'.join(_ORDINALS)}|last|final) (?:frame|image)\b")


class Issue(TypedDict):
    severity: Literal["warning", "error"]
    where: str
    what: str


def parse_issues(text: str) -> list[Issue] | None:
    """Every issue that a reply reports, or None if it gives no verdict. Only a plain empty list is clean."""
    try:
        values = json_values(text)
    except UnreadableReply:
        return _salvaged(text) or None
    lists = [found for value in values for found in _issue_lists(value)]
    issues = [issue for found in lists for issue in _issues(found)]
    return issues if issues or (lists and all(found == [] for found in lists)) else None


def as_finding(issue: Issue, times_s: Sequence[float]) -> Finding:
    """At the time of the frames that the issue names, or else across all that the judge saw."""
    named = _times_named(issue["where"], times_s) or _times_named(issue["what"], times_s) or times_s
    end_s = max(named) if max(named) > min(named) else None
    return Finding.at(
        min(named), end_s, issue["severity"], "judge_issue", issue["what"], where=issue["where"]
    )


def _lowered(value: dict[str, Any]) -> dict[str, Any]:
    return {key.strip().lower(): member for key, member in value.items()}


def _issue_lists(value: Any) -> Iterator[Any]:
    if isinstance(value, list):
        for item in value:
            yield from _issue_lists(item)
    elif isinstance(value, dict):
        if {"what", "severity"} & _lowered(value).keys() and "issues" not in _lowered(value):
            yield [value]
            return
        for key, member in value.items():
            yield from [member] if key.strip().lower() == "issues" else _issue_lists(member)


def _issues(item: Any) -> Iterator[Issue]:
    if isinstance(item, list):
        for member in item:
            yield from _issues(member)
    elif isinstance(item, str) and item.strip():
        grave = bool(re.match(r"\W*error\b", item, re.IGNORECASE))
        yield {"severity": "error" if grave else "warning", "where": "", "what": item.strip()}
    elif isinstance(item, dict) and item:
        fields = _lowered(item)
        grave = _words(fields.pop("severity", None)).lower() in _GRAVE
        where, what = _words(fields.pop("where", None)), _words(fields.pop("what", None))
        what = what or "; ".join(filter(None, map(_words, fields.values())))
        yield {
            "severity": "error" if grave else "warning",
            "where": where,
            "what": what or "The judge reported an issue and did not describe it.",
        }


def _words(value: Any) -> str:
    return "" if value is None else value.strip() if isinstance(value, str) else json.dumps(value)


def _salvaged(text: str) -> list[Issue]:
    """The whole issues in a broken reply, and a warning that there may have been more."""
    issues: list[Issue] = []
    with suppress(UnreadableReply):
        for candidate in re.findall(r"\{[^{}]*\}", final_text(text)):
            with suppress(ValueError, RecursionError):
                issues += _issues(list(_issue_lists(json.loads(candidate))))
    warning = "The judge's reply is cut off or malformed, so it may have found more."
    return [*issues, {"severity": "warning", "where": "", "what": warning}] if issues else []


def _times_named(words: str, times_s: Sequence[float]) -> list[float]:
    words = words.lower()
    lists = [words] if words.isdecimal() else _NUMBERED.findall(words)
    numbers = [int(number) for found in lists for number in re.findall(r"\d{1,4}", found)]
    numbers += [_ORDINALS.index(r) + 1 if r in _ORDINALS else len(times_s) for r in _RANKED.findall(words)]
    return [times_s[n - 1] for n in numbers] if all(1 <= n <= len(times_s) for n in numbers) else []
