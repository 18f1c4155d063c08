"""What a plan is made of."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..domain.geometry import Box, Size
from ..domain.repairs import Action
from .cutouts import Cutout
from .rasters import Mask, bounds, scale_mask, size_of


@dataclass(frozen=True, eq=False)
class Step:
    """One call of an inpainter. A move takes two: one that erases the thing, and one that paints it anew."""

    action: Action
    fault: str
    """The id of the claim whose check failed."""
    entity: str
    prompt: str
    """What the masked area should show."""
    negative_prompt: str
    erases: bool
    cutout: Cutout
    size: Size
    """Of the upright picture."""

    @property
    def mask(self) -> Mask:
        """Height x width of the upright picture: True where it is to be repainted."""
        return scale_mask(self.cutout.hole, self.size)

    @property
    def region(self) -> Box:
        stretch = [full / small for full, small in zip(self.size, size_of(self.cutout.hole), strict=True)]
        return Box(*(edge * by for edge, by in zip(bounds(self.cutout.hole), 2 * stretch, strict=True)))

    def to_json(self) -> dict[str, Any]:
        names = "action", "fault", "entity", "prompt", "negative_prompt"
        return {name: getattr(self, name) for name in names} | {"region": self.region.to_json()}


Edit = tuple[Step, ...]
"""The steps of one attempt."""


def holes(*edits: Edit) -> Mask:
    """All that they repaint, at the size of their cutouts."""
    return np.asarray(np.any([step.cutout.hole for edit in edits for step in edit], axis=0))
