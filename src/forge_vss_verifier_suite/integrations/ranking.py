"""Best of N: verify several pictures of one prompt and put them in order."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from ..api import default_verifier
from ..domain.assertions import Claims, ContainmentAssertions, CountAssertions
from ..domain.results import WORST_FIRST, SuiteResult, Verdict
from .claims import with_prompt
from .grading import credit, grade
from .samples import split_samples

if TYPE_CHECKING:
    from ..suite.verifier import Verifier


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
    light_source_count: int = 1,
    *,
    prompt: str | None = None,
    verifiers: Sequence[str] | None = None,
    verifier: Verifier | None = None,
) -> list[Ranked]:
    """Return every picture, best first: PASS, then HOLD, FAIL and ERROR. The best of them may still FAIL.

    `images` is a diffusers pipeline's output, or its `.images`: PIL images, or a batch as an array or tensor.
    The assertions are those of `verify_suite`, and are added to what is read from `prompt`.
    """
    stated = Claims.from_arguments(count_assertions, containment_assertions, scene_type, light_source_count)
    claims, _ = with_prompt(prompt, stated)
    samples = split_samples(images)
    if not samples:
        raise ValueError("images: there is no picture to choose from")
    verifier = verifier or default_verifier()
    ranked = []
    for index, image in enumerate(samples):
        result = verifier.verify(image, claims, verifiers=verifiers)
        ranked.append(Ranked(index, result["verdict"], grade(result), image, result))
    return sorted(ranked, key=_merit, reverse=True)


def _merit(entry: Ranked) -> tuple[int, float, float]:
    # The confidence of a FAIL is confidence that the picture is wrong.
    confidence = entry.result["overall_confidence"] * (1 if entry.verdict == "PASS" else -1)
    return WORST_FIRST.index(entry.verdict), credit(entry.result), confidence
