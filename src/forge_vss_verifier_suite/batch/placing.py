"""A folder that we put pictures into, without ever overwriting a file or removing another's."""

import json
import os
import re
import shutil
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from itertools import count
from pathlib import Path, PurePath

from .jobs import Job, entry_of, file_sha256

# Lists what we put there: all that a later run may take away, and what it must not take for new pictures.
RECORD = ".vss-sorted"


def placed_in(folder: Path) -> set[Path]:
    placed = set()
    with suppress(FileNotFoundError), (folder / RECORD).open("rb") as record:
        for line in record:
            with suppress(ValueError, TypeError):
                placed.add(folder / json.loads(line))
    return placed


def inner_path(job: Job) -> PurePath:
    """The job's name, as a path that stays within a folder."""
    name = PurePath(job.name.replace("\\", "/"))
    return PurePath(name.name) if name.anchor or ".." in name.parts else name


class OutputFolder:
    """A name that is taken gets a number: `a.png`, `a-2.png`. No file there is read more than twice."""

    def __init__(self, root: Path, originals: Iterable[Path]) -> None:
        self.root = root
        protected = {place for path in originals for place in (entry_of(path), path.resolve())}
        self._ours = {path for path in placed_in(root) if entry_of(path) not in protected}
        self._settled: set[Path] = set()
        self._listed: dict[Path, dict[str, list[Path]]] = {}
        self._held: dict[Path, dict[str | None, list[Path]]] = {}
        self._numbers: dict[Path, count[int]] = defaultdict(lambda: count(2))

    def place(self, source: Path, sha256: str, wanted: PurePath, *, link: bool = False) -> Path | None:
        """Where these bytes now are, found or put. None if `source` no longer holds them."""
        target, holders = self.root / wanted, self._holders(wanted, sha256)
        while holders:
            if (holder := holders.pop()) not in self._settled:
                self._settled.add(holder)
                return holder
        target.parent.mkdir(parents=True, exist_ok=True)
        partial = target.with_name(f".vss-partial-{os.getpid()}")
        try:
            partial.unlink(missing_ok=True)
            if link:
                partial.symlink_to(source.resolve())
            elif file_sha256(shutil.copyfile(source, partial)) != sha256:
                return None
            free = target
            while os.path.lexists(free):
                free = target.with_stem(f"{target.stem}-{next(self._numbers[target])}")
            with (self.root / RECORD).open("a", encoding="utf-8") as record:
                print(json.dumps(free.relative_to(self.root).as_posix()), file=record)
            partial.rename(free)
        finally:
            partial.unlink(missing_ok=True)
        self._settled.add(free)
        return free

    def withdraw(self, wanted: PurePath, sha256: str | None) -> None:
        """Remove what an earlier run put under that name, if it has these bytes and this run has not."""
        holders = self._holders(wanted, sha256) if sha256 else []
        while holders:
            if (holder := holders.pop()) in self._ours and holder not in self._settled:
                holder.unlink(missing_ok=True)

    def _holders(self, wanted: PurePath, sha256: str) -> list[Path]:
        """The files with these bytes, under that name or a numbered one. The plainest name is last."""
        target = self.root / wanted
        if target.parent not in self._listed:
            self._listed[target.parent] = _by_wanted_name(target.parent)
        if target not in self._held:
            self._held[target] = defaultdict(list)
            for path in self._listed[target.parent].get(target.name, ()):
                self._held[target][file_sha256(path)].append(path)
        return self._held[target][sha256]


def _by_wanted_name(folder: Path) -> dict[str, list[Path]]:
    names = defaultdict(list)
    paths = folder.iterdir() if folder.is_dir() else ()
    for path in sorted(paths, key=lambda path: (len(path.name), path.name), reverse=True):
        for name in {path.name, re.sub(r"-\d+$", "", path.stem) + path.suffix}:
            names[name].append(path)
    return names
