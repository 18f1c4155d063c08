"""Any ordinary image to an upright 8-bit RGB `Picture`."""

import hashlib
import io
import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, BinaryIO, Protocol

from PIL import Image

from ..domain.errors import MediaError
from ..domain.geometry import Size
from .arrays import array_raster, as_array
from .display import upright_size
from .files import open_file, sha256_of
from .picture import WORKING_SIDE, Picture, check_size
from .stills import Still, read_still


class Array(Protocol):
    """A NumPy array, or a tensor of torch, JAX and the like."""

    def __array__(self) -> Any: ...


ImageSource = (
    str | os.PathLike[str] | bytes | bytearray | memoryview | io.BytesIO | Image.Image | Array | Picture
)

_NEARLY_WHITE = 240


def load_image(source: ImageSource) -> Picture:
    """Decode `source` as a viewer shows it, leaving it unchanged.

    Raises `MediaError` for a picture that cannot be read, and `ValueError` for an argument that is none.
    """
    if isinstance(source, Picture):
        return source
    if isinstance(source, str | os.PathLike):
        with open_file(source, "image_unreadable") as file:
            return _from_file(file)
    if isinstance(source, bytes | bytearray | memoryview | io.BytesIO):
        return _from_file(io.BytesIO(source.getvalue() if isinstance(source, io.BytesIO) else source))
    if isinstance(source, Image.Image):
        if not source.width or not source.height:
            raise ValueError("image_path: the PIL image has no pixels")
        check_size(Size(*source.size))
        with _decoding():
            return _picture(Still.from_pillow(source))
    array = as_array(source)
    size = Size(array.shape[1], array.shape[0])
    check_size(size)
    return _picture(Still(array_raster(array), size))


def _from_file(file: BinaryIO) -> Picture:
    with _decoding():
        return _picture(read_still(file), sha256_of(file))


def _picture(still: Still, sha256: str | None = None) -> Picture:
    pixels = still.raster.shown(WORKING_SIDE)
    if pixels[0, 0].min() >= _NEARLY_WHITE and pixels.min() >= _NEARLY_WHITE:
        # A white logo on a transparent ground would vanish.
        over_black = still.raster.shown(WORKING_SIDE, "black")
        pixels = over_black if over_black.max() - over_black.min() > 255 - _NEARLY_WHITE else pixels
    size = upright_size(still.size, still.raster.orientation)
    if sha256 is None:
        digest = hashlib.sha256(f"{size.width}x{size.height}:".encode())
        digest.update(pixels.data)
        if max(size) > WORKING_SIDE:  # Pictures that differ can be equal once reduced.
            for band in still.raster.bands():
                digest.update(band.tobytes())
        sha256 = digest.hexdigest()
    return Picture(pixels, size, sha256, still.frames, still.frame_used, still.animated)


@contextmanager
def _decoding() -> Iterator[None]:
    try:
        yield
    except MediaError:
        raise
    except Image.DecompressionBombError as error:
        message = "The image is over this program's PIL.Image.MAX_IMAGE_PIXELS. Raise that, or scale it down."
        raise MediaError("image_too_large", message) from error
    except MemoryError as error:
        raise MediaError(
            "image_too_large", "The image is too large to decode. Scale it down first."
        ) from error
    except Exception as error:  # On damaged data the decoders raise almost anything.
        cause = str(error).strip() or type(error).__name__
        raise MediaError(
            "image_unreadable", f"The image cannot be decoded ({cause}). Save or copy it again."
        ) from error
