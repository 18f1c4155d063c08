"""Version 0.1 recorded `cassettes_format_1` against the stand-in server. They must replay for ever."""

from pathlib import Path

import pytest
from PIL import features

from forge_vss_verifier_suite import parse_prompt, vision
from forge_vss_verifier_suite.judge.providers import PROVIDERS
from tests.support.hosted import hosted

RECORDED_AT = "http://127.0.0.1:44997/recorded"
"""Part of each recording's key. A replay connects to nothing."""


@pytest.fixture(autouse=True)
def _replay(monkeypatch):
    monkeypatch.setenv("VSS_CASSETTES", str(Path(__file__).with_name("cassettes_format_1")))
    for provider in PROVIDERS.values():
        monkeypatch.setenv(provider.url_variable, f"{RECORDED_AT}/{provider.name}/v1")


def test_the_frame_judge(examples):
    assert "An ear is cut off." in vision.judge_frames([(examples / "cat.jpg").read_bytes()])


@pytest.mark.skipif("zlib_ng" not in features.get_supported(), reason="another PNG encoder gives other keys")
def test_the_review_of_a_clip(examples):
    report = vision.VisionLMVerifier().verify_file(examples / "clip.mp4")
    assert report.findings[-1].description == "At 0.28 s: An ear is cut off."


def test_the_hosted_backend(examples):
    result = hosted("gemini:gemini-3.5-flash-lite").verify_suite(examples / "cat.jpg", {"cats": 1})
    assert result["verdict"] == "PASS"
    assert all("gemini:gemini-3.5-flash-lite" in r["models"] for r in result["verifier_results"].values())


def test_the_hosted_backend_on_a_clip(examples):
    report = vision.verify_video(examples / "clip.mp4", {"cats": 1}, verifier=hosted("compatible:m"))
    assert (report.checked, report.models) == (["scan", "objects"], ["compatible:m"])
    assert [finding.type for finding in report.findings] == ["blank_frames"]


def test_the_hosted_parser():
    ledger = parse_prompt("two cats in a box", ladder="dashscope:qwen3.7-plus")
    assert [(entity["id"], entity["count"]) for entity in ledger["entities"]] == [("cats_1", 2), ("box_1", 1)]
