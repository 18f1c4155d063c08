"""The layers and the training loop that both networks use."""

import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional


def conv(inputs: int, outputs: int, kernel: int = 3, stride: int = 1, dilation: int = 1) -> nn.Module:
    pad = (dilation * (kernel - 1) + 1 - stride + 1) // 2
    layer = nn.Conv2d(inputs, outputs, kernel, stride, pad, dilation, bias=False)
    return nn.Sequential(layer, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


class Residual(nn.Module):
    def __init__(self, width: int, dilation: int = 1) -> None:
        super().__init__()
        self.layer = conv(width, width, dilation=dilation)

    def forward(self, x: Tensor) -> Tensor:
        return x + self.layer(x)


class Attention(nn.Module):
    """Lets each cell see the whole picture."""

    def __init__(self, width: int, heads: int = 2) -> None:
        super().__init__()
        self.heads, self.norm = heads, nn.LayerNorm(width)
        self.ask, self.offer, self.merge = (nn.Linear(width, n * width) for n in (1, 2, 1))

    def forward(self, x: Tensor) -> Tensor:
        cells, pooled = x.permute(0, 2, 3, 1), functional.avg_pool2d(x, 2).permute(0, 2, 3, 1)
        query = self.ask(self.norm(cells.flatten(1, 2))).unflatten(2, (self.heads, -1)).transpose(1, 2)
        offered = self.offer(self.norm(pooled.flatten(1, 2))).unflatten(2, (2, self.heads, -1))
        key, value = offered.permute(2, 0, 3, 1, 4)
        mixed = (query / 8 @ key.transpose(2, 3)).softmax(3) @ value
        return x + self.merge(mixed.transpose(1, 2).flatten(2)).reshape(cells.shape).permute(0, 3, 1, 2)


class Up(nn.Module):
    """Doubles the resolution and adds the finer features."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.narrow, self.mix = nn.Conv2d(inputs, outputs, 1), conv(outputs, outputs)

    def forward(self, coarse: Tensor, fine: Tensor) -> Tensor:
        return self.mix(fine + functional.interpolate(self.narrow(coarse), scale_factor=2.0))


def mask_loss(logits: Tensor, target: Tensor, smooth: float) -> Tensor:
    """Cross-entropy, and Dice so that thin shapes count as much as broad ones. One value a channel."""
    chance = logits.sigmoid()
    dice = (2 * (chance * target).sum((2, 3)) + smooth) / ((chance**2 + target**2).sum((2, 3)) + smooth)
    entropy = functional.binary_cross_entropy_with_logits(logits, target, reduction="none")
    return 3 * entropy.mean((0, 2, 3)) + 1 - dice.mean(0)


def _flat(kernel: Tensor) -> Tensor:
    return kernel.movedim(1, -1).flatten(1)


def fit(
    model: nn.Module,
    losses: Callable[[int], dict[str, Tensor]],
    steps: int,
    rate: float,
    checkpoint: Path,
) -> None:
    """Minimise the sum of `losses`, which draws a step's batch. It resumes from `checkpoint`."""
    model.to(memory_format=torch.channels_last).train()
    # Muon needs far fewer steps than Adam, and takes matrices: each kernel is lent to it as a flat view.
    kernels = [p for p in model.parameters() if p.ndim > 1 and len(p) >= 24 and p[0].numel() >= 24]
    views = [_flat(kernel.data) for kernel in kernels]
    others = [p for p in model.parameters() if all(p is not kernel for kernel in kernels)]
    optimisers = (
        torch.optim.Muon(views, rate, weight_decay=0.05, ns_steps=4, adjust_lr_fn="match_rms_adamw"),
        torch.optim.AdamW(others, rate, (0.9, 0.98), weight_decay=0.0, fused=True),
    )
    first, log = 0, []
    if checkpoint.exists():
        state = torch.load(checkpoint)
        model.load_state_dict(state["model"])
        for optimiser, saved in zip(optimisers, state["optimisers"], strict=True):
            optimiser.load_state_dict(saved)
        first = state["step"]
    for step in range(first + 1, steps + 1):
        torch.manual_seed(step)
        parts = losses(step)
        model.zero_grad()
        sum(parts.values()).backward()
        nn.utils.clip_grad_norm_(model.parameters(), 5.0, error_if_nonfinite=True)
        for view, kernel in zip(views, kernels, strict=True):
            view.grad = _flat(kernel.grad)
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = rate * min(step / 40, 1, 0.02 + 2 * (1 - step / steps))
            optimiser.step()
        log.append([part.item() for part in parts.values()])
        if step % 200 == 0 or step == steps:
            means = " ".join(f"{name} {mean:.3f}" for name, mean in zip(parts, np.mean(log, 0), strict=True))
            print(f"{step}/{steps} {time.process_time():.0f} CPU-s {means}", flush=True)
            log.clear()
            state = {
                "model": model.state_dict(),
                "optimisers": [o.state_dict() for o in optimisers],
                "step": step,
            }
            torch.save(state, checkpoint.with_suffix(".partial"))
            checkpoint.with_suffix(".partial").replace(checkpoint)


def restore(model: nn.Module, checkpoint: Path) -> nn.Module:
    model.load_state_dict(torch.load(checkpoint)["model"])
    return model.to(memory_format=torch.channels_last).eval()
