from dataclasses import replace

import pytest

from forge_vss_verifier_suite.checks.perspective.camera import check_camera_angle
from forge_vss_verifier_suite.checks.perspective.doubts import doubt, settled
from forge_vss_verifier_suite.checks.perspective.horizon import check_shared_horizon
from forge_vss_verifier_suite.domain.bearings import Orientation, Sky
from forge_vss_verifier_suite.domain.remarks import Remark, Remarks
from tests.support.walls import Street, measured

BUILT = measured(Street().pixels())
BARE = replace(BUILT, walls=())
NO_SKY, SKY_BELOW = Sky(0, 0, 0), Sky(0, 0, 0.3)


@pytest.mark.parametrize(
    ("score", "structure", "sky", "verdict"),
    [
        (-1.0, BUILT, NO_SKY, "PASS"),
        (-1.0, BUILT, SKY_BELOW, "PASS"),
        (0.0, BARE, NO_SKY, "NOT_APPLICABLE"),
        (0.3, BUILT, NO_SKY, "HOLD"),
        (0.3, BUILT, SKY_BELOW, "FAIL"),
        (1.0, BUILT, NO_SKY, "FAIL"),
        (1.0, BARE, NO_SKY, "HOLD"),
    ],
)
def test_upside_down_fails_only_with_walls_as_a_second_sign(score, structure, sky, verdict):
    assert check_camera_angle(Orientation(score, -1), structure, sky).check["verdict"] == verdict


def test_a_model_can_clear_a_marginal_finding_but_not_harden_it():
    marginal = check_camera_angle(Orientation(0.3, -1), BUILT, NO_SKY)
    assert settled(marginal, Remarks(())).check["verdict"] == "PASS"
    assert settled(marginal, Remarks((Remark("upside_down"),))).check["verdict"] == "HOLD"


def test_a_model_has_no_say_about_measured_lines_or_clear_findings():
    assert doubt(check_shared_horizon(measured(Street(shear=12).pixels()))) is None
    assert doubt(check_camera_angle(Orientation(1, -1), BUILT, NO_SKY)) is None
