"""The whole suite on real prompts and their pictures: python -m benchmarks.gate DATA [--held-out] [--errors]

`DATA/gate/galleries` and `DATA/gate/tifa` say of each picture whether it is `faithful` to its prompt.
"""

import argparse
import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from benchmarks.datasets import Case, auroc, cases, held_out, share
from forge_vss_verifier_suite import MemoryStore, Verifier

FOLDERS = ("galleries", "tifa")
SCORES = {"score": "Our score", "tifa_mplug": "TIFA with mPLUG", "clipscore": "CLIPScore"}
TIMEOUT_S = 600
"""So that a busy machine changes no verdict."""
RESAMPLES = 2000
SHORT_PROMPT_WORDS = 25


def auroc_with_interval(rows: Sequence[Case], key: str) -> str:
    """The 95% interval resamples prompts, since the pictures of one prompt are not independent."""
    scores, faithful = (np.array([row[name] for row in rows]) for name in (key, "faithful"))
    if faithful.all() or not faithful.any():
        return "needs both kinds of picture"
    _, prompts = np.unique([row["prompt"] for row in rows], return_inverse=True)
    groups = [np.flatnonzero(prompts == prompt) for prompt in range(prompts.max() + 1)]
    draws = np.random.default_rng(0).integers(len(groups), size=(RESAMPLES, len(groups)))
    samples = (np.concatenate([groups[i] for i in draw]) for draw in draws)
    split = ((scores[s][faithful[s]], scores[s][~faithful[s]]) for s in samples)
    values = [auroc(good, bad) for good, bad in split if len(good) and len(bad)]
    low, high = np.percentile(values, [2.5, 97.5])
    return f"{100 * auroc(scores[faithful], scores[~faithful]):.0f} ({100 * low:.0f}-{100 * high:.0f})"


def report(title: str, rows: Sequence[Case]) -> None:
    print(title)
    for faithful, name in ((True, "faithful"), (False, "unfaithful")):
        verdicts = [row["verdict"] for row in rows if row["faithful"] is faithful]
        shown = [v for v in ("PASS", "HOLD", "FAIL", "ERROR") if v != "ERROR" or v in verdicts]
        shares = ", ".join(f"{v} {share(verdicts.count(v), len(verdicts))}" for v in shown)
        print(f"  {len(verdicts)} {name}: {shares}")
    for key, name in SCORES.items():
        if rows and all(key in row for row in rows):
            print(f"  AUROC, {name}: {auroc_with_interval(rows, key)}")


def verified(verifier: Verifier, case: Case) -> Case:
    result = verifier.verify(case["path"], prompt=case["prompt"], timeout_s=TIMEOUT_S)
    checks = [check for part in result["verifier_results"].values() for check in part["checks"]]
    return case | {"verdict": result["verdict"], "score": result["score"], "checks": checks}


def list_errors(rows: Sequence[Case]) -> None:
    for row in rows:
        if row["verdict"] != ("PASS" if row["faithful"] else "FAIL"):
            kind = "faithful" if row["faithful"] else f"unfaithful ({row.get('fault', 'rated')})"
            print(f"{row['image']}, {kind}: {row['verdict']} {row['score']:.2f} {row['prompt'][:150]!r}")
            for check in row["checks"]:
                if check["verdict"] in ("HOLD", "FAIL") and not check.get("advisory"):
                    print(f"    {check['verdict']} {check['message']}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--held-out", action="store_true", help="also score the third that is set aside")
    parser.add_argument("--errors", action="store_true", help="list the tuning part's errors")
    parser.add_argument("--out", type=argparse.FileType("w"), help="write the tuning part's checks here")
    options = parser.parse_args()
    verifier = Verifier(receipts=MemoryStore())
    for folder in FOLDERS:
        everything = list(cases(options.data / "gate" / folder))
        tuning = [verified(verifier, case) for case in everything if not held_out(case)]
        if options.errors:
            list_errors(tuning)
        if options.out:
            options.out.writelines(json.dumps(row, default=str) + "\n" for row in tuning)
        report(f"{folder}, tuning part", tuning)
        if options.held_out:
            rest = [verified(verifier, case) for case in everything if held_out(case)]
            report(f"{folder}, held out", rest)
            report(f"{folder}, all", rows := tuning + rest)
            if folder == "galleries":  # Its unfaithful pictures lean towards short prompts.
                short = [row for row in rows if len(row["prompt"].split()) <= SHORT_PROMPT_WORDS]
                report(f"{folder}, all, up to {SHORT_PROMPT_WORDS} words", short)
                report(f"{folder}, all, longer", [row for row in rows if row not in short])


if __name__ == "__main__":
    main()
