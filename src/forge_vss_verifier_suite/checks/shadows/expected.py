"""Where an object's shadow must lie, by the light that casts the other objects' shadows."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ...domain.lines import Floats
from ...domain.shadows import BareFoot
from .ground import Camera, centred, in_pixels
from .length import measure
from .lighting import Lighting
from .wedges import Bools

LEAST_SCORE = 0.9
"""That the object is whole. Below it, it is often a racket or a bow, which is held above the ground."""
LEAST_BACKING = 0.95
"""The summed scores of the shadows that give the light: one certain shadow, or two likely ones."""
SHORTEST = 0.02
"""In diagonals. A shorter shadow can go unseen."""
LEAST_HEIGHT = 0.3
"""Of the shortest thing that casts a shadow. What is much smaller is often a ball in flight."""


@dataclass(frozen=True, eq=False)
class Expected:
    lighting: Lighting
    thing: BareFoot
    camera: Camera
    per_height: Floats
    """Each other object's shadow for a unit of its height, after their median."""

    @classmethod
    def of(cls, thing: BareFoot, lighting: Lighting) -> Expected | None:
        """None where the others say too little, or the shadow would be too small to see."""
        own = {index for index, pair in enumerate(lighting.pairs) if pair.object_box == thing.box}
        others = max((members - own for members in lighting.suns), key=len) if lighting.pairs else frozenset()
        if thing.score < LEAST_SCORE or lighting.weights[sorted(others)].sum() < LEAST_BACKING:
            return None
        camera, points = measure(lighting, others).camera, lighting.points[:, sorted(others)]
        shadows = camera.shadow(*points)
        expected = cls(lighting, thing, camera, np.vstack([np.median(shadows, axis=0), shadows]))
        base, top = centred([thing.base, thing.top], lighting.size)
        tall = camera.height(base, top) >= LEAST_HEIGHT * camera.height(points[0], points[1]).min()
        long = np.linalg.norm(expected.paths(0.0)[0, -1] - thing.base) >= SHORTEST * lighting.size.diagonal
        return expected if tall and long else None

    @property
    def references(self) -> int:
        return len(self.per_height) - 1

    def paths(self, lift: float) -> Floats:
        """Estimates x steps x 2: its axis's shadow in pixels, were it `lift` of its height in the air."""
        base, top = centred([self.thing.base, self.thing.top], self.lighting.size)
        # Raising a thing and bringing it nearer in proportion leaves its picture as it is.
        seeming = self.camera.height(base, top)
        nearer = 1 / (1 + lift * seeming)
        foot = nearer * (self.camera.on_ground(base) - lift * seeming * self.camera.zenith)
        heights = nearer * seeming * (lift + np.linspace(0.08, 0.92, 15))
        points = foot + heights[:, None] * self.per_height[:, None]
        return in_pixels(points[..., :2] / np.maximum(points[..., 2:], 1e-9), self.lighting.size)

    def on(self, grid: Bools, points: Floats, slack_cells: int = 0) -> Bools:
        """Whether each point lies on or near a true cell of a grid over the picture."""
        steps = np.arange(-slack_cells, slack_cells + 1)
        around = np.stack(np.meshgrid(steps, steps), -1).reshape(-1, 2)
        cells = np.floor(points / self.lighting.size * grid.shape[::-1])[..., None, :] + around
        columns, rows = np.moveaxis(np.clip(cells + 1, 0, np.add(grid.shape[::-1], 1)).astype(int), -1, 0)
        return np.asarray(np.pad(grid, 1)[rows, columns].any(-1))
