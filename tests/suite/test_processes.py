"""Threads, forks, fresh processes, and what they may load or contact."""

import multiprocessing
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from forge_vss_verifier_suite import Verifier, verify_suite


def python(code, *arguments):
    done = subprocess.run([sys.executable, "-c", code, *map(str, arguments)], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def essence(result):
    return {name: (part["checks"], part["observations"]) for name, part in result["verifier_results"].items()}


@pytest.mark.parametrize("concurrency", [1, 2])
def test_threads_get_the_answers_of_single_calls(examples, concurrency):
    verifier = Verifier(concurrency=concurrency)
    paths = [examples / "coffee.jpg", examples / "cat.jpg"]

    def verify(path):
        return essence(verifier.verify_suite(path, {"cup": 1, "cat": 1}))

    alone = [verify(path) for path in paths]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(verify, paths * 3)) == alone * 3
    assert verifier.calls == 8


@pytest.mark.parametrize("method", sorted({"fork", "spawn"} & set(multiprocessing.get_all_start_methods())))
def test_workers_verify_after_the_parent_has(examples, method):
    call = (examples / "coffee.jpg", {"cup": 1})
    expected = essence(verify_suite(*call))
    with multiprocessing.get_context(method).Pool(2) as pool:
        results = pool.starmap_async(verify_suite, [call] * 2).get(240)
    assert [essence(result) for result in results] == [expected] * 2


def test_importing_and_help_load_no_runtime():
    code = """
import sys
from forge_vss_verifier_suite import verify_suite
from forge_vss_verifier_suite.cli.main import main
main(["--help"], standalone_mode=False)
print({"openvino", "cv2", "numpy", "torch", "openai", "anthropic", "av", "pydantic"} & set(sys.modules))
"""
    assert python(code).splitlines()[-1] == "set()"


def test_the_local_backend_contacts_nothing_even_with_a_key(examples, verifier, monkeypatch):
    verifier.verify_suite(examples / "cat.jpg", {"cat": 1, "lamp": 0})  # Puts the weights on disk.
    monkeypatch.setenv("MULEROUTER_API_KEY", "unused")
    monkeypatch.delenv("CI", raising=False)  # Telemetry is quiet under CI of its own accord.
    code = """
import sys
attempts = []
def refuse(event, arguments):
    if event.startswith(("socket.connect", "socket.get", "socket.send", "os.fork", "urllib.")):
        attempts.append(event)
        raise OSError(event)
sys.addaudithook(refuse)
from forge_vss_verifier_suite import verify_suite
result = verify_suite(sys.argv[1], {"cat": 1, "lamp": 0})
loaded = [name for name in ("openvino_telemetry", "torch", "openai") if sys.modules.get(name)]
print(result["overall_verdict"], attempts, loaded)
"""
    assert python(code, examples / "cat.jpg").strip() == "PASS [] []"


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_forked_child_can_use_a_concurrent_verifier_and_exit(examples):
    code = """
import os, signal, sys
from forge_vss_verifier_suite import Verifier
verifier = Verifier(concurrency=2)
verifier.verify_count_containment(sys.argv[1], {"cat": 1})
if os.fork():
    sys.exit(os.waitstatus_to_exitcode(os.wait()[1]))
signal.alarm(120)
print(verifier.verify_count_containment(sys.argv[1], {"cat": 1})["verdict"])
"""
    assert python(code, examples / "cat.jpg").strip() == "PASS"


def test_a_process_exits_cleanly_after_a_time_out(examples):
    code = """
import sys
from forge_vss_verifier_suite import Claims, Verifier
claims = Claims.from_arguments({"lamp": 1, "cat": 1})
print(Verifier().verify(sys.argv[1], claims, timeout_s=0.001)["format_version"])
"""
    assert python(code, examples / "cat.jpg").strip() == "1"
