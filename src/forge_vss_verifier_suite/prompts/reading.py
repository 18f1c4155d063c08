"""Read a prompt, before and apart from the verifiers."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from ..domain.assertions import Claims, PairClaim
from ..domain.request import Request
from ..vss_ledger_adapter.schema import ROUTES, EntityType
from ..vss_ledger_adapter.writer import Description, write_ledger
from . import nouns
from .claims import claims_of
from .lexicon import AGENTS, Kind
from .local import sketch_prompt
from .sketch import Link, Sketch, Thing
from .wording import claim_phrase, relation_phrase

if TYPE_CHECKING:
    from ..judge.ladder import Ladder

MAX_PROMPT_LENGTH = 100_000

_ENTITY_TYPES: dict[Kind | None, EntityType] = {
    **dict.fromkeys(AGENTS, "agent"),
    Kind.CONTAINER: "container",
    Kind.LAMP: "light_source",
    Kind.SCENERY: "background",
}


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

    @property
    def request(self) -> Request:
        """For `Verifier.run`. Its result also says how the prompt was read."""
        return Request(
            self.claims,
            prompted=True,
            understood=self.understood,
            advisory=self.advisory,
            not_checked=self.not_checked,
        )


def read_prompt(text: str, *, ladder: Ladder | str | None = None) -> Reading:
    """Find what a prompt claims: things, numbers, absences, colours and relations.

    With a `ladder` ("provider:model,..."), a hosted model reads it; `SourceError` says why none could.
    """
    if not isinstance(text, str) or not text.strip():
        raise ValueError("prompt: expected text that is not blank")
    if len(text) > MAX_PROMPT_LENGTH:
        raise ValueError(f"prompt: at most {MAX_PROMPT_LENGTH:,} characters can be read, not {len(text):,}")
    # A command line hands over bytes that are not UTF-8 as lone surrogates, which JSON cannot carry.
    text = text.encode(errors="replace").decode()
    sketch = sketch_prompt(text)
    if ladder is not None:
        from .hosted import ask_for_ledger, merge

        sketch = merge(ask_for_ledger(text, ladder, sketch), sketch)
    claims, links = claims_of(sketch)
    rest = _not_checked(sketch, claims, links)
    unrouted = [
        PairClaim(
            subject=link.subject.label, relation=link.relation, target=link.target.label, warn_only=True
        )
        for link in links
        if link.relation in ROUTES and ROUTES[link.relation].destination is None
    ]
    descriptions = {thing.label: _description(thing, sketch) for thing in reversed(sketch.things)}
    # A ledger has fields of its own for modifiers and for "near".
    unsupported = _not_checked(sketch, claims, [link for link in links if link.relation != "near"])
    ledger = write_ledger(text, claims, descriptions, unrouted, unsupported)
    modifiers = [
        f"{' '.join(thing.attributes)} ({thing.name})" for thing in sketch.things if thing.attributes
    ]
    return Reading(
        claims,
        tuple(claim_phrase(claim) for claim in claims.each if not claim.advisory),
        tuple(dict.fromkeys([*modifiers, *rest])),
        ledger.to_json(),
        tuple(claim_phrase(claim) for claim in claims.each if claim.advisory),
    )


def parse_prompt(text: str, *, ladder: Ladder | str | None = None) -> dict[str, Any]:
    """Return a valid VSS-1 ledger for a prompt. The arguments are those of `read_prompt`."""
    return read_prompt(text, ladder=ladder).ledger


def _not_checked(sketch: Sketch, claims: Claims, links: list[Link]) -> list[str]:
    claimed = {(claim.label, claim.count.high == 0) for claim in claims.counts}
    found = ["no " * t.absent + t.label.text for t in sketch.things if (t.label, t.absent) not in claimed]
    found += [relation_phrase(link.subject.label, link.relation, link.target.label) for link in links]
    return found + sketch.leftovers


def _description(thing: Thing, sketch: Sketch) -> Description:
    supports = any(link.target is thing and link.relation in ("on", "supported_by") for link in sketch.links)
    flat = thing.kind is Kind.SCENERY or thing.label.noun in nouns.SURFACES
    kind = "surface" if supports and flat else _ENTITY_TYPES.get(thing.kind, "object")
    lamp = any(other.kind is Kind.LAMP and other.label == thing.label for other in sketch.things)
    return Description("light_source" if lamp else kind, thing.attributes, thing.doubt)
