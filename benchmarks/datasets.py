"""Labelled folders, the part of them that is kept from tuning, and shares with intervals."""

import hashlib
import json
import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

Case = dict[str, Any]


def cases(folder: Path) -> Iterator[Case]:
    """Each line of the folder's `cases.jsonl`, with the file's `path` added."""
    for line in (Path(folder) / "cases.jsonl").read_text(encoding="utf-8").splitlines():
        case = json.loads(line)
        yield case | {"path": Path(folder) / (case.get("image") or case["video"])}


def held_out(case: Case) -> bool:
    """A fixed third of the scenes, on which nothing is tuned. Views of one scene stay together."""
    scene = case.get("scene_id") or case["image"]
    return hashlib.sha256(scene.encode()).digest()[0] % 3 == 0


def share(k: int, n: int) -> str:
    """`k` of `n` as a percentage with its 95% Wilson interval."""
    if n == 0:
        return "no cases"
    z2 = 1.96**2
    centre = (k + z2 / 2) / (n + z2)
    spread = math.sqrt(z2 * (k * (n - k) / n + z2 / 4)) / (n + z2)
    return f"{k / n:.1%} ({100 * max(centre - spread, 0):.0f}-{100 * (centre + spread):.0f})"
