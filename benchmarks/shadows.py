"""Every shadow target, through the public API: `python -m benchmarks.shadows DATA [--all]`.

DATA holds folders with a `cases.jsonl`. Only the held-out third is scored unless `--all` is given.
"""

import argparse
from collections import Counter, defaultdict
from pathlib import Path

import cv2
import numpy as np

from forge_vss_verifier_suite import Claims, Verifier
from forge_vss_verifier_suite.audit.store import MemoryStore
from forge_vss_verifier_suite.domain.geometry import Box
from forge_vss_verifier_suite.media.image import load_image
from forge_vss_verifier_suite.observe.scene import Scene
from forge_vss_verifier_suite.observe.shadows.segmentation import SHADE, segmentation

from .datasets import Case, cases, held_out, share

REAL = ("perspective", "shadows", "coco_val2017")
GENERATED = (
    "controlvp",
    "missing_shadow",
    "city_interior",
    "replaced_shadow",
    "shadows_dont_lie",
    "sd_houses",
)
MATCH_IOU = 0.3
SHADE_FROM = 0.5


def group(case: Case) -> str | None:
    """The row in which a case is counted."""
    folders = case["path"].parts
    if "kind" in case:
        if not case["violation"]:
            return "rendered, no violation"
        scored = case["verifier"] == "shadow_light" or case["kind"] == "floating"
        return f"rendered, {case['kind'].replace('consistent', 'declared_as_one')}" if scored else None
    if source := next((name for name in GENERATED if name in folders), None):
        return f"{source}, {case['origin']}"
    return "real photographs" if any(name in folders for name in REAL) else None


def matches(found: list[float], true: list[float]) -> bool:
    return Box(*found).iou(Box(*true)) >= MATCH_IOU


def sideways(pair: dict) -> bool:
    """A tested shadow that its own mirror image would contradict."""
    across, down = np.abs(np.subtract(pair["shadow_tip_xy"], pair["object_base_xy"]))
    return pair["tested"] and across > down


def mask_errors(verifier: Verifier, case: Case) -> np.ndarray:
    """Missed and true shadow pixels, then false and true clear ones. No result holds the mask."""
    true = cv2.imread(str(case["path"].parents[1] / case["shadow_mask"]), cv2.IMREAD_GRAYSCALE) > 127
    maps = segmentation(Scene(load_image(case["path"]), verifier.sources, np.inf)).maps
    found = cv2.resize(maps[..., SHADE], true.shape[::-1]) > SHADE_FROM
    return np.array([[(true & ~found).sum(), true.sum()], [(found & ~true).sum(), (~true).sum()]])


def main(data: Path, everything: bool) -> None:
    verifier = Verifier(backend="local", receipts=MemoryStore())
    rows: defaultdict[str, Counter[str]] = defaultdict(Counter)
    culprits, pairs, mirrored, pixels, seen = [], [], [], np.zeros((2, 2)), set()
    for case in (case for path in sorted(data.rglob("cases.jsonl")) for case in cases(path.parent)):
        lights, row = case.get("light_source_count", 1), group(case)
        if row is None or not (everything or held_out(case)) or (case["path"], lights) in seen:
            continue
        seen.add((case["path"], lights))
        claims = Claims(light_source_count=lights)
        results = verifier.examine(case["path"], claims, verifiers=["shadow_light", "perspective_depth"])
        shadow, perspective = (
            results["verifier_results"][name] for name in ("shadow_light", "perspective_depth")
        )
        floating = next(
            check["verdict"] for check in perspective["checks"] if check["kind"] == "floating_object"
        )
        compared = shadow["checks"][0]["verdict"] != "NOT_APPLICABLE"
        rows[row].update(["cases", shadow["verdict"], f"floating {floating}", *["compared"] * compared])
        if case.get("kind") == "shadow_direction_conflict" and shadow["verdict"] == "FAIL":
            blamed = shadow["hard_violations"][0]["bbox_xyxy"]
            culprits.append(any(matches(blamed, true) for true in case["culprits_xyxy"]))
        if row == "real photographs" and any(map(sideways, shadow["observations"]["shadows"])):
            photo = load_image(case["path"]).pixels
            mirrored.append(verifier.verify_shadow_light(np.hstack([photo, np.fliplr(photo)]))["verdict"])
        if "shadow_mask" in case:
            pixels += mask_errors(verifier, case)
            pairs += [
                any(
                    all(matches(found[key], true[key]) for key in ("object_xyxy", "shadow_xyxy"))
                    for found in shadow["observations"]["shadows"][:8]
                )
                for true in case.get("pairs", ())
            ]

    print("| Pictures | Cases | Shadows compared | FAIL | Flagged | Floating: FAIL | Floating: flagged |")
    print("|---|---|---|---|---|---|---|")
    for row, n in sorted(rows.items()):
        afloat = n["floating FAIL"], n["floating FAIL"] + n["floating HOLD"]
        counts = n["compared"], n["FAIL"], n["cases"] - n["PASS"], *afloat
        print(f"| {row} | {n['cases']} | {' | '.join(share(k, n['cases']) for k in counts)} |")
    print(f"\nFAILs that name a true culprit: {share(sum(culprits), len(culprits))} of {len(culprits)}")
    print(f"Labelled real pairs among the first eight: {share(sum(pairs), len(pairs))} of {len(pairs)}")
    fail, flagged = (
        share(k, len(mirrored)) for k in (mirrored.count("FAIL"), len(mirrored) - mirrored.count("PASS"))
    )
    print(f"Real photographs beside their mirror image: FAIL {fail}, flagged {flagged} of {len(mirrored)}")
    if pixels.all():
        print(f"Balanced error rate of the shadow mask: {50 * (pixels[:, 0] / pixels[:, 1]).sum():.1f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument(
        "--all", action="store_true", help="also score the cases on which thresholds were set"
    )
    arguments = parser.parse_args()
    main(arguments.data, arguments.all)
