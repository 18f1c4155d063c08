"""Time each kind of call beside stock transformers, in one run, on 1024 px pictures. Needs an idle machine.

    python -m benchmarks.speed DATA [--baseline-python ENV/bin/python]

The baseline's Python needs the `transformers` extra. Each row runs in a process of its own, whose peak
memory is reported. The weights have to be on disk. No label's embedding is kept from an earlier row or run.
"""

import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import click
from PIL import Image

from .datasets import Case, cases, held_out

SIDE, COLD_RUNS, BASELINE_PICTURES = 1024, 3, 10
AVX2 = {"ONEDNN_MAX_CPU_ISA": "AVX2", "ATEN_CPU_CAPABILITY": "avx2", "MKL_ENABLE_INSTRUCTIONS": "AVX2"}

Job = dict[str, Any]


class Figures(NamedTuple):
    median_s: float
    mean_s: float
    cpu_s: float
    """The median, of all threads together."""
    peak_mb: float


def warm_call(work: str) -> Callable[[Job], object]:
    if work.startswith("stock"):
        from .baseline import StockDetr, StockOwlVit

        if work == "stock owlvit":
            owlvit = StockOwlVit()
            return lambda job: owlvit.count(Image.open(job["path"]).convert("RGB"), *job["counts"])
        detr = StockDetr()
        return lambda job: detr.count(Image.open(job["path"]).convert("RGB"))
    from forge_vss_verifier_suite import Verifier

    verifier = Verifier()

    def call(job: Job) -> None:
        if work == "count":
            parts = [verifier.verify_count_containment(job["path"], job["counts"])]
        elif work == "suite":
            parts = verifier.verify_suite(job["path"], job["counts"])["verifier_results"].values()
        else:
            parts = verifier.verify(job["path"], prompt=job["prompt"])["verifier_results"].values()
        if broken := [part["message"] for part in parts if part["status"] != "ok"]:
            raise SystemExit(broken[0])

    return call


def time_warm() -> None:
    """The child's side: the work and its jobs on standard input. The first two jobs only warm it up."""
    work, jobs = json.load(sys.stdin)
    call, times = warm_call(work), []
    for job in jobs:
        started, spent = time.perf_counter(), time.process_time()
        call(job)
        times.append((time.perf_counter() - started, time.process_time() - spent))
    print(json.dumps(times[2:]))


def compile_all() -> None:
    from forge_vss_verifier_suite.models import detr, dinov2, owlvit, shadows, siglip
    from forge_vss_verifier_suite.models.networks import Network, Networks

    for module in (detr, dinov2, owlvit, shadows, siglip):
        for network in vars(module).values():
            if isinstance(network, Network):
                Networks().load(network)
    print(Networks().arithmetic)


def process(command: Sequence[object], sent: str = "", env: Mapping[str, str] = {}) -> tuple[Figures, str]:
    started = time.perf_counter()
    with (
        tempfile.TemporaryFile("w+") as errors,
        subprocess.Popen(
            list(map(str, command)),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=errors,
            env=os.environ | env,
            text=True,
        ) as child,
    ):
        child.stdin.write(sent)
        child.stdin.close()
        output = child.stdout.read()
        _, status, usage = os.wait4(child.pid, 0)
        if os.waitstatus_to_exitcode(status) not in (0, 1, 3) or not output:
            errors.seek(0)
            raise click.ClickException(f"{command} did not run:\n{errors.read()}")
    seconds, megabytes = (
        time.perf_counter() - started,
        usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10),
    )
    return Figures(seconds, seconds, usage.ru_utime + usage.ru_stime, megabytes), output


def summary(times: Iterable[Sequence[float]], peak_mb: float) -> Figures:
    seconds, spent = zip(*times, strict=True)
    return Figures(statistics.median(seconds), statistics.mean(seconds), statistics.median(spent), peak_mb)


def calling(function: Callable[[], None], python: str = sys.executable) -> list[str]:
    return [python, "-c", f"import benchmarks.speed as speed; speed.{function.__name__}()"]


def warm(work: str, jobs: list[Job], python: str = sys.executable, env: Mapping[str, str] = {}) -> Figures:
    shutil.rmtree(Path(os.environ["VSS_CACHE"], "texts"), ignore_errors=True)
    whole, output = process(calling(time_warm, python), json.dumps([work, jobs]), env)
    return summary(json.loads(output), whole.peak_mb)


def cold(*command: object) -> Figures:
    runs = [process(command)[0] for _ in range(1 + COLD_RUNS)][1:]
    return summary([(run.median_s, run.cpu_s) for run in runs], max(run.peak_mb for run in runs))


def row(name: str, figures: Figures, baseline: Figures | None = None) -> Figures:
    ratio = f"{baseline.median_s / figures.median_s:.1f}" if baseline else ""
    times = " | ".join(f"{seconds:.2f}" for seconds in figures[:3])
    print(f"| {name} | {times} | {ratio} | {figures.peak_mb:,.0f} |", flush=True)
    return figures


def sample(found: Iterable[Case], count: int, folder: Path) -> list[Job]:
    """Evenly spaced cases, and two more for warming up, as PNG files of one size."""
    found, jobs = [case for case in found if not held_out(case)], []
    for case in found[:: max(len(found) // (count + 2), 1)][: count + 2]:
        image, path = Image.open(case["path"]).convert("RGB"), folder / f"{len(list(folder.iterdir()))}.png"
        image.resize([round(side * SIDE / max(image.size)) for side in image.size]).save(path)
        jobs.append({"path": str(path), "counts": case.get("counts"), "prompt": case.get("prompt")})
    return jobs


def with_one_count(folder: Path, *, of_coco: bool) -> Iterable[Case]:
    from forge_vss_verifier_suite.domain.labels import Label
    from forge_vss_verifier_suite.domain.vocabulary import COCO_CLASSES

    for case in cases(folder):
        for label, count in case.get("counts", {}).items():
            if isinstance(count, int) and (Label.from_text(label).noun in COCO_CLASSES) == of_coco:
                yield case | {"counts": {label: count}}
                break


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--baseline-python", default=sys.executable)
@click.option("--pictures", default=24)
def main(data: Path, baseline_python: str, pictures: int) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        os.environ |= {"VSS_HOME": scratch, "VSS_CACHE": f"{scratch}/cache", "HF_HUB_OFFLINE": "1"}
        coco, other, prompts = (
            sample(found, pictures, Path(scratch))
            for found in (
                with_one_count(data / "counting/generated", of_coco=True),
                with_one_count(data / "counting/recent", of_coco=False),
                cases(data / "gate/galleries"),
            )
        )
        few = 2 + BASELINE_PICTURES  # A baseline's time depends on no more than the picture's shape.
        compiling, arithmetic = process(calling(compile_all))
        print(f"{pictures} pictures a row, in {arithmetic}")
        print("| Work | Median s | Mean s | CPU s | Times as fast | Peak MB |\n|---|---|---|---|---|---|")
        stock = row("Stock DETR", warm("stock detr", coco[:few], baseline_python))
        row("Counting a COCO label", warm("count", coco), stock)
        row("All three verifiers", warm("suite", coco), stock)
        stock = row("Stock DETR, on the prompts' pictures", warm("stock detr", prompts, baseline_python))
        row("A real prompt, all three verifiers", warm("prompt", prompts), stock)
        stock = row("Stock OWL-ViT", warm("stock owlvit", other[:few], baseline_python))
        row("Counting another label", warm("count", other), stock)

        stock = row("Stock DETR, held to AVX2", warm("stock detr", coco[:few], baseline_python, AVX2))
        process(calling(compile_all), env=AVX2)
        row("Counting a COCO label, held to AVX2", warm("count", coco, env=AVX2), stock)

        vss, job = Path(sys.executable).with_name("vss"), coco[0]
        claims = [f"--count={label}={count}" for label, count in job["counts"].items()]
        stock = row(
            "Stock DETR, whole process", cold(baseline_python, "-m", "benchmarks.baseline", job["path"])
        )
        row("`vss verify`, whole process", cold(vss, "verify", job["path"], *claims), stock)
        # In a process of its own, since a child's peak memory starts from its parent's.
        enlarge = "import sys, PIL.Image as i; i.open(sys.argv[1]).resize((8660, 5774)).save(sys.argv[2])"
        subprocess.run(
            [sys.executable, "-c", enlarge, job["path"], large := f"{scratch}/large.jpg"], check=True
        )
        row("The same, on a 50-megapixel JPEG", cold(vss, "verify", large, *claims))
        job = prompts[0]
        row("The same, with a real prompt", cold(vss, "verify", job["path"], "--prompt", job["prompt"]))
        row("`vss --help`", cold(vss, "--help"))
        row("`import`", cold(sys.executable, "-c", "import forge_vss_verifier_suite as v; print(v)"))
        row("Compiling every network, once for a processor", compiling)


if __name__ == "__main__":
    main()
