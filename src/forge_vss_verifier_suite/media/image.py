"""Any ordinary image to an upright 8-bit RGB `Picture`."""

import hashlib
import io
import os
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image, ImageOps

from ..domain.errors import MediaError
from ..domain.geometry import Size
from .picture import WORKING_SIDE, Picture

ImageSource = str | os.PathLike[str] | bytes | Image.Image | ArrayLike | Picture


def load_image(source: ImageSource) -> Picture:
    if isinstance(source, Picture):
        return source
    try:
        if isinstance(source, str | os.PathLike):
            source = Path(source).read_bytes()
        if isinstance(source, bytes):
            data, image = source, ImageOps.exif_transpose(Image.open(io.BytesIO(source)))
        else:
            image = source if isinstance(source, Image.Image) else Image.fromarray(np.asarray(source))
            data = image.tobytes()
        image = image.convert("RGB")
    except OSError as error:
        raise MediaError("image_unreadable", f"The image cannot be read: {error}") from error
    size = Size(*image.size)
    image.thumbnail((WORKING_SIDE, WORKING_SIDE))
    return Picture(np.asarray(image), size, hashlib.sha256(data).hexdigest())
