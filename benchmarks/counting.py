"""Score counts and relations through the public API.

    python -m benchmarks.counting DATA [--part all] [--baseline]

Each labelled count gives a true claim and a false one that is one out, up or down equally. Wrong is a
true claim that fails or a false one that passes; decided is not HOLD. Intervals resample whole pictures.
"""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import click
import numpy as np

from forge_vss_verifier_suite import Claims, MemoryStore, Verifier
from forge_vss_verifier_suite.media.image import load_image

from .datasets import Case, cases, held_out


class Trial(NamedTuple):
    true: bool
    verdict: str
    confidence: float
    weight: float = 1.0


def count_claims(case: Case) -> Iterator[tuple[str, int, bool, float]]:
    for label, count in case.get("counts", {}).items():
        yield from (
            (label, count, True, 1),
            (label, count + 1, False, 0.5),
            (label, abs(count - 1), False, 0.5),
        )


def trials(verifier: Verifier, subset: str, case: Case) -> Iterator[tuple[str, Trial]]:
    picture = load_image(case["path"])

    def verify(claims: Claims) -> dict:
        return verifier.examine(picture, claims, verifiers=["count_containment"])["verifier_results"][
            "count_containment"
        ]

    if subset == "rendered":
        result = verify(Claims.from_arguments(case["count_assertions"], case["containment_assertions"]))
        for row, part in (
            ("rendered, the relation", result["checks"][-1]),
            ("rendered, with its counts", result),
        ):
            yield row, Trial(not case["violation"], part["verdict"], part["confidence"])
        return
    for relation in case.get("relations", ()):
        claim = {relation["subject"]: f"{relation['relation']} {relation['target']}"}
        result = verify(Claims.from_arguments(None, claim))
        yield "relations", Trial(relation["holds"], result["verdict"], result["confidence"])
    if subset not in ("vsr", "containment"):
        for label, count, true, weight in count_claims(case):
            result = verify(Claims.from_arguments({label: count}))
            yield subset, Trial(true, result["verdict"], result["confidence"], weight)


def summary(pictures: list[list[Trial]]) -> str:
    sums = np.array(
        [
            np.sum(
                [t.weight * np.array([t.verdict == _WRONG[t.true], t.verdict != "HOLD", 1]) for t in each], 0
            )
            for each in pictures
        ]
    )
    resampled = sums[np.random.default_rng(0).integers(len(sums), size=(2000, len(sums)))].sum(axis=1)
    low, high = np.percentile(100 * resampled / resampled[:, 2:], [2.5, 97.5], axis=0)
    wrong, decided, claims = sums.sum(axis=0)
    return (
        f"{len(pictures)} | {claims:.0f} | {wrong / claims:.1%} ({low[0]:.0f}-{high[0]:.0f}) | "
        f"{decided / claims:.1%} ({low[1]:.0f}-{high[1]:.0f})"
    )


_WRONG = {True: "FAIL", False: "PASS"}


def baseline_trials(case: Case, stock) -> Iterator[Trial]:
    found = stock.count(load_image(case["path"]).pixels)
    for label, count, true, weight in count_claims(case):
        yield Trial(true, "PASS" if found[label] == count else "FAIL", 1.0, weight)


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--part", type=click.Choice(["held-out", "tuning", "all"]), default="held-out")
@click.option("--subset", "subsets", multiple=True, help="A folder of DATA/counting, or rendered.")
@click.option("--baseline", is_flag=True, help="Score stock transformers DETR instead. Needs torch.")
def main(data: Path, part: str, subsets: tuple[str, ...], baseline: bool) -> None:
    verifier = Verifier(receipts=MemoryStore())
    rows: dict[str, dict[Path, list[Trial]]] = defaultdict(lambda: defaultdict(list))
    if baseline:
        from .baseline import StockDetr

        stock, subsets = StockDetr(), subsets or ("generated", "coco_val2017")
    for subset in subsets or ("generated", "coco_val2017", "fsc147", "vsr", "containment", "rendered"):
        for case in cases(data / subset if subset == "rendered" else data / "counting" / subset):
            wanted = part == "all" or held_out(case) == (part == "held-out")
            if not wanted or case.get("verifier", "count_containment") != "count_containment":
                continue
            found = (
                ((subset, t) for t in baseline_trials(case, stock))
                if baseline
                else trials(verifier, subset, case)
            )
            for row, trial in found:
                rows[row][case["path"]].append(trial)

    print("| Data | Pictures | Claims | Wrong | Decided |\n|---|---|---|---|---|")
    for row, pictures in rows.items():
        print(f"| {row} | {summary(list(pictures.values()))} |")
    decided = [
        t for pictures in rows.values() for each in pictures.values() for t in each if t.verdict != "HOLD"
    ]
    print("\n| Confidence | Verdicts | Right |\n|---|---|---|")
    for name, low, high in (("below 0.85", 0, 0.85), ("0.85, the cap", 0.85, 2)):
        if band := [t for t in decided if low <= t.confidence < high]:
            right = np.average([t.verdict != _WRONG[t.true] for t in band], weights=[t.weight for t in band])
            print(
                f"| {name} (mean {np.mean([t.confidence for t in band]):.2f}) | {len(band)} | {right:.0%} |"
            )


if __name__ == "__main__":
    main()
