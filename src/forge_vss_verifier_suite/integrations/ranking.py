"""Best of N: verify several pictures of one prompt and put them in order."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from ..domain.assertions import Claims, ContainmentAssertions, CountAssertions
from ..domain.request import DEFAULT_TIMEOUT_S
from ..domain.results import WORST_FIRST, SuiteResult, Verdict
from ..request import make_request
from ..suite.verifier import Verifier, default_verifier
from .samples import split_samples


@dataclass(frozen=True)
class Ranked:
    index: int
    """Its place in the input."""
    verdict: Verdict
    score: float
    image: Any = field(repr=False)
    """The object that was passed in."""
    result: SuiteResult = field(repr=False)


def best_of_n(
    images: Any,
    count_assertions: CountAssertions | None = None,
    containment_assertions: ContainmentAssertions | None = None,
    scene_type: str | None = None,
    light_source_count: int | None = None,
    *,
    prompt: str | None = None,
    strict: bool = False,
    verifiers: Sequence[str] | None = None,
    timeout_s: float = DEFAULT_TIMEOUT_S,
    verifier: Verifier | None = None,
) -> list[Ranked]:
    """Return every picture, highest `score` first. The best of them may still FAIL.

    `images` is a diffusers pipeline's output, or its `.images`: PIL images, or a batch as an array or tensor.
    The assertions are those of `verify_suite`, and are added to what is read from `prompt`.
    """
    stated = Claims.from_arguments(count_assertions, containment_assertions, scene_type, light_source_count)
    request = make_request(stated, prompt=prompt, strict=strict, verifiers=verifiers, timeout_s=timeout_s)
    samples = split_samples(images)
    if not samples:
        raise ValueError("images: there is no picture to choose from")
    verifier = verifier or default_verifier()
    ranked = []
    for index, image in enumerate(samples):
        result = verifier.run(image, request)
        ranked.append(Ranked(index, result["verdict"], result["score"], image, result))
    return sorted(ranked, key=lambda entry: (entry.score, WORST_FIRST.index(entry.verdict)), reverse=True)
