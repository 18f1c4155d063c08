import json
from dataclasses import replace
from functools import cache

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks import warps
from forge_vss_verifier_suite.checks.perspective.horizon import check_shared_horizon
from forge_vss_verifier_suite.checks.perspective.surface import check_surfaces
from forge_vss_verifier_suite.domain.geometry import Size
from forge_vss_verifier_suite.domain.lines import Frame, Segments
from forge_vss_verifier_suite.domain.structure import Wall
from tests.support.walls import WIDTH, Street, isometric_block, measured

CHECKS = (check_shared_horizon, check_surfaces)
FLIP = np.array([-1, 1, 1])


@cache
def structure_of(street):
    return measured(street.pixels())


def verdicts(structure):
    return [check(structure).check["verdict"] for check in CHECKS]


@pytest.mark.parametrize(
    "street",
    [
        Street(),
        Street(turn=-15),
        Street(hill=8),
        Street(stairs=True),
        Street(pitch=18, roll=12),
        Street(pitch=0),
    ],
)
def test_turned_walls_hills_stairs_and_a_tilted_camera_are_no_faults(street):
    assert verdicts(structure_of(street)) == ["PASS", "PASS"]


@pytest.mark.parametrize("edit", [warps.cropped, warps.distorted])
@pytest.mark.parametrize("seed", range(4))
def test_crops_and_lens_distortion_are_no_faults(edit, seed):
    pixels = edit(Street(pitch=15, turn=-10).pixels(), np.random.default_rng(seed))
    assert set(verdicts(measured(pixels))) <= {"PASS", "NOT_APPLICABLE"}


@pytest.mark.parametrize("shear", [-14, -8, 8, 14])
def test_a_wall_drawn_to_another_horizon_fails_with_its_lines_and_error(shear):
    street = Street(shear=shear)
    outcome = check_shared_horizon(structure_of(street))
    (found,) = outcome.violations
    culprit, other = found["families"]

    assert (outcome.check["verdict"], found["type"]) == ("FAIL", "vanishing_point_conflict")
    assert found["error_deg"] == pytest.approx(abs(shear), abs=1.5)
    assert culprit["bbox_xyxy"][2] < WIDTH / 2 < other["bbox_xyxy"][2]
    for family in (culprit, other):
        x, y, w = family["vanishing_point"]
        assert np.dot(family["horizon"], [x / w, y / w, 1]) == pytest.approx(0, abs=5)


def test_parallel_projection_is_no_deviation():
    check = check_shared_horizon(measured(isometric_block())).check
    assert (check["verdict"], check["reason"]) == ("NOT_APPLICABLE", "parallel_projection")


def test_a_slope_within_the_tolerance_passes():
    assert check_shared_horizon(structure_of(Street(shear=2))).check["verdict"] == "PASS"


def test_a_pass_says_how_far_off_the_walls_are():
    true, off = (check_shared_horizon(structure_of(Street(shear=shear))).check for shear in (0, 2))
    assert true["deviation_deg"] < 0.3 < off["deviation_deg"]
    assert 0 < true["uncertainty_deg"] < 0.3
    assert true["probability"] > off["probability"]


def test_one_facade_that_slants_against_its_own_verticals_fails():
    (found,) = check_shared_horizon(measured(isometric_block(sides=[1]))).violations
    assert "verticals" in found["message"]
    assert found["error_deg"] == pytest.approx(20, abs=2)


def test_a_wall_whose_storeys_fan_out_fails():
    outcome = check_surfaces(structure_of(Street(fan=8, turn=25)))
    (found,) = outcome.violations
    assert outcome.check["verdict"] == "FAIL"
    assert found["expected_convergence"] == "single_vanishing_point"
    assert found["bbox_xyxy"][2] < WIDTH / 2


def mirrored(structure):
    def segments(given):
        return Segments(given.ends * [-1, 1, -1, 1], given.pixel)

    def family(given):
        covariance = given.covariance * np.outer(FLIP, FLIP)
        moved = replace(
            given, segments=segments(given.segments), point=given.point * FLIP, covariance=covariance
        )
        return replace(moved, drift=given.drift * FLIP) if isinstance(given, Wall) else moved

    return replace(
        structure,
        segments=segments(structure.segments),
        edges=segments(structure.edges),
        families=tuple(map(family, structure.families)),
        zenith=family(structure.zenith),
        walls=tuple(map(family, structure.walls)),
        horizon=None if structure.horizon is None else structure.horizon * FLIP,
    )


streets = st.builds(
    Street,
    pitch=st.integers(-8, 16),
    roll=st.integers(-8, 8),
    yaw=st.integers(-12, 12),
    shear=st.integers(-9, 9),
    fan=st.sampled_from([0, 0, 3, 6]),
    turn=st.integers(-15, 20),
)


@settings(max_examples=25, deadline=None, derandomize=True, database=None)
@given(streets, st.sampled_from([0.25, 1.5, 10]))
def test_mirroring_or_scaling_a_scene_never_changes_its_verdicts(street, scale):
    structure = structure_of(street)
    scaled = replace(structure, frame=Frame(Size(*(round(side * scale) for side in structure.frame.size))))
    assert verdicts(mirrored(structure)) == verdicts(structure) == verdicts(scaled)


@pytest.mark.parametrize("seed", range(8))
def test_any_scatter_of_panels_gets_a_verdict_with_finite_figures(seed):
    rng, pixels = np.random.default_rng(seed), np.full((240, 320, 3), 220, np.uint8)
    for x, y, slope in rng.uniform([0, 0, -0.6], [280, 160, 0.6], (rng.integers(1, 7), 3)):
        for row in range(rng.integers(2, 6)):
            corners = [(x + a, y + 18 * row + b + slope * a) for a, b in ((0, 0), (36, 0), (36, 11), (0, 11))]
            cv2.fillPoly(pixels, [np.int32(corners)], (30, 30, 30), cv2.LINE_AA)
    for check in CHECKS:
        outcome = check(measured(pixels))
        json.dumps([outcome.check, outcome.violations], allow_nan=False)
        assert (outcome.check["verdict"] == "NOT_APPLICABLE") == ("deviation_deg" not in outcome.check)
