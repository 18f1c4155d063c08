"""Fit the coefficients that turn the models' outputs into probabilities, and write them to the package.

    python -m benchmarks.calibrate_counts DATA

They maximise the likelihood of the labels in DATA/counting, and of what faithful pictures in DATA/gate were
prompted to show. Held-out pictures are never opened. For each fit it prints the log loss under five-fold
cross-validation by source. Needs SciPy.
"""

import json
import re
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import click
import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, softmax

from forge_vss_verifier_suite import read_prompt
from forge_vss_verifier_suite.checks.objects.distribution import WILDLY_WRONG
from forge_vss_verifier_suite.domain.labels import COLOURS, Label
from forge_vss_verifier_suite.domain.lines import Floats
from forge_vss_verifier_suite.domain.taxonomy import covered, is_place, is_worn, rivals, sought
from forge_vss_verifier_suite.domain.vocabulary import COCO_CLASSES, PLACES, words
from forge_vss_verifier_suite.media.image import load_image
from forge_vss_verifier_suite.models.detr import Queries
from forge_vss_verifier_suite.models.networks import Networks
from forge_vss_verifier_suite.observe.objects import detr, fusion, owlvit, siglip
from forge_vss_verifier_suite.observe.objects.calibration import CALIBRATION_FILE, COEFFICIENTS, Cues
from forge_vss_verifier_suite.observe.objects.colours import colour_cues
from forge_vss_verifier_suite.observe.objects.sources import MOST_CROPS
from forge_vss_verifier_suite.observe.scene import Scene, Sources

from .counting import SIMILAR_COLOURS
from .datasets import Case, cases, held_out

# Generated pictures are few, and are what users verify.
WEIGHTS = {
    "counting/recent": 1.0,
    "counting/generated": 1.0,
    "counting/open_photos": 0.7,
    "counting/fsc147": 0.7,
    "counting/coco_val2017": 0.3,
    "counting/vsr": 0.2,
    "counting/containment": 0.2,
    "gate/galleries": 1.0,
    "gate/tifa": 1.0,
}
# No picture is taken to lack these just because its prompt does not name them.
UBIQUITOUS = (
    covered("character") | covered("clothing") | covered("building") | covered("furniture") | covered("plant")
)
DISTINCT_PLACES = words(
    "kitchen, bathroom, bedroom, library, stadium, forest, desert, beach, cave, street, farm, lake"
)
RIDGE = 0.3
FOLDS = 5
MOST_CANDIDATES = owlvit.MOST_CANDIDATES
# Counts add up by convolution, which is a product at these roots of unity.
ROOTS = np.exp(-2j * np.pi * np.arange(33) / 64)

Fits = dict[str, dict[str, float]]


class Example(NamedTuple):
    noun: str
    count: int | None
    """None where there is at least one."""
    weight: float
    colour: str | None = None


class Row(NamedTuple):
    cues: Any
    truth: int
    weight: float
    source: str


def tuning_cases(data: Path) -> list[Case]:
    return [
        case | {"weight": weight}
        for subset, weight in WEIGHTS.items()
        for case in cases(data / subset)
        if not held_out(case) and case.get("faithful", True)
    ]


def labelled(case: Case) -> Iterator[Example]:
    """What is known of a picture."""
    if "faithful" in case:
        for claim in read_prompt(case["prompt"]).claims.counts[:2]:
            if claim.count.low and not claim.advisory and not is_place(claim.label.noun):
                yield Example(claim.label.noun, None, case["weight"], claim.label.colour)
        yield from (
            Example(p, None, 1) for p in PLACES if p in re.findall(r"\w+", case["prompt"].lower()[:150])
        )
        return
    colours = case.get("colours", {})
    counts = dict.fromkeys(colours) | dict.fromkeys(case.get("absent", ()), 0) | case["counts"]
    for text, count in counts.items():
        noun = Label.from_text(text).noun
        if count != 0 or sought(noun) == noun:
            yield Example(noun, count, case["weight"], colours.get(text))


def absent(case: Case, queries: Queries, subjects: Sequence[str]) -> Iterator[Example]:
    """Things that a picture very probably lacks, where its labels name none."""
    random = np.random.default_rng(zlib.crc32(case["image"].encode()))
    if "faithful" in case:
        nouns = [*random.choice(subjects, 2).tolist(), *random.choice(DISTINCT_PLACES, 3).tolist()]
        yield from (Example(noun, 0, 0.5) for noun in nouns if noun.split()[-1] not in case["prompt"].lower())
    elif "boxes" in case and "absent" not in case:
        # COCO's counts are never zero. Add a class that is absent, by preference a tempting one.
        present = {box["label"] for box in case["boxes"]}
        lure = (queries.scores.max(axis=0) ** 0.25 + 0.02) * [name not in present for name in COCO_CLASSES]
        yield Example(str(random.choice(COCO_CLASSES, p=lure / lure.sum())), 0, case["weight"])


def observe(scene: Scene, example: Example, queries: Queries) -> Iterator[tuple[str, Any, int, float]]:
    """The fit, its cues, the truth and a weight, for each stage of the cascade."""
    noun, there, size = sought(example.noun), example.count != 0, scene.picture.size
    picture = siglip.match(scene, noun, scene.get(siglip.picture_embedding)[None])
    if is_place(noun):
        yield "place", fusion.picture_cues(picture), there, 1
        return
    name = detr.class_of(noun)
    detectors = [None, detr.detect(queries, name, size)] if name else [None]
    stages = [
        fusion.Observed(
            found, owlvit.candidates(scene, noun, found), clutter=owlvit.clutter(scene), worn=is_worn(noun)
        )
        for found in detectors
    ]
    stages += [replace(stage, picture=picture) for stage in stages]
    plausible = len(fusion.fuse(stages[-1], size).instances)
    every = example.count and plausible <= MOST_CROPS
    boxes = stages[-1].candidates.boxes[: plausible if every else min(plausible, fusion.CROPS_FOR_PRESENCE)]
    cropped = stages[-1].with_crops(siglip.match(scene, noun, siglip.crop_embeddings(scene, boxes)))
    for stage in stages:
        yield *fusion.presence_cues(stage), there, 1 / len(detectors)
    yield *fusion.presence_cues(cropped), there, 1
    if example.count and noun == example.noun:
        counted = [*stages[: len(detectors)], cropped]
        for stage in counted:
            cues = fusion.count_cues(stage), fusion.overlooked_cues(stage)
            yield "count", cues, example.count, 1 / len(counted)
    if example.colour:
        box = cropped.candidates.boxes[0]
        cues = colour_cues(scene.picture.pixels, box, siglip.crop_embeddings(scene, [box])[0])
        for i, colour in enumerate(COLOURS):
            similar = frozenset((colour, example.colour)) in SIMILAR_COLOURS
            one = {cue: np.broadcast_to(values, len(COLOURS))[i] for cue, values in cues.items()}
            yield "colour", one, colour == example.colour, 0.3 if similar else 1


def fit_detr(data: Sequence[tuple[Example, Queries]]) -> Fits:
    found = [detr.candidates(queries, detr.class_of(example.noun)) for example, queries in data]
    cues = np.zeros((len(data), MOST_CANDIDATES, len(found[0].cues)))
    ceilings = np.zeros(cues.shape[:2])
    for row, each in enumerate(found):
        kept = min(len(each.scores), MOST_CANDIDATES)
        cues[row, :kept] = np.stack(list(each.cues.values()), axis=1)[:kept]
        ceilings[row, :kept] = detr.ceiling(each.scores)[:kept]
    scene_cues = np.array([list(each.scene_cues.values()) for each in found])
    weights = 5 * np.array([example.weight for example, _ in data])
    pick = np.conj(ROOTS) ** np.array([[example.count] for example, _ in data]) * [1, *[2] * 31, 1] / 64

    def loss(coefficients: Floats) -> tuple[float, Floats]:
        of_instance, of_scene, (of_more,) = np.split(coefficients, [cues.shape[2], -1])
        sigmoid, missed, more = (
            expit(cues @ of_instance),
            expit(scene_cues @ of_scene)[:, None],
            expit(of_more),
        )
        factors = 1 + (ceilings * sigmoid)[..., None] * (ROOTS - 1)
        some = (1 - more) * ROOTS / (1 - more * ROOTS)
        seen = factors.prod(axis=1) * pick
        terms = seen * (1 - missed + missed * some)
        likelihood = terms.sum(axis=1).real + WILDLY_WRONG
        pull = (weights / likelihood)[:, None]
        by_instance = ((terms * (ROOTS - 1) * pull)[:, None] / factors).sum(axis=2).real
        gradient = [
            *np.einsum("ij,ijk->k", by_instance * ceilings * sigmoid * (1 - sigmoid), cues),
            *(pull * seen * (some - 1) * missed * (1 - missed)).sum(axis=1).real @ scene_cues,
            (pull * seen * missed * some * more * (some - 1)).sum().real,
        ]
        penalty = RIDGE * coefficients @ coefficients
        return penalty - weights @ np.log(likelihood), 2 * RIDGE * coefficients - gradient

    start = np.zeros(cues.shape[2] + scene_cues.shape[1] + 1)
    start[[0, cues.shape[2]]] = -2
    best = iter(minimize(loss, start, jac=True, method="L-BFGS-B").x.round(3).tolist())
    return {
        "detr_instance": {cue: next(best) for cue in found[0].cues},
        "detr_missed": {cue: next(best) for cue in found[0].scene_cues},
        "detr_more_missed": {"bias": next(best)},
    }


def fit_yes_or_no(name: str, rows: Sequence[Row]) -> Fits:
    """A logistic fit, with true and false claims weighing the same in all."""
    cues = np.array([list(row.cues.values()) for row in rows], float)
    truth, weights = np.array([row.truth for row in rows], bool), np.array([row.weight for row in rows])
    weights = weights * np.where(truth, 1, weights[truth].sum() / weights[~truth].sum())
    best = _fitted(name, lambda b: expit(np.where(truth, 1, -1) * (cues @ b)), cues.shape[1], weights, rows)
    return {name: dict(zip(rows[0].cues, best, strict=True))}


def fit_counts(rows: Sequence[Row]) -> Fits:
    def stacked(cues: Cues) -> Floats:
        columns = np.stack(list(cues.values()), axis=1)
        return np.pad(columns, ((0, MOST_CANDIDATES - len(columns)), (0, 0)))

    cuts, overlooked = (np.array([stacked(row.cues[part]) for row in rows]) for part in (0, 1))
    padding = np.where(overlooked[..., 0], 0, -np.inf)
    extra = np.array([[row.truth - 1] for row in rows]) - np.arange(MOST_CANDIDATES)

    def likelihood(coefficients: Floats) -> Floats:
        of_cut, of_missed, (of_more,) = np.split(coefficients, [cuts.shape[2], -1])
        missed, more = expit(overlooked @ of_missed), expit(of_more)
        reaches = (extra == 0) * (1 - missed) + missed * (
            (extra > 0) * (1 - more) * more ** (extra - 1).clip(0)
        )
        return (softmax(cuts @ of_cut + padding, axis=1) * reaches).sum(axis=1)

    weights = np.array([row.weight for row in rows])
    best = iter(_fitted("count", likelihood, cuts.shape[2] + overlooked.shape[2] + 1, weights, rows))
    names = {"count": rows[0].cues[0], "missed": rows[0].cues[1], "more_missed": ["bias"]}
    return {fit: {cue: next(best) for cue in cues} for fit, cues in names.items()}


def _fitted(
    name: str, likelihood: Callable[[Floats], Floats], size: int, weights: Floats, rows: Sequence[Row]
) -> list[float]:
    def losses(coefficients: Floats) -> Floats:
        return -np.log(likelihood(coefficients) + WILDLY_WRONG)

    def best(weights: Floats, start: Floats) -> Floats:
        return minimize(lambda b: weights @ losses(b) + RIDGE * b @ b, start, method="L-BFGS-B", tol=1e-7).x

    whole = best(weights, np.zeros(size))
    folds = np.array([zlib.crc32(row.source.encode()) % FOLDS for row in rows])
    unseen = sum((weights * (folds == k)) @ losses(best(weights * (folds != k), whole)) for k in range(FOLDS))
    fitted, unseen = weights @ losses(whole) / weights.sum(), unseen / weights.sum()
    print(f"{name}: {len(rows)} rows, log loss {fitted:.3f}, cross-validated {unseen:.3f}")
    return whole.round(3).tolist()


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(data: Path) -> None:
    sources, pictures = Sources("local", Networks()), tuning_cases(data)

    def scene_of(case: Case) -> Scene:
        return Scene(load_image(case["path"]), sources, np.inf)

    named = {e.noun for case in pictures if "style" in case and "counts" in case for e in labelled(case)}
    subjects = sorted(noun for noun in named - UBIQUITOUS if "person" in rivals(noun))
    seen = []
    for case in pictures:
        queries = detr.queries_of(scene_of(case))
        seen.append((case, queries, [*labelled(case), *absent(case, queries, subjects)]))
    COEFFICIENTS.update(
        fit_detr(
            [(e, q) for _, q, each in seen for e in each if e.count is not None and detr.class_of(e.noun)]
        )
    )

    rows: dict[str, list[Row]] = defaultdict(list)
    for case, queries, examples in seen:
        scene, source = scene_of(case), case.get("source") or case["image"]
        for example in examples:
            for name, cues, truth, share in observe(scene, example, queries):
                rows[name].append(Row(cues, truth, share * example.weight, source))
    for name, each in rows.items():
        COEFFICIENTS.update(fit_counts(each) if name == "count" else fit_yes_or_no(name, each))
    CALIBRATION_FILE.write_text(json.dumps(dict(sorted(COEFFICIENTS.items())), indent=2) + "\n")


if __name__ == "__main__":
    main()
