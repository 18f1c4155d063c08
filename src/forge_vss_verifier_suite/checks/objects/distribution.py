"""From a count distribution to the probability that a claim is true. Shared by counts and relations."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from ...domain.assertions import CountRange
from ...domain.labels import Label
from ...domain.objects import CLEARLY_PRESENT, Detections, HowMany, Instance, Question, WhatColour, Where
from ...domain.outcomes import Outcome, failed, held, unchecked
from ...domain.results import CONFIDENCE_CAP, CheckFields, Violation

NONE, SOME = CountRange(0, 0), CountRange(1, None)

# A false FAIL throws a picture away, so failing takes longer odds than passing. A thing is easier to see
# than to count, and an absence is as hard to see as a presence is to rule out.
PASS_FROM, FAIL_BELOW = 0.72, 0.13
_PRESENT_FROM, _ABSENT_FROM = 0.7, 1 - FAIL_BELOW
_LONGER_ODDS = 4
"""How much surer than for a pass a model must be to fail a check before the next model is asked."""
WILDLY_WRONG = 0.003
"""The probability of each count that the models rule out. They can take a heap of things for one."""
_ONE_OUT = 0.425
"""The share of false claims that are one too many, and of those that are one too few."""
_FURTHER_OUT, _FAR_OUT = 0.5, 0.25
"""How much rarer a false claim is for each further step from the truth, and at most in all."""
_CLEAR_MATCH = 0.8
_MOST_CALIBRATED, _MOST_COUNTED = 15, 25


def beyond_counting(found: Detections, claimed: CountRange) -> bool:
    """Whether the claim is about a crowd, of which the models make out only a part."""
    seen = found.likeliest
    if seen > _MOST_COUNTED:
        return claimed.low > seen if claimed.high is None else claimed.high >= _MOST_COUNTED
    partly_seen = seen > 0 and max(found.chances) < _CLEAR_MATCH
    return partly_seen and claimed.low > max(seen, _MOST_CALIBRATED)


def credence(found: Detections, claimed: CountRange) -> float:
    """The probability that a claim is true, if half of all claims are and false ones are mostly one out.

    Presence is decided first. A count that is one of many likely ones is neither believed nor ruled out.
    """
    if found.counted_as and claimed.high is not None and found.likeliest > claimed.high:
        return 0.5
    if beyond_counting(found, claimed):
        return 0.5 * found.present
    chances, counts = np.array(found.chances), np.arange(len(found.chances))
    distance = np.maximum(claimed.low - counts, 0 if claimed.high is None else counts - claimed.high)
    slips = (distance > 0) * _ONE_OUT * np.maximum(_FURTHER_OUT ** (distance.clip(1, 50) - 1), _FAR_OUT)
    true = float(chances[1:] @ (distance[1:] <= 0))
    given_presence = true and true / (true + float(slips[1:] @ chances[1:]))
    chance = min(found.chances[0] * (claimed.low == 0) + found.present * given_presence, 1.0)
    slip = float(slips[found.likeliest])
    return chance + (1 - chance) * WILDLY_WRONG / (WILDLY_WRONG + slip) if slip else chance


@dataclass(frozen=True)
class Matches:
    """The instances of a noun that have a label's kind and colour."""

    likely: Detections
    extremes: tuple[Detections, ...]
    """Other readings, where a kind or colour is unjudged or unclear. Any count between them may be right."""
    present_from: float = _PRESENT_FROM

    @classmethod
    def of(cls, label: Label, found: Detections) -> Matches:
        def match(instance: Instance, unjudged: float) -> float:
            kind = unjudged if instance.kind is None else instance.kind
            if label.colour is None:
                return kind
            return kind * (unjudged if instance.colours is None else instance.colours.get(label.colour, 0.0))

        def with_doubt(instance: Instance) -> Instance:
            if not 1 - _CLEAR_MATCH < match(instance, 0.5) < _CLEAR_MATCH:
                return instance
            kind_is_clear = (instance.kind or 0) >= _CLEAR_MATCH
            return replace(instance, doubt="colour_unclear" if kind_is_clear else "kind_unclear")

        found = replace(found, instances=tuple(map(with_doubt, found.instances)))
        none, half, every = ([match(i, unjudged) for i in found.instances] for unjudged in (0, 0.5, 1))
        if label.colour is None and all(each == 1 for each in none):
            return cls(found, ())
        apart, present_from = found.keeping(half), PASS_FROM if label.colour else _PRESENT_FROM
        if none != every:
            return cls(apart, (found.keeping(none), found.keeping(every)), present_from)
        if label.colour is None:
            return cls(apart, ())
        # Two things of unclear colour may be alike or not, and a verdict has to hold either way.
        unclear = any(1 - _CLEAR_MATCH < each < _CLEAR_MATCH for each in half[: found.likeliest])
        return cls(found.keeping(half, together=True), (apart,) if unclear else (), present_from)

    def verdict(self, claimed: CountRange, *, advisory: bool = False) -> Literal["PASS", "HOLD", "FAIL"]:
        """For an advisory claim no further model will be asked."""
        found = self.likely
        chances = [credence(each, claimed) for each in (found, *self.extremes)]
        decides_from = 0.0 if advisory else found.decides_from
        # No single model's silence decides anything.
        if decides_from and found.present < CLEARLY_PRESENT:
            return "HOLD"
        # Nor does its word that several of a group are missing, since one box can hold several.
        if decides_from and 1 < found.likeliest < claimed.low - 1:
            return "HOLD"
        if found.provisional and not found.likeliest and claimed.low:
            return "HOLD"
        if not found.countable and found.likeliest and claimed.low > 1:
            return "HOLD"
        if found.likeliest in claimed:
            usual = {SOME: self.present_from, NONE: _ABSENT_FROM}.get(claimed, PASS_FROM)
            return "PASS" if min(chances) >= max(usual, decides_from) else "HOLD"
        readings = [each.likeliest for each in (found, *self.extremes)]
        if claimed.overlaps(CountRange(min(readings), max(readings))):
            return "HOLD"
        return "FAIL" if max(chances) < min(FAIL_BELOW, (1 - decides_from) / _LONGER_ODDS) else "HOLD"


def questions_about(label: Label, claimed: CountRange = SOME) -> list[Question]:
    counting = [] if claimed in (NONE, SOME) else [HowMany(label.noun)]
    return [Where(label.noun), *counting, *([WhatColour(label.noun)] if label.colour else [])]


def confidence(chance: float) -> float:
    """Scaled to the cap and not cut at it, so that firmer verdicts still rank higher."""
    return CONFIDENCE_CAP * max(chance, 1 - chance)


def unobserved(kind: str, what: str, advisory: bool, fields: CheckFields) -> Outcome:
    """No model has looked for the label, or none gave a usable answer."""
    why = "not looked for, as it is advisory" if advisory else "no model knows it or gave a usable answer"
    fields["reason"] = "not_looked_for" if advisory else "label_unknown"
    return unchecked(kind, f"{what}: {why}.", **fields)


def unmet(kind: str, found: Violation, chance: float, warn_only: bool, fields: CheckFields) -> Outcome:
    """A claim that is clearly untrue: hard, unless it was marked as a warning only."""
    if warn_only:
        return held(kind, [{**found, "severity": 0.3, "deviation": False}], confidence(chance), **fields)
    return failed(kind, [found], confidence(chance), **fields)
