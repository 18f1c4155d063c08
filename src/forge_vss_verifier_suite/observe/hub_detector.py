"""Any transformers detection or zero-shot detection model as a `Detector`. Needs the `transformers` extra."""

from __future__ import annotations

import os
import threading
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from PIL import Image

from ..domain.errors import SourceError
from ..domain.geometry import Box
from ..domain.labels import Label
from ..domain.objects import Detection
from ..media.picture import Pixels

# The scores at which a box is doubtful and certain. A softmax over classes runs high; open-vocabulary
# models run low. The other two follow the thresholds on their model cards, and were not calibrated.
_SCORE_BANDS = {"softmax": (0.5, 0.97), "sigmoid": (0.25, 0.65), "zero-shot": (0.1, 0.4)}
_SOFTMAX_MODELS = ("detr", "yolos", "table-transformer")


class HubDetector:
    """A model by hub name or folder. It runs on a GPU where there is one."""

    def __init__(
        self, model: str | os.PathLike[str], *, score_band: tuple[float, float] | None = None
    ) -> None:
        """`score_band`: the score below which a box is nothing, and that from which it is certain."""
        self.name = os.fspath(model)
        try:
            import transformers
        except ImportError:
            raise ValueError("detector: a model by name needs this package's `transformers` extra") from None
        try:
            config = transformers.AutoConfig.from_pretrained(self.name)
            self._zero_shot = type(config) in transformers.MODEL_FOR_ZERO_SHOT_OBJECT_DETECTION_MAPPING
            task = "zero-shot-object-detection" if self._zero_shot else "object-detection"
            self._pipeline = transformers.pipeline(task, self.name)
        except Exception as error:
            raise ValueError(
                f"detector: {self.name!r} is not a detection model that loads: {error}"
            ) from error
        closed = "softmax" if config.model_type in _SOFTMAX_MODELS else "sigmoid"
        self._band = score_band or _SCORE_BANDS["zero-shot" if self._zero_shot else closed]
        self._nouns = {} if self._zero_shot else _nouns_of(config)
        self._lock = threading.Lock()

    def knows(self, noun: str) -> bool:
        return self._zero_shot or noun in self._nouns.values()

    def detect(self, pixels: Pixels, nouns: Sequence[str]) -> list[Detection]:
        low, high = self._band
        prompts = {f"a {noun}": noun for noun in nouns}
        labels = {"candidate_labels": list(prompts)} if self._zero_shot else {}
        try:
            with self._lock:
                found = self._pipeline(Image.fromarray(pixels), threshold=low, **labels)
        except Exception as error:
            raise SourceError("model_failed", f"{self.name} failed: {error}") from error
        noun_of = prompts if self._zero_shot else self._nouns
        return [
            Detection(
                noun_of[each["label"]],
                Box(*(each["box"][side] for side in ("xmin", "ymin", "xmax", "ymax"))),
                min((each["score"] - low) / (high - low), 0.99),
            )
            for each in found
            if noun_of.get(each["label"]) in nouns
        ]


def _nouns_of(config: Any) -> dict[str, str]:
    """Each class name to our noun for it."""
    names = dict(config.id2label)
    if len(names) == 91:  # COCO's own numbering names eleven classes that were never labelled.
        from ..models.detr import CLASS_OUTPUTS

        names = {index: names[index] for index in CLASS_OUTPUTS}
    nouns = {}
    for name in names.values():
        with suppress(ValueError):
            nouns[name] = Label.from_text(name).noun
    return nouns
