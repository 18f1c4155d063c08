"""Embed the common nouns and the colours for OWL-ViT and SigLIP, and write them to the package.

    python -m training.phrases

Run it after changing `domain/taxonomy.py`, `domain/vocabulary.py` or the templates, and then refit with
`benchmarks.calibrate_counts`.
"""

import numpy as np

from forge_vss_verifier_suite.domain.labels import COLOURS
from forge_vss_verifier_suite.models.clip import unit
from forge_vss_verifier_suite.models.networks import Networks
from forge_vss_verifier_suite.observe.objects.phrases import PHRASES_FILE, SHIPPED, embed

# A colour's embedding is the average over these, so that it serves for any noun.
COLOURED = ("object", "car", "dog", "shirt", "cup", "bird", "chair", "flower", "ball", "bag")


def main() -> None:
    networks, arrays = Networks(), {"nouns": np.array(SHIPPED)}
    for model in ("owlvit", "siglip"):
        colours = sum(embed(networks, model, [f"{c} {noun}" for c in COLOURS]) for noun in COLOURED)
        rows = np.vstack([embed(networks, model, SHIPPED), unit(colours)])
        mean = rows.mean(axis=0)
        step = np.abs(rows - mean).max(axis=0) / 127
        arrays |= {
            model: ((rows - mean) / step).round().astype(np.int8),
            f"{model}_mean": mean,
            f"{model}_step": step,
        }
    np.savez_compressed(PHRASES_FILE, **arrays)


if __name__ == "__main__":
    main()
