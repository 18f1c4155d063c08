"""SmolVLM-256M as two OpenVINO graphs: one encodes a picture, one scores the first token of each answer."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..domain.geometry import Size
from ..media.picture import Pixels, resize
from .graph import Node, Weights, attend, constant, convolve, image_input, reshape, split_heads, transpose
from .networks import Network, Networks
from .runtime import ops, ov
from .weights import SMOLVLM

SIDE = 512
_IMAGE_TOKENS = 64
_WIDTH, _HEADS, _KEY_HEADS, _HEAD_WIDTH = 576, 9, 3, 64
_OPENING = "<|im_start|>User:<fake_token_around_image><global-img>"
_QUESTIONS_A_PASS = 16


def _build_vision(weights: Weights) -> Any:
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
    root = "model.text_model"
    opening, questions, ends, answers = (ops.parameter([-1], np.int32) for _ in range(4))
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

    table = weights.node(f"{root}.embed_tokens.weight")
    before, after = (ops.unsqueeze(ops.gather(table, ids, 0), 0) for ids in (opening, questions))
    x = ops.concat([before, image, after], 1)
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
    return ov.Model(outputs, [opening, image, questions, cos, sin, mask, ends, answers])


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
    networks: Networks, image: NDArray[Any], questions: Sequence[str], answers: Sequence[str]
) -> NDArray[Any]:
    """Questions x answers: the logit with which the reply to each question starts as each answer does."""
    answer_ids = np.array([tokens(networks, answer)[0] for answer in answers], np.int32)
    turns = [
        tokens(networks, f"<fake_token_around_image>{question}<end_of_utterance>\nAssistant:")
        for question in questions
    ]
    passes = (turns[i : i + _QUESTIONS_A_PASS] for i in range(0, len(turns), _QUESTIONS_A_PASS))
    return np.concatenate([_one_pass(networks, image, part, answer_ids) for part in passes])


def _one_pass(
    networks: Networks, image: NDArray[Any], turns: Sequence[list[int]], answer_ids: NDArray[Any]
) -> NDArray[Any]:
    """The turns follow one copy of the picture. Each attends to the picture and to itself alone."""
    opening = np.array(tokens(networks, _OPENING), np.int32)
    shared = len(opening) + _IMAGE_TOKENS
    lengths = [shared, *map(len, turns)]
    owner = np.repeat(np.arange(len(lengths)), lengths)
    positions = np.concatenate([np.arange(shared), *(shared + np.arange(len(turn)) for turn in turns)])
    visible = np.tril((owner[None] == 0) | (owner[None] == owner[:, None]))
    angles = np.tile(np.outer(positions, 100_000 ** (-np.arange(32) / 32)), 2)[None, None].astype(np.float32)
    states, rows = networks.run(
        LANGUAGE,
        opening,
        image,
        np.concatenate(turns).astype(np.int32),
        np.cos(angles),
        np.sin(angles),
        np.where(visible, 0, -1e9).astype(np.float32)[None, None],
        (np.cumsum(lengths)[1:] - 1).astype(np.int32),
        answer_ids,
    )
    return np.asarray(states[0] @ rows.T)
