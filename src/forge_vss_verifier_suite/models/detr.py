"""DETR with a ResNet-50 (Carion et al., 2020), as an OpenVINO graph."""

from __future__ import annotations

import math
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..domain.geometry import Size
from ..domain.probabilities import sigmoid, softmax
from ..media.picture import Pixels, resize
from .graph import (
    IMAGENET,
    Node,
    Weights,
    affine,
    attend,
    constant,
    convolve,
    image_input,
    reshape,
    transpose,
)
from .networks import Network, Networks
from .runtime import ops, ov
from .weights import DETR

_WIDTH, _HEADS, _LAYERS, _STRIDE = 256, 8, 6, 32
_BACKBONE = "model.backbone.conv_encoder.model"
# COCO numbers its 80 classes from 1 to 90, with gaps. Output 91 is "no object".
CLASS_OUTPUTS = [i for i in range(1, 91) if i not in (12, 26, 29, 30, 45, 66, 68, 69, 71, 83)]


def _backbone(weights: Weights, x: Node) -> Node:
    def convolve_and_normalise(x: Node, conv: str, norm: str, stride: int = 1) -> Node:
        kernel = weights[f"{_BACKBONE}.{conv}.weight"]
        gain, bias, mean, variance = (
            weights[f"{_BACKBONE}.{norm}.{part}"]
            for part in ("weight", "bias", "running_mean", "running_var")
        )
        scale = gain / np.sqrt(variance + 1e-5)
        folded = kernel * scale[:, None, None, None]
        return convolve(x, folded, bias - mean * scale, stride=stride, pad=kernel.shape[-1] // 2, name=conv)

    x = ops.relu(convolve_and_normalise(x, "conv1", "bn1", 2))
    x = ops.max_pool(x, [2, 2], [1, 1], [1, 1], [1, 1], [3, 3]).output(0)
    for stage, blocks in enumerate((3, 4, 6, 3), start=1):
        for block in range(blocks):
            name, stride = f"layer{stage}.{block}", 2 if stage > 1 and block == 0 else 1
            y = ops.relu(convolve_and_normalise(x, f"{name}.conv1", f"{name}.bn1"))
            y = ops.relu(convolve_and_normalise(y, f"{name}.conv2", f"{name}.bn2", stride))
            y = convolve_and_normalise(y, f"{name}.conv3", f"{name}.bn3")
            if block == 0:
                x = convolve_and_normalise(x, f"{name}.downsample.0", f"{name}.downsample.1", stride)
            x = ops.relu(y + x)
    return x


def _build(weights: Weights) -> Any:
    def attention(x: Node, name: str, query: Node, key: Node, value: Node) -> Node:
        q, k, v = (
            weights.linear(t, f"{name}.{p}_proj") for p, t in zip("qkv", (query, key, value), strict=True)
        )
        y = weights.linear(attend(q, k, v, _HEADS, _WIDTH), f"{name}.out_proj")
        return weights.layer_norm(x + y, f"{name}_layer_norm", 1e-5)

    def feed_forward(x: Node, name: str) -> Node:
        y = weights.linear(ops.relu(weights.linear(x, f"{name}.fc1")), f"{name}.fc2")
        return weights.layer_norm(x + y, f"{name}.final_layer_norm", 1e-5)

    pixels, normalised = image_input(*IMAGENET)
    positions = ops.parameter([1, -1, _WIDTH], np.float32)
    grid = transpose(reshape(_backbone(weights, normalised), 1, 2048, -1), 0, 2, 1)
    projection = weights["model.input_projection.weight"][:, :, 0, 0]
    memory = affine(grid, projection, weights["model.input_projection.bias"])
    for layer in range(_LAYERS):
        name, placed = f"model.encoder.layers.{layer}", memory + positions
        memory = feed_forward(attention(memory, f"{name}.self_attn", placed, placed, memory), name)

    learnt = weights["model.query_position_embeddings.weight"][None]
    queries, x, keys = constant(learnt), constant(np.zeros_like(learnt)), memory + positions
    for layer in range(_LAYERS):
        name, placed = f"model.decoder.layers.{layer}", x + queries
        x = attention(x, f"{name}.self_attn", placed, placed, x)
        x = feed_forward(attention(x, f"{name}.encoder_attn", x + queries, keys, memory), name)
    x = weights.layer_norm(x, "model.decoder.layernorm", 1e-5)

    box = x
    for layer in range(2):
        box = ops.relu(weights.linear(box, f"bbox_predictor.layers.{layer}"))
    outputs = [weights.linear(x, "class_labels_classifier"), weights.linear(box, "bbox_predictor.layers.2")]
    return ov.Model(outputs, [pixels, positions])


NETWORK = Network("detr", DETR, _build, on_gpu=True)


@lru_cache(maxsize=8)
def _positions(rows: int, columns: int) -> NDArray[np.float32]:
    """The sine code of each cell of the feature grid."""

    def code(count: int) -> NDArray[np.float64]:
        angles = np.outer(np.arange(1, count + 1) * 2 * np.pi / count, 10000 ** (-np.arange(64) / 64))
        return np.stack([np.sin(angles), np.cos(angles)], axis=-1).reshape(count, 128)

    halves = np.broadcast_arrays(code(rows)[:, None], code(columns)[None])
    return np.concatenate(halves, axis=-1).reshape(1, -1, _WIDTH).astype(np.float32)


class Queries(NamedTuple):
    scores: NDArray[Any]
    """100 x 80: each query's probability for each of COCO's classes."""
    boxes: NDArray[Any]
    """100 x 4: corners, as shares of the picture's width and height."""


def run_detr(networks: Networks, pixels: Pixels, side: int) -> Queries:
    """The picture is scaled to the area of a square of `side`, so time does not depend on its shape."""
    height, width = pixels.shape[:2]
    stretch = math.sqrt(min(max(width / height, 1 / 8), 8))
    columns, rows = round(side * stretch / _STRIDE), round(side / stretch / _STRIDE)
    scaled = resize(pixels, Size(columns * _STRIDE, rows * _STRIDE))
    (logits,), (raw_boxes,) = networks.run(NETWORK, scaled[None], _positions(rows, columns))
    centre, extent = np.split(sigmoid(raw_boxes), 2, axis=1)
    corners = np.hstack([centre - extent / 2, centre + extent / 2]).clip(0, 1)
    return Queries(softmax(logits)[:, CLASS_OUTPUTS], corners)
