"""How far verdicts depend on the processor's arithmetic.

    python -m benchmarks.precision DATA [--pictures 40]

Each picture of `counting/recent` goes through all three verifiers, with its labelled counts, every other one
made false by adding one, and with its absent things claimed to be there. A processor with bf16 can stand in
for the others, since the runtime's kernels can be held to older instructions.
"""

import json
import os
import subprocess
import sys
from pathlib import Path

import click

from forge_vss_verifier_suite import MemoryStore, Verifier

from .datasets import cases, held_out, share

SETTINGS = (("f32", "AVX2"), ("auto", "AVX2_VNNI"), ("auto", "ALL"))
"""A precision and the newest instructions allowed. The first is the reference."""


def verdicts(data: str, pictures: str, precision: str) -> None:
    """The child's side. Prints [verdict, whether the claim is true] for claims, and geometry's verdicts."""
    found = [
        case for case in cases(Path(data, "counting/recent")) if case.get("counts") and not held_out(case)
    ]
    verifier, claims, geometry = Verifier(precision=precision, receipts=MemoryStore()), [], []
    for number, case in enumerate(found[:: max(len(found) // int(pictures), 1)][: int(pictures)]):
        stated = dict.fromkeys(case.get("absent", [])[:1], "1+")
        for index, (label, count) in enumerate(case["counts"].items(), number):
            stated[label] = count + index % 2 if isinstance(count, int) else count
        parts = verifier.verify_suite(case["path"], stated, timeout_s=600)["verifier_results"]
        for check in parts.pop("count_containment")["checks"]:
            if check.get("entity") in stated:
                claims.append(
                    (check["verdict"], stated[check["entity"]] == case["counts"].get(check["entity"]))
                )
        geometry += [part["verdict"] for part in parts.values()]
    print(json.dumps([str(verifier.sources.networks.arithmetic), claims, geometry]))


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False))
@click.option("--pictures", default=40)
def main(data: str, pictures: int) -> None:
    code = "import sys, benchmarks.precision as precision; precision.verdicts(*sys.argv[1:])"
    runs = [
        json.loads(
            subprocess.check_output(
                [sys.executable, "-c", code, data, str(pictures), precision],
                env=os.environ | {"ONEDNN_MAX_CPU_ISA": instructions},
            )
        )
        for precision, instructions in SETTINGS
    ]
    _, exact, exact_geometry = runs[0]
    print(f"{pictures} pictures, {len(exact)} claims\n")
    print("| Arithmetic | Wrong | Decided | As in f32 | PASS and FAIL swapped | Geometry as in f32 |")
    print("|---|---|---|---|---|---|")
    for arithmetic, claims, geometry in runs:
        pairs = [{ours, theirs} for (ours, _), (theirs, _) in zip(claims, exact, strict=True)]
        cells = (
            share(sum(verdict == ("FAIL" if true else "PASS") for verdict, true in claims), len(claims)),
            share(sum(verdict != "HOLD" for verdict, _ in claims), len(claims)),
            share(sum(len(pair) == 1 for pair in pairs), len(pairs)),
            str(pairs.count({"PASS", "FAIL"})),
            f"{sum(a == b for a, b in zip(geometry, exact_geometry, strict=True))} of {len(geometry)}",
        )
        print(f"| {arithmetic} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
