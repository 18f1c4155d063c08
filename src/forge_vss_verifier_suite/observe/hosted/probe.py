"""A trial of one model on a drawn picture whose box is known."""

import hashlib
import time
from dataclasses import dataclass

import numpy as np

from ...domain.errors import SourceError
from ...domain.geometry import Box, Size
from ...judge.cassettes import Cassettes
from ...judge.hosted_models import HostedModel
from ...judge.ladder import Ladder
from ...media.picture import Picture
from .asking import Asker
from .canvas import Canvas
from .sightings import sight

# Square, so that a box in a wrong convention still lands on the picture and can be diagnosed; and off the
# diagonal, so that swapped axes miss it.
SIZE = Size(1000, 1000)
TRUE_BOX = Box(480, 120, 760, 300)
MIN_IOU = 0.7
"""A loosely drawn box overlaps by more than this, and one in a wrong convention by far less."""


@dataclass(frozen=True)
class Trial:
    model: str
    ok: bool
    message: str
    latency_ms: int


def try_model(hosted: HostedModel, cassettes: Cassettes | None = None) -> Trial:
    pixels = np.full((SIZE.height, SIZE.width, 3), 245, np.uint8)
    x0, y0, x1, y1 = map(int, TRUE_BOX)
    pixels[y0:y1, x0:x1] = (210, 30, 30)
    canvas = Canvas.from_picture(Picture(pixels, SIZE, hashlib.sha256(pixels.tobytes()).hexdigest()))
    started = time.monotonic()
    try:
        seen = sight(Asker(Ladder([hosted], cassettes), canvas), ["rectangle"]).value
        ok, message = _verdict(hosted, [sighting.box for sighting in seen.get("rectangle", ())])
    except SourceError as error:
        ok, message = False, error.message
    return Trial(hosted.name, ok, message, round((time.monotonic() - started) * 1000))


def _verdict(hosted: HostedModel, boxes: list[Box]) -> tuple[bool, str]:
    if len(boxes) != 1:
        return False, "It answered, but did not find exactly the one rectangle that was drawn."
    [box] = boxes
    if box.iou(TRUE_BOX) >= MIN_IOU:
        return True, f"It found the rectangle (overlap {box.iou(TRUE_BOX):.0%})."
    missed = f"Its box is {box.to_json()}, where the rectangle is at {TRUE_BOX.to_json()}."
    for y_first, seen in (
        (hosted.is_y_first, box),
        (not hosted.is_y_first, Box(box.y0, box.x0, box.y1, box.x1)),
    ):
        for factor in (1.0, sum(seen) / sum(TRUE_BOX)):
            if Box(*(value / factor for value in seen)).iou(TRUE_BOX) >= MIN_IOU:
                scale = "" if factor == 1 else f"@scale={round(hosted.box_scale * factor)}"
                return False, f"{missed} Name it as {hosted.name}@{'yx' if y_first else 'xy'}{scale}"
    return False, missed
