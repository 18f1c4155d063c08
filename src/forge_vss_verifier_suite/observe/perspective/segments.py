"""Pixels to straight line segments."""

import cv2
import numpy as np

from ...domain.lines import Frame, Segments
from ...media.picture import Picture

LONG_SIDE = 640
"""Pixels. The time grows with the area, and the noise model in `domain.lines` is for this size."""
SHORTEST_PX = 5
"""A shorter segment's direction is uncertain by more than 5 degrees."""
MOST = 2500
"""Bounds the time on foliage and gravel."""
BORDER_PX = 4
"""An edge this near the picture's own is a frame or a trace of resizing."""
BLUR_PX = 0.6
"""Keeps the steps of a slanting edge from breaking it up."""


def find_segments(picture: Picture) -> Segments:
    """The longest segments, longest first, without those that a frame or letterbox draws."""
    side = min(LONG_SIDE, max(picture.size))
    grey = cv2.cvtColor(picture.scaled(side), cv2.COLOR_RGB2GRAY)
    blurred = cv2.GaussianBlur(grey, (0, 0), BLUR_PX)
    found = cv2.createLineSegmentDetector(cv2.LSD_REFINE_STD, scale=1).detect(blurred)[0]
    ends = np.zeros((0, 2, 2)) if found is None else found.reshape(-1, 2, 2).astype(float) + 1
    extent = np.array(grey.shape[::-1])
    on_border = ((ends < BORDER_PX).all(axis=1) | (ends > extent - BORDER_PX).all(axis=1)).any(axis=1)
    in_frame = (2 * ends[~on_border] / extent - 1) * Frame(picture.size).half
    segments = Segments(in_frame.reshape(-1, 4), 1 / side)
    longest = np.argsort(-segments.lengths, kind="stable")[:MOST]
    return segments[longest[segments.lengths[longest] * side >= SHORTEST_PX]]
