"""Frames in a form that every provider takes."""

import base64
import io
from typing import NamedTuple

from PIL import Image, ImageOps

MAX_SIDE, MAX_FRAME_BYTES, MAX_TOTAL_BYTES = 2000, 3_500_000, 20_000_000
"""The tightest of the providers' limits: 2000 px in a long strip, 5 MB a frame and 32 MB once in base64."""
_DRAWING_HINTS = {"jfif", "jfif_version", "jfif_unit", "jfif_density", "dpi", "gamma", "srgb", "aspect"}


class Attachment(NamedTuple):
    media_type: str
    base64: str


def attachment(frame: bytes, among: int) -> Attachment:
    """One of `among` frames: as it is if it is a small, bare PNG or JPEG, and otherwise redrawn as one."""
    try:
        image = Image.open(io.BytesIO(frame))
        small = max(image.size) <= MAX_SIDE and len(frame) <= min(MAX_FRAME_BYTES, MAX_TOTAL_BYTES / among)
        if small and image.format in ("PNG", "JPEG") and image.info.keys() <= _DRAWING_HINTS:
            media_type = Image.MIME[image.format]
        else:
            media_type, frame = "image/jpeg", _redrawn(image)
    except (OSError, Image.DecompressionBombError):
        # The provider has the last word on bytes that Pillow will not read.
        media_type = "image/png"
    return Attachment(media_type, base64.b64encode(frame).decode())


def unpacked(frame: bytes) -> bytes | None:
    """The size and pixels of a bare RGB PNG, which two versions of an encoder compress differently."""
    try:
        image = Image.open(io.BytesIO(frame), formats=["PNG"])
        return repr(image.size).encode() + image.tobytes() if image.mode == "RGB" and not image.info else None
    except (OSError, SyntaxError, Image.DecompressionBombError):
        return None


def _redrawn(image: Image.Image) -> bytes:
    image.thumbnail((MAX_SIDE, MAX_SIDE))
    upright = ImageOps.exif_transpose(image).convert("RGBA")
    page = Image.new("RGB", upright.size, "white")
    page.paste(upright, mask=upright)
    encoded = io.BytesIO()
    page.save(encoded, "JPEG", quality=90)
    return encoded.getvalue()
