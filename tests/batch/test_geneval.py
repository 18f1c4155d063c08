import json
import shutil

import pytest

from forge_vss_verifier_suite import Claims
from forge_vss_verifier_suite.batch.geneval import summarise
from forge_vss_verifier_suite.batch.geneval_claims import geneval_claims
from forge_vss_verifier_suite.batch.jobs import BatchError
from tests.support.pictures import lines_of, vss


def clause(name, count=1, **more):
    return {"class": name, "count": count, **more}


@pytest.mark.parametrize(
    ("metadata", "counts", "relations"),
    [
        ({"include": [clause("tv remote")]}, {"remote": "1+"}, None),
        ({"include": [clause("dog", 3)], "exclude": [clause("dog", 4)]}, {"dog": 3}, None),
        ({"exclude": [clause("dog")]}, {"dog": 0}, None),
        (
            {"include": [clause("car", color="red"), clause("orange")]},
            {"red car": "1+", "orange": "1+"},
            None,
        ),
        (
            {"include": [clause("cat"), clause("dog", position=["left of", 0])]},
            {"cat": "1+", "dog": "1+"},
            {"dog": "left_of_cat"},
        ),
    ],
)
def test_clauses_become_claims(metadata, counts, relations):
    assert geneval_claims(metadata) == Claims.from_arguments(counts, relations)


@pytest.mark.parametrize(
    ("metadata", "cause"),
    [
        ({"prompt": "a dog"}, "no include or exclude"),
        ({"include": [{"class": "dog"}]}, "include.0.count"),
        ({"include": [clause("dog", position=["left of", 0])]}, "not an earlier clause"),
        ({"include": [clause("cat"), clause("dog", position=["near", 0])]}, "include.1.position"),
        ({"include": [clause("dog", 2)], "exclude": [clause("dog", 2)]}, "at least 2 and at most 1"),
    ],
)
def test_wrong_metadata_is_named(metadata, cause):
    with pytest.raises(ValueError, match=cause):
        geneval_claims(metadata)


def test_the_overall_score_weighs_tags_alike_and_a_hold_is_not_correct():
    rows = [("a", "PASS"), ("b", "PASS"), ("b", "HOLD"), ("b", "FAIL"), ("b", "ERROR")]
    summary = summarise({"tag": tag, "verdict": verdict, "batch": {"key": "k"}} for tag, verdict in rows)
    assert summary["tags"]["b"] == {
        "images": 4,
        "correct": 1,
        "hold": 1,
        "fail": 1,
        "error": 1,
        "score": 0.25,
    }
    assert (summary["overall_score"], summary["all_images"]["score"]) == (0.625, 0.4)


def test_pictures_on_which_a_model_failed_give_no_score():
    rows = [
        {"tag": "a", "verdict": "HOLD", "reason": "It timed out.", "batch": {"key": key}}
        for key in ("k", None)
    ]
    with pytest.raises(BatchError, match="no score, as a model failed on 1 of 2"):
        summarise(rows)


def test_broken_weights_give_no_score_and_no_rows(tmp_path, examples):
    (tmp_path / "detr-resnet-50").mkdir()
    (tmp_path / "detr-resnet-50/model.safetensors").write_text("not weights")
    result = vss("geneval", examples / "geneval", "--out", tmp_path / "out.jsonl", "--weights", tmp_path)
    assert (result.exit_code, result.stdout, lines_of(tmp_path / "out.jsonl")) == (4, "", [])
    assert "There is no score." in result.stderr


def test_a_folder_gives_geneval_s_rows_one_for_each_image(tmp_path, examples):
    cases = [
        {"tag": "single_object", "prompt": "a cat", "include": [clause("cat")]},
        {"tag": "counting", "prompt": "3 cats", "include": [clause("cat", 3)], "exclude": [clause("cat", 4)]},
        {"tag": "counting", "prompt": "oops", "include": "cat"},
    ]
    folder, out = tmp_path / "images", tmp_path / "results.jsonl"
    for index, metadata in enumerate(cases):
        case = folder / f"{index:05}"
        (case / "samples").mkdir(parents=True)
        (case / "metadata.jsonl").write_text(json.dumps(metadata))
        for name in ("samples/0000.png", "grid.png"):
            shutil.copy(examples / "cat.jpg", case / name)

    first = vss("geneval", folder, "--out", out)
    good, wrong, bad = sorted(lines_of(out), key=lambda row: row["filename"])
    assert [row["verdict"] for row in (good, wrong, bad)] == ["PASS", "FAIL", "ERROR"]
    assert (good["correct"], good["reason"], wrong["correct"], bool(wrong["reason"])) == (
        True,
        "",
        False,
        True,
    )
    assert (good["tag"], good["prompt"], json.loads(good["metadata"])) == ("single_object", "a cat", cases[0])
    assert [len(box) for box in json.loads(good["details"])["cat"]] == [5]
    assert (first.exit_code, "0.50000" in first.stdout, "Not comparable" in first.stdout) == (4, True, True)

    (folder / "00002/metadata.jsonl").write_text(json.dumps(cases[0]))
    second = vss("geneval", folder, "--out", out, "--json")
    assert json.loads(second.stdout)["tags"]["single_object"]["correct"] == 2
    assert len(lines_of(out)) == 3
    assert good in lines_of(out)
