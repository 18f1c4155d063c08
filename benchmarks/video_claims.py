"""True and false claims on real clips, and on clips filmed from generated pictures, beside those pictures.

python -m benchmarks.video_claims DATA [--held-out] [--clips N]
"""

import argparse
import tempfile
from collections import Counter, defaultdict
from itertools import chain
from pathlib import Path

import numpy as np

from benchmarks.datasets import cases, held_out
from benchmarks.filming import GENERATED_CLIP, HAPPENINGS, filmed, still
from forge_vss_verifier_suite import MemoryStore, Verifier
from forge_vss_verifier_suite.vision import verify_video
from tests.support.clips import write

MOST = 4
"""Video prompts seldom count higher."""
REAL = {
    GENERATED_CLIP: ({"foxes": 1}, ("horse", "person")),
    "formats/video/bigbuckbunny.mp4": ({"rabbits": 1}, ("car", "bird")),
    "formats/video/big_buck_bunny_432_433.webm": ({"rabbits": 1}, ("dog", "umbrella")),
    "formats/video/fire2.mp4": ({"dogs": 1}, ("giraffe", "guitar")),
}
"""What each clip shows, and two things that it does not. Model-labelled. The dog comes into view halfway."""


def claims_of(case, rng):
    """A true count, and a thing that is not there. Half of the absent things resemble one that is."""
    label = str(rng.choice([label for label, count in case["counts"].items() if 0 < count <= MOST]))
    return {label: case["counts"][label]}, [str(rng.choice(case["absent"]))]


def filmed_clips(data, folder, count, held):
    chosen = [
        case
        for case in cases(data / "counting" / "recent")
        if held_out(case) == held and case.get("absent")
        if any(0 < count <= MOST for count in case["counts"].values())
    ]
    rng = np.random.default_rng(0)
    for index, place in enumerate(rng.permutation(len(chosen))[:count]):
        case, happening = chosen[place], list(HAPPENINGS)[index % len(HAPPENINGS)]
        frames = HAPPENINGS[happening](filmed(still(case["path"], 640), 48, rng), rng)
        yield write(folder / f"{index}-{happening}.mp4", frames, fps=16), case["path"], *claims_of(case, rng)


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("data", type=Path)
    parser.add_argument("--held-out", action="store_true", help="Totals alone, and no real clips.")
    parser.add_argument("--clips", type=int, default=24)
    arguments = parser.parse_args()
    verifier, verdicts, frames_checked = Verifier(receipts=MemoryStore()), defaultdict(Counter), []
    real = [] if arguments.held_out else [(arguments.data / name, None, *REAL[name]) for name in REAL]
    with tempfile.TemporaryDirectory() as folder:
        made = filmed_clips(arguments.data, Path(folder), arguments.clips, arguments.held_out)
        for clip, picture, true, absent in chain(real, made):
            counts = true | dict.fromkeys(absent, "1+")
            report = verify_video(clip, counts, verifier=verifier, timeout_s=600)
            frames_checked.append(len(report.samples))
            results = {"filmed clip" if picture else "real clip": report.checks}
            if picture:
                results["its picture"] = verifier.verify_count_containment(picture, counts, timeout_s=600)[
                    "checks"
                ]
            for medium, checks in results.items():
                for check in checks:
                    kind = "true count" if check["entity"] in true else "absent thing"
                    verdicts[medium, kind][check["verdict"]] += 1
            for check in () if arguments.held_out else report.checks:
                entity = check["entity"]
                print(
                    clip.name, entity, counts[entity], check["verdict"], *by_frame(report, check), flush=True
                )
    for (medium, kind), counted in verdicts.items():
        print(f"{medium:13}{kind:14}", *(f"{counted[v]:3} {v}" for v in ("PASS", "HOLD", "FAIL")))
    print(f"{np.mean(frames_checked):.1f} frames a clip")


def by_frame(report, whole):
    checks = (check for sample in report.samples for check in sample.get("objects", {}).get("checks", ()))
    return [f"{c['verdict'][0]}{c.get('probability', 0):.0%}" for c in checks if c["id"] == whole["id"]]


if __name__ == "__main__":
    main()
