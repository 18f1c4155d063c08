"""`reward` in the two forms that Flow-GRPO registers. It accepts only plain functions as factories."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

from .client import GenevalRewards, Reward, geneval_form
from .rewards import reward


def vss_score(device: Any = None, **options: Any) -> Reward:
    """For any name in Flow-GRPO's table but `geneval`. `options` are the keywords of `reward`.

    `device` is ignored: the verifiers leave the trainer's GPU alone.
    """
    return partial(reward, **options)


def vss_geneval_score(device: Any = None, **options: Any) -> Callable[..., GenevalRewards]:
    """For the name `geneval`, which gets `only_strict` as a fourth argument and returns five results."""
    return geneval_form(vss_score(**options))
