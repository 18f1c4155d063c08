"""SmolVLM-256M as two OpenVINO graphs: one encodes a picture, one scores the first token of each answer."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import ml_dtypes
import numpy as np
from numpy.typing import NDArray

from ..domain.geometry import Box, Size
from ..media.picture import Pixels, resize
from .graph import Node, Weights, attend, constant, convolve, image_input, reshape, split_heads, transpose
from .networks import Network, Networks
from .runtime import ops, ov
from .weights import SMOLVLM

SIDE = 512
_IMAGE_TOKENS = 64
_WIDTH, _HEADS, _KEY_HEADS, _HEAD_WIDTH = 576, 9, 3, 64
_OPENING = "<|im_start|>User:<fake_token_around_image><global-img>"
_CLOSING = "<fake_token_around_image>"
_TURNS_A_PASS = 16


class Turn(NamedTuple):
    question: str
    region: Box = Box(0, 0, 1, 1)
    """The part of the picture that the model may look at, as shares of its width and height."""
    lead: str = ""
    """How the reply is made to start."""


class _Bfloat16Weights(Weights):
    def __init__(self, weights: Weights) -> None:
        self._file, self._names = weights._file, weights._names

    def linear(self, x: Node, name: str) -> Node:
        y = ops.matmul(x, self.node(f"{name}.weight"), False, True)
        return y + constant(self[f"{name}.bias"]) if f"{name}.bias" in self._names else y

    def node(self, name: str) -> Node:
        """The tensor as a constant. One stored in 16 bits stays that size in memory."""
        tensor = self._file.get_tensor(name)
        if tensor.dtype != ml_dtypes.bfloat16:
            return constant(tensor)
        stored = ov.Tensor(tensor.view(np.float16), list(tensor.shape), ov.Type.bf16)
        widened = ops.convert(ov.op.Constant(stored, shared_memory=False), np.float32)
        for mark in ("decompression_0", "DisableConstantFolding_0"):  # Or compiling would double it.
            widened.get_rt_info()[mark] = ""
        return widened


def _build_vision(weights: Weights) -> Any:
    weights = _Bfloat16Weights(weights)
    root = "model.vision_model"
    pixels, normalised = image_input((0.5,) * 3, (0.5,) * 3, SIDE)
    kernel, bias = (weights[f"{root}.embeddings.patch_embedding.{part}"] for part in ("weight", "bias"))
    x = transpose(reshape(convolve(normalised, kernel, bias, stride=16), 1, 768, -1), 0, 2, 1)
    x = x + constant(weights[f"{root}.embeddings.position_embedding.weight"][None])
    for layer in range(12):
        name = f"{root}.encoder.layers.{layer}"
        y = weights.layer_norm(x, f"{name}.layer_norm1", 1e-6)
        q, k, v = (weights.linear(y, f"{name}.self_attn.{part}_proj") for part in "qkv")
        x = x + weights.linear(attend(q, k, v, 12, 768), f"{name}.self_attn.out_proj")
        y = weights.linear(weights.layer_norm(x, f"{name}.layer_norm2", 1e-6), f"{name}.mlp.fc1")
        x = x + weights.linear(ops.gelu(y, "TANH"), f"{name}.mlp.fc2")
    x = weights.layer_norm(x, f"{root}.post_layernorm", 1e-6)
    # Each block of 4 x 4 patches becomes one token.
    blocks = reshape(transpose(reshape(x, 8, 4, 8, 4 * 768), 0, 2, 1, 3), 1, _IMAGE_TOKENS, -1)
    return ov.Model([weights.linear(blocks, "model.connector.modality_projection.proj")], [pixels])


def _build_language(weights: Weights) -> Any:
    weights = _Bfloat16Weights(weights)
    root = "model.text_model"
    text, order, ends, answers = (ops.parameter([-1], np.int32) for _ in range(4))
    image = ops.parameter([1, _IMAGE_TOKENS, _WIDTH], np.float32)
    cos, sin = (ops.parameter([1, 1, -1, _HEAD_WIDTH], np.float32) for _ in range(2))
    mask = ops.parameter([1, 1, -1, -1], np.float32)

    def rms_norm(x: Node, name: str) -> Node:
        mean_square = ops.reduce_mean(ops.power(x, constant(2)), np.array([-1]), True)
        inverse = ops.power(ops.sqrt(mean_square + constant(1e-5)), constant(-1))
        return constant(weights[f"{name}.weight"]) * (x * inverse)

    def heads_of(x: Node, name: str, heads: int, *, rotate: bool) -> Node:
        y = split_heads(weights.linear(x, name), heads, heads * _HEAD_WIDTH)
        if rotate:
            first, second = ops.split(y, 3, 2).outputs()
            y = y * cos + ops.concat([ops.negative(second), first], 3) * sin
        return y if heads == _HEADS else ops.gather(y, np.arange(heads).repeat(_HEADS // heads), 1)

    words = ops.unsqueeze(ops.gather(weights.node(f"{root}.embed_tokens.weight"), text, 0), 0)
    x = ops.gather(ops.concat([image, words], 1), order, 1)
    for layer in range(30):
        name = f"{root}.layers.{layer}"
        y = rms_norm(x, f"{name}.input_layernorm")
        mixed = ops.scaled_dot_product_attention(
            heads_of(y, f"{name}.self_attn.q_proj", _HEADS, rotate=True),
            heads_of(y, f"{name}.self_attn.k_proj", _KEY_HEADS, rotate=True),
            heads_of(y, f"{name}.self_attn.v_proj", _KEY_HEADS, rotate=False),
            mask,
        )
        x = x + weights.linear(
            reshape(transpose(mixed, 0, 2, 1, 3), 0, 0, _WIDTH), f"{name}.self_attn.o_proj"
        )
        y = rms_norm(x, f"{name}.post_attention_layernorm")
        gate, up = (weights.linear(y, f"{name}.mlp.{part}_proj") for part in ("gate", "up"))
        x = x + weights.linear(ops.swish(gate) * up, f"{name}.mlp.down_proj")
    # The last product is left to NumPy: logits near 20 lose a tenth in bf16.
    outputs = [
        rms_norm(ops.gather(x, ends, 1), f"{root}.norm"),
        ops.gather(weights.node("lm_head.weight"), answers, 0),
    ]
    return ov.Model(outputs, [image, text, order, cos, sin, mask, ends, answers])


VISION = Network("smolvlm-vision", SMOLVLM, _build_vision)
LANGUAGE = Network("smolvlm-language", SMOLVLM, _build_language)


@cache
def _tokenizer(path: Path) -> Any:
    from tokenizers import Tokenizer

    return Tokenizer.from_file(str(path))


def tokens(networks: Networks, text: str) -> list[int]:
    tokenizer = _tokenizer(networks.store.path(SMOLVLM, "tokenizer.json"))
    return list(tokenizer.encode(text, add_special_tokens=False).ids)


def encode(networks: Networks, pixels: Pixels) -> NDArray[Any]:
    """The picture's tokens. It is squeezed into one square tile, as in the model's training."""
    return networks.run(VISION, resize(pixels, Size(SIDE, SIDE))[None])[0]


def first_token_logits(
    networks: Networks, image: NDArray[Any], turns: Sequence[Turn], answers: Sequence[str]
) -> NDArray[Any]:
    """Turns x answers: the logit with which each reply goes on as each answer starts."""
    answer_ids = np.array([tokens(networks, answer)[0] for answer in answers], np.int32)
    passes = (turns[i : i + _TURNS_A_PASS] for i in range(0, len(turns), _TURNS_A_PASS))
    return np.concatenate([_one_pass(networks, image, part, answer_ids) for part in passes])


def _cells(region: Box) -> tuple[int, ...]:
    """The picture's tokens that a region covers. They form a grid of 8 x 8."""

    def span(low: float, high: float) -> range:
        middle = min(int(4 * (low + high)), 7)
        return range(min(int(8 * low + 0.3), middle), max(int(8 * high + 0.7), middle + 1))

    return tuple(8 * y + x for y in span(region.y0, region.y1) for x in span(region.x0, region.x1))


def _one_pass(
    networks: Networks, image: NDArray[Any], turns: Sequence[Turn], answer_ids: NDArray[Any]
) -> NDArray[Any]:
    """The turns are packed as a tree: the opening, then each region once, then that region's questions.

    A token attends to its own branch alone, so each answer is what it would be if asked by itself.
    """
    text: list[int] = []
    order: list[int] = []  # Indices into the picture's tokens followed by `text`.
    branches: list[list[int]] = []  # For each token, the places of those that it attends to.

    def grow(branch: list[int], items: Sequence[int]) -> list[int]:
        for item in items:
            branch = [*branch, len(order)]
            order.append(item)
            branches.append(branch)
        return branch

    def words(phrase: str) -> range:
        start = _IMAGE_TOKENS + len(text)
        text.extend(tokens(networks, phrase))
        return range(start, _IMAGE_TOKENS + len(text))

    opening = grow([], words(_OPENING))
    regions = {cells: grow(opening, cells) for cells in dict.fromkeys(_cells(turn.region) for turn in turns)}
    ends = [
        grow(regions[_cells(region)], words(f"{_CLOSING}{question}<end_of_utterance>\nAssistant:{lead}"))[-1]
        for question, region, lead in turns
    ]
    mask = np.full((len(order), len(order)), -1e9, np.float32)
    for row, branch in zip(mask, branches, strict=True):
        row[branch] = 0
    positions = [len(branch) - 1 for branch in branches]
    angles = np.tile(np.outer(positions, 100_000 ** (-np.arange(32) / 32)), 2)[None, None].astype(np.float32)
    states, rows = networks.run(
        LANGUAGE,
        image,
        np.array(text, np.int32),
        np.array(order, np.int32),
        np.cos(angles),
        np.sin(angles),
        mask[None, None],
        np.array(ends, np.int32),
        answer_ids,
    )
    return np.asarray(states[0] @ rows.T)
