"""A request's way from a picture to a result with a receipt. `Verifier` is its public face."""

from __future__ import annotations

import logging
import os
import threading
import time
import uuid
from dataclasses import dataclass, field
from typing import Any, Protocol, TypeVar, cast

from ..audit.store import ReceiptStore
from ..domain.errors import MediaError, ReportableError
from ..domain.request import Request
from ..domain.results import FORMAT_VERSION, SuiteResult, VerifierResult
from ..media.image import ImageSource, load_image
from ..media.picture import Picture
from ..observe.scene import Sources
from .assembly import suite_result
from .running import Run, run_verifiers

logger = logging.getLogger(__name__)

R = TypeVar("R", SuiteResult, VerifierResult)


class _HasPipeline(Protocol):
    _pipeline: Pipeline


@dataclass(eq=False)
class Pipeline:
    sources: Sources
    receipts: ReceiptStore
    fingerprint: str
    at_once: int
    """How many pictures may be in progress. The others wait, and their time-outs have not begun."""
    session: str = field(default_factory=lambda: uuid.uuid4().hex)
    sealed: int = 0
    _turns: dict[int, threading.Semaphore] = field(default_factory=dict)
    """By process, since a fork copies the turns that other threads hold."""

    @staticmethod
    def of(verifier: _HasPipeline) -> Pipeline:
        """For our own ways in, which seal a result elsewhere or as part of something larger."""
        return verifier._pipeline

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_turns": {}}

    def examine(self, image: ImageSource, request: Request) -> SuiteResult:
        """The result, without a receipt."""
        if request.error:
            return self.refuse(image, request, request.error)
        with self._turns.setdefault(os.getpid(), threading.Semaphore(self.at_once)):
            started = time.monotonic()
            try:
                picture = load_image(image)
            except MediaError as error:
                return self.refuse(image, request, error)
            runs = run_verifiers(picture, self.sources, request)
        return suite_result(request, runs, self._origin(image, picture), time.monotonic() - started)

    def refuse(self, image: ImageSource | None, request: Request, error: ReportableError) -> SuiteResult:
        """An ERROR result, without a receipt, for a call that could not start."""
        runs = dict.fromkeys(request.verifiers, Run(error, 0.0))
        return suite_result(request, runs, self._origin(image, None), 0.0)

    def seal(self, result: R, request: Request) -> R:
        """Write the result's receipt and put its id in. If that fails the verdict becomes ERROR."""
        whole: dict[str, Any] = cast(dict[str, Any], result)
        try:
            call = whole.get("verifier", "suite")
            receipt = self.receipts.append(call, self.session, request.claims.to_json(), result)
        except Exception as error:
            logger.error("no receipt was written: %s", error)
            spoilt = {"verdict": "ERROR", "overall_verdict": "ERROR", "score": 0.0}
            whole |= {key: value for key, value in spoilt.items() if key in whole}
            whole |= {"reason": "receipt_unwritten", "message": str(error)}
            return result
        self.sealed += 1
        for part in (whole, *whole.get("verifier_results", {}).values()):
            part["audit_receipt_id"] = receipt
        return result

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
