"""A batch beside a loop of single calls, and its memory: python -m benchmarks.batch FOLDER

The folder's JPEG files are resized to 1024 px. Each measurement is a process of its own. Memory is measured
for `vss batch`, which tunes malloc, and for `verify_batch`, which leaves its host process alone.
"""

import argparse
import multiprocessing
import os
import resource
import statistics
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from itertools import cycle, product
from pathlib import Path

from click.testing import CliRunner
from PIL import Image, ImageOps

from forge_vss_verifier_suite import verify_batch, verify_suite
from forge_vss_verifier_suite.cli.main import main as vss

COUNTS = {"person": "1+"}
DISTINCT = 100
WARM_UP = 8
WAYS = ["command", "library"]


def in_new_process(function, *arguments):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def measure(folder: Path, way: str, settings: dict) -> tuple[float, float]:
    """Pictures a second and processor seconds a picture, both once warm."""
    with tempfile.TemporaryDirectory() as home:
        os.environ["VSS_HOME"] = home
        if way == "loop":
            rows = (verify_suite(path, COUNTS) for path in sorted(folder.iterdir()))
        else:
            rows = verify_batch(folder, COUNTS, out=Path(home, "results.jsonl"), **settings)
        marks = [(time.perf_counter(), time.process_time()) for row in rows if row["verdict"] != "ERROR"]
    if len(marks) != len(list(folder.iterdir())):
        raise SystemExit("Some pictures gave ERROR, so the figures would mean nothing.")
    wall, processor = (end - start for start, end in zip(marks[WARM_UP], marks[-1], strict=True))
    done = len(marks) - 1 - WARM_UP
    return done / wall, processor / done


def peak_megabytes(folder: Path, way: str, settings: dict) -> float:
    if way == "library":
        measure(folder, "batch", settings)
    else:
        with tempfile.TemporaryDirectory() as home:
            os.environ["VSS_HOME"] = home
            options = [f"--count={label}={count}" for label, count in COUNTS.items()]
            options += [f"--{name}={value}" for name, value in settings.items()]
            ran = CliRunner().invoke(vss, ["batch", str(folder), f"--out={home}/results.jsonl", *options])
        if ran.exit_code in (2, 4):
            raise SystemExit(ran.output)
    return (
        resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
    )


def folder_of(count: int, pictures: list[Path], root: Path) -> Path:
    folder = Path(tempfile.mkdtemp(dir=root))
    for index, picture in zip(range(count), cycle(pictures), strict=False):
        (folder / f"{index:05}.jpg").symlink_to(picture)
    return folder


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--pictures", type=int, default=60, help="for throughput")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--memory", type=int, nargs="*", default=[200, 2000], help="batch sizes")
    parser.add_argument("--workers", type=int)
    parser.add_argument("--ways", nargs="+", choices=WAYS, default=WAYS, help="for memory")
    options = parser.parse_args()
    settings = {"workers": options.workers} if options.workers else {}
    with tempfile.TemporaryDirectory() as name:
        root, pictures = Path(name), []
        for index, source in enumerate(
            sorted(options.folder.rglob("*.jpg"))[: min(DISTINCT, max([options.pictures, *options.memory]))]
        ):
            pictures.append(root / f"{index}.jpg")
            ImageOps.contain(Image.open(source).convert("RGB"), (1024, 1024)).save(pictures[-1], quality=92)

        folder, rates = folder_of(options.pictures, pictures, root), {"loop": [], "batch": []}
        for way in [*rates] * options.repeats:
            rate, processor_s = in_new_process(measure, folder, way, settings)
            rates[way].append(rate)
            print(f"{way}: {rate:.2f} pictures/s, {1000 * processor_s:.0f} ms of processor each", flush=True)
        if options.repeats:
            print(
                f"batch / loop: {statistics.median(rates['batch']) / statistics.median(rates['loop']):.2f}x"
            )
        for way, count in product(options.ways, options.memory):
            peak = in_new_process(peak_megabytes, folder_of(count, pictures, root), way, settings)
            print(f"{way}: peak memory for {count:,} pictures: {peak:.0f} MB", flush=True)


if __name__ == "__main__":
    main()
