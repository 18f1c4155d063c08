"""Which kinds of arithmetic this processor is fast at."""

from __future__ import annotations

import os
import platform
from functools import cache
from typing import NamedTuple

import numpy as np

from .graph import constant
from .runtime import ops, ov


class Arithmetic(NamedTuple):
    floats: str
    """`bf16` or `f32`."""
    int8: bool
    """Whether the layers that have ranges multiply integers."""

    def __str__(self) -> str:
        return f"int8 and {self.floats}" if self.int8 else self.floats


EXACT = Arithmetic("f32", False)


_LIMITS_BELOW_BF16 = ("SSE41", "AVX", "AVX2", "AVX2_VNNI", "AVX2_VNNI_2", "AVX512_CORE", "AVX512_CORE_VNNI")


@cache
def description() -> tuple[str, ...]:
    """What a compiled model depends on."""
    keys = ("FULL_DEVICE_NAME", "OPTIMIZATION_CAPABILITIES")
    return *(str(ov.Core().get_property("CPU", key)) for key in keys), _instruction_limit()


def _instruction_limit() -> str:
    """The runtime's kernels obey this variable, but what it reports of the processor does not."""
    return (os.environ.get("ONEDNN_MAX_CPU_ISA") or os.environ.get("DNNL_MAX_CPU_ISA") or "").upper()


@cache
def fastest() -> Arithmetic:
    # The runtime's own choice, not its list of capabilities, which has bf16 even where that only converts.
    # On ARM it would choose f16, whose range these networks were not checked in.
    bf16 = ov.Core().get_property("CPU", "INFERENCE_PRECISION_HINT") == ov.Type.bf16
    bf16 = bf16 and _instruction_limit() not in _LIMITS_BELOW_BF16
    x86 = platform.machine().lower() in ("x86_64", "amd64")
    return Arithmetic("bf16" if bf16 else "f32", x86 and (bf16 or _has_vnni()))


def _has_vnni() -> bool:
    """Without these instructions int8 gains little, and its sums overflow 16 bits. That is the test."""
    shape = (1, 32, 4, 4)
    x = ops.parameter(shape, np.float32)
    rounded = ops.fake_quantize(x, *map(constant, (0, 255, 0, 255)), 256)
    weights = ops.convert(ops.constant(np.full((32, 32, 1, 1), 127, np.int8)), np.float32) * constant(0.5)
    model = ov.Model([ops.convolution(rounded, weights, [1, 1], [0, 0], [0, 0], [1, 1])], [x])
    compiled = ov.Core().compile_model(
        model,
        "CPU",
        {"INFERENCE_PRECISION_HINT": "f32", "INFERENCE_NUM_THREADS": 1, "ENABLE_CPU_PINNING": False},
    )
    return bool((compiled(np.full(shape, 255, np.float32))[0] == 32 * 255 * 127 * 0.5).all())
