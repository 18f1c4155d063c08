"""The second network: the maps around one object to its shadow and its points.

It sees no pixels, so it cannot tell a render from a photograph.
`python -m training.shadows.matcher FOLDER STEPS`
"""

import sys
from functools import cache
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from forge_vss_verifier_suite.observe.shadows import crops
from forge_vss_verifier_suite.observe.shadows.crops import RadialCrop
from forge_vss_verifier_suite.observe.shadows.matching import SECTOR
from forge_vss_verifier_suite.observe.shadows.segmentation import Segmentation, iou

from . import corpus
from .layers import Residual, Up, conv, fit, mask_loss, restore
from .segmenter import Segmenter, box_of, inputs

BATCH = 32
CELLS = crops.SIDE // 4
RIGHT_WAY = np.cos(np.radians(18))
FIRST_SKETCHES, SKETCHES = 200, 8000
SKETCHES_ALONE = 0.6
"""The share of the steps before the first network's own maps join in."""


class Matcher(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("cells", torch.from_numpy(crops.grid(CELLS)).flatten(0, 1))
        self.place = nn.Parameter(0.1 * torch.randn(48 * CELLS * CELLS))
        self.fine = conv(crops.CHANNELS, 48, 4, 4)
        self.refine = Residual(48)
        self.middle = nn.Sequential(conv(48, 80, 2, 2), Residual(80), Residual(80, 2))
        self.coarse = nn.Sequential(conv(80, 128, 2, 2), Residual(128), Residual(128))
        self.summary = nn.Sequential(conv(128, 24, 1), nn.Flatten(), nn.Linear(24 * 36, 128), nn.ReLU())
        self.broadcast, self.verdicts = nn.Linear(128, 128), nn.Linear(128, 2)
        self.up_middle, self.up_fine = Up(128, 80), Up(80, 48)
        self.dense = nn.Conv2d(48, 4 + 6 + 3 * 4, 1)
        with torch.no_grad():
            self.dense.weight *= 0.1
            self.dense.bias[:5] = torch.tensor([-3, -3, -3, -3, -6])

    def forward(self, views: Tensor) -> tuple[Tensor, ...]:
        """The shadow's logits; each cell's vote for a tip; base, top and foot; and two more logits.

        A tip vote is a log density, x, y, log spreads along and across the shadow, and the logit that a
        shadow does lie that way. A point is x, y and a log spread. The last two logits say that this is one
        whole object, and that it is off the ground.
        """
        fine = self.fine((views + 0.01).sqrt()) + self.place.view(1, CELLS, CELLS, -1).permute(0, 3, 1, 2).to(
            views.dtype
        )
        fine = self.refine(fine)
        middle = self.middle(fine)
        coarse = self.coarse(middle)
        summary = self.summary(coarse)
        coarse = coarse + self.broadcast(summary)[..., None, None]
        dense = self.dense(self.up_fine(self.up_middle(coarse, middle), fine)).to(self.cells.dtype)
        tips, *points = dense[:, 4:].flatten(2).transpose(1, 2).split([6, 4, 4, 4], 2)

        def located(votes: Tensor) -> Tensor:
            return torch.cat(
                [crops.unwarp(self.cells + 0.1 * votes[..., 1:3].tanh(), torch), votes[..., 3:] - 2], 2
            )

        return (
            functional.pixel_shuffle(dense[:, :4], 2)[:, 0],
            torch.cat([tips[..., :1], located(tips)], 2),
            torch.stack([(located(votes) * votes[..., :1].softmax(1)).sum(1) for votes in points], 1),
            self.verdicts(summary).to(dense.dtype),
        )


@cache
def _segmented(folder: Path) -> np.ndarray:
    """What the first network makes of each scene, so that this one learns from its mistakes."""
    model, paths = restore(Segmenter(), folder / "segmenter.pt"), []
    for seed in corpus.seeds(folder):
        paths.append(folder / f"{seed}.segmented.npz")
        if not paths[-1].exists():
            sample = corpus.load(folder, seed)
            with torch.no_grad(), torch.autocast("cpu", torch.bfloat16):
                outputs = model(*inputs([sample]))
            seen = Segmentation.from_outputs(*(output[0].float().numpy() for output in outputs))
            corpus.save_maps(paths[-1], seen, sample)
    return np.array(paths)


def _examples(rng: np.random.Generator, scene: dict) -> list[tuple[np.ndarray, ...]]:
    if not len(scene["points"]):
        return []
    curve = np.linspace(0, 1, 256, dtype=np.float32) ** np.float32(rng.lognormal(0, 0.3))
    seen = Segmentation(curve[scene["seen"]], scene["votes"].astype(np.float32), 0, 0)
    truths = np.stack([box_of(scene["ids"] == n + 1) for n in range(len(scene["points"]))])
    examples = []
    for box in rng.permutation(scene["boxes"])[:4]:
        if (box[2:] - box[:2]).max() < rng.uniform(0, 24):  # The smallest are too coarse to learn much from.
            continue
        overlaps = iou(truths, box)
        index, crop = overlaps.argmax(), RadialCrop.around(box)
        jitter = (np.eye(2) + rng.normal(0, 0.06, (2, 2))) * [
            rng.choice([-1, 1]) * rng.lognormal(0, 0.12),
            1,
        ]
        crop = RadialCrop(crop.to_map(rng.normal(0, 0.03, 2)), crop.axes @ jitter)
        points, casts = crop.to_offsets(scene["points"][index]), scene["casters"] == index + 1
        if overlaps[index] < 0.4:
            points[:], casts[:] = np.nan, False
        points[3:][casts.sum((1, 2)) < 6] = np.nan
        if np.isnan(points[3:]).all():  # With no shadow, nothing tells how high it is.
            points[2] = points[0]
        verdicts = [np.clip(overlaps[index] * 5 - 2, 0, 1), np.linalg.norm(points[2] - points[0]) > 0.1]
        mask = crop.sample(casts.any(0).astype(np.float32), 2 * CELLS)
        examples.append(
            (crop.view(seen, box), mask, points, np.clip(crops.warp(points[3:]), -0.97, 0.97), verdicts)
        )
    return examples


def _laplace(error: Tensor, log_spread: Tensor) -> Tensor:
    """The likelihood, weighted so that hard cases are not given up on (Seitzer et al., 2022)."""
    return ((error + 0.003) / log_spread.exp() + log_spread) * (
        log_spread.detach().exp().clamp(max=0.2) / 0.05
    ) ** 0.5


def _tip_losses(votes: Tensor, points: Tensor, warped: Tensor, cells: Tensor) -> dict[str, Tensor]:
    present = points[:, 3:].isfinite().all(2) & points[:, 2:3].isfinite().all(2)
    nearness = -((cells - warped.nan_to_num()[:, :, None]) ** 2).sum(3) * (CELLS / 2) ** 2
    wanted = (nearness.softmax(2) * present[..., None]).sum(1)
    density = (votes[..., 0].exp() - wanted * votes[..., 0]).sum(1).mean()

    ways, wanted_ways = (
        xy.nan_to_num() - points[:, 2:3].nan_to_num() for xy in (votes[..., 1:3].detach(), points[:, 3:])
    )
    right = functional.cosine_similarity(ways[:, None], wanted_ways[:, :, None], 3) > RIGHT_WAY
    right = ((right | (nearness > -2.5)) & present[..., None]).any(1)
    sure = (
        functional.binary_cross_entropy_with_logits(
            votes[..., 5], right.float(), votes[..., 0].detach().exp().clamp(max=1), reduction="sum"
        )
        / BATCH
    )

    rows = present.nonzero()[:, 0]
    votes, foot, tip = votes[rows], points[rows, 2], points[:, 3:][present]
    along = functional.normalize(tip - foot, dim=1)
    aligned = (functional.normalize(votes[..., 1:3].detach() - foot[:, None], dim=2) * along[:, None]).sum(2)
    chosen = (aligned > SECTOR) | (nearness[present] > -2.5)
    mean = (votes[..., 1:] * votes[..., 0].masked_fill(~chosen, -1e4).softmax(1)[..., None]).sum(1)
    miss = mean[:, :2] - tip
    errors = torch.stack([(miss * along).sum(1), miss[:, 0] * along[:, 1] - miss[:, 1] * along[:, 0]], 1)
    return {
        "density": 0.7 * density,
        "tip": 0.5 * _laplace(errors.abs().clamp(max=1.5), mean[:, 2:4]).sum() / BATCH,
        "sure": 2 * sure,
    }


def main(folder: Path, steps: int) -> None:
    torch.manual_seed(0)
    model = Matcher()

    def losses(step: int) -> dict[str, Tensor]:
        rng, examples = np.random.default_rng(step), []
        while len(examples) < BATCH:
            if step > SKETCHES_ALONE * steps and rng.random() < 0.5:
                path = rng.choice(_segmented(folder))
            else:  # The pool grows, so that training can start while sketches are being made.
                path = corpus.sketch_path(folder, rng.integers(min(FIRST_SKETCHES + 2 * step, SKETCHES)))
            examples += _examples(rng, corpus.read(path))
        views, masks, points, warped, verdicts = (
            torch.from_numpy(np.array(column, np.float32)) for column in zip(*examples[:BATCH], strict=True)
        )
        with torch.autocast("cpu", torch.bfloat16):
            shadow, votes, found, logits = model(views.bfloat16().permute(0, 3, 1, 2))
        known = points[:, :3].isfinite().all(2)
        misses = (found[known][:, :2] - points[:, :3][known]).norm(dim=1).clamp(max=1)
        return {
            "mask": 2 * mask_loss(shadow[:, None], masks[:, None], 3.0).sum(),
            **_tip_losses(votes, points, warped, model.cells),
            "points": 0.3 * _laplace(misses, found[known][:, 2]).sum() / BATCH,
            "verdicts": 4 * functional.binary_cross_entropy_with_logits(logits, verdicts),
        }

    fit(model, losses, steps, 4e-3, folder / "matcher.pt")


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]))
