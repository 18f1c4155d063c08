"""Score the perspective verifier on every labelled folder under DATA.

    python -m benchmarks.perspective DATA [--all]

Only the held-out third is scored unless `--all` is given. `training.buildings` writes a folder to score too.
"""

import argparse
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from forge_vss_verifier_suite import Verifier
from forge_vss_verifier_suite.audit.store import MemoryStore
from forge_vss_verifier_suite.checks.perspective.horizon import check_shared_horizon
from forge_vss_verifier_suite.checks.perspective.surface import check_surfaces
from forge_vss_verifier_suite.domain.lines import Frame
from forge_vss_verifier_suite.media.image import load_image
from forge_vss_verifier_suite.observe.perspective.segments import find_segments
from forge_vss_verifier_suite.observe.perspective.structure import find_structure

from . import warps
from .datasets import Case, cases, held_out, share

REAL = "real: all"
WITHIN_DEG = 4


def rows_of(case: Case, folder: Path) -> list[str]:
    """The rows that a picture counts towards. None, where its labels say nothing of perspective."""
    if "kind" in case:
        if not case["violation"]:
            return ["rendered: no violation"]
        return [f"rendered: {case['kind']}"] if case["verifier"] == "perspective_depth" else []
    if "origin" in case:
        return [f"{folder.name}: {case['origin']}"]
    if folder.parent.name in ("perspective", "shadows") or folder.name == "coco_val2017":
        return [REAL, f"real: {folder.name}"]
    return []


def edits(case: Case) -> Iterator[tuple[str, np.ndarray]]:
    """Copies of a photograph of buildings: two that are still true, and three that are not."""
    pixels, rng = load_image(case["path"]).pixels, np.random.default_rng(list(case["image"].encode()))
    yield "real buildings: cropped", warps.cropped(pixels, rng)
    yield "real buildings: barrel distortion", warps.distorted(pixels, rng)
    yield "real buildings: turned by 180", np.rot90(pixels, 2).copy()
    yield "real buildings: turned by 90", np.rot90(pixels, rng.choice([1, 3])).copy()
    zenith = case["vanishing_points"][case["zenith_index"]]
    yield "real buildings: one side sheared", warps.sheared(pixels, zenith, rng)


def direction_errors(case: Case, points: list[list[float]]) -> np.ndarray:
    """For each true direction, the degrees to the nearest returned point, through the true camera."""
    focal, (x, y) = case["camera"]["focal_px"], case["camera"]["principal_point"]
    back = np.linalg.inv([[focal, 0, x], [0, focal, y], [0, 0, 1]]).T
    true, found = (np.reshape(each, (-1, 3)) @ back for each in (case["vanishing_points"], points))
    true, found = (rays / np.linalg.norm(rays, axis=1, keepdims=True) for rays in (true, found))
    return np.degrees(np.arccos(np.abs(true @ found.T).max(axis=1, initial=0).clip(0, 1)))


def horizon_error(case: Case, horizon: list[float]) -> float:
    """The larger gap at the picture's two sides, as a share of its height."""
    sides = np.array([0, case["width"]])
    true, found = ((a * sides + c) / b for a, b, c in (case["horizon"], horizon))
    return float(np.abs(true - found).max() / case["height"])


def geometry_seconds(path: Path) -> float:
    """The CPU time of measuring and testing the lines."""
    picture = load_image(path)
    start = time.process_time()
    structure = find_structure(find_segments(picture), Frame(picture.size))
    check_surfaces(structure)
    check_shared_horizon(structure)
    return time.process_time() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--all", action="store_true")
    arguments = parser.parse_args()
    verify = Verifier(backend="local", receipts=MemoryStore()).verify_perspective_depth
    verdicts, causes = defaultdict(Counter), defaultdict(Counter)
    directions, horizons, buildings = [], [], []

    def score(rows: list[str], image: Path | np.ndarray) -> dict:
        result = verify(image)
        if result["verdict"] == "ERROR":
            raise SystemExit(result["message"])
        for row in rows:
            verdicts[row][result["verdict"]] += 1
            causes[row].update(c["kind"] for c in result["checks"] if c["verdict"] in ("HOLD", "FAIL"))
        return result["observations"]

    for listing in sorted(arguments.data.resolve().rglob("cases.jsonl")):
        for case in cases(listing.parent):
            if not (rows := rows_of(case, listing.parent)) or not (arguments.all or held_out(case)):
                continue
            seen = score(rows, case["path"])
            if "zenith_index" in case:
                horizons.append(horizon_error(case, seen["horizon"]) if seen.get("horizon") else np.inf)
                buildings.append(case["path"])
                if "camera" in case:
                    directions += direction_errors(case, seen.get("vanishing_points", [])).tolist()
                for row, pixels in edits(case):
                    score([row], pixels)

    print("| Pictures | Count | FAIL | Flagged | PASS | Checks that flagged |\n|---|---|---|---|---|---|")
    for row, counted in sorted(verdicts.items()):
        counts = counted["FAIL"], counted["FAIL"] + counted["HOLD"], counted["PASS"]
        shares = " | ".join(share(count, counted.total()) for count in counts)
        why = ", ".join(f"{kind} {count}" for kind, count in causes[row].most_common())
        print(f"| {row} | {counted.total()} | {shares} | {why} |")
    if directions:
        found = share(sum(error <= WITHIN_DEG for error in directions), len(directions))
        print(f"\n{len(directions)} true directions: {found} within {WITHIN_DEG} degrees,", end=" ")
        print(f"median {np.median(directions):.1f} degrees")
    if horizons:
        near = share(sum(error <= 0.05 for error in horizons), len(horizons))
        print(f"{len(horizons)} horizons: {near} within 5% of the height, median {np.median(horizons):.1%}")
        print(f"Line geometry: median {1000 * np.median(list(map(geometry_seconds, buildings))):.0f} CPU ms")


if __name__ == "__main__":
    main()
