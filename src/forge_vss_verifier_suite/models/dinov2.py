"""DINOv2-small's patch features."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..domain.geometry import Size
from ..media.picture import Pixels, resize
from .graph import IMAGENET, Node, Weights, attend, constant, convolve, image_input, reshape, transpose
from .networks import Network, Networks
from .runtime import ops, ov
from .weights import DINOV2

PATCH = 14
WIDTH = 384
HEADS = 6
PATCHES = 768
"""About how many patches a picture is cut into, whatever its shape: 32 x 24 at 4:3."""
MAX_SIDE_PATCHES = 64
TAPS = (2, 5, 8, 11)
"""The blocks whose outputs are kept. Later ones are not run."""

Features = NDArray[np.float32]
"""len(TAPS) x rows x columns x WIDTH. Each vector has mean 0 and variance 1."""


def grid(size: Size, patches: int = PATCHES) -> Size:
    """How many patches lie across and down a picture of this shape."""
    scale = math.sqrt(patches / (size.width * size.height))
    return Size(*(min(max(round(side * scale), 2), MAX_SIDE_PATCHES) for side in size))


def embed(networks: Networks, pixels: Pixels, patches: int = PATCHES) -> Features:
    columns, rows = grid(Size(pixels.shape[1], pixels.shape[0]), patches)
    (tokens,) = networks.run(BACKBONE, resize(pixels, Size(columns * PATCH, rows * PATCH))[None])
    return tokens[:, 1:].reshape(len(TAPS), rows, columns, WIDTH)


def _tokens(weights: Weights, image: Node) -> Node:
    name = "embeddings.patch_embeddings.projection"
    patches = convolve(image, weights[f"{name}.weight"], weights[f"{name}.bias"], stride=PATCH)
    positions = weights["embeddings.position_embeddings"]
    side = math.isqrt(positions.shape[1] - 1)
    square = constant(positions[:, 1:].reshape(1, side, side, WIDTH).transpose(0, 3, 1, 2))
    axes = np.array([2, 3])
    sides = ops.gather(ops.shape_of(patches), axes, np.array(0))
    patches = patches + ops.interpolate(square, sides, "cubic", "sizes", axes=axes)
    first = constant(weights["embeddings.cls_token"] + positions[:, :1])
    return ops.concat([first, transpose(reshape(patches, 1, WIDTH, -1), 0, 2, 1)], 1)


def _block(weights: Weights, x: Node, name: str) -> Node:
    y = weights.layer_norm(x, f"{name}.norm1", 1e-6)
    query, key, value = (
        weights.linear(y, f"{name}.attention.attention.{p}") for p in ("query", "key", "value")
    )
    y = weights.linear(attend(query, key, value, HEADS, WIDTH), f"{name}.attention.output.dense")
    x = x + y * constant(weights[f"{name}.layer_scale1.lambda1"])
    y = weights.linear(weights.layer_norm(x, f"{name}.norm2", 1e-6), f"{name}.mlp.fc1")
    y = weights.linear(ops.gelu(y, "erf"), f"{name}.mlp.fc2")
    return x + y * constant(weights[f"{name}.layer_scale2.lambda1"])


def _build(weights: Weights) -> Any:
    pixels, image = image_input(*IMAGENET)
    x = _tokens(weights, image)
    taps = []
    for index in range(TAPS[-1]):
        x = _block(weights, x, f"encoder.layer.{index}")
        if index + 1 in TAPS:
            taps.append(ops.mvn(x, np.array([-1]), True, 1e-6, "inside_sqrt"))
    return ov.Model([ops.concat(taps, 0)], [pixels])


BACKBONE = Network("dinov2", DINOV2, _build, on_gpu=True)
