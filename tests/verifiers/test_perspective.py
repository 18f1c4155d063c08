import cv2
import numpy as np
import pytest
from PIL import Image

from forge_vss_verifier_suite import Claims, Verifier
from forge_vss_verifier_suite.domain.errors import SourceError
from forge_vss_verifier_suite.models.networks import Networks
from tests.support.walls import HEIGHT, WIDTH, Street


def checks(result):
    return {check["kind"]: check["verdict"] for check in result["checks"]}


def kinds(result):
    return [v["type"] for v in result["hard_violations"] + result["soft_violations"]]


def test_a_true_street_passes_and_shows_what_was_measured(verifier):
    result = verifier.verify_perspective_depth(Street().pixels(), "architectural")
    seen = result["observations"]

    assert result["verdict"] == "PASS"
    assert {checks(result)[kind] for kind in ("shared_horizon", "horizon", "camera_angle")} == {"PASS"}
    assert 2 <= len(seen["vanishing_points"]) == len(seen["line_families"]) <= 6
    assert abs(seen["vanishing_points"][seen["zenith_index"]][1]) > 0.95
    assert seen["camera"]["pitch_deg"] == pytest.approx(6, abs=1.5)


def test_of_two_pictures_that_pass_the_straighter_scores_higher(verifier):
    straight, bent = (verifier.verify_suite(Street(shear=shear).pixels()) for shear in (0, 2))
    assert (straight["verdict"], bent["verdict"]) == ("PASS", "PASS")
    assert straight["score"] > bent["score"]
    assert bent["verifier_results"]["perspective_depth"]["observations"]["deviation_deg"] > 0


def test_walls_with_two_horizons_fail(verifier):
    result = verifier.verify_perspective_depth(Street(shear=12).pixels())
    assert (result["verdict"], kinds(result)) == ("FAIL", ["vanishing_point_conflict"])


@pytest.mark.parametrize(("turns", "reason"), [(2, "upside_down"), (1, "sideways"), (3, "sideways")])
def test_a_turned_street_is_an_impossible_camera_angle(verifier, turns, reason):
    result = verifier.verify_perspective_depth(np.rot90(Street().pixels(), turns).copy())
    (found,) = result["hard_violations"] + result["soft_violations"]
    assert (found["type"], found["reason"]) == ("impossible_camera_angle", reason)
    assert turns != 2 or result["verdict"] == "FAIL"


def test_a_drawing_that_looks_the_same_either_way_up_is_not_upside_down(verifier):
    pixels = np.full((HEIGHT, WIDTH, 3), 245, np.uint8)
    for y in np.linspace(-220, 220, 7):
        cv2.line(pixels, (20, round(240 + y)), (250, round(240 + y * 70 / 300)), (0, 0, 0), 2)
    for x in np.linspace(70, 300, 5):
        cv2.line(pixels, *((round(320 - x), round(240 + y * x / 300)) for y in (-220, 220)), (0, 0, 0), 2)
    result = verifier.verify_perspective_depth(np.minimum(pixels, pixels[::-1, ::-1]))
    assert (result["verdict"], checks(result)["camera_angle"]) == ("PASS", "NOT_APPLICABLE")


@pytest.mark.parametrize("name", ["astronaut", "cat", "coffee", "rocket"])
def test_photographs_pass(verifier, examples, name):
    assert verifier.verify_perspective_depth(examples / f"{name}.jpg")["verdict"] == "PASS"


@pytest.mark.parametrize(
    "pixels",
    [
        *(
            np.array(Image.radial_gradient("L").convert("RGB").resize(size))
            for size in ((640, 480), (8, 8), (3000, 8))
        ),
        np.broadcast_to((np.arange(640) // 20 % 2 * 255).astype(np.uint8)[:, None], (480, 640, 3)),
        np.broadcast_to((np.arange(480) // 20 % 2 * 255).astype(np.uint8)[:, None, None], (480, 640, 3)),
    ],
    ids=["glow", "tiny", "sliver", "upright stripes", "level stripes"],
)
def test_no_lines_or_only_parallel_ones_leave_nothing_to_measure(verifier, pixels):
    result = verifier.verify_perspective_depth(pixels.copy())
    assert (result["verdict"], set(checks(result).values())) == ("PASS", {"NOT_APPLICABLE"})


@pytest.mark.parametrize(
    ("scene_type", "expected"),
    [
        ("architectural", ["horizon_ambiguous"]),
        ("outdoor", ["horizon_ambiguous"]),
        ("portrait", []),
        (None, []),
    ],
)
def test_a_missing_horizon_matters_only_where_the_scene_type_promises_one(
    verifier, examples, scene_type, expected
):
    assert kinds(verifier.verify_perspective_depth(examples / "cat.jpg", scene_type)) == expected


def field(near_haze, far_haze):
    """Dark posts on grass under a blue sky, under haze that runs from the horizon to the lower edge."""
    pixels = np.full((HEIGHT, WIDTH, 3), (120, 150, 80), np.uint8)
    for foot, height, step in ((175, 24, 30), (450, 110, 70)):
        for x in range(20, WIDTH - 20, step):
            cv2.rectangle(pixels, (x, foot - height), (x + step // 4, foot), (25, 20, 15), -1)
    haze = np.interp(np.arange(HEIGHT), [180, 330], [far_haze, near_haze])[:, None, None]
    pixels = (pixels * (1 - haze) + 215 * haze).astype(np.uint8)
    pixels[:148] = 130, 175, 235
    return pixels


def test_haze_that_thickens_towards_the_camera_holds_outdoors_only(verifier):
    assert (
        checks(verifier.verify_perspective_depth(field(0, 0.6), "outdoor"))["atmospheric_perspective"]
        == "PASS"
    )
    reversed_haze = field(0.75, 0)
    assert "atmospheric_perspective_inconsistent" in kinds(
        verifier.verify_perspective_depth(reversed_haze, "outdoor")
    )
    indoors = verifier.verify_perspective_depth(reversed_haze, "indoor")
    assert checks(indoors)["atmospheric_perspective"] == "NOT_APPLICABLE"


def test_without_weights_lines_are_still_measured_and_the_rest_holds(monkeypatch):
    def missing(*_):
        raise SourceError("weights_missing", "The weights are not on disk.")

    monkeypatch.setattr(Networks, "run", missing)
    result = Verifier().verify_perspective_depth(Street().pixels())
    assert (result["verdict"], kinds(result)) == ("HOLD", [])
    assert (checks(result)["shared_horizon"], checks(result)["camera_angle"]) == ("PASS", "HOLD")


@pytest.mark.parametrize(("scene_type", "looked_for"), [(None, True), ("portrait", False)])
def test_floating_objects_are_looked_for_except_in_portraits(verifier, examples, scene_type, looked_for):
    result = verifier.verify_perspective_depth(examples / "astronaut.jpg", scene_type)
    assert ("floating_object" in checks(result)) is looked_for


def test_a_depth_relation_is_compared_with_the_picture(verifier, examples):
    absent = Claims.from_arguments(containment_assertions={"cat": "behind_bus"}).relations
    result = verifier.verify(
        examples / "cat.jpg", Claims(depth_relations=absent), verifiers=["perspective_depth"]
    )
    assert kinds(result["verifier_results"]["perspective_depth"]) == ["relation_unmet"]
