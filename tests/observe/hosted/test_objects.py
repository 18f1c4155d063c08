import io
import json

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from PIL import Image

from tests.support.hosted import hosted, picture, scattered, thing
from tests.support.model_server import by_model, cut_off, error_in_200, refusal, sees, status


def count(counts=None, relations=None, *, ladder="compatible:m", image=None):
    return hosted(ladder).verify_count_containment(picture() if image is None else image, counts, relations)


@pytest.mark.parametrize("native", [False, True])
@pytest.mark.parametrize(
    ("seen", "asserted", "verdict"),
    [(5, 5, "PASS"), (4, 5, "FAIL"), (0, 0, "PASS"), (0, 1, "FAIL"), (20, 20, "PASS"), (20, 19, "FAIL")],
)
def test_the_checks_decide_from_the_boxes(server, native, seen, asserted, verdict):
    birds = scattered("Birds", seen)
    server.play(f"```json\n{json.dumps(birds)}\n```" if native else sees(birds))
    result = count({"birds": asserted})
    assert (result["verdict"], result["checks"][0]["measured"]) == (verdict, seen)
    assert (result["models"], result["model_fallback"]) == (["compatible:m"], False)


@pytest.mark.parametrize(
    ("flag", "reason"),
    [("occluded", "occlusion_overlap"), ("cut_by_frame", "frame_edge"), ("reflection", "reflection")],
)
def test_a_doubtful_instance_widens_the_count(server, flag, reason):
    server.play(sees([*scattered("bird", 4), thing("bird", (500, 500, 600, 600), **{flag: True})]))
    assert [count({"birds": n})["verdict"] for n in (3, 4, 6)] == ["FAIL", "HOLD", "FAIL"]
    [found] = count({"birds": 5})["soft_violations"]
    assert (found["type"], found["reason"], found["likely_count"]) == ("count_ambiguous", reason, "4-5")


def test_no_count_between_certain_and_possible_fails(server):
    server.play(sees(scattered("bird", 6, occluded=True)))
    assert {count({"birds": n})["verdict"] for n in range(7)} == {"HOLD"}


def test_a_colour_is_checked_and_not_sent(server):
    server.play(
        sees([thing("car", (10, 10, 200, 100), colour="Red"), thing("car", (300, 9, 500, 99), color="gray")])
    )
    verdicts = [count({label: 1})["verdict"] for label in ("red car", "grey car", "blue car")]
    assert verdicts == ["PASS", "PASS", "FAIL"]
    assert len({request.raw for request in server.requests}) == 1


def test_an_unreported_colour_is_not_assumed(server):
    server.play(json.dumps(scattered("car", 1)))
    assert count({"red car": 1})["verdict"] == "HOLD"


@pytest.mark.parametrize(
    ("labels", "verdict"),
    [
        (["sparrow", "bird 2"], "PASS"),
        (["bird", "bird", "tree"], "PASS"),
        (["oiseau", "oiseau"], "HOLD"),
        (["bird", "tiny bird"], "HOLD"),
        (["dog", "dog"], "FAIL"),
        (["2 birds"], "HOLD"),
        (["bird", "a flock of birds"], "HOLD"),
        (["bird", "bird", "row of trees"], "PASS"),
    ],
)
def test_a_label_in_other_words_is_never_taken_for_absence(server, labels, verdict):
    boxes = scattered("", len(labels))
    server.play(sees([box | {"label": label} for box, label in zip(boxes, labels, strict=True)]))
    assert count({"birds": 2})["verdict"] == verdict


@pytest.mark.parametrize("also_as_person", [False, True])
def test_a_man_is_one_person_however_he_is_listed(server, also_as_person):
    man, other = scattered("person", 2)
    server.play(sees([other, man | {"label": "man"}] + [man] * also_as_person))
    assert count({"people": 2, "men": 1})["verdict"] == "PASS"


BOX = thing("box", (200, 300, 800, 800), inside=[], on=[], in_front_of=[])


@pytest.mark.parametrize(
    ("links", "relation", "verdict"),
    [
        ({"inside": ["box"]}, "inside_box", "PASS"),
        ({"in_front_of": ["box"]}, "inside_box", "FAIL"),
        ({"in_front_of": ["box"]}, "in_front_of_box", "PASS"),
        ({"in_front_of": ["box"]}, "behind_box", "FAIL"),
    ],
)
def test_what_boxes_cannot_settle_comes_from_the_same_request(server, links, relation, verdict):
    server.play(sees([BOX, thing("cat", (350, 350, 650, 750), **{"inside": [], "on": []} | links)]))
    assert count(None, {"cat": relation})["verdict"] == verdict
    assert len(server.requests) == 1


def test_boxes_overrule_a_models_word(server):
    server.play(sees([BOX, thing("cat", (850, 20, 990, 150), inside=["box"])]))
    assert count(None, {"cat": "inside_box"})["verdict"] == "FAIL"


def test_the_request_is_the_same_whatever_is_asserted_of_the_same_things(server):
    server.play(sees())
    count({"cats": 5, "boxes": 1})
    count({"box": "2+", "Cat": 0})
    count({"cats": 77}, {"cats": "behind_box"})
    assert len(server.requests) == 3
    assert len({request.raw for request in server.requests}) == 1


THREE = json.dumps(scattered("bird", 3))
NOT_ANSWERS = {
    "empty object": "{}",
    "null list": '{"objects": null}',
    "prose": "There are three birds.",
    "a count": '{"count": 3}',
    "refusal": refusal(),
    "empty": "",
    "error in a 200": error_in_200(),
    "outage": status(503),
    "cut at the limit": cut_off(THREE),
    "cut in the fourth box": THREE[:-1] + ', {"label": "bird", "bbox_2d": [1',
    "repeated key": '[{"label": "bird", "bbox_2d": [1, 2, 30, 40], "bbox_2d": [50, 60, 70, 80]}]',
    "one bad box": json.dumps([*scattered("bird", 3), thing("bird", (1, 2, 3))]),
    "fractions": json.dumps([thing("bird", (0.1, 0.1, 0.5, 0.5))]),
    "inside out": json.dumps([thing("bird", (500, 500, 100, 100))]),
    "off the picture": json.dumps([thing("bird", (1200, 100, 1500, 300))]),
}


@pytest.mark.parametrize("name", NOT_ANSWERS)
def test_a_broken_reply_goes_to_the_next_rung_and_is_never_counted(server, name):
    server.play(by_model({"a": NOT_ANSWERS[name], "b": THREE}))
    rescued = count({"birds": 3}, ladder="compatible:a,compatible:b")
    assert (rescued["verdict"], rescued["models"], rescued["model_fallback"]) == (
        "PASS",
        ["compatible:b"],
        True,
    )
    alone = count({"birds": 0}, ladder="compatible:a")
    assert (alone["status"], alone["reason"], alone["hard_violations"]) == ("unavailable", "model_failed", [])
    assert alone["verdict"] != "PASS"


def test_a_draft_in_the_reasoning_is_not_the_answer(server):
    server.play(f"<think>{json.dumps(scattered('bird', 2))}</think>{THREE}")
    assert count({"birds": 3})["verdict"] == "PASS"


@pytest.mark.parametrize("step", [0, 12, 31.4, 60])
def test_thirty_identical_or_evenly_stepped_boxes_are_not_believed(server, step):
    server.play(sees([thing("bird", (round(k * step), 100, round(k * step) + 25, 140)) for k in range(30)]))
    assert [count({"birds": n})["verdict"] for n in (0, 1, 30, 40)] == ["HOLD"] * 4


def test_one_thing_boxed_twice_is_not_two(server):
    server.play(sees([thing("bird", (100, 100, 300, 300)), thing("bird", (102, 101, 300, 303))]))
    assert count({"birds": 2})["verdict"] == "HOLD"


@pytest.mark.parametrize("size", [(1600, 900), (900, 1600), (9000, 1500), (120, 90)], ids=str)
@pytest.mark.parametrize(
    ("model", "field", "side", "order"),
    [
        ("qwen3-vl-plus", "bbox_2d", 1000, [0, 1, 2, 3]),
        ("qwen2.5-vl-72b", "bbox_2d", 1008, [0, 1, 2, 3]),
        ("gemini-2.5-flash", "box_2d", 1000, [1, 0, 3, 2]),
        ("mine@yx@scale=512", "bbox_2d", 512, [1, 0, 3, 2]),
    ],
)
def test_each_convention_leads_back_to_the_same_place(server, size, model, field, side, order):
    def find_the_red(request):
        shown = np.asarray(Image.open(io.BytesIO(request.images[0])).resize((side, side)))
        rows, columns = np.nonzero(shown[..., 0] > 172)
        box = np.array([columns.min(), rows.min(), columns.max() + 1, rows.max() + 1])
        return json.dumps([{"label": "kite", field: box[order].tolist()}])

    server.play(find_the_red)
    image = picture(*size)
    x0, y0, x1, y1 = box = [int(share * n) for share, n in zip((0.6, 0.1, 0.9, 0.5), size * 2, strict=True)]
    image[y0:y1, x0:x1] = (255, 0, 0)
    [kite] = count({"kite": 1}, ladder=f"compatible:{model}", image=image)["observations"]["objects"]
    assert kite["xyxy"] == pytest.approx(box, abs=0.003 * max(size))
    assert ("[y1, x1, y2, x2]" in server.requests[0].prompt) == (order[0] == 1)


def test_the_upload_holds_nothing_of_the_file_but_its_pixels(server, tmp_path):
    path = tmp_path / "five-birds.jpg"
    exif = Image.Exif()
    exif[0x010E] = "five birds"
    Image.fromarray(picture(300, 200)).save(path, exif=exif, comment="five birds")
    server.play(sees())
    count({"birds": 5}, image=path)
    [request] = server.requests
    assert b"five" not in request.images[0] + request.prompt.encode()
    assert Image.open(io.BytesIO(request.images[0])).size == (1000, 1000)


numbers = st.integers(-50, 1100) | st.floats()
anything = st.recursive(st.none() | st.booleans() | numbers | st.text(max_size=4), st.lists, max_leaves=4)
odd_things = st.fixed_dictionaries(
    {
        "label": st.sampled_from(["bird", "box", "", "\x1b[2J"]),
        "bbox_2d": st.lists(numbers, min_size=4, max_size=4).map(sorted),
    },
    optional=dict.fromkeys(("colour", "occluded", "inside", "on"), anything),
)


@settings(
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
)
@given(st.lists(odd_things, max_size=3) | anything)
def test_no_reply_crashes_the_verifier_or_puts_a_box_off_the_picture(server, objects):
    server.play(sees(objects))
    result = count({"birds": 1}, {"bird": "inside_box"}, image=picture(100, 100))
    assert result["status"] == "ok" or result["reason"] == "model_failed"
    for found in result["observations"].get("objects", []):
        assert all(0 <= value <= 100 for value in found["xyxy"])
