"""Claims in a few words each, for people to compare with their prompt."""

from __future__ import annotations

import inflection

from ..domain.assertions import Claim, CountClaim
from ..domain.labels import Label
from .lexicon import look_up
from .nouns import UNCHANGED_IN_PLURAL


def claim_phrase(claim: Claim) -> str:
    if isinstance(claim, CountClaim):
        phrase = _count_phrase(claim)
    else:
        phrase = relation_phrase(claim.subject, claim.relation, claim.target)
    return phrase + " (warn only)" * (claim.warn_only and not claim.advisory)


def relation_phrase(subject: Label, relation: str, target: Label) -> str:
    return f"{subject.text} {relation.replace('_', ' ')} {target.text}"


def _count_phrase(claim: CountClaim) -> str:
    low, high, name = claim.count.low, claim.count.high, claim.label.text
    noun = claim.label.noun
    if low > 1 and name.endswith(noun) and not look_up(noun).plural and noun not in UNCHANGED_IN_PLURAL:
        name = inflection.pluralize(name)
    if high is None:
        return name if low == 1 else f"at least {low} {name}"
    if low == high:
        return f"{({0: 'no', 1: 'exactly 1'}).get(low, low)} {name}"
    return f"{low}-{high} {name}"
