"""Does everything that stands in the light cast a shadow?"""

from __future__ import annotations

import numpy as np

from ...domain.outcomes import Outcome, held, not_applicable, passed, violation
from ...domain.shadows import Shadowless
from .ground import centred, in_pixels
from .length import measure
from .lighting import Lighting
from .naming import in_words, place

KIND = "shadow_presence"
LEAST_SCORE = 0.6
LEAST_IN_VIEW = 0.5
"""The share of the expected shadow that must be sunlit ground in plain view."""
SHORTEST = 0.02
"""In diagonals. A shorter shadow can go unseen."""


def check_presence(lighting: Lighting) -> Outcome:
    if not lighting.groups or lighting.shadows.sunlit is None:
        return not_applicable(KIND, "No light was found that must cast shadows.", reason="too_few_shadows")
    found = [
        violation(
            "shadow_missing",
            0.4,
            f"Sunlit ground lies where {in_words(thing.box, lighting.size)} should cast a shadow.",
            deviation=True,
            **place(thing.box, lighting.size),
        )
        for thing in lighting.shadows.shadowless
        if thing.score >= LEAST_SCORE and _in_plain_light(thing, lighting)
    ]
    return held(KIND, found, 0.55) if found else passed(KIND, "No sunlit object lacks its shadow.", 0.6)


def _in_plain_light(thing: Shadowless, lighting: Lighting) -> bool:
    """Whether the ground is visible and lit along the shadow that it should cast."""
    size, sunlit = lighting.size, lighting.shadows.sunlit
    assert sunlit is not None
    lengths = measure(lighting, lighting.groups[0])
    camera, (base, top) = lengths.camera, centred([thing.base, thing.top], size)
    shadow = np.median(camera.shadow(*lighting.points[:, lengths.members]), axis=0) * camera.height(base, top)
    path = camera.on_ground(base) + np.linspace(0.1, 1, 19)[:, None] * shadow
    points = path[:, :2] / np.maximum(path[:, 2:], 1e-9)
    if np.linalg.norm(points[-1] - base) < SHORTEST:
        return False
    shares = in_pixels(points, size) / size
    columns, rows = (shares[((shares >= 0) & (shares < 1)).all(1)] * sunlit.shape[::-1]).astype(int).T
    return bool(sunlit[rows, columns].sum() >= LEAST_IN_VIEW * len(points))
