"""Claims as a ledger that `read_ledger` reads back as the same claims."""

from __future__ import annotations

import hashlib
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from ..domain.assertions import DEFAULT_TOLERANCE, Claims, PairClaim
from ..domain.labels import Label
from . import notes
from .claims import plain_claims
from .schema import MIN_NEAR_TOLERANCE, ROUTES, EntityType, Ledger


@dataclass(frozen=True)
class Description:
    """What a ledger says of a thing beyond its claim."""

    type: EntityType
    attributes: Sequence[str] = ()
    doubt: str | None = None


def completed(prompt: str, body: dict[str, Any]) -> Ledger:
    """Validate a ledger's four lists, with its prompt and an id that is made from the prompt."""
    digest = hashlib.sha256(prompt.encode()).hexdigest()
    return Ledger.from_json({**body, "scene_id": f"scene_{digest[:8]}", "raw_prompt": prompt})


def write_ledger(
    prompt: str,
    claims: Claims,
    descriptions: Mapping[Label, Description],
    unrouted: Iterable[PairClaim] = (),
    unsupported: Iterable[str] = (),
) -> Ledger:
    """State the claims in plain VSS-1 as far as that goes, with a note wherever it would read otherwise."""
    shown = {claim.label: claim for claim in claims.counts if claim.count.high != 0}
    ids = _ids(shown)
    exact = {
        label for label, c in shown.items() if c.count.low == c.count.high and not (c.advisory or c.warn_only)
    }
    entities = [
        {
            "id": ids[label],
            "label": label.text,
            "type": descriptions[label].type,
            "count": claim.count.low if label in exact else 1,
            "attributes": _free_text(descriptions[label].attributes),
        }
        for label, claim in shown.items()
    ]
    doubts = {
        label: descriptions[label].doubt or "A good picture need not show it." * (c.advisory or c.warn_only)
        for label, c in shown.items()
    }
    # Plain VSS-1 holds every counted subject to a relation, so one about fewer of them is only a note.
    stated = [
        pair
        for pair in (*claims.pairs, *unrouted)
        if pair.relation in ROUTES
        and {pair.subject, pair.target} <= ids.keys()
        and (
            pair.subject not in exact
            or getattr(pair, "subjects", None) in (None, shown[pair.subject].count.low)
        )
    ]
    body: dict[str, Any] = {
        "entities": entities,
        "assertions": [_assertion(n, pair, ids, pair.subject in exact) for n, pair in enumerate(stated, 1)],
        "uncertainties": [{"target_id": ids[label], "reason": why} for label, why in doubts.items() if why],
        "unsupported_claims": _free_text(unsupported),
    }
    plain = plain_claims(completed(prompt, body), {name: label for label, name in ids.items()})
    for entity, claim in zip(body["entities"], shown.values(), strict=True):
        entity["attributes"] += [notes.count_note(claim)] * (claim not in plain.counts)
    agreed = {replace(pair, id="") for pair in (*plain.relations, *plain.light_relations)}
    body["unsupported_claims"][:0] = [
        *(notes.count_note(claim) for claim in claims.counts if claim.label not in shown),
        *(notes.pair_note(pair, ids) for pair in claims.pairs if replace(pair, id="") not in agreed),
        *[notes.UNREAD] * bool(claims.unread),
    ]
    return completed(prompt, body)


def _free_text(texts: Iterable[str]) -> list[str]:
    """A prompt's own words must not be read back as a note."""
    return list(dict.fromkeys(f'"{text}"' if text.startswith(notes.MARK) else text for text in texts))


def _ids(labels: Iterable[Label]) -> dict[Label, str]:
    numbers: Counter[str] = Counter()
    ids = {}
    for label in labels:
        stem = re.sub(r"[^a-z0-9]+", "_", label.text).strip("_") or "thing"
        numbers[stem] += 1
        ids[label] = f"{stem}_{numbers[stem]}"
    return ids


def _assertion(number: int, pair: PairClaim, ids: dict[Label, str], exact: bool) -> dict[str, Any]:
    route, hard = ROUTES[pair.relation], not (pair.warn_only or pair.advisory)
    # Only "on" has a second verifier and class, which also make the subject's count exact.
    choice = -1 if exact and hard else 0
    return {
        "id": f"assert_{number:03}",
        "subject": ids[pair.subject],
        "relation": pair.relation,
        "target": ids[pair.target],
        "class": route.classes[choice],
        "verifier": route.verifiers[choice],
        "tolerance": DEFAULT_TOLERANCE if route.destination else MIN_NEAR_TOLERANCE,
        "failure_action": "LOCAL_REPAIR" if hard else "LOG" if pair.advisory else "WARN_ONLY",
        "status": "UNVERIFIED",
    }
