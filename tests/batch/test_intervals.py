import numpy as np
import pytest

from forge_vss_verifier_suite.batch.compare.intervals import difference_interval, rate_interval, t_quantile


@pytest.mark.parametrize(("freedom", "tabled"), [(1, 12.706), (7, 2.365), (10, 2.228), (120, 1.980)])
def test_t_agrees_with_the_printed_tables(freedom, tabled):
    assert t_quantile(freedom) == pytest.approx(tabled, abs=0.002)


@pytest.mark.parametrize(
    ("prompts", "samples", "likeness"), [(8, 1, 0), (100, 1, 0), (10, 8, 0), (10, 8, 3), (50, 4, 3)]
)
def test_the_truth_is_covered_about_95_times_in_100(prompts, samples, likeness):
    """`likeness` is how much a prompt decides whether a generator's pictures pass."""
    random, trials, covered = np.random.default_rng(0), 600, np.zeros(2)
    clusters = np.repeat(range(prompts), samples).tolist()
    for _ in range(trials):
        chances = random.beta(*np.array([[[3], [4]], [[2], [1]]]) / (likeness**2 or 1e-6), (2, prompts))
        a, b = (random.random((2, prompts * samples)) < np.repeat(chances, samples, axis=1)).astype(int)
        low, high = difference_interval(list(zip(clusters, (b - a).tolist(), strict=True)))
        least, most = rate_interval(list(zip(clusters, a.tolist(), strict=True)))
        covered += low <= 0.8 - 0.6 <= high, least <= 0.6 <= most
    assert np.all((covered / trials >= 0.93) & (covered / trials <= 0.999))


def test_a_large_sample_gets_the_textbook_interval():
    values = [1] * 300 + [-1] * 100 + [0] * 600
    assert difference_interval(list(enumerate(values))) == pytest.approx([0.1628, 0.2372], abs=0.001)


def test_copies_of_a_picture_add_no_certainty():
    once = list(enumerate([1, 1, 1, 0, -1, 0, 1, 0]))
    assert difference_interval(once * 20) == difference_interval(once)


@pytest.mark.parametrize("count", [1, 3])
def test_a_few_pairs_that_all_agree_prove_nothing(count):
    low, high = difference_interval([(index, 1) for index in range(count)])
    assert low < 0 < high == 1
