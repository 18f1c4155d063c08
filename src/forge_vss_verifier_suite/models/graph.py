"""The layers that our networks share, built as OpenVINO nodes straight from a safetensors file."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Any, cast

import numpy as np
import safetensors
from numpy.typing import ArrayLike, NDArray

from .runtime import ops

Node = Any
"""An OpenVINO node. Nodes take `+`, `-`, `*` and `/`."""


IMAGENET = ((0.485, 0.456, 0.406), (0.229, 0.224, 0.225))
"""The mean and deviation that `image_input` needs for most backbones."""


def constant(values: ArrayLike) -> Node:
    return ops.constant(np.asarray(values, np.float32))


def reshape(x: Node, *shape: int) -> Node:
    """0 keeps that axis as it is; -1 takes what is left."""
    return ops.reshape(x, np.array(shape), special_zero=True)


def transpose(x: Node, *order: int) -> Node:
    return ops.transpose(x, np.array(order))


def split_heads(x: Node, heads: int, width: int) -> Node:
    """Batch x tokens x `width` to batch x `heads` x tokens x the rest."""
    return transpose(reshape(x, 0, 0, heads, width // heads), 0, 2, 1, 3)


def attend(query: Node, key: Node, value: Node, heads: int, width: int) -> Node:
    """Multi-head attention over projected inputs, each batch x tokens x `width`."""
    mixed = ops.scaled_dot_product_attention(*(split_heads(x, heads, width) for x in (query, key, value)))
    return reshape(transpose(mixed, 0, 2, 1, 3), 0, 0, width)


def affine(x: Node, weight: ArrayLike, bias: ArrayLike) -> Node:
    return ops.matmul(x, constant(weight), False, True) + constant(bias)


def convolve(
    x: Node,
    weight: NDArray[Any],
    bias: NDArray[Any],
    *,
    stride: int = 1,
    pad: int = 0,
    name: str | None = None,
) -> Node:
    y = ops.convolution(x, constant(weight), [stride] * 2, [pad] * 2, [pad] * 2, [1, 1], name=name)
    return y + constant(bias.reshape(1, -1, 1, 1))


def image_input(mean: Sequence[float], std: Sequence[float], side: int = -1) -> tuple[Node, Node]:
    """A parameter for 1 x height x width x 3 bytes, and the normalised channels-first floats made from it."""
    pixels = ops.parameter([1, side, side, 3], np.uint8)
    floats = transpose(ops.convert(pixels, np.float32), 0, 3, 1, 2)
    offset, scale = (255 * np.reshape(values, (1, 3, 1, 1)) for values in (mean, std))
    return pixels, (floats - constant(offset)) * constant(1 / scale)


class Weights:
    """A safetensors file's float tensors by name, and layers that are named by their prefix."""

    def __init__(self, path: Path) -> None:
        self._file = cast(Any, safetensors.safe_open(path, "numpy"))
        self._names = set(self._file.keys())

    def __getitem__(self, name: str) -> NDArray[np.float32]:
        return np.asarray(self._file.get_tensor(name), np.float32)

    def linear(self, x: Node, name: str) -> Node:
        y = ops.matmul(x, constant(self[f"{name}.weight"]), False, True, name=name)
        return y + constant(self[f"{name}.bias"]) if f"{name}.bias" in self._names else y

    def layer_norm(self, x: Node, name: str, epsilon: float) -> Node:
        normal = ops.mvn(x, np.array([-1]), True, epsilon, "inside_sqrt")
        return normal * constant(self[f"{name}.weight"]) + constant(self[f"{name}.bias"])
