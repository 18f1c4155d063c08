import cv2
import numpy as np
import pytest

from forge_vss_verifier_suite import Box
from forge_vss_verifier_suite.media.image import load_image
from forge_vss_verifier_suite.models import sam
from forge_vss_verifier_suite.repair.cost import cost_of, total
from forge_vss_verifier_suite.repair.cutouts import cut_out
from forge_vss_verifier_suite.repair.inpainters import Inpainter
from forge_vss_verifier_suite.repair.steps import Step
from forge_vss_verifier_suite.repair.things import Things
from tests.support.balls import BLUE, HEIGHT, RED, WIDTH, disc, ground


def test_the_thing_behind_costs_less_than_the_one_that_hides_it(ball_verifier):
    pixels, places = ground(), {"behind": (160, 120), "in front": (215, 130)}
    for place, colour in zip(places.values(), (RED, BLUE), strict=True):
        pixels[disc(place, 45)] = colour
    boxes = {id: Box(x - 45, y - 45, x + 45, y + 45) for id, (x, y) in places.items()}
    things = Things(ball_verifier.sources.networks, load_image(pixels), boxes)
    behind, in_front = (cut_out(things, [id], boxes) for id in boxes)
    assert 2 * behind.damage < in_front.damage
    assert not behind.hole[disc(places["in front"], 41)].any()


def test_a_long_shadow_goes_with_its_thing_and_a_dark_band_of_ground_stays(ball_verifier):
    pixels = ground()
    shadow = cv2.line(np.zeros((HEIGHT, WIDTH), np.uint8), (120, 150), (220, 215), 1, 18) > 0
    pixels[shadow] //= 2
    pixels[70:90] //= 2
    pixels[40:155, 100:135] = RED
    things = Things(ball_verifier.sources.networks, load_image(pixels), {"post": Box(100, 40, 135, 155)})
    hole = cut_out(things, ["post"], ["post"]).hole
    assert hole[shadow].all()
    assert not hole[70:90, 175:].any()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(40))
def test_any_boxes_and_outlines_give_a_hole_and_a_finite_cost(monkeypatch, seed):
    random = np.random.default_rng(seed)

    def anything(*_, **__):
        logits = random.normal(random.choice([-9, -1, 0, 9]), 1, (4, 5, 5))
        return sam.Masks(logits.astype(np.float32), random.uniform(0, 0.85, 4))

    monkeypatch.setattr(sam, "encode", lambda *_: None)
    monkeypatch.setattr(sam, "segment", anything)
    width, height = random.choice([32, 40, 120], 2).tolist()
    corners = np.sort(random.choice([0, 0.01, 0.3, 0.5, 1], (random.integers(1, 4), 2, 2)), axis=1)
    boxes = {str(id): Box(*(each * (width, height)).ravel()) for id, each in enumerate(corners)}
    things = Things(None, load_image(ground(width, height)), boxes)
    cutout = cut_out(things, list(boxes)[: random.integers(1, 3)], boxes)
    assert cutout.hole.any()
    assert not (cutout.hole & cutout.kept).any()
    step = Step("remove", "", "", "", "", True, cutout, things.size)
    after = Inpainter.of(None).paint(things.pixels, step, 0)
    assert 0 < total(cost_of((step,), things.pixels, after, copied=True)) < float("inf")
