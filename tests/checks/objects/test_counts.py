from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from forge_vss_verifier_suite.checks.objects.counts import check_count
from forge_vss_verifier_suite.domain.assertions import Claims
from forge_vss_verifier_suite.domain.geometry import Box, Size
from forge_vss_verifier_suite.domain.objects import Detections, Evidence, Instance, count_chances

SIZE = Size(1000, 1000)


def seen(*probabilities, doubt=None, missed=0.0, **fields):
    instances = (
        Instance(Box(600 + 30 * i, 700, 620 + 30 * i, 720), p, doubt, id=f"thing_{i + 1}")
        for i, p in enumerate(probabilities)
    )
    return Detections(tuple(instances), count_chances(probabilities, missed), **fields)


def described(field, *values):
    found = seen(*[0.999] * len(values))
    instances = (replace(i, **{field: value}) for i, value in zip(found.instances, values, strict=True))
    return replace(found, instances=tuple(instances))


def outcomes(counts, detections=None):
    return [check_count(c, Evidence(detections or {}), SIZE) for c in Claims.from_arguments(counts).counts]


def verdicts(counts, detections=None):
    return [outcome.check["verdict"] for outcome in outcomes(counts, detections)]


def test_four_clear_birds_are_not_five():
    (outcome,) = outcomes({"birds": 5}, {"bird": seen(*[0.999] * 4)})
    (found,) = outcome.violations
    assert outcome.check["verdict"] == "FAIL"
    assert (found["type"], found["entity"]) == ("count_mismatch", "birds")
    assert (found["expected"], found["observed"]) == (5, 4)
    assert found["location_hint"] == "lower_right_quadrant"


def test_a_check_names_its_claim_its_instances_and_its_probability():
    (outcome,) = outcomes({"birds": 2}, {"bird": seen(0.999, 0.999, 0.02)})
    assert outcome.check["id"] == Claims.from_arguments({"birds": 2}).counts[0].id
    assert outcome.check["instances"] == ["thing_1", "thing_2"]
    assert outcome.check["probability"] > 0.95


@pytest.mark.parametrize(
    ("count", "verdict"), [(3, "FAIL"), (4, "HOLD"), (5, "HOLD"), (6, "FAIL"), ("4-5", "PASS")]
)
def test_a_doubtful_instance_widens_the_interval_by_one(count, verdict):
    (outcome,) = outcomes({"birds": count}, {"bird": seen(*[0.999] * 4, 0.5, doubt="reflection")})
    assert outcome.check["verdict"] == verdict
    if verdict == "HOLD":
        (found,) = outcome.violations
        assert (found["likely_count"], found["reason"]) == ("4-5", "reflection")


def test_a_label_that_nothing_observed_is_not_zero():
    for count in (0, 1, "1+"):
        (outcome,) = outcomes({"gryphon": count})
        assert (outcome.check["verdict"], outcome.violations) == ("HOLD", ())
        assert "measured" not in outcome.check


def test_one_model_s_silence_decides_nothing():
    silence = {"cat": seen(decides_from=0.85)}
    assert [verdicts({"cat": n}, silence) for n in (0, 1)] == [["HOLD"], ["HOLD"]]
    assert [verdicts({"cat": n}, {"cat": seen()}) for n in (0, 1)] == [["PASS"], ["FAIL"]]


@pytest.mark.parametrize(("count", "verdict"), [(0, "FAIL"), (1, "PASS"), (2, "FAIL")])
def test_only_people_of_the_kind_are_counted(count, verdict):
    assert verdicts({"man": count}, {"man": described("kind", 0.99, 0.01)}) == [verdict]


@pytest.mark.parametrize("kind", [None, 0.5])
def test_a_kind_that_is_unjudged_or_unclear_holds(kind):
    (outcome,) = outcomes({"man": 1}, {"man": described("kind", kind)})
    assert (outcome.check["verdict"], outcome.check["reason"]) == ("HOLD", "kind_unclear")
    assert verdicts({"man": 3}, {"man": described("kind", kind)}) == ["FAIL"]


@pytest.mark.parametrize(
    ("colours", "verdict"), [({"red": 0.98}, "PASS"), ({"blue": 0.98}, "FAIL"), (None, "HOLD")]
)
def test_a_colour_has_to_be_seen(colours, verdict):
    assert verdicts({"red car": 1}, {"car": described("colours", colours)}) == [verdict]


def test_two_red_cars_and_a_blue_one():
    cars = {"car": described("colours", {"red": 0.99}, {"blue": 0.99}, {"red": 0.99})}
    assert verdicts({"red cars": 2, "blue car": 1}, cars) == ["PASS", "PASS"]
    assert verdicts({"red cars": 1, "blue car": 2}, cars) == ["FAIL", "FAIL"]
    assert outcomes({"red cars": 2}, cars)[0].check["instances"] == ["thing_1", "thing_3"]


def test_a_thing_without_edges_is_there_or_not_and_has_no_count():
    forest = {"forest": seen(0.99, countable=False)}
    assert [verdicts({"forest": n}, forest) for n in ("1+", 0, 2)] == [["PASS"], ["FAIL"], ["HOLD"]]


@settings(derandomize=True, deadline=None, max_examples=50)
@given(st.lists(st.floats(0, 1), max_size=8), st.floats(0, 0.9))
def test_at_most_one_exact_count_passes_and_the_likeliest_never_fails(probabilities, missed):
    found = {"cat": seen(*sorted(probabilities, reverse=True), missed=missed)}
    checks = [outcomes({"cat": n}, found)[0].check for n in range(12)]
    assert [check["verdict"] for check in checks].count("PASS") <= 1
    for check in checks:
        assert check["confidence"] <= 0.85
        assert 0 <= check["probability"] <= 1
        if check["verdict"] == "FAIL":
            assert checks[check["measured"]]["verdict"] != "FAIL"


@pytest.mark.parametrize("fields", [{"probability": 55}, {"box": Box(9, 9, 0, 0)}])
def test_nonsense_cannot_become_an_instance(fields):
    with pytest.raises(ValueError, match="is not a"):
        Instance(**{"box": Box(0, 0, 9, 9), "probability": 0.5} | fields)


def test_doubt_about_a_colour_s_name_does_not_add_up_over_like_things():
    apples = {"apple": described("colours", *[{"red": 0.95, "brown": 0.4}] * 6)}
    assert [verdicts({"red apples": n}, apples) for n in (5, 6)] == [["FAIL"], ["PASS"]]
    assert verdicts({"brown apple": "1+"}, apples) == ["HOLD"]


@pytest.mark.parametrize(("label", "field"), [("blue ball", "colours"), ("man", "kind")])
@pytest.mark.parametrize("total", [2, 3, 10])
def test_any_share_of_unjudged_instances_may_match(label, field, total):
    found = {label.split()[-1]: described(field, *[None] * total)}
    results = [verdicts({label: n}, found)[0] for n in range(total + 2)]
    assert results == ["HOLD"] * (total + 1) + ["FAIL"]


def test_one_of_two_things_of_unclear_colour_may_have_it():
    assert verdicts({"red car": 1}, {"car": described("colours", {"red": 0.5}, {"red": 0.5})}) == ["HOLD"]
