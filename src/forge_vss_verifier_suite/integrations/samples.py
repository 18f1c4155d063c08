"""What an image generator returns, as a list of pictures."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any


def split_samples(samples: Any) -> list[Any]:
    """Take a diffusers output, its `(images, flags)` tuple, a batch array or tensor, or any iterable."""
    if isinstance(samples, Mapping) and "images" in samples:
        samples = samples["images"]
    samples = getattr(samples, "images", samples)
    if isinstance(samples, tuple) and samples and _is_batch(samples[0]) and not _all_arrays(samples):
        samples = samples[0]
    if hasattr(samples, "ndim"):
        return list(samples) if samples.ndim == 4 else [samples]
    single = isinstance(samples, str | bytes | bytearray | memoryview) or hasattr(samples, "read")
    return list(samples) if isinstance(samples, Iterable) and not single else [samples]


def _is_batch(value: Any) -> bool:
    return isinstance(value, list) or getattr(value, "ndim", 0) == 4


def _all_arrays(values: tuple[Any, ...]) -> bool:
    """Pictures that each keep a batch axis, as `Tensor.split` returns them."""
    return len(values) > 1 and all(getattr(value, "ndim", 0) == 4 for value in values)
