import json
import os
import shutil
import subprocess

import pytest
from click.testing import CliRunner
from PIL import Image

from forge_vss_verifier_suite.cli.main import main
from tests.support.pictures import VSS


def vss(*arguments):
    return CliRunner().invoke(main, ["verify", *map(str, arguments)])


@pytest.mark.parametrize(
    ("options", "status", "word"),
    [
        (["--count", "cups=1"], 0, "PASS"),
        (["--count", "cups=4"], 1, "expected 4, saw 1"),
        (["--count", "xyzzqy=1"], 3, "no model knows it"),
        (["--count", "cups"], 2, "birds=5"),
        (["--count", "cups=lots"], 2, "not a count"),
        (["--prompt", "three dogs", "--prompt", "a cup"], 2, "give it once"),
        (["--ledger", "-", "--ledger", "-"], 2, "give it once"),
        (["--backend", "hosted"], 2, "API_KEY"),
        (["--prompt", "a photo of a dog, 8k"], 1, "Understood: "),
        (["--prompt", "masterpiece, 8k"], 3, "not compared"),
    ],
)
def test_the_exit_status_follows_the_verdict(examples, options, status, word):
    done = vss(examples / "coffee.jpg", "--only", "count_containment", *options)
    assert (done.exit_code, word in " ".join(done.output.split())) == (status, True)


def test_json_is_all_that_is_on_standard_output(examples, tmp_path):
    done = vss(
        examples / "coffee.jpg", "--prompt", "one cup", "--json", "--annotate", tmp_path / "a" / "b.png"
    )
    assert json.loads(done.stdout)["verifier_results"]["count_containment"]["checks"][0]["measured"] == 1
    assert Image.open(tmp_path / "a" / "b.png").width >= 600


@pytest.mark.parametrize("options", [[], ["--json"]])
def test_a_reader_that_has_left_is_not_a_fail(examples, options):
    reading, writing = os.pipe()
    os.close(reading)
    command = [*VSS, "verify", examples / "cat.jpg", "--only", "count_containment", *options]
    status = subprocess.run(command, stdout=writing, check=False).returncode
    os.close(writing)
    assert status == 141


def test_a_bad_file_is_an_error_not_a_traceback(tmp_path):
    (tmp_path / "notes.png").write_text("not a picture")
    for path in (tmp_path / "notes.png", tmp_path / "gone.png", tmp_path):
        done = vss(path, "--json", "--annotate", tmp_path / "out.png")
        assert (done.exit_code, json.loads(done.stdout)["reason"]) == (4, "image_unreadable")


@pytest.mark.parametrize("content", ["", "null", "{}", "[]", "{broken", "0"])
def test_a_bad_ledger_never_passes(examples, tmp_path, content):
    (tmp_path / "ledger.json").write_text(content)
    done = vss(examples / "coffee.jpg", "--ledger", tmp_path / "ledger.json", "--json")
    assert (done.exit_code, json.loads(done.stdout)["verdict"]) == (4, "ERROR")


def test_the_overlay_never_replaces_the_picture(examples, tmp_path):
    picture = shutil.copy(examples / "cat.jpg", tmp_path)
    assert vss(picture, "--annotate", picture).exit_code == 2
    assert (tmp_path / "cat.jpg").read_bytes() == (examples / "cat.jpg").read_bytes()
