"""The examples in the README and the manual run as pasted."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from docs.write_commands import reference
from forge_vss_verifier_suite.cli.options import EXIT_STATUS

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"(<!-- needs:[^\n]*-->\s*)?^```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def blocks(page, *languages):
    """Those that are not marked as needing something more, such as a key."""
    found = BLOCK.findall(page.read_text(encoding="utf-8"))
    return [code for needs, language, code in found if language in languages and not needs]


def commands(page):
    lines = "".join(blocks(page, "sh", "bash")).replace("\\\n", " ").splitlines()
    return [line for line in lines if line.startswith("vss ")]


@pytest.fixture
def run(tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    settings = {"cwd": tmp_path, "env": os.environ | {"PATH": path}, "capture_output": True, "text": True}
    return lambda command, **more: subprocess.run(command, **settings, **more)


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page, "python")], ids=lambda page: page.name
)
def test_python_examples_run(page, run, tmp_path):
    (tmp_path / "example.py").write_text("\n".join(blocks(page, "python")), encoding="utf-8")
    done = run([sys.executable, "example.py"])
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("page", [page for page in PAGES if commands(page)], ids=lambda page: page.name)
def test_commands_exit_as_their_comment_says(page, run):
    """A command ends in a comment such as `# FAIL` unless it passes."""
    for command in commands(page):
        meant = re.search(r"# (FAIL|HOLD|ERROR)\b", command)
        done = run(command, shell=True)
        assert done.returncode == EXIT_STATUS[meant[1] if meant else "PASS"], (
            command,
            done.stdout,
            done.stderr,
        )


def test_the_command_reference_is_current():
    written = (ROOT / "docs" / "commands.md").read_text(encoding="utf-8")
    assert written == reference(), "run: python -m docs.write_commands"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
