import json

import pytest

from forge_vss_verifier_suite import Claims, MemoryStore
from forge_vss_verifier_suite.batch.jobs import BatchError, Shared
from forge_vss_verifier_suite.batch.manifest import list_manifest
from tests.support.pictures import counted, lines_of, squares, verdicts

EXPECTED = [
    ("é/a.png", Claims.from_arguments({"dogs": 2, "cat": "1+"}, {"cat": "inside_box"}, "indoor", 2)),
    ("b.png", Claims()),
]
HEADER = "image,counts,relations,scene,lights"
FIRST = "é/a.png,dogs=2; cat=1+,cat=inside_box,indoor,2"
OBJECT = {
    "image_path": "é/a.png",
    "count_assertions": {"dogs": 2.0, "cat": "1+"},
    "containment_assertions": {"cat": ["inside_box"]},
    "scene_type": "indoor",
    "light_source_count": 2,
}
FORMS = {
    "clean": f"{HEADER}\n{FIRST}\nb.png,,,,\n",
    "excel": f"\ufeff{HEADER},,\r\n{FIRST},,\r\n,,,,,,\r\nb.png,,,,,,\r\n,,,,,,\r\n",
    "unicode text": f"{HEADER}\r\n{FIRST}\r\nb.png".replace(",", "\t").encode("utf-16"),
    "total": f"{HEADER}\n{FIRST}\nb.png\nTotal,3,,,2\n",
    "total beside the images": f"no,{HEADER}\n1,{FIRST}\n2,b.png\nGrand Total:,2\n",
    "old mac": f"{HEADER}\r{FIRST}\rb.png",
    "title rows": f"Night run,,\n\n{HEADER}\n{FIRST}\n\n{HEADER}\nb.png\n",
    "semicolons": "sep=;\nimage;counts;relations;scene;lights\n"
    'é/a.png;"dogs=2; cat=1+";cat=inside_box;indoor;2,0\nb.png;;;;\n',
    "tabs": f"{HEADER}\n{FIRST}\nb.png".replace(",", "\t"),
    "typed": " File Name , Counts, Relation, Scene Type, LIGHTS\n"
    'é\\a.png , "dogs: 2, cat: 1+", cat = inside box, Indoor, 2.0\nb.png',
    "json cell": f'{HEADER}\né/a.png,"{{""dogs"": 2, ""cat"": ""1+""}}",cat=inside_box,indoor,2\nb.png',
    "pandas": f",{HEADER}\n0,é/a.png,\"{{'dogs': 2, 'cat': '1+'}}\",cat=inside_box,indoor,2.0\n1,b.png,,,,",
    "json lines": f'\ufeff{json.dumps(OBJECT)}\r\n\r\n{{"image": "b.png", "counts": null}}',
    "json array": json.dumps([OBJECT, {"image": "b.png"}], indent=2),
}


def listed(tmp_path, content, name="manifest", shared=Claims()):  # noqa: B008
    (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return list_manifest(tmp_path / name, Shared(shared))


@pytest.mark.parametrize("form", FORMS)
def test_a_manifest_reads_the_same_however_it_was_saved(tmp_path, form):
    jobs = listed(tmp_path, FORMS[form]).jobs
    assert [job.request.error for job in jobs] == [None, None]
    assert [(job.path.relative_to(tmp_path).as_posix(), job.request.claims) for job in jobs] == EXPECTED


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        (b"a.png,dogs=two", "not a count"),
        (b"a.png,dogs=4-Feb", "not a count"),
        (b"a.png,3", "birds=5"),
        (b"a.png,dogs=1;dogs=2", "two different counts"),
        (b"a.png,dogs=1,cats=2", "Put quotes around"),
        (b",dogs=1", "names no image"),
        (b"caf\xe9.png,dogs=1", "CSV UTF-8"),
    ],
)
def test_a_bad_csv_row_costs_that_row_and_names_its_line(tmp_path, row, cause):
    bad, good = listed(tmp_path, b"image,counts\n" + row + b"\nb.png,dogs=1\n").jobs
    assert "line 2" in bad.request.error.message
    assert cause in bad.request.error.message
    assert good.request.error is None


@pytest.mark.parametrize(
    "row",
    [
        '{"image": "a.png",',
        "3",
        '{"image": 3}',
        '{"image": "a\\u0000.png"}',
        '{"image": "a.png", "cuonts": {"dog": 1}}',
        '{"image": "a.png", "counts": {"dog": 1, "dog": 2}}',
        '{"image": "a.png", "counts": {"dog": true}}',
        '{"image": "a.png", "counts": {"dog": []}}',
        '{"image": "a.png", "lights": [1]}',
        '{"image": "a.png", "prompt": ["a dog"]}',
        '{"image": "a.png", "ledger": {"scene_id": 1}}',
        '{"image": "a.png", "ledger": "gone.json"}',
    ],
)
def test_a_bad_json_row_costs_that_row(tmp_path, row):
    good, bad = listed(tmp_path, '{"image": "b.png"}\n' + row).jobs
    assert (good.request.error, "line 2" in bad.request.error.message) == (None, True)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("m.png", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "vss verify"),
        ("m.xlsx", b"PK", "Save it as CSV"),
        ("m.csv", "a.png,dogs=1", "no header row"),
        ("m.csv", "image,cuonts\na.png,dogs=1", "meant to be 'counts'"),
        ("m.csv", "image,Dogs\na.png,1", "as dogs=2"),
        ("m.csv", "image,counts,counts\na.png,dogs=1,cats=1", "Keep one"),
        ("m.csv", 'image,prompt\na.png,"a dog\nb.png,a cat\n', "line 2 has a stray or unclosed quote"),
    ],
)
def test_a_fault_in_the_whole_file_is_named(tmp_path, name, content, cause):
    with pytest.raises(BatchError, match=cause):
        listed(tmp_path, content, name)


def test_other_columns_are_kept_in_the_rows_and_editing_them_verifies_nothing_again(tmp_path):
    squares(tmp_path / "a.png", 1)
    store, out = MemoryStore(), tmp_path / "out.jsonl"
    for generator in ("sdxl", "flux"):
        listing = listed(tmp_path, f"image,Generator,negative_prompt\na.png,{generator},a dog")
        row = counted(tmp_path / "manifest", out=out, receipts=store)["a.png"]
        assert row["batch"]["columns"] == {"Generator": generator, "negative_prompt": "a dog"}
    assert "Generator, negative_prompt" in listing.notes[0]
    assert (len(list(store)), row["batch"]["understood"]) == (1, [])


@pytest.mark.parametrize("title", ["text", "Caption", "description", "positive prompt"])
def test_a_prompt_is_checked_under_any_of_its_usual_titles(tmp_path, title):
    (job,) = listed(tmp_path, f"file_name,{title}\na.png,three dogs").jobs
    assert job.request.understood == ("3 dogs",)


def test_a_picture_is_no_total_whatever_its_name(tmp_path):
    squares(tmp_path / "total", 1)
    jobs = listed(tmp_path, "image\ntotal\ntotal.png\ntotals/a\nTOTAL (3)").jobs
    assert [job.name for job in jobs] == ["total", "total.png", "totals/a"]


def test_a_name_finds_its_file_however_a_mac_encoded_the_accents(tmp_path):
    saved = squares(tmp_path / "cafe\u0301.png", 1)
    assert listed(tmp_path, "image\ncaf\xe9.png").jobs[0].path.samefile(saved)


def test_a_row_takes_precedence_over_shared_claims(tmp_path):
    shared = Claims.from_arguments({"dog": 1, "cat": 0}, None, "outdoor", 2)
    (job,) = listed(tmp_path, "image,counts,lights\na.png,Dogs=3,1", shared=shared).jobs
    assert job.request.claims == Claims.from_arguments({"cat": 0, "dog": 3}, None, "outdoor", 1)


def test_prompts_ledgers_and_bad_rows_reach_the_results(tmp_path):
    from forge_vss_verifier_suite.prompts import parse_prompt

    for name in "abcd":
        squares(tmp_path / f"{name}.png", 2)
    (tmp_path / "three.json").write_text(json.dumps(parse_prompt("three dogs")))
    manifest, out = tmp_path / "m.csv", tmp_path / "out.jsonl"
    manifest.write_text(
        "image,prompt,ledger\na.png,two dogs\nb.png,,three.json\nc.png,8k\nd.png,,{\ngone.png\n"
    )
    expected = {"a.png": "PASS", "b.png": "FAIL", "c.png": "HOLD", "d.png": "ERROR", "gone.png": "ERROR"}
    assert verdicts(counted(manifest, out=out)) == verdicts(counted(manifest, out=out)) == expected
    assert len(lines_of(out)) == 5
    assert "scene_id" in counted(manifest, out=out)["b.png"]


def test_one_picture_may_be_listed_twice(tmp_path):
    squares(tmp_path / "a.png", 1)
    (tmp_path / "m.csv").write_text("image,counts\na.png,dog=1\na.png,dog=2\n")
    for _ in range(2):
        counted(tmp_path / "m.csv", out=tmp_path / "out.jsonl")
    rows = lines_of(tmp_path / "out.jsonl")
    assert sorted((row["batch"]["line"], row["verdict"]) for row in rows) == [(2, "PASS"), (3, "FAIL")]
