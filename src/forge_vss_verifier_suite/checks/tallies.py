"""From uncertain instances to the probability of each count. Shared by the count and relation checks."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from ..domain.assertions import CountRange
from ..domain.labels import Label
from ..domain.objects import Census, Instance
from ..domain.outcomes import Outcome, failed, held
from ..domain.results import CheckFields, Violation

SURE = 0.85
"""The probability from which a yes-or-no answer is taken as given."""


@dataclass(frozen=True)
class Tally:
    chances: tuple[float, ...]
    """Of there being 0, 1, 2 and so on."""

    @classmethod
    def of(cls, probabilities: Iterable[float], missed: float = 0.0) -> Tally:
        """Independent instances, and a Poisson number of overlooked ones with mean `missed`."""
        chances = np.array([missed**k / math.factorial(k) for k in range(8 + 3 * int(missed))])
        for probability in probabilities:
            chances = np.convolve(chances, [1 - probability, probability])
        return cls(tuple((chances / chances.sum()).tolist()))

    @property
    def likeliest(self) -> int:
        return self.likeliest_within(CountRange(0, None))

    def likeliest_within(self, counts: CountRange) -> int:
        return max((k for k in range(len(self.chances)) if k in counts), key=self.chances.__getitem__)

    def chance(self, counts: CountRange) -> float:
        return sum(chance for k, chance in enumerate(self.chances) if k in counts)

    def possible(self, ratio: float) -> CountRange:
        """The counts that are at least `ratio` times as likely as the likeliest."""
        floor = ratio * max(self.chances)
        counts = [k for k, chance in enumerate(self.chances) if chance >= floor]
        return CountRange(counts[0], counts[-1])


def instances_of(label: Label, census: Census) -> list[Instance]:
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
