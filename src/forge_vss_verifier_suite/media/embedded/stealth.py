"""Metadata in the lowest bits of the alpha channel, where A1111 and NovelAI put it to survive uploads."""

import numpy as np
from PIL import Image

from ...domain.geometry import Size
from ..picture import check_size
from .limits import inflated
from .tags import Tags

_PLAIN, _COMPRESSED = b"stealth_pnginfo", b"stealth_pngcomp"
_HEADER_BYTES = len(_PLAIN) + 4


def hidden_text(image: Image.Image | None) -> Tags:
    """The bits run down each column: a signature, the text's length in bits, and the text."""
    if image is None or image.mode != "RGBA" or getattr(image, "is_animated", False):
        return {}
    check_size(Size(*image.size))
    header = _first_bytes(image, _HEADER_BYTES)
    signature, bits = header[:-4], int.from_bytes(header[-4:])
    if signature not in (_PLAIN, _COMPRESSED):
        return {}
    data = _first_bytes(image, _HEADER_BYTES + bits // 8)[_HEADER_BYTES:]
    return {"parameters": (inflated(data) if signature == _COMPRESSED else data).decode(errors="replace")}


def _first_bytes(image: Image.Image, count: int) -> bytes:
    columns = min(8 * count // max(image.height, 1) + 1, image.width)
    alpha = np.asarray(image.crop((0, 0, columns, image.height)).getchannel("A"))
    return np.packbits(alpha.T.ravel() & 1).tobytes()[:count]
