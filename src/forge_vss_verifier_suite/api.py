"""The public functions. They share one `Verifier`, built from the environment on first use.

`image_path` is a path, bytes, a PIL image or an array (uint8, or float from 0 to 1). A wrong argument raises
`ValueError`; a bad image or ledger gives a result whose verdict is ERROR. Each call writes one receipt.
"""

from __future__ import annotations

import os
import threading
from collections.abc import Sequence
from functools import lru_cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .domain.assertions import ContainmentAssertions, CountAssertions
    from .domain.results import SuiteResult, VerifierResult
    from .media.image import ImageSource
    from .suite.verifier import Verifier

_SETTINGS = ("VSS_BACKEND", "VSS_CACHE", "VSS_HOME", "VSS_MODELS", "VSS_WEIGHTS")
_building: dict[int, threading.Lock] = {}  # By process, since a fork copies a held lock.


def default_verifier() -> Verifier:
    """The shared `Verifier`. A change to the environment's settings gives a new one."""
    with _building.setdefault(os.getpid(), threading.Lock()):
        return _verifier_for(tuple(map(os.environ.get, _SETTINGS)))


@lru_cache(maxsize=1)
def _verifier_for(settings: tuple[str | None, ...]) -> Verifier:
    from .suite.verifier import Verifier

    return Verifier()


def verify_count_containment(
    image_path: ImageSource,
    count_assertions: CountAssertions | None = None,
    containment_assertions: ContainmentAssertions | None = None,
) -> VerifierResult:
    """Check counts, such as `{"birds": 5, "dogs": "2+"}`, and relations, such as `{"cat": "inside_box"}`."""
    return default_verifier().verify_count_containment(image_path, count_assertions, containment_assertions)


def verify_perspective_depth(image_path: ImageSource, scene_type: str | None = None) -> VerifierResult:
    """Check that one camera could have seen this. `scene_type`: indoor, outdoor, architectural, portrait."""
    return default_verifier().verify_perspective_depth(image_path, scene_type)


def verify_shadow_light(image_path: ImageSource, light_source_count: int = 1) -> VerifierResult:
    """Check that at most `light_source_count` lights explain the cast shadows."""
    return default_verifier().verify_shadow_light(image_path, light_source_count)


def verify_suite(
    image_path: ImageSource,
    count_assertions: CountAssertions | None = None,
    containment_assertions: ContainmentAssertions | None = None,
    scene_type: str | None = None,
    light_source_count: int = 1,
) -> SuiteResult:
    """Run the three verifiers in parallel and combine their verdicts."""
    return default_verifier().verify_suite(
        image_path, count_assertions, containment_assertions, scene_type, light_source_count
    )


def run_verifier_suite(
    image_path: ImageSource,
    assertions: object = None,
    verifiers: Sequence[str] | None = None,
    timeout_s: float = 30,
) -> SuiteResult:
    """Run the named verifiers, or all three, against `assertions`: a VSS-1 ledger as a dict."""
    return default_verifier().run_verifier_suite(image_path, assertions, verifiers, timeout_s)
