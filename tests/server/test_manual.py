"""The manual's calls to a running server, which `test_docs` cannot make."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from forge_vss_verifier_suite.integrations.client import DEFAULT_URL
from tests.test_docs import BLOCK, ROOT


@pytest.fixture
def run(real_server):
    blocks = BLOCK.findall(Path(ROOT, "docs", "server.md").read_text(encoding="utf-8"))
    calls = {language: code for needs, language, code in blocks if "a running server" in needs}

    def run(language, *program):
        assert DEFAULT_URL in calls[language]
        code = calls[language].replace(DEFAULT_URL, real_server.url)
        return subprocess.check_output([*program, "-c", code], cwd=ROOT, env=os.environ | {"no_proxy": "*"})

    run.shown = json.loads(next(code for _, language, code in blocks if language == "json"))
    return run


def test_the_upload_gets_the_answer_that_is_shown(run):
    answer = json.loads(run("sh", "sh"))
    assert answer.keys() >= run.shown.keys()
    assert (answer["verdict"], answer["understood"]) == (run.shown["verdict"], run.shown["understood"])


def test_the_json_example_runs(run):
    assert run("python", sys.executable) == b""
