"""The one place where a prompt, a ledger and stated assertions become a request."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from .domain.assertions import Claims
from .domain.errors import MediaError
from .domain.request import DEFAULT_TIMEOUT_S, Request
from .domain.results import VERIFIER_NAMES


def make_request(
    claims: Claims | None = None,
    *,
    prompt: str | None = None,
    embedded_in: Any = None,
    ledger: object = None,
    strict: bool = False,
    verifiers: Sequence[str] | None = None,
    timeout_s: float = DEFAULT_TIMEOUT_S,
    expect_prompt: bool = False,
) -> Request:
    """Everything that the prompt and the ledger claim is checked, and `claims` win where they differ.

    `embedded_in` is a picture or clip whose own prompt is to be checked; one that carries none cannot pass.
    `expect_prompt` says the same of a `prompt` that is None or blank, as a data set's may be.
    `strict` makes advisory claims required. A wrong argument raises `ValueError`.
    """
    if not isinstance(strict, bool):
        raise ValueError(f"strict: {strict!r} is not True or False")
    names: Any = VERIFIER_NAMES if verifiers is None else verifiers
    request = Request(Claims() if claims is None else claims, names, timeout_s)
    stated, read = request.claims, Claims()

    if embedded_in is not None:
        if prompt is not None:
            raise ValueError("prompt: give a prompt or ask for the embedded one, not both")
        from .media.embedded import embedded_prompt

        try:
            prompt, expect_prompt = embedded_prompt(embedded_in), True
        except MediaError as error:
            return replace(request, error=error)
    if expect_prompt and (prompt is None or (isinstance(prompt, str) and not prompt.strip())):
        request = replace(request, prompt_missing=True)
    elif prompt is not None:
        from .prompts import read_prompt

        reading = read_prompt(prompt)
        read, advisory = reading.claims, reading.advisory
        request = replace(
            request,
            prompted=True,
            understood=reading.understood + (advisory if strict else ()),
            advisory=() if strict else advisory,
            not_checked=reading.not_checked,
        )

    if ledger is not None:
        from .vss_ledger_adapter import LedgerError, read_ledger

        try:
            order = read_ledger(ledger)
        except LedgerError as error:
            return replace(request, error=error)
        read &= order.claims
        request = replace(request, scene_id=order.scene_id, unrouted=tuple(order.unrouted))

    claims = read + stated
    return replace(request, claims=claims.with_each(advisory=False) if strict else claims)
