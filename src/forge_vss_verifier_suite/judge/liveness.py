"""Which model ids this process has found to be retired."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from .errors import CallFailed
from .hosted_models import HostedModel

logger = logging.getLogger(__name__)

FIRST_CALL_LEAD_S = 0.5
"""About as long as a provider takes to turn down an unknown id."""

_dead: set[tuple[str, str]] = set()
_first_calls: dict[tuple[str, str], threading.Event] = {}


def is_dead(hosted: HostedModel) -> bool:
    return _identity(hosted) in _dead


@contextmanager
def watching(hosted: HostedModel, deadline: float) -> Iterator[None]:
    """Surround a call, to learn from it whether the id is dead.

    A dead id is turned down quickly, so the process's first call to each id gets a short lead over the
    calls that start beside it. They check `is_dead` once they are inside.
    """
    identity, mine = _identity(hosted), threading.Event()
    first = _first_calls.setdefault(identity, mine)
    if first is not mine:
        first.wait(min(FIRST_CALL_LEAD_S, (deadline - time.monotonic()) / 10))
    try:
        yield
    except CallFailed as failure:
        if failure.fault == "dead_model" and identity not in _dead:
            _dead.add(identity)
            logger.warning("%s seems to be retired or misspelt: %s", hosted.name, failure)
        raise
    finally:
        first.set()


def _identity(hosted: HostedModel) -> tuple[str, str]:
    return hosted.service.endpoint, hosted.name
