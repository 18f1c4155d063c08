import hashlib
import json

import numpy as np
import pytest
from PIL import Image
from pydantic import TypeAdapter

from forge_vss_verifier_suite import Repairer
from forge_vss_verifier_suite.domain.repairs import RepairResult
from tests.support.balls import (
    BLUE,
    PLACES,
    RED,
    asking,
    balls,
    bare_ground,
    disc,
    grey,
    ground,
    painter,
    shadow_of,
)


def endings(result):
    return [attempt["ending"] for attempt in result["attempts"]]


def test_a_surplus_thing_goes_with_its_shadow_and_nothing_else_changes(repairer, three, tmp_path):
    original, out = three.read_bytes(), tmp_path / "new" / "fixed.png"
    result = repairer().repair(three, asking({"ball": 2}), out)

    TypeAdapter(RepairResult).validate_python(json.loads(json.dumps(result)), strict=True)
    assert (result["outcome"], result["verdict"], result["before"]["verdict"]) == ("repaired", "PASS", "FAIL")
    assert three.read_bytes() == original
    assert result["after"]["image_sha256"] == hashlib.sha256(out.read_bytes()).hexdigest()
    (attempt,) = result["attempts"]
    assert attempt["action"] == "remove"
    assert 0 < attempt["J"] == result["cost"] < 0.5
    assert (
        attempt["audit_receipt_id"]
        == result["after"]["audit_receipt_id"]
        != result["before"]["audit_receipt_id"]
    )

    after = np.asarray(Image.open(out))
    changed = (after != balls()).any(axis=2)
    (gone,) = [place for place in PLACES if changed[disc(place)].any()]
    assert not changed[~disc(gone, 70)].any()
    assert changed.mean() <= result["changed_share"] < 0.08
    for part in (disc(gone), shadow_of(gone) & ~disc(gone)):
        assert after[part].mean(axis=0) == pytest.approx(ground()[part].mean(axis=0), abs=5)


@pytest.mark.parametrize(("claimed", "left"), [(0, 0), (1, 1), ("1-2", 2)])
def test_as_many_are_removed_as_it_takes(repairer, three, claimed, left):
    result = repairer().repair(three, asking({"ball": claimed}))
    assert sum(result.image.getpixel(place) == RED for place in PLACES) == left


def test_the_thing_that_stands_alone_is_the_one_removed(repairer):
    places = (80, 120), (135, 120), (290, 120)
    after = repairer().plan(balls(places), asking({"ball": 2})).steps[0].mask
    assert [after[y, x] for x, y in places] == [False, False, True]


def test_a_flat_grey_patch_passes_the_verifier_and_is_refused_by_its_cost(repairer, three, tmp_path):
    result = repairer(grey).repair(three, asking({"ball": 2}), tmp_path / "out.png")
    assert [attempt["verdict"] for attempt in result["attempts"]] == ["PASS"] * 3
    assert endings(result) == ["over_budget"] * 3
    assert all(attempt["terms"]["mismatch"] > 1 for attempt in result["attempts"])
    assert (result["outcome"], result["verdict"], result.image) == ("not_repaired", "FAIL", None)
    assert not (tmp_path / "out.png").exists()


def test_a_flat_patch_in_the_colour_of_the_ground_is_refused_too(repairer, three):
    def flat(image, mask, prompt):
        return Image.new("RGB", image.size, tuple(ground()[np.asarray(mask) > 0].mean(axis=0).astype(int)))

    assert endings(repairer(flat, 1).repair(three, asking({"ball": 2}))) == ["over_budget"]


def test_only_the_masked_area_is_taken_from_the_inpainter(repairer, three):
    result = repairer(bare_ground).repair(three, asking({"ball": 2}))
    mask, after = result.last_edit[0], np.asarray(result.image)
    assert after.shape == balls().shape
    assert (after[~mask] == balls()[~mask]).all()


def test_a_missing_thing_is_added_in_a_free_place(repairer, three):
    result = repairer(painter).repair(three, asking({"ball": 4}))
    assert (result["outcome"], result["attempts"][-1]["action"]) == ("repaired", "add")
    assert not any(result.last_edit[0][disc(place, 24)].any() for place in PLACES)


@pytest.mark.parametrize("others", [{"ball": 3}, {"red ball": "1+"}, {"red ball": 2}])
def test_a_thing_of_the_wrong_colour_is_recoloured(repairer, three, others):
    result = repairer(painter).repair(three, asking(others | {"blue ball": 1}))
    assert (result["outcome"], [each["action"] for each in result["attempts"]]) == ("repaired", ["recolour"])
    assert sorted(result.image.getpixel(place) for place in PLACES) == [BLUE, RED, RED]


def test_a_thing_on_the_wrong_side_is_moved(repairer):
    pixels = balls([(320, 130)])
    pixels[95:165, 160:230] = 20
    result = repairer(painter).repair(pixels, asking({"ball": 1}, {"ball": "left_of_box"}))
    assert (result["outcome"], result["attempts"][-1]["action"]) == ("repaired", "move")
    red = (np.asarray(result.image) == RED).all(axis=2)
    assert red[:, :160].any()
    assert not red[:, 195:].any()


def test_the_built_in_inpainter_says_what_adding_would_take(repairer, three):
    result = repairer().repair(three, asking({"ball": 4}))
    assert (result["verdict"], result["attempts"]) == ("FAIL", [])
    assert "name another inpainter" in result["message"]


@pytest.mark.parametrize("asked", [({"ball": 9},), ({"kitchen": 1},), (None, {"ball": "inside_box"})])
def test_nothing_is_paid_for_where_no_small_edit_would_do(repairer, three, asked):
    result = repairer(painter).repair(three, asking(*asked))
    assert (result["verdict"], result["attempts"]) == ("FAIL", [])
    assert "generate the picture again" in result["message"]


def test_a_fault_of_the_whole_picture_is_not_edited(repairer):
    result = repairer(painter).repair(np.zeros((256, 256, 3), np.uint8), asking({"ball": 1}))
    assert (result["verdict"], result["attempts"]) == ("FAIL", [])
    assert "generate the picture again" in result["message"]


@pytest.mark.parametrize("limit", [1, 3])
def test_attempts_are_bounded(repairer, three, limit):
    result = repairer(lambda image, mask, prompt: image, limit).repair(three, asking({"ball": 2}))
    assert endings(result) == ["not_mended"] * limit
    assert len({attempt["audit_receipt_id"] for attempt in result["attempts"]}) == limit


def test_it_stops_when_edits_make_things_worse(repairer, three):
    def splits(image, mask, prompt):
        pixels, (x0, _, x1, _) = np.array(image), mask.getbbox()
        middle = min((x for x, _ in PLACES), key=lambda x: abs(x - (x0 + x1) / 2))
        pixels[:, middle - 4 : middle + 4] = ground()[:, middle - 4 : middle + 4]
        return pixels

    result = repairer(splits).repair(three, asking({"ball": 2}))
    assert [attempt["worse"] for attempt in result["attempts"]] == [True, True]
    assert "made it worse" in result["message"]


def test_an_edit_that_breaks_another_check_is_not_kept(repairer, three):
    def box(image, mask, prompt):
        pixels, (x0, y0, x1, y1) = ground(), mask.getbbox()
        pixels[y0 + 20 : y1 - 20, x0 + 20 : x1 - 20] = 20
        return pixels

    result = repairer(box, 1).repair(three, asking({"ball": 2, "box": 0}))
    assert (endings(result), result["verdict"]) == (["broke_a_check"], "FAIL")


def test_a_picture_that_passes_is_copied_byte_for_byte(repairer, three, tmp_path):
    result = repairer().repair(three, asking({"ball": 3}), tmp_path / "out.png")
    assert (result["outcome"], result["cost"], result["attempts"]) == ("unchanged", 0, [])
    assert (tmp_path / "out.png").read_bytes() == three.read_bytes()


@pytest.mark.parametrize("made", [None, "no picture", b"", RuntimeError("out of memory")])
def test_an_inpainter_that_breaks_is_an_error_with_a_receipt(repairer, three, made):
    def broken(image, mask, prompt):
        if isinstance(made, Exception):
            raise made
        return made

    result = repairer(broken).repair(three, asking({"ball": 2}))
    assert (result["outcome"], result["verdict"], endings(result)) == ("error", "ERROR", ["error"])
    assert "broken" in result["message"]
    assert result["attempts"][0]["audit_receipt_id"]


def test_the_original_is_never_the_output(repairer, three, tmp_path):
    (tmp_path / "soft.png").symlink_to(three)
    (tmp_path / "hard.png").hardlink_to(three)
    for out in (three, tmp_path / "soft.png", tmp_path / "hard.png"):
        with pytest.raises(ValueError, match="that is the original"):
            repairer().repair(three, asking({"ball": 2}), out)


def test_swapping_the_picture_and_the_output_loses_nothing(repairer, three, tmp_path):
    assert repairer().repair(tmp_path / "fixed.png", asking({"ball": 2}), three)["verdict"] == "ERROR"
    assert three.exists()


@pytest.mark.parametrize(
    "wrong", [{"max_retries": 4}, {"max_retries": 0}, {"budget": float("nan")}, {"inpainter": "lama"}]
)
def test_a_wrong_argument_is_named(wrong):
    with pytest.raises(ValueError, match=f"^{next(iter(wrong))}:"):
        Repairer(**wrong)
