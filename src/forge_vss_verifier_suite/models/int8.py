"""Layers of a float graph rewritten to multiply 8-bit integers, which takes half the time of bfloat16.

Each channel of a layer's input is rounded with a step of its own, and the weights are scaled to match
(Xiao et al., SmoothQuant, 2023). `python -m training.int8` measures the steps and chooses the layers.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .graph import Node, constant
from .runtime import ops


def layers_reading(source: Any) -> list[Node]:
    """The linear layers and convolutions that take this output of a node, in the order of their names."""
    nodes = (target.get_node() for target in source.get_target_inputs() if target.get_index() == 0)
    return sorted(filter(is_layer, nodes), key=lambda node: node.get_friendly_name())


def is_layer(node: Node) -> bool:
    return node.get_type_name() in ("MatMul", "Convolution") and _stored(node).get_type_name() == "Constant"


def weights_of(layer: Node) -> NDArray[np.float32]:
    """Outputs x inputs, and then a convolution's window."""
    return np.asarray(_stored(layer).get_data())


def _stored(layer: Node) -> Node:
    return layer.input_value(1).get_node()


def is_one_sided(layer: Node) -> bool:
    """Whether it reads an activation function, whose outputs are hardly ever below zero."""
    return layer.input_value(0).get_node().get_type_name() in ("Relu", "Gelu", "Swish")


def quantise(model: Any, ranges: Mapping[str, NDArray[Any]]) -> None:
    """`ranges` holds each channel's step, origin and mean, under the name of one layer that reads them."""
    for first in model.get_ordered_ops():
        if first.get_friendly_name() not in ranges:
            continue
        step, origin, mean = ranges[first.get_friendly_name()].astype(np.float32)
        # Zero must stay exact: most outputs of an activation are zero or nearly, and would all err alike.
        origin = np.rint(origin / step) * step
        source = first.input_value(0)
        layers, targets = layers_reading(source), source.get_target_inputs()
        if first.get_type_name() == "MatMul":
            scaled = ops.multiply(source, constant(1 / step)) - constant(origin / step)
            rounded = _round(scaled, 0, 255) if is_one_sided(first) else _round(scaled, -128, 127)
        elif np.ptp(step) > 0:
            rounded = _round(ops.multiply(source, constant(1 / step[None, :, None, None])), 0, 255)
        else:
            # A shortcut takes the rounded values too, or its sum could not be fused with the convolution.
            rounded, step = _round(source, 0, 255 * step[0]), np.ones_like(step)
            for target in targets:
                target.replace_source_output(rounded.output(0))
        for layer in layers:
            layer.input(0).replace_source_output(rounded.output(0))
            _round_weights(layer, step, origin, mean)
    model.validate_nodes_and_infer_types()


def _round(x: Node, low: float, high: float) -> Node:
    return ops.fake_quantize(x, *map(constant, (low, high, low, high)), 256)


def _round_weights(layer: Node, step: NDArray[Any], origin: NDArray[Any], mean: NDArray[Any]) -> None:
    weights = weights_of(layer)
    flat = weights.reshape(len(weights), len(step), -1)
    scaled = flat * step[:, None]
    unit = np.abs(scaled).max(axis=(1, 2), keepdims=True).clip(min=1e-12) / 127
    integers = np.rint(scaled / unit)
    # The bias takes up the origin, and what rounding the weights does to the mean input.
    lost = flat.sum(axis=2) @ mean - (integers * unit).sum(axis=2) @ ((mean - origin) / step)
    (biased,) = (target.get_node() for target in layer.output(0).get_target_inputs())
    bias = _stored(biased).get_data()
    biased.input(1).replace_source_output(constant(bias + lost.reshape(bias.shape)).output(0))
    widened = ops.convert(ops.constant(integers.astype(np.int8).reshape(weights.shape)), np.float32)
    restored = widened * constant(unit.reshape(-1, *[1] * (weights.ndim - 1)))
    layer.input(1).replace_source_output(restored.output(0))
