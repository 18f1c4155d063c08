"""How much metadata is read, and the refusal of more."""

import zlib

from ...domain.errors import MediaError

MAX_TEXT_BYTES = 32 * 2**20
"""Of one tag. Some ComfyUI nodes keep whole pictures in the graph, as base64."""
MAX_PROMPT_CHARACTERS = 100_000
MAX_NODES = 10_000


def refusal(problem: str) -> MediaError:
    return MediaError(
        "prompt_unreadable", f"The stored prompt is not read: {problem}. Give the prompt as text."
    )


def check_length(length: int) -> None:
    if length > MAX_TEXT_BYTES:
        raise refusal(f"its metadata is over {MAX_TEXT_BYTES // 2**20} MiB")


def inflated(data: bytes) -> bytes:
    """Decompress zlib or gzip data, stopping at the limit."""
    text = zlib.decompressobj(zlib.MAX_WBITS | 32).decompress(data, MAX_TEXT_BYTES + 1)
    check_length(len(text))
    return text
