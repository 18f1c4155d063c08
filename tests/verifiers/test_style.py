"""A drawing is not held to a camera."""

import cv2
import numpy as np
import pytest

from forge_vss_verifier_suite.checks.perspective.horizon import check_shared_horizon
from forge_vss_verifier_suite.checks.style import allowed_for_style
from forge_vss_verifier_suite.domain.errors import SourceError
from forge_vss_verifier_suite.models import siglip
from forge_vss_verifier_suite.models.networks import Networks
from forge_vss_verifier_suite.models.weights import SIGLIP
from forge_vss_verifier_suite.observe.style import CAPTIONS, shipped_captions
from tests.support.walls import Street, measured

CROOKED = Street(shear=12).pixels()


def in_ink(pixels):
    outlines = cv2.dilate(cv2.Canny(pixels, 40, 80), np.ones((2, 2), np.uint8))
    return np.where(outlines[..., None], (60, 50, 40), (250, 244, 228)).astype(np.uint8)


def horizon_check(result):
    return next(check for check in result["checks"] if check["kind"] == "shared_horizon")


def test_a_street_that_fails_as_a_render_passes_as_a_drawing(verifier):
    assert verifier.verify_perspective_depth(CROOKED)["verdict"] == "FAIL"
    drawn = verifier.verify_perspective_depth(in_ink(CROOKED))
    assert (drawn["verdict"], drawn["hard_violations"], drawn["soft_violations"]) == ("PASS", [], [])
    assert (horizon_check(drawn)["advisory"], horizon_check(drawn)["reason"]) == (
        True,
        "stylized_perspective",
    )


@pytest.mark.parametrize(
    ("drawn", "verdict", "found"),
    [(0.1, "FAIL", [("vanishing_point_conflict", True)]), (0.5, "HOLD", [("stylized_perspective", False)])],
)
def test_a_picture_that_may_be_a_drawing_is_held(drawn, verdict, found):
    outcome = allowed_for_style(check_shared_horizon(measured(CROOKED)), drawn)
    assert (outcome.check["verdict"], "advisory" in outcome.check) == (verdict, False)
    assert [(each["type"], each["deviation"]) for each in outcome.violations] == found


def test_the_shipped_embeddings_are_those_of_the_captions():
    assert (siglip.embed_texts(Networks(), CAPTIONS) * shipped_captions()).sum(axis=1).min() > 0.99


def test_style_is_judged_only_where_there_is_a_finding(verifier):
    assert SIGLIP.repo not in verifier.verify_perspective_depth(Street().pixels())["models"]
    assert SIGLIP.repo in verifier.verify_perspective_depth(CROOKED)["models"]


def test_a_finding_holds_where_the_style_cannot_be_judged(verifier, monkeypatch):
    def missing(*_):
        raise SourceError("weights_missing", "The weights are not on disk.")

    monkeypatch.setattr(siglip, "embed_images", missing)
    result = verifier.verify_perspective_depth(CROOKED)
    assert (result["verdict"], horizon_check(result)["reason"]) == ("HOLD", "weights_missing")
    assert [found["type"] for found in result["soft_violations"]] == ["vanishing_point_conflict"]
