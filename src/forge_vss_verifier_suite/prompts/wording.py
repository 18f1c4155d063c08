"""Claims in a few words each, for people to compare with their prompt."""

from __future__ import annotations

import inflection

from ..domain.assertions import CountClaim
from .lexicon import look_up
from .nouns import UNCHANGED_IN_PLURAL
from .sketch import Link

_SOFT = " (warn only)"


def count_phrase(claim: CountClaim) -> str:
    low, high, name = claim.count.low, claim.count.high, claim.label.text
    noun = claim.label.noun
    if low > 1 and name.endswith(noun) and not look_up(noun).plural and noun not in UNCHANGED_IN_PLURAL:
        name = inflection.pluralize(name)
    if high is None:
        phrase = name if low == 1 else f"at least {low} {name}"
    elif low == high:
        phrase = f"{({0: 'no', 1: 'exactly 1'}).get(low, low)} {name}"
    else:
        phrase = f"{low}-{high} {name}"
    return phrase + _SOFT * claim.warn_only


def link_phrase(link: Link, *, checked: bool = False) -> str:
    phrase = f"{link.subject.label.text} {link.relation.replace('_', ' ')} {link.target.label.text}"
    return phrase + _SOFT * (checked and not link.firm)
