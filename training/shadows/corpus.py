"""Render scenes and cache their features: `python -m training.shadows.corpus FOLDER COUNT`. It resumes."""

import sys
from pathlib import Path

import cv2
import numpy as np

from forge_vss_verifier_suite.models.dinov2 import embed
from forge_vss_verifier_suite.models.networks import Networks
from forge_vss_verifier_suite.observe.shadows.segmentation import Segmentation

FIRST_SKETCH_SEED = 1_000_000
FEATURE_STEP = 0.1
"""Features are stored as bytes, in steps of this."""


def seeds(folder: Path) -> list[int]:
    return sorted(int(path.stem) for path in folder.glob("*.npy"))


def sketch_path(folder: Path, index: int) -> Path:
    return folder / "sketches" / f"{FIRST_SKETCH_SEED + index}.npz"


def read(path: Path) -> dict[str, np.ndarray]:
    with np.load(path) as stored:
        return dict(stored)


def save_maps(path: Path, seen: Segmentation, labels: dict[str, np.ndarray]) -> None:
    """One scene for the second network."""
    maps, votes = np.uint8(seen.maps * 255.9), seen.votes.astype(np.float16)
    np.savez(
        path,
        seen=maps,
        votes=votes,
        boxes=seen.objects(),
        **{key: labels[key] for key in ("ids", "casters", "points")},
    )


def load(folder: Path, seed: int) -> dict[str, np.ndarray]:
    sample = read(folder / f"{seed}.npz")
    sample["picture"] = cv2.imdecode(sample["picture"], cv2.IMREAD_COLOR)
    return sample | {"features": np.load(folder / f"{seed}.npy", mmap_mode="r")}


def main(folder: Path, count: int) -> None:
    from .scenes import scene  # Training reads the corpus without Numba.

    folder.mkdir(parents=True, exist_ok=True)
    networks = Networks(concurrency=2)
    for seed in sorted(set(range(count)) - set(seeds(folder))):
        sample = scene(seed)
        features = np.clip(np.rint(embed(networks, sample["picture"]) / FEATURE_STEP), -127, 127)
        full_colour = [cv2.IMWRITE_JPEG_SAMPLING_FACTOR, cv2.IMWRITE_JPEG_SAMPLING_FACTOR_444]
        sample["picture"] = cv2.imencode(".jpg", sample["picture"], full_colour)[1]
        np.savez_compressed(folder / f"{seed}.npz", **sample)
        with (folder / "partial").open("wb") as stream:
            np.save(stream, features.astype(np.int8))
        (folder / "partial").rename(folder / f"{seed}.npy")


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]))
