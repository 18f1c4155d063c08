"""Arrays and tensors as pictures."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from ..domain.errors import MediaError
from ..domain.geometry import Size
from .display import Raster

CHANNELS = (1, 3, 4)
FLOAT_SLACK = 0.01
"""Half-precision arithmetic leaves values a little outside 0-1."""


def as_array(source: Any) -> NDArray[Any]:
    """Height x width x channels, of uint8, uint16 or floats. A view wherever that is possible."""
    if hasattr(source, "detach"):
        tensor = source.detach().cpu()
        source = tensor.float() if "bfloat16" in str(tensor.dtype) else tensor
    if not hasattr(source, "__array__") and not hasattr(source, "__array_interface__"):
        raise ValueError(
            f"image_path: expected a path, bytes, a PIL image or an array, not {type(source).__name__}"
        )
    array = given = np.asarray(source)
    if array.ndim == 4 and len(array) == 1:
        array = array[0]
    elif array.ndim == 2:
        array = array[..., None]
    if array.ndim == 3 and array.shape[2] not in CHANNELS:
        array = array.transpose(1, 2, 0)
    if array.ndim != 3 or array.shape[2] not in CHANNELS or not array.size:
        raise ValueError(
            f"image_path: an array of shape {given.shape} is not one picture; "
            "pass height x width, with 1, 3 or 4 channels first or last"
        )
    if array.dtype not in (np.uint8, np.uint16) and array.dtype.kind != "f":
        raise ValueError(f"image_path: an array of {array.dtype} has no known range; pass uint8 or float 0-1")
    return array


def array_raster(array: NDArray[Any]) -> Raster:
    """`array` comes from `as_array`."""
    if array.dtype.kind == "f":
        _check_range(float(array.min()), float(array.max()))

    def rows(top: int, bottom: int) -> Image.Image:
        band = array[top:bottom]
        if band.dtype != np.uint8:
            scale = np.float32(255 / 65535 if band.dtype == np.uint16 else 255)
            band = np.rint(band * scale).clip(0, 255).astype(np.uint8)
        return Image.fromarray(band[..., 0] if band.shape[2] == 1 else band)

    return Raster(Size(array.shape[1], array.shape[0]), rows)


def _check_range(low: float, high: float) -> None:
    if not np.isfinite([low, high]).all():
        raise MediaError(
            "image_unreadable",
            "The array holds NaN or infinite values. If a float16 decoder made it, run that in float32.",
        )
    if low < -FLOAT_SLACK or high > 1 + FLOAT_SLACK:
        raise ValueError(
            f"image_path: a float array must be from 0 to 1, and this one is from {low:.3g} to {high:.3g}; "
            "rescale it, or pass uint8"
        )
