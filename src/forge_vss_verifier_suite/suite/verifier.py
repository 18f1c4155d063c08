"""The `Verifier`: a set of models, a receipt store, and the calls that use them."""

from __future__ import annotations

import hashlib
import logging
import os
import time
import uuid
from collections.abc import Sequence
from functools import cached_property
from importlib.metadata import version
from numbers import Real
from typing import TYPE_CHECKING, Any, TypeVar, cast, get_args

from ..audit.store import ReceiptStore, SQLiteStore
from ..domain.assertions import Claims, ContainmentAssertions, CountAssertions
from ..domain.errors import MediaError, ReportableError
from ..domain.results import FORMAT_VERSION, VERIFIER_NAMES, SuiteResult, VerifierName, VerifierResult
from ..media.image import ImageSource, load_image
from ..media.picture import Picture
from ..models.networks import Networks, Precision
from ..models.weights import CHECKPOINTS
from ..observe.objects.detector import Detector
from ..observe.scene import Backend, Scene, Sources
from .assembly import suite_result
from .running import Run, run_verifiers

if TYPE_CHECKING:
    from ..judge.cassettes import Cassettes
    from ..judge.hosted_models import HostedModel

logger = logging.getLogger(__name__)

R = TypeVar("R", SuiteResult, VerifierResult)


class Verifier:
    """Verifies pictures. Safe to share between threads, and to keep using in a forked child.

    backend: `local`, `hosted` or `hybrid`; by default `VSS_BACKEND`, then `local`.
    ladder: the hosted models to try in turn, `provider:model,provider:model`; by default `VSS_MODELS`.
    cassettes: recordings that answer in place of hosted models.
    detector: a `Detector`, or a transformers model by hub name or folder, to count with in place of DETR.
    weights: a folder of local weights, in place of the Hugging Face cache; by default `VSS_WEIGHTS`.
    precision: `auto` uses bf16 where the processor has it; `f32` is slower and alike on all processors.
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
    ) -> None:
        backend = backend or os.environ.get("VSS_BACKEND") or "local"
        _require_one_of("backend", backend, get_args(Backend))
        _require_one_of("precision", precision, get_args(Precision))
        if not isinstance(concurrency, int) or concurrency < 1:
            raise ValueError(f"concurrency: {concurrency!r} is not a whole number from 1")
        if isinstance(detector, str | os.PathLike):
            from ..observe.hub_detector import HubDetector

            detector = HubDetector(detector)
        if detector is not None and not isinstance(detector, Detector):
            raise ValueError("detector: expected a model's name, or an object with name, knows and detect")
        hosted = None
        if backend != "local":
            from ..judge.ladder import Ladder

            hosted = Ladder.configured(ladder, cassettes)
        networks = Networks(weights, precision=precision, concurrency=concurrency)
        self.sources = Sources(cast(Backend, backend), networks, detector, hosted)
        self.backend, self.ladder, self.concurrency = backend, hosted, concurrency
        self.receipts = SQLiteStore() if receipts is None else receipts
        self.session = uuid.uuid4().hex
        self._precision = precision
        self._sealed = 0

    @property
    def calls(self) -> int:
        """How many receipts this verifier has written."""
        return self._sealed

    @cached_property
    def fingerprint(self) -> str:
        """Changes with the package's version, the backend and the models."""
        sources = self.sources
        settings = (
            version("forge-vss-verifier-suite"),
            sources.backend,
            self._precision,
            [checkpoint.revision for checkpoint in CHECKPOINTS],
            sources.detector and sources.detector.name,
            sources.ladder and sources.ladder.fingerprint,
        )
        return hashlib.sha256(repr(settings).encode()).hexdigest()[:16]

    def verify_count_containment(
        self,
        image_path: ImageSource,
        count_assertions: CountAssertions | None = None,
        containment_assertions: ContainmentAssertions | None = None,
    ) -> VerifierResult:
        claims = Claims.from_arguments(count_assertions, containment_assertions)
        return self._verify_one("count_containment", image_path, claims)

    def verify_perspective_depth(
        self, image_path: ImageSource, scene_type: str | None = None
    ) -> VerifierResult:
        return self._verify_one("perspective_depth", image_path, Claims.from_arguments(scene_type=scene_type))

    def verify_shadow_light(self, image_path: ImageSource, light_source_count: int = 1) -> VerifierResult:
        return self._verify_one("shadow_light", image_path, Claims(light_source_count=light_source_count))

    def verify_suite(
        self,
        image_path: ImageSource,
        count_assertions: CountAssertions | None = None,
        containment_assertions: ContainmentAssertions | None = None,
        scene_type: str | None = None,
        light_source_count: int = 1,
    ) -> SuiteResult:
        claims = Claims.from_arguments(
            count_assertions, containment_assertions, scene_type, light_source_count
        )
        return self.verify(image_path, claims)

    def run_verifier_suite(
        self,
        image_path: ImageSource,
        assertions: object = None,
        verifiers: Sequence[str] | None = None,
        timeout_s: float = 30,
        *,
        also: Claims = Claims(),  # noqa: B008 - frozen
    ) -> SuiteResult:
        """Verify against a VSS-1 ledger, and against the further claims in `also`."""
        if assertions is None:
            return self.verify(image_path, also, verifiers=verifiers, timeout_s=timeout_s)
        from ..vss_ledger_adapter import LedgerError, read_ledger

        try:
            order = read_ledger(assertions)
        except LedgerError as error:
            result = self.refuse(image_path, error.reason, error.message, verifiers=verifiers)
            result["error_code"], result["validation_message"] = error.reason, error.message
            return self.seal(result, also)
        claims = order.claims & also
        result = self.examine(image_path, claims, verifiers=verifiers, timeout_s=timeout_s)
        result["scene_id"], result["unrouted_assertions"] = order.scene_id, order.unrouted
        return self.seal(result, claims)

    def verify(
        self,
        image: ImageSource,
        claims: Claims,
        *,
        verifiers: Sequence[str] | None = None,
        timeout_s: float = 30,
    ) -> SuiteResult:
        """Examine a picture and write the receipt."""
        return self.seal(self.examine(image, claims, verifiers=verifiers, timeout_s=timeout_s), claims)

    def examine(
        self,
        image: ImageSource,
        claims: Claims,
        *,
        verifiers: Sequence[str] | None = None,
        timeout_s: float = 30,
    ) -> SuiteResult:
        """The result without a receipt, for callers that seal it elsewhere or as part of something larger."""
        names = _names(verifiers)
        if isinstance(timeout_s, bool) or not isinstance(timeout_s, Real) or not timeout_s > 0:
            raise ValueError(f"timeout_s: {timeout_s!r} is not a positive number of seconds")
        started = time.monotonic()
        try:
            picture = load_image(image)
        except MediaError as error:
            return self.refuse(image, error.reason, error.message, verifiers=names)
        scene = Scene(picture, self.sources, time.monotonic() + timeout_s, claims.nouns)
        runs = run_verifiers(scene, claims, names, timeout_s)
        result = suite_result(runs, self._origin(image, picture), time.monotonic() - started)
        routed = (claims.counts + claims.relations, claims.depth_relations, claims.light_relations)
        if left_out := sum(
            len(r) for name, r in zip(VERIFIER_NAMES, routed, strict=True) if name not in names
        ):
            result["assertions_left_out"] = left_out
        return result

    def refuse(
        self, image: ImageSource | None, reason: str, message: str, *, verifiers: Sequence[str] | None = None
    ) -> SuiteResult:
        """An ERROR result, without a receipt, for a call that could not start."""
        run = Run(ReportableError(reason, message), 0.0)
        return suite_result(dict.fromkeys(_names(verifiers), run), self._origin(image, None), 0.0)

    def seal(self, result: R, claims: Claims) -> R:
        """Write the result's receipt and put its id in. If that fails the verdict becomes ERROR."""
        whole: dict[str, Any] = cast(dict[str, Any], result)
        try:
            call = whole.get("verifier", "suite")
            receipt = self.receipts.append(call, self.session, claims.to_json(), result)
        except Exception as error:
            logger.error("no receipt was written: %s", error)
            whole |= {key: "ERROR" for key in ("verdict", "overall_verdict") if key in whole}
            whole |= {"reason": "receipt_unwritten", "message": str(error)}
            return result
        self._sealed += 1
        for part in (whole, *whole.get("verifier_results", {}).values()):
            part["audit_receipt_id"] = receipt
        return result

    def _verify_one(self, name: VerifierName, image: ImageSource, claims: Claims) -> VerifierResult:
        return self.seal(self.examine(image, claims, verifiers=[name])["verifier_results"][name], claims)

    def _origin(self, image: ImageSource | None, picture: Picture | None) -> dict[str, Any]:
        # A file name that is not valid text must still fit in JSON.
        path = os.fsencode(image).decode(errors="replace") if isinstance(image, str | os.PathLike) else None
        return {
            "format_version": FORMAT_VERSION,
            "image_path": path,
            "image_sha256": picture and picture.sha256,
            "image": picture
            and {**picture.size._asdict(), "frames": picture.frames, "frame_used": picture.frame_used},
            "fingerprint": self.fingerprint,
            "audit_receipt_id": None,
        }


def _require_one_of(argument: str, value: object, allowed: Sequence[str]) -> None:
    if value not in allowed:
        raise ValueError(f"{argument}: {value!r} is not one of {', '.join(allowed)}")


def _names(verifiers: Sequence[str] | None) -> list[VerifierName]:
    if verifiers is None:
        return list(VERIFIER_NAMES)
    if not isinstance(verifiers, list | tuple | set | frozenset) or not verifiers:
        raise ValueError(f"verifiers: expected a list of at least one of {', '.join(VERIFIER_NAMES)}")
    for name in verifiers:
        _require_one_of("verifiers", name, VERIFIER_NAMES)
    return [name for name in VERIFIER_NAMES if name in verifiers]
