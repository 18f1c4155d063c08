"""Runs verifiers side by side, so that one's crash or delay costs only its own findings."""

from __future__ import annotations

import atexit
import logging
import threading
import time
from concurrent.futures import Future, wait
from dataclasses import dataclass

from ..domain.assertions import Claims
from ..domain.errors import ReportableError, SourceError
from ..domain.outcomes import Findings
from ..domain.request import Request
from ..domain.results import VerifierName
from ..media.picture import Picture
from ..observe.scene import Scene, Sources
from ..verifiers import count, perspective, shadow
from ..verifiers.whole_picture import Verify, verify_picture

logger = logging.getLogger(__name__)

VERIFIERS: dict[VerifierName, Verify] = {
    "count_containment": count.verify,
    "perspective_depth": perspective.verify,
    "shadow_light": shadow.verify,
}
# A hosted call ends at the deadline itself. This leaves its verifier time to report what it has.
_GRACE_S = 0.25
_EXIT_WAIT_S = 120
"""Longer than any model takes to compile. Only a caller's own detector can hang for more."""


@dataclass(frozen=True)
class Run:
    findings: Findings | ReportableError
    seconds: float


class _Runner(threading.Thread):
    """A verifier's thread, which may outlive a call that timed out by the one model pass that it is in."""

    def __init__(self, name: VerifierName, scene: Scene, claims: Claims, future: Future[Run]) -> None:
        super().__init__(target=_run, args=(name, scene, claims, future), name=name, daemon=True)
        self.cancelled = scene.cancelled


_exiting = threading.Event()


@atexit.register
def _let_runners_finish() -> None:
    """A thread that returns from native code while the interpreter shuts down aborts the process."""
    _exiting.set()
    runners = [thread for thread in threading.enumerate() if isinstance(thread, _Runner)]
    for runner in runners:
        runner.cancelled.set()
    deadline = time.monotonic() + _EXIT_WAIT_S
    for runner in filter(_Runner.is_alive, runners):
        runner.join(max(deadline - time.monotonic(), 0))


def run_verifiers(picture: Picture, sources: Sources, request: Request) -> dict[VerifierName, Run]:
    """The time that a model takes to download and load does not count towards the time-out."""
    started, timeout_s = time.monotonic(), request.timeout_s
    scene = Scene(picture, sources, started + timeout_s, request.claims.nouns)
    if _exiting.is_set():
        scene.cancelled.set()
    futures: dict[VerifierName, Future[Run]] = {name: Future() for name in request.verifiers}
    grace_s = _GRACE_S if sources.ladder else 0
    try:
        for name, future in futures.items():
            # Not a pool: a forked child would inherit one without its threads.
            _Runner(name, scene, request.claims, future).start()
        while wait(futures.values(), 0.05).not_done:
            scene.deadline = max(scene.deadline, sources.networks.ready_since() + timeout_s)
            if time.monotonic() > scene.deadline + grace_s:
                break
        finished = {name: future for name, future in futures.items() if future.done()}
    finally:
        scene.cancelled.set()

    runs = {}
    for name in futures:
        if name in finished:
            runs[name] = finished[name].result()
        else:
            logger.warning("%s did not finish within %g s", name, timeout_s)
            late = SourceError("timeout", f"No answer within {timeout_s:g} s. Allow a longer time-out.")
            runs[name] = Run(late, time.monotonic() - started)
    return runs


def _run(name: VerifierName, scene: Scene, claims: Claims, future: Future[Run]) -> None:
    started = time.monotonic()
    findings: Findings | ReportableError
    try:
        findings = verify_picture(VERIFIERS[name], scene, claims)
    except ReportableError as error:
        logger.warning("%s is unavailable: %s", name, error)
        findings = error
    except Exception as error:
        logger.exception("%s crashed", name)
        findings = SourceError("verifier_crashed", f"The verifier crashed: {type(error).__name__}: {error}")
    except BaseException as error:  # A cassette miss has to reach the caller.
        future.set_exception(error)
        return
    future.set_result(Run(findings, time.monotonic() - started))
