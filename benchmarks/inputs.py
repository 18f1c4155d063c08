"""The memory that a 50-megapixel photo takes to read, in each format.

python -m benchmarks.inputs
"""

import multiprocessing
import resource
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import pillow_heif
from PIL import Image

from forge_vss_verifier_suite.media.image import load_image

PHOTO = Path(__file__).parents[1] / "examples" / "coffee.jpg"
FILES = {
    "baseline.jpg": {},
    "progressive.jpg": {"progressive": True},
    "photo.png": {"compress_level": 1},
    "lossy.webp": {"method": 0},
    "lossless.webp": {"lossless": True, "method": 0, "quality": 0},
    "photo.avif": {"speed": 10},
    "photo.heic": {"enc_params": {"preset": "ultrafast"}},
    "plain.tif": {},
    "lzw.tif": {"compression": "tiff_lzw"},
    "photo.bmp": {},
}


def peak_mb():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def save(path):
    pillow_heif.register_heif_opener()
    Image.open(PHOTO).resize((8660, 5774)).save(path, **FILES[path.name])


def added_mb(path):
    before = peak_mb()
    load_image(path)
    return peak_mb() - before


def main():
    fresh = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), max_tasks_per_child=1)
    with tempfile.TemporaryDirectory() as folder, fresh:
        for name in FILES:
            fresh.submit(save, Path(folder, name)).result()
            print(f"{name:18}{fresh.submit(added_mb, Path(folder, name)).result():5.0f} MB")


if __name__ == "__main__":
    main()
