import json

import pytest

from forge_vss_verifier_suite import SQLiteStore, Verifier
from tests.support.pictures import SquareDetector, lines_of, squares, vss


@pytest.fixture
def ids(tmp_path, monkeypatch):
    monkeypatch.setenv("VSS_HOME", str(tmp_path))
    verifier = Verifier(detector=SquareDetector())
    paths = squares(tmp_path / "a.png", 1), squares(tmp_path / "[red]\x1b[2J.png", 2), tmp_path / "gone.png"
    return [verifier.verify_count_containment(path, {"dog": 1})["audit_receipt_id"] for path in paths]


def test_list_shows_the_newest_first_and_file_names_as_text(ids):
    assert [r["id"] for r in json.loads(vss("receipts", "list", "-n", 2, "--json").stdout)] == ids[:0:-1]
    assert r"[red]\x1b[2J.png" in vss("receipts", "list").stdout


def test_show_takes_the_short_id_that_list_prints(ids):
    short = vss("receipts", "list").stdout.splitlines()[-1].split()[0]
    receipt = json.loads(vss("receipts", "show", short).stdout)
    assert (receipt["id"], receipt["assertions"]["counts"][0]["entity"]) == (ids[0], "dog")
    assert [vss("receipts", "show", id).exit_code for id in ("nothing", "vss_verify_")] == [2, 2]


def test_an_export_verifies_until_it_is_edited_and_overwrites_nothing(ids, tmp_path):
    out = tmp_path / "export.jsonl"
    assert vss("receipts", "export", "--out", out).exit_code == 0
    assert [receipt["id"] for receipt in lines_of(out)] == ids
    assert vss("receipts", "export").stdout == out.read_text()
    assert vss("receipts", "verify", out, "--expect", ids[-1]).exit_code == 0
    out.write_text(out.read_text().replace("FAIL", "PASS"))
    assert vss("receipts", "export", "--out", out).exit_code == 2
    broken = vss("receipts", "verify", out)
    assert (broken.exit_code, "Receipt 2 was altered" in broken.stdout) == (1, True)


def test_verify_reports_the_head(ids):
    report = json.loads(vss("receipts", "verify", "--json").stdout)
    assert report == {"valid": True, "receipts": 3, "head": ids[-1], "problems": []}


def test_stats_come_as_json_or_a_table(ids):
    figures = json.loads(vss("stats", "--json").stdout)
    assert figures["verifier_hard_violation_types"] == {"count_mismatch": 1}
    assert (figures["verifier_calls_per_session"], figures["constitutional_floor_compliance_rate"]) == (3, 1)
    assert "1 PASS  0 HOLD  1 FAIL  1 ERROR" in vss("stats").stdout


@pytest.mark.parametrize("command", ["stats", "receipts list", "receipts verify", "receipts export"])
def test_an_empty_store_is_fine_and_a_damaged_one_is_an_error(command, tmp_path, monkeypatch):
    monkeypatch.setenv("VSS_HOME", str(tmp_path))
    assert vss(*command.split()).exit_code == 0
    (tmp_path / "receipts.sqlite").write_text("not a database " * 50)
    result = vss(*command.split())
    assert (result.exit_code, "Cannot read" in result.stderr) == (4, True)


@pytest.mark.parametrize("damage", ["a row", "a page", "the end"])
def test_an_export_gives_what_a_damaged_store_still_holds(tmp_path, monkeypatch, damage):
    monkeypatch.setenv("VSS_HOME", str(tmp_path))
    store = SQLiteStore()
    ids = [store.append("suite", "s", {}, {"verdict": "PASS", "mark": f"<{n}>" * 200}) for n in range(60)]
    data = bytearray(store.path.read_bytes())
    at = data.index(b"<30>")
    if damage == "a row":
        data[at] = ord('"')
    elif damage == "a page":
        data[at - at % 4096 : at - at % 4096 + 4096] = bytes(4096)
    else:
        del data[-8192:]
    store.path.write_bytes(data)
    done = vss("receipts", "export")
    exported = [json.loads(line)["id"] for line in done.stdout.splitlines()]
    assert done.exit_code == 4 and "Left out" in done.stderr
    assert 50 <= len(exported) < 60 and exported == [id for id in ids if id in exported]
