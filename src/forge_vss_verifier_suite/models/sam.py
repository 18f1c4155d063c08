"""SAM 2.1 with the tiny Hiera backbone (Ravi et al., 2024): a mask from a box or from points.

`encode` does nearly all the work, once for a picture. Each `segment` after it is cheap.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from ..domain.geometry import Size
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
from .weights import SAM

SIDE = 512
"""The model was trained at 1024. Any multiple of 32 works, and the time goes with the area."""

_BACKBONE = "vision_encoder.backbone"
_STAGES = ((1, 8), (2, 4), (7, 14), (2, 7))
"""The number of blocks, and the side of their attention windows."""
_GLOBAL_BLOCKS = (5, 7, 9)
_HEAD_WIDTH, _WIDTH, _HEADS, _MASKS = 96, 256, 8, 4
_BACKGROUND, _FOREGROUND, _TOP_LEFT, _BOTTOM_RIGHT, _PADDING = range(5)


def _perceptron(weights: Weights, x: Node, name: str, *, gelu: bool = False, deep: bool = False) -> Node:
    for layer in ("proj_in", "layers.0")[: 1 + deep]:
        x = weights.linear(x, f"{name}.{layer}")
        x = ops.gelu(x, "erf") if gelu else ops.relu(x)
    return weights.linear(x, f"{name}.proj_out")


def _cut(x: Node, axis: int, start: int, stop: int) -> Node:
    return ops.slice(x, [start], [stop], [1], [axis])


def _pool(x: Node, side: int, width: int) -> Node:
    """The maximum of each 2 x 2 cells of square grids of tokens."""
    return ops.reduce_max(reshape(x, -1, 2, side // 2, 2, width), np.array([1, 3]))


def _hiera_block(weights: Weights, x: Node, name: str, window: int, *, shrink: bool) -> Node:
    """1 x side x side x width. One that shrinks halves the side and doubles the width."""
    _, side, _, width = x.get_output_shape(0)
    window = window or side
    across = -(-side // window)
    y = weights.layer_norm(x, f"{name}.layer_norm1", 1e-6)
    margin = np.array([0, 1, 1, 0]) * (across * window - side)
    tiles = reshape(ops.pad(y, 0 * margin, margin, "constant"), across, window, across, window, width)
    tiles = reshape(transpose(tiles, 0, 2, 1, 3, 4), across**2, window**2, width)
    query, key, value = ops.split(weights.linear(tiles, f"{name}.attn.qkv"), 2, 3).outputs()
    if shrink:
        width *= 2
        x = reshape(_pool(weights.linear(y, f"{name}.proj"), side, width), 1, side // 2, side // 2, width)
        query = reshape(_pool(query, window, width), across**2, -1, width)
        side, window = side // 2, window // 2
    y = reshape(attend(query, key, value, width // _HEAD_WIDTH, width), across, across, window, window, width)
    y = reshape(transpose(y, 0, 2, 1, 3, 4), 1, across * window, across * window, width)
    x = x + weights.linear(_cut(_cut(y, 1, 0, side), 2, 0, side), f"{name}.attn.proj")
    return x + _perceptron(
        weights, weights.layer_norm(x, f"{name}.layer_norm2", 1e-6), f"{name}.mlp", gelu=True
    )


def _build_encoder(weights: Weights, side: int) -> Any:
    def pointwise(x: Node, *names: str) -> Node:
        """Successive 1 x 1 convolutions, folded into one."""
        matrix, bias = np.eye(x.get_output_shape(0)[3]), np.zeros(x.get_output_shape(0)[3])
        for name in names:
            layer = weights[f"{name}.weight"][:, :, 0, 0]
            matrix, bias = layer @ matrix, layer @ bias + weights[f"{name}.bias"]
        return affine(x, matrix, bias)

    pixels, x = image_input(*IMAGENET, side)
    kernel, bias = (weights[f"{_BACKBONE}.patch_embed.projection.{part}"] for part in ("weight", "bias"))
    coarse, tile = (weights[f"{_BACKBONE}.{name}"][0] for name in ("pos_embed", "pos_embed_window"))
    places = np.stack(
        [cv2.resize(plane, (side // 4,) * 2, interpolation=cv2.INTER_CUBIC) for plane in coarse]
    )
    places = places + np.tile(tile, (side // 32, side // 32))
    x = transpose(convolve(x, kernel, bias, stride=4, pad=3) + constant(places), 0, 2, 3, 1)

    levels, index = [], 0
    for stage, (blocks, _) in enumerate(_STAGES):
        for block in range(blocks):
            shrink = stage > 0 and block == 0
            window = 0 if index in _GLOBAL_BLOCKS else _STAGES[stage - shrink][1]
            x = _hiera_block(weights, x, f"{_BACKBONE}.blocks.{index}", window, shrink=shrink)
            index += 1
        levels.append(x)

    neck, cells = "vision_encoder.neck.convs", side // 32
    top = reshape(pointwise(levels[3], f"{neck}.0"), cells, 1, cells, 1, _WIDTH)
    grid = reshape(pointwise(levels[2], f"{neck}.1"), cells, 2, cells, 2, _WIDTH) + top
    unprompted = weights["no_memory_embedding"] + weights["prompt_encoder.no_mask_embed.weight"]
    outputs = [
        reshape(grid, 1, -1, _WIDTH) + constant(unprompted),
        pointwise(levels[1], f"{neck}.2", "mask_decoder.conv_s1"),
        pointwise(levels[0], f"{neck}.3", "mask_decoder.conv_s0"),
    ]
    return ov.Model(outputs, [pixels])


def _build_decoder(weights: Weights, side: int) -> Any:
    def attention(name: str, query: Node, key: Node, value: Node, width: int = _WIDTH // 2) -> Node:
        q, k, v = (
            weights.linear(t, f"{name}.{p}_proj") for p, t in zip("qkv", (query, key, value), strict=True)
        )
        return weights.linear(attend(q, k, v, _HEADS, width), f"{name}.o_proj")

    def double(x: Node, name: str, cells: int) -> Node:
        """A transposed convolution of size and stride 2: each cell becomes four."""
        kernel = weights[f"{name}.weight"]
        matrix = kernel.transpose(2, 3, 1, 0).reshape(-1, len(kernel))
        y = reshape(affine(x, matrix, np.tile(weights[f"{name}.bias"], 4)), cells, cells, 2, -1)
        return reshape(transpose(y, 0, 2, 1, 3), 1, 2 * cells, 2 * cells, -1)

    cells = side // 16
    shapes = ([1, cells**2, _WIDTH], [1, 2 * cells, 2 * cells, 64], [1, 4 * cells, 4 * cells, 32])
    inputs = [ops.parameter(shape, np.float32) for shape in (*shapes, [1, -1, _WIDTH], [1, -1, 5])]
    image, middle, fine, codes, roles = inputs
    meanings = np.vstack(
        [weights[f"prompt_encoder.{name}_embed.weight"] for name in ("point", "not_a_point")]
    )
    learnt = np.vstack(
        [weights[f"mask_decoder.{name}.weight"] for name in ("obj_score_token", "iou_token", "mask_tokens")]
    )
    x = prompt = ops.concat(
        [constant(learnt[None]), codes + ops.matmul(roles, constant(meanings), False, False)], 1
    )
    centres = (np.mgrid[:cells, :cells][::-1].reshape(2, -1).T + 0.5) / cells
    places = constant(_fourier(centres, weights[_FREQUENCIES])[None])

    for layer in range(2):
        name = f"mask_decoder.transformer.layers.{layer}"
        placed = x + prompt if layer else x
        y = attention(f"{name}.self_attn", placed, placed, x, _WIDTH)
        x = weights.layer_norm(x + y if layer else y, f"{name}.layer_norm1", 1e-5)
        keys = image + places
        y = attention(f"{name}.cross_attn_token_to_image", x + prompt, keys, image)
        x = weights.layer_norm(x + y, f"{name}.layer_norm2", 1e-5)
        x = weights.layer_norm(x + _perceptron(weights, x, f"{name}.mlp"), f"{name}.layer_norm3", 1e-5)
        y = attention(f"{name}.cross_attn_image_to_token", keys, x + prompt, x)
        image = weights.layer_norm(image + y, f"{name}.layer_norm4", 1e-5)
    y = attention("mask_decoder.transformer.final_attn_token_to_image", x + prompt, image + places, image)
    x = weights.layer_norm(x + y, "mask_decoder.transformer.layer_norm_final_attn", 1e-5)

    image = double(image, "mask_decoder.upscale_conv1", cells) + middle
    image = ops.gelu(weights.layer_norm(image, "mask_decoder.upscale_layer_norm", 1e-6), "erf")
    image = ops.gelu(double(image, "mask_decoder.upscale_conv2", 2 * cells) + fine, "erf")
    filters = [
        _perceptron(
            weights, _cut(x, 1, 2 + i, 3 + i), f"mask_decoder.output_hypernetworks_mlps.{i}", deep=True
        )
        for i in range(_MASKS)
    ]
    logits = ops.matmul(ops.concat(filters, 1), reshape(image, 1, -1, 32), False, True)
    quality = _perceptron(weights, _cut(x, 1, 1, 2), "mask_decoder.iou_prediction_head", deep=True)
    return ov.Model([reshape(logits, _MASKS, 4 * cells, -1), reshape(ops.sigmoid(quality), -1)], inputs)


@cache
def encoder(side: int = SIDE) -> Network:
    return Network(f"sam-encoder-{side}", SAM, lambda weights: _build_encoder(weights, side))


@cache
def decoder(side: int = SIDE) -> Network:
    return Network(f"sam-decoder-{side}", SAM, lambda weights: _build_decoder(weights, side))


_FREQUENCIES = "prompt_encoder.shared_embedding.positional_embedding"


def _fourier(points: NDArray[Any], frequencies: NDArray[Any]) -> NDArray[np.float32]:
    """The code of each place. It is computed outside the graph, since 16-bit floats would blur the angles."""
    angles = 2 * np.pi * (2 * points - 1) @ frequencies
    return np.hstack([np.sin(angles), np.cos(angles)]).astype(np.float32)


class Encoding(NamedTuple):
    side: int
    features: tuple[NDArray[Any], ...]
    frequencies: NDArray[np.float32]


class Masks(NamedTuple):
    """The model's one answer, then its three readings of an ambiguous prompt, such as part and whole."""

    logits: NDArray[np.float32]
    """4 x side/4 x side/4, over the whole picture. Positive is inside."""
    quality: NDArray[np.float32]
    """The model's estimate of each mask's overlap with the truth."""

    def mask(self, size: Size, index: int = 0) -> NDArray[np.bool_]:
        """Height x width. Use the first for a box, and the one of highest quality for a single point."""
        return self.field(size, index) > 0

    def field(self, size: Size, index: int = 0) -> NDArray[np.float32]:
        """The logits at `size`."""
        return np.asarray(cv2.resize(self.logits[index], size, interpolation=cv2.INTER_LINEAR), np.float32)


def encode(networks: Networks, pixels: Pixels, side: int = SIDE) -> Encoding:
    """The picture is stretched to a square, as in training."""
    features = networks.run(encoder(side), resize(pixels, Size(side, side))[None])
    return Encoding(side, features, Weights(networks.store.path(SAM))[_FREQUENCIES])


def segment(
    networks: Networks,
    encoding: Encoding,
    *,
    box: Sequence[float] | None = None,
    points: Sequence[Sequence[float]] = (),
    background: Sequence[Sequence[float]] = (),
) -> Masks:
    """The thing in `box` (corners), on `points` and off `background`: shares of the width and height."""
    prompts = [(point, _FOREGROUND) for point in points] + [(point, _BACKGROUND) for point in background]
    if box is not None:
        prompts += [(box[:2], _TOP_LEFT), (box[2:], _BOTTOM_RIGHT)]
    places = np.array([place for place, _ in prompts]) + 0.5 / encoding.side
    codes = np.pad(_fourier(places, encoding.frequencies), ((0, 1), (0, 0)))
    roles = np.eye(5, dtype=np.float32)[[*(role for _, role in prompts), _PADDING]]
    return Masks(*networks.run(decoder(encoding.side), *encoding.features, codes[None], roles[None]))
