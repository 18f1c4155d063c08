"""A sketch as a VSS-1 ledger. What the format has no place for goes to `unsupported_claims`."""

from __future__ import annotations

import hashlib
import re
from collections import Counter
from typing import Any

from ..domain.assertions import DEFAULT_TOLERANCE
from ..vss_ledger_adapter.schema import MIN_NEAR_TOLERANCE, ROUTES, EntityType, Ledger
from . import nouns
from .claims import count_claims
from .lexicon import AGENTS, Kind, look_up
from .sketch import Link, Sketch, Thing
from .wording import count_phrase, link_phrase

_TOLERANCES = {"containment_v1": DEFAULT_TOLERANCE, "count_v1": 0.0, "perspective_v1": 0.15, "shadow_v1": 0.1}


def validated(prompt: str, body: dict[str, Any]) -> Ledger:
    """Complete a ledger's four lists with its prompt and id. Both parsers end here."""
    digest = hashlib.sha256(prompt.encode()).hexdigest()
    return Ledger.from_json({**body, "scene_id": f"scene_{digest[:8]}", "raw_prompt": prompt})


def ledger_of(prompt: str, sketch: Sketch) -> Ledger:
    claims = count_claims(sketch.things)
    exact = {claim.label for claim in claims if claim.count.low == claim.count.high and not claim.warn_only}
    links = [link for link in sketch.links if link.relation in ROUTES]
    linked = {thing for link in links for thing in (link.subject, link.target)}
    supports = {link.target for link in links if link.relation in ("on", "supported_by")}
    ids = _ids(
        [t for t in sketch.things if not t.absent and (t.distinct or t in linked or _alone(t, sketch))]
    )
    entities, uncertainties = [], []
    for thing, name in ids.items():
        entities.append(
            {
                "id": name,
                "label": thing.name,
                "type": _type(thing, thing in supports),
                # A ledger's count above 1 is exact, so a lower bound is written as 1.
                "count": thing.count.low if thing.label in exact else 1,
                "attributes": [*thing.attributes, *filter(None, [thing.colour])],
            }
        )
        if thing.doubt or thing.standing == "soft":
            reason = thing.doubt or "The prompt may not mean that the thing itself is shown."
            uncertainties.append({"target_id": name, "reason": reason})
    assertions = [
        _assertion(number, link, ids, link.subject.label in exact) for number, link in enumerate(links, 1)
    ]
    counted = {
        link.subject.label for link, a in zip(links, assertions, strict=True) if a["class"] == "HARD_COUNT"
    }
    beyond = [
        count_phrase(claim)
        for claim in claims
        if claim.count.to_json() != "1+"
        and not (claim.label in exact and (claim.count.low > 1 or claim.label in counted))
    ]
    beyond += [link_phrase(link) for link in sketch.links if link.relation not in ROUTES]
    unsupported = [f"{phrase} (VSS-1 cannot state this)" for phrase in beyond] + sketch.leftovers
    body = {"entities": entities, "assertions": assertions, "uncertainties": uncertainties}
    return validated(prompt, body | {"unsupported_claims": list(dict.fromkeys(unsupported))})


def _alone(thing: Thing, sketch: Sketch) -> bool:
    return next(t for t in sketch.things if t.label.noun == thing.label.noun and not t.absent) is thing


def _ids(things: list[Thing]) -> dict[Thing, str]:
    numbers: Counter[str] = Counter()
    ids = {}
    for thing in things:
        stem = re.sub(r"[^a-z0-9]+", "_", thing.name).strip("_") or "thing"
        numbers[stem] += 1
        ids[thing] = f"{stem}_{numbers[stem]}"
    return ids


def _type(thing: Thing, supports: bool) -> EntityType:
    if supports and (thing.standing == "setting" or look_up(thing.name).singular in nouns.SURFACES):
        return "surface"
    if thing.standing == "setting":
        return "background"
    if thing.kind in AGENTS:
        return "agent"
    return (
        "container"
        if thing.kind is Kind.CONTAINER
        else "light_source"
        if thing.kind is Kind.LAMP
        else "object"
    )


def _assertion(number: int, link: Link, ids: dict[Thing, str], exact: bool) -> dict[str, Any]:
    route = ROUTES[link.relation]
    # Only "on" has a second verifier and class, which also make the subject's count exact.
    choice = -1 if exact and link.firm else 0
    verifier, hard = route.verifiers[choice], link.firm and route.destination == "count_containment"
    return {
        "id": f"assert_{number:03}",
        "subject": ids[link.subject],
        "relation": link.relation,
        "target": ids[link.target],
        "class": route.classes[choice],
        "verifier": verifier,
        "tolerance": _TOLERANCES.get(verifier, MIN_NEAR_TOLERANCE),
        "failure_action": "LOCAL_REPAIR" if hard else "WARN_ONLY",
        "status": "UNVERIFIED",
    }
