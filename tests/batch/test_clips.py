import csv

import numpy as np
import pytest
from PIL import Image

from tests.support import clips
from tests.support.pictures import counted, lines_of, squares, verdicts, vss


def one_dog(count):
    """A bright square that crosses a dim, textured ground."""
    frames = [np.asarray(frame) // 3 for frame in clips.pan(count)]
    for step, frame in enumerate(frames):
        frame[40:80, 20 + 2 * step : 60 + 2 * step] = 255
    return frames


@pytest.fixture
def folder(tmp_path):
    folder, frames = tmp_path / "in", one_dog(24)
    squares(folder / "still.png", 1)
    clips.write(folder / "sound.mp4", frames)
    first, *rest = map(Image.fromarray, clips.with_frame(frames, 12, np.zeros_like(frames[0])))
    first.save(folder / "blink.gif", save_all=True, append_images=rest, duration=40)
    (folder / "cut.mp4").write_bytes((folder / "sound.mp4").read_bytes()[:200])
    return folder


def test_clips_and_animations_are_judged_whole_against_their_captions_and_resumed(folder, tmp_path):
    out = tmp_path / "out.jsonl"
    expected = {"still.png": "PASS", "sound.mp4": "PASS", "blink.gif": "FAIL", "cut.mp4": "ERROR"}
    (folder / "sound.txt").write_text("one dog")
    for _ in range(2):
        rows = counted(folder, out=out)
        assert (verdicts(rows), len(lines_of(out))) == (expected, 4)
    assert [rows[name]["batch"]["format_version"] for name in expected] == [1, 2, 2, 2]
    (folder / "sound.txt").write_text("three dogs")
    assert (counted(folder, out=out)["sound.mp4"]["verdict"], len(lines_of(out))) == ("FAIL", 5)


def test_clips_are_sorted_listed_and_shown_as_contact_sheets(folder, tmp_path):
    page, table, shelves = tmp_path / "page.html", tmp_path / "all.csv", tmp_path / "sorted"
    outputs = ("--html", page, "--csv", table, "--copy-to", shelves)
    result = vss("batch", folder, "--out", tmp_path / "out.jsonl", "--only", "count_containment", *outputs)
    assert (result.exit_code, "2 PASS  0 HOLD  1 FAIL  1 ERROR" in result.stdout) == (4, True)
    held = sorted(path.relative_to(shelves).as_posix() for path in shelves.glob("*/*"))
    assert held == ["fail/blink.gif", "pass/sound.mp4", "pass/still.png"]
    assert page.read_text("utf-8").count("data:image/webp") == 3
    with table.open(encoding="utf-8-sig") as file:
        assert "0.48" in next(csv.DictReader(file))["findings"]
