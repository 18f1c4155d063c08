"""True and false claims on clips that are filmed from generated pictures, beside the pictures themselves.

python -m benchmarks.video_claims DATA [--held-out] [--clips N]
"""

import argparse
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np

from benchmarks.datasets import cases, held_out
from benchmarks.filming import HAPPENINGS, filmed, still
from forge_vss_verifier_suite import MemoryStore, Verifier
from forge_vss_verifier_suite.vision import verify_video
from tests.support.clips import write

MOST = 4
"""Video prompts seldom count higher."""


def claims_of(case, rng):
    """A true count, and a thing that is not there. Half of the absent things resemble one that is."""
    label = str(rng.choice([label for label, count in case["counts"].items() if 0 < count <= MOST]))
    return {
        "true count": {label: case["counts"][label]},
        "absent thing": {str(rng.choice(case["absent"])): "1+"},
    }


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("data", type=Path)
    parser.add_argument("--held-out", action="store_true")
    parser.add_argument("--clips", type=int, default=40)
    arguments = parser.parse_args()
    chosen = [
        case
        for case in cases(arguments.data / "counting" / "recent")
        if held_out(case) == arguments.held_out and case.get("absent")
        if any(0 < count <= MOST for count in case["counts"].values())
    ]
    rng, verifier = np.random.default_rng(0), Verifier(receipts=MemoryStore())
    verdicts, frames_checked = defaultdict(Counter), []
    with tempfile.TemporaryDirectory() as folder:
        for index, place in enumerate(rng.permutation(len(chosen))[: arguments.clips]):
            case, happening = chosen[place], list(HAPPENINGS)[index % len(HAPPENINGS)]
            frames = HAPPENINGS[happening](filmed(still(case["path"], 640), 48, rng), rng)
            clip, claims = write(Path(folder, "clip.mp4"), frames, fps=16), claims_of(case, rng)
            counts = claims["true count"] | claims["absent thing"]
            report = verify_video(clip, counts, verifier=verifier, timeout_s=600)
            picture = verifier.verify_count_containment(case["path"], counts, timeout_s=600)
            frames_checked.append(len(report.samples))
            for kind, id in zip(claims, ("count_1", "count_2"), strict=True):
                for medium, checks in (("clip", report.checks), ("picture", picture["checks"])):
                    verdicts[kind, medium][next(c["verdict"] for c in checks if c["id"] == id)] += 1
                seen = [
                    c for s in report.samples for c in s.get("objects", {}).get("checks", ()) if c["id"] == id
                ]
                marks = " ".join(f"{c['verdict'][0]}{c.get('probability', 0):.0%}" for c in seen)
                verdict = next(c["verdict"] for c in report.checks if c["id"] == id)
                print(case["image"], happening, claims[kind], verdict, marks, flush=True)
    for (kind, medium), counted in verdicts.items():
        print(f"{kind:14}{medium:9}", *(f"{counted[v]:3} {v}" for v in ("PASS", "HOLD", "FAIL")))
    print(f"{np.mean(frames_checked):.1f} frames a clip")


if __name__ == "__main__":
    main()
