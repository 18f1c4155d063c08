"""How often the built-in inpainter repairs a picture with one thing too many, and at what price.

    python -m benchmarks.repair DATA/counting/recent DATA/counting/generated --sheets FOLDER

Each label with three to nine instances is claimed to have one fewer. Whether an edit shows is judged by
eye, from the sheets.
"""

import argparse
import statistics
import tempfile
import time
from collections import Counter
from pathlib import Path

from forge_vss_verifier_suite import Claims, MemoryStore, Repairer, Verifier, make_request
from forge_vss_verifier_suite.media.image import load_image
from forge_vss_verifier_suite.report.repair import draw_repair

from .datasets import cases, held_out, share

PARTS = {"tuning": (False,), "held-out": (True,), "all": (False, True)}


def claims(folders, part):
    for case in (case for folder in folders for case in cases(folder) if held_out(case) in PARTS[part]):
        for label, count in case["counts"].items():
            if 3 <= count <= 9:
                yield case, label, count - 1


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--part", choices=PARTS, default="tuning")
    parser.add_argument("--sheets", type=Path, help="draw before, mask and after of each repair here")
    options = parser.parse_args()

    results, started = [], time.process_time()
    with tempfile.TemporaryDirectory() as scars:
        repairer = Repairer(Verifier(receipts=MemoryStore()), scars=scars)
        for case, label, count in claims(options.folders, options.part):
            path, part = case["path"], "held-out" if held_out(case) else "tuning"
            result = repairer.repair(path, make_request(Claims.from_arguments({label: count})))
            results.append(dict(result, part=part))
            tried = [f"{attempt['ending']} (J {attempt['J']})" for attempt in result["attempts"]]
            print(path.name, f"{label}={count}", result["before"]["verdict"], *tried, flush=True)
            if options.sheets and result["outcome"] == "repaired":
                (options.sheets / part).mkdir(parents=True, exist_ok=True)
                sheet = draw_repair(load_image(path), *result.last_edit, passed=True)
                sheet.save(options.sheets / part / f"{path.stem}.{label}.png")
    for part in PARTS if options.part == "all" else [options.part]:
        summarise(part, [result for result in results if part in (result["part"], "all")])
    attempts = max(sum(len(result["attempts"]) for result in results), 1)
    print(
        f"\nCPU time an attempt, with the first verdicts: {(time.process_time() - started) / attempts:.1f} s"
    )


def summarise(part, results):
    failed = [result for result in results if result["before"]["verdict"] == "FAIL"]
    repaired = [result for result in failed if result["outcome"] == "repaired"]
    attempts = [attempt for result in failed for attempt in result["attempts"]]
    print(f"\n{part}: {len(results)} claims, {len(failed)} FAIL, {len(repaired)} repaired:", end=" ")
    print(share(len(repaired), len(failed)))
    if repaired:
        print(f"pixels changed: median {statistics.median(r['changed_share'] for r in repaired):.1%}")
        seconds = sorted(attempt["latency_ms"] / 1000 for attempt in attempts)
        print(f"an attempt: median {statistics.median(seconds):.1f} s, longest {seconds[-1]:.1f} s")
    print("attempts:", dict(Counter(attempt["ending"] for attempt in attempts)))


if __name__ == "__main__":
    main()
