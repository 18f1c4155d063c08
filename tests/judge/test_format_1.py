"""Version 0.1 recorded `cassettes_format_1` against the stand-in server. They must replay for ever."""

import hashlib
import io
import json
from pathlib import Path

import pytest
from PIL import Image

from forge_vss_verifier_suite import parse_prompt, vision
from forge_vss_verifier_suite.judge import request
from forge_vss_verifier_suite.judge.providers import PROVIDERS
from tests.support.hosted import hosted

RECORDED_AT = "http://127.0.0.1:44997/recorded"
"""Part of each recording's key. A replay connects to nothing."""
CASSETTES = Path(__file__).with_name("cassettes_format_1")
REVIEWED_PIXELS = ["f9b8a3340e98", "c2f26d8c6073", "2a589ae1f2fa", "e6ac4e2fd6b8"]
"""How the SHA-256 of each frame that the judge was shown begins."""


@pytest.fixture(autouse=True)
def _replay(monkeypatch):
    monkeypatch.setenv("VSS_CASSETTES", str(CASSETTES))
    for provider in PROVIDERS.values():
        monkeypatch.setenv(provider.url_variable, f"{RECORDED_AT}/{provider.name}/v1")


def test_the_frame_judge(examples):
    assert "An ear is cut off." in vision.judge_frames([(examples / "cat.jpg").read_bytes()])


def test_the_review_of_a_clip(examples, monkeypatch):
    """Its key holds PNG bytes, which differ between versions of Pillow, so this stands in for Pillow 12."""

    def as_recorded(frames):
        for frame, digest in zip(frames, REVIEWED_PIXELS, strict=True):
            image = Image.open(io.BytesIO(frame))
            image.save(plain := io.BytesIO(), "PNG")
            assert frame == plain.getvalue()
            assert hashlib.sha256(image.tobytes()).hexdigest().startswith(digest)
        return json.loads(next(CASSETTES.glob("251434dc*")).read_text())["frames_sha256"]

    monkeypatch.setattr(request, "frame_digests", as_recorded)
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
