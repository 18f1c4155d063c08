"""A census of each noun from the built-in detector, with calibrated probabilities."""

from __future__ import annotations

import json
import math
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from ...domain.geometry import Box, Size
from ...domain.objects import Detections, Doubt, Evidence, Instance, Question, Where
from ...domain.vocabulary import COCO_CLASSES, NARROWER, WIDER
from ...models.detr import Queries
from ...models.weights import DETR
from ..scene import Scene
from .candidates import Candidates, candidates, ceiling
from .detector import distinct, first_pass, second_pass

CALIBRATION_FILE = Path(__file__).with_name("calibration.json")
"""For one look and for two, the coefficient of each cue. `benchmarks.calibrate_counts` fits them."""
_CALIBRATION = json.loads(CALIBRATION_FILE.read_bytes())
MOST_MISSED = 5.0
_ALWAYS_MISSED = 0.04
"""COCO counts a hand at the edge as a person, so the fit suspects a miss even in the plainest picture."""


def at_first_pass(scene: Scene, questions: Sequence[Question], known: Evidence) -> Evidence:
    nouns = _locatable(questions)
    return _evidence(nouns, [scene.get(first_pass)], scene) if nouns else Evidence()


def at_second_pass(scene: Scene, questions: Sequence[Question], known: Evidence) -> Evidence:
    # Where the first look left a noun to the witness, a second would cost more than it tells.
    nouns = [noun for noun in _locatable(questions) if noun in known.censuses]
    return _evidence(nouns, [scene.get(first_pass), scene.get(second_pass)], scene) if nouns else Evidence()


def _classes(noun: str) -> tuple[str, ...]:
    if noun == "computer mouse":
        return ("mouse",)
    name = NARROWER.get(noun, noun)
    return WIDER.get(noun, (name,) if name in COCO_CLASSES else ())


def _locatable(questions: Sequence[Question]) -> list[str]:
    return [
        question.noun for question in questions if isinstance(question, Where) and _classes(question.noun)
    ]


def _evidence(nouns: Sequence[str], looks: Sequence[Queries], scene: Scene) -> Evidence:
    censuses = {}
    for noun in nouns:
        parts = [_census(candidates(looks, name), len(looks), scene.picture.size) for name in _classes(noun)]
        if noun not in WIDER:
            censuses[noun] = replace(parts[0], counted_as=NARROWER.get(noun))
            continue
        instances = distinct([instance for part in parts for instance in part.instances])
        if instances and instances[0].probability > 0.8:  # Short of that, the witness knows more.
            censuses[noun] = Detections(instances, max(part.missed for part in parts), partial=True)
    return Evidence(censuses, models=(DETR.repo,))


def _census(found: Candidates, looks: int, size: Size) -> Detections:
    fitted = _CALIBRATION[looks - 1]
    odds = sum(weight * found.cues[cue] for cue, weight in fitted["instance"].items())
    probabilities = ceiling(found.scores) / (1 + np.exp(-odds))
    missed = math.exp(sum(weight * found.scene_cues[cue] for cue, weight in fitted["missed"].items()))
    boxes = found.boxes * np.tile(size, 2)
    instances = tuple(
        Instance(Box(*boxes[i].tolist()), float(probabilities[i]), _doubt(found, i))
        for i in np.argsort(-probabilities)
    )
    # Never quite 0, which the checks take to mean a source that overlooks nothing.
    return Detections(instances, min(max(missed - _ALWAYS_MISSED, 1e-3), MOST_MISSED))


def _doubt(found: Candidates, i: int) -> Doubt:
    """Why this candidate might not be an instance."""
    if found.cues["neighbour"][i] > 0.3:
        return "neighbouring_label"
    if max(found.cues[cue][i] for cue in ("duplicate", "part", "group")) > 0.3:
        return "occlusion_overlap"
    return "frame_edge" if found.cues["edge"][i] else "faint_detection"
