"""A reward function for reinforcement learning."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from typing import Any, TypedDict

from ..audit.receipt import ReceiptError
from ..batch.geneval_claims import geneval_claims
from ..domain.errors import SourceError
from ..domain.request import DEFAULT_TIMEOUT_S, Request
from ..domain.results import SuiteResult, Verdict
from ..request import make_request
from ..suite.verifier import Verifier, default_verifier
from .samples import split_samples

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
    strict: bool = False,
    timeout_s: float = DEFAULT_TIMEOUT_S,
    verifier: Verifier | None = None,
) -> tuple[list[float], RewardExtras]:
    """Each picture's `score`, from 0 to 1.

    `images` is a batch of NCHW floats from 0 to 1 or of NHWC uint8, as an array or tensor, or a list.
    A picture is checked against its GenEval `metadata` where that has `include` or `exclude`, else against
    its prompt. `verifiers=None` adds perspective and shadows. Nothing is kept in memory between calls.

    Raises where no picture could be scored, as without weights or a working receipt store.
    """
    samples = split_samples(images)
    requests = reward_requests(
        len(samples), prompts, metadata, strict=strict, verifiers=verifiers, timeout_s=timeout_s
    )
    verifier = verifier or default_verifier()
    return rewards_of([scorable(verifier.run(*pair)) for pair in zip(samples, requests, strict=True)])


def reward_requests(
    count: int, prompts: Sequence[str | None] | None, metadata: Sequence[Metadata] | None, **options: Any
) -> list[Request]:
    """One for each of `count` pictures. `options` are those of `make_request`."""
    asked = zip(_one_each("prompts", prompts, count), _one_each("metadata", metadata, count), strict=True)
    return [_request(prompt, entry, options) for prompt, entry in asked]


def rewards_of(results: Sequence[SuiteResult]) -> tuple[list[float], RewardExtras]:
    return [result["score"] for result in results], RewardExtras(
        verdicts=[result["verdict"] for result in results],
        strict=[float(result["verdict"] == "PASS") for result in results],
        receipts=[result["audit_receipt_id"] for result in results],
    )


def scorable(result: SuiteResult) -> SuiteResult:
    """A fault of the set-up would score every picture alike, and the run would learn nothing for hours."""
    if result.get("reason") == "receipt_unwritten":
        raise ReceiptError(result["reason"], result["message"])
    for part in result["verifier_results"].values():
        for entry in (part, *(check for check in part["checks"] if not check.get("advisory"))):
            if entry.get("reason") in ("weights_missing", "weights_damaged"):
                raise SourceError(entry["reason"], entry["message"])
    return result


def _one_each(argument: str, values: Sequence[Any] | None, count: int) -> Sequence[Any]:
    if values is None or (isinstance(values, Mapping | list | tuple) and not values):
        return [None] * count
    if isinstance(values, str | Mapping) or len(values) != count:
        raise ValueError(f"{argument}: expected a list with one entry for each of the {count} pictures")
    return values


def _request(prompt: str | None, metadata: Metadata, options: dict[str, Any]) -> Request:
    entry = json.loads(metadata) if isinstance(metadata, str) else metadata
    if isinstance(entry, Mapping) and (entry.get("include") or entry.get("exclude")):
        return make_request(geneval_claims(entry), **options)
    # Training sets have the odd empty caption, which should not end the run.
    return make_request(prompt=prompt, expect_prompt=True, **options)
