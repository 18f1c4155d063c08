import io
import json
import os
import subprocess
import sys

import pytest
from PIL import Image

from forge_vss_verifier_suite.domain.errors import SourceError
from forge_vss_verifier_suite.judge.cassettes import Cassettes
from forge_vss_verifier_suite.judge.errors import CassetteMiss, VisionJudgeError
from forge_vss_verifier_suite.judge.ladder import Ladder
from forge_vss_verifier_suite.judge.replies import read_json
from forge_vss_verifier_suite.judge.request import Request
from forge_vss_verifier_suite.judge.seam import cassette_judge, judge_key
from tests.support.model_server import by_model, cut_off, key_of, refusal, status


def ask(ladder):
    return ladder.ask(Request("How many?"), lambda reply: read_json(reply.text))


def record(folder, **options):
    return cassette_judge(Cassettes(folder, record=True))([b"frame"], api_key=key_of("mine"), **options)


def replay(folder, frame=b"frame"):
    return cassette_judge(Cassettes(folder))([frame])


def test_a_recording_is_one_readable_file_that_replays_with_no_key(server, tmp_path):
    server.play("as it was said")
    assert record(tmp_path) == record(tmp_path) == replay(tmp_path) == "as it was said"
    assert len(server.requests) == 1
    [file] = tmp_path.iterdir()
    assert file.stem == judge_key([b"frame"])
    assert json.loads(file.read_text())["text"] == "as it was said"


def test_a_recording_outlives_the_png_encoder_but_not_a_changed_pixel(server, tmp_path):
    def png(level):
        image.save(encoded := io.BytesIO(), "PNG", compress_level=level)
        return encoded.getvalue()

    image = Image.linear_gradient("L").convert("RGB")
    server.play("as it was said")
    cassette_judge(Cassettes(tmp_path, record=True))([png(1)], api_key=key_of("mine"))
    assert png(9) != png(1) and replay(tmp_path, png(9)) == "as it was said"
    image.putpixel((0, 0), (0, 0, 1))
    with pytest.raises(CassetteMiss):
        replay(tmp_path, png(1))


def test_a_miss_passes_a_broad_handler_and_sends_nothing(server, monkeypatch, tmp_path):
    server.configure(monkeypatch, "anthropic")
    assert not issubclass(CassetteMiss, Exception)
    with pytest.raises(CassetteMiss, match="--record"):
        replay(tmp_path)
    assert not server.requests


def test_a_key_that_the_model_echoes_is_not_recorded(server, tmp_path):
    server.play(lambda request: request.headers.get("x-api-key") or request.headers["authorization"])
    record(tmp_path)
    [file] = tmp_path.iterdir()
    assert key_of("mine") not in file.read_text()


@pytest.mark.parametrize("fault", [status(500), refusal(), cut_off("{")])
def test_a_failed_call_is_not_recorded(server, tmp_path, fault):
    server.play(fault)
    with pytest.raises(VisionJudgeError):
        record(tmp_path)
    assert not list(tmp_path.iterdir())


def test_replay_looks_for_each_model_of_the_default_ladder(server, monkeypatch, tmp_path):
    server.configure(monkeypatch, "mulerouter")
    server.play(status(404), "no JSON", '{"n": 1}')
    recorded = ask(Ladder.configured(None, Cassettes(tmp_path, record=True)))
    server.configure(monkeypatch)
    ladder = Ladder.configured(None, Cassettes(tmp_path))
    assert ask(ladder) == recorded
    assert (recorded.model, recorded.fallback, ladder.calls) == ("mulerouter:qwen3-vl-flash", True, 0)


def test_an_unreadable_reply_replays_as_the_same_failure_until_it_is_recorded_again(server, tmp_path):
    server.play(by_model({"a": "no JSON"}), '{"n": 1}')
    recording, replaying = (Ladder.configured("compatible:a", Cassettes(tmp_path, r)) for r in (True, False))
    for ladder in (recording, replaying):
        with pytest.raises(SourceError, match="no JSON"):
            ask(ladder)
    assert ask(recording) == ask(replaying)


def test_a_cassette_survives_an_editor_and_a_damaged_one_is_named(server, tmp_path):
    server.play("fine")
    record(tmp_path)
    [file] = tmp_path.iterdir()
    text = file.read_text()
    file.write_text(text, encoding="utf-8-sig", newline="\r\n")
    assert replay(tmp_path) == "fine"
    for damaged in (text[:40], text.replace('"format_version": 1', '"format_version": 2')):
        file.write_text(damaged)
        with pytest.raises(CassetteMiss, match=file.name):
            replay(tmp_path)
    assert record(tmp_path) == replay(tmp_path)


def test_a_reply_that_cannot_be_stored_is_an_error(server, tmp_path):
    server.play("fine")
    (tmp_path / "file").touch()
    with pytest.raises(VisionJudgeError, match="could not be recorded"):
        record(tmp_path / "file" / "cassettes")


USERS_TEST = """
from forge_vss_verifier_suite.judge.seam import judge_frames

def test_clip(vss_cassettes):
    assert judge_frames([b"frame"], model="compatible:m") == "fine"
"""


def test_the_fixture_spends_only_when_told_to(server, tmp_path):
    server.play("fine")
    (tmp_path / "test_clip.py").write_text(USERS_TEST)

    def run(*options):
        command = [sys.executable, "-m", "pytest", "-p", "vss", *options]
        environment = os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
        return subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)

    missed = run()
    assert (missed.returncode, "CassetteMiss" in missed.stdout, server.requests) == (1, True, [])
    assert run("--vss-record").returncode == run().returncode == 0
    assert len(server.requests) == len(list((tmp_path / "cassettes" / "test_clip").iterdir())) == 1
