import hashlib
import json
import multiprocessing
import sqlite3
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

from forge_vss_verifier_suite.audit.chain import exported_links, verify_chain
from forge_vss_verifier_suite.audit.receipt import ReceiptError, canonical, id_of
from forge_vss_verifier_suite.audit.stats import stats
from forge_vss_verifier_suite.audit.store import MemoryStore, SQLiteStore

RESULT = {
    "verdict": "PASS",
    "image_sha256": "ab" * 32,
    "audit_receipt_id": None,
    "verifier_results": {"shadow_light": {"models": ["b", "a"], "audit_receipt_id": None}},
}
WRITER = """
import sys
from forge_vss_verifier_suite.audit.store import SQLiteStore
store = SQLiteStore(sys.argv[1])
for _ in range(int(sys.argv[2])):
    print(store.append("suite", "s", {}, {"verdict": "PASS", "padding": "x" * 50_000}), flush=True)
"""


def append(store):
    return store.append("suite", "session", {"counts": []}, RESULT)


def check(store, **options):
    return verify_chain(store.links(), issued=store.issued(), **options)


def writer(store, count):
    return subprocess.Popen(
        [sys.executable, "-c", WRITER, store.path, str(count)], stdout=subprocess.PIPE, text=True
    )


def tamper(store, *statements):
    with closing(sqlite3.connect(store.path)) as db:
        db.executescript(";".join(["DROP TRIGGER no_update; DROP TRIGGER no_delete", *statements]))


@pytest.fixture
def store(tmp_path):
    return SQLiteStore(tmp_path / "deep" / "receipts.sqlite")


@pytest.mark.parametrize("kind", ["file", "memory"])
def test_a_receipt_s_id_is_the_hash_of_its_content_and_names_the_one_before(store, kind):
    store = store if kind == "file" else MemoryStore()
    first, second = append(store), append(store)
    receipt = store.get(second)
    body = json.dumps({k: v for k, v in receipt.items() if k != "id"}, sort_keys=True, separators=(",", ":"))
    assert second == "vss_verify_" + hashlib.sha256(body.encode()).hexdigest()
    assert (receipt["previous"], receipt["sha256"], receipt["models"]) == (first, "ab" * 32, ["a", "b"])
    assert "audit_receipt_id" not in body
    assert store.get("vss_verify_0") is None


def test_reading_creates_nothing(store):
    assert list(store) == []
    assert not store.path.parent.exists()


def test_the_default_place_follows_vss_home(monkeypatch, tmp_path):
    monkeypatch.setenv("VSS_HOME", str(tmp_path))
    append(SQLiteStore())
    assert [path.name for path in tmp_path.iterdir()] == ["receipts.sqlite"]


def test_eight_processes_append_at_once(store):
    writers = [writer(store, 30) for _ in range(8)]
    acknowledged = [id for process in writers for id in process.communicate()[0].split()]
    assert len(acknowledged) == 240
    assert sorted(link.id for link in store.links()) == sorted(acknowledged)
    assert check(store).valid


def test_killing_writers_loses_no_acknowledged_receipt(store):
    acknowledged = set()
    for lines in range(1, 9):
        process = writer(store, 10**6)
        acknowledged |= {process.stdout.readline().strip() for _ in range(lines)}
        threading.Event().wait(lines * 0.0007)
        process.kill()
        acknowledged |= set(process.stdout.read().split())
        process.communicate()
    acknowledged.add(append(store))
    assert acknowledged <= {link.id for link in store.links()}
    assert check(store).valid


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_child_forked_while_threads_append_can_append(store):
    with ThreadPoolExecutor(3) as pool:
        appended = pool.map(lambda _: append(store), range(150))
        children = [
            multiprocessing.get_context("fork").Process(target=append, args=(store,)) for _ in range(6)
        ]
        for child in children:
            child.start()
        assert len(set(appended)) == 150
    for child in children:
        child.join(30)
    assert [child.exitcode for child in children] == [0] * 6
    assert (check(store).valid, check(store).receipts) == (True, 156)


def test_the_database_refuses_ordinary_edits(store):
    append(store)
    with closing(sqlite3.connect(store.path)) as db:
        for statement in ("DELETE FROM receipts", "UPDATE receipts SET body = ''"):
            with pytest.raises(sqlite3.IntegrityError, match="append-only"):
                db.execute(statement)


@pytest.mark.parametrize(
    ("statement", "problem"),
    [
        (
            "UPDATE receipts SET body = replace(body, 'PASS', 'FAIL') WHERE sequence = 2",
            "Receipt 2 was altered",
        ),
        ("UPDATE receipts SET body = x'ff00' WHERE sequence = 4", "Receipt 4 was altered"),
        ("UPDATE receipts SET body = cast(x'ff' AS TEXT) WHERE sequence = 4", "Receipt 4 was altered"),
        ("DELETE FROM receipts WHERE sequence = 1", "Receipt 1 is missing"),
        ("DELETE FROM receipts WHERE sequence IN (2, 3)", "Receipts 2 to 3 are missing"),
        ("DELETE FROM receipts WHERE sequence = 4", "Receipt 4 is missing"),
        ("DELETE FROM receipts", "Receipts 1 to 4 are missing"),
    ],
)
def test_an_edited_or_removed_row_is_named_even_after_more_appends(store, statement, problem):
    for _ in range(4):
        append(store)
    tamper(store, statement)
    assert problem in check(store).problems[0]
    append(store)
    assert problem in check(store).problems[0]


def test_an_edit_with_a_fresh_hash_breaks_the_next_link(store):
    first, _ = append(store), append(store)
    body = canonical({k: v for k, v in store.get(first).items() if k != "id"} | {"call": "other"})
    tamper(store, f"UPDATE receipts SET body = '{body}', id = '{id_of(body)}' WHERE sequence = 1")
    assert "Receipt 2 does not follow" in check(store).problems[0]


def test_only_an_id_kept_elsewhere_shows_a_careful_truncation(store):
    _, head = append(store), append(store)
    assert check(store, expect=head).valid
    tamper(store, "DELETE FROM receipts WHERE sequence = 2", "UPDATE sqlite_sequence SET seq = 1")
    assert check(store).valid
    assert not check(store, expect=head).valid


def test_an_export_verifies_without_the_store(store):
    for _ in range(3):
        append(store)
    lines = [json.dumps(receipt) for receipt in store]
    assert verify_chain(exported_links(lines)).valid
    for broken in ([lines[0], lines[2]], [lines[0], "oops", lines[2]], [lines[0].replace("PASS", "FAIL")]):
        assert not verify_chain(exported_links(broken)).valid


def test_a_file_that_is_no_store_is_left_alone(tmp_path):
    path = tmp_path / "receipts.sqlite"
    path.write_text("my notes " * 100)
    with pytest.raises(ReceiptError, match="VSS_HOME"):
        append(SQLiteStore(path))
    assert path.read_text() == "my notes " * 100


def test_a_newer_format_is_refused(store):
    append(store)
    tamper(store, "PRAGMA user_version = 2")
    with pytest.raises(ReceiptError, match="newer vss"):
        append(store)


def test_a_store_of_format_1_still_opens_and_grows(tmp_path):
    store = SQLiteStore(tmp_path / "receipts.sqlite")
    with closing(sqlite3.connect(store.path)) as db:
        db.executescript(Path(__file__).with_name("receipts_format_1.sql").read_text())
    figures = stats(store.links())
    assert figures["verifier_verdict_distribution"] == {"PASS": 1, "HOLD": 0, "FAIL": 1, "ERROR": 1}
    assert figures["constitutional_floor_compliance_rate"] == 1
    append(store)
    assert (check(store).valid, check(store).receipts) == (True, 4)
