from dataclasses import replace
from typing import get_args

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from forge_vss_verifier_suite.checks.objects.relations import check_relation
from forge_vss_verifier_suite.domain.assertions import Claims, Relation
from forge_vss_verifier_suite.domain.geometry import Box, Size
from forge_vss_verifier_suite.domain.objects import Detections, Evidence, Holds, Instance

BOWL = Box(400, 400, 700, 600)
WITHIN, ON_TOP = Box(500, 430, 580, 510), Box(500, 330, 580, 410)
LEFT, RIGHT = Box(290, 480, 370, 560), Box(730, 480, 810, 560)
HIGH, LOW = Box(500, 50, 580, 130), Box(500, 700, 580, 780)


def check(relation, apples, bowls=(BOWL,), belief=None, *, count=1, evidence=None, **changes):
    (claim,) = Claims.from_arguments({"apple": count}, {"apple": f"{relation}_bowl"}).relations
    found = {
        noun: Detections(tuple(Instance(box, 0.999) for box in boxes))
        for noun, boxes in (("apple", apples), ("bowl", bowls))
        if boxes is not None
    }
    beliefs = {} if belief is None else {Holds("apple", claim.relation, "bowl"): belief}
    known = Evidence(found, beliefs).updated(evidence or Evidence())
    return check_relation(replace(claim, **changes), known, Size(1000, 1000), "containment_violation")


def verdict(*arguments, **keywords):
    return check(*arguments, **keywords).check["verdict"]


@pytest.mark.parametrize(
    ("relation", "true", "false"),
    [
        ("on", ON_TOP, HIGH),
        ("supported_by", ON_TOP, LOW),
        ("under", LOW, HIGH),
        ("above", HIGH, LOW),
        ("below", LOW, LEFT),
        ("left_of", LEFT, RIGHT),
        ("right_of", RIGHT, HIGH),
        ("beside", LEFT, HIGH),
    ],
)
def test_boxes_settle_relations_of_layout(relation, true, false):
    assert (verdict(relation, [true]), verdict(relation, [false])) == ("PASS", "FAIL")


def test_a_box_within_a_box_is_necessary_for_inside_and_not_sufficient():
    at_the_rim = Box(410, 520, 490, 600)
    assert [verdict("inside", [box]) for box in (WITHIN, LEFT)] == ["PASS", "FAIL"]
    assert verdict("inside", [at_the_rim]) != "PASS"


def test_a_hosted_model_s_word_is_weighed_with_the_boxes():
    assert verdict("inside", [WITHIN], belief=0.02) == "FAIL"
    assert verdict("inside", [LEFT], belief=0.98) == "FAIL"


def test_what_stands_lower_is_nearer():
    near = Box(500, 560, 600, 680)
    assert (verdict("in_front_of", [near]), verdict("behind", [near])) == ("PASS", "FAIL")


def test_as_many_subjects_as_are_counted_must_hold():
    assert verdict("left_of", [LEFT, RIGHT]) == "PASS"
    assert verdict("left_of", [LEFT, RIGHT], count=2) == "FAIL"


def test_an_absent_target_is_named():
    (found,) = check("left_of", [LEFT], []).violations
    assert (found["type"], found["observed"]) == ("containment_violation", "no bowl seen")


def test_a_target_that_nothing_could_look_for_holds_with_no_violation():
    outcome = check("inside", [WITHIN], None)
    assert (outcome.check["verdict"], outcome.violations) == ("HOLD", ())


def test_one_model_s_silence_fails_no_relation():
    silence = Evidence({"bowl": Detections((), decides_from=0.85)})
    assert verdict("left_of", [LEFT], evidence=silence) == "HOLD"


def test_an_unmet_warning_is_soft_and_never_adds_up():
    outcome = check("left_of", [RIGHT], warn_only=True, id="assert_001")
    assert (outcome.check["verdict"], outcome.check["id"]) == ("HOLD", "assert_001")
    assert outcome.violations[0]["deviation"] is False


def test_tolerance_is_slack():
    hovering = Box(500, 270, 580, 350)
    assert [verdict("on", [hovering], tolerance=t) for t in (0.05, 0.4)] == ["FAIL", "PASS"]


corners, sides = st.integers(0, 700), st.integers(10, 300)
boxes = st.builds(lambda x, y, w, h: Box(x, y, x + w, y + h), corners, corners, sides, sides)


@settings(derandomize=True, deadline=None, max_examples=300)
@given(boxes, boxes, st.sampled_from(get_args(Relation)), st.sampled_from([None, 0.11, 0.87]))
def test_mirroring_or_scaling_a_scene_never_changes_its_verdict(apple, bowl, relation, belief):
    def mirrored(box):
        return Box(1000 - box.x1, box.y0, 1000 - box.x0, box.y1)

    expected = verdict(relation, [apple], [bowl], belief)
    swapped = {"left_of": "right_of", "right_of": "left_of"}.get(relation, relation)
    assert verdict(swapped, [mirrored(apple)], [mirrored(bowl)], belief) == expected
    assert (
        verdict(relation, [Box(*(4 * v for v in apple))], [Box(*(4 * v for v in bowl))], belief) == expected
    )


def test_a_thing_that_is_barely_seen_fails_no_relation():
    faint = Evidence({"bowl": Detections((Instance(BOWL, 0.6),))})
    assert verdict("left_of", [RIGHT], evidence=faint) == "HOLD"


def test_one_subject_that_is_said_to_be_inside_does_not_speak_for_two():
    said = Evidence(holding={Holds("apple", "inside", "bowl"): 1})
    verdicts = [verdict("inside", [WITHIN, WITHIN], belief=0.95, count=n, evidence=said) for n in (1, 2)]
    assert verdicts == ["PASS", "FAIL"]


def test_a_rider_is_on_and_above_a_mount_whose_box_reaches_as_low():
    rider = Box(470, 300, 630, 600)
    assert [verdict(relation, [rider]) for relation in ("on", "above", "below")] == ["PASS", "PASS", "FAIL"]


def test_several_things_in_a_container_need_not_lie_in_its_middle():
    eggs = [Box(410 + 95 * i, 390, 495 + 95 * i, 540) for i in range(3)]
    assert verdict("inside", eggs, count=3) == "PASS"
    assert verdict("inside", [*eggs[:2], RIGHT], count=3) == "FAIL"
