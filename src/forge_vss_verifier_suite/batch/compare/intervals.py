"""95% intervals for a mean over pictures, of which those that share a prompt are not independent.

The sample counts for as many independent pictures as its cluster-robust variance says (Korn and Graubard,
1998). A few imagined ones are added, so that a small sample that all agrees does not seem certain.
"""

import math
from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from statistics import fmean

Sample = Sequence[tuple[Hashable, float]]
"""Each value after its cluster."""

_NEGLIGIBLE_VARIANCE = 1e-12
# Student's t at 97.5%, for so few degrees of freedom that the series below is not exact enough.
_SMALL_T = {1: 12.706, 2: 4.303, 3: 3.182, 4: 2.776, 5: 2.571, 6: 2.447}
_Z = 1.959964


def difference_interval(sample: Sample, reach: float = 1) -> list[float]:
    """For paired differences of up to `reach` either way (Agresti and Min, 2005)."""
    return _interval(sample, {-reach: 0.5, reach: 0.5} | {0: 1}, lowest=-1)


def rate_interval(sample: Sample) -> list[float]:
    """For values that are 0 or 1 (Agresti and Coull, 1998)."""
    return _interval(sample, {0: 2, 1: 2}, lowest=0)


def _interval(sample: Sample, imagined: Mapping[float, float], lowest: float) -> list[float]:
    clusters = len({cluster for cluster, _ in sample})
    if clusters < 2:
        return [lowest, 1]
    weight = _effective_size(sample, clusters) / len(sample)
    weighted = [*((value, weight) for _, value in sample), *imagined.items()]
    values, weights = zip(*weighted, strict=True)
    centre = fmean(values, weights)
    variance = fmean([(value - centre) ** 2 for value in values], weights) / sum(weights)
    margin = t_quantile(clusters - 1) * math.sqrt(variance)
    return [round(max(centre - margin, lowest), 4), round(min(centre + margin, 1), 4)]


def _effective_size(sample: Sample, clusters: int) -> float:
    mean, residuals = fmean(value for _, value in sample), defaultdict[Hashable, float](float)
    for cluster, value in sample:
        residuals[cluster] += value - mean
    each = fmean((value - mean) ** 2 for _, value in sample)
    if each < _NEGLIGIBLE_VARIANCE:
        return clusters
    of_mean = clusters / (clusters - 1) * sum(total**2 for total in residuals.values()) / len(sample) ** 2
    return each / max(of_mean, each / len(sample))


def t_quantile(freedom: int) -> float:
    """At 97.5%, by the Cornish-Fisher series (Abramowitz and Stegun, 26.7.5)."""
    terms = (
        _Z,
        (_Z**3 + _Z) / 4,
        (5 * _Z**5 + 16 * _Z**3 + 3 * _Z) / 96,
        (3 * _Z**7 + 19 * _Z**5 + 17 * _Z**3 - 15 * _Z) / 384,
    )
    return _SMALL_T.get(freedom) or float(sum(term / freedom**power for power, term in enumerate(terms)))
