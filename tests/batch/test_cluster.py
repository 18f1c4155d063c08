import os
import shutil
import subprocess
import sys

import distributed
import pytest

from forge_vss_verifier_suite import MemoryStore, verify_batch
from forge_vss_verifier_suite.audit.chain import verify_chain
from tests.support.pictures import SquareDetector, counted, lines_of, squares, vss

PICTURES = 60
LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")


def verifiers_built():
    from forge_vss_verifier_suite.batch.cluster import _worker_verifier

    return _worker_verifier.cache_info().misses


def essence(row):
    """A row without what differs between any two runs."""
    if isinstance(row, list):
        return list(map(essence, row))
    if isinstance(row, dict):
        return {
            key: essence(value) for key, value in row.items() if key not in ("latency_ms", "audit_receipt_id")
        }
    return row


@pytest.fixture
def cluster(tmp_path):
    """A real scheduler, and two worker processes that share no working folder or receipts with the driver."""
    environment = os.environ | {
        "VSS_HOME": str(tmp_path / "workers"),
        "PYTHONPATH": os.pathsep.join(sys.path),
    }
    with distributed.LocalCluster(
        n_workers=0, host="127.0.0.1", protocol="tcp", dashboard_address="127.0.0.1:0"
    ) as made:
        command = [sys.executable, "-m", "distributed.cli.dask_worker", made.scheduler_address, *LOOPBACK]
        command += ["--no-nanny", "--nthreads", "1"]
        workers = [subprocess.Popen(command, env=environment, stderr=subprocess.DEVNULL) for _ in range(2)]
        try:
            with distributed.Client(made, set_as_default=False) as client:
                client.wait_for_workers(2, timeout=120)
                yield client, workers
        finally:
            for worker in workers:
                worker.kill()
                worker.wait()


def test_a_worker_killed_in_mid_run_loses_and_doubles_no_row(cluster, tmp_path, monkeypatch, examples):
    client, workers = cluster
    monkeypatch.chdir(tmp_path)
    for index in range(PICTURES):
        squares(tmp_path / "in" / f"{index}.png", index % 3, shade=index)
    (tmp_path / "in/bad.png").write_text("not a picture")
    shutil.copy(examples / "clip.mp4", tmp_path / "in")
    store, out = MemoryStore(), tmp_path / "out.jsonl"
    options = {"verifiers": ["count_containment"], "detector": SquareDetector(), "receipts": store}

    rows = verify_batch("in", {"dog": 1}, out=out, scheduler=client.scheduler.address, **options)
    for index, _ in enumerate(rows):
        if index == 15:
            workers[0].kill()

    alone = counted("in", {"dog": 1})
    assert len(lines_of(out)) == PICTURES + 2
    assert {row["batch"]["name"]: essence(row) for row in lines_of(out)} == essence(alone)
    assert {row["audit_receipt_id"] for row in lines_of(out)} == {receipt["id"] for receipt in store}
    assert verify_chain(store.links()).valid
    assert not (tmp_path / "workers").exists()
    assert list(client.run(verifiers_built).values()) == [1]

    (tmp_path / "m.csv").write_text(f"image,counts\n{examples / 'cat.jpg'},cat=3\n")
    real = vss("batch", "m.csv", "--out", "real.jsonl", "--scheduler", client.scheduler.address)
    assert (real.exit_code, lines_of(tmp_path / "real.jsonl")[0]["aggregated_hard_count"]) == (1, 1)
