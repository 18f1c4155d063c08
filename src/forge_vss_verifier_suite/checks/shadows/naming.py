"""How violations point at shadows."""

import math
from string import ascii_uppercase
from typing import TypedDict

from ...domain.geometry import Box, Size, location_hint
from ...domain.shadows import ShadowPair, Shadows


def _heading_deg(pair: ShadowPair) -> float:
    """Anticlockwise from the picture's right."""
    x, y = pair.shadow_tip.x - pair.object_base.x, pair.object_base.y - pair.shadow_tip.y
    return math.degrees(math.atan2(y, x)) % 360


def shadow_name(pair: ShadowPair, shadows: Shadows) -> str:
    lap, letter = divmod(shadows.pairs.index(pair), len(ascii_uppercase))
    return f"shadow_{ascii_uppercase[letter] * (lap + 1)}_{round(_heading_deg(pair)) % 360}deg"


class Place(TypedDict):
    entity: str
    bbox_xyxy: list[float]
    location_hint: str


def place(box: Box, size: Size, label: str = "object") -> Place:
    return {"entity": label, "bbox_xyxy": box.to_json(), "location_hint": location_hint(box.centre, size)}


def in_words(box: Box, size: Size, label: str = "object") -> str:
    return f"the {label} in the {location_hint(box.centre, size).replace('_', ' ')}"
