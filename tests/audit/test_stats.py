from datetime import datetime, timedelta

import pytest

from forge_vss_verifier_suite.audit.stats import broken_floors, stats
from forge_vss_verifier_suite.audit.store import MemoryStore


def part(verdict="PASS", hard=(), soft=(), **fields):
    hard, soft = ([{"type": kind, "epistemic_label": "OBS"} for kind in kinds] for kinds in (hard, soft))
    return {
        **{"verifier": "shadow_light", "verdict": verdict, "confidence": 0.8, "epistemic_label": "OBS"},
        **{"hard_violations": hard, "soft_violations": soft, "latency_ms": 100, **fields},
    }


def test_the_seven_figures_cover_single_suite_and_video_calls():
    store = MemoryStore()
    suite = {"a": part(hard="xxy", model_fallback=True), "b": part(soft="abcdeff", model_fallback=False)}
    findings = [{"severity": "error", "type": "blank_frames"}, {"severity": "info"}]
    store.append("suite", "one", {}, {"verdict": "FAIL", "latency_ms": 400, "verifier_results": suite})
    store.append("shadow_light", "one", {}, part(model_fallback=False))
    store.append("shadow_light", "one", {}, part("HOLD", confidence=0.9))
    store.append("video", "two", {}, {"verdict": "FAIL", "latency_ms": 200, "findings": findings})
    assert stats(store.links()) == {
        "calls": 4,
        "sessions": 2,
        "verifier_calls_per_session": 2,
        "verifier_verdict_distribution": {"PASS": 1, "HOLD": 1, "FAIL": 2, "ERROR": 0},
        "verifier_avg_latency_ms": 200,
        "verifier_hard_violation_types": {"x": 2, "y": 1, "blank_frames": 1},
        "verifier_soft_violation_types": {"f": 2, "a": 1, "b": 1, "c": 1, "d": 1},
        "verifier_model_fallback_rate": 0.5,
        "constitutional_floor_compliance_rate": 0.75,
    }
    assert stats(store.links(), session="one")["verifier_calls_per_session"] == 3
    assert stats(store.links(), since=datetime.now() - timedelta(hours=1))["calls"] == 4
    assert stats(store.links(), since=datetime.now() + timedelta(hours=1))["calls"] == 0


def test_no_calls_is_not_full_compliance():
    assert stats([])["constitutional_floor_compliance_rate"] is None


@pytest.mark.parametrize(
    ("floor", "result"),
    [
        ("F2", part(hard_violations=[{"type": "x"}])),
        ("F4", part("FINE")),
        ("F7", part(confidence=0.86)),
        ("F9", part(raw_prompt="a cat")),
        ("F11", part()),
    ],
)
def test_each_floor_can_be_found_broken(floor, result):
    store = MemoryStore()
    store.append("shadow_light", "s", {}, result)
    (link,) = store.links()
    link = link._replace(body=link.body + " ") if floor == "F11" else link
    assert broken_floors(link, link.receipt()) == [floor]
