"""Write both networks into the package: `python -m training.shadows.export FOLDER`."""

import sys
from pathlib import Path

import torch
from torch import Tensor, nn

from forge_vss_verifier_suite.models.dinov2 import TAPS, WIDTH
from forge_vss_verifier_suite.models.shadows import MATCHER, SEGMENTER
from forge_vss_verifier_suite.observe.shadows import crops

from .layers import restore
from .matcher import Matcher
from .segmenter import Segmenter


class _Shipped(nn.Module):
    """Half-precision weights behind the package's arrays: float32, with channels last."""

    def __init__(self, model: nn.Module) -> None:
        super().__init__()
        self.model = model.half()

    def forward(self, image: Tensor, features: Tensor | None = None) -> list[Tensor]:
        arrays = [image] if features is None else [image, features.permute(1, 2, 0, 3).flatten(2)[None]]
        return [
            output.float() for output in self.model(*(array.half().permute(0, 3, 1, 2) for array in arrays))
        ]


def main(folder: Path) -> None:
    picture, features = torch.zeros(1, 64, 96, 3), torch.zeros(len(TAPS), 4, 6, WIDTH)
    views = torch.zeros(2, crops.SIDE, crops.SIDE, crops.CHANNELS)
    for name, shipped, model, arguments, free in (
        ("segmenter", SEGMENTER, Segmenter(), (picture, features), {"picture": [1, 2], "features": [1, 2]}),
        ("matcher", MATCHER, Matcher(), (views,), {"views": [0]}),
    ):
        network = _Shipped(restore(model, folder / f"{name}.pt")).eval()
        (path,) = shipped.shipped
        torch.onnx.export(network, arguments, path, input_names=list(free), dynamic_axes=free, dynamo=False)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
