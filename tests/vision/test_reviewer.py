import json
import subprocess
import sys
from types import SimpleNamespace

import pytest

from forge_vss_verifier_suite import Cassettes, vision
from forge_vss_verifier_suite.vision import Finding, VerificationReport, VisionLMVerifier
from tests.support.clips import flat, walk, with_frame, write
from tests.support.model_server import ModelServer, cut_off, refusal, status

CLEAN = '{"issues": []}'


@pytest.fixture(scope="module")
def render(tmp_path_factory):
    return SimpleNamespace(mp4_path=write(tmp_path_factory.mktemp("clip") / "a.mp4", walk(48)), duration=2)


@pytest.fixture
def server(monkeypatch):
    with ModelServer() as server:
        server.configure(monkeypatch, "anthropic")
        yield server


def outcome(report):
    return report.passed, report.verdict, [finding.severity for finding in report.findings]


def test_no_render_or_no_key_is_a_skip_that_does_not_look_clean(render):
    assert outcome(VisionLMVerifier(judge=print).verify(None, None)) == (True, "HOLD", ["info"])
    report = VisionLMVerifier().verify(None, render)
    assert outcome(report) == (True, "HOLD", ["info"])
    assert "ANTHROPIC_API_KEY" in report.findings[0].description


def test_the_default_judge_gets_four_pngs_in_one_call(render, server):
    server.play(CLEAN)
    assert outcome(VisionLMVerifier().verify(None, render)) == (True, "PASS", [])
    [request] = server.requests
    assert (request.model, request.body["max_tokens"]) == ("claude-haiku-4-5-20251001", 800)
    assert [image[1:4] for image in set(request.images)] == [b"PNG"] * 4


@pytest.mark.parametrize(("severity", "expected"), [("error", (False, "FAIL")), ("warning", (True, "HOLD"))])
def test_an_issue_becomes_a_finding_at_its_time(render, severity, expected):
    reply = json.dumps({"issues": [{"severity": severity, "where": "frame 2, left", "what": "No eyes."}]})
    report = VisionLMVerifier(judge=lambda frames, **_: reply).verify(None, render)
    assert outcome(report) == (*expected, [severity])
    assert report.findings[0].description == "At 0.75 s: No eyes."
    assert report.findings[0].ir_path == "video@0.75s:frame 2, left"


@pytest.mark.parametrize("fault", [status(404), refusal(), cut_off('{"issues": ['), "Looks nice!", "{}"])
def test_a_broken_judge_is_never_a_pass(render, server, fault):
    server.play(fault)
    assert outcome(VisionLMVerifier().verify(None, render)) == (True, "HOLD", ["warning"])


def test_failure_severity_can_be_reassigned_and_the_key_stays_out_of_the_report(render, monkeypatch):
    def judge(frames, *, api_key, **options):
        raise KeyError(f"bad key {api_key}")

    verifier = VisionLMVerifier(judge=judge, api_key="sk-secret")
    monkeypatch.setattr(vision, "FAILURE_SEVERITY", "error")
    report = verifier.verify(None, render)
    assert outcome(report) == (False, "HOLD", ["error"])
    assert "sk-secret" not in repr((report, verifier))


def test_an_undecodable_file_is_a_failure_and_costs_nothing(tmp_path, server):
    (tmp_path / "a.mp4").write_bytes(b"not a video")
    assert outcome(VisionLMVerifier().verify_file(tmp_path / "a.mp4")) == (True, "ERROR", ["warning"])
    assert server.requests == []


def test_a_clean_reply_does_not_hide_what_the_scan_saw(tmp_path):
    seen = []
    verifier = VisionLMVerifier(judge=lambda frames, **_: seen.append(frames) or CLEAN, frame_count=3)
    path = write(tmp_path / "a.mp4", with_frame(walk(120), 7, flat(0)))
    assert outcome(verifier.verify_file(path)) == (False, "FAIL", ["error"])
    verifier.verify_file(path)
    assert seen[0] == seen[1]
    assert len(seen[0]) == 3
    assert seen[0][:1] == vision.frame_strip(path, 7 / 24, 7 / 24)


def test_an_own_prompt_is_sent_with_the_form_of_the_reply(render, server):
    server.play(CLEAN)
    VisionLMVerifier(prompt="Is the logo whole?").verify(None, render)
    assert server.requests[0].prompt.startswith("Is the logo whole?")
    assert CLEAN in server.requests[0].prompt


def test_a_cassette_replays_without_a_key_and_a_miss_reaches_the_caller(
    render, server, tmp_path, monkeypatch
):
    server.play(CLEAN)
    VisionLMVerifier(judge=vision.cassette_judge(Cassettes(tmp_path, record=True))).verify(None, render)
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    replay = vision.cassette_judge(Cassettes(tmp_path))
    assert VisionLMVerifier(judge=replay).verify(None, render).verdict == "PASS"
    with pytest.raises(vision.CassetteMiss):
        VisionLMVerifier(judge=replay, frame_count=2).verify(None, render)
    assert len(server.requests) == 1


def test_reports_add_and_merge():
    report = VerificationReport()
    report.add("warning", "scene/1", "Dim.")
    assert outcome(report) == (True, "HOLD", ["warning"])
    foreign = SimpleNamespace(passed=False, findings=[SimpleNamespace(severity="error")])
    assert outcome(report.merge(foreign)) == (False, "FAIL", ["warning", "error"])
    report.add(Finding("error", "scene/2", "Empty.", "Draw it."))
    assert not report.passed
    skipped = VisionLMVerifier().verify(None, None)
    assert skipped.merge(VerificationReport(checked=["scan"])).verdict == "PASS"


def test_importing_vision_loads_no_model_runtime_or_sdk():
    code = "import sys, forge_vss_verifier_suite.vision; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not {"openvino", "torch", "anthropic", "openai"} & set(loaded.split())
