"""One decoded frame of a clip."""

import hashlib
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

import cv2
import numpy as np
from av import VideoFormat, VideoFrame
from av.video.reformatter import ColorPrimaries, ColorTrc, Interpolation, VideoReformatter
from numpy.typing import NDArray
from PIL import Image

from ..domain.geometry import Size
from .display import Raster, upright_size
from .picture import WORKING_SIDE, Picture, fit

# The same bytes on every processor, so that a cassette recorded on one machine replays on another.
_EXACT = Interpolation.BICUBIC | Interpolation.ACCURATE_RND | Interpolation.BITEXACT
_ORIENTATIONS = {
    (-1, 0, 0, 1): 2,
    (-1, 0, 0, -1): 3,
    (1, 0, 0, -1): 4,
    (0, 1, 1, 0): 5,
    (0, 1, -1, 0): 6,
    (0, -1, -1, 0): 7,
    (0, -1, 1, 0): 8,
}
"""The EXIF orientation that does what a display matrix with these signs does."""


class Planes(NamedTuple):
    """A frame's channels as stored, not upright. Usually views of the decoder's own memory."""

    channels: list[NDArray[Any]]
    step: int
    """How many of their units make one level of 255."""

    def size_within(self, long_side: int) -> Size:
        size = Size(*self.channels[0].shape[::-1])
        return fit(size, min(long_side, max(size)))

    def luma(self, size: Size) -> NDArray[Any]:
        """The brightness in 8 bits, scaled to `size`."""
        scaled = cv2.resize(self.channels[0], size, interpolation=cv2.INTER_AREA)
        return cv2.convertScaleAbs(scaled, alpha=1 / self.step)


@dataclass(frozen=True, slots=True)
class Frame:
    decoded: VideoFrame
    time_s: float
    duration_s: float
    scaler: VideoReformatter
    """One for a whole clip, since it takes seconds to set up for HDR."""
    pixel_aspect: float = 1

    @property
    def size(self) -> Size:
        """As a player shows it."""
        return upright_size(self._unturned_size, self._orientation)

    def planes(self) -> Planes:
        frame = self.decoded
        if frame.format.name == "rgb24" and frame.width % 2 == frame.height % 2 == 0:
            # As from an animation. OpenCV converts it several times as fast as FFmpeg.
            luma, chroma = np.split(cv2.cvtColor(frame.to_ndarray(), cv2.COLOR_RGB2YUV_I420), [frame.height])
            return Planes([luma, *chroma.reshape(2, frame.height // 2, -1)], 1)
        if (bits := _planar_bits(frame.format.name)) is None:
            planar = "yuva420p" if self._has_alpha else "yuv420p"
            frame, bits = self.scaler.reformat(frame, format=planar, threads=1), 8
        kind, width = (np.uint8, 1) if bits == 8 else (np.uint16, 2)
        channels: list[NDArray[Any]] = [
            np.ndarray((plane.height, plane.width), kind, memoryview(plane), 0, (plane.line_size, width))
            for plane in frame.planes
        ]
        return Planes(channels, 1 << bits - 8)

    def picture(self, long_side: int = WORKING_SIDE) -> Picture:
        """Upright, in square pixels and ordinary dynamic range."""
        frame = self.decoded
        hdr = frame.color_trc == ColorTrc.SMPTE2084  # HLG is made to look right as it is.
        rgb = self.scaler.reformat(
            frame,
            *fit(self._unturned_size, long_side),
            "rgba" if self._has_alpha else "rgb24",
            interpolation=_EXACT | Interpolation.FULL_CHR_H_INT,
            dst_color_trc=ColorTrc.BT709 if hdr else None,
            dst_color_primaries=ColorPrimaries.BT709 if hdr else None,
        )
        stored = Raster.from_pillow(Image.fromarray(rgb.to_ndarray()))
        pixels = Raster(stored.size, stored.rows, orientation=self._orientation).shown(long_side)
        return Picture(pixels, self.size, hashlib.sha256(pixels.data).hexdigest())

    @property
    def _unturned_size(self) -> Size:
        return Size(max(round(self.decoded.width * self.pixel_aspect), 1), self.decoded.height)

    @property
    def _orientation(self) -> int:
        if (matrix := self.decoded.side_data.get("DISPLAYMATRIX")) is None:
            return 1
        turn = np.frombuffer(bytes(matrix), np.int32)[[0, 1, 3, 4]]
        return _ORIENTATIONS.get(tuple(np.sign(turn) * (abs(turn) > abs(turn).max() / 2)), 1)

    @property
    def _has_alpha(self) -> bool:
        return any(component.is_alpha for component in self.decoded.format.components)


@cache
def _planar_bits(name: str) -> int | None:
    """The depth of a format whose planes can be read as they lie, else None."""
    format = VideoFormat(name)
    return format.components[0].bits if name.startswith("yuv") and not format.is_big_endian else None
