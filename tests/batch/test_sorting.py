import pytest

from forge_vss_verifier_suite.batch import placing, sorting
from forge_vss_verifier_suite.batch.folder import list_folder
from forge_vss_verifier_suite.batch.jobs import Job, Shared, file_sha256
from tests.support.pictures import squares

both_ways = pytest.mark.parametrize("link", [False, True])


def held(folder):
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*.png"))


def job(folder, name, count=1):
    return Job(squares(folder / name, count), name)


def sort_pictures(verdicts, folder, *, link):
    verified = [(each, verdict, file_sha256(each.path)) for each, verdict in verdicts]
    assert sorting.sort_pictures(verified, folder, link=link) == []


@both_ways
def test_pictures_go_under_their_verdict_and_follow_it_when_it_changes(tmp_path, link):
    a, b, c = (job(tmp_path / "in", name) for name in ("a.png", "deep/a.png", "c.png"))
    out = tmp_path / "out"
    for _ in range(2):
        sort_pictures([(a, "PASS"), (b, "HOLD"), (c, "ERROR")], out, link=link)
        assert held(out) == ["hold/deep/a.png", "pass/a.png"]
    assert (out / "pass/a.png").is_symlink() == link
    sort_pictures([(a, "FAIL"), (a, "PASS"), (b, "ERROR")], out, link=link)
    assert held(out) == ["fail/a.png"]
    assert (out / "fail/a.png").read_bytes() == a.path.read_bytes()
    assert held(tmp_path / "in") == ["a.png", "c.png", "deep/a.png"]


@both_ways
def test_nothing_is_overwritten_or_placed_outside(tmp_path, link):
    out = tmp_path / "out"
    mine = squares(out / "pass/a.png", 3).read_bytes()
    first, second = squares(tmp_path / "x/a.png", 1), squares(tmp_path / "y/a.png", 2)
    for _ in range(2):
        sort_pictures(
            [(Job(first, "../../x/a.png"), "PASS"), (Job(second, str(second)), "PASS")], out, link=link
        )
    assert held(out) == ["pass/a-2.png", "pass/a-3.png", "pass/a.png"]
    assert (out / "pass/a.png").read_bytes() == mine


def test_a_file_that_we_did_not_place_or_that_was_edited_is_never_removed(tmp_path):
    a, b, out = job(tmp_path, "a.png"), job(tmp_path, "b.png"), tmp_path / "out"
    squares(out / "pass/a.png", 1)
    sort_pictures([(b, "PASS")], out, link=False)
    squares(out / "pass/b.png", 2)
    sort_pictures([(a, "FAIL"), (b, "FAIL")], out, link=False)
    assert held(out) == ["fail/a.png", "fail/b.png", "pass/a.png", "pass/b.png"]


def test_an_earlier_copy_that_is_now_an_original_stays(tmp_path):
    out = tmp_path / "out"
    sort_pictures([(job(tmp_path, "a.png"), "HOLD")], out, link=False)
    sort_pictures([(Job(out / "hold/a.png", "a.png"), "PASS")], out, link=False)
    assert held(out) == ["hold/a.png", "pass/a.png"]


@both_ways
def test_sorted_copies_are_not_taken_for_new_pictures(tmp_path, link):
    jobs = [job(tmp_path, "a.png"), job(tmp_path, "pass/mine.png")]
    sort_pictures([(each, "PASS") for each in jobs], tmp_path, link=link)
    assert list_folder(tmp_path, Shared()).jobs == jobs


@both_ways
def test_bytes_that_were_not_verified_are_sorted_nowhere(tmp_path, link):
    a, out = job(tmp_path, "a.png"), tmp_path / "out"
    verified = [(a, "PASS", file_sha256(a.path))]
    sorting.sort_pictures(verified, out, link=link)
    squares(a.path, 2)
    assert sorting.sort_pictures(verified, out, link=link) == [a]
    assert [file_sha256(path) for path in out.rglob("*.png")] == ([] if link else [verified[0][2]])


def test_many_files_of_one_name_are_each_read_a_few_times(tmp_path, monkeypatch):
    paths = [squares(tmp_path / f"{index}/a.png", 1, shade=index % 50) for index in range(100)]
    reads = []
    monkeypatch.setattr(placing, "file_sha256", lambda path: reads.append(path) or file_sha256(path))
    for verdict in ("PASS", "PASS", "FAIL"):
        reads.clear()
        sort_pictures([(Job(path, str(path)), verdict) for path in paths], tmp_path / "out", link=False)
        assert len(reads) <= 200
        assert len(held(tmp_path / "out" / verdict.lower())) == len(held(tmp_path / "out")) == 100
