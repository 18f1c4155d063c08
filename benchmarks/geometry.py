"""Score the perspective and shadow verifiers, through the public API, on every labelled folder under DATA.

    python -m benchmarks.geometry DATA... [--all]

Only the held-out third is scored unless `--all` is given. `training.buildings` writes a folder to score too.
"""

import argparse
import io
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from forge_vss_verifier_suite import Claims, Verifier
from forge_vss_verifier_suite.audit.store import MemoryStore
from forge_vss_verifier_suite.domain.geometry import Box
from forge_vss_verifier_suite.media.image import load_image

from . import warps
from .datasets import Case, auroc, cases, held_out, share

VERIFIERS = ("perspective_depth", "shadow_light")
REAL = "Real photographs"
WITHIN_DEG, MATCH_IOU, FIRST_SHADOWS = 4, 0.3, 8
EQUAL_SIDE, EQUAL_QUALITY = 640, 85


def row_of(case: Case) -> str | None:
    """None where a picture's labels say nothing of its geometry."""
    folder = case["path"].parents[1]
    if "kind" in case:
        faulty = case["violation"] and case["verifier"] in VERIFIERS
        return f"Rendered: {case['kind'].replace('consistent', 'as_one') if faulty else 'no violation'}"
    if "origin" in case:
        return f"{folder.name}: {case['origin']}"
    if "style" in case:
        return f"Galleries: {'photographic' if case['style'] == 'photo' else 'drawings, anime and 3D'}"
    return REAL if folder.parent.name in ("perspective", "shadows") or folder.name == "coco_val2017" else None


def edits(case: Case) -> Iterator[tuple[str, np.ndarray]]:
    """Copies of a photograph that are still true, and others that are not."""
    pixels, rng = load_image(case["path"]).pixels, np.random.default_rng(list(case["image"].encode()))
    if "zenith_index" in case:
        yield "Buildings: one half sheared by 8-20 degrees", warps.sheared(pixels, rng)
        yield "Buildings: cropped", warps.cropped(pixels, rng)
        yield "Buildings: barrel distortion", warps.distorted(pixels, rng)
        yield "Buildings: turned by 180 degrees", np.rot90(pixels, 2).copy()
    elif any(map(sideways, case["pairs"])):
        yield "Labelled sideways shadow, beside its mirror image", np.hstack([pixels, np.fliplr(pixels)])


def sideways(pair: dict) -> bool:
    thing, shadow = Box(*pair["object_xyxy"]), Box(*pair["shadow_xyxy"])
    return abs(shadow.centre.x - thing.centre.x) > max(abs(shadow.centre.y - thing.y1), thing.height / 4)


def equalised(path: Path) -> bytes:
    """At one size and compression, so that neither can give a picture's origin away."""
    picture = ImageOps.contain(Image.open(path).convert("RGB"), (EQUAL_SIDE, EQUAL_SIDE))
    picture.save(stream := io.BytesIO(), "JPEG", quality=EQUAL_QUALITY)
    return stream.getvalue()


def matches(found: dict, true: dict) -> bool:
    return all(Box(*found[key]).iou(Box(*true[key])) >= MATCH_IOU for key in ("object_xyxy", "shadow_xyxy"))


def direction_errors(case: Case, points: list[list[float]]) -> np.ndarray:
    """For each true direction, the degrees to the nearest returned point, through the true camera."""
    focal, (x, y) = case["camera"]["focal_px"], case["camera"]["principal_point"]
    back = np.linalg.inv([[focal, 0, x], [0, focal, y], [0, 0, 1]]).T
    true, found = (np.reshape(each, (-1, 3)) @ back for each in (case["vanishing_points"], points))
    true, found = (rays / np.linalg.norm(rays, axis=1, keepdims=True) for rays in (true, found))
    return np.degrees(np.arccos(np.abs(true @ found.T).max(axis=1, initial=0).clip(0, 1)))


class Scorecard:
    def __init__(self) -> None:
        self.verifier = Verifier(backend="local", receipts=MemoryStore())
        self.rows, self.causes = defaultdict(Counter), defaultdict(Counter)
        self.hits, self.rankings = defaultdict(list), defaultdict(lambda: defaultdict(list))

    def verify(self, row: str | None, image: Path | bytes | np.ndarray, lights: int = 1) -> dict:
        result = self.verifier.verify(image, Claims(light_source_count=lights), verifiers=VERIFIERS)
        for name, part in result["verifier_results"].items():
            if part["status"] != "ok":
                raise SystemExit(part["message"])
            self.rows[row].update([(name, part["verdict"])])
            flagged = (c for c in part["checks"] if c["verdict"] in ("HOLD", "FAIL"))
            self.causes[row].update(c["kind"] + " (advisory)" * c.get("advisory", False) for c in flagged)
            self.rows[row]["measured", name] += "deviation_deg" in part["observations"]
        self.rows[row].update(["cases", result["verdict"]])
        return result

    def add(self, row: str, case: Case) -> None:
        result = self.verify(row, case["path"], case.get("light_source_count", 1))
        lines, light = (result["verifier_results"][name] for name in VERIFIERS)
        if "vanishing_points" in case and "camera" in case and row == REAL:
            errors = direction_errors(case, lines["observations"]["vanishing_points"])
            self.hits[f"True directions within {WITHIN_DEG} degrees"] += list(errors <= WITHIN_DEG)
        if "culprit_xyxy" in case and (hard := lines["hard_violations"] + light["hard_violations"]):
            blamed = Box(*hard[0].get("bbox_xyxy", (0, 0, 1, 1)))
            culprits = case.get("culprits_xyxy", [case["culprit_xyxy"]])
            boxed = any(blamed.intersection(Box(*true)) > blamed.area / 2 for true in culprits)
            self.hits["FAILs of renders that box a true culprit"].append(boxed)
        if row == REAL and "pairs" in case:
            found = light["observations"]["shadows"][:FIRST_SHADOWS]
            hits = [any(matches(pair, true) for pair in found) for true in case["pairs"]]
            self.hits[f"Labelled real pairs among the first {FIRST_SHADOWS}"] += hits
        if row == REAL and ("zenith_index" in case or "pairs" in case):
            for edited, pixels in edits(case):
                self.verify(edited, pixels)
        if row.startswith("city_interior"):
            result = self.verify(None, equalised(case["path"]))
            seen = result["verifier_results"]["perspective_depth"]["observations"]
            self.rankings["deviation_deg"][case["origin"]].append(seen.get("deviation_deg", 0))
            self.rankings["score"][case["origin"]].append(-result["score"])

    def print(self) -> None:
        print(
            "| Pictures | Cases | FAIL | Flagged | Perspective, then shadows: FAIL/HOLD/measured | Checks |"
        )
        print("|---|---|---|---|---|---|")
        for row in sorted(filter(None, self.rows)):
            n = self.rows[row]
            shares = (share(k, n["cases"]) for k in (n["FAIL"], n["cases"] - n["PASS"]))
            each = ", ".join(f"{n[v, 'FAIL']}/{n[v, 'HOLD']}/{n['measured', v]}" for v in VERIFIERS)
            why = ", ".join(f"{kind} {count}" for kind, count in self.causes[row].most_common())
            print(f"| {row} | {n['cases']} | {' | '.join(shares)} | {each} | {why} |")
        for name, hits in self.hits.items():
            print(f"{name}: {share(sum(hits), len(hits))} of {len(hits)}")
        for name, values in self.rankings.items():
            generated, real = values["generated"], values["real"]
            print(
                f"AUROC of {name}, {len(generated)} generated, {len(real)} real: {auroc(generated, real):.2f}"
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, nargs="+")
    parser.add_argument("--all", action="store_true", help="also score the cases that thresholds were set on")
    arguments, card = parser.parse_args(), Scorecard()
    for listing in sorted(path for data in arguments.data for path in data.resolve().rglob("cases.jsonl")):
        for case in cases(listing.parent):
            if "path" in case and (row := row_of(case)) and (arguments.all or held_out(case)):
                card.add(row, case)
    card.print()


if __name__ == "__main__":
    main()
