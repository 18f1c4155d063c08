import json

import pytest
from click.testing import CliRunner
from PIL import Image

from forge_vss_verifier_suite import vision
from forge_vss_verifier_suite.cli.main import main
from tests.support.clips import flat, walk, with_frame, write
from tests.support.model_server import ModelServer, status


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    return write(tmp_path_factory.mktemp("clip") / "a.mp4", walk(48))


@pytest.fixture
def server(monkeypatch):
    with ModelServer() as server:
        server.configure(monkeypatch, "anthropic")
        yield server


def vss(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)))


def test_the_scan_needs_no_key_and_a_key_alone_uploads_nothing(clip, server):
    run = vss("video", clip)
    assert run.exit_code == 0
    assert "48 frames" in run.stdout
    assert "not checked" in run.stdout
    assert server.requests == []


def test_a_fault_exits_1_with_json_and_a_contact_sheet(tmp_path):
    path = write(tmp_path / "a.mp4", with_frame(walk(48), 12, flat(0)))
    run = vss("video", path, "--json", "--annotate", tmp_path / "out" / "sheet.png")
    assert run.exit_code == 1
    assert [finding["time_s"] for finding in json.loads(run.stdout)["findings"]] == [0.5]
    assert Image.open(tmp_path / "out" / "sheet.png").width >= 800


def test_counts_are_checked_in_the_sampled_frames(clip):
    run = vss("video", clip, "--count", "elephants=3", "--frames", 1, "--json")
    assert run.exit_code in (1, 3)
    assert json.loads(run.stdout)["samples"][0]["objects"]["checks"][0]["entity"] == "elephants"


@pytest.mark.parametrize("asked", [("--prompt", "three elephants", "--strict"), ("--embedded",)])
def test_a_prompt_that_is_unmet_or_missing_is_no_pass(clip, asked):
    run = vss("video", clip, *asked, "--frames", 1, "--timeout", 300, "--json")
    assert run.exit_code in (1, 3)
    assert json.loads(run.stdout)["score"] < 0.8


def test_models_may_name_the_judge_while_counting_stays_local(clip, server):
    server.play('{"issues": []}')
    run = vss("video", clip, "--judge", "--models", "anthropic:m", "--count", "cats=0", "--frames", 1)
    assert (run.exit_code, server.models) == (0, ["m"])


@pytest.mark.parametrize(("name", "exit_code"), [("a.gif", 3), ("a.webp", 3), ("a.png", 3), ("a.mp4", 4)])
def test_verify_passes_no_clip_on_its_first_frame_and_names_the_command(tmp_path, name, exit_code):
    run = vss("verify", write(tmp_path / name, walk(6)), "--only", "count_containment")
    assert run.exit_code == exit_code
    assert "vss video" in " ".join(run.stdout.split())


def test_a_bad_file_exits_4(tmp_path):
    run = vss("video", tmp_path / "missing.mp4")
    assert run.exit_code == 4
    assert "does not exist" in " ".join(run.stdout.split())


@pytest.mark.parametrize("arguments", [("video", "--judge"), ("emotion",), ("lipsync", "hello")])
def test_a_judge_without_a_key_is_an_error(clip, arguments):
    run = vss(arguments[0], clip, *arguments[1:])
    assert run.exit_code == 2
    assert "ANTHROPIC_API_KEY" in run.stderr


def test_the_judges_words_stay_text_in_the_terminal(clip, server):
    server.play(json.dumps({"issues": [{"where": "frame 1", "what": "[red]torn\x1b[2J"}]}))
    run = vss("video", clip, "--judge", "--footage")
    assert run.exit_code == 3
    assert r"At 0.25 s: [red]torn\x1b[2J" in run.stdout
    assert server.requests[0].prompt.strip() == vision.FOOTAGE_PROMPT.strip()


def test_a_review_is_recorded_and_then_replayed_with_no_key(clip, server, tmp_path, monkeypatch):
    server.play('{"issues": []}')
    assert vss("video", clip, "--judge", "--cassettes", tmp_path, "--record").exit_code == 0
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    assert vss("video", clip, "--judge", "--cassettes", tmp_path).exit_code == 0
    assert vss("video", clip, "--judge", "--cassettes", tmp_path, "--frames", 2).exit_code == 4
    assert len(server.requests) == 1


@pytest.mark.parametrize(("reply", "exit_code"), [("Happy", 0), ("sad", 1), ("hmm", 3), (status(404), 3)])
def test_emotion_exits_by_what_the_judge_names(examples, server, reply, exit_code):
    server.play(reply)
    assert vss("emotion", examples / "astronaut.jpg", "--expect", "happy").exit_code == exit_code


@pytest.mark.parametrize(("score", "exit_code"), [(4, 0), (2, 1), (9, 3)])
def test_lipsync_scores_the_strip_of_a_span(clip, server, score, exit_code):
    server.play(json.dumps({"legibility": score, "heard": "hello"}))
    run = vss("lipsync", clip, "hello there", "--start", 0.5, "--end", 0.75, "--json")
    assert run.exit_code == exit_code
    assert json.loads(run.stdout)["legibility"] == (score if score <= 5 else None)
    assert len(server.requests[0].images) == 6
    assert "hello there" in server.requests[0].prompt
