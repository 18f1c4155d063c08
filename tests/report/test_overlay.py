import numpy as np
import pytest
from PIL import Image, ImageDraw

from forge_vss_verifier_suite import annotate
from forge_vss_verifier_suite.domain.errors import SourceError
from forge_vss_verifier_suite.domain.outcomes import Findings, failed, held, passed, violation
from forge_vss_verifier_suite.media.image import load_image
from forge_vss_verifier_suite.report.lettering import AMBER, BLUE, GREEN, GREY, RED, WHITE, YELLOW, letter
from forge_vss_verifier_suite.report.overlay import draw_marks
from tests.support.results import result_of

FINE = passed("test", "Fine.", 0.8)


def grey(size=(1000, 750)):
    return Image.new("RGB", size, (100, 100, 100))


def shows(drawn, point, colour, within=3):
    x, y = map(round, point)
    patch = np.asarray(drawn, int)[y - within : y + within + 1, x - within : x + within + 1]
    return np.abs(patch - colour).max(axis=2).min() < 45


def fault(kind, message="Wrong.", **fields):
    return violation(kind, 0.8, message, deviation=True, **fields)


@pytest.mark.parametrize("scale", [0.1, 1, 3])
def test_boxes_land_in_place_at_any_size_and_the_input_is_untouched(scale):
    size = round(1000 * scale), round(750 * scale)
    thing, hard, soft = ([v * scale for v in (x, 300, x + 200, 600)] for x in (50, 400, 700))
    outcomes = [
        failed("count", [fault("count_mismatch", bbox_xyxy=hard)], 0.8),
        held("count", [fault("count_ambiguous", bbox_xyxy=soft)], 0.5),
    ]
    seen = {"objects": [{"label": "dog", "xyxy": thing, "score": 1}]}
    picture = grey(size)
    drawn = annotate(picture, result_of(size, count_containment=Findings(outcomes, seen)))
    factor = drawn.width / 1000
    assert 800 <= drawn.width <= 2048
    assert drawn.height > 750 * factor
    for x, colour in ((50, BLUE), (392, RED), (692, AMBER)):
        assert shows(drawn, (x * factor, 450 * factor), colour)
    assert drawn.getpixel((round(500 * factor), round(450 * factor))) == (100, 100, 100)
    assert picture.tobytes() == grey(size).tobytes()


def test_a_perspective_conflict_shows_both_meeting_points_and_the_proper_course():
    def family(segments, point):
        horizon = [0, 1, -point[1]]
        return {"segments": segments, "vanishing_point": point, "horizon": horizon, "bbox_xyxy": [0, 0, 1, 1]}

    left = family([[100, 200, 300, 400], [100, 700, 300, 650]], [500, 600, 1])
    right = family([[900, 100, 700, 200], [900, 700, 700, 500]], [500, 300, 1])
    found = fault("vanishing_point_conflict", families=[left, right], expected_vanishing_point=[500, 300, 1])
    drawn = annotate(grey(), result_of(perspective_depth=Findings([failed("horizon", [found], 0.8)])))
    for point, colour in (((200, 300), RED), ((500, 600), RED), ((800, 150), BLUE), ((500, 300), BLUE)):
        assert shows(drawn, point, colour)
    assert shows(drawn, (300, 250), GREEN, within=8)


def pair(top, tip, **fields):
    return {
        "object_xyxy": [top[0] - 20, top[1], top[0] + 20, 600],
        "shadow_xyxy": [min(top[0], tip[0]), 590, max(top[0], tip[0]), 610],
        "object_base_xy": [top[0], 600],
        **{"object_top_xy": top, "shadow_tip_xy": tip, "score": 0.9},
        **{"tested": True, "light": 0, "culprit": False, **fields},
    }


def test_a_shadow_conflict_shows_the_rays_the_light_and_the_culprit():
    seen = {
        "shadows": [
            pair([300, 400], [200, 600]),
            pair([600, 400], [700, 600]),
            pair([800, 450], [750, 600], light=None, culprit=True),
        ],
        "lights": [
            {"point": [450, 100, 1], "region_xy": [[450, 150], [380, 20], [520, 20]], "behind_camera": False}
        ],
    }
    outcome = failed("direction", [fault("shadow_direction_conflict")], 0.8)
    drawn = annotate(grey(), result_of(shadow_light=Findings([outcome], seen)))
    for point, colour in (
        ((250, 500), YELLOW),
        ((650, 500), YELLOW),
        ((450, 100), YELLOW),
        ((775, 525), RED),
    ):
        assert shows(drawn, point, colour)
    assert shows(drawn, (750, 400), GREEN, within=8)
    assert drawn.getpixel((450, 35))[0] > drawn.getpixel((50, 35))[0] + 30


@pytest.mark.parametrize("size", [(1, 1), (3, 900), (3000, 2), (640, 480)])
def test_degenerate_geometry_and_long_text_still_draw(size):
    lines = {
        "vanishing_points": [[1, 0, 0], [1e12, -1e12, 1], [0, 0, -1]],
        "line_families": [[[0, 0, 0, 0]] * 6, [[0, 0, 1, 1]], []],
        "horizon": [0, 0, 1],
    }
    shadows = {
        "shadows": [pair([0, 0], [0, 0])] * 2,
        "lights": [{"point": [0, 0, 0], "region_xy": [], "behind_camera": False}],
    }
    many = [fault("count_ambiguous", "猫é\n" + "W" * 5000, bbox_xyxy=[5, 5, -5, -5])] * 30
    for outcome in (FINE, held("count", many, 0.5)):
        found = {"perspective_depth": Findings([FINE], lines), "shadow_light": Findings([FINE], shadows)}
        result = result_of(size, count_containment=Findings([outcome]), **found)
        assert annotate(grey(size), result).height < 6000
        assert max(annotate(grey(size), result, long_side=200, caption=False).size) == 200


def test_a_verifier_that_did_not_run_is_named_under_the_picture():
    clean = annotate(grey(), result_of(shadow_light=Findings([FINE])))
    broken = annotate(
        grey(), result_of(shadow_light=Findings([FINE]), perspective_depth=SourceError("x", "Broken."))
    )
    assert shows(clean, (28, 786), GREEN)
    assert shows(broken, (28, 786), AMBER)


def test_a_result_of_another_picture_is_refused():
    with pytest.raises(ValueError, match="1000 x 750"):
        annotate(grey((50, 50)), result_of(shadow_light=Findings([FINE])))


def test_counted_boxes_differ_from_the_others_and_the_key_names_just_what_is_drawn():
    things = [
        {"id": id, "label": "dog", "xyxy": [x, 300, x + 200, 600], "score": 0.9}
        for id, x in (("a", 100), ("b", 500))
    ]
    outcome = failed("count", [fault("count_mismatch")], 0.8, instances=["a"])
    result = result_of(count_containment=Findings([outcome], {"objects": things}))
    drawn, key = draw_marks(load_image(grey()), result, 1000)
    assert {meaning: pen.colour for meaning, pen in key.items()} == {
        "counted": BLUE,
        "detected, not counted": GREY,
        "violation about the whole picture": RED,
    }
    assert shows(drawn, (100, 450), BLUE)
    assert not shows(drawn, (500, 450), BLUE, within=20)
    assert shows(drawn, (996, 450), RED)


@pytest.mark.parametrize("pair", ["猫犬", "ねこ", "고양", "кт", "γτ", "قط", "חת", "แม", "बल", "ée"])
def test_letters_of_any_script_are_drawn_each_in_its_own_shape(pair):
    def lettered(text):
        sheet = grey((60, 60))
        letter(ImageDraw.Draw(sheet), (10, 30), text, WHITE, 24)
        return sheet.tobytes()

    assert len({lettered(text) for text in (*pair, " ", "\U0010fffd")}) == 4
