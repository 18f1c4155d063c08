"""Measure the ranges that the int8 networks are rounded to, and write them to models/ranges/.

    python -m training.int8 [NETWORK]...

The pictures are those in examples/, with crops, collages, cartoons and cut-outs made from them. No labels
are used. `python -m benchmarks.precision` then shows how closely the result follows f32.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import click
import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from forge_vss_verifier_suite.media.picture import Pixels
from forge_vss_verifier_suite.models import detr, dinov2, int8, owlvit, siglip
from forge_vss_verifier_suite.models.graph import Node, Weights
from forge_vss_verifier_suite.models.networks import Network, Networks
from forge_vss_verifier_suite.models.runtime import ov

PICTURES, SIDE = 30, 768
HEADROOM = 1.15
"""Other pictures reach a little further than these."""


class Recipe(NamedTuple):
    network: Network
    run: Callable[[Networks, Pixels], object]
    layers: str
    """A pattern for the names of those that are rounded."""


# The last four perceptrons' outputs are sparse with a few huge values. Rounding them too takes SigLIP's
# agreement with f32 from a cosine of 0.997 to 0.97.
_CLIP_LAYERS = r"encoder(?!.*\.(8|9|10|11)\.mlp\.fc2)"
RECIPES = {
    # Rounding the first stage too doubles the error of the scores, and saves 7% of the time.
    "detr": Recipe(
        detr.NETWORK, lambda networks, pixels: detr.run_detr(networks, pixels, 480), r"^layer[234]"
    ),
    "owlvit": Recipe(owlvit.IMAGE, owlvit.propose, _CLIP_LAYERS),
    "siglip": Recipe(
        siglip.IMAGE, lambda networks, pixels: siglip.embed_images(networks, [pixels]), _CLIP_LAYERS
    ),
    "dinov2": Recipe(dinov2.BACKBONE, dinov2.embed, r"encoder"),
}


def pictures() -> Iterator[Pixels]:
    rng = np.random.default_rng(0)
    paths = sorted((Path(__file__).parents[1] / "examples").glob("*.jpg"))
    examples = [np.asarray(Image.open(path).convert("RGB")) for path in paths]

    def crop(side: int = SIDE) -> Pixels:
        whole, share = examples[rng.integers(len(examples))], rng.uniform(0.3, 1)
        rows, columns = (
            slice(start := int(rng.uniform(0, 1 - share) * n), start + int(share * n))
            for n in whole.shape[:2]
        )
        channels = rng.permutation(3) if rng.random() < 0.5 else [0, 1, 2]
        return np.array(Image.fromarray(whole[rows, columns, channels]).resize((side, side)))

    def collage() -> Pixels:
        return np.vstack([np.hstack([crop(), crop()]) for _ in range(2)])

    def cartoon() -> Pixels:
        flat = cv2.medianBlur(crop(), 9) // 64 * 85
        flat[cv2.dilate(cv2.Canny(flat, 200, 400), np.ones((2, 2))) > 0] = 0
        return flat

    def cut_outs() -> Pixels:
        page = np.full((SIDE, SIDE, 3), rng.choice([0, 255, 255]), np.uint8)
        for side in rng.integers(100, 300, 5):
            top, left = rng.integers(0, SIDE - side, 2)
            page[top : top + side, left : left + side] = crop(side)
        return page

    yield from examples
    for index in range(PICTURES - len(examples)):
        yield (crop, collage, cartoon, cut_outs)[index % 4]()


class Recorder(Networks):
    """Runs one graph in f32, and keeps each channel's lowest, highest, mean and mean square at `layers`."""

    def __init__(self, model: Any, layers: list[Node]) -> None:
        super().__init__()
        self.outputs = len(model.outputs)
        tapped = ov.Model(
            [*model.outputs, *(layer.input_value(0) for layer in layers)], model.get_parameters()
        )
        self.compiled = ov.Core().compile_model(tapped, "CPU", {"INFERENCE_PRECISION_HINT": "f32"})
        self.seen: list[list[NDArray[Any]]] = [[] for _ in layers]

    def run(self, network: Network, *inputs: NDArray[Any]) -> tuple[NDArray[Any], ...]:
        outputs = self.compiled(inputs, share_outputs=True).to_tuple()
        for seen, x in zip(self.seen, outputs[self.outputs :], strict=True):
            rows = x[0].reshape(x.shape[1], -1).T if x.ndim == 4 else x.reshape(-1, x.shape[-1])
            seen.append(np.stack([rows.min(0), rows.max(0), rows.mean(0), (rows**2).mean(0)]))
        return outputs[: self.outputs]


def choose_range(layer: Node, seen: NDArray[Any]) -> NDArray[np.float16]:
    """Each channel's step, origin and mean. No channel is clipped."""
    low, high, mean = seen[:, 0].min(0), seen[:, 1].max(0), seen[:, 2].mean(0)
    variance = (seen[:, 3].mean(0) - mean**2).clip(min=0)
    convolution = layer.get_type_name() == "Convolution"
    span = high if convolution else high - low
    if layer.get_friendly_name().endswith("conv1"):  # It shares its input with a shortcut.
        return np.stack([np.full_like(span, span.max() / 255), 0 * span, mean]).astype(np.float16)
    weights = np.concatenate([int8.weights_of(each) for each in int8.layers_reading(layer.input_value(0))])
    weights = weights.reshape(len(weights), len(span), -1)
    energy, largest = (weights**2).sum(axis=(0, 2)), np.abs(weights).max(axis=2)

    def noise(step: NDArray[Any]) -> float:
        """Of the outputs, from rounding the inputs and from rounding the weights that are scaled to match."""
        weight_steps = (largest * step).max(axis=1) / 127
        return energy @ step**2 + (weight_steps**2).sum() * weights.shape[2] * (variance / step**2).sum()

    # A narrow channel gets a coarser step than it needs, the more so the less its weights matter.
    slack = (energy.mean() / energy.clip(min=energy.mean() / 100)) ** 0.25
    floors = [times * np.median(span) * each for times in (1.5, 2, 3, 5, 8, 16) for each in (1, slack)]
    step = min(
        (np.maximum(span * HEADROOM, floor).clip(max=span.max() * HEADROOM) / 255 for floor in floors),
        key=noise,
    )
    origin = (
        0 * step if convolution else low.min() - step / 2 if int8.is_one_sided(layer) else (low + high) / 2
    )
    return np.stack([step, origin, mean]).astype(np.float16)


@click.command(help=__doc__)
@click.argument("names", nargs=-1, type=click.Choice(list(RECIPES)))
def main(names: tuple[str, ...]) -> None:
    for network, run, pattern in (RECIPES[name] for name in names or RECIPES):
        model = network.build(Weights(Networks().store.path(network.checkpoint)))
        layers = [
            node
            for node in model.get_ordered_ops()
            if int8.is_layer(node)
            and re.search(pattern, node.get_friendly_name())
            and int8.layers_reading(node.input_value(0))[0].get_name() == node.get_name()
        ]
        recorder = Recorder(model, layers)
        for pixels in pictures():
            run(recorder, pixels)
        ranges = {
            layer.get_friendly_name(): choose_range(layer, np.array(seen))
            for layer, seen in zip(layers, recorder.seen, strict=True)
        }
        np.savez_compressed(network.ranges, **ranges)
        print(f"{network.name}: {len(ranges)} inputs, {network.ranges.stat().st_size // 1000} kB")


if __name__ == "__main__":
    main()
