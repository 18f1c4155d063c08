"""Scars: a lasting local record of every attempt, so that one that failed is not made or paid for again."""

from __future__ import annotations

import hashlib
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path

import filelock
from pydantic import TypeAdapter, ValidationError

from ..audit.store import SQLiteStore
from ..domain.errors import ReportableError
from ..domain.repairs import Attempt

FORMAT_VERSION = 1


def scar_key(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()


class Scars:
    """A folder with one file of JSON lines for each picture, named by its hash. Lines are only added.

    By default it lies beside the receipts, in `VSS_HOME`.
    """

    def __init__(self, folder: str | os.PathLike[str] | None = None) -> None:
        self.folder = Path(folder or SQLiteStore().path.with_name("scars")).expanduser().absolute()
        self._attempt = TypeAdapter(Attempt)

    def consult(self, picture: str, key: str) -> Attempt | None:
        """The latest attempt at this edit."""
        with self._file(picture) as path:
            lines = path.read_bytes().splitlines() if path.exists() else []
        for line in reversed(lines):
            # A line that a crash cut off, or that a later version wrote, costs one more attempt at worst.
            with suppress(ValueError, ValidationError, KeyError, TypeError):
                scar = json.loads(line)
                if (scar["format_version"], scar["key"]) == (FORMAT_VERSION, key):
                    return self._attempt.validate_python(scar["attempt"])
        return None

    def seal(self, picture: str, key: str, attempt: Attempt) -> None:
        now = datetime.now(UTC).isoformat(timespec="seconds")
        scar = {"format_version": FORMAT_VERSION, "key": key, "sealed_at": now, "attempt": attempt}
        with self._file(picture) as path, path.open("ab") as file:
            file.write(b"\n" * bool(file.tell()) + json.dumps(scar).encode())

    @contextmanager
    def _file(self, picture: str) -> Iterator[Path]:
        try:
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            with filelock.FileLock(self.folder / "lock"):
                yield self.folder / f"{picture}.jsonl"
        except OSError as error:
            message = f"Cannot keep scars in {self.folder}: {error}. Set VSS_HOME to another folder."
            raise ReportableError("scars_unavailable", message) from error
