"""Our graphs run by torch, for a GPU. They are those that OpenVINO runs, so the outputs are the same."""

from __future__ import annotations

import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch.nn import functional

Arrays = tuple[NDArray[Any], ...]

_CALLS_AT_ONCE = 16


def check_device(device: str) -> None:
    try:
        torch.empty(1, device=device)
    except (RuntimeError, AssertionError, ImportError, TypeError) as error:
        cause = str(error).partition("\n")[0]
        raise ValueError(f"device: torch cannot use {device!r} here: {cause}") from error


def _attention(options: dict[str, Any], query: Any, key: Any, value: Any) -> Any:
    # Written out because `vmap` has no rule for every fused kernel.
    scores = query @ key.mT / query.shape[-1] ** 0.5
    if options["causal"]:
        scores = scores + torch.full(scores.shape[-2:], -torch.inf, device=scores.device).triu(1)
    return scores.softmax(-1) @ value


def _gather(_: dict[str, Any], x: Any, places: list[int], axis: int) -> Any:
    return [x[place] for place in places] if isinstance(x, list) else x[(slice(None),) * axis + (places,)]


# Each kind of node as `graph.py` and the networks use it: its attributes, then its inputs.
# Shapes and axes are Python integers.
_LAYERS: dict[str, Callable[..., Any]] = {
    "Add": lambda _, x, y: x + y,
    "Concat": lambda options, *parts: torch.cat(parts, options["axis"]),
    "Convert": lambda _, x: x.float(),
    "Convolution": lambda options, x, w: functional.conv2d(
        x, w, None, options["strides"], options["pads_begin"]
    ),
    "Gather": _gather,
    "Gelu": lambda options, x: functional.gelu(
        x, approximate="tanh" if options["approximation_mode"].lower() == "tanh" else "none"
    ),
    "Interpolate": lambda _, x, size, axes: functional.interpolate(x, size, mode="bicubic"),
    "MatMul": lambda options, x, y: x @ (y.mT if options["transpose_b"] else y),
    "MaxPool": lambda options, x: functional.max_pool2d(
        x, options["kernel"], options["strides"], options["pads_begin"]
    ),
    "Multiply": lambda _, x, y: x * y,
    "MVN": lambda options, x, axes: functional.layer_norm(x, x.shape[-1:], eps=options["eps"]),
    "Relu": lambda _, x: x.relu(),
    "Reshape": lambda _, x, shape: x.reshape([side or x.shape[axis] for axis, side in enumerate(shape)]),
    "Result": lambda _, x: x,
    "ScaledDotProductAttention": _attention,
    "ShapeOf": lambda _, x: list(x.shape),
    "Softmax": lambda options, x: x.softmax(options["axis"]),
    "Subtract": lambda _, x, y: x - y,
    "Swish": lambda _, x, beta: x * (beta * x).sigmoid(),
    "Transpose": lambda _, x, order: x.permute(order),
    "VariadicSplit": lambda _, x, axis, lengths: x.tensor_split(np.cumsum(lengths[:-1]).tolist(), axis),
}


class TorchRunner:
    """Calls that arrive while the device is busy, with inputs of one shape, make up the next batch."""

    def __init__(self, model: Any, device: str) -> None:
        self._device = device
        self._inputs = [node.get_name() for node in model.get_parameters()]
        self._outputs = [node.get_name() for node in model.get_results()]
        self._constants: dict[str, Any] = {}
        self._steps = []
        for node in model.get_ordered_ops():
            if node.get_type_name() == "Constant":
                data = np.array(node.get_data())
                is_float = data.dtype.kind == "f"
                self._constants[node.get_name()] = (
                    torch.from_numpy(data).to(device) if is_float else data.tolist()
                )
            elif node.get_type_name() != "Parameter":
                sources = [(each.get_node().get_name(), each.get_index()) for each in node.input_values()]
                self._steps.append(
                    (node.get_name(), _LAYERS[node.get_type_name()], node.get_attributes(), sources)
                )
        self._last_reader = {source: name for name, *_, sources in self._steps for source, _ in sources}
        self._waiting: list[tuple[Arrays, Future[Arrays]]] = []
        self._busy = threading.Lock()

    def __call__(self, inputs: Arrays) -> Arrays:
        answer: Future[Arrays] = Future()
        self._waiting.append((inputs, answer))
        with self._busy:
            if not answer.done():
                self._run_with_others(inputs, answer)
        return answer.result()

    def _run_with_others(self, inputs: Arrays, answer: Future[Arrays]) -> None:
        shapes = [each.shape for each in inputs]
        alike = [call for call in self._waiting.copy() if [each.shape for each in call[0]] == shapes]
        batch = sorted(alike, key=lambda call: call[1] is not answer)[:_CALLS_AT_ONCE]
        for call in batch:
            del self._waiting[[waiting[1] for waiting in self._waiting.copy()].index(call[1])]
        try:
            stacks = (np.stack(parts) for parts in zip(*(call[0] for call in batch), strict=True))
            with torch.no_grad():
                outputs = torch.vmap(self._evaluate)(*(torch.from_numpy(x).to(self._device) for x in stacks))
            arrays = [output.cpu().numpy() for output in outputs]
        except BaseException as error:
            for _, future in batch:
                future.set_exception(error)
            raise
        for index, (_, future) in enumerate(batch):
            future.set_result(tuple(array[index].copy() for array in arrays))

    def _evaluate(self, *inputs: Any) -> tuple[Any, ...]:
        values = self._constants | dict(zip(self._inputs, inputs, strict=True))
        for name, layer, options, sources in self._steps:
            arguments = [
                values[n][port] if isinstance(values[n], tuple) else values[n] for n, port in sources
            ]
            values[name] = layer(options, *arguments)
            for source, _ in sources:
                if self._last_reader[source] == name:
                    values.pop(source, None)
        return tuple(values[name] for name in self._outputs)
