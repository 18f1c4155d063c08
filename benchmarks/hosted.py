"""What the hosted backend costs beyond the model's own time, and how many calls the hybrid backend saves.

    python -m benchmarks.hosted DATA [--only overhead|savings]

DATA/counting holds labelled folders. The model is a stand-in on loopback, so nothing is spent.
"""

import argparse
import math
import os
import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from PIL import Image

from forge_vss_verifier_suite import Claims, Verifier
from forge_vss_verifier_suite.judge.seam import judge_frames
from forge_vss_verifier_suite.media.image import load_image
from forge_vss_verifier_suite.observe.perspective.structure import structure
from forge_vss_verifier_suite.observe.scene import Scene
from tests.support.hosted import hosted, scattered
from tests.support.model_server import ModelServer, reply, sees

from .datasets import cases, held_out, share

MODEL_S = 0.5
REPEATS = 15
EXAMPLE = Path(__file__).parents[1] / "examples" / "astronaut.jpg"


def overhead(server: ModelServer, scratch: Path) -> None:
    photo = scratch / "photo.jpg"
    Image.open(EXAMPLE).resize((1024, 1024)).save(photo, quality=90)
    answers = sees(scattered("bird", 5))
    server.play(lambda request: reply(answers(request), delay_s=MODEL_S))

    print(f"Median ms beyond the model's {MODEL_S * 1000:.0f}, warm, with the stand-in's own work included")
    print(f"{'':<34}{'wall':>6}{'CPU':>6}{'calls':>7}")
    for model in ("compatible:m", "anthropic:m"):
        verifier = Verifier(backend="hosted", ladder=model)
        calls = {
            "judge_frames": lambda m=model: judge_frames([photo.read_bytes()], model=m),
            "counting": lambda v=verifier: v.verify_count_containment(photo, {"birds": 5}),
            "whole suite": lambda v=verifier: v.verify_suite(photo, {"birds": 5}),
        }
        for name, call in calls.items():
            call()
            server.requests.clear()
            wall, cpu = median_ms(call)
            wall -= 1000 * MODEL_S
            sent = len(server.requests) / REPEATS
            print(f"{name + ', ' + model.partition(':')[0]:<34}{wall:>6.0f}{cpu:>6.0f}{sent:>7.1f}")
    scene = Scene(load_image(photo), verifier.sources, math.inf)
    wall, cpu = median_ms(lambda: structure(scene))
    print(f"{'line geometry, within the suite':<34}{wall:>6.0f}{cpu:>6.0f}")


def median_ms(call: Callable[[], object]) -> tuple[float, float]:
    """Wall time and CPU time."""
    walls, cpus = [], []
    for _ in range(REPEATS):
        wall, cpu = time.perf_counter(), time.process_time()
        call()
        walls.append(time.perf_counter() - wall)
        cpus.append(time.process_time() - cpu)
    return 1000 * statistics.median(walls), 1000 * statistics.median(cpus)


def savings(server: ModelServer, data: Path) -> None:
    """The hosted backend sends one request for each call, so a call that sends none has saved one."""
    server.play(sees())
    verifier = hosted(backend="hybrid")
    print("Counting calls that hybrid settles with no request: held-out pictures, one claim a call")
    totals = [0, 0]
    for listing in sorted((data / "counting").glob("*/cases.jsonl")):
        saved = asked = 0
        for case in filter(held_out, cases(listing.parent)):
            for claims in claims_of(case):
                server.requests.clear()
                verifier.verify(case["path"], claims, verifiers=["count_containment"], timeout_s=600)
                saved, asked = saved + (not server.requests), asked + 1
        totals = [totals[0] + saved, totals[1] + asked]
        print(f"{listing.parent.name:<16}{share(saved, asked):>18} of {asked}")
    print(f"{'all':<16}{share(*totals):>18} of {totals[1]}")


def claims_of(case: dict) -> list[Claims]:
    """Each labelled count as it is, and each labelled relation."""
    counts = [Claims.from_arguments({label: count}) for label, count in case["counts"].items()]
    return counts + [
        Claims.from_arguments(None, {r["subject"]: f"{r['relation']} {r['target']}"})
        for r in case.get("relations", ())
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", choices=["overhead", "savings"])
    arguments = parser.parse_args()
    with ModelServer() as server, tempfile.TemporaryDirectory() as scratch:
        os.environ.update(server.environment("anthropic"), VSS_HOME=scratch, VSS_CASSETTES="")
        if arguments.only != "savings":
            overhead(server, Path(scratch))
        if arguments.only != "overhead":
            savings(server, arguments.data)


if __name__ == "__main__":
    main()
