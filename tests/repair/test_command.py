import json

import numpy as np
import pytest
from PIL import Image

from forge_vss_verifier_suite import plan_repair, repair_image, verify_suite
from forge_vss_verifier_suite.suite import verifier
from tests.support.balls import PLACES, disc, shadow_of
from tests.support.pictures import vss


@pytest.fixture
def repair(ball_verifier, monkeypatch, tmp_path):
    monkeypatch.setattr(verifier, "Verifier", lambda **settings: ball_verifier)
    monkeypatch.setenv("VSS_HOME", str(tmp_path / "home"))
    return lambda *arguments: vss("repair", *arguments, "--only", "count_containment")


@pytest.mark.parametrize(
    ("asked", "status", "said"),
    [
        (["--count", "balls=2"], 0, "Repaired"),
        (["--prompt", "two balls"], 0, "Repaired"),
        (["--count", "balls=3"], 0, "passes as it is"),
        (["--count", "balls=4"], 1, "name another inpainter"),
        (["--count", "balls=2", "--budget", "0.01"], 1, "generative inpainter"),
        (["--count", "balls=3", "--embedded"], 3, "Only a FAIL"),
    ],
)
def test_out_exists_exactly_when_the_status_is_0(repair, three, tmp_path, asked, status, said):
    out = tmp_path / "out.png"
    out.write_text("from an earlier run")
    done = repair(three, *asked, "--out", out)
    assert (done.exit_code, out.exists()) == (status, status == 0), done.output
    assert said in done.output
    assert status or Image.open(out).size == Image.open(three).size


def test_a_picture_that_cannot_be_read_or_written_is_an_error(repair, three, tmp_path):
    bad, out = tmp_path / "bad.png", tmp_path / "out.png"
    bad.write_bytes(three.read_bytes()[:40])
    out.write_text("from an earlier run")
    assert (repair(bad, "--count", "balls=2", "--out", out).exit_code, out.exists()) == (4, False)
    done = repair(three, "--count", "balls=2", "--out", bad / "out.png")
    assert done.exit_code == 4
    assert "Cannot write" in done.output


def test_json_is_all_of_standard_output_and_annotate_shows_three_panels(repair, three, tmp_path):
    out, sheet = tmp_path / "out.webp", tmp_path / "sheet.png"
    result = json.loads(
        repair(three, "--prompt", "two balls", "--out", out, "--annotate", sheet, "--json").stdout
    )
    assert (result["outcome"], result["out"], Image.open(out).format) == ("repaired", str(out), "WEBP")
    (attempt,) = result["attempts"]
    assert {"action", "region", "J", "verdict", "audit_receipt_id"} <= attempt.keys()
    assert result["cost"] == attempt["J"]
    panels = np.array_split(np.asarray(Image.open(sheet))[50:].astype(int), 3, axis=1)
    before, _, after = ((panel[..., 0] - panel[..., 1] > 70).sum() for panel in panels)
    assert after == pytest.approx(before * 2 / 3, rel=0.05)
    assert [(panel[..., 2] - panel[..., 0] > 30).mean() > 0.005 for panel in panels] == [False, True, False]


def test_a_plan_writes_masks_and_edits_nothing(repair, three, tmp_path):
    done = repair(three, "--count", "balls=2", "--plan", tmp_path / "masks", "--json")
    (step,) = json.loads(done.stdout)["steps"]
    assert (done.exit_code, step["action"], step["negative_prompt"]) == (1, "remove", "ball")
    mask = np.asarray(Image.open(step["mask"])) == 255
    (place,) = [place for place in PLACES if mask[disc(place)].any()]
    assert mask[disc(place) | shadow_of(place)].all()
    assert mask.sum() < 2.5 * (disc(place) | shadow_of(place)).sum()
    assert not (tmp_path / "home" / "scars").exists()


@pytest.mark.parametrize(
    "wrong",
    [
        [],
        ["--out", "three.png"],
        ["--out", "out.gif"],
        ["--out", "out.png", "--plan", "masks"],
        ["--out", "out.png", "--annotate", "three.png"],
        ["--out", "out.png", "--annotate", "out.png"],
        ["--out", "out.png", "--inpainter", "a1111:no-scheme"],
    ],
)
def test_wrong_usage_touches_no_file(repair, three, tmp_path, monkeypatch, wrong):
    monkeypatch.chdir(tmp_path)
    original = three.read_bytes()
    assert repair("three.png", "--count", "balls=2", *wrong).exit_code == 2
    assert (list(tmp_path.iterdir()), three.read_bytes()) == ([three], original)


def test_the_real_models_repair_the_example(examples):
    apples = examples / "apples.jpg"
    (step,) = plan_repair(apples, {"apples": 5}).steps
    result = repair_image(apples, prompt="five apples")
    assert result["outcome"] == "repaired"
    assert result["attempts"][0]["region"] == step.region.to_json()
    assert verify_suite(result.image, {"apples": 5})["verdict"] == "PASS"
