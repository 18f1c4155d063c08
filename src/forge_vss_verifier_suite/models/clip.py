"""What OWL-ViT and SigLIP share: CLIP's kind of transformer."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .graph import Node, Weights, constant, reshape, split_heads, transpose
from .runtime import ops

Embeddings = NDArray[np.float32]
"""One row of unit length for each picture, box or text."""

_LAYERS, _HEAD_WIDTH = 12, 64


def encoder(
    weights: Weights,
    x: Node,
    name: str,
    width: int,
    activation: Callable[[Node], Node],
    epsilon: float,
    *,
    causal: bool = False,
) -> Node:
    """Twelve pre-norm transformer layers over batch x tokens x `width`."""
    for index in range(_LAYERS):
        layer = f"{name}.encoder.layers.{index}"
        y = weights.layer_norm(x, f"{layer}.layer_norm1", epsilon)
        heads = (
            split_heads(weights.linear(y, f"{layer}.self_attn.{p}_proj"), width // _HEAD_WIDTH, width)
            for p in "qkv"
        )
        y = reshape(
            transpose(ops.scaled_dot_product_attention(*heads, causal=causal), 0, 2, 1, 3), 0, 0, width
        )
        x = x + weights.linear(y, f"{layer}.self_attn.out_proj")
        y = weights.linear(weights.layer_norm(x, f"{layer}.layer_norm2", epsilon), f"{layer}.mlp.fc1")
        x = x + weights.linear(activation(y), f"{layer}.mlp.fc2")
    return x


def position_codes(table: NDArray[np.float32], patches: Node) -> Node:
    """A square grid of learnt codes, stretched to the grid of `patches` (batch x width x rows x columns)."""
    side = math.isqrt(len(table))
    square = constant(table.reshape(1, side, side, -1).transpose(0, 3, 1, 2))
    axes = np.array([2, 3])
    sides = ops.gather(ops.shape_of(patches), axes, np.array(0))
    return ops.interpolate(square, sides, "cubic", "sizes", axes=axes)


def unit(vectors: NDArray[Any]) -> Embeddings:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=-1, keepdims=True), np.float32)
