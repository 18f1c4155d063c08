"""The public functions. They share one `Verifier`, built from the environment on first use.

`image_path` is a path, bytes, a PIL image or an array (uint8, or float from 0 to 1). A wrong argument raises
`ValueError`; a bad image or ledger gives a result whose verdict is ERROR. Each call writes one receipt.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .domain.assertions import ContainmentAssertions, CountAssertions
    from .domain.results import SuiteResult, VerifierResult
    from .media.image import ImageSource
    from .suite.verifier import Verifier


def _shared() -> Verifier:
    from .suite.verifier import default_verifier  # Only now, since it loads the model runtime.

    return default_verifier()


def verify_count_containment(
    image_path: ImageSource,
    count_assertions: CountAssertions | None = None,
    containment_assertions: ContainmentAssertions | None = None,
    *,
    timeout_s: float = 30,
) -> VerifierResult:
    """Check counts, such as `{"birds": 5, "dogs": "2+"}`, and relations, such as `{"cat": "inside_box"}`."""
    return _shared().verify_count_containment(
        image_path, count_assertions, containment_assertions, timeout_s=timeout_s
    )


def verify_perspective_depth(
    image_path: ImageSource, scene_type: str | None = None, *, timeout_s: float = 30
) -> VerifierResult:
    """Check that one camera could have seen this. `scene_type`: indoor, outdoor, architectural, portrait."""
    return _shared().verify_perspective_depth(image_path, scene_type, timeout_s=timeout_s)


def verify_shadow_light(
    image_path: ImageSource, light_source_count: int = 1, *, timeout_s: float = 30
) -> VerifierResult:
    """Check that at most `light_source_count` lights explain the cast shadows."""
    return _shared().verify_shadow_light(image_path, light_source_count, timeout_s=timeout_s)


def verify_suite(
    image_path: ImageSource,
    count_assertions: CountAssertions | None = None,
    containment_assertions: ContainmentAssertions | None = None,
    scene_type: str | None = None,
    light_source_count: int = 1,
    *,
    timeout_s: float = 30,
) -> SuiteResult:
    """Run the three verifiers in parallel and combine their verdicts."""
    return _shared().verify_suite(
        image_path,
        count_assertions,
        containment_assertions,
        scene_type,
        light_source_count,
        timeout_s=timeout_s,
    )


def run_verifier_suite(
    image_path: ImageSource,
    assertions: object = None,
    verifiers: Sequence[str] | None = None,
    timeout_s: float = 30,
) -> SuiteResult:
    """Run the named verifiers, or all three, against `assertions`: a VSS-1 ledger as a dict."""
    return _shared().run_verifier_suite(image_path, assertions, verifiers, timeout_s)
