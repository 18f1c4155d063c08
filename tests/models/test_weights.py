import json
import shutil

import pytest
from click.testing import CliRunner

from forge_vss_verifier_suite import Verifier
from forge_vss_verifier_suite.cli.main import main
from forge_vss_verifier_suite.models.weights import CHECKPOINTS, DETR, DINOV2, WeightStore


@pytest.fixture
def detr_file(tmp_path):
    path = tmp_path / "weights" / DETR.name / "model.safetensors"
    path.parent.mkdir(parents=True)
    shutil.copyfile(WeightStore.configured().path(DETR), path)
    return path


def count_cups(examples, **settings):
    return Verifier(**settings).verify_count_containment(examples / "coffee.jpg", {"cup": 1})


@pytest.mark.parametrize("fault", ["flipped byte", "another model", "gone"])
def test_bad_weights_make_the_verifier_unavailable_with_a_remedy(examples, detr_file, fault):
    assert count_cups(examples, weights=detr_file.parents[1])["verdict"] == "PASS"
    if fault == "flipped byte":
        with detr_file.open("r+b") as file:
            file.seek(10**7)
            file.write(b"\xff\x00\xff")
    elif fault == "another model":
        shutil.copyfile(WeightStore.configured().path(DINOV2), detr_file)
    else:
        detr_file.unlink()
    result = count_cups(examples, weights=detr_file.parents[1])
    assert (result["verdict"], result["status"], result["hard_violations"]) == ("ERROR", "unavailable", [])
    assert "vss models --download" in result["message"]


def test_a_missing_witness_leaves_only_its_own_checks_undecided(examples, detr_file):
    verifier = Verifier(weights=detr_file.parents[1])
    cup, saucer = verifier.verify_count_containment(examples / "coffee.jpg", {"cup": 1, "plate": 1})["checks"]
    assert (cup["verdict"], saucer["verdict"], saucer["reason"]) == ("PASS", "HOLD", "weights_missing")


def test_a_damaged_compiled_model_is_made_again(examples, tmp_path, monkeypatch):
    monkeypatch.setenv("VSS_CACHE", str(tmp_path))
    expected = count_cups(examples)["observations"]
    (blob,) = tmp_path.rglob("*.blob")
    blob.write_bytes(blob.read_bytes()[:1000])
    assert count_cups(examples)["observations"] == expected
    assert [path.stat().st_size > 1000 for path in tmp_path.rglob("*.blob")] == [True]


def test_the_models_command_says_what_is_on_disk(detr_file):
    shown = CliRunner().invoke(main, ["models", "--weights", str(detr_file.parents[1]), "--json"])
    assert [row["status"] for row in json.loads(shown.stdout)] == ["ok"] + ["missing"] * (
        len(CHECKPOINTS) - 1
    )


def test_a_cache_that_cannot_be_written_is_named(examples, tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("VSS_CACHE", str(tmp_path / "file" / "cache"))
    assert "VSS_CACHE" in count_cups(examples)["message"]
