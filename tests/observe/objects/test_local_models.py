"""Any label, kinds, colours and the order in which models are asked, on real weights."""

from dataclasses import replace

import numpy as np
import pytest
from PIL import Image, ImageOps

from forge_vss_verifier_suite import Claims, MemoryStore, Verifier
from forge_vss_verifier_suite.domain.errors import SourceError
from forge_vss_verifier_suite.models.networks import Networks
from forge_vss_verifier_suite.models.weights import DETR, OWLVIT
from forge_vss_verifier_suite.observe.objects import phrases


def verdicts(result):
    return [check["verdict"] for check in result["checks"]]


def test_a_clear_count_of_a_coco_class_costs_one_detr_pass(verifier, examples, monkeypatch):
    ran, run = [], Networks.run
    monkeypatch.setattr(Networks, "run", lambda *a: ran.append(a[1].name) or run(*a))
    result = verifier.verify_count_containment(examples / "cat.jpg", {"cat": 1})
    assert (result["verdict"], result["models"], ran) == ("PASS", [DETR.repo], ["detr"])
    assert result["checks"][0]["probability"] >= 0.95


def test_an_advisory_claim_loads_no_further_model(verifier, examples):
    claims = Claims.from_arguments({"cat": 1, "lighthouse": 1})
    claims = replace(claims, counts=(claims.counts[0], replace(claims.counts[1], advisory=True)))
    result = verifier.verify(examples / "cat.jpg", claims, verifiers=["count_containment"])
    assert (result["verdict"], result["verifier_results"]["count_containment"]["models"]) == (
        "PASS",
        [DETR.repo],
    )


def test_any_label_is_boxed_counted_and_can_fail(verifier, examples):
    result = verifier.verify_count_containment(
        examples / "rocket.jpg", {"rocket": 1, "guitar": 0, "piano": 1}
    )
    assert verdicts(result) == ["PASS", "PASS", "FAIL"]
    boxes = {each["id"]: each for each in result["observations"]["objects"]}
    assert [boxes[name]["label"] for name in result["checks"][0]["instances"]] == ["rocket"]


def test_a_woman_is_neither_a_man_nor_a_baby(verifier, examples):
    result = verifier.verify_count_containment(examples / "astronaut.jpg", {"woman": 1, "man": 1, "baby": 1})
    assert verdicts(result) == ["PASS", "FAIL", "FAIL"]


def test_wider_words_and_places_can_be_asserted(verifier, examples):
    result = verifier.verify_count_containment(examples / "cat.jpg", {"animal": 1, "fruit": 0, "beach": 0})
    assert verdicts(result) == ["PASS"] * 3
    assert verifier.verify_count_containment(examples / "street.jpg", {"street": "1+"})["verdict"] == "PASS"


def test_each_instance_has_its_own_colour(verifier, examples):
    cat = Image.open(examples / "cat.jpg")
    pair = Image.new("RGB", (2 * cat.width + 60, cat.height), "white")
    pair.paste(cat)
    red, green, blue = cat.split()
    tinted = Image.merge("RGB", (blue.point(lambda v: v // 2), green, red.point(lambda v: 1.5 * v)))
    pair.paste(tinted, (cat.width + 60, 0))
    result = verifier.verify_count_containment(pair, {"blue cat": 1, "pink cat": 1})
    assert verdicts(result) == ["PASS", "FAIL"]


def test_any_label_can_stand_in_a_relation_and_mirroring_swaps_left_and_right(verifier, examples):
    rocket, cat = (Image.open(examples / f"{name}.jpg").resize((480, 360)) for name in ("rocket", "cat"))
    pair = Image.fromarray(np.hstack([rocket, cat]))
    relations = {"rocket": ["left_of_cat", "right_of_cat"]}
    assert verdicts(verifier.verify_count_containment(pair, None, relations)) == ["PASS", "FAIL"]
    mirrored = ImageOps.mirror(pair)
    assert verdicts(verifier.verify_count_containment(mirrored, None, relations)) == ["FAIL", "PASS"]


def test_an_unseen_thing_fails_its_count_and_its_relation_alike(verifier, examples):
    relations = {"coffee": "inside_cup", "spoon": "inside_basket"}
    result = verifier.verify_count_containment(examples / "coffee.jpg", {"basket": "1+"}, relations)
    assert verdicts(result) == ["FAIL", "PASS", "FAIL"]


@pytest.mark.parametrize(
    ("picture", "subject", "target"),
    [("astronaut", "person", "spacesuit"), ("coffee", "cup", "kitchen"), ("cat", "cat", "house")],
)
def test_clothes_and_surroundings_are_not_failed_for_lack_of_a_box(
    verifier, examples, picture, subject, target
):
    result = verifier.verify_count_containment(examples / f"{picture}.jpg", None, {subject: f"in_{target}"})
    assert result["verdict"] in ("PASS", "HOLD")


def test_without_a_second_model_the_first_one_s_silence_holds(verifier, examples, monkeypatch):
    run = Networks.run

    def only_detr(networks, network, *inputs):
        if network.checkpoint != DETR:
            raise SourceError("weights_missing", f"Fetch {network.checkpoint.repo}.")
        return run(networks, network, *inputs)

    monkeypatch.setattr(Networks, "run", only_detr)
    own = Verifier(receipts=MemoryStore())
    for counts in ({"dog": 1}, {"lighthouse": 1}):
        result = own.verify_count_containment(examples / "cat.jpg", counts)
        assert result["verdict"] == "HOLD"
        assert OWLVIT.repo in result["checks"][0]["message"]


def test_the_shipped_embeddings_are_those_of_today_s_words(verifier):
    with np.load(phrases.PHRASES_FILE) as file:
        assert tuple(file["nouns"]) == phrases.SHIPPED
    for model in ("owlvit", "siglip"):
        (fresh,) = phrases.embed(verifier.sources.networks, model, ["teapot"])
        assert phrases.shipped(model)[phrases.ROWS["teapot"]] @ fresh > 0.99


@pytest.mark.parametrize("word", ["xyzzqy", "freedom"])
def test_a_word_that_the_models_do_not_know_is_never_seen_to_be_absent(verifier, examples, word):
    for count in (0, 1):
        (check,) = verifier.verify_count_containment(examples / "coffee.jpg", {word: count})["checks"]
        assert (check["verdict"], check["reason"]) == ("HOLD", "label_unknown")


def test_a_table_that_shows_only_as_a_surface_is_not_ruled_out(verifier, examples):
    result = verifier.verify_count_containment(examples / "coffee.jpg", {"table": "1+"}, {"cup": "on_table"})
    assert "FAIL" not in verdicts(result)


def test_a_role_that_cannot_be_seen_is_counted_as_a_person(verifier, examples):
    def check(counts):
        return verifier.verify_count_containment(examples / "astronaut.jpg", counts)["checks"][0]

    assert "counted as a person" in check({"engineer": 1})["message"]
    claims = ({"engineer": 1}, {"engineer": 0}, {"engineer": 3}, {"mother": 1}, {"father": 1})
    assert [check(counts)["verdict"] for counts in claims] == ["PASS", "HOLD", "FAIL", "PASS", "FAIL"]


def test_a_crowd_is_counted_or_held_and_never_failed_for_what_was_not_made_out(verifier, examples):
    six = np.asarray(Image.open(examples / "apples.jpg").reduce(2))
    for side, expected in ((2, "PASS"), (3, "HOLD")):
        crowd = np.tile(six, (side, side, 1))
        assert verifier.verify_count_containment(crowd, {"apples": 6 * side**2})["verdict"] == expected
