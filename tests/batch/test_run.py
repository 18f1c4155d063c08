import json
import os
import shutil
from pathlib import Path

import pytest
from PIL import Image
from PIL.PngImagePlugin import PngInfo

from forge_vss_verifier_suite import MemoryStore, verify_batch
from forge_vss_verifier_suite.batch import engine
from forge_vss_verifier_suite.batch.jobs import BatchError
from forge_vss_verifier_suite.batch.rows import ResultsFile
from tests.support.pictures import SquareDetector, counted, lines_of, squares, verdicts

ONE_DOG = {"dog": 1}


@pytest.fixture
def folder(tmp_path):
    for name, count in (("a.png", 1), ("b.PNG", 2), ("deep/c.png", 1)):
        squares(tmp_path / "in" / name, count)
    (tmp_path / "in" / "bad.png").write_text("not a picture")
    return tmp_path / "in"


@pytest.fixture
def out(tmp_path):
    return tmp_path / "results.jsonl"


def redone(folder, out, counts=ONE_DOG, **options):
    before = out.read_bytes()
    rows = counted(folder, counts, out=out, **options)
    assert len(rows) == 4
    assert out.read_bytes().startswith(before)
    return sorted(json.loads(line)["batch"]["name"] for line in out.read_bytes()[len(before) :].splitlines())


def test_each_picture_gets_one_row_with_its_own_receipt(folder, out):
    store = MemoryStore()
    rows = counted(folder, ONE_DOG, out=out, receipts=store)
    assert verdicts(rows) == {"a.png": "PASS", "b.PNG": "FAIL", "deep/c.png": "PASS", "bad.png": "ERROR"}
    assert lines_of(out) == list(rows.values())
    assert {row["audit_receipt_id"] for row in rows.values()} == {receipt["id"] for receipt in store}


def test_pictures_are_known_by_content_and_odd_entries_cost_one_row(tmp_path):
    for name in ("no-suffix", "._hidden.png", os.fsdecode(b"caf\xe9.png")):
        squares(tmp_path / name, 1)
    (tmp_path / "notes.docx").write_text("x")
    (tmp_path / "loop").symlink_to(tmp_path)
    (tmp_path / "dangling.png").symlink_to(tmp_path / "gone")
    os.mkfifo(tmp_path / "pipe.png")
    assert verdicts(counted(tmp_path, ONE_DOG)) == {
        "no-suffix": "PASS",
        "caf\udce9.png": "PASS",
        "dangling.png": "ERROR",
        "pipe.png": "ERROR",
    }


def test_an_empty_folder_is_no_pass(tmp_path):
    with pytest.raises(BatchError, match="no pictures"):
        counted(tmp_path)


def test_captions_become_claims_and_stay_out_of_receipts(folder):
    (folder / "a.txt").write_text("two dogs, by zyxwv", encoding="utf-8-sig")
    (folder / "b.PNG.txt").write_text("two dogs")
    (folder / "deep/c.txt").write_text("two dogs in a caf\xe9", encoding="cp1252")
    store = MemoryStore()
    rows = counted(folder, receipts=store)
    assert (rows["a.png"]["verdict"], rows["b.PNG"]["verdict"]) == ("FAIL", "PASS")
    assert rows["a.png"]["batch"]["understood"] == ["2 dogs"]
    assert "UTF-8" in rows["deep/c.png"]["message"]
    assert "zyxwv" not in str(list(store))
    assert counted(folder, captions=False)["a.png"]["verdict"] == "PASS"


@pytest.mark.parametrize(
    ("name", "saved"),
    [
        ("a.txt", "two dogs\r\n\r\n".encode("utf-16")),
        ("a.txt.txt", b"two dogs\r"),
        ("a.caption", b"two dogs\r\nNegative prompt: a cat\r\nSteps: 20, Sampler: Euler a, Seed: 1"),
    ],
)
def test_a_caption_reads_the_same_however_it_was_saved(folder, name, saved):
    (folder / name).write_bytes(saved)
    assert counted(folder)["a.png"]["batch"]["understood"] == ["2 dogs"]


def test_no_caption_is_lost_to_a_macs_accents_or_a_broken_link(tmp_path):
    squares(tmp_path / "cafe\u0301.png", 1)
    (tmp_path / "caf\xe9.txt").write_text("three dogs")
    squares(tmp_path / "linked.png", 1)
    (tmp_path / "linked.txt").symlink_to(tmp_path / "unmounted.txt")
    assert verdicts(counted(tmp_path)) == {"cafe\u0301.png": "FAIL", "linked.png": "ERROR"}


def test_a_folders_metadata_stands_in_for_missing_captions(tmp_path):
    for name in "abc":
        squares(tmp_path / f"train/{name}.png", 1)
    (tmp_path / "train/metadata.csv").write_text("file_name,text\na.png,three dogs\nb.png,three dogs\n")
    (tmp_path / "train/b.txt").write_text("one dog")
    (tmp_path / "metadata.csv").write_text("sampler,steps\neuler,20\n")
    assert verdicts(counted(tmp_path)) == {
        "train/a.png": "FAIL",
        "train/b.png": "PASS",
        "train/c.png": "PASS",
    }
    assert set(verdicts(counted(tmp_path, captions=False)).values()) == {"PASS"}


def test_a_prompt_is_found_under_a_longer_title_but_never_the_negative_one(tmp_path):
    squares(tmp_path / "a.png", 1)
    (tmp_path / "m.csv").write_text("image,negative_prompt,Input Prompt\na.png,one dog,three dogs\n")
    assert counted(tmp_path / "m.csv")["a.png"]["batch"]["understood"] == ["3 dogs"]


def test_an_empty_prompt_is_no_pass_unless_something_else_is_asked(folder):
    (folder / "a.txt").write_text(" \n")
    (folder / "m.csv").write_text("image,text\na.png,\n")
    for source in (folder, folder / "m.csv"):
        assert [counted(source, asked)["a.png"]["verdict"] for asked in (None, ONE_DOG)] == ["HOLD", "PASS"]


def test_embedded_prompts_are_pointed_out_and_checked_on_request(folder, out, caplog):
    for name in ("a.png", "b.PNG"):
        text = PngInfo()
        text.add_text("parameters", "two dogs\nSteps: 20, Sampler: Euler a, Seed: 1")
        Image.open(folder / name).save(folder / name, "PNG", pnginfo=text)
    assert counted(folder, out=out)["a.png"]["verdict"] == "PASS"
    assert "--embedded" in caplog.text
    rows = counted(folder, out=out, embedded=True)
    assert verdicts(rows) == {"a.png": "FAIL", "b.PNG": "PASS", "deep/c.png": "HOLD", "bad.png": "ERROR"}
    assert rows["a.png"]["batch"]["prompt"] == "two dogs"
    (folder / "m.csv").write_text("image,prompt\na.png,one dog\nb.PNG\ndeep/c.png\n")
    rows = counted(folder / "m.csv", embedded=True)
    assert verdicts(rows) == {"a.png": "PASS", "b.PNG": "PASS", "deep/c.png": "HOLD"}


def test_a_receipt_store_that_is_full_stops_the_batch_and_spoils_no_row(folder, out):
    class Filling(MemoryStore):
        def append(self, *receipt):
            if len(list(self)) == 2:
                raise OSError("No space left on device")
            return super().append(*receipt)

    with pytest.raises(BatchError, match="No space left"):
        counted(folder, ONE_DOG, out=out, receipts=Filling(), workers=1)
    assert [bool(row["audit_receipt_id"]) for row in lines_of(out)] == [True, True]
    assert len(redone(folder, out)) == 2


@pytest.mark.parametrize(("cores", "threads", "workers"), [(3, None, 3), (64, None, 8), (64, 2, 2)])
def test_workers_keep_within_the_usable_cores_and_the_threads(monkeypatch, cores, threads, workers):
    monkeypatch.setattr(engine, "usable_cores", lambda: cores)
    assert engine.Engine({"threads": threads}).workers == workers


def test_a_rerun_redoes_only_what_changed(folder, out, monkeypatch):
    readable = ["a.png", "b.PNG", "deep/c.png"]
    counted(folder, ONE_DOG, out=out)
    monkeypatch.chdir(folder)
    assert redone(Path(), out) == []
    squares(folder / "b.PNG", 1)
    assert redone(folder, out) == ["b.PNG"]
    assert counted(folder, ONE_DOG, out=out)["b.PNG"]["verdict"] == "PASS"
    assert set(readable) <= set(redone(folder, out, {"dog": 2}))
    assert set(readable) <= set(redone(folder, out, {"dog": 2}, detector=SquareDetector("another")))


def test_a_failure_of_the_model_is_tried_again(folder, out):
    broken = SquareDetector()
    broken.detect = lambda pixels, nouns: 1 / 0
    assert "PASS" not in verdicts(counted(folder, ONE_DOG, out=out, detector=broken)).values()
    assert redone(folder, out) == ["a.png", "b.PNG", "deep/c.png"]


def test_a_row_is_in_the_file_when_it_is_yielded_and_stopping_early_loses_nothing(folder, out):
    rows = verify_batch(folder, ONE_DOG, out=out, detector=SquareDetector(), verifiers=["count_containment"])
    assert next(rows) in lines_of(out)
    rows.close()
    assert redone(folder, out)
    assert len(lines_of(out)) == 4


def test_a_torn_last_row_is_redone_and_other_lines_are_kept(folder, out):
    foreign = b'{"mine": 1}\n\n{"batch": {"format_version": 9}}'
    out.write_bytes(foreign)
    counted(folder, ONE_DOG, out=out)
    out.write_bytes(out.read_bytes()[:-40])
    counted(folder, ONE_DOG, out=out)
    assert out.read_bytes().startswith(foreign + b"\n")
    assert len([json.loads(line) for line in out.read_bytes()[len(foreign) + 1 :].splitlines()]) == 4


def test_two_runs_cannot_share_a_file(folder, out):
    with ResultsFile.open(out), pytest.raises(BatchError, match="Another batch"):
        counted(folder, out=out)


def test_results_are_never_appended_to_a_picture(folder):
    before = (folder / "a.png").read_bytes()
    with pytest.raises(BatchError, match="other than JSON Lines"):
        counted(folder, out=folder / "a.png")
    assert (folder / "a.png").read_bytes() == before


@pytest.mark.parametrize(
    ("name", "text"),
    [("a.jsonl", '{"keep": 1, // comment}'), ("a.txt", "notes\n"), ("a.json", '{"scene_id": 1}')],
)
def test_another_kind_of_file_is_refused_and_left_as_it_is(folder, tmp_path, name, text):
    (tmp_path / name).write_text(text)
    with pytest.raises(BatchError, match="other than JSON Lines"):
        counted(folder, out=tmp_path / name)
    assert (tmp_path / name).read_text() == text


@pytest.mark.parametrize("kept", [1, 10, 500])
def test_a_run_killed_in_its_first_row_starts_again(folder, out, kept):
    counted(folder, ONE_DOG, out=out)
    out.write_bytes(out.read_bytes()[:kept])
    counted(folder, ONE_DOG, out=out)
    assert len(lines_of(out)) == 4


def test_a_note_added_to_our_own_file_is_kept(folder, out):
    counted(folder, ONE_DOG, out=out)
    out.write_bytes(out.read_bytes() + b'{"keep": 1, // comment}')
    counted(folder, {"dog": 2}, out=out)
    assert out.read_bytes().splitlines()[4] == b'{"keep": 1, // comment}'


def test_rows_of_format_1_are_still_read(out):
    shutil.copy(Path(__file__).with_name("rows_format_1.jsonl"), out)
    with ResultsFile.open(out) as results:
        rows = list(map(results.read, results.latest))
    assert [(row["batch"]["name"], row["verdict"]) for row in rows] == [("a.png", "PASS"), ("b.png", "FAIL")]


def test_a_file_of_format_1_is_resumed_and_keeps_its_rows(folder, out):
    shutil.copy(Path(__file__).with_name("rows_format_1.jsonl"), out)
    assert len(redone(folder, out)) == 4
    assert redone(folder, out) == []
