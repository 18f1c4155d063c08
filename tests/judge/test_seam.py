import doctest
import inspect
import io
import logging
import subprocess
import sys
import traceback

import pytest
from PIL import Image

from forge_vss_verifier_suite.judge import ladder, seam
from forge_vss_verifier_suite.judge.errors import VisionJudgeError
from forge_vss_verifier_suite.judge.providers import PROVIDERS
from forge_vss_verifier_suite.judge.seam import judge_envelope, judge_frames, judge_key, missing_setup
from tests.support.model_server import (
    Response,
    cut_off,
    error_in_200,
    key_of,
    refusal,
    reply,
    silence,
    status,
    trickle,
)


def encoded(size=(8, 8), kind="PNG", **options):
    file = io.BytesIO()
    Image.new("RGB", size, "red").save(file, kind, **options)
    return file.getvalue()


FRAME = encoded()


@pytest.mark.parametrize("provider", PROVIDERS)
def test_each_provider_gets_the_frames_and_its_own_key_alone(server, monkeypatch, provider):
    server.configure(monkeypatch, *PROVIDERS)
    server.play("  raw *text*\n")
    assert judge_frames([FRAME, FRAME], prompt="Look.", model=f"{provider}:m") == "  raw *text*\n"
    [request] = server.requests
    assert (request.provider, request.model, request.prompt) == (provider, "m", "Look.")
    assert request.images == [FRAME, FRAME]
    assert [name for name in PROVIDERS if key_of(name) in str(request.headers)] == [provider]


def test_nothing_meant_for_openai_reaches_a_server_without_a_key(server, monkeypatch):
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", "private-value")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "Authorization: Bearer private-value\nX-Team: private-value")
    server.play("fine")
    judge_frames([FRAME], model="compatible:m")
    assert "private-value" not in str(server.requests[0].headers)


def test_a_redirect_is_not_followed(server):
    server.play(status(307, location=f"{server.url}/elsewhere/v1/messages"), "fine")
    with pytest.raises(VisionJudgeError, match="307"):
        judge_frames([FRAME], api_key="a-key-of-mine")
    assert len(server.requests) == 1


def test_the_envelope_holds_provenance_usage_and_cost(server):
    server.play("fine")
    envelope = judge_envelope([FRAME], api_key="a-key-of-mine")
    assert (envelope["provider"], envelope["model"]) == ("anthropic", "claude-haiku-4-5-20251001")
    assert envelope["usage"] == {"input_tokens": 1000, "output_tokens": 100}
    assert envelope["cost_usd"] == 0.0015
    assert envelope["key"] == judge_key([FRAME])
    assert server.requests[0].body["max_tokens"] == 800


def test_cost_is_the_providers_own_figure_or_unknown(server):
    billed = {"choices": [{"message": {"content": "fine"}}], "usage": {"cost": 0.25}}
    server.play(Response(billed), "fine")
    assert judge_envelope([FRAME], model="openrouter:a/b", api_key="k")["cost_usd"] == 0.25
    assert judge_envelope([FRAME], model="compatible:m")["cost_usd"] is None


FAULTS = {
    "dead id": (status(404), "HTTP 404"),
    "outage": (status(500), "HTTP 500"),
    "overloaded": (status(529), "HTTP 529"),
    "too large": (status(413), "HTTP 413"),
    "moderated": (status(400, "data_inspection_failed"), "data_inspection_failed"),
    "refusal": (refusal(), "refused"),
    "cut off": (cut_off('{"issues": []}'), "cut off"),
    "schema not met": (reply("{}", stop=("error", "schema_enforcement_failed")), "without an answer"),
    "partial": (reply("fine", headers={"x-dashscope-partialresponse": "true"}), "cut off"),
    "empty": (reply(" "), "empty"),
    "thinking alone": (reply(None), "empty"),
    "error in a 200": (error_in_200(), "upstream failed"),
    "no choices": (Response({"choices": []}), "empty"),
    "whitespace": (Response(b"\n\n"), "not a completion"),
    "a web page": (Response(b"<html>Sign in</html>"), "not a completion"),
    "endless": (Response(b" " * 5_000_000), "over 4,000,000 bytes"),
    "hang-up": (Response(hang_up=True), "no response"),
}


@pytest.mark.parametrize("model", ["anthropic:m", "openai:m"])
@pytest.mark.parametrize("fault", FAULTS)
def test_a_call_without_an_answer_raises(server, model, fault):
    step, cause = FAULTS[fault]
    server.play(step)
    with pytest.raises(VisionJudgeError, match=f"{model}: .*{cause}"):
        judge_frames([FRAME], model=model, api_key="k")


@pytest.mark.parametrize("model", ["anthropic:m", "openai:m"])
@pytest.mark.parametrize("stall", [trickle(), silence()], ids=["trickle", "silence"])
def test_the_deadline_ends_a_reply_that_never_does(server, monkeypatch, model, stall):
    monkeypatch.setattr(ladder, "DEFAULT_TIMEOUT_S", 0.3)
    server.play(stall)
    with pytest.raises(VisionJudgeError, match="in time"):
        judge_frames([FRAME], model=model, api_key="k")


@pytest.mark.parametrize("model", ["anthropic:m", "openai:m"])
def test_a_key_that_the_server_echoes_is_in_no_error_or_log(server, caplog, model):
    key = key_of("mine")
    server.play(status(401, f"\x1b[2J{key} is wrong"))
    with caplog.at_level(logging.DEBUG), pytest.raises(VisionJudgeError, match="_API_KEY") as raised:
        judge_frames([FRAME], model=model, api_key=key)
    shown = "".join(traceback.format_exception(raised.value)) + caplog.text
    assert "is wrong" in shown
    assert key not in shown
    assert "\x1b" not in str(raised.value)


def test_a_mangled_key_is_neither_sent_nor_shown(server):
    with pytest.raises(VisionJudgeError, match="ANTHROPIC_API_KEY") as raised:
        judge_frames([FRAME], api_key="first-half\nsecond-half")
    assert "half" not in str(raised.value)
    assert not server.requests


def test_without_a_key_nothing_is_sent(server):
    assert "ANTHROPIC_API_KEY" in missing_setup()
    assert missing_setup(api_key="k") is None
    with pytest.raises(VisionJudgeError, match="ANTHROPIC_API_KEY"):
        judge_frames([FRAME])
    assert not server.requests


def test_a_missing_sdk_is_named(server, monkeypatch):
    monkeypatch.setitem(sys.modules, "anthropic", None)
    assert "install the anthropic package" in missing_setup(api_key="k")


@pytest.mark.parametrize("model", ["gpt-4o", "qwen/qwen3-vl", "opnai:m", "openai:gpt-3.5-turbo", ""])
def test_a_model_that_is_not_clearly_anthropics_is_not_sent_there(server, model):
    with pytest.raises(ValueError, match="model:"):
        judge_frames([FRAME], model=model, api_key="k")
    assert not server.requests


@pytest.mark.parametrize("frames", [[], FRAME, ["frame.png"]], ids=["none", "bare bytes", "paths"])
def test_frames_must_be_a_list_of_bytes(server, frames):
    with pytest.raises(ValueError, match="frames"):
        judge_frames(frames, api_key="k")


def test_frames_are_shrunk_turned_upright_and_stripped(server):
    exif = Image.Exif()
    exif.update({0x010E: "where I live", 0x0112: 6})
    server.play("fine")
    judge_frames(
        [encoded((9000, 90)), encoded((40, 20), "JPEG", exif=exif), encoded(kind="WEBP")], api_key="k"
    )
    sent = server.requests[0].images
    assert [Image.open(io.BytesIO(image)).size for image in sent] == [(2000, 20), (20, 40), (8, 8)]
    assert all(image.startswith(b"\xff\xd8") and b"where I live" not in image for image in sent)


def test_every_parameter_but_the_api_key_changes_the_key(server):
    changes = {"frames": [b"a", b"b"], "prompt": "p", "model": "m", "max_tokens": 1, "api_key": "secret"}
    assert changes.keys() == inspect.signature(judge_frames).parameters.keys()
    base = judge_key([b"ab"])
    same = [name for name in changes if judge_key(**{"frames": [b"ab"], name: changes[name]}) == base]
    assert same == ["api_key"]
    assert base == judge_key(frames=[b"ab"], model=f"anthropic:{seam.DEFAULT_MODEL}", max_tokens=800)


def test_the_key_tells_endpoints_apart(server, monkeypatch):
    before = judge_key([b"a"])
    monkeypatch.setenv("ANTHROPIC_BASE_URL", f"{server.url}/other")
    assert judge_key([b"a"]) != before


def test_the_examples_in_the_docstrings_hold():
    assert doctest.testmod(seam) == (0, 2)


def test_importing_the_seam_imports_no_sdk():
    code = f"import sys, {seam.__name__}; sys.exit('openai' in sys.modules or 'anthropic' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
