import json
import shutil
from pathlib import Path

import pytest

from forge_vss_verifier_suite import compare_runs
from forge_vss_verifier_suite.batch.jobs import BatchError
from tests.support.browser import browser, visit  # noqa: F401
from tests.support.pictures import SquareDetector, counted, lines_of, squares, vss

# ruff: noqa: F811

MARKUP = '[red]<img src=x onerror="document.title=1">'
TWO_DOGS = [f"two dogs, {word}" for word in ("8k", "4k", "hdr", "sharp", "detailed", "masterpiece")]


def run(folder, dogs, *, prompts=TWO_DOGS, names=None, columns=None, **options):
    """A real batch, whose pictures show so many dogs. None is a broken file."""
    rows = []
    for index, count in enumerate(dogs):
        name = names[index] if names else f"{index}.png"
        path = squares(folder / name, count or 0, shade=index)
        if count is None:
            path.write_text("broken")
        own = {title: values[index] for title, values in (columns or {}).items()}
        rows.append({"image": name, "prompt": prompts and prompts[index], **own})
    (folder / "m.jsonl").write_text("\n".join(map(json.dumps, rows)))
    counted(folder / "m.jsonl", out=folder / "out.jsonl", **options)
    return folder / "out.jsonl"


def saved(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    root = tmp_path_factory.mktemp("runs")
    tags = {"Tag": [MARKUP] * 2 + ["easy"] * 4}
    a = run(root / "old", [2, 1, 3, 2, 2, 2], columns=tags | {"generator": ["sdxl"] * 6})
    return a, run(root / "new", [2, 2, 2, 1, None], columns=tags | {"generator": ["flux"] * 6})


def test_the_difference_is_over_pairs_and_the_rest_is_counted_apart(runs):
    result = vss("compare", *runs, "--by", "Generator", "--json")
    found = json.loads(result.stdout)
    assert (result.exit_code, found) == (0, compare_runs(*runs, by="Generator"))
    assert (found["pairs"], found["a"], found["b"], found["difference"]) == (4, 0.5, 0.75, 0.25)
    assert found["interval"][0] < 0 < 0.25 < found["interval"][1]
    assert (found["unpaired"], found["errors"]) == ({"a": 1, "b": 0}, 1)
    assert (found["improved"], found["worsened"]) == (2, 1)
    assert 0.1 < found["score"]["difference"] < 0.25
    assert {tag: some["difference"] for tag, some in found["tags"].items()} == {MARKUP: 0.5, "easy": 0}
    assert (found["faults"]["count_mismatch"]["difference"], list(found["by"])) == (-0.25, ["sdxl to flux"])
    back = compare_runs(*reversed(runs))
    assert (back["difference"], back["interval"]) == (-0.25, [-end for end in reversed(found["interval"])])


def test_the_terminal_leads_with_the_answer(runs):
    text = " ".join(vss("compare", *runs).stdout.split())
    assert text.startswith("A old/out.jsonl B new/out.jsonl No clear difference: +25.0 points (95% interval")
    assert f"{MARKUP} 2 50.0% 100.0% +50.0" in text
    assert "1 unpaired in A, 0 in B, and 1 pair with an ERROR" in text


def test_a_hold_is_no_pass_and_one_from_a_model_that_failed_is_left_out(runs, tmp_path):
    rows = sorted(lines_of(runs[0]), key=lambda row: row["batch"]["line"])
    rows[0]["verdict"] = rows[3]["verdict"] = "HOLD"
    rows[3]["batch"]["key"] = None
    found = compare_runs(runs[0], saved(tmp_path / "b.jsonl", rows))
    assert (found["pairs"], found["difference"], found["holds"]) == (5, -0.2, {"a": 0, "b": 1})
    assert (found["errors"], found["without_holds"]["pairs"], found["without_holds"]["difference"]) == (
        1,
        4,
        0,
    )


@pytest.mark.parametrize(
    "other",
    [
        {"names": ["x.png", "y.png", "z.png"]},
        {"names": ["2.png", "0.png", "1.png"]},
        {"names": ["1.png", "0.png", "2.png"], "prompts": [f" {text.upper()}\n" for text in TWO_DOGS]},
        {"names": ["flux/0.jpg", "flux/1.jpg", "flux/2.jpg"], "prompts": None, "counts": {"dog": 2}},
    ],
)
def test_pictures_pair_by_name_or_else_by_prompt(runs, tmp_path, other):
    found = compare_runs(runs[0], run(tmp_path, [2, 1, 3], **other))
    assert (found["pairs"], found["improved"], found["worsened"]) == (3, 0, 0)


def test_one_name_for_two_prompts_is_no_pair(runs, tmp_path):
    with pytest.raises(BatchError, match="share a name are of different prompts"):
        compare_runs(runs[0], run(tmp_path, [1], prompts=["a dog"]))


def test_pictures_of_one_prompt_count_as_one_cluster(tmp_path):
    prompts = [TWO_DOGS[index // 4] for index in range(12)]
    a, b = run(tmp_path / "a", [1] * 12, prompts=prompts), run(tmp_path / "b", [2] * 12, prompts=prompts)
    found = compare_runs(a, b)
    assert (found["pairs"], found["prompts"], found["difference"]) == (12, 3, 1)
    assert found["interval"][0] < 0


def test_only_the_current_row_of_a_picture_counts(tmp_path, runs):
    run(tmp_path / "here", [1, 1])
    run(tmp_path / "here", [2, 1])
    (tmp_path / "here").rename(tmp_path / "moved")
    out = run(tmp_path / "moved", [2, 1])
    out.write_text(out.read_text() + '{"format_version": 1, "ver', encoding="utf-16", newline="\r\n")
    found = compare_runs(runs[0], out)
    assert (found["pairs"], found["difference"], found["unpaired"]["b"]) == (2, 0, 0)
    assert "line 6" in found["notes"][0]


def test_runs_that_different_models_judged_are_refused_unless_that_is_allowed(runs, tmp_path):
    other = run(tmp_path, [2, 2], detector=SquareDetector("another"))
    refused = vss("compare", runs[0], other)
    assert (refused.exit_code, refused.stdout, "--allow-different-models" in refused.stderr) == (4, "", True)
    allowed = vss("compare", runs[0], other, "--allow-different-models")
    assert (allowed.exit_code, "Different models" in allowed.stdout) == (0, True)


def test_groups_within_one_file_are_compared_with_the_first_or_a_chosen_one(tmp_path):
    generators = {"generator": ["sdxl"] * 2 + ["flux"] * 2 + ["sd3"] * 2}
    out = run(tmp_path, [1, 1, 2, 2, 2, 1], prompts=TWO_DOGS[:2] * 3, columns=generators)
    found = compare_runs(out, by="generator")
    assert {name: some["difference"] for name, some in found["by"].items()} == {
        "sdxl to flux": 1,
        "sdxl to sd3": 0.5,
    }
    assert (found["pairs"], found["prompts"], found["difference"]) == (4, 2, 0.75)
    assert compare_runs(out, by="generator", baseline="flux")["difference"] == -0.75


def test_groups_that_share_no_prompt_still_get_their_own_pass_rates(runs):
    found = compare_runs(runs[0], by="tag")
    assert (found["pairs"], found["difference"], found["interval"]) == (0, None, None)
    assert [group["pass_rate"] for group in found["groups"].values()] == [0.5, 0.75]
    assert "easy 4 0 75.0%" in " ".join(vss("compare", runs[0], "--by", "tag").stdout.split())


def test_results_of_geneval_itself_pair_across_machines(tmp_path):
    def rows(root, correct):
        return [
            {
                "filename": f"{root}0000{n}/samples/0000.png",
                "tag": "counting",
                "prompt": str(n),
                "correct": right,
            }
            for n, right in enumerate(correct)
        ]

    a = saved(tmp_path / "a.jsonl", rows("/data/", [False, False, True, True]))
    b = saved(tmp_path / "b.jsonl", rows("C:\\out\\", [True, False, True, True]))
    found = compare_runs(a, b, html=tmp_path / "page.html")
    assert (found["tags"]["counting"]["difference"], found["score"]["difference"]) == (0.25, None)


def test_our_geneval_rows_are_compared_and_shown(tmp_path, examples):
    out, page = tmp_path / "a.jsonl", tmp_path / "page.html"
    vss("geneval", examples / "geneval", "--out", out)
    worse = [row | {"verdict": "FAIL", "score": 0.2, "faults": ["count_mismatch"]} for row in lines_of(out)]
    found = compare_runs(out, saved(tmp_path / "b.jsonl", worse), html=page)
    assert (found["difference"], found["faults"]["count_mismatch"]["difference"]) == (-1, 1)
    assert set(found["tags"]) == {row["tag"] for row in worse}
    assert page.read_text("utf-8").count("data:image/webp") == 2 * len(worse)


def test_rows_of_format_1_are_compared(tmp_path):
    old = Path(__file__).with_name("rows_format_1.jsonl")
    swapped = [row | {"verdict": "PASS"} for row in lines_of(old)]
    found = compare_runs(old, saved(tmp_path / "b.jsonl", swapped), html=tmp_path / "page.html")
    assert (found["pairs"], found["difference"], found["score"]["difference"]) == (2, 0.5, None)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda row: {"image": "a.png"}, "holds no results"),
        (lambda row: row | {"verdict": "pass"}, "line 1 is a damaged row: 'pass' is no verdict"),
        (lambda row: row | {"score": float("nan")}, "not from 0 to 1"),
        (lambda row: row | {"batch": 3}, "damaged row"),
        (lambda row: row | {"batch": {"format_version": 9}}, "newer format"),
    ],
)
def test_a_file_that_cannot_be_used_is_named(runs, tmp_path, spoil, cause):
    with pytest.raises(BatchError, match=cause):
        compare_runs(runs[0], saved(tmp_path / "b.jsonl", map(spoil, lines_of(runs[0]))))


def test_wrong_usage_is_explained_and_replaces_nothing(runs):
    a, b = runs
    before = b.read_bytes()
    for arguments, cause in (
        ((a,), "second file"),
        ((a, "--by", "x"), "generator"),
        ((a, b, "--html", b), "exists"),
    ):
        result = vss("compare", *arguments)
        assert (result.exit_code, cause in result.stderr) == (2, True)
    assert b.read_bytes() == before


def test_pictures_that_moved_are_found_by_their_bytes(runs, tmp_path):
    moved, page = run(tmp_path / "was", [1, 2]), tmp_path / "page.html"
    results = shutil.copy(moved, tmp_path)
    moved.parent.rename(tmp_path / "is")
    for folders, drawn in (([], 2), ([runs[0].parent, tmp_path / "is"], 4)):
        compare_runs(runs[0], results, html=page, pictures=folders)
        assert page.read_text("utf-8").count("data:image/webp") == drawn
    assert tmp_path.parent.name not in page.read_text("utf-8")


@pytest.mark.browser
@pytest.mark.parametrize("width", [375, 1300])
def test_the_page_plots_the_intervals_and_shows_changed_pairs_side_by_side(runs, tmp_path, visit, width):
    compare_runs(*runs, html=tmp_path / "page.html")
    page = visit(tmp_path / "page.html", viewport={"width": width, "height": 700}, java_script_enabled=False)
    assert page.locator("summary").all_inner_texts() == ["Only B passes: 2 pairs", "Only A passes: 1 pair"]
    plot, dot = (page.locator(part).first.bounding_box() for part in ("svg", "circle"))
    assert (dot["x"] + dot["width"] / 2 - plot["x"]) / plot["width"] == pytest.approx(0.625, abs=0.01)
    left, right = (page.locator(".pair img").nth(index).bounding_box() for index in (0, 1))
    assert left["y"] == right["y"]
    assert left["x"] + 150 < right["x"] < width - 150
    assert MARKUP in page.inner_text("#plot")
