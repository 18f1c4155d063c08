"""Claims from whichever of a prompt and plain assertions a caller gives."""

from __future__ import annotations

from ..domain.assertions import Claims
from ..prompts import Reading, read_prompt


def with_prompt(prompt: str | None, stated: Claims) -> tuple[Claims, Reading | None]:
    """Stated assertions take precedence over what is read from the prompt."""
    if prompt is None:
        return stated, None
    reading = read_prompt(prompt)
    return reading.claims + stated, reading
