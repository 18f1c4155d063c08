"""The results file: JSON Lines, appended to as pictures finish and read again to resume."""

import json
import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, BinaryIO, Final, NamedTuple, NotRequired, TypeGuard

import filelock
from typing_extensions import TypedDict

from ..domain.results import WORST_FIRST, SuiteResult, Verdict
from ..domain.video import VideoResult
from .jobs import BatchError

STILL_FORMAT: Final = 1
CLIP_FORMAT: Final = 2
"""A clip's row has other keys than a still's, so a program that knows only stills can pass over it."""
# Tells a row that was cut off in mid-write from someone else's text.
_ROW_START = b'{"format_version": '


class RepairRecord(TypedDict):
    outcome: str
    message: str
    inpainter: str | None
    cost: float
    attempts: list[Any]
    file: str | None
    """Within the folder of repairs. None unless the picture passes."""
    sha256: str | None


class BatchRecord(TypedDict):
    """Rows of version 0.1 have none of the keys that are not required."""

    format_version: int
    name: str
    """The path within the folder, or as the manifest has it."""
    line: int | None
    """In the manifest."""
    prompt: NotRequired[str | None]
    columns: NotRequired[dict[str, Any]]
    """The manifest's columns that assert nothing."""
    assertions: dict[str, Any]
    understood: list[str]
    """In words, the required claims that came from the prompt."""
    advisory: NotRequired[list[str]]
    not_checked: list[str]
    """The parts of that prompt that became no claim."""
    slot: str
    """Which picture of which batch this is. Of the rows that share a slot, the last is current."""
    key: str | None
    """A digest of the picture, the claims and the models. None where a second try could do better."""
    repair: NotRequired[RepairRecord]


class StillRow(SuiteResult):
    batch: BatchRecord


class ClipRow(VideoResult):
    batch: BatchRecord


Row = StillRow | ClipRow


def is_row(value: object) -> TypeGuard[Row]:
    """Whether a line's value is a row of ours, in a format that this version knows."""
    match value:
        case {"batch": {"format_version": version, "slot": str(), "key": _}, "verdict": verdict}:
            return version in (STILL_FORMAT, CLIP_FORMAT) and verdict in WORST_FIRST
    return False


class Entry(NamedTuple):
    key: str | None
    verdict: Verdict
    offset: int


class ResultsFile:
    """Holds in memory only where each slot's last row is. Lines that are not ours are left as they are."""

    def __init__(self, path: Path, file: BinaryIO) -> None:
        self.path = path
        self.latest: dict[str, Entry] = {}
        self.superseded: set[int] = set()
        """The offsets of rows that a later row has replaced."""
        self._file = file
        self._index()

    @classmethod
    @contextmanager
    def open(cls, path: Path) -> Iterator["ResultsFile"]:
        path = path.resolve()
        with ExitStack() as stack:
            try:
                if path.exists() and not path.is_file():
                    raise OSError("it is not an ordinary file")
                path.parent.mkdir(parents=True, exist_ok=True)
                stack.enter_context(filelock.FileLock(path.with_name(f".{path.name}.lock"), blocking=False))
                results = cls(path, stack.enter_context(path.open("a+b")))
            except filelock.Timeout:
                raise BatchError("results_locked", f"Another batch is writing to {path}.") from None
            except OSError as error:
                raise BatchError("results_unwritable", f"Cannot write results to {path}: {error}") from None
            yield results

    def append(self, row: Mapping[str, Any]) -> None:
        offset = self._file.seek(0, os.SEEK_END)
        self._file.write(json.dumps({"format_version": row["format_version"], **row}).encode() + b"\n")
        self._file.flush()
        self._note(row, offset)

    def read(self, slot: str) -> Any:
        self._file.seek(self.latest[slot].offset)
        return json.loads(self._file.readline())

    def close_without_superseded(self) -> None:
        """For readers that take every line as a picture. The file is replaced in one step."""
        partial = self.path.with_name(f".{self.path.name}.partial")
        if self.superseded:
            with partial.open("wb") as kept:
                kept.writelines(line for offset, line in self._lines() if offset not in self.superseded)
                kept.flush()
                os.fsync(kept.fileno())
            shutil.copymode(self.path, partial)
        self._file.close()
        if self.superseded:
            partial.replace(self.path)

    def _index(self) -> None:
        offset, line, torn, stray = 0, b"\n", False, False
        for offset, line in self._lines():
            try:
                row = json.loads(line)
            except (ValueError, RecursionError):
                row = None
            torn = row is None and _ROW_START.startswith(line[: len(_ROW_START)])
            if isinstance(row, dict):
                self._note(row, offset)
            if line.strip() and not torn:
                stray |= not isinstance(row, dict) or self.path.suffix.lower() == ".json"
        if stray and not self.latest:
            raise OSError("it holds something other than JSON Lines of results. Choose another name.")
        if not line.endswith(b"\n"):
            if torn:
                self._file.truncate(offset)
            else:
                self._file.write(b"\n")

    def _lines(self) -> Iterator[tuple[int, bytes]]:
        offset = self._file.seek(0)
        for line in self._file:
            yield offset, line
            offset += len(line)

    def _note(self, row: object, offset: int) -> None:
        if is_row(row):
            slot = row["batch"]["slot"]
            if slot in self.latest:
                self.superseded.add(self.latest[slot].offset)
            self.latest[slot] = Entry(row["batch"]["key"], row["verdict"], offset)
