import cv2
import numpy as np
import pytest

from forge_vss_verifier_suite.repair.fill import fill
from tests.support.balls import HEIGHT, RED, WIDTH, disc, ground

HOLE, NOTHING = disc((190, 128), 45), np.zeros((HEIGHT, WIDTH), bool)


def filled(truth, things=NOTHING, seed=0):
    return fill(np.where((HOLE | things)[..., None], np.uint8(RED), truth), HOLE, things, NOTHING, seed)


@pytest.mark.parametrize("slope", [0, 0.4, -1, 50])
def test_an_edge_runs_on_through_the_hole(slope):
    y, x = np.indices(HOLE.shape)
    truth = np.where((y - 128 > slope * (x - 190))[..., None], (60, 110, 50), (170, 200, 235)).astype(
        np.uint8
    )
    wrong = np.abs(filled(truth).astype(int) - truth).max(axis=2) > 40
    assert wrong[HOLE].mean() < 0.08


def test_the_fill_has_the_light_and_the_grain_of_the_ground():
    made, truth = (pixels[..., 1].astype(np.float32) for pixels in (filled(ground()), ground()))
    assert np.abs(cv2.blur(made - truth, (25, 25))).max() < 5
    assert made[HOLE].std() == pytest.approx(truth[HOLE].std(), rel=0.3)


def test_a_neighbour_is_neither_copied_nor_smeared():
    made = filled(ground(), disc((255, 128), 40) & ~HOLE).astype(int)
    assert (made[..., 0] - made[..., 1])[HOLE].max() < 30


def test_a_seed_gives_one_fill():
    assert (filled(ground(), seed=1) == filled(ground(), seed=1)).all()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(40))
def test_any_hole_in_any_picture_is_filled_and_the_rest_is_untouched(seed):
    random = np.random.default_rng(seed)
    shape = random.choice([4, 9, 33, 150], 2)
    pixels = random.integers(0, 256, (*shape, 3), np.uint8)
    hole, things, shaded = (
        cv2.resize(random.random((3, 3)), shape[::-1]) < random.uniform(-0.1, 1.2) for _ in range(3)
    )
    hole[0, 0] = True
    assert (fill(pixels, hole, things, shaded)[~hole] == pixels[~hole]).all()
