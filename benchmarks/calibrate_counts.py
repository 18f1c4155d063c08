"""Fit the few coefficients that turn DETR's queries into count probabilities, and write them to the package.

    python -m benchmarks.calibrate_counts DATA/counting

They maximise the likelihood of the labelled counts, on the pictures that are not held out. Needs SciPy.
"""

import json
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import click
import numpy as np
from scipy.optimize import minimize

from forge_vss_verifier_suite import Verifier
from forge_vss_verifier_suite.domain.lines import Floats
from forge_vss_verifier_suite.domain.vocabulary import COCO_CLASSES
from forge_vss_verifier_suite.media.image import load_image
from forge_vss_verifier_suite.models.detr import Queries
from forge_vss_verifier_suite.observe.objects.calibration import CALIBRATION_FILE, MOST_MISSED
from forge_vss_verifier_suite.observe.objects.candidates import candidates, ceiling
from forge_vss_verifier_suite.observe.objects.detector import first_pass, second_pass
from forge_vss_verifier_suite.observe.scene import Scene

from .datasets import Case, cases, held_out

# Generated pictures are few, and are what users verify.
WEIGHTS = {"generated": 6.0, "coco_val2017": 1.0, "vsr": 1.0, "containment": 1.0}
LABEL_NOISE = 0.003
RIDGE = 0.3
MOST_CANDIDATES = 40
# Counts add up by convolution, which is a product at these roots of unity.
ROOTS = np.exp(-2j * np.pi * np.arange(33) / 64)


class Example(NamedTuple):
    looks: Sequence[Queries]
    name: str
    count: int
    weight: float


def examples(folder: Path, look_at: Callable[[Case], Sequence[Queries]]) -> Iterator[Example]:
    random = np.random.default_rng(0)
    for subset, weight in WEIGHTS.items():
        for case in cases(folder / subset):
            if held_out(case):
                continue
            looks = look_at(case)
            yield from (Example(looks, n, c, weight) for n, c in case["counts"].items() if n in COCO_CLASSES)
            if "boxes" in case:
                # COCO's counts are never zero. Add a class that is absent, by preference a tempting one.
                present = {box["label"] for box in case["boxes"]}
                lure = (looks[0].scores.max(axis=0) ** 0.25 + 0.02) * [n not in present for n in COCO_CLASSES]
                yield Example(looks, str(random.choice(COCO_CLASSES, p=lure / lure.sum())), 0, weight / 2)


def fit(data: Sequence[Example], looks: int) -> dict[str, dict[str, float]]:
    found = [candidates(example.looks[:looks], example.name) for example in data]
    cues = np.zeros((len(data), MOST_CANDIDATES, len(found[0].cues)))
    ceilings = np.zeros(cues.shape[:2])
    for row, each in enumerate(found):
        kept = min(len(each.scores), MOST_CANDIDATES)
        cues[row, :kept] = np.stack(list(each.cues.values()), axis=1)[:kept]
        ceilings[row, :kept] = ceiling(each.scores)[:kept]
    scene_cues = np.array([list(each.scene_cues.values()) for each in found])
    weights = np.array([example.weight for example in data])
    pick = np.conj(ROOTS) ** np.array([[example.count] for example in data]) * [1, *[2] * 31, 1] / 64

    def loss(coefficients: Floats) -> tuple[float, Floats]:
        of_instance, of_scene = np.split(coefficients, [cues.shape[2]])
        sigmoid = 1 / (1 + np.exp(-cues @ of_instance))
        missed = np.minimum(np.exp(scene_cues @ of_scene), MOST_MISSED)
        factors, tail = (
            1 + (ceilings * sigmoid)[..., None] * (ROOTS - 1),
            1 / (1 - missed[:, None] * (ROOTS - 1)),
        )
        terms = factors.prod(axis=1) * tail * pick
        likelihood = terms.sum(axis=1).real + LABEL_NOISE
        slope = terms * (ROOTS - 1) * (weights / likelihood)[:, None]
        by_instance = (slope[:, None] / factors).sum(axis=2).real * ceilings * sigmoid * (1 - sigmoid)
        by_scene = (slope * tail).sum(axis=1).real * missed
        gradient = np.concatenate([np.einsum("ij,ijk->k", by_instance, cues), by_scene @ scene_cues])
        penalty = RIDGE * coefficients @ coefficients
        return penalty - weights @ np.log(likelihood), 2 * RIDGE * coefficients - gradient

    start = np.zeros(cues.shape[2] + scene_cues.shape[1])
    start[[0, cues.shape[2]]] = -2
    best = iter(minimize(loss, start, jac=True, method="L-BFGS-B").x.round(3).tolist())
    return {
        "instance": {cue: next(best) for cue in found[0].cues},
        "missed": {cue: next(best) for cue in found[0].scene_cues},
    }


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(folder: Path) -> None:
    sources = Verifier(backend="local").sources

    def look_at(case: dict[str, Any]) -> list[Queries]:
        scene = Scene(load_image(case["path"]), sources, np.inf)
        return [first_pass(scene), second_pass(scene)]

    data = list(examples(folder, look_at))
    CALIBRATION_FILE.write_text(json.dumps([fit(data, 1), fit(data, 2)], indent=2) + "\n")


if __name__ == "__main__":
    main()
