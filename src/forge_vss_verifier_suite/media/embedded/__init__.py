"""The prompt that a generator stored in a picture or a clip."""

import io
import os
from typing import BinaryIO

from PIL import Image

from ...domain.errors import MediaError
from ..files import open_file
from ..image import ImageSource
from .programs import prompt_in
from .stealth import hidden_text
from .tags import file_tags, pillow_tags

__all__ = ["embedded_prompt"]


def embedded_prompt(image_path: ImageSource) -> str | None:
    """The positive prompt that a picture or clip carries, or None if it has none that can be known.

    Reads what A1111, Forge, ComfyUI, InvokeAI, Fooocus, SwarmUI, NovelAI, Midjourney, Draw Things and
    Easy Diffusion write. Raises `MediaError`: `image_unreadable` for a file that cannot be opened, and
    `prompt_unreadable` for metadata of absurd size or a graph with a cycle.
    """
    try:
        if isinstance(image_path, str | os.PathLike):
            with open_file(image_path, "image_unreadable") as file:
                return _from_file(file)
        if isinstance(image_path, io.BytesIO):
            return _from_file(io.BytesIO(image_path.getvalue()))
        if isinstance(image_path, bytes | bytearray | memoryview):
            return _from_file(io.BytesIO(image_path))
        if isinstance(image_path, Image.Image):
            return prompt_in(pillow_tags(image_path)) or prompt_in(hidden_text(image_path))
    except MediaError:
        raise
    except Exception as error:  # On damaged data the decoders raise almost anything.
        cause = str(error).strip() or type(error).__name__
        raise MediaError(
            "image_unreadable", f"The file's metadata cannot be read ({cause}). Save or copy it again."
        ) from error
    if not hasattr(image_path, "__array__") and not hasattr(image_path, "pixels"):
        raise ValueError(f"image_path: expected a path, bytes or an image, not {type(image_path).__name__}")
    return None


def _from_file(file: BinaryIO) -> str | None:
    tags, open_pixels = file_tags(file)
    if (prompt := prompt_in(tags)) or not open_pixels or "prompt" in tags:
        return prompt
    return prompt_in(hidden_text(open_pixels()))
