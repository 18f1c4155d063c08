"""The first network: a picture and its features to maps of shadow, objects and ground.

`python -m training.shadows.segmenter FOLDER STEPS`
"""

import sys
from pathlib import Path

import cv2
import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from forge_vss_verifier_suite.models.dinov2 import TAPS, WIDTH
from forge_vss_verifier_suite.models.shadows import log_contrast

from . import corpus
from .layers import Attention, Residual, Up, conv, fit, mask_loss

BATCH = 4
FIRST_SCENES, SCENES = 2300, 3250
WINDOWS = ((20, 26), (22, 22), (24, 18), (18, 30), (24, 32))
"""Rows and columns of patches in a training crop."""


class Segmenter(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.fine = nn.Sequential(conv(3, 32, 4, 4), Residual(32))
        self.middle = nn.Sequential(conv(32, 64, 2, 2), Residual(64))
        self.coarse = conv(64, 128, 2, 2)
        self.features = conv(len(TAPS) * WIDTH, 128, 1)
        self.row = nn.Conv2d(1, 128, 1)
        self.trunk = nn.Sequential(
            Residual(128), Residual(128, 2), Attention(128), Residual(128, 4), Residual(128)
        )
        self.up_middle, self.up_fine = Up(128, 64), Up(64, 32)
        self.maps = nn.Sequential(Residual(32), nn.Conv2d(32, 16, 1))
        self.boxes = nn.Sequential(Residual(64, 2), nn.Conv2d(64, 5, 1))
        self.horizon = nn.Conv2d(128, 3, 1)
        nn.init.constant_(self.maps[1].bias, -2.0)

    def forward(self, picture: Tensor, features: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Logits at half of the picture's size, boxes at an eighth, and the horizon with its spread."""
        fine = self.fine(picture)
        middle = self.middle(fine)
        ones = torch.ones_like(features[:, :1], dtype=self.row.weight.dtype)
        rows = (ones.cumsum(2) - 0.5) / ones.sum(2, keepdim=True)
        coarse = self.trunk(self.coarse(middle) + self.features(features) + self.row(rows * 2 - 1))
        middle = self.up_middle(coarse, middle)
        maps = functional.pixel_shuffle(self.maps(self.up_fine(middle, fine)), 2)
        offset, doubt, weight = self.horizon(coarse).to(rows.dtype).flatten(2).unbind(1)
        votes = torch.stack([rows.flatten(1) + offset, doubt], 1)
        return maps, self.boxes(middle), (votes * weight.softmax(1)[:, None]).sum(2)


def inputs(samples: list[dict[str, np.ndarray]]) -> tuple[Tensor, Tensor]:
    pictures = torch.from_numpy(np.stack([log_contrast(s["picture"]) for s in samples])).permute(0, 3, 1, 2)
    features = torch.from_numpy(np.stack([s["features"].transpose(1, 2, 0, 3) for s in samples]))
    return pictures, features.flatten(3).permute(0, 3, 1, 2).bfloat16() * corpus.FEATURE_STEP


def _crop(
    rng: np.random.Generator, sample: dict[str, np.ndarray], rows: int, columns: int
) -> dict[str, np.ndarray]:
    y, x = rng.integers(np.array(sample["features"].shape[1:3]) - (rows, columns) + 1)
    a, b, c = sample["horizon"]
    return {
        **{
            key: sample[key][y * n : (y + rows) * n, x * n : (x + columns) * n]
            for key, n in (("picture", 16), ("maps", 8), ("ids", 8))
        },
        "features": sample["features"][:, y : y + rows, x : x + columns],
        "horizon": np.array([a, b, c + 8 * (a * x + b * y)]),
    }


def box_of(mask: np.ndarray) -> np.ndarray:
    x, y, width, height = cv2.boundingRect(mask.view(np.uint8))
    return np.array([x, y, x + width, y + height], np.float32)


def _box_targets(ids: np.ndarray) -> np.ndarray:
    """For each cell of 4 x 4 labels: the distances to the four sides of its object's box, and a weight."""
    cells = ids.reshape(len(ids) // 4, 4, -1, 4).max((1, 3))
    y, x = np.indices(cells.shape) + 0.5
    targets = np.zeros((5, *cells.shape), np.float32)
    for number in np.unique(cells[cells > 0]):
        x0, y0, x1, y1 = box_of(ids == number) / 4
        own = cells == number
        targets[:4, own] = np.maximum(np.stack([x - x0, y - y0, x1 - x, y1 - y])[:, own], 0.05)
        targets[4, own] = min(own.sum() ** -0.75, 0.2)
    return targets


def _box_losses(boxes: Tensor, targets: Tensor) -> dict[str, Tensor]:
    chosen = targets[:, 4] > 0
    found, wanted = boxes.permute(0, 2, 3, 1)[chosen], targets.permute(0, 2, 3, 1)[chosen]
    reach, weight = (found[:, :4] + 1).clamp(max=5).exp(), wanted[:, 4] / (wanted[:, 4].sum() + 1)

    def area(sides: Tensor) -> Tensor:
        return (sides[:, 0] + sides[:, 2]) * (sides[:, 1] + sides[:, 3])

    shared = area(torch.minimum(reach, wanted[:, :4]))
    iou = shared / (area(reach) + area(wanted) - shared)
    quality = functional.binary_cross_entropy_with_logits(found[:, 4], iou.detach(), weight, reduction="sum")
    return {"box": -(weight * (iou + 0.02).log()).sum(), "quality": quality}


def main(folder: Path, steps: int) -> None:
    torch.manual_seed(0)
    model = Segmenter()

    def losses(step: int) -> dict[str, Tensor]:
        rng = np.random.default_rng(step)
        # The pool grows, so that training can start while the last scenes are being rendered.
        seeds = rng.integers(min(FIRST_SCENES + step // 2, SCENES), size=BATCH)
        window = WINDOWS[rng.integers(len(WINDOWS))]
        samples = [_crop(rng, corpus.load(folder, seed), *window) for seed in seeds]
        pictures, features = inputs(samples)
        pictures = pictures * (0.15 * torch.randn(BATCH, 1, 1, 1)).exp()
        # Photographs move the features in ways that renders never do, so no one of them may be relied on.
        features = features * functional.dropout(torch.ones(BATCH, features.shape[1], 1, 1), 0.25).bfloat16()
        with torch.autocast("cpu", torch.bfloat16):
            maps, boxes, horizon = model(pictures, features)
        wanted = torch.from_numpy(np.stack([s["maps"] for s in samples]).transpose(0, 3, 1, 2).copy()) / 255
        each = mask_loss(maps.contiguous().float(), wanted, 30.0) * torch.tensor([2, 1, 1.5, 0.4])
        height, width = wanted.shape[2:]
        a, b, c = torch.tensor(np.stack([s["horizon"] for s in samples]).T, dtype=torch.float32)
        error = (horizon[:, 0] - (-(a * width / 2 + c) / b / height).clamp(min=-2)).abs()
        return {
            **dict(zip(("cast", "shade", "object", "ground"), each, strict=True)),
            **_box_losses(
                boxes.float(), torch.from_numpy(np.stack([_box_targets(s["ids"]) for s in samples]))
            ),
            "horizon": 0.1 * ((error + 0.005) / horizon[:, 1].exp() + horizon[:, 1]).mean(),
        }

    fit(model, losses, steps, 4e-3, folder / "segmenter.pt")


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]))
