"""Read a prompt, before and apart from the verifiers."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from ..domain.assertions import MAX_ASSERTIONS, Claims
from .claims import claims_of, is_checked
from .ledgers import ledger_of
from .local import sketch_prompt
from .sketch import Sketch
from .wording import count_phrase, link_phrase

if TYPE_CHECKING:
    from ..judge.ladder import Ladder

MAX_PROMPT_LENGTH = 10_000


@dataclass(frozen=True)
class Reading:
    claims: Claims
    """For `Verifier.verify`. If nothing was understood, they hold the verdict."""
    understood: tuple[str, ...]
    """The required claims in words: "3 apples", "no people", "cat left of dog"."""
    not_checked: tuple[str, ...]
    """The rest of the prompt. These are its own words, so they stay out of results and receipts."""
    ledger: dict[str, Any]
    advisory: tuple[str, ...] = ()
    """The advisory claims in words. They are shown and scored, and move no verdict."""


def read_prompt(text: str, *, ladder: Ladder | str | None = None) -> Reading:
    """Find what a prompt claims, including what a ledger cannot hold: absence, ranges, colours, "left of".

    With a `ladder` ("provider:model,..."), a hosted model reads it; `SourceError` says why none could.
    """
    if not isinstance(text, str) or not text.strip():
        raise ValueError("prompt: expected text that is not blank")
    if len(text) > MAX_PROMPT_LENGTH:
        raise ValueError(f"prompt: at most {MAX_PROMPT_LENGTH:,} characters can be read, not {len(text):,}")
    # A command line hands over bytes that are not UTF-8 as lone surrogates, which JSON cannot carry.
    text = text.encode(errors="replace").decode()
    sketch = sketch_prompt(text)
    if max(len(sketch.things), len(sketch.links)) > MAX_ASSERTIONS:
        raise ValueError(f"prompt: it names more than the {MAX_ASSERTIONS} things that one call can check")
    if ladder is None:
        ledger = ledger_of(text, sketch)
    else:
        from .hosted import ask_for_ledger, merge

        ledger = ask_for_ledger(text, ladder, sketch)
        sketch = merge(ledger, sketch)
    claims = claims_of(sketch)
    understood = [count_phrase(claim) for claim in claims.counts]
    understood += [link_phrase(link, checked=True) for link in sketch.links if is_checked(link)]
    return Reading(claims, tuple(dict.fromkeys(understood)), _not_checked(sketch, claims), ledger.to_json())


def parse_prompt(text: str, *, ladder: Ladder | str | None = None) -> dict[str, Any]:
    """Return a valid VSS-1 ledger for a prompt. The arguments are those of `read_prompt`."""
    return read_prompt(text, ladder=ladder).ledger


def _not_checked(sketch: Sketch, claims: Claims) -> tuple[str, ...]:
    claimed = {claim.label for claim in claims.counts if claim.count.high == 0}
    found = [f"{' '.join(thing.attributes)} ({thing.name})" for thing in sketch.things if thing.attributes]
    found += [f"no {t.label.text}" for t in sketch.things if t.absent and t.label not in claimed]
    found += [link_phrase(link) for link in sketch.links if not is_checked(link)]
    return tuple(dict.fromkeys([*found, *sketch.leftovers]))
