"""OWL-ViT B/32 (Minderer et al., 2022): boxes for any label. One pass over a picture serves every text."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..domain.geometry import Size
from ..media.picture import Pixels, resize
from .clip import Embeddings, encoder, position_codes, unit
from .graph import Node, Weights, constant, convolve, image_input, reshape, transpose
from .networks import Network, Networks
from .runtime import ops, ov
from .texts import TextTower
from .weights import OWLVIT

SIDE, PATCH = 768, 32
_WIDTH, _TEXT_WIDTH, _TOKENS, _EPSILON = 768, 512, 16, 1e-5
_START, _END = 49406, 49407
_VISION, _TEXT = "owlvit.vision_model", "owlvit.text_model"
_NORMALISATION = (0.48145466, 0.4578275, 0.40821073), (0.26862954, 0.26130258, 0.27577711)


class Proposals(NamedTuple):
    """One box for each patch of the picture, row by row."""

    boxes: NDArray[np.float32]
    """N x 4: corners, as shares of the picture's width and height."""
    embeddings: Embeddings
    """N x 512."""
    shift: NDArray[np.float32]
    scale: NDArray[np.float32]

    def logits(self, texts: Embeddings) -> NDArray[np.float32]:
        """N x len(texts): the log-odds that each box holds what each text names."""
        return (self.embeddings @ texts.T + self.shift[:, None]) * self.scale[:, None]


def propose(networks: Networks, pixels: Pixels, size: int | Size = SIDE) -> Proposals:
    """The picture is stretched to `size`, rounded to whole patches. The model was trained at 768 x 768."""
    columns, rows = (
        max(round(side / PATCH), 1) for side in (size if isinstance(size, tuple) else (size, size))
    )
    scaled = resize(pixels, Size(columns * PATCH, rows * PATCH))
    (offsets,), (embeddings,), (shift,), (scale,) = networks.run(IMAGE, scaled[None])
    # A box is predicted relative to its own patch.
    x, y = np.meshgrid(np.arange(1, columns + 1) / columns, np.arange(1, rows + 1) / rows)
    patches = np.stack(np.broadcast_arrays(x.ravel(), y.ravel(), 1 / columns, 1 / rows), axis=1)
    odds = np.exp(offsets.astype(float)) * (patches + 1e-4) / (1 - patches + 1e-4)
    centre, extent = np.split(odds / (1 + odds), 2, axis=1)
    corners = np.hstack([centre - extent / 2, centre + extent / 2]).clip(0, 1).astype(np.float32)
    positive = np.exp(scale.clip(max=0)) + scale.clip(min=0)  # ELU + 1
    return Proposals(corners, unit(embeddings), shift[:, 0], positive[:, 0])


def embed_texts(networks: Networks, texts: Sequence[str]) -> Embeddings:
    """len(texts) x 512. A text is cut off after 14 tokens."""
    return _TOWER.embed(networks, texts)


def _quick_gelu(x: Node) -> Node:
    return ops.swish(x, constant(1.702))


def _build_image(weights: Weights) -> Any:
    pixels, image = image_input(*_NORMALISATION)
    name = f"{_VISION}.embeddings"
    patches = convolve(image, weights[f"{name}.patch_embedding.weight"], np.zeros(_WIDTH), stride=PATCH)
    positions = weights[f"{name}.position_embedding.weight"]
    patches = transpose(reshape(patches + position_codes(positions[1:], patches), 1, _WIDTH, -1), 0, 2, 1)
    first = constant((weights[f"{name}.class_embedding"] + positions[0])[None, None])
    x = weights.layer_norm(ops.concat([first, patches], 1), f"{_VISION}.pre_layernorm", _EPSILON)
    x = encoder(weights, x, _VISION, _WIDTH, _quick_gelu, _EPSILON)
    x = weights.layer_norm(x, f"{_VISION}.post_layernorm", _EPSILON)
    whole, parts = ops.variadic_split(x, np.array(1), np.array([1, -1])).outputs()
    box = x = weights.layer_norm(ops.multiply(parts, whole), "layer_norm", _EPSILON)
    for layer in range(2):
        box = ops.gelu(weights.linear(box, f"box_head.dense{layer}"), "erf")
    classes = (weights.linear(x, f"class_head.{head}") for head in ("dense0", "logit_shift", "logit_scale"))
    return ov.Model([weights.linear(box, "box_head.dense2"), *classes], [pixels])


def _build_text(weights: Weights) -> Any:
    tokens = ops.parameter([-1, -1, _TEXT_WIDTH], np.float32)
    x = encoder(weights, tokens, _TEXT, _TEXT_WIDTH, _quick_gelu, _EPSILON, causal=True)
    x = weights.layer_norm(x, f"{_TEXT}.final_layer_norm", _EPSILON)
    return ov.Model([weights.linear(x, "owlvit.text_projection")], [tokens])


@cache
def _tokenizer(vocabulary: Path, merges: Path) -> Any:
    """CLIP's byte-level BPE, which this checkpoint publishes only as its two tables."""
    from tokenizers import Regex, Tokenizer, models, normalizers, pre_tokenizers

    tokenizer = Tokenizer(models.BPE.from_file(str(vocabulary), str(merges), end_of_word_suffix="</w>"))
    tokenizer.normalizer = normalizers.NFC()
    words = Regex(r"'s|'t|'re|'ve|'m|'ll|'d|\p{L}+|\p{N}|[^\s\p{L}\p{N}]+")
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence(
        [
            pre_tokenizers.Split(words, "removed", invert=True),
            pre_tokenizers.ByteLevel(add_prefix_space=False),
        ]
    )
    return tokenizer


def _tokenize(networks: Networks, texts: list[str]) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    tokenizer = _tokenizer(*(networks.store.path(OWLVIT, file) for file in ("vocab.json", "merges.txt")))
    rows = [[_START, *tokenizer.encode(text).ids[: _TOKENS - 2], _END] for text in texts]
    # No token sees those after it, so the padding need only reach the longest text.
    longest = max(map(len, rows))
    padded = np.array([row + [0] * (longest - len(row)) for row in rows])
    return padded, padded.argmax(axis=1)


IMAGE = Network("owlvit", OWLVIT, _build_image, on_gpu=True)
TEXT = Network("owlvit-text", OWLVIT, _build_text, on_gpu=True)
_TOWER = TextTower(TEXT, _TEXT, _TEXT_WIDTH, _tokenize)
