"""From uncertain instances to the probability of each count. Shared by the count and relation checks."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from ...domain.assertions import CountRange
from ...domain.labels import Label
from ...domain.objects import Detections, Evidence, Instance, IsThere
from ...domain.outcomes import Outcome, failed, held
from ...domain.results import CheckFields, Violation

SURE = 0.8
"""The probability from which a yes-or-no answer is taken as given."""
_FURTHER_OUT = 0.15
"""How much rarer a false claim is for each further step from the truth."""


@dataclass(frozen=True)
class CountDistribution:
    chances: tuple[float, ...]
    """Of there being 0, 1, 2 and so on."""

    @classmethod
    def of(cls, probabilities: Iterable[float], missed: float = 0.0) -> CountDistribution:
        """Independent instances, and a geometric number of overlooked ones with mean `missed`."""
        chances = (missed / (1 + missed)) ** np.arange(8 + 10 * int(missed))
        for probability in probabilities:
            chances = np.convolve(chances, [1 - probability, probability])
        return cls(tuple((chances / chances.sum()).tolist()))

    @property
    def likeliest(self) -> int:
        return int(np.argmax(self.chances))

    def chance(self, counts: CountRange) -> float:
        return sum(chance for k, chance in enumerate(self.chances) if k in counts)

    def credence(self, claimed: CountRange) -> float:
        """The probability that a claim is true, if half of all claims are and false ones are mostly one out.

        A count that is merely one of many likely ones is thus neither believed nor ruled out.
        """
        counts = np.arange(len(self.chances))
        distance = np.maximum(claimed.low - counts, 0 if claimed.high is None else counts - claimed.high)
        slips = (distance > 0) * _FURTHER_OUT ** (distance.clip(1, 50) - 1) * np.where(counts, 0.425, 0.85)
        true = self.chance(claimed)
        return true / (true + float(slips @ self.chances))

    def plausible(self, least: float) -> CountRange:
        """From the lowest to the highest exact count whose credence reaches `least`."""
        counts = [k for k in range(len(self.chances)) if self.credence(CountRange(k, k)) >= least]
        likely = [k for k in counts if self.chances[k] >= 0.05 * max(self.chances)]
        return CountRange(min(likely, default=self.likeliest), max(likely, default=self.likeliest))


def together(first: float, second: float) -> float:
    """Two independent probabilities of one thing, as one."""
    return first * second / (first * second + (1 - first) * (1 - second))


def census_of(label: Label, evidence: Evidence) -> Detections | None:
    """The label's census. Where it has nothing clear, a witness can confirm its best box or set it aside."""
    census, present = evidence.censuses.get(label.noun), evidence.beliefs.get(IsThere(label.noun))
    best = census.instances[0].probability if census and census.instances else 0.0
    # A witness overlooks small things, so its no takes nothing from a box.
    if census is None or present is None or present < 0.6 or best >= SURE:
        return census
    if best < 0.4:
        return None
    confirmed = replace(census.instances[0], probability=together(best, present))
    return replace(census, instances=(confirmed, *census.instances[1:]))


def instances_of(label: Label, census: Detections) -> list[Instance]:
    """The census, likeliest first, with each probability that of also having the label's colour."""
    if label.colour is None:
        return list(census.instances)
    coloured = []
    for instance in census.instances:
        match = 0.5 if instance.colours is None else instance.colours.get(label.colour, 0.0)
        doubt = "colour_unclear" if 1 - SURE < match < SURE else instance.doubt
        coloured.append(replace(instance, probability=instance.probability * match, doubt=doubt))
    return sorted(coloured, key=lambda instance: -instance.probability)


def unmet(kind: str, found: Violation, confidence: float, warn_only: bool, fields: CheckFields) -> Outcome:
    """An assertion that is clearly untrue: hard, unless it was marked as a warning only."""
    if warn_only:
        return held(kind, [{**found, "severity": 0.3, "deviation": False}], confidence, **fields)
    return failed(kind, [found], confidence, **fields)
