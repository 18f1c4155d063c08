"""Pictures of squares, and a detector that really finds them, for tests that need many quick results."""

import json
import subprocess
import sys

import cv2
import numpy as np
from click.testing import CliRunner
from PIL import Image

from forge_vss_verifier_suite import Box, Detection, verify_batch
from forge_vss_verifier_suite.cli.main import main

VSS = (sys.executable, "-c", "from forge_vss_verifier_suite.cli.main import main; main()")


class SquareDetector:
    """Takes every bright square for a dog, and knows nothing of unicorns."""

    def __init__(self, name="squares"):
        self.name = name

    def knows(self, noun):
        return noun != "unicorn"

    def detect(self, pixels, nouns):
        _, _, boxes, _ = cv2.connectedComponentsWithStats((pixels.max(axis=2) > 128).astype(np.uint8))
        return [Detection("dog", Box(x, y, x + w, y + h), 0.999) for x, y, w, h, _ in boxes[1:].tolist()]


def squares(path, count, shade=0):
    pixels = np.full((120, 240, 3), shade, np.uint8)
    for index in range(count):
        pixels[40:80, 20 + 55 * index : 60 + 55 * index] = 255
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(pixels).save(path, "PNG")
    return path


def counted(source, counts=None, **options):
    """A batch's rows by name, from counting alone."""
    options = {"detector": SquareDetector(), "verifiers": ["count_containment"]} | options
    return {row["batch"]["name"]: row for row in verify_batch(source, counts, **options)}


def verdicts(rows):
    return {name: row["verdict"] for name, row in rows.items()}


def lines_of(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def vss(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), env={"COLUMNS": "200"})


def start_vss(*arguments):
    """As from a terminal. A background job inherits a SIGINT that is ignored."""
    heed_ctrl_c = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)"
    command = [*VSS[:-1], f"{heed_ctrl_c}; {VSS[-1]}", *map(str, arguments)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
