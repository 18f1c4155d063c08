import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from forge_vss_verifier_suite.checks.objects.counts import check_counts
from forge_vss_verifier_suite.domain.assertions import Claims
from forge_vss_verifier_suite.domain.geometry import Box, Size
from forge_vss_verifier_suite.domain.objects import AreSeveral, Detections, Evidence, Instance, IsThere

SIZE = Size(1000, 1000)


def census(*probabilities, doubt=None, **fields):
    boxes = (Box(600 + 30 * i, 700, 620 + 30 * i, 720) for i in range(len(probabilities)))
    return Detections(
        tuple(Instance(b, p, doubt) for b, p in zip(boxes, probabilities, strict=True)), **fields
    )


def outcomes(counts, censuses=None, beliefs=None):
    return check_counts(Claims.from_arguments(counts).counts, Evidence(censuses or {}, beliefs or {}), SIZE)


def verdicts(*arguments, **keywords):
    return [outcome.check["verdict"] for outcome in outcomes(*arguments, **keywords)]


def test_four_clear_birds_are_not_five():
    (outcome,) = outcomes({"birds": 5}, {"bird": census(*[0.999] * 4)})
    (found,) = outcome.violations
    assert outcome.check["verdict"] == "FAIL"
    assert (found["type"], found["entity"], found["expected"], found["observed"]) == (
        "count_mismatch",
        "birds",
        5,
        4,
    )
    assert found["location_hint"] == "lower_right_quadrant"


@pytest.mark.parametrize(
    ("count", "verdict"), [(3, "FAIL"), (4, "HOLD"), (5, "HOLD"), (6, "FAIL"), ("4-5", "PASS")]
)
def test_a_doubtful_instance_widens_the_interval_by_one(count, verdict):
    (outcome,) = outcomes({"birds": count}, {"bird": census(*[0.999] * 4, 0.5, doubt="reflection")})
    assert outcome.check["verdict"] == verdict
    if verdict == "HOLD":
        assert (outcome.violations[0]["likely_count"], outcome.violations[0]["reason"]) == (
            "4-5",
            "reflection",
        )


def test_a_label_that_nothing_observed_is_not_zero():
    for count in (0, 1, "1+"):
        (outcome,) = outcomes({"gryphon": count})
        assert (outcome.check["verdict"], outcome.violations) == ("HOLD", ())
        assert "measured" not in outcome.check


def test_a_narrower_word_says_what_could_not_be_told():
    (outcome,) = outcomes({"man": 1}, {"man": census(0.99, counted_as="person")})
    assert outcome.check["verdict"] == "PASS"
    assert "cannot tell" in outcome.check["message"]


def test_other_people_are_no_evidence_against_one_man():
    two = census(0.99, 0.99, counted_as="person")
    assert verdicts({"man": 1}, {"man": two}) == ["HOLD"]
    assert verdicts({"man": 0}, {"man": two}) == ["HOLD"]
    assert verdicts({"man": 3}, {"man": two}) == ["FAIL"]
    assert verdicts({"man": 1, "woman": 1}, {"man": two, "woman": two}) == ["PASS", "PASS"]


def test_one_person_is_not_both_a_man_and_a_woman():
    one = census(0.99, counted_as="person")
    assert verdicts({"man": 1, "woman": 1}, {"man": one, "woman": one}) == ["HOLD", "HOLD"]


def test_a_partial_census_can_show_too_many_but_not_too_few():
    balls = {"ball": census(0.99, 0.99, partial=True)}
    assert [verdicts({"ball": n}, balls) for n in (1, 2, 5)] == [["FAIL"], ["PASS"], ["HOLD"]]


@pytest.mark.parametrize(
    ("colours", "verdict"), [({"red": 0.98}, "PASS"), ({"blue": 0.98}, "FAIL"), (None, "HOLD")]
)
def test_a_colour_has_to_be_seen(colours, verdict):
    car = Detections((Instance(Box(0, 0, 9, 9), 0.99, colours=colours),))
    assert verdicts({"red car": 1}, {"car": car}) == [verdict]


@pytest.mark.parametrize(
    ("present", "several", "count", "verdict"),
    [
        (0.95, 0.5, "1+", "PASS"),
        (0.95, 0.1, 1, "PASS"),
        (0.95, 0.5, 1, "HOLD"),
        (0.95, 0.95, 3, "HOLD"),
        (0.95, 0.5, 0, "HOLD"),
        (0.02, 0.5, 0, "PASS"),
        (0.02, 0.5, 2, "HOLD"),
        (0.5, 0.1, 1, "HOLD"),
    ],
)
def test_a_witness_can_pass_what_it_can_tell_and_fails_nothing(present, several, count, verdict):
    beliefs = {IsThere("lamp"): present, AreSeveral("lamp"): several}
    assert verdicts({"lamps": count}, beliefs=beliefs) == [verdict]


@settings(derandomize=True, deadline=None)
@given(st.lists(st.floats(0, 1), max_size=8), st.floats(0, 2))
def test_at_most_one_exact_count_passes_and_the_likeliest_never_fails(probabilities, missed):
    found = {"cat": census(*probabilities, missed=missed)}
    results = [outcomes({"cat": n}, found)[0] for n in range(12)]
    assert [result.check["verdict"] for result in results].count("PASS") <= 1
    for result in results:
        assert result.check["confidence"] <= 0.85
        if result.check["verdict"] == "FAIL":
            assert results[result.check["measured"]].check["verdict"] != "FAIL"


def test_a_crowd_that_is_partly_made_out_may_be_larger():
    crowd = {"person": census(0.99, 0.99, 0.99, 0.99, 0.6, 0.3, missed=0.05)}
    assert [verdicts({"people": n}, crowd) for n in (8, 12)] == [["HOLD"], ["FAIL"]]
