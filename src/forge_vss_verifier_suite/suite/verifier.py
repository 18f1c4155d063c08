"""The `Verifier`: a set of models, a receipt store, and the calls that use them."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Sequence
from functools import lru_cache
from importlib.metadata import version
from typing import TYPE_CHECKING, cast, get_args

from ..audit.store import ReceiptStore, SQLiteStore
from ..domain.assertions import Claims, ContainmentAssertions, CountAssertions
from ..domain.request import DEFAULT_TIMEOUT_S, Request
from ..domain.results import SuiteResult, VerifierName, VerifierResult
from ..media.image import ImageSource
from ..models.networks import Networks, Precision
from ..models.weights import CHECKPOINTS
from ..observe.objects.detector import Detector
from ..observe.scene import Backend, Sources
from ..process import process_lock
from ..request import make_request
from ..settings import Settings
from .pipeline import Pipeline

if TYPE_CHECKING:
    from ..judge.cassettes import Cassettes
    from ..judge.hosted_models import HostedModel

_WAITING_PER_WORKING = 16
"""With hosted models most pictures in progress only wait for a reply, so this many more are let in."""


class Verifier:
    """Verifies pictures. Safe to share between threads, and to keep using in a forked child.

    backend: `local`, `hosted` or `hybrid`; by default `VSS_BACKEND`, then `local`.
    ladder: the hosted models to try in turn, `provider:model,provider:model`; by default `VSS_MODELS`.
    cassettes: recordings that answer in place of hosted models.
    detector: a `Detector`, or a transformers model by hub name or folder, to count with in place of DETR.
    weights: a folder of local weights, in place of the Hugging Face cache; by default `VSS_WEIGHTS`.
    precision: `auto` uses int8 and bf16 where they are fast; `f32` is slower and alike on all processors.
    threads: how many threads a network runs on; by default `VSS_THREADS`, then the usable cores.
    device: `cpu`, or one of torch's such as `cuda`; by default `VSS_DEVICE`, then `cpu`.
    receipts: where receipts go; by default a SQLite file in `VSS_HOME`.
    concurrency: how many pictures the local models work on at once, with the cores split between them.
    """

    def __init__(
        self,
        *,
        backend: str | None = None,
        ladder: str | Sequence[str | HostedModel] | None = None,
        cassettes: Cassettes | None = None,
        detector: Detector | str | os.PathLike[str] | None = None,
        weights: str | os.PathLike[str] | None = None,
        precision: Precision = "auto",
        receipts: ReceiptStore | None = None,
        concurrency: int = 1,
        threads: int | None = None,
        device: str | None = None,
    ) -> None:
        settings = Settings.from_environment()
        backend, device = backend or settings.backend or "local", device or settings.device
        _require_one_of("backend", backend, get_args(Backend))
        _require_one_of("precision", precision, get_args(Precision))
        if not isinstance(concurrency, int) or concurrency < 1:
            raise ValueError(f"concurrency: {concurrency!r} is not a whole number from 1")
        networks = Networks(
            weights, precision=precision, concurrency=concurrency, threads=threads, device=device
        )
        if isinstance(detector, str | os.PathLike):
            from ..observe.hub_detector import HubDetector

            detector = HubDetector(detector, device=device)
        if detector is not None and not isinstance(detector, Detector):
            raise ValueError("detector: expected a model's name, or an object with name, knows and detect")
        if backend == "local" and ladder is not None:
            raise ValueError("ladder: hosted models need the hosted or hybrid backend")
        hosted = None
        if backend != "local":
            from ..judge.ladder import Ladder

            hosted = Ladder.configured(ladder, cassettes)
        sources = Sources(cast(Backend, backend), networks, detector, hosted)
        self.backend, self.ladder, self.concurrency = backend, hosted, concurrency
        self.receipts = SQLiteStore() if receipts is None else receipts
        self.fingerprint = _fingerprint(sources, precision, networks.device.partition(":")[0])
        """Changes with the package's version, the backend, the models and their settings."""
        at_once = concurrency * (_WAITING_PER_WORKING if hosted else 1)
        self._pipeline = Pipeline(sources, self.receipts, self.fingerprint, at_once)

    @property
    def sources(self) -> Sources:
        return self._pipeline.sources

    @property
    def session(self) -> str:
        """The id that this verifier's receipts share."""
        return self._pipeline.session

    @property
    def calls(self) -> int:
        """How many receipts this verifier has written."""
        return self._pipeline.sealed

    def run(self, image: ImageSource, request: Request) -> SuiteResult:
        """Verify a picture for a request from `make_request`, and write the receipt."""
        return self._pipeline.seal(self._pipeline.examine(image, request), request)

    def verify(
        self,
        image: ImageSource,
        claims: Claims | None = None,
        *,
        prompt: str | None = None,
        embedded: bool = False,
        ledger: object = None,
        strict: bool = False,
        verifiers: Sequence[str] | None = None,
        timeout_s: float = DEFAULT_TIMEOUT_S,
    ) -> SuiteResult:
        """Verify a picture against claims, a prompt or the one that its file carries, and a ledger."""
        request = make_request(
            claims,
            prompt=prompt,
            embedded_in=image if embedded else None,
            ledger=ledger,
            strict=strict,
            verifiers=verifiers,
            timeout_s=timeout_s,
        )
        return self.run(image, request)

    def verify_count_containment(
        self,
        image_path: ImageSource,
        count_assertions: CountAssertions | None = None,
        containment_assertions: ContainmentAssertions | None = None,
        *,
        timeout_s: float = DEFAULT_TIMEOUT_S,
    ) -> VerifierResult:
        claims = Claims.from_arguments(count_assertions, containment_assertions)
        return self._verify_one("count_containment", image_path, claims, timeout_s)

    def verify_perspective_depth(
        self, image_path: ImageSource, scene_type: str | None = None, *, timeout_s: float = DEFAULT_TIMEOUT_S
    ) -> VerifierResult:
        claims = Claims.from_arguments(scene_type=scene_type)
        return self._verify_one("perspective_depth", image_path, claims, timeout_s)

    def verify_shadow_light(
        self, image_path: ImageSource, light_source_count: int = 1, *, timeout_s: float = DEFAULT_TIMEOUT_S
    ) -> VerifierResult:
        claims = Claims(light_source_count=light_source_count)
        return self._verify_one("shadow_light", image_path, claims, timeout_s)

    def verify_suite(
        self,
        image_path: ImageSource,
        count_assertions: CountAssertions | None = None,
        containment_assertions: ContainmentAssertions | None = None,
        scene_type: str | None = None,
        light_source_count: int = 1,
        *,
        timeout_s: float = DEFAULT_TIMEOUT_S,
    ) -> SuiteResult:
        claims = Claims.from_arguments(
            count_assertions, containment_assertions, scene_type, light_source_count
        )
        return self.verify(image_path, claims, timeout_s=timeout_s)

    def run_verifier_suite(
        self,
        image_path: ImageSource,
        assertions: object = None,
        verifiers: Sequence[str] | None = None,
        timeout_s: float = DEFAULT_TIMEOUT_S,
    ) -> SuiteResult:
        return self.verify(image_path, ledger=assertions, verifiers=verifiers, timeout_s=timeout_s)

    def _verify_one(
        self, name: VerifierName, image: ImageSource, claims: Claims, timeout_s: float
    ) -> VerifierResult:
        request = make_request(claims, verifiers=[name], timeout_s=timeout_s)
        return self._pipeline.seal(self._pipeline.examine(image, request)["verifier_results"][name], request)


def default_verifier() -> Verifier:
    """The one that the public functions share. A change to the environment's settings gives a new one."""
    with process_lock("default_verifier"):
        return _verifier_for(Settings.from_environment())


@lru_cache(maxsize=1)
def _verifier_for(settings: Settings) -> Verifier:
    return Verifier()


def _fingerprint(sources: Sources, *choices: object) -> str:
    detector = sources.detector
    settings = (
        version("forge-vss-verifier-suite"),
        sources.backend,
        choices,
        [checkpoint.revision for checkpoint in CHECKPOINTS],
        None if detector is None else getattr(detector, "fingerprint", detector.name),
        sources.ladder and sources.ladder.fingerprint,
    )
    return hashlib.sha256(repr(settings).encode()).hexdigest()[:16]


def _require_one_of(argument: str, value: object, allowed: Sequence[str]) -> None:
    if value not in allowed:
        raise ValueError(f"{argument}: {value!r} is not one of {', '.join(allowed)}")
