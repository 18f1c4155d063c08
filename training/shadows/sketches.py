"""Cheap extra scenes for the second network: true maps, spoilt in the ways that the first one spoils them.

`python -m training.shadows.sketches FOLDER COUNT`. It resumes.
"""

import sys
from pathlib import Path

import cv2
import numpy as np

from forge_vss_verifier_suite.observe.shadows.segmentation import CAST, CELL, OBJECT, Segmentation

from ..renderer.textures import Rng
from .corpus import save_maps, sketch_path
from .scenes import LABELS, outline


def _field(rng: Rng, cells: int) -> np.ndarray:
    return cv2.resize(rng.standard_normal((cells, cells), np.float32), LABELS, interpolation=cv2.INTER_CUBIC)


def _spoil(rng: Rng, maps: np.ndarray) -> np.ndarray:
    maps = cv2.GaussianBlur(maps.astype(np.float32) / 255, (0, 0), rng.uniform(0.3, 0.8))
    for channel, fading in ((CAST, 0.5), (OBJECT, 0.25)):
        maps[..., channel] *= np.clip(1.2 + rng.uniform(0, fading) * _field(rng, 14), 0, 1)
    if rng.random() < 0.4:
        stains = np.clip((_field(rng, 24) + 0.4 * _field(rng, 70) - rng.uniform(2.2, 3)) * 4, 0, rng.random())
        maps[..., CAST] = np.maximum(maps[..., CAST], stains * maps[..., -1])
    return maps


def _votes(rng: Rng, ids: np.ndarray) -> np.ndarray:
    cells = ids.reshape(len(ids) // CELL, CELL, -1, CELL).max((1, 3))
    cells = np.where(cells > 0, cells, cv2.dilate(cells, np.ones((3, 3), np.uint8)))
    votes = np.zeros((*cells.shape, 5), np.float32)
    for number in np.unique(cells[cells > 0]):
        x, y, width, height = cv2.boundingRect((ids == number).view(np.uint8))
        own, spread = cells == number, rng.uniform(0.01, 0.07) * np.array([width, height] * 2) + 0.3
        noise = rng.normal(0, spread) + rng.normal(0, spread / 2, (own.sum(), 4))
        votes[own] = np.column_stack(
            [noise + np.array([x, y, x + width, y + height]), np.full(own.sum(), 0.8)]
        )
    return votes


def main(folder: Path, count: int) -> None:
    (folder / "sketches").mkdir(parents=True, exist_ok=True)
    for index in range(count):
        if not (path := sketch_path(folder, index)).exists():
            seed = int(path.stem)
            rng, labels = np.random.default_rng([seed, 1]), outline(seed)
            seen = Segmentation(_spoil(rng, labels.pop("maps")), _votes(rng, labels["ids"]), 0, 0)
            save_maps(path, seen, labels)


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]))
