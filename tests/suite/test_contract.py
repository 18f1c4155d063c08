"""The public contract, on real weights."""

import inspect
import io
import json

import jsonschema
import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image

import forge_vss_verifier_suite as vss
from forge_vss_verifier_suite.cli.main import main

PUBLIC = (
    vss.verify_count_containment,
    vss.verify_perspective_depth,
    vss.verify_shadow_light,
    vss.verify_suite,
    vss.run_verifier_suite,
)


@pytest.fixture(autouse=True)
def _share_models(verifier, monkeypatch):
    monkeypatch.setattr(vss.api, "_shared", lambda: verifier)


@pytest.fixture(scope="module")
def schema():
    return json.loads(CliRunner().invoke(main, ["schema"]).stdout)


def ledger(subject, relation, target, action="LOCAL_REPAIR"):
    depth = relation in ("beside", "behind")
    entities = [
        {"id": f"thing_{n}", "label": label, "type": "object", "count": 1, "attributes": []}
        for n, label in enumerate((subject, target))
    ]
    assertion = {
        "id": "assert_001",
        "subject": "thing_0",
        "relation": relation,
        "target": "thing_1",
        "class": "SOFT_STYLE" if depth else "HARD_GEOMETRIC",
        "verifier": "perspective_v1" if depth else "containment_v1",
        "tolerance": 0.05,
        "failure_action": action,
        "status": "UNVERIFIED",
    }
    return {
        "scene_id": "test_001",
        "raw_prompt": "a secret prompt",
        "entities": entities,
        "assertions": [assertion],
        "uncertainties": [],
        "unsupported_claims": [],
    }


@pytest.mark.parametrize("function", PUBLIC)
def test_every_call_meets_the_five_floors(function, examples, verifier, schema):
    before = verifier.calls
    result = function(image_path=str(examples / "coffee.jpg"))
    jsonschema.validate(result, schema)  # F4
    assert json.loads(json.dumps(result, allow_nan=False)) == result
    for part in result.get("verifier_results", {"itself": result}).values():
        assert (part["status"], part["epistemic_label"]) == ("ok", "OBS")  # F2
        assert 0.0 <= part["confidence"] <= 0.85  # F7
        assert part["audit_receipt_id"] == result["audit_receipt_id"]
    assert not any("prompt" in name for name in inspect.signature(function).parameters)  # F9
    assert result["audit_receipt_id"].startswith("vss_verify_")  # F11
    assert verifier.receipts.get(result["audit_receipt_id"]) is not None
    assert verifier.calls == before + 1


def test_the_single_verifier_example_finds_what_is_missing(examples, schema):
    result = vss.verify_count_containment(
        image_path=str(examples / "cat.jpg"),
        count_assertions={"birds": 5, "people": 2},
        containment_assertions={"cat": "inside_box"},
    )
    jsonschema.validate(result, schema)
    assert result["verdict"] == "FAIL"
    assert [(v["type"], v["entity"], v["epistemic_label"]) for v in result["hard_violations"]] == [
        ("count_mismatch", "birds", "OBS"),
        ("count_mismatch", "people", "OBS"),
        ("containment_violation", "cat", "OBS"),
    ]


def test_the_suite_example_aggregates_three_verifiers(examples):
    result = vss.verify_suite(
        image_path=str(examples / "rocket.jpg"),
        count_assertions={"birds": 5},
        scene_type="outdoor",
        light_source_count=1,
    )
    assert list(result["verifier_results"]) == ["count_containment", "perspective_depth", "shadow_light"]
    assert (result["overall_verdict"], result["aggregated_hard_count"]) == ("FAIL", 1)
    assert result["total_severity_score"] >= 0.9
    assert result["epistemic_labels"] == ["OBS"] * 3
    assert result["constitutional_floors_applied"] == ["F2", "F4", "F7", "F9", "F11"]


@pytest.mark.parametrize(("people", "verdict"), [(1, "PASS"), (3, "FAIL")])
def test_the_edit_example_passes_or_fails_on_the_count(examples, people, verdict):
    result = vss.verify_suite(
        image_path=examples / "astronaut.jpg",
        count_assertions={"people": people},
        containment_assertions={},
        scene_type="portrait",
    )
    assert result["overall_verdict"] == verdict


def test_a_blank_picture_has_no_dog():
    result = vss.verify_suite(Image.new("RGB", (512, 512), "white"), {"dog": 1})
    assert result["overall_verdict"] == "FAIL"


def test_a_picture_in_any_form_gives_the_same_boxes(examples):
    path = examples / "coffee.jpg"
    image, sideways, exif = Image.open(path), io.BytesIO(), Image.Exif()
    exif[0x0112] = 6
    image.transpose(Image.Transpose.ROTATE_90).save(sideways, "PNG", exif=exif)
    forms = (path, path.read_bytes(), image, np.asarray(image) / 255, sideways.getvalue())
    first, *others = (vss.verify_count_containment(form, {"cup": 1}) for form in forms)
    assert first["verdict"] == "PASS"
    assert all(other["observations"] == first["observations"] for other in others)


def test_boxes_are_in_the_pixels_of_a_large_picture(examples):
    image = Image.open(examples / "coffee.jpg")
    small, large = (
        vss.verify_count_containment(form, {"cup": 1})["observations"]["objects"][0]["xyxy"]
        for form in (image, image.resize((4800, 3200)))
    )
    assert np.divide(large, 8) == pytest.approx(small, abs=10)


def test_a_missing_file_is_an_error_with_a_receipt(tmp_path, schema):
    for function in PUBLIC:
        result = function(tmp_path / "gone.png")
        jsonschema.validate(result, schema)
        assert (result["verdict"], result["reason"]) == ("ERROR", "image_unreadable")
        assert result.get("overall_verdict", "ERROR") == "ERROR"
        assert result["audit_receipt_id"]


def test_a_ledger_is_compared_with_the_picture(examples, verifier):
    true, false = (
        vss.run_verifier_suite(examples / "coffee.jpg", assertions=ledger(subject, relation, "cup"))
        for subject, relation in (("spoon", "beside"), ("dog", "inside"))
    )
    depth_checks = true["verifier_results"]["perspective_depth"]["checks"]
    assert [check["verdict"] for check in depth_checks if check.get("id") == "assert_001"] == ["PASS"]
    assert false["overall_verdict"] == "FAIL"
    assert "secret" not in str(false) + str(verifier.receipts.get(false["audit_receipt_id"]))


@pytest.mark.parametrize(("bad", "code"), [([], "E_LEDGER_NOT_OBJECT"), ({}, "E_SCHEMA_INVALID")])
def test_a_bad_ledger_fails_closed(examples, bad, code):
    result = vss.run_verifier_suite(examples / "coffee.jpg", assertions=bad)
    assert (result["verdict"], result["overall_verdict"], result["error_code"]) == ("ERROR", "ERROR", code)


def test_a_verifier_that_is_left_out_is_absent(examples):
    result = vss.run_verifier_suite(examples / "coffee.jpg", verifiers=["shadow_light"])
    assert list(result["verifier_results"]) == ["shadow_light"]
    result = vss.run_verifier_suite(examples / "coffee.jpg", ledger("dog", "inside", "cup"), ["shadow_light"])
    assert (result["verdict"], result["assertions_left_out"]) == ("HOLD", 3)
    assert [entry["id"] for entry in result["unchecked"]] == ["count_1", "count_2", "assert_001"]


@pytest.mark.parametrize("wrong", [{"verifiers": []}, {"verifiers": ["colour"]}, {"timeout_s": 0}])
def test_a_wrong_argument_raises(examples, wrong):
    with pytest.raises(ValueError, match=next(iter(wrong))):
        vss.run_verifier_suite(examples / "coffee.jpg", **wrong)
