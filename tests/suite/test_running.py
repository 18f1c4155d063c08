"""What the suite makes of verifiers that crash, stall or disagree."""

import pickle
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from forge_vss_verifier_suite import MemoryStore, SQLiteStore, Verifier
from forge_vss_verifier_suite.domain.outcomes import Findings, failed, held, not_applicable, passed, violation
from forge_vss_verifier_suite.judge.errors import CassetteMiss
from forge_vss_verifier_suite.suite.running import VERIFIERS

PICTURE = np.tri(32, dtype=np.uint8) * 255
NOTHING = not_applicable("test", "Nothing to measure.")


def fine(confidence=0.8):
    return passed("test", "Fine.", confidence)


def hard(confidence=0.8):
    return failed("test", [violation("count_mismatch", 0.9, "Wrong.", deviation=True)], confidence)


def soft(deviation):
    return held("test", [violation("shadow_missing", 0.4, "Odd.", deviation=deviation)], 0.5)


@pytest.fixture
def suite(monkeypatch):
    def run(*behaviours, receipts=None, timeout_s=30):
        for name, behaviour in zip(list(VERIFIERS), behaviours, strict=True):

            def verify(scene, claims, behaviour=behaviour):
                if isinstance(behaviour, BaseException):
                    raise behaviour
                return Findings(behaviour() if callable(behaviour) else behaviour)

            monkeypatch.setitem(VERIFIERS, name, verify)
        return Verifier(receipts=receipts or MemoryStore()).run_verifier_suite(PICTURE, timeout_s=timeout_s)

    return run


@pytest.mark.parametrize(
    ("outcomes", "verdict", "confidence"),
    [
        (([fine(0.99)], [fine(0.99)], [NOTHING]), "PASS", 0.85),
        (([fine(0.7), NOTHING], [fine()], [NOTHING]), "PASS", 0.7),
        (([NOTHING], [NOTHING], [NOTHING]), "PASS", 0.2),
        (([fine()], [soft(True)], [soft(True)]), "HOLD", 0.5),
        (([soft(True)], [soft(True)], [soft(True)]), "FAIL", 0.5),
        (([soft(False)] * 3, [soft(False)], [soft(True)]), "HOLD", 0.5),
        (([hard(0.6)], [hard(0.75)], [fine(0.3)]), "FAIL", 0.75),
    ],
)
def test_verdicts_add_up(suite, outcomes, verdict, confidence):
    result = suite(*outcomes)
    assert (result["overall_verdict"], result["overall_confidence"]) == (verdict, confidence)


def test_severity_is_a_capped_sum(suite):
    assert suite([hard()], [soft(True)], [fine()])["total_severity_score"] == 1.3
    assert suite([hard()] * 4, [fine()], [fine()])["total_severity_score"] == 3.0


def test_the_three_verifiers_run_at_once(suite):
    barrier = threading.Barrier(3, timeout=20)

    def meet():
        barrier.wait()
        return [fine()]

    assert suite(meet, meet, meet)["overall_verdict"] == "PASS"


def test_a_crash_is_contained_logged_and_never_clean(suite, caplog):
    result = suite([fine()], RuntimeError("boom"), [fine()])
    crashed = result["verifier_results"]["perspective_depth"]
    assert (result["overall_verdict"], crashed["status"], crashed["verdict"]) == (
        "HOLD",
        "unavailable",
        "ERROR",
    )
    assert "boom" in caplog.text
    assert suite([hard()], RuntimeError(), [fine()])["overall_verdict"] == "FAIL"
    assert suite(*[RuntimeError()] * 3)["overall_verdict"] == "ERROR"


def test_a_stalled_verifier_holds(suite):
    release = threading.Event()
    result = suite([fine()], [fine()], lambda: release.wait(20) and [fine()], timeout_s=0.3)
    release.set()
    assert (result["overall_verdict"], result["verifier_results"]["shadow_light"]["reason"]) == (
        "HOLD",
        "timeout",
    )


def test_waiting_for_a_turn_is_not_timed(monkeypatch):
    core = threading.Lock()

    def work(scene, claims):
        with core:
            time.sleep(0.1)
        return Findings([fine()])

    monkeypatch.setitem(VERIFIERS, "shadow_light", work)
    verify = Verifier(receipts=MemoryStore()).verify_shadow_light
    with ThreadPoolExecutor(24) as pool:
        assert set(pool.map(lambda _: verify(PICTURE, timeout_s=1.5)["verdict"], range(24))) == {"PASS"}


def test_work_that_timed_out_begins_no_further_observation(monkeypatch):
    release, ended, observed = threading.Event(), threading.Event(), []

    def work(scene, claims):
        release.wait(20)
        try:
            scene.get(lambda scene: observed.append("late"))
        finally:
            ended.set()

    monkeypatch.setitem(VERIFIERS, "shadow_light", work)
    assert Verifier(receipts=MemoryStore()).verify_shadow_light(PICTURE, timeout_s=0.3)["reason"] == "timeout"
    release.set()
    assert ended.wait(20) and not observed


def test_a_used_verifier_pickles(verifier, examples):
    def verdict(own):
        return own.verify_count_containment(examples / "cat.jpg", {"cat": 1})["verdict"]

    assert verdict(verifier) == verdict(pickle.loads(pickle.dumps(verifier))) == "PASS"


def test_hosted_models_are_refused_where_they_would_be_ignored():
    with pytest.raises(ValueError, match="ladder"):
        Verifier(ladder="openai:any")


def test_a_cassette_miss_reaches_the_caller(suite):
    with pytest.raises(CassetteMiss):
        suite([fine()], CassetteMiss("no recording"), [fine()])


def test_a_call_without_a_receipt_is_an_error_that_keeps_its_findings(suite, tmp_path):
    (tmp_path / "file").touch()
    result = suite([hard()], [fine()], [fine()], receipts=SQLiteStore(tmp_path / "file" / "receipts.db"))
    assert (result["overall_verdict"], result["reason"]) == ("ERROR", "receipt_unwritten")
    assert (result["audit_receipt_id"], result["aggregated_hard_count"]) == (None, 1)
