"""Score counts, presence, colours and relations through the public API.

    python -m benchmarks.counting DATA [--part all] [--baseline] [--stability]

Each label gives a true claim and a false one: a count that is one out, an absent thing, a plainly different
colour. Wrong is a true claim that fails or a false one that passes; decided is not HOLD. Intervals resample
whole pictures.
"""

import io
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import click
import numpy as np
from PIL import Image, ImageFilter, ImageOps

from forge_vss_verifier_suite import MemoryStore, Verifier
from forge_vss_verifier_suite.domain.labels import COLOURS, Label
from forge_vss_verifier_suite.domain.vocabulary import COCO_CLASSES, words
from forge_vss_verifier_suite.media.image import load_image
from forge_vss_verifier_suite.models.networks import Networks

from .datasets import Case, auroc, cases, held_out, share

SUBSETS = ("recent", "open_photos", "fsc147", "generated", "coco_val2017", "vsr", "containment", "rendered")
SIMILAR_COLOURS = {
    frozenset(pair.split())
    for pair in words("""red orange, red pink, red brown, red purple, orange yellow, orange brown,
        yellow brown, yellow green, green blue, blue purple, purple pink, black grey, white grey,
        brown black, brown grey""")
}
_WRONG = {True: "FAIL", False: "PASS"}


class Claim(NamedTuple):
    row: str
    true: bool
    counts: dict[str, int | str] | None
    relations: dict[str, str] | None = None
    weight: float = 1.0


class Trial(NamedTuple):
    claim: Claim
    verdict: str
    confidence: float = 0.0
    models: int = 1


def claims_of(subset: str, case: Case) -> Iterator[Claim]:
    if subset == "rendered":
        yield Claim(
            "rendered, inside or outside", not case["violation"], None, case["containment_assertions"]
        )
        return
    for relation in case.get("relations", ()):
        said = {relation["subject"]: f"{relation['relation']} {relation['target']}"}
        yield Claim(
            "recent: relations" if subset == "recent" else "other relations", relation["holds"], None, said
        )
    if subset in ("vsr", "containment"):
        return
    for label, count in case["counts"].items():
        row = "open_photos, fsc147" if subset in ("open_photos", "fsc147") else subset
        if subset == "recent":
            row += f": counts of {'COCO' if Label.from_text(label).noun in COCO_CLASSES else 'other'} labels"
            yield Claim("recent: presence", True, {label: "1+"})
        yield Claim(row, True, {label: count})
        yield from (Claim(row, False, {label: wrong}, weight=0.5) for wrong in (count + 1, abs(count - 1)))
    if subset == "recent":
        yield from (Claim("recent: presence", False, {label: "1+"}) for label in case.get("absent", ()))
    for label, colour in case.get("colours", {}).items():
        yield Claim("recent: colours", True, {f"{colour} {label}": "1+"})
        others = [c for c in COLOURS if c != colour and frozenset((c, colour)) not in SIMILAR_COLOURS]
        yield from (
            Claim("recent: colours", False, {f"{c} {label}": "1+"}, weight=1 / len(others)) for c in others
        )


def remembering() -> Verifier:
    """A verifier whose networks remember their latest inputs, since each picture is put to many claims."""
    verifier, run, kept = Verifier(receipts=MemoryStore()), Networks.run, {}

    def remembered(networks: Networks, network: Any, *inputs: np.ndarray) -> Any:
        key = network, *(hash(each.tobytes()) for each in inputs)
        kept[key] = kept.pop(key, None) or run(networks, network, *inputs)
        if len(kept) > 64:
            del kept[next(iter(kept))]
        return kept[key]

    Networks.run = remembered
    return verifier


def trial(verifier: Verifier, image: Any, claim: Claim) -> Trial:
    result = verifier.verify_count_containment(image, claim.counts, claim.relations)
    return Trial(claim, result["verdict"], result["confidence"], len(result["models"]))


def summary(pictures: Iterable[list[Trial]]) -> str:
    sums = np.array(
        [
            sum(
                t.claim.weight
                * np.array([t.verdict == _WRONG[t.claim.true], t.verdict != "HOLD", t.models == 1, 1])
                for t in each
            )
            for each in pictures
        ]
    )
    resampled = sums[np.random.default_rng(0).integers(len(sums), size=(2000, len(sums)))].sum(axis=1)
    low, high = np.percentile(100 * resampled / resampled[:, -1:], [2.5, 97.5], axis=0)
    wrong, decided, alone, claims = sums.sum(axis=0)
    return (
        f"{len(sums)} | {claims:.0f} | {wrong / claims:.1%} ({low[0]:.0f}-{high[0]:.0f}) | "
        f"{decided / claims:.0%} ({low[1]:.0f}-{high[1]:.0f}) | {alone / claims:.0%}"
    )


def report(trials: Iterable[tuple[Case, Trial]]) -> None:
    rows: dict[str, dict[Path, list[Trial]]] = defaultdict(lambda: defaultdict(list))
    confidences: dict[bool, list[float]] = {True: [], False: []}
    for case, each in trials:
        rows[each.claim.row][case["path"]].append(each)
        if "style" in case:
            rows[f"recent, all claims: {case['style']}"][case["path"]].append(each)
        if each.verdict != "HOLD" and all(
            isinstance(n, int) for n in (each.claim.counts or {"": ""}).values()
        ):
            confidences[each.verdict != _WRONG[each.claim.true]].append(each.confidence)
    print("| Data | Pictures | Claims | Wrong | Decided | One model sufficed |\n|---|---|---|---|---|---|")
    for row, pictures in sorted(rows.items()):
        print(f"| {row} | {summary(pictures.values())} |")
    if all(confidences.values()):
        ranked = auroc(confidences[True], confidences[False])
        print(f"\nConfidence ranks right above wrong count verdicts with an AUROC of {100 * ranked:.0f}.")


def stability(verifier: Verifier, pictures: Iterable[tuple[str, Case]]) -> None:
    """What becomes of the claims that pass, when the picture is changed in a way that leaves them true."""

    def recompressed(image: Image.Image) -> bytes:
        image.save(file := io.BytesIO(), "JPEG", quality=60)
        return file.getvalue()

    changes = {
        "mirrored": ImageOps.mirror,
        "two thirds the size": lambda image: ImageOps.scale(image, 2 / 3),
        "JPEG quality 60": recompressed,
        "blurred": lambda image: image.filter(ImageFilter.GaussianBlur(max(image.size) / 100)),
    }
    verdicts: dict[str, Counter[str]] = defaultdict(Counter)
    for subset, case in pictures:
        image = Image.open(case["path"]).convert("RGB")
        true = (claim for claim in claims_of(subset, case) if claim.true and claim.counts)
        passing = [claim for claim in true if trial(verifier, image, claim).verdict == "PASS"]
        for name, change in changes.items():
            changed = change(image)
            verdicts[name].update(trial(verifier, changed, claim).verdict for claim in passing)
    print("| Change | True claims that passed | Now HOLD | Now FAIL |\n|---|---|---|---|")
    for name, now in verdicts.items():
        print(
            f"| {name} | {now.total()} | {share(now['HOLD'], now.total())} | "
            f"{share(now['FAIL'], now.total())} |"
        )


def baseline_trials(pictures: Iterable[tuple[str, Case]]) -> Iterator[tuple[Case, Trial]]:
    from .baseline import StockDetr

    stock = StockDetr()
    for subset, case in pictures:
        found = stock.count(load_image(case["path"]).pixels)
        for claim in claims_of(subset, case):
            for label, count in (claim.counts or {}).items():
                yield case, Trial(claim, "PASS" if found[label] == count else "FAIL")


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--part", type=click.Choice(["held-out", "tuning", "all"]), default="held-out")
@click.option("--subset", "subsets", multiple=True, type=click.Choice(SUBSETS))
@click.option("--baseline", is_flag=True, help="Score stock transformers DETR instead. Needs torch.")
@click.option(
    "--stability", "changed", is_flag=True, help="Mirror, resize, recompress and blur the pictures."
)
def main(data: Path, part: str, subsets: tuple[str, ...], baseline: bool, changed: bool) -> None:
    usual = ("generated", "coco_val2017") if baseline else ("recent",) if changed else SUBSETS
    pictures = [
        (subset, case)
        for subset in subsets or usual
        for case in cases(data / subset if subset == "rendered" else data / "counting" / subset)
        if (part == "all" or held_out(case) == (part == "held-out"))
        and case.get("verifier", "count_containment") == "count_containment"
    ]
    if baseline:
        report(baseline_trials(pictures))
    elif changed:
        stability(remembering(), pictures)
    else:
        verifier = remembering()
        trials = [(c, trial(verifier, c["path"], claim)) for s, c in pictures for claim in claims_of(s, c)]
        report(trials)
        if part == "all":
            print("\nOf these, the held-out third:\n")
            report(each for each in trials if held_out(each[0]))


if __name__ == "__main__":
    main()
