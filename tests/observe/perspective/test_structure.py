import cv2
import numpy as np
import pytest

from forge_vss_verifier_suite.domain.lines import Segments
from forge_vss_verifier_suite.observe.perspective.vanishing import find_families
from tests.support.walls import WIDTH, Street, measured


def degrees_between(street, point, direction):
    ray = np.linalg.solve(street.camera, point)
    return np.degrees(np.arccos(min(abs(ray @ direction) / np.linalg.norm(ray), 1)))


@pytest.mark.parametrize("street", [Street(), Street(pitch=14, roll=7, yaw=-12), Street(pitch=-9, roll=-4)])
def test_the_zenith_the_road_and_the_camera_are_recovered(street):
    found = measured(street.pixels())
    points = [found.frame.point(family.point) for family in found.families]

    assert degrees_between(street, found.frame.point(found.zenith.point), [0, 0, 1]) < 1
    assert min(degrees_between(street, point, [0, 1, 0]) for point in points) < 0.5
    assert np.degrees(found.attitude()) == pytest.approx([street.roll, street.pitch], abs=1.5)
    true = np.linalg.inv(street.camera)[2]
    heights = [-(a * WIDTH / 2 + c) / b for a, b, c in (true, found.frame.line(found.horizon))]
    assert heights[0] == pytest.approx(heights[1], abs=6)


def test_coordinates_refer_to_the_whole_picture_however_large():
    street = Street()
    found = measured(cv2.resize(street.pixels(), None, fx=4, fy=4))
    points = [np.divide(found.frame.point(family.point), [4, 4, 1]) for family in found.families]
    assert min(degrees_between(street, point, [0, 1, 0]) for point in points) < 0.5


def test_the_stated_spread_matches_the_real_error():
    rng, true, ratios = np.random.default_rng(0), np.array([0.6, 0.1, 1]), []
    for _ in range(30):
        starts = rng.uniform(-0.4, 0.1, (40, 2))
        exact = Segments(np.hstack([starts, starts + 0.08 * (true[:2] - starts)]), 1 / 640)
        offsets = exact.lines[:, :2] * (rng.normal(0, exact.noise) * exact.lengths / 2)[:, None]
        family = find_families(Segments(exact.ends + np.hstack([offsets, -offsets]), exact.pixel))[0]
        ratios.append(np.linalg.norm(np.cross(family.point, true / np.linalg.norm(true))) / family.spread)
    assert 0.6 < np.sqrt(np.mean(np.square(ratios))) < 1.6


def test_noise_has_no_vanishing_points_or_horizon():
    grain = np.random.default_rng(0).integers(256, size=(120, 160, 3), dtype=np.uint8)
    found = measured(cv2.resize(grain, (640, 480), interpolation=cv2.INTER_CUBIC))
    assert len(found.segments) > 100
    assert (found.families, found.horizon) == ((), None)


def test_the_same_pixels_give_the_same_points():
    first, second = (measured(Street().pixels()) for _ in range(2))
    assert [f.point.tolist() for f in first.families] == [f.point.tolist() for f in second.families]
