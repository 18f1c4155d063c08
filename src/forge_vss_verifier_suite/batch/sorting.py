"""Pictures set aside in `pass/`, `hold/` and `fail/`."""

import os
from collections.abc import Iterable
from pathlib import Path

from ..domain.results import WORST_FIRST, Verdict
from .jobs import Job, file_sha256
from .placing import OutputFolder, inner_path

FOLDERS: dict[Verdict, str] = {"PASS": "pass", "HOLD": "hold", "FAIL": "fail"}


def sort_pictures(
    verdicts: Iterable[tuple[Job, Verdict, str | None]], folder: Path, *, link: bool
) -> list[Job]:
    """Copy or link each picture under its worst verdict, if it still has the SHA-256 that was verified.

    One with an ERROR goes nowhere, nor does one that has changed; the changed ones are returned. Where a
    verdict has changed, our earlier copy is removed, provided that it still equals the original.
    """
    worst: dict[Path, tuple[Job, Verdict, set[str | None]]] = {}
    for job, verdict, sha256 in verdicts:
        if job.path is not None and os.path.isfile(job.path):  # noqa: PTH113 - never raises
            _, earlier, verified = worst.get(job.path, (job, verdict, set()))
            worst[job.path] = job, min(verdict, earlier, key=WORST_FIRST.index), verified | {sha256}

    for name in FOLDERS.values():
        (folder / name).mkdir(parents=True, exist_ok=True)
    output, changed, outdated = OutputFolder(folder, originals=worst), [], []
    for source, (job, verdict, verified) in worst.items():
        home, sha256 = FOLDERS.get(verdict), file_sha256(source)
        if home and not (
            sha256
            and verified == {sha256}
            and output.place(source, sha256, home / inner_path(job), link=link)
        ):
            changed.append(job)
            home = None
        outdated += [(name / inner_path(job), sha256) for name in FOLDERS.values() if name != home]
    # Last, since a copy may belong to another picture of the same name and bytes.
    for wanted, sha256 in outdated:
        output.withdraw(wanted, sha256)
    return changed
