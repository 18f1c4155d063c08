import hashlib
import json
import os
import shutil
import signal
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from click.testing import CliRunner

from forge_vss_verifier_suite import Verifier
from forge_vss_verifier_suite.cli.main import main
from forge_vss_verifier_suite.models.weights import CHECKPOINTS, DETR, DINOV2, WeightStore


@pytest.fixture
def detr_file(tmp_path):
    path = tmp_path / "weights" / DETR.name / "model.safetensors"
    path.parent.mkdir(parents=True)
    shutil.copyfile(WeightStore.configured().path(DETR), path)
    return path


def count_cups(examples, **settings):
    return Verifier(**settings).verify_count_containment(examples / "coffee.jpg", {"cup": 1})


@pytest.mark.parametrize("fault", ["flipped byte", "another model", "gone"])
def test_bad_weights_make_the_verifier_unavailable_with_a_remedy(examples, detr_file, fault):
    assert count_cups(examples, weights=detr_file.parents[1])["verdict"] == "PASS"
    if fault == "flipped byte":
        with detr_file.open("r+b") as file:
            file.seek(10**7)
            file.write(b"\xff\x00\xff")
    elif fault == "another model":
        shutil.copyfile(WeightStore.configured().path(DINOV2), detr_file)
    else:
        detr_file.unlink()
    result = count_cups(examples, weights=detr_file.parents[1])
    assert (result["verdict"], result["status"], result["hard_violations"]) == ("ERROR", "unavailable", [])
    assert "vss models --download" in result["message"]


def test_a_missing_model_leaves_only_its_own_checks_undecided(examples, detr_file):
    verifier = Verifier(weights=detr_file.parents[1])
    cup, saucer = verifier.verify_count_containment(examples / "coffee.jpg", {"cup": 1, "plate": 1})["checks"]
    assert (cup["verdict"], saucer["verdict"], saucer["reason"]) == ("PASS", "HOLD", "weights_missing")


def test_the_models_command_says_what_is_on_disk(detr_file):
    def statuses(*names):
        shown = CliRunner().invoke(main, ["models", *names, "--weights", str(detr_file.parents[1]), "--json"])
        return [row["status"] for row in json.loads(shown.stdout)]

    assert statuses() == ["ok"] + ["missing"] * (len(CHECKPOINTS) - 1)
    assert statuses("SigLIP", DETR.repo) == ["ok", "missing"]
    assert CliRunner().invoke(main, ["models", "yolo"]).exit_code == 2


class Hub(BaseHTTPRequestHandler):
    """Serves DETR's weights as the hub does, after `delay_s`, and hangs up on all else."""

    def do_HEAD(self):
        self.server.asked.append(self.path)
        if not (self.server.online and DETR.repo in self.path and "/resolve/" in self.path):
            return False
        self.send_response(200)
        self.send_header("X-Repo-Commit", DETR.revision)
        self.send_header("ETag", DETR.sha256["model.safetensors"])
        self.send_header("Content-Length", str(self.server.file.stat().st_size))
        self.end_headers()
        return True

    def do_GET(self):
        if self.do_HEAD():
            self.server.downloading.set()
            if self.server.closed.wait(self.server.delay_s):
                return
            with self.server.file.open("rb") as file:
                shutil.copyfileobj(file, self.wfile)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def hub(tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.file, server.asked = WeightStore.configured().path(DETR), []
        server.online, server.delay_s = True, 0
        server.downloading, server.closed = threading.Event(), threading.Event()
        threading.Thread(target=server.serve_forever, daemon=True).start()
        kept = {key: value for key, value in os.environ.items() if not key.startswith(("HF_", "VSS_WEIGHTS"))}
        own = {"HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}", "HF_HOME": str(tmp_path / "hub")}

        # A job in the background starts with Ctrl-C ignored.
        code = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)"
        command = [sys.executable, "-c", f"{code}; from {main.callback.__module__} import main; main()"]
        server.start = lambda *arguments: subprocess.Popen([*command, *map(str, arguments)], env=kept | own)
        server.vss = lambda *arguments: subprocess.run(
            [*command, *map(str, arguments)], env=kept | own, capture_output=True, text=True
        )
        yield server
        server.closed.set()
        server.shutdown()


def test_only_what_is_needed_is_downloaded_with_its_size_and_outside_the_time_out(hub, examples):
    hub.delay_s = 6
    command = (
        "verify",
        examples / "cat.jpg",
        "--count",
        "cats=1",
        "--only",
        "count_containment",
        "--timeout",
        5,
    )
    first = hub.vss(*command)
    assert first.returncode == 0, first.stdout + first.stderr
    assert "facebook/detr-resnet-50 (167 MB)" in first.stderr
    assert all(DETR.repo in path for path in hub.asked if "/resolve/" in path)
    hub.asked.clear()
    assert (hub.vss(*command).returncode, hub.asked) == (0, [])


def test_with_no_network_a_missing_model_is_a_hold_that_says_what_to_fetch(hub, examples):
    assert hub.vss("models", "--download", "detr").returncode == 0
    hub.online = False
    done = hub.vss("verify", examples / "coffee.jpg", "--count", "saucers=1", "--only", "count_containment")
    assert done.returncode == 3
    assert "vss models --download" in " ".join(done.stdout.split())


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
def test_ctrl_c_does_not_wait_for_a_download(hub, examples):
    hub.delay_s = None
    child = hub.start("verify", examples / "cat.jpg", "--count", "cats=1", "--only", "count_containment")
    try:
        assert hub.downloading.wait(60)
        child.send_signal(signal.SIGINT)
        assert child.wait(9) == 130  # Sooner than the hub client gives up on a silent server.
    finally:
        child.kill()


def test_a_damaged_file_in_a_folder_is_downloaded_again(hub, detr_file):
    detr_file.write_bytes(b"cut short")
    assert hub.vss("models", "--download", "detr", "--weights", detr_file.parents[1]).returncode == 0
    assert hashlib.sha256(detr_file.read_bytes()).hexdigest() == DETR.sha256["model.safetensors"]
