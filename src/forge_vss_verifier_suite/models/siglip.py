"""SigLIP 2 B/16 (Tschannen et al., 2025): how well a picture or a crop matches a phrase."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..domain.geometry import Size
from ..media.picture import Pixels, resize
from .clip import Embeddings, encoder, unit
from .graph import Node, Weights, affine, constant, convolve, reshape, split_heads, transpose
from .networks import Network, Networks
from .runtime import ops, ov
from .texts import TextTower
from .weights import SIGLIP

SIDE, WIDTH = 224, 768
_PATCH, _HEADS, _TOKENS, _EPSILON = 16, 12, 64, 1e-6
_PICTURES_AT_ONCE = 8
# The checkpoint's `logit_scale` (its exponential) and `logit_bias`.
_SCALE, _BIAS = 112.6689, -16.7717


def embed_images(networks: Networks, pictures: Sequence[Pixels]) -> Embeddings:
    """len(pictures) x 768. Each picture or crop is stretched to a square."""
    found = [np.empty((0, WIDTH), np.float32)]
    for start in range(0, len(pictures), _PICTURES_AT_ONCE):
        batch = [resize(pixels, Size(SIDE, SIDE)) for pixels in pictures[start : start + _PICTURES_AT_ONCE]]
        found.extend(networks.run(IMAGE, np.stack(batch)))
    return unit(np.concatenate(found))


def embed_texts(networks: Networks, texts: Sequence[str]) -> Embeddings:
    """len(texts) x 768. A text is cut off after 63 tokens."""
    return _TOWER.embed(networks, texts)


def logits(images: Embeddings, texts: Embeddings) -> NDArray[np.float32]:
    """len(images) x len(texts): the log-odds that each text is the caption of each picture."""
    return np.asarray(images @ texts.T * _SCALE + _BIAS, np.float32)


def _gelu(x: Node) -> Node:
    return ops.gelu(x, "tanh")


def _pool(weights: Weights, x: Node, name: str) -> Node:
    """One learnt query attends to all patches."""
    matrices, biases = (
        np.split(weights[f"{name}.attention.in_proj_{part}"], 3) for part in ("weight", "bias")
    )
    query = (weights[f"{name}.probe"] @ matrices[0].T + biases[0]).reshape(1, _HEADS, 1, -1)
    key, value = (split_heads(affine(x, matrices[i], biases[i]), _HEADS, WIDTH) for i in (1, 2))
    attention = ops.softmax(ops.matmul(constant(query / np.sqrt(query.shape[-1])), key, False, True), -1)
    x = weights.linear(
        reshape(ops.matmul(attention, value, False, False), 0, WIDTH), f"{name}.attention.out_proj"
    )
    y = weights.linear(weights.layer_norm(x, f"{name}.layernorm", _EPSILON), f"{name}.mlp.fc1")
    return x + weights.linear(_gelu(y), f"{name}.mlp.fc2")


def _build_image(weights: Weights) -> Any:
    pixels = ops.parameter([-1, SIDE, SIDE, 3], np.uint8)
    image = transpose(ops.convert(pixels, np.float32), 0, 3, 1, 2) * constant(2 / 255) - constant(1)
    name = "vision_model.embeddings"
    kernel, bias = (weights[f"{name}.patch_embedding.{part}"] for part in ("weight", "bias"))
    x = transpose(reshape(convolve(image, kernel, bias, stride=_PATCH), 0, WIDTH, -1), 0, 2, 1)
    x = x + constant(weights[f"{name}.position_embedding.weight"])
    x = encoder(weights, x, "vision_model", WIDTH, _gelu, _EPSILON)
    x = weights.layer_norm(x, "vision_model.post_layernorm", _EPSILON)
    return ov.Model([_pool(weights, x, "vision_model.head")], [pixels])


def _build_text(weights: Weights) -> Any:
    tokens = ops.parameter([-1, _TOKENS, WIDTH], np.float32)
    x = encoder(weights, tokens, "text_model", WIDTH, _gelu, _EPSILON)
    last = ops.gather(x, np.array([_TOKENS - 1]), np.array(1))
    last = weights.layer_norm(last, "text_model.final_layer_norm", _EPSILON)
    return ov.Model([weights.linear(last, "text_model.head")], [tokens])


@cache
def _tokenizer(path: Path) -> Any:
    """The same vocabulary as the checkpoint's tokenizer.json, which takes thirty times as long to load."""
    from sentencepiece import SentencePieceProcessor

    return SentencePieceProcessor(model_proto=path.read_bytes())


def _tokenize(networks: Networks, texts: list[str]) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """The model reads its answer off the 64th token, so every text is padded to that length."""
    tokenizer = _tokenizer(networks.store.path(SIGLIP, "tokenizer.model"))
    rows = [[*tokenizer.encode(text)[: _TOKENS - 1], tokenizer.eos_id()] for text in texts]
    return np.array([row + [0] * (_TOKENS - len(row)) for row in rows]), np.zeros(len(texts), np.int64)


IMAGE = Network("siglip", SIGLIP, _build_image, on_gpu=True)
TEXT = Network("siglip-text", SIGLIP, _build_text, on_gpu=True)
_TOWER = TextTower(TEXT, "text_model", WIDTH, _tokenize)
