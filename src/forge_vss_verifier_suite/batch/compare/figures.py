"""Pairs to means, differences and intervals."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean

from ...domain.comparison import Change, Group, Slice
from .intervals import difference_interval, rate_interval
from .pairing import Pair
from .reading import Outcome

Measure = Callable[[Outcome], float | None]


def passes(outcome: Outcome) -> bool:
    return outcome.verdict == "PASS"


@dataclass(frozen=True)
class Figures:
    by_prompt: bool
    """Whether pictures of one prompt count as related. A picture without one stands alone."""
    score_reach: float
    """The largest change of score in any pair, which a small slice may just have missed."""

    def slice(self, pairs: Sequence[Pair]) -> Slice:
        return {
            "pairs": len(pairs),
            "prompts": len({self._cluster(*pair) for pair in pairs}),
            **self._change(pairs, passes),
            "holds": {"a": _holds(pair.a for pair in pairs), "b": _holds(pair.b for pair in pairs)},
            "score": self._change(pairs, lambda outcome: outcome.score, reach=self.score_reach),
        }

    def slices(self, pairs: Sequence[Pair], label: Callable[[Pair], str]) -> dict[str, Slice]:
        labelled = defaultdict(list)
        for pair in pairs:
            labelled[label(pair)].append(pair)
        return {name: self.slice(some) for name, some in labelled.items()}

    def faults(self, pairs: Sequence[Pair]) -> dict[str, Change]:
        def has(kind: str) -> Measure:
            return lambda outcome: None if outcome.faults is None else kind in outcome.faults

        kinds = {kind for pair in pairs for outcome in pair for kind in outcome.faults or ()}
        return {kind: self._change(pairs, has(kind)) for kind in sorted(kinds)}

    def group(self, outcomes: Sequence[Outcome]) -> Group:
        scores = [outcome.score for outcome in outcomes if outcome.score is not None]
        return {
            "pictures": len(outcomes),
            "holds": _holds(outcomes),
            "pass_rate": fmean(map(passes, outcomes)),
            "interval": rate_interval([(self._cluster(outcome), passes(outcome)) for outcome in outcomes]),
            "score": fmean(scores) if scores else None,
        }

    def _change(self, pairs: Sequence[Pair], measure: Measure, *, reach: float = 1) -> Change:
        known = [
            (self._cluster(*pair), a, b)
            for pair in pairs
            if (a := measure(pair.a)) is not None and (b := measure(pair.b)) is not None
        ]
        if not known:
            return {"a": None, "b": None, "difference": None, "interval": None}
        differences = [(cluster, b - a) for cluster, a, b in known]
        return {
            "a": fmean(a for _, a, _ in known),
            "b": fmean(b for _, _, b in known),
            "difference": fmean(value for _, value in differences),
            "interval": difference_interval(differences, reach),
        }

    def _cluster(self, *outcomes: Outcome) -> Hashable:
        prompt = max(outcome.prompt for outcome in outcomes) or outcomes[0].understood
        return prompt if prompt and self.by_prompt else outcomes[0]


def _holds(outcomes: Iterable[Outcome]) -> int:
    return sum(outcome.verdict == "HOLD" for outcome in outcomes)
