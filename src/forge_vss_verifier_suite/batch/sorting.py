"""Pictures set aside in `pass/`, `hold/` and `fail/`."""

import filecmp
import json
import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import count
from pathlib import Path, PurePath

from ..domain.results import WORST_FIRST, Verdict
from .jobs import Job, entry_of

FOLDERS: dict[Verdict, str] = {"PASS": "pass", "HOLD": "hold", "FAIL": "fail"}
# Lists what we put there: all that a later run may take away, and what it must not take for new pictures.
RECORD = ".vss-sorted"


def placed_in(folder: Path) -> set[Path]:
    placed = set()
    with suppress(FileNotFoundError), (folder / RECORD).open("rb") as record:
        for line in record:
            with suppress(ValueError, TypeError):
                placed.add(folder / json.loads(line))
    return placed


def sort_pictures(verdicts: Iterable[tuple[Job, Verdict]], folder: Path, *, link: bool) -> None:
    """Copy or link each picture under its worst verdict. One with an ERROR goes nowhere.

    Nothing is overwritten: a name that is taken gets a number. Where a verdict has changed, our earlier
    copy is removed, provided that it still equals the original.
    """
    worst: dict[Path, tuple[Job, Verdict]] = {}
    for job, verdict in verdicts:
        if job.path is not None and os.path.isfile(job.path):  # noqa: PTH113 - never raises
            earlier = worst.get(job.path, (job, verdict))[1]
            worst[job.path] = job, min(verdict, earlier, key=WORST_FIRST.index)
    originals = {entry_of(path) for path in worst} | {path.resolve() for path in worst}
    ours = {path for path in placed_in(folder) if entry_of(path) not in originals}
    settled: set[Path] = set()

    for name in FOLDERS.values():
        (folder / name).mkdir(parents=True, exist_ok=True)
    with (folder / RECORD).open("a", encoding="utf-8", buffering=1) as record:
        for source, (job, verdict) in worst.items():
            for home, name in FOLDERS.items():
                target = _target(source, folder / name / _inner_path(job), settled)
                if home != verdict:
                    if target in ours:
                        target.unlink(missing_ok=True)
                    continue
                settled.add(target)
                if not target.exists():
                    print(json.dumps(target.relative_to(folder).as_posix()), file=record)
                    _put(source, target, link)


def _inner_path(job: Job) -> PurePath:
    name = PurePath(job.name.replace("\\", "/"))
    return PurePath(name.name) if name.anchor or ".." in name.parts else name


def _target(source: Path, wanted: Path, settled: set[Path]) -> Path:
    """The first of `a.png`, `a-2.png`, ... that is free or already holds this picture."""
    return next(
        path
        for path in _numbered(wanted)
        if path not in settled
        and (not os.path.lexists(path) or (path.is_file() and filecmp.cmp(source, path, shallow=False)))
    )


def _numbered(path: Path) -> Iterator[Path]:
    yield path
    yield from (path.with_stem(f"{path.stem}-{number}") for number in count(2))


def _put(source: Path, target: Path, link: bool) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    if link:
        target.symlink_to(source.resolve())
    else:
        partial = target.with_name(f".vss-partial-{os.getpid()}")
        shutil.copyfile(source, partial)
        partial.rename(target)
