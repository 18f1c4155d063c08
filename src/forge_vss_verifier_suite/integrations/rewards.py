"""A reward function for reinforcement learning, in the form that Flow-GRPO calls."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypedDict

from ..api import default_verifier
from ..batch.geneval_claims import geneval_claims
from ..domain.assertions import Claims
from ..domain.results import Verdict
from ..prompts import read_prompt
from .grading import grade
from .samples import split_samples

if TYPE_CHECKING:
    from ..suite.verifier import Verifier

Metadata = Mapping[str, Any] | str | None


class RewardExtras(TypedDict):
    """One entry a picture in each list."""

    verdicts: list[Verdict]
    strict: list[float]
    """1 for PASS, else 0."""
    receipts: list[str | None]


def reward(
    images: Any,
    prompts: Sequence[str] | None,
    metadata: Sequence[Metadata] | None = None,
    *,
    verifiers: Sequence[str] | None = ("count_containment",),
    verifier: Verifier | None = None,
) -> tuple[list[float], RewardExtras]:
    """Score each picture from 0 to 1, as `grade` describes.

    `images` is a batch of NCHW floats from 0 to 1 or of NHWC uint8, as an array or tensor, or a list.
    A picture is checked against its GenEval `metadata` where that has `include` or `exclude`, else against
    its prompt. `verifiers=None` adds perspective and shadows. Nothing is kept in memory between calls.
    """
    samples = split_samples(images)
    asked = zip(_one_each("prompts", prompts, samples), _one_each("metadata", metadata, samples), strict=True)
    claims = [_claims(prompt, entry) for prompt, entry in asked]
    verifier = verifier or default_verifier()
    scores: list[float] = []
    extras = RewardExtras(verdicts=[], strict=[], receipts=[])
    for image, claimed in zip(samples, claims, strict=True):
        result = verifier.verify(image, claimed, verifiers=verifiers)
        scores.append(grade(result))
        extras["verdicts"].append(result["verdict"])
        extras["strict"].append(float(result["verdict"] == "PASS"))
        extras["receipts"].append(result["audit_receipt_id"])
    return scores, extras


def _one_each(argument: str, values: Sequence[Any] | None, samples: Sequence[Any]) -> Sequence[Any]:
    if values is None or (isinstance(values, Mapping | list | tuple) and not values):
        return [None] * len(samples)
    if isinstance(values, str | Mapping) or len(values) != len(samples):
        raise ValueError(
            f"{argument}: expected a list with one entry for each of the {len(samples)} pictures"
        )
    return values


def _claims(prompt: str | None, metadata: Metadata) -> Claims:
    entry = json.loads(metadata) if isinstance(metadata, str) else metadata
    if isinstance(entry, Mapping) and (entry.get("include") or entry.get("exclude")):
        return geneval_claims(entry)
    # Training sets have the odd empty caption, which should not end the run.
    return read_prompt(prompt).claims if prompt and prompt.strip() else Claims(unread=1)
