"""Notes: texts in a ledger that state what VSS-1 has no field for.

They lie in `attributes` and `unsupported_claims`, which are free text, so the ledger stays valid and other
programs pass over them. docs/ledgers.md has the forms.
"""

from __future__ import annotations

import re
from dataclasses import replace
from typing import Any, cast, get_args

from ..domain.assertions import (
    Claim,
    CountClaim,
    CountRange,
    LightClaim,
    LightRelation,
    PairClaim,
    Relation,
    RelationClaim,
)
from ..domain.labels import Label

MARK = "vss1:"
UNREAD = f"{MARK} unread"

_FLAGS = r"(?P<warn_only> warn_only)?(?P<advisory> advisory)?"
_COUNT = re.compile(rf"{MARK} count (?P<count>\S+){_FLAGS}")
_ABSENT = re.compile(rf"{MARK} absent{_FLAGS} = (?P<label>.+)")
_PAIR = re.compile(
    rf"{MARK} (?P<subjects>[1-9]\d{{0,8}}) (?P<subject>\w+) (?P<relation>\w+) (?P<target>\w+){_FLAGS}"
)


def count_note(claim: CountClaim) -> str:
    """For the `attributes` of the claim's entity, or, if it is an absence, for `unsupported_claims`."""
    if claim.count.high == 0:
        return f"{MARK} absent{_flag_words(claim)} = {claim.label.text}"
    return f"{MARK} count {claim.count.to_json()}{_flag_words(claim)}"


def pair_note(claim: PairClaim, ids: dict[Label, str]) -> str:
    subjects = claim.subjects if isinstance(claim, RelationClaim) else 1
    return f"{MARK} {subjects} {ids[claim.subject]} {claim.relation} {ids[claim.target]}{_flag_words(claim)}"


def read_count(note: str, label: Label, count: int) -> CountClaim:
    """An entity's note. A `count` above 1 stays exact, so that an edit of that field is never ignored."""
    if not (match := _COUNT.fullmatch(note)):
        raise ValueError("not a note")
    claim = CountClaim(label, CountRange.from_value(match["count"]), **_flags(match))
    return replace(claim, count=CountRange(count, count)) if count > 1 else claim


def read_claim(note: str, labels: dict[str, Label]) -> Claim:
    """A note of `unsupported_claims`. `labels` are the entities', by id."""
    if match := _ABSENT.fullmatch(note):
        return CountClaim(Label.from_text(match["label"]), CountRange(0, 0), **_flags(match))
    if not (match := _PAIR.fullmatch(note)) or not {match["subject"], match["target"]} <= labels.keys():
        raise ValueError("not a note")
    pair = {"subject": labels[match["subject"]], "target": labels[match["target"]]}
    fields: dict[str, Any] = {**_flags(match), **pair}
    if match["relation"] in get_args(LightRelation):
        return LightClaim(relation=cast(LightRelation, match["relation"]), **fields)
    if match["relation"] not in get_args(Relation):
        raise ValueError("not a relation")
    return RelationClaim(
        relation=cast(Relation, match["relation"]), subjects=int(match["subjects"]), **fields
    )


def _flag_words(claim: Claim) -> str:
    return " warn_only" * claim.warn_only + " advisory" * claim.advisory


def _flags(match: re.Match[str]) -> dict[str, Any]:
    return {flag: bool(match[flag]) for flag in ("warn_only", "advisory")}
