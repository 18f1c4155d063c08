from dataclasses import replace

import cv2
import numpy as np
import pytest

from forge_vss_verifier_suite.checks.shadows.claims import check_light_claim
from forge_vss_verifier_suite.checks.shadows.examination import examine
from forge_vss_verifier_suite.checks.shadows.floating import Detached, check_floating, detached
from forge_vss_verifier_suite.checks.shadows.lighting import MARGINAL, Lighting
from forge_vss_verifier_suite.domain.assertions import LightClaim
from forge_vss_verifier_suite.domain.geometry import Box
from forge_vss_verifier_suite.domain.labels import Label
from forge_vss_verifier_suite.domain.objects import Detection, Detections, Instance
from forge_vss_verifier_suite.domain.shadows import BareFoot, Shadows
from tests.support.shadows import SIZE, Field, around, lamp, sun

ROOM = Field(np.array([[0, 10, 1.0], [2, 12, 1.0]]))
PAIRS = ROOM.pairs(lamp(-4, 11, 3))
LIGHTING = Lighting(ROOM.shadows(PAIRS), SIZE, 1, MARGINAL)
CHAIR = Detections((Instance(PAIRS[0].object_box, 0.9),))


def at(x, y, z):
    return Detections((Instance(around(ROOM.pixel(x, y, z), pad=25), 0.9),))


def claim(subject, relation, target, **more):
    labels = Label.from_text(subject), Label.from_text(target)
    return LightClaim(subject=labels[0], relation=relation, target=labels[1], id="assert_001", **more)


@pytest.mark.parametrize("target", [CHAIR, None])
def test_a_lamp_illuminates_only_if_the_rays_lead_to_it(target):
    lights = claim("lamp", "illuminates", "chair")
    assert check_light_claim(lights, LIGHTING, at(-4, 11, 3), target).check["verdict"] == "PASS"
    unmet = check_light_claim(lights, LIGHTING, at(5, 11, 3), target)
    assert (unmet.check["verdict"], unmet.check["id"]) == ("FAIL", "assert_001")
    assert [(v["type"], v["id"]) for v in unmet.violations] == [("relation_unmet", "assert_001")]


def test_an_unmet_warning_is_soft():
    outcome = check_light_claim(
        claim("lamp", "illuminates", "chair", warn_only=True), LIGHTING, at(5, 11, 3), CHAIR
    )
    assert (outcome.check["verdict"], outcome.violations[0]["deviation"]) == ("HOLD", False)


@pytest.mark.parametrize("subject", [CHAIR, at(-4, 11, 3)], ids=["caster", "light"])
def test_a_shadow_is_cast_towards_what_lies_along_it(subject):
    casts = claim("thing", "casts_shadow_towards", "door")
    assert check_light_claim(casts, LIGHTING, subject, at(4, 9, 0)).check["verdict"] == "PASS"
    assert check_light_claim(casts, LIGHTING, subject, at(-4, 9, 0)).check["verdict"] == "FAIL"


@pytest.mark.parametrize("subject", [None, Detections(())])
def test_a_subject_that_cannot_be_located_is_unchecked(subject):
    outcome = check_light_claim(claim("sun", "illuminates", "chair"), LIGHTING, subject, CHAIR)
    assert (outcome.check["verdict"], outcome.check["reason"], outcome.violations) == (
        "HOLD",
        "subject_not_located",
        (),
    )


def hanging(seed, lift):
    """Three posts on the ground and one above it, with all four shadows drawn."""
    rng = np.random.default_rng(seed)
    field, light = Field.random(rng), sun(rng.choice([90, 270]) + rng.uniform(-40, 40), rng.uniform(35, 55))
    field.posts[:, :2] = [[-4, 9], [4.5, 24], [-4, 22], [1.5, 9]]
    x, y, height = field.posts[3]
    ends = [height * lift, height * (1 + lift)]
    base, top = (field.pixel(x, y, z) for z in ends)
    pairs, shadowed = field.pairs(light)[:3], np.zeros((225, 300), np.uint8)
    cast = [field.pixel(*(np.array([x, y]) - light[:2] * z / light[2]), 0) for z in ends]
    for line in [cast, *((pair.object_base, pair.shadow_tip) for pair in pairs)]:
        cv2.line(shadowed, *np.divide(line, 4).astype(int).tolist(), 1, 2)
    thing = BareFoot(around(base, top), base, top, 0.95)
    return field.shadows(pairs, bare_feet=(thing,), sunlit=shadowed == 0, shadowed=shadowed == 1)


@pytest.mark.parametrize("lift", [0.4, 0.8])
def test_the_other_shadows_tell_how_high_an_object_hangs(lift):
    for seed in range(10):
        shadows = hanging(seed, lift)
        (found,) = detached(shadows, SIZE)
        assert (found.box, found.clear) == (shadows.bare_feet[0].box, True), seed
        assert found.lift == pytest.approx(lift, rel=0.3)
        assert not any(outcome.violations for outcome in examine(shadows, SIZE, 1).outcomes)


def test_an_object_whose_shadow_starts_at_its_base_is_not_detached():
    assert not any(detached(hanging(seed, 0), SIZE) for seed in range(10))


def test_the_pairing_alone_holds_but_never_fails():
    shadows = Shadows((replace(ROOM.pair(0, sun(90, 40)), afloat=0.99, lift=0.5),))
    assert check_floating(shadows, detached(shadows, SIZE), [], SIZE).check["verdict"] == "HOLD"


@pytest.mark.parametrize(
    ("label", "width", "lift", "verdict"),
    [
        ("bus", 70, 0.6, "FAIL"),
        ("chair", 70, 0.6, "HOLD"),
        *((label, 70, 0.6, "PASS") for label in ("bird", "airplane", "sports ball", "person")),
        ("person", 30, 0.2, "PASS"),
        ("person", 30, 0.6, "HOLD"),
    ],
)
def test_what_flies_or_jumps_may_be_in_the_air(label, width, lift, verdict):
    box = Box(0, 0, width, 100)
    outcome = check_floating(
        LIGHTING.shadows, [Detached(box, lift, True)], [Detection(label, box, 0.9)], SIZE
    )
    assert outcome.check["verdict"] == verdict
    assert [v["bbox_xyxy"] for v in outcome.violations] == [box.to_json()] * (verdict != "PASS")


def test_a_row_of_hanging_lanterns_never_adds_up_to_a_failure():
    lanterns = [Detached(Box(x, 0, x + 50, 100), 0.6, True) for x in (0, 100, 200)]
    outcome = check_floating(LIGHTING.shadows, lanterns, [], SIZE)
    assert (outcome.check["verdict"], [v["deviation"] for v in outcome.violations]) == ("HOLD", [False] * 3)


def test_without_a_shadow_nothing_is_known_of_floating():
    assert check_floating(Shadows(()), [], [], SIZE).check["verdict"] == "NOT_APPLICABLE"
