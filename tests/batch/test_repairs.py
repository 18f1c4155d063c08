import json

import pytest
from PIL import Image

from forge_vss_verifier_suite.batch.jobs import file_sha256
from tests.support.pictures import counted, lines_of, squares, vss


@pytest.fixture
def folder(tmp_path):
    for name, count in (("right.png", 2), ("deep/surplus.png", 3), ("short.png", 1)):
        squares(tmp_path / "in" / name, count, shade=40)
    return tmp_path / "in"


def erase(image, mask, prompt):
    return Image.new("RGB", image.size, (40, 40, 40))


def held(folder):
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*.png"))


def test_the_folder_holds_what_passes_and_a_rerun_repairs_only_what_is_missing(folder, tmp_path):
    fixed, out = folder / "fixed", tmp_path / "out.jsonl"
    original = file_sha256(folder / "deep/surplus.png")
    counted(folder, {"dog": 2}, out=out)
    for lines in (6, 6, 7):
        if lines == 7:
            (fixed / "deep/surplus.png").unlink()
        rows = counted(folder, {"dog": 2}, out=out, repair_to=fixed, inpainter=erase)
        assert (held(fixed), len(lines_of(out))) == (["deep/surplus.png", "right.png"], lines)
    outcomes = {name: (row["verdict"], row["batch"]["repair"]["outcome"]) for name, row in rows.items()}
    assert outcomes == {
        "right.png": ("PASS", "unchanged"),
        "deep/surplus.png": ("FAIL", "repaired"),
        "short.png": ("FAIL", "not_repaired"),
    }
    assert file_sha256(folder / "deep/surplus.png") == original
    assert counted(fixed / "deep", {"dog": 2})["surplus.png"]["verdict"] == "PASS"

    counted(folder, {"dog": 9}, out=out, repair_to=fixed)
    assert held(fixed) == []


def test_the_command_tells_what_passes_after_repairs(tmp_path, examples):
    (tmp_path / "m.csv").write_text(f"image,counts\n{examples}/cat.jpg,cat=1\n{examples}/rocket.jpg,cat=1\n")
    command = ("batch", tmp_path / "m.csv", "--out", tmp_path / "out.jsonl", "--only", "count_containment")
    result = vss(*command, "--repair-to", tmp_path / "fixed", "--json")
    assert (result.exit_code, json.loads(result.stdout)["after_repairs"]["PASS"]) == (1, 1)
    assert file_sha256(tmp_path / "fixed/cat.jpg") == file_sha256(examples / "cat.jpg")
    assert vss(*command, "--inpainter", "a1111").exit_code == 2
