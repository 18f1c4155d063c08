"""Time each way in beside stock transformers DETR, in one run, on 1024 px pictures. Needs an idle machine.

    python -m benchmarks.speed DATA/counting/generated --baseline-python ENV/bin/python

The baseline's Python needs the `transformers` extra. Each row runs in a process of its own, whose peak
memory is reported. The weights have to be on disk.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import click
from PIL import Image

from .datasets import cases

PICTURES, COLD_RUNS = 24, 5


def warm_call(work: str, precision: str) -> Callable[[str, dict[str, int]], object]:
    if work == "baseline":
        from .baseline import StockDetr

        stock = StockDetr()
        return lambda path, counts: stock.count(Image.open(path).convert("RGB"))
    from forge_vss_verifier_suite import Verifier

    verifier = Verifier(precision=precision)
    return {
        "count": verifier.verify_count_containment,
        "suite": verifier.verify_suite,
        "witness": lambda path, counts: verifier.verify_suite(
            path, counts, {next(iter(counts)): "inside_box"}
        ),
    }[work]


def time_warm(work: str, precision: str, folder: str) -> None:
    call, jobs = warm_call(work, precision), json.loads(Path(folder, "jobs.json").read_bytes())
    seconds = []
    for path, counts in [*jobs[:2], *jobs]:
        started = time.perf_counter()
        call(path, counts)
        seconds.append(time.perf_counter() - started)
    print(statistics.median(seconds[2:]))


def process(command: Sequence[str | Path]) -> tuple[float, float, str]:
    """Seconds, peak megabytes and standard output."""
    started = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as child:
        output = child.stdout.read()
        _, status, usage = os.wait4(child.pid, 0)
    if os.waitstatus_to_exitcode(status) not in (0, 1, 3) or not output:
        raise click.ClickException(f"{command} did not run")
    return (
        time.perf_counter() - started,
        usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10),
        output,
    )


def cold(command: Sequence[str | Path]) -> tuple[float, float]:
    runs = [process(command) for _ in range(1 + COLD_RUNS)][1:]
    return statistics.median(run[0] for run in runs), max(run[1] for run in runs)


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--baseline-python", default=sys.executable)
def main(folder: Path, baseline_python: str) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        os.environ |= {"VSS_HOME": scratch, "HF_HUB_OFFLINE": "1"}
        labelled, jobs = [case for case in cases(folder) if case["counts"]], []
        for case in labelled[:: max(len(labelled) // PICTURES, 1)][:PICTURES]:
            image, path = Image.open(case["path"]).convert("RGB"), f"{scratch}/{len(jobs)}.png"
            image.resize([round(side * 1024 / max(image.size)) for side in image.size]).save(path)
            jobs.append((path, case["counts"]))
        Path(scratch, "jobs.json").write_text(json.dumps(jobs))
        # In a process of its own, since a child's peak memory starts from its parent's.
        enlarge = "import sys, PIL.Image as i; i.open(sys.argv[1]).resize((8660, 5774)).save(sys.argv[2])"
        subprocess.run(
            [sys.executable, "-c", enlarge, jobs[0][0], large := f"{scratch}/large.jpg"], check=True
        )

        def warm(python: str, work: str, precision: str = "auto") -> tuple[float, float]:
            code = "import sys, benchmarks.speed as s; s.time_warm(*sys.argv[1:])"
            _, megabytes, output = process([python, "-c", code, work, precision, scratch])
            return float(output), megabytes

        def row(name: str, figures: tuple[float, float], baseline: float | None) -> float:
            ratio = f"{baseline / figures[0]:.1f}x" if baseline else ""
            print(f"| {name} | {figures[0]:.3f} | {ratio} | {figures[1]:.0f} |", flush=True)
            return figures[0]

        print("| Work | Median s | Times as fast | Peak MB |\n|---|---|---|---|")
        stock = row("Stock DETR, warm", warm(baseline_python, "baseline"), None)
        names = {"count": "Counting", "suite": "All three verifiers", "witness": "The same with the witness"}
        for precision in ("auto", "f32"):
            for work, name in names.items():
                row(f"{name}, warm, {precision}", warm(sys.executable, work, precision), stock)
        stock = row(
            "Stock DETR, whole process",
            cold([baseline_python, "-m", "benchmarks.baseline", jobs[0][0]]),
            None,
        )
        vss = Path(sys.executable).with_name("vss")
        claims = [f"--count={label}={count}" for label, count in jobs[0][1].items()]
        row("`vss verify`, whole process", cold([vss, "verify", jobs[0][0], *claims]), stock)
        row("The same, 50 megapixels", cold([vss, "verify", large, *claims]), None)
        row("`vss --help`", cold([vss, "--help"]), None)
        row("`import`", cold([sys.executable, "-c", "import forge_vss_verifier_suite as v; print(v)"]), None)


if __name__ == "__main__":
    main()
