"""Frames as the judge takes them: PNG bytes."""

import io
import math
from numbers import Integral

from PIL import Image

from ..media.picture import Picture, fit, resize
from ..media.video import ROUNDING_S, VideoPath, open_clip

JUDGE_SIDE = 1024
"""Providers charge by area, and shrink what is much larger."""
MAX_FRAME_COUNT = 32
"""They go in one request, whose size every provider limits."""


def check_frame_count(frame_count: int) -> None:
    whole = isinstance(frame_count, Integral) and not isinstance(frame_count, bool)
    if not whole or not 1 <= frame_count <= MAX_FRAME_COUNT:
        raise ValueError(f"frame_count: {frame_count!r} is not a whole number from 1 to {MAX_FRAME_COUNT}")


def as_png(picture: Picture) -> bytes:
    encoded = io.BytesIO()
    Image.fromarray(resize(picture.pixels, fit(picture.size, JUDGE_SIDE))).save(encoded, "PNG")
    return encoded.getvalue()


def frame_strip(
    path: VideoPath, start_s: float = 0, end_s: float | None = None, *, frame_count: int = 12
) -> list[bytes]:
    """The frames on screen from `start_s` until `end_s`, as PNG bytes, evenly thinned to `frame_count`.

    Raises `MediaError` if the video cannot be read, and `ValueError` for a span that is not in it.
    """
    check_frame_count(frame_count)
    until_s = math.inf if end_s is None else end_s
    if not 0 <= start_s <= until_s or start_s == math.inf:
        raise ValueError(f"start_s: a span from {start_s} to {end_s} s does not run forwards from 0 or later")
    with open_clip(path) as clip:
        times_s: list[float] = []
        for frame in clip.frames(start_s):
            if frame.time_s <= start_s + ROUNDING_S:
                times_s.clear()
            elif times_s and frame.time_s >= until_s - ROUNDING_S:
                break
            times_s.append(frame.time_s)
        if start_s >= (last_s := frame.time_s + frame.duration_s):
            raise ValueError(f"start_s: {start_s} s is not within the clip, which ends at {last_s:.2f} s")
        count = min(frame_count, len(times_s))
        kept = [times_s[(2 * part + 1) * len(times_s) // (2 * count)] for part in range(count)]
        return [as_png(frame.picture()) for frame in clip.frames_at(kept)]
