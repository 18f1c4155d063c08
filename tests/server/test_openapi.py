"""Schemathesis sends what the OpenAPI document allows and what it forbids, and holds the answers to it."""

import base64
import subprocess
import sys

import pytest
import schemathesis

from tests.support.serving import OBJECTS, TOKEN, dogs, png, serving

PICTURE = base64.b64encode(png(dogs(2))).decode()


def test_no_request_crashes_the_server_or_gets_an_undocumented_answer(tmp_path):
    command = [sys.executable, "-c", "from schemathesis.cli import schemathesis; schemathesis()", "run"]
    options = ["--phases=fuzzing", "--max-examples=15", "--seed=1", "--suppress-health-check=all"]
    # A schema cannot say that bytes must be a picture.
    options += ["--exclude-checks=positive_data_acceptance", f"--header=Authorization: Bearer {TOKEN}"]
    with serving(token=TOKEN) as server:
        command += [f"{server.url}/openapi.json", *options]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("/v1/verify", {"image_base64": PICTURE, "prompt": "one dog", "overlay": True, "verifiers": OBJECTS}),
        ("/v1/repair", {"image_base64": PICTURE, "prompt": "one dog", "verifiers": OBJECTS}),
        ("/v1/reward", {"images_base64": [PICTURE], "prompts": ["one dog"]}),
        ("/v1/video", {"overlay": True}),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_real_results_fit_the_document(server, examples, path, body):
    if path == "/v1/video":
        body = body | {"video_base64": base64.b64encode((examples / "clip.mp4").read_bytes()).decode()}
    answer = server.post(path, json=body)
    assert answer.status_code == 200
    schemathesis.openapi.from_dict(server.get("/openapi.json").json())[path]["POST"].validate_response(answer)
