"""A decoded picture."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from ..domain.errors import MediaError
from ..domain.geometry import Size

Pixels = NDArray[np.uint8]
"""Height x width x 3, RGB."""

WORKING_SIDE = 2048
MAX_PIXELS = 16384 * 16384
MAX_SIDE = 65535


@dataclass(frozen=True, eq=False)
class Picture:
    pixels: Pixels
    """Upright, and reduced where the long side exceeds `WORKING_SIDE`. Never written to."""
    size: Size
    """Of the upright picture before any reduction. All coordinates in results refer to it."""
    sha256: str
    frames: int = 1
    frame_used: int = 0
    animated: bool = False
    """It is the first frame of a file that a viewer would play."""

    def scaled(self, long_side: int, *, multiple: int = 1) -> Pixels:
        """The pixels with their long side at `long_side`, each side rounded to a multiple."""
        scale = long_side / max(self.size)
        width, height = (max(round(side * scale / multiple), 1) * multiple for side in self.size)
        return resize(self.pixels, Size(width, height))


def check_size(size: Size) -> None:
    if size.width * size.height > MAX_PIXELS or max(size) > MAX_SIDE:
        raise MediaError(
            "image_too_large",
            f"The image is {size.width} x {size.height} pixels, and the limit is {MAX_PIXELS // 10**6} "
            f"megapixels with at most {MAX_SIDE} on a side. Scale it down first.",
        )


def fit(size: Size, long_side: int) -> Size:
    """`size`, reduced in proportion if it exceeds `long_side`."""
    scale = min(long_side / max(size), 1)
    return Size(*(max(round(side * scale), 1) for side in size))


def resize(pixels: Pixels, size: Size) -> Pixels:
    shrinking = size.width * size.height < pixels.shape[0] * pixels.shape[1]
    resized = cv2.resize(pixels, size, interpolation=cv2.INTER_AREA if shrinking else cv2.INTER_CUBIC)
    return np.asarray(resized, np.uint8)
