"""How closely the default arithmetic follows f32, beside how much mirroring a picture moves f32 itself.

python -m benchmarks.precision DATA/counting/recent [--pictures 60]
"""

from pathlib import Path

import click
import numpy as np
from PIL import Image

from forge_vss_verifier_suite.models import detr, dinov2, owlvit, siglip
from forge_vss_verifier_suite.models.networks import Networks

from .datasets import cases, held_out


def measure(
    networks: Networks, pixels: np.ndarray, labels: list[str], all_labels: list[str]
) -> dict[str, np.ndarray]:
    boxes = owlvit.propose(networks, pixels).logits(owlvit.embed_texts(networks, labels))
    best = -np.sort(-boxes, axis=0)[:12]
    picture = siglip.embed_images(networks, [pixels])
    return {
        "detr": (detr.run_detr(networks, pixels, 480).scores > 0.9).sum(axis=0),
        "owlvit": best,
        "drop": (best[:-1] - best[1:]).argmax(axis=0),
        "siglip": siglip.logits(picture, siglip.embed_texts(networks, all_labels))[0],
        "dinov2": dinov2.embed(networks, pixels),
    }


def compare(exact: dict[str, np.ndarray], other: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    seen = (exact["detr"] > 0) | (other["detr"] > 0)
    return {
        "DETR: the same count of a class that either sees": (exact["detr"] == other["detr"])[seen],
        "OWL-ViT: the largest drop is after the same box": exact["drop"] == other["drop"],
        "OWL-ViT: mean change of the three best logits": np.abs(exact["owlvit"] - other["owlvit"])[
            :3
        ].ravel(),
        "SigLIP: the same best label": np.array([exact["siglip"].argmax() == other["siglip"].argmax()]),
        "SigLIP: mean change of a logit": np.abs(exact["siglip"] - other["siglip"]),
        "DINOv2: cosine of a patch": (exact["dinov2"] * other["dinov2"]).mean(axis=-1).ravel(),
    }


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--pictures", default=60)
def main(folder: Path, pictures: int) -> None:
    counted = [case for case in cases(folder) if case.get("counts") and not held_out(case)]
    chosen = counted[:: max(len(counted) // pictures, 1)][:pictures]
    all_labels = sorted({f"a photo of a {label}" for case in chosen for label in case["counts"]})
    exact, fast = Networks(precision="f32"), Networks()
    rounded, mirrored = [], []
    for case in chosen:
        pixels = np.asarray(Image.open(case["path"]).convert("RGB"))
        labels = [f"a photo of a {label}" for label in case["counts"]]
        reference = measure(exact, pixels, labels, all_labels)
        rounded.append(compare(reference, measure(fast, pixels, labels, all_labels)))
        flipped = measure(exact, np.fliplr(pixels), labels, all_labels)
        mirrored.append(compare(reference, flipped | {"dinov2": flipped["dinov2"][:, :, ::-1]}))
    print(f"| Against f32, {len(chosen)} pictures | {fast.arithmetic} | f32, mirrored |\n|---|---|---|")
    for row in rounded[0]:
        means = (np.concatenate([each[row] for each in column]).mean() for column in (rounded, mirrored))
        print(f"| {row} | {' | '.join(f'{mean:.3f}' for mean in means)} |")


if __name__ == "__main__":
    main()
