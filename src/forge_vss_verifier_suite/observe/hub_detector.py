"""A transformers detection or zero-shot detection model as a `Detector`. Needs the `transformers` extra."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from PIL import Image

from ..domain.errors import SourceError
from ..domain.geometry import Box
from ..domain.labels import Label
from ..domain.objects import Detection
from ..domain.vocabulary import COCO_CLASSES
from ..media.picture import Pixels
from ..models.detr import CLASS_OUTPUTS
from ..models.weights import sha256_of
from ..process import process_lock

# The scores at which a box is doubtful and certain. A softmax over classes runs high; open-vocabulary
# models run low. The last three follow the thresholds on their model cards, and were not calibrated.
_SCORE_BANDS = {"softmax": (0.5, 0.97), "sigmoid": (0.25, 0.65), "owl": (0.1, 0.4), "grounding": (0.25, 0.55)}
_FAMILIES = {
    **dict.fromkeys(("detr", "yolos", "table-transformer"), "softmax"),
    **dict.fromkeys(("owlvit", "owlv2"), "owl"),
    **dict.fromkeys(("grounding-dino", "mm-grounding-dino"), "grounding"),
}
_HIGHEST_PROBABILITY = 0.99
# RT-DETR and others spell COCO's classes as PASCAL VOC did.
_RUN_TOGETHER = {name.replace(" ", ""): name for name in COCO_CLASSES} | {"tvmonitor": "tv"}

_Found = Iterator[tuple[str, Sequence[float], float]]
"""Nouns, their corners in pixels, and the model's own scores."""


class HubDetector:
    """A model by hub name or folder. Each picture is encoded once, however many nouns are asked for."""

    def __init__(
        self,
        model: str | os.PathLike[str],
        *,
        score_band: tuple[float, float] | None = None,
        device: str | None = None,
    ) -> None:
        """`score_band`: the score below which a box is nothing, and that from which it is certain.

        `device`: one of torch's; by default a GPU where there is one.
        """
        self.name, self._asked_device = os.fspath(model), device
        if score_band is not None and not (len(score_band) == 2 and score_band[0] < score_band[1]):
            raise ValueError(f"score_band: expected a lower and then a higher score, got {score_band!r}")
        try:
            import torch
            import transformers
        except ImportError:
            raise ValueError("detector: a model by name needs this package's `transformers` extra") from None
        try:
            config = transformers.AutoConfig.from_pretrained(self.name)
            self._family = _FAMILIES.get(config.model_type, "sigmoid")
            self._zero_shot = self._family in ("owl", "grounding")
            if self._zero_shot:
                processors, models = (
                    transformers.AutoProcessor,
                    transformers.AutoModelForZeroShotObjectDetection,
                )
            else:
                processors, models = transformers.AutoImageProcessor, transformers.AutoModelForObjectDetection
            self._model = models.from_pretrained(self.name).float().eval()
            self._model.to(device or ("cuda" if torch.cuda.is_available() else "cpu"))
            self._processor = processors.from_pretrained(self.name)
        except Exception as error:
            raise ValueError(
                f"detector: {self.name!r} is not a detection model that loads: {error}"
            ) from error
        low, high = score_band or _SCORE_BANDS[self._family]
        self.score_band = float(low), float(high)
        self._nouns = {} if self._zero_shot else _nouns_of(config.id2label)
        identity = repr((self.name, self.score_band, _version_of(self.name)))
        self.fingerprint = hashlib.sha256(identity.encode()).hexdigest()[:16]
        """Changes with the weights and the band."""

    def __reduce__(self) -> tuple[Any, ...]:
        return partial(HubDetector, score_band=self.score_band, device=self._asked_device), (self.name,)

    def knows(self, noun: str) -> bool:
        return self._zero_shot or noun in self._nouns.values()

    def detect(self, pixels: Pixels, nouns: Sequence[str]) -> list[Detection]:
        import torch

        low, high = self.score_band
        find = {"owl": self._by_query, "grounding": self._by_caption}.get(self._family, self._by_class)
        try:
            # Tokenizers cannot be shared between threads.
            with process_lock(f"detector {self.name}"), torch.inference_mode():
                found = list(find(Image.fromarray(pixels), list(nouns))) if nouns else []
        except Exception as error:
            raise SourceError("model_failed", f"{self.name} failed: {error}") from error
        return [
            Detection(noun, Box(*corners), min((score - low) / (high - low), _HIGHEST_PROBABILITY))
            for noun, corners, score in sorted(found, key=lambda each: -each[2])
        ]

    def _run(self, image: Image.Image, **text: Any) -> Any:
        inputs = self._processor(images=image, **text, return_tensors="pt").to(self._model.device)
        return self._model(**inputs)

    def _by_class(self, image: Image.Image, nouns: list[str]) -> _Found:
        (found,) = self._processor.post_process_object_detection(
            self._run(image), threshold=self.score_band[0], target_sizes=[(image.height, image.width)]
        )
        for index, corners, score in zip(
            *(found[key].tolist() for key in ("labels", "boxes", "scores")), strict=True
        ):
            if self._nouns.get(index) in nouns:
                yield self._nouns[index], corners, score

    def _by_query(self, image: Image.Image, nouns: list[str]) -> _Found:
        longest = self._model.config.text_config.max_position_embeddings
        queries = [[f"a {noun}" for noun in nouns]]
        outputs = self._run(image, text=queries, padding="max_length", truncation=True, max_length=longest)
        # OWLv2 pads the picture to a square, and OWL-ViT stretches it.
        size = (max(image.size),) * 2 if self._model.config.model_type == "owlv2" else image.size
        for noun, logits in zip(nouns, outputs.logits[0].T, strict=True):
            yield from self._boxes(noun, logits, outputs.pred_boxes[0], size, image)

    def _by_caption(self, image: Image.Image, nouns: list[str]) -> _Found:
        """The model reads "cat. dog." as two phrases, and scores each box against each token."""
        tokenizer, room = self._processor.tokenizer, self._model.config.max_text_len - 2
        waiting = [(noun, len(tokenizer.tokenize(f"{noun}."))) for noun in nouns]
        while waiting:
            phrases = [waiting.pop(0)]
            while waiting and sum(length for _, length in phrases) + waiting[0][1] <= room:
                phrases.append(waiting.pop(0))
            outputs = self._run(image, text=" ".join(f"{noun}." for noun, _ in phrases))
            start = 1
            for noun, length in phrases:
                logits = outputs.logits[0, :, start : start + length - 1].amax(-1)
                yield from self._boxes(noun, logits, outputs.pred_boxes[0], image.size, image)
                start += length

    def _boxes(self, noun: str, logits: Any, boxes: Any, size: Sequence[int], image: Image.Image) -> _Found:
        """`boxes` are centres and extents, as shares of `size`."""
        scores = logits.sigmoid()
        kept = scores > self.score_band[0]
        pixels = boxes[kept] * boxes.new_tensor([*size, *size])
        for (x, y, width, height), score in zip(pixels.tolist(), scores[kept].tolist(), strict=True):
            if x < image.width and y < image.height:  # Not on the padding.
                yield noun, (x - width / 2, y - height / 2, x + width / 2, y + height / 2), score


def _nouns_of(classes: Mapping[int, str]) -> dict[int, str]:
    """Each class's number to our noun for it."""
    if len(classes) == 91 and classes.get(1) == "person":
        # COCO's own numbering names eleven classes that were never labelled.
        classes = {index: classes[index] for index in CLASS_OUTPUTS}
    nouns = {}
    for index, name in classes.items():
        with suppress(ValueError):
            nouns[index] = Label.from_text(_RUN_TOGETHER.get(name.lower(), name)).noun
    if "keyboard" in nouns.values():
        nouns = {index: "computer mouse" if noun == "mouse" else noun for index, noun in nouns.items()}
    return nouns


def _version_of(name: str) -> list[str]:
    """The hashes of a folder's weights, or the commit of a model in the hub's cache."""
    if Path(name).is_dir():
        return [
            sha256_of(file)
            for file in sorted(Path(name).iterdir())
            if file.suffix in (".safetensors", ".bin")
        ]
    from huggingface_hub import try_to_load_from_cache

    return [Path(str(try_to_load_from_cache(name, "config.json"))).parent.name]
