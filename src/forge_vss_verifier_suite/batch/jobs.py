"""One picture and what is claimed about it."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ..domain.assertions import Claims
from ..domain.errors import ReportableError


class BatchError(ReportableError):
    """A batch cannot start or go on. Whatever concerns one picture alone is an ERROR row instead."""


@dataclass(frozen=True, slots=True)
class Job:
    path: Path | None
    name: str
    """What people call it: the path within the folder, or as the manifest has it."""
    claims: Claims = Claims()  # noqa: RUF009 - frozen
    understood: tuple[str, ...] = ()
    """In words, the claims that came from a prompt."""
    not_checked: tuple[str, ...] = ()
    """The parts of that prompt that became no claim."""
    line: int | None = None
    """In the manifest."""
    ledger_fields: Mapping[str, Any] | None = None
    """What a ledger adds to the result, as in `run_verifier_suite`."""
    metadata: str | None = None
    """GenEval's, as JSON."""
    problem: ReportableError | None = None
    """Why it cannot be verified at all."""

    def with_prompt(self, prompt: str) -> "Job":
        """Add what a prompt claims."""
        from ..prompts import read_prompt

        reading = read_prompt(prompt)
        claims = reading.claims + self.claims
        return replace(self, claims=claims, understood=reading.understood, not_checked=reading.not_checked)

    def refused(self, reason: str, message: str) -> "Job":
        return replace(self, problem=ReportableError(reason, message))


@dataclass(frozen=True)
class Listing:
    jobs: list[Job]
    notes: list[str]
    """What was passed over, for the user to see."""


def entry_of(path: Path) -> Path:
    """Where the directory entry is, whatever it may link to."""
    return Path(os.path.realpath(path.parent), path.name)


def some(names: Iterable[str], shown: int = 5) -> str:
    listed = list(names)
    return ", ".join(listed[:shown]) + (f" and {len(listed) - shown:,} more" if len(listed) > shown else "")
