"""`vss serve` under 32 clients, beside a batch: python -m benchmarks.server FOLDER

The folder's JPEG files are resized to 1024 px. The clients run on the same machine. Needs Linux.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle, islice
from pathlib import Path

import requests
from PIL import Image, ImageOps

from forge_vss_verifier_suite import SQLiteStore, verify_batch

from .batch import COUNTS, folder_of, in_new_process

CLIENTS = 32
DISTINCT = 32
VSS = (sys.executable, "-c", "from forge_vss_verifier_suite.cli.main import main; main()")


def batch_figures(folder: Path) -> tuple[float, float]:
    """Pictures a second and processor seconds a picture, after one pass to load the models."""
    marks = [(time.perf_counter(), time.process_time()) for _ in verify_batch(folder, COUNTS)][DISTINCT - 1 :]
    wall, processor = (end - start for start, end in zip(marks[0], marks[-1], strict=True))
    return (len(marks) - 1) / wall, processor / (len(marks) - 1)


def load(url: str, pictures: list[Path], count: int) -> list[dict]:
    def verify(picture: Path) -> dict:
        fields = {"count_assertions": json.dumps(COUNTS)}
        answer = requests.post(f"{url}/v1/verify", fields, files={"image": picture.read_bytes()})
        answer.raise_for_status()
        return answer.json()

    with ThreadPoolExecutor(CLIENTS) as pool:
        return list(pool.map(verify, islice(cycle(pictures), count)))


def metric(url: str, name: str) -> float:
    lines = requests.get(f"{url}/metrics").text.splitlines()
    return next(float(line.split()[1]) for line in lines if line.startswith(f"{name} "))


def serve(pictures: list[Path], count: int, rounds: int) -> float:
    """Print each round's figures, and return the pictures a second of all rounds together."""
    with subprocess.Popen([*VSS, "serve", "--port", "0"], stdout=subprocess.PIPE, text=True) as server:
        try:
            url, seconds = server.stdout.readline().split()[-1], []
            results = load(url, pictures, DISTINCT)
            for _ in range(rounds):
                processor_s, started = metric(url, "process_cpu_seconds_total"), time.perf_counter()
                results += load(url, pictures, count)
                seconds.append(time.perf_counter() - started)
                processor_s = metric(url, "process_cpu_seconds_total") - processor_s
                print(
                    f"server: {count / seconds[-1]:.2f} pictures/s, {1000 * processor_s / count:.0f} ms of "
                    f"processor each, {metric(url, 'process_resident_memory_bytes') / 1e6:.0f} MB "
                    f"after {len(results):,} requests",
                    flush=True,
                )
        finally:
            server.terminate()
    stored = Counter(receipt["id"] for receipt in SQLiteStore())
    lost = sum(stored[result["audit_receipt_id"]] != 1 for result in results)
    late = sum('"reason": "timeout"' in json.dumps(result) for result in results)
    print(
        f"{len(results):,} answers: {lost} receipts lost, {late} time-outs; exit status {server.returncode}"
    )
    return count * rounds / sum(seconds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--pictures", type=int, default=64, help="in the batch, and in each round")
    parser.add_argument("--rounds", type=int, default=2, help="of the server, to see whether memory grows")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        os.environ["VSS_HOME"], pictures = name, []
        for index, source in enumerate(sorted(options.folder.rglob("*.jpg"))[:DISTINCT]):
            pictures.append(Path(name, f"{index}.jpg"))
            ImageOps.contain(Image.open(source).convert("RGB"), (1024, 1024)).save(pictures[-1], quality=92)
        folder = folder_of(DISTINCT + options.pictures, pictures, Path(name))
        rate, processor_s = in_new_process(batch_figures, folder)
        print(f"batch: {rate:.2f} pictures/s, {1000 * processor_s:.0f} ms of processor each", flush=True)
        print(f"server / batch: {serve(pictures, options.pictures, options.rounds) / rate:.2f}x")


if __name__ == "__main__":
    main()
