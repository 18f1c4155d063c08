"""What one source leaves undecided goes to the next."""

import logging
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import TypeVar

from ..domain.errors import SourceError
from ..domain.outcomes import Outcome

logger = logging.getLogger(__name__)

Known = TypeVar("Known")


def escalate(
    known: Known, sources: Iterable[Callable[[Known], Known]], undecided: Callable[[Known], object]
) -> tuple[Known, SourceError | None]:
    """Have each source in turn add to what is `known`, for as long as that leaves something `undecided`.

    A source that fails is passed over. Returns what is known in the end, and the first failure.
    """
    failure = None
    for source in sources:
        if not undecided(known):
            break
        try:
            known = source(known)
        except SourceError as error:
            logger.warning("a model gave no answer: %s", error)
            failure = failure or error
    return known, failure


def explained(outcome: Outcome, failure: SourceError | None) -> Outcome:
    """An undecided check says so when a source that might have settled it failed."""
    if failure is None or outcome.check["verdict"] != "HOLD":
        return outcome
    message = f"{outcome.check['message']} A further model gave no answer: {failure.message}"
    return replace(outcome, check={**outcome.check, "reason": failure.reason, "message": message})
