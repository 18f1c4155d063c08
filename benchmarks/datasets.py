"""Labelled folders, the part of them that is kept from tuning, and shares with intervals."""

import hashlib
import json
import math
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

Case = dict[str, Any]


def cases(folder: Path) -> Iterator[Case]:
    """Each line of the folder's `cases.jsonl`, with the `path` of its picture or clip added."""
    for line in (Path(folder) / "cases.jsonl").read_text(encoding="utf-8").splitlines():
        case = json.loads(line)
        file = case.get("image") or case.get("video")
        yield case | ({"path": Path(folder) / file} if file else {})


def held_out(case: Case) -> bool:
    """A fixed third of the cases, set aside from tuning.

    Pictures from galleries, which have a `style`, go by their source, since one source repeats its scenes.
    Elsewhere the views of one scene, or the pictures of one prompt, stay together.
    """
    if "style" in case and "source" in case:
        # Sources differ in size. This byte of the hash is one that divides the pictures nearest to a third.
        return hashlib.sha256(case["source"].encode()).digest()[4] % 3 == 0
    scene = case.get("scene_id") or case.get("group") or case.get("image") or case["prompt"]
    return hashlib.sha256(scene.encode()).digest()[0] % 3 == 0


def auroc(higher: Sequence[float], lower: Sequence[float]) -> float:
    """How often one of `higher` is above one of `lower`. A tie counts half."""
    return float(np.sign(np.subtract.outer(higher, lower)).mean() + 1) / 2


def share(k: int, n: int) -> str:
    """`k` of `n` as a percentage with its 95% Wilson interval."""
    if n == 0:
        return "no cases"
    z2 = 1.96**2
    centre = (k + z2 / 2) / (n + z2)
    spread = math.sqrt(z2 * (k * (n - k) / n + z2 / 4)) / (n + z2)
    return f"{k / n:.1%} ({100 * max(centre - spread, 0):.0f}-{100 * (centre + spread):.0f})"
