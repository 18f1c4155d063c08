"""Which picture of one run answers to which of the other."""

import os
from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Sequence
from typing import NamedTuple

from .reading import Outcome


class Pair(NamedTuple):
    a: Outcome
    b: Outcome

    @property
    def score_gap(self) -> float:
        return 0 if self.a.score is None or self.b.score is None else abs(self.b.score - self.a.score)


def pair_up(a: Sequence[Outcome], b: Sequence[Outcome]) -> list[Pair]:
    """By name, or else by prompt, and each picture at most once.

    Generators number their files alike, so one name for two different prompts makes no pair. Several
    pictures of one prompt are paired in their order, which has nothing to do with their verdicts.
    """
    stems = _stems(a) | _stems(b)
    keys: tuple[Callable[[Outcome], Hashable], ...] = (
        lambda outcome: (outcome.name, outcome.prompt),
        lambda outcome: (stems[outcome], outcome.prompt),
        lambda outcome: outcome.prompt or outcome,
        lambda outcome: outcome.name,
        lambda outcome: stems[outcome],
    )
    partners: dict[Outcome, Outcome] = {}
    for key in keys:
        taken, waiting = set(partners.values()), defaultdict[Hashable, deque[Outcome]](deque)
        for theirs in b:
            if theirs not in taken:
                waiting[key(theirs)].append(theirs)
        for ours in a:
            queue = waiting.get(key(ours))
            if queue and ours not in partners and len({ours.prompt, queue[0].prompt} - {""}) < 2:
                partners[ours] = queue.popleft()
    return [Pair(ours, partners[ours]) for ours in a if ours in partners]


def _stems(outcomes: Sequence[Outcome]) -> dict[Outcome, str]:
    """Names without their suffix and the folders that all of them share: `flux/1.png` is `sdxl/1.jpg`."""
    shared = os.path.commonprefix([outcome.name for outcome in outcomes]).rfind("/") + 1  # noqa: RUF071
    return {outcome: os.path.splitext(outcome.name[shared:])[0] for outcome in outcomes}  # noqa: PTH122
