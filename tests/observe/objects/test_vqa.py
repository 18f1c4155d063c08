"""Labels, colours and relations beyond the detector, on real weights."""

import pytest
from PIL import Image

from forge_vss_verifier_suite import Box, Detection, Verifier
from forge_vss_verifier_suite.media.image import load_image
from forge_vss_verifier_suite.models import smolvlm
from forge_vss_verifier_suite.models.weights import DETR, SMOLVLM


def verdicts(result):
    return [check["verdict"] for check in result["checks"]]


def test_any_common_label_can_be_present_or_absent(verifier, examples):
    counts = {"rocket": "1+", "guitar": 0, "piano": "1+", "towers": 7, "xyzzqy": 0}
    result = verifier.verify_count_containment(examples / "rocket.jpg", counts)
    assert verdicts(result) == ["PASS", "PASS", "HOLD", "HOLD", "HOLD"]
    assert result["models"] == [SMOLVLM.repo]
    assert "hybrid" in result["checks"][3]["message"]


def test_the_witness_is_not_loaded_for_what_the_detector_can_count(verifier, examples):
    assert verifier.verify_count_containment(examples / "cat.jpg", {"cat": 1, "dog": 2})["models"] == [
        DETR.repo
    ]


def test_questions_share_one_encoding_and_never_hold_the_count(verifier, examples, monkeypatch):
    asked, encodings = [], []
    ask, encode = smolvlm.first_token_logits, smolvlm.encode
    monkeypatch.setattr(smolvlm, "first_token_logits", lambda *a: asked.append(a[2]) or ask(*a))
    monkeypatch.setattr(smolvlm, "encode", lambda *a: encodings.append(1) or encode(*a))
    for count in (3, 7):
        verifier.verify_count_containment(examples / "rocket.jpg", {"towers": count, "lamps": count})
    assert asked[0] == asked[1]
    assert len(encodings) == 2


def test_packed_questions_get_the_answers_that_they_get_alone(verifier, examples):
    networks = verifier.sources.networks
    image = smolvlm.encode(networks, load_image(examples / "coffee.jpg").pixels)
    turns = [smolvlm.Turn("Is there a cup?"), smolvlm.Turn("Is there a dog?", Box(0, 0, 0.5, 0.5))]
    packed = smolvlm.first_token_logits(networks, image, turns, [" Yes", " No"])
    for turn, row in zip(turns, packed, strict=True):
        assert smolvlm.first_token_logits(networks, image, [turn], [" Yes", " No"])[0] == pytest.approx(
            row, abs=0.3
        )


def test_each_instance_has_its_own_colour(verifier, examples):
    cat = Image.open(examples / "cat.jpg")
    pair = Image.new("RGB", (2 * cat.width + 60, cat.height), "white")
    pair.paste(cat)
    red, green, blue = cat.split()
    pair.paste(
        Image.merge("RGB", (blue.point(lambda v: v // 2), green, red.point(lambda v: 1.5 * v))),
        (cat.width + 60, 0),
    )
    result = verifier.verify_count_containment(pair, {"blue cat": 1, "green cat": 1})
    assert verdicts(result) == ["PASS", "FAIL"]


def test_what_is_inside_passes_and_what_is_not_fails(verifier, examples):
    result = verifier.verify_count_containment(
        examples / "coffee.jpg", None, {"coffee": "inside_cup", "spoon": "inside_basket"}
    )
    assert verdicts(result) == ["PASS", "FAIL"]


def test_a_caller_s_detector_takes_the_place_of_the_built_in_one():
    class Widgets:
        name = "widgets"

        def knows(self, noun):
            return noun == "widget"

        def detect(self, pixels, nouns):
            width = pixels.shape[1]
            return [
                Detection("widget", Box(x * width, 0, (x + 0.25) * width, 9), 0.99) for x in (0, 0.01, 0.5)
            ]

    result = Verifier(detector=Widgets()).verify_count_containment(
        Image.new("RGB", (4000, 100)), {"widgets": 2}
    )
    assert (result["verdict"], result["models"]) == ("PASS", ["widgets"])
    assert result["observations"]["objects"][1]["xyxy"][0] == 2000


@pytest.mark.parametrize(
    ("picture", "subject", "target"),
    [("astronaut", "person", "spacesuit"), ("coffee", "cup", "kitchen"), ("cat", "cat", "house")],
)
def test_clothes_and_surroundings_are_not_failed_for_lack_of_a_box(
    verifier, examples, picture, subject, target
):
    result = verifier.verify_count_containment(examples / f"{picture}.jpg", None, {subject: f"in_{target}"})
    assert result["verdict"] in ("PASS", "HOLD")
