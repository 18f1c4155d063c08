import csv
import json
import shutil
import signal
import threading
import time

import pytest

from tests.support.hosted import server, thing  # noqa: F401
from tests.support.model_server import refusal, sees, task_of
from tests.support.pictures import lines_of, squares, start_vss, vss

COUNTING = ("--only", "count_containment")
HOSTED = ("--backend", "hosted", "--models", "compatible:m", "--count", "dog=1")
ONE_DOG = sees(objects=[thing("dog", (80, 160, 250, 330))])


@pytest.fixture
def out(tmp_path):
    return tmp_path / "results.jsonl"


def many(tmp_path, count):
    for index in range(count):
        squares(tmp_path / "in" / f"{index}.png", 1, shade=index)
    return tmp_path / "in"


def test_real_photographs_are_verified_sorted_and_summed_up(tmp_path, out, examples):
    folder, table, page = tmp_path / "in", tmp_path / "summary.csv", tmp_path / "page.html"
    folder.mkdir()
    shutil.copy(examples / "cat.jpg", folder)
    shutil.copy(examples / "rocket.jpg", folder / "=1+1.jpg")
    command = ("batch", folder, "--out", out, "--count", "cat=1", *COUNTING, "--csv", table, "--html", page)
    result = vss(*command, "--copy-to", tmp_path / "sorted")
    assert (result.exit_code, "1 PASS  0 HOLD  1 FAIL  0 ERROR" in result.stdout) == (1, True)
    assert [path.name for path in (tmp_path / "sorted/pass").iterdir()] == ["cat.jpg"]
    with table.open(encoding="utf-8-sig") as file:
        rows = [(row["image"], row["verdict"], row["hard_violations"]) for row in csv.DictReader(file)]
    assert rows == [("'=1+1.jpg", "FAIL", "count_mismatch"), ("cat.jpg", "PASS", "")]

    (folder / "empty.png").touch()
    again = vss(*command, "--json")
    assert (again.exit_code, "1 picture to verify, 2 already done" in again.stderr) == (4, True)
    assert json.loads(again.stdout)["verdicts"] == {"PASS": 1, "HOLD": 0, "FAIL": 1, "ERROR": 1}
    assert page.read_text().count("<article") == 3


@pytest.mark.parametrize("option", ["--out", "--csv", "--html"])
def test_no_output_replaces_the_manifest_or_another_file(tmp_path, out, option):
    manifest, other = tmp_path / "m.csv", squares(tmp_path / "a.png", 1)
    manifest.write_text("image\na.png\n")
    for victim in (manifest, other):
        before = victim.read_bytes()
        assert vss("batch", manifest, "--out", out, option, victim).exit_code in (2, 4)
        assert victim.read_bytes() == before


@pytest.mark.parametrize(("stop", "status"), [(signal.SIGKILL, -signal.SIGKILL), (signal.SIGINT, 130)])
def test_after_an_interruption_the_same_command_does_only_the_rest(server, tmp_path, out, stop, status):  # noqa: F811
    gate = threading.Event()
    server.play(*[ONE_DOG] * 5, lambda request: gate.wait(120) and ONE_DOG)
    command = ("batch", many(tmp_path, 12), "--out", out, *HOSTED, *COUNTING, "--timeout", 300)
    process = start_vss(*command)
    while process.poll() is None and not (out.exists() and out.read_bytes().count(b"\n") == 5):
        time.sleep(0.02)
    kept = out.read_bytes()
    process.send_signal(stop)
    try:
        process.communicate(timeout=60)
    finally:
        gate.set()
        process.kill()
    assert process.returncode == status

    result = vss(*command)
    assert (result.exit_code, "Made 7 calls" in result.stderr) == (0, True)
    assert out.read_bytes().startswith(kept)
    assert sorted(row["batch"]["name"] for row in lines_of(out)) == sorted(f"{n}.png" for n in range(12))


def test_the_announced_calls_are_the_calls_made_and_concurrency_is_bounded(server, tmp_path, out):  # noqa: F811
    active, most = set(), []

    def slowly(request):
        active.add(request.raw)
        most.append(len(active))
        time.sleep(0.05)
        active.discard(request.raw)
        return ONE_DOG

    server.play(slowly)
    result = vss("batch", many(tmp_path, 6), "--out", out, *HOSTED, "--workers", 2)
    assert f"About {len(server.requests)} calls to compatible:m" in result.stderr
    assert max(most) <= 2 * 3


def test_the_cap_on_calls_stops_the_batch_and_a_rerun_goes_on(server, tmp_path, out):  # noqa: F811
    server.play(ONE_DOG)
    command = (
        "batch",
        many(tmp_path, 10),
        "--out",
        out,
        *HOSTED,
        *COUNTING,
        "--link-to",
        tmp_path / "sorted",
    )
    capped = vss(*command, "--max-calls", 3)
    assert (len(server.requests), capped.exit_code, "not verified" in capped.stderr) == (3, 4, True)
    assert len(list((tmp_path / "sorted/pass").iterdir())) == 3
    assert vss(*command).exit_code == 0
    assert len(server.requests) == 10


def test_a_cap_is_refused_on_a_cluster(tmp_path, out):
    result = vss("batch", many(tmp_path, 1), "--out", out, "--max-calls", 1, "--scheduler", "unused")
    assert (result.exit_code, "cannot be kept on a cluster" in result.stderr) == (2, True)


def test_a_hosted_opinion_that_failed_is_asked_for_again(server, tmp_path, out):  # noqa: F811
    command = ("batch", many(tmp_path, 1), "--out", out, *HOSTED)
    server.play(lambda request: (ONE_DOG if task_of(request) == "objects" else refusal())(request))
    assert vss(*command).exit_code == 3
    server.play(ONE_DOG)
    assert "1 picture to verify" in vss(*command).stderr
    assert "0 pictures to verify" in vss(*command).stderr
