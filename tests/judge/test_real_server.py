"""A real vision-language model behind a real OpenAI-compatible server, on loopback."""

import json
import os
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest
from huggingface_hub import snapshot_download

from forge_vss_verifier_suite.judge.cassettes import Cassettes
from forge_vss_verifier_suite.judge.seam import cassette_judge, judge_envelope
from tests.support.hosted import hosted

pytestmark = pytest.mark.torch

START_TIMEOUT_S = 600


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("served") / "smolvlm"
    files = snapshot_download(
        "HuggingFaceTB/SmolVLM-256M-Instruct", allow_patterns=["*.json", "*.safetensors"]
    )
    shutil.copytree(files, folder, copy_function=shutil.copyfile)
    # One 512 px tile, where the default is seventeen.
    settings = folder / "preprocessor_config.json"
    one_tile = {"do_image_splitting": False, "size": {"longest_edge": 512}}
    settings.write_text(json.dumps(json.loads(settings.read_text()) | one_tile))

    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    program = Path(sys.executable).with_name("transformers")
    command = [program, "serve", folder, "--host", "127.0.0.1", "--port", str(port), "--device", "cpu"]
    with (
        subprocess.Popen(command, env=os.environ | {"HF_HUB_OFFLINE": "1"}) as process,
        pytest.MonkeyPatch.context() as patch,
    ):
        try:
            wait_for(port, process)
            patch.setenv("VSS_BASE_URL", f"http://127.0.0.1:{port}/v1")
            yield f"compatible:{folder}"
        finally:
            process.kill()


def wait_for(port, process):
    deadline = time.monotonic() + START_TIMEOUT_S
    while process.poll() is None and time.monotonic() < deadline:
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(0.5)
    pytest.fail("the model server did not start")


def test_the_model_sees_the_frame_and_its_reply_replays(model, examples, tmp_path, monkeypatch):
    frames = [(examples / "cat.jpg").read_bytes()]
    question = {"prompt": "What animal is this? Answer with one word.", "model": model, "max_tokens": 60}
    monkeypatch.setenv("VSS_CASSETTES", str(tmp_path))
    monkeypatch.setenv("VSS_RECORD", "1")
    envelope = judge_envelope(frames, **question)
    assert "cat" in envelope["text"].lower()
    assert envelope["usage"]["input_tokens"] > 64
    assert cassette_judge(Cassettes(tmp_path))(frames, **question) == envelope["text"]


def test_a_model_too_small_to_give_boxes_neither_passes_nor_fails_a_picture(model, examples):
    verifier = hosted(model)
    result = verifier.verify_count_containment(examples / "cat.jpg", {"cats": 0})
    assert verifier.ladder.calls == 1
    assert (result["status"], result["hard_violations"]) == ("unavailable", [])
    assert result["verdict"] != "PASS"
    # It took the request, and either wrote prose or was still writing at the deadline.
    assert result["reason"] == "timeout" or "the reply" in result["message"]
