from dataclasses import replace

import numpy as np
import pytest

from forge_vss_verifier_suite.checks.shadows.claims import check_light_claim
from forge_vss_verifier_suite.checks.shadows.floating import check_floating
from forge_vss_verifier_suite.checks.shadows.lighting import MARGINAL, Lighting
from forge_vss_verifier_suite.domain.assertions import LightClaim
from forge_vss_verifier_suite.domain.labels import Label
from forge_vss_verifier_suite.domain.objects import Census, Detection, Instance
from forge_vss_verifier_suite.domain.shadows import Shadows
from tests.support.shadows import SIZE, Field, around, lamp, sun

ROOM = Field(np.array([[0, 10, 1.0], [2, 12, 1.0]]))
PAIRS = ROOM.pairs(lamp(-4, 11, 3))
LIGHTING = Lighting(ROOM.shadows(PAIRS), SIZE, 1, MARGINAL)
CHAIR = Census((Instance(PAIRS[0].object_box, 0.9),))


def at(x, y, z):
    return Census((Instance(around(ROOM.pixel(x, y, z), pad=25), 0.9),))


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


@pytest.mark.parametrize("subject", [None, Census(())])
def test_a_subject_that_cannot_be_located_is_unchecked(subject):
    outcome = check_light_claim(claim("sun", "illuminates", "chair"), LIGHTING, subject, CHAIR)
    assert (outcome.check["verdict"], outcome.check["reason"], outcome.violations) == (
        "HOLD",
        "subject_not_located",
        (),
    )


@pytest.mark.parametrize(
    ("afloat", "label", "verdict"),
    [
        (0.99, "chair", "FAIL"),
        (0.7, "chair", "HOLD"),
        (0.05, "chair", "PASS"),
        *((0.99, label, "PASS") for label in ("bird", "airplane", "sports ball", "person")),
    ],
)
def test_only_what_cannot_fly_or_jump_may_not_float(afloat, label, verdict):
    pair = replace(ROOM.pair(0, sun(90, 40)), afloat=afloat, lift=0.5)
    outcome = check_floating(Shadows((pair,)), [Detection(label, pair.object_box, 0.9)], SIZE)
    assert outcome.check["verdict"] == verdict
    assert [v["bbox_xyxy"] for v in outcome.violations] == [pair.object_box.to_json()] * (verdict != "PASS")


def test_without_a_shadow_nothing_is_known_of_floating():
    assert check_floating(Shadows(()), [], SIZE).check["verdict"] == "NOT_APPLICABLE"
