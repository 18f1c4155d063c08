"""Judging a face: the emotion that it shows, and how well its lips read."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

from ..judge.errors import UnreadableReply
from ..judge.replies import final_text, json_values
from ..judge.seam import DEFAULT_MAX_TOKENS, DEFAULT_MODEL, Judge, judge_frames
from .prompts import DEFAULT_LABELS, emotion_prompt, legibility_prompt

_DENIAL = r"(?:\b(?:not|never|no|neither|nor)|n['\N{RIGHT SINGLE QUOTATION MARK}]t)(?: \w+){0,2}[\s*\"']+"


def judge_emotion(
    frames: Sequence[bytes],
    *,
    labels: Iterable[str] | None = None,
    judge: Judge | None = None,
    model: str = DEFAULT_MODEL,
    max_tokens: int = DEFAULT_MAX_TOKENS,
    api_key: str | None = None,
) -> str | None:
    """The one of `labels` that a frame or short strip shows, or None if the reply names none or several.

    Raises `VisionJudgeError` if the judge does not answer.
    """
    choices = [] if isinstance(labels, str) else list(DEFAULT_LABELS if labels is None else labels)
    if not choices or not all(isinstance(label, str) and label.strip() for label in choices):
        raise ValueError("labels: expected a list of one or more words")
    prompt = emotion_prompt(choices)
    reply = (judge or judge_frames)(
        frames, prompt=prompt, model=model, max_tokens=max_tokens, api_key=api_key
    )
    try:
        return _label_in(final_text(reply), choices)
    except UnreadableReply:
        return None


def judge_legibility(
    frames: Sequence[bytes],
    text: str,
    *,
    judge: Judge | None = None,
    model: str = DEFAULT_MODEL,
    max_tokens: int = DEFAULT_MAX_TOKENS,
    api_key: str | None = None,
) -> tuple[int, str] | None:
    """How well a dense strip reads as `text`, from 1 to 5, and the words heard; None for any other reply.

    Raises `VisionJudgeError` if the judge does not answer.
    """
    if not isinstance(text, str) or not text.strip():
        raise ValueError("text: expected the line that is spoken")
    prompt = legibility_prompt(text)
    reply = (judge or judge_frames)(
        frames, prompt=prompt, model=model, max_tokens=max_tokens, api_key=api_key
    )
    try:
        scores = {_score(value) for value in json_values(reply)}
    except UnreadableReply:
        return None
    return scores.pop() if len(scores) == 1 else None


def _label_in(reply: str, labels: Sequence[str]) -> str | None:
    spelling = {label.strip().casefold(): label for label in labels}
    # Longest first, so that "very happy" is not also "happy".
    any_label = "|".join(map(re.escape, sorted(spelling, key=len, reverse=True)))
    whole, words = rf"(?<![\w-])_*({any_label})_*(?![\w-])", reply.casefold()
    named = set(re.findall(whole, words))
    return spelling[named.pop()] if len(named) == 1 and not re.search(_DENIAL + whole, words) else None


def _score(value: Any) -> tuple[int, str] | None:
    fields = {key.lower(): member for key, member in value.items()} if isinstance(value, dict) else {}
    score, heard = fields.get("legibility"), fields.get("heard")
    return (score, heard) if type(score) is int and 1 <= score <= 5 and isinstance(heard, str) else None
