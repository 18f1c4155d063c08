"""A folder of every picture of a batch that passes, repaired or as it was."""

import tempfile
import threading
from collections.abc import Iterable
from pathlib import Path, PurePath

from ..domain.results import Verdict
from ..repair.engine import Repairer
from ..repair.files import FORMATS
from ..repair.inpainters import InpainterSource
from ..report.summary import is_video, sha256_of
from ..suite.verifier import Verifier
from .jobs import Job, file_sha256
from .placing import OutputFolder, inner_path
from .rows import RepairRecord, Row


class Repairs:
    def __init__(
        self, verifier: Verifier, inpainter: InpainterSource, folder: Path, jobs: Iterable[Job]
    ) -> None:
        self._repairer = Repairer(verifier, inpainter)
        self._output = OutputFolder(folder, originals=(job.path for job in jobs if job.path))
        self._placing = threading.Lock()

    def is_done(self, row: Row) -> bool:
        """Another inpainter gets its own try at what is left."""
        record = row["batch"].get("repair")
        if record is None or record["outcome"] == "error":
            return False
        if record["file"] is None:
            return record["inpainter"] == self._repairer.inpainter.name
        return file_sha256(self._output.root / record["file"]) == record["sha256"]

    def attempt(self, job: Job, row: Row, earlier: RepairRecord | None) -> RepairRecord:
        """What an `earlier` run put in the folder for this picture is removed, unless it was edited since."""
        record = RepairRecord(
            outcome="not_repaired",
            message="Only a still picture that FAILs is repaired.",
            inpainter=self._repairer.inpainter.name,
            cost=0.0,
            attempts=[],
            file=None,
            sha256=None,
        )
        if job.path is not None and row["verdict"] == "PASS":
            record |= {"outcome": "unchanged", "message": "It passes as it is."}
            self._place(job.path, sha256_of(row), inner_path(job), record)
        elif job.path is not None and row["verdict"] == "FAIL" and not is_video(row):
            self._repair(job.path, job, record)
        if earlier and earlier["file"]:
            with self._placing:
                self._output.withdraw(PurePath(earlier["file"]), earlier["sha256"])
        return record

    def _repair(self, source: Path, job: Job, record: RepairRecord) -> None:
        name = inner_path(job)
        name = name if name.suffix.lower() in FORMATS else name.with_name(f"{name.name}.png")
        with tempfile.TemporaryDirectory() as scratch:
            repaired = Path(scratch, name.name)
            repair = self._repairer.repair(source, job.request, out=repaired)
            record |= {"outcome": repair["outcome"], "message": repair["message"]}
            record |= {"cost": repair["cost"], "attempts": repair["attempts"]}
            if repair["verdict"] == "PASS":
                self._place(repaired, file_sha256(repaired), name, record)

    def _place(self, source: Path, sha256: str | None, name: PurePath, record: RepairRecord) -> None:
        with self._placing:
            placed = self._output.place(source, sha256, name) if sha256 else None
        if placed:
            record |= {"file": placed.relative_to(self._output.root).as_posix(), "sha256": sha256}
        else:
            record |= {"outcome": "error", "message": "The picture changed after it was verified."}


def final_verdict(row: Row) -> Verdict:
    """Of what the folder holds for a row that has been through a repair."""
    record = row["batch"]["repair"]
    return "PASS" if record["file"] else "ERROR" if record["outcome"] == "error" else row["verdict"]
