import pickle

import numpy  # noqa: F401 (loads OpenBLAS)
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from forge_vss_verifier_suite import process


@pytest.mark.parametrize(
    ("groups", "files", "cores"),
    [
        ("0::/", {"cpu.max": "max 100000"}, None),
        ("0::/", {"cpu.max": "150000 100000"}, 2),
        ("0::/", {"cpu.max": "10000 100000"}, 1),
        ("0::/pod/box", {"pod/cpu.max": "300000 100000", "pod/box/cpu.max": "800000 100000"}, 3),
        ("0::/", {}, None),
        (
            "5:cpuset:/\n4:cpu,cpuacct:/docker/unmounted",
            {"cpu,cpuacct/cpu.cfs_quota_us": "400000", "cpu,cpuacct/cpu.cfs_period_us": "100000"},
            4,
        ),
        ("4:cpu:/", {"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100000"}, None),
    ],
)
def test_the_quota_is_the_tightest_of_the_control_groups(tmp_path, groups, files, cores):
    texts = {"proc/self/cgroup": groups} | {f"sys/fs/cgroup/{name}": text for name, text in files.items()}
    for name, text in texts.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{text}\n")
    assert process.cpu_quota(tmp_path) == cores


def test_without_control_groups_there_is_no_quota(tmp_path):
    assert process.cpu_quota(tmp_path) is None


def test_a_quota_limits_the_usable_cores(monkeypatch):
    monkeypatch.setattr(process, "cpu_quota", lambda: 1)
    assert process.usable_cores() == 1


def test_a_copy_makes_its_own_value():
    holder = process.PerProcess(list)
    holder.get().append(1)
    assert (holder.get(), pickle.loads(pickle.dumps(holder)).get()) == ([1], [])


def test_blas_gets_its_threads_back_when_the_last_of_two_overlapping_calls_ends():
    def threads():
        return {each["num_threads"] for each in threadpool_info() if each["internal_api"] == "openblas"}

    with threadpool_limits(2):
        usual = threads()
        first, second = process.one_blas_thread(), process.one_blas_thread()
        first.__enter__()
        second.__enter__()
        first.__exit__(None, None, None)
        during = threads()
        second.__exit__(None, None, None)
        assert (1 in during or not usual, threads()) == (True, usual)
