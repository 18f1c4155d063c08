"""A caller's detector, and nonsense from it."""

import pytest
from PIL import Image

from forge_vss_verifier_suite import Box, Detection, MemoryStore, Verifier


class Widgets:
    name = "widgets"

    def __init__(self, boxes, score=0.99, label="widget"):
        self.boxes, self.score, self.label = boxes, score, label

    def knows(self, noun):
        return noun == "widget"

    def detect(self, pixels, nouns):
        height, width = pixels.shape[:2]
        return [
            Detection(self.label, Box(x0 * width, y0 * height, x1 * width, y1 * height), self.score)
            for x0, y0, x1, y1 in self.boxes
        ]


def check(detector, picture, count):
    return Verifier(detector=detector, receipts=MemoryStore()).verify_count_containment(
        picture, {"widgets": count}
    )


def test_it_takes_the_place_of_the_built_in_one_and_its_boxes_are_scaled_back(examples):
    wide = Image.open(examples / "cat.jpg").resize((4000, 400))
    result = check(Widgets([(x, 0, x + 0.25, 0.5) for x in (0, 0.01, 0.5)]), wide, 2)
    assert (result["verdict"], result["models"]) == ("PASS", ["widgets"])
    assert result["observations"]["objects"][1]["xyxy"][0] == 2000


@pytest.mark.parametrize(
    "detector",
    [
        Widgets([(0.1, 0.1, 0.5, 0.5)], 55),
        Widgets([(0.1, 0.1, 0.5, 0.5)], -3),
        Widgets([(0.1, 0.1, 0.5, 0.5)], float("nan")),
        Widgets([(0.5, 0.5, 0.1, 0.1)]),
        Widgets([(2, 2, 3, 3)]),
        Widgets([(0.1, 0.1, 0.1, 0.1)]),
        Widgets([(0.0002, 0.0002, 0.001, 0.001)]),
        Widgets([(0.1, 0.1, 0.5, 0.5)] * 30),
        Widgets([(0.12 * i, 0.2, 0.12 * i + 0.11, 0.4) for i in range(9)]),
    ],
)
def test_nonsense_decides_nothing(examples, detector):
    for count in (0, 1, "5+"):
        result = check(detector, examples / "cat.jpg", count)
        assert result["verdict"] not in ("PASS", "FAIL")
        assert result["reason"] == "model_failed"


def test_the_case_and_number_of_its_labels_make_no_difference(examples):
    assert (
        check(Widgets([(0.1, 0.1, 0.5, 0.5)], label="Widgets"), examples / "cat.jpg", 0)["verdict"] == "FAIL"
    )


def test_detr_serves_the_nouns_that_it_does_not_know(examples):
    own = Verifier(detector=Widgets([(0.1, 0.1, 0.5, 0.5)]), receipts=MemoryStore())
    result = own.verify_count_containment(examples / "cat.jpg", {"widget": 1, "cat": 1})
    assert (result["verdict"], result["models"]) == ("PASS", ["widgets", "facebook/detr-resnet-50"])


def test_what_it_clearly_sees_is_not_overruled_by_models_that_see_none(examples):
    class Unsure(Widgets):
        def detect(self, pixels, nouns):
            return [*super().detect(pixels, nouns), Detection("widget", Box(300, 200, 350, 250), 0.5)]

    result = check(Unsure([(0.1, 0.1, 0.5, 0.5)]), examples / "cat.jpg", 2)
    assert (result["verdict"], result["models"]) == ("HOLD", ["widgets"])


def test_its_silence_is_put_to_a_second_model(examples):
    class Blind(Widgets):
        def knows(self, noun):
            return True

    own = Verifier(detector=Blind([]), receipts=MemoryStore())
    result = own.verify_count_containment(examples / "cat.jpg", {"cat": 1})
    assert result["verdict"] != "FAIL"
    assert len(result["models"]) > 1
