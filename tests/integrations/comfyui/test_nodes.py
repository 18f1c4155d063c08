import json

import numpy as np
import pytest

from forge_vss_verifier_suite import SQLiteStore, Verifier
from forge_vss_verifier_suite.domain.errors import ReportableError
from forge_vss_verifier_suite.integrations.comfyui import checking, nodes
from tests.support.comfyui import Comfy, Interrupted, built_in, tensor
from tests.support.pictures import SquareDetector, vss
from tests.support.serving import dogs


def batch(*counts):
    return tensor([dogs(count) / 255 for count in counts])


@pytest.fixture
def pack(tmp_path):
    (tmp_path / "custom_nodes").mkdir()
    assert vss("comfyui", "install", tmp_path).exit_code == 0
    return tmp_path / "custom_nodes" / "vss"


@pytest.fixture
def use(monkeypatch):
    def use(verifier):
        for module in (checking, nodes):
            monkeypatch.setattr(module, "default_verifier", lambda: verifier)

    return use


@pytest.fixture
def comfy(pack, monkeypatch, use):
    use(Verifier(detector=SquareDetector()))
    return Comfy(pack, monkeypatch)


@pytest.fixture
def example(pack):
    """A shipped workflow, asking about dogs, and with other inputs for the nodes of some types."""

    def load(name, asked, **by_type):
        workflow = json.loads((pack / "api_workflows" / f"{name}.json").read_text())
        for node in workflow.values():
            ours = {"checks": "objects"} | asked if node["class_type"].startswith("VSS") else {}
            node["inputs"] |= ours | by_type.get(node["class_type"], {})
        return workflow

    return load


def same(shown, *counts):
    return np.allclose(shown, batch(*counts), atol=0.01)


def test_verify_gives_a_verdict_a_score_and_an_overlay_for_each_picture(comfy, example):
    comfy.picture = batch(2, 3)
    shown = comfy.run(example("verify", {"prompt": "two dogs"}))
    _, verdicts, scores, _ = comfy.outputs["2"]
    assert verdicts == ["PASS", "FAIL"] and scores[0] > scores[1]
    assert [(overlay.shape[1:], overlay.dtype) for overlay in shown["Evidence"]] == [
        ((800, 3), "float32")
    ] * 2
    assert "Picture 2: FAIL" in shown["Report"][0]


def test_the_gate_upscales_only_what_passes(comfy, example):
    comfy.picture = batch(2, 3)
    shown = comfy.run(example("gate", {"prompt": "", "counts": "dogs=2,\n"}))
    assert [picture.shape for picture in shown["Save accepted"]] == [(1536, 1536, 3)]
    assert len(shown["Save rejected"]) == 2


def test_an_empty_output_skips_what_follows_and_raises_nothing(comfy, example):
    comfy.picture = batch(3)
    assert comfy.run(example("gate", {"prompt": "two dogs"})).keys() == {"Save rejected", "Report"}
    assert "ImageScaleBy" not in comfy.calls


@pytest.mark.parametrize(("accept", "accepted"), [("PASS", False), ("PASS and HOLD", True)])
def test_a_hold_is_accepted_only_on_request_and_a_picture_of_nan_never(comfy, example, accept, accepted):
    comfy.picture = tensor([batch(2)[0], batch(2)[0] * np.nan])
    asked = {"images": ["1", 0], "prompt": "two dogs", "checks": "geometry", "accept": accept}
    shown = comfy.run(example("gate", asked))
    assert len(shown.get("Save accepted", [])) == accepted == 2 - len(shown["Save rejected"])


def test_the_gate_keeps_the_latents_of_accepted_pictures(comfy):
    latent = {"samples": tensor([[0], [1], [2]]), "noise_mask": tensor([[5]])}
    outputs = nodes.Gate().run(
        batch(3, 2, 2), latent=latent, graph=None, node_id="1", counts="dog=2", checks="objects"
    )
    kept = outputs["result"][2]
    assert (kept["samples"].tolist(), kept["batch_index"]) == ([[1], [2]], [1, 2])
    assert kept["noise_mask"].tolist() == [[5], [5]]


def test_best_of_n_picks_the_right_picture(comfy, example):
    comfy.picture = batch(3, 2, 1)
    assert len(comfy.run(example("best_of_n", {"prompt": "two dogs"}))["Save best"]) == 1
    assert comfy.outputs["4"][1:3] == [[2], ["PASS"]]  # The workflow puts a black draft first.


def test_retry_samples_again_until_the_samplers_prompt_is_met(comfy, example):
    comfy.draw = lambda seed: batch([4, 3, 2][len(comfy.seeds) - 1])
    shown = comfy.run(example("text_to_image", {}, CLIPTextEncode={"text": "two dogs"}))
    assert shown.keys() == {"Save accepted", "Report"}
    assert len(set(comfy.seeds)) == 3 and 2 not in comfy.seeds
    assert f"Attempt 3, seed {comfy.seeds[2]}, picture 1: PASS" in shown["Report"][0]
    assert (comfy.calls["CheckpointLoaderSimple"], comfy.calls["ImageScaleBy"]) == (1, 1)


def test_retry_stops_at_its_bound_and_rejects_the_best_attempt(comfy, example):
    comfy.picture, comfy.draw = batch(1), lambda seed: batch([4, 2, 3][len(comfy.seeds) - 1])
    shown = comfy.run(example("retry", {"prompt": "one dog"}))
    assert len(comfy.seeds) == 3 and "Save accepted" not in shown
    assert same(shown["Save rejected"], 2)


def test_retry_does_not_sample_again_for_a_prompt_that_no_picture_can_meet(comfy, example):
    comfy.picture, comfy.draw = batch(1), lambda seed: batch(1)
    assert "Save rejected" in comfy.run(example("retry", {"prompt": "masterpiece, best quality"}))
    assert len(comfy.seeds) == 1


def test_retry_changes_a_linked_seed_but_not_the_seed_of_a_random_prompt(comfy, example):
    comfy.nodes["Wildcard"] = built_in(lambda seed: ("one dog",), "STRING")
    comfy.draw = lambda seed: batch(2)
    links = {"KSampler": {"seed": ["seed", 0]}, "CLIPTextEncode": {"text": ["words", 0]}}
    workflow = example("text_to_image", {"prompt": ["words", 0]}, **links)
    workflow["seed"] = {"class_type": "PrimitiveInt", "inputs": {"value": 7}}
    workflow["words"] = {"class_type": "Wildcard", "inputs": {"seed": 1}}
    comfy.run(workflow)
    assert len(set(comfy.seeds)) == 4 and comfy.calls["Wildcard"] == 1


def test_retry_says_when_there_is_no_seed_to_change(comfy, example):
    comfy.picture = batch(2)
    with pytest.raises(ValueError, match="seed"):
        comfy.run(example("retry", {"images": ["1", 0], "prompt": "two dogs"}))


def test_repair_masks_cover_what_must_go(comfy, example):
    comfy.picture = batch(0, 1)
    shown = comfy.run(example("repair_masks", {"counts": "dogs=0"}))
    (mask,) = shown["Where to inpaint"]
    assert mask.shape == (120, 240, 3) and mask[42:78, 22:58].all() and not mask[:, 120:].any()
    assert same(comfy.outputs["2"][0][0], 1) and same(comfy.outputs["2"][4][0], 0)
    comfy.picture = batch(1)
    assert comfy.run(example("repair_masks", {"counts": "dogs=1"})).keys() == {"Report"}


def test_nothing_to_check_is_an_error_and_no_pass(comfy, example):
    comfy.picture = batch(2)
    with pytest.raises(ValueError, match="prompt"):
        comfy.run(example("verify", {"prompt": " "}))


def test_broken_receipts_stop_the_workflow_and_reject_nothing(comfy, example, use, tmp_path):
    use(Verifier(detector=SquareDetector(), receipts=SQLiteStore(tmp_path)))
    comfy.picture = batch(2)
    with pytest.raises(ReportableError, match="Cannot write"):
        comfy.run(example("gate", {"prompt": "two dogs"}))


@pytest.mark.parametrize("name", ["verify", "gate", "best_of_n", "retry", "repair_masks"])
def test_cancel_stops_a_node_between_pictures(comfy, example, name):
    comfy.picture, comfy.draw, comfy.cancel_at = batch(1, 1, 1), lambda seed: batch(1, 1, 1), 2
    with pytest.raises(Interrupted):
        comfy.run(example(name, {"counts": "dog=1", "prompt": ""}))
    assert checking.default_verifier().calls == 2


def test_each_editor_workflow_is_its_api_twin(pack, comfy):
    api_files = sorted((pack / "api_workflows").iterdir())
    assert [file.name for file in api_files] == sorted(
        file.name for file in (pack / "example_workflows").iterdir()
    )
    for file in api_files:
        api, editor = (
            json.loads(path.read_text()) for path in (file, pack / "example_workflows" / file.name)
        )
        assert {str(node["id"]): node["type"] for node in editor["nodes"]} == {
            name: node["class_type"] for name, node in api.items()
        }
        links = {link[0]: [str(link[1]), link[2]] for link in editor["links"]}
        for node in editor["nodes"]:
            given = {entry["name"]: links[entry["link"]] for entry in node["inputs"] if entry["link"]}
            wanted = api[str(node["id"])]["inputs"]
            assert given == {name: value for name, value in wanted.items() if isinstance(value, list)}
            if node["type"].startswith("VSS"):
                declared = comfy.nodes[node["type"]].INPUT_TYPES()["optional"]
                assert node["widgets_values"] == [wanted[name] for name in declared if name != "latent"]


def test_install_renews_its_own_pack_and_touches_no_other(pack, tmp_path):
    assert vss("comfyui", "install", pack.parent).exit_code == 0
    (pack / "__init__.py").write_text("mine")
    for folder, cause in ((tmp_path, "another pack"), (pack / "api_workflows", "no custom_nodes")):
        done = vss("comfyui", "install", folder)
        assert done.exit_code == 2 and cause in done.output
    assert (pack / "__init__.py").read_text() == "mine"
