"""Runs verifiers side by side, so that one's crash or delay costs only its own findings."""

from __future__ import annotations

import atexit
import logging
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future, wait
from dataclasses import dataclass

from ..domain.assertions import Claims
from ..domain.errors import ReportableError, SourceError
from ..domain.outcomes import Findings
from ..domain.results import VerifierName
from ..observe.scene import Scene
from ..verifiers import count, perspective, shadow

logger = logging.getLogger(__name__)

VERIFIERS: dict[VerifierName, Callable[[Scene, Claims], Findings]] = {
    "count_containment": count.verify,
    "perspective_depth": perspective.verify,
    "shadow_light": shadow.verify,
}
# A hosted call ends at the deadline itself. This leaves its verifier time to report what it has.
_GRACE_S = 0.25
_EXIT_WAIT_S = 20


@dataclass(frozen=True)
class Run:
    findings: Findings | ReportableError
    seconds: float


class _Runner(threading.Thread):
    """A verifier's thread, which may outlive a call that timed out."""


@atexit.register
def _let_runners_finish() -> None:
    """A thread that returns from native code while the interpreter shuts down aborts the process."""
    deadline = time.monotonic() + _EXIT_WAIT_S
    for thread in threading.enumerate():
        if isinstance(thread, _Runner):
            thread.join(max(deadline - time.monotonic(), 0))


def run_verifiers(
    scene: Scene, claims: Claims, names: Sequence[VerifierName], timeout_s: float
) -> dict[VerifierName, Run]:
    """The time that a model takes to download and load does not count towards `timeout_s`."""
    started = time.monotonic()
    futures: dict[VerifierName, Future[Run]] = {name: Future() for name in names}
    for name, future in futures.items():
        # Not a pool: a forked child would inherit one without its threads.
        _Runner(target=_run, args=(name, scene, claims, future), name=name, daemon=True).start()
    while wait(futures.values(), 0.05).not_done and time.monotonic() < scene.deadline + _GRACE_S:
        scene.deadline = max(scene.deadline, scene.sources.networks.ready_since() + timeout_s)

    runs = {}
    for name, future in futures.items():
        if future.done():
            runs[name] = future.result()
        else:
            logger.warning("%s did not finish within %g s", name, timeout_s)
            late = SourceError("timeout", f"No answer within {timeout_s:g} s. Allow a longer time-out.")
            runs[name] = Run(late, time.monotonic() - started)
    return runs


def _run(name: VerifierName, scene: Scene, claims: Claims, future: Future[Run]) -> None:
    started = time.monotonic()
    findings: Findings | ReportableError
    try:
        findings = VERIFIERS[name](scene, claims)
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
