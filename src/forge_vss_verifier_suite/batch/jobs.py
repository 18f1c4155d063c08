"""One picture and what is asked about it."""

from __future__ import annotations

import hashlib
import json
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from ..domain.assertions import Claims
from ..domain.errors import MediaError, ReportableError
from ..domain.request import DEFAULT_TIMEOUT_S, Request
from ..media.embedded import embedded_prompt
from ..request import make_request


class BatchError(ReportableError):
    """A batch cannot start or go on. Whatever concerns one picture alone is an ERROR row instead."""


@dataclass(frozen=True, slots=True)
class Job:
    path: Path | None
    name: str
    """What people call it: the path within the folder, or as the manifest has it."""
    request: Request = field(default_factory=Request)
    """Its `error` says why the picture cannot be verified at all."""
    prompt: str | None = None
    line: int | None = None
    """In the manifest."""
    columns: Mapping[str, Any] = field(default_factory=dict)
    """The manifest's columns that assert nothing."""
    metadata: str | None = None
    """GenEval's, as JSON."""

    def refused(self, reason: str, message: str) -> Job:
        return replace(self, request=replace(self.request, error=ReportableError(reason, message)))


@dataclass(frozen=True)
class Shared:
    """What is asked about every picture of a batch. A `ValueError` names a wrong argument."""

    claims: Claims = field(default_factory=Claims)
    captions: bool = True
    embedded: bool = False
    strict: bool = False
    verifiers: Sequence[str] | None = None
    timeout_s: float = DEFAULT_TIMEOUT_S
    request: Request = field(init=False)
    """For a picture that has nothing of its own."""

    def __post_init__(self) -> None:
        for name in ("captions", "embedded"):
            if not isinstance(value := getattr(self, name), bool):
                raise ValueError(f"{name}: {value!r} is not True or False")
        object.__setattr__(self, "request", self._request(self.claims))

    def asked(
        self, job: Job, *, claims: Claims | None = None, prompt: str | None = None, ledger: object = None
    ) -> Job:
        """The job with its request. What it states wins over the batch's claims and the file's prompt.

        An empty `prompt` is one that has gone missing, unless something else is asked about the picture.
        """
        stated = self.claims if claims is None else self.claims + claims
        expected = self.embedded or (prompt == "" and not stated.each and ledger is None)
        prompt = None if prompt == "" else prompt
        if self.embedded and prompt is None and job.path is not None:
            try:
                prompt = embedded_prompt(job.path)
            except MediaError as error:
                return job.refused(error.reason, error.message)
        request = self._request(stated, prompt=prompt, ledger=ledger, expect_prompt=expected)
        return replace(job, request=request, prompt=prompt)

    def _request(self, claims: Claims, **own: Any) -> Request:
        return make_request(
            claims, strict=self.strict, verifiers=self.verifiers, timeout_s=self.timeout_s, **own
        )


@dataclass(frozen=True)
class Listing:
    jobs: list[Job]
    notes: list[str]
    """What was passed over, for the user to see."""


def entry_of(path: Path) -> Path:
    """Where the directory entry is, whatever it may link to."""
    return Path(os.path.realpath(path.parent), path.name)


def file_sha256(path: Path | None) -> str | None:
    """None for anything but a readable file."""
    try:
        if path is not None and path.is_file():
            with path.open("rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        pass
    return None


def decoded(data: bytes, errors: str = "strict") -> str:
    """Text in UTF-8, or in the UTF-16 that Notepad, Excel and PowerShell write."""
    return data.decode(json.detect_encoding(data), errors)


def some(names: Iterable[str], shown: int = 5) -> str:
    listed = list(names)
    return ", ".join(listed[:shown]) + (f" and {len(listed) - shown:,} more" if len(listed) > shown else "")
