"""The loop of a repair: plan, edit, judge, remember."""

from __future__ import annotations

import os
import time
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from ..domain.errors import ReportableError, SourceError
from ..domain.geometry import Box
from ..domain.repairs import Attempt, CostTerms, Ending, RepairResult
from ..domain.request import Request
from ..domain.results import SuiteResult
from ..media.image import ImageSource, load_image
from ..media.picture import Picture, resize
from ..suite.pipeline import Pipeline
from ..suite.verifier import Verifier, default_verifier
from .cost import BUDGET, cost_of, total
from .files import Canvas, deliver, format_of, opened
from .inpainters import Inpainter, InpainterSource
from .judging import is_worse, judge
from .plan import MAX_ATTEMPTS, Fault, Planner, checks_of, faults_of
from .rasters import Mask, blur, distance_to, scale_mask, size_of
from .scars import Scars, scar_key
from .steps import Edit, Step, holes

_FEATHER = 1 / 300
"""Of the picture's longer side: how far inside the mask an edit fades in."""
_REGION_GRID = 50
"""Scars name a region in fiftieths of the picture, so that one pixel's difference is still the same edit."""


class Repair(dict[str, Any]):
    """A `RepairResult`, ready for JSON, which also carries the picture."""

    file: bytes | None = None
    """The file to use, with its metadata. None unless the verdict is PASS."""
    last_edit: tuple[Mask, Picture] | None = None
    """What the latest attempt had repainted, and the picture that it made, whether or not it was kept."""

    @property
    def image(self) -> Image.Image | None:
        return None if self.file is None else opened(self.file)


@dataclass(frozen=True)
class Plan:
    result: SuiteResult
    steps: tuple[Step, ...] = ()
    """The likeliest edit for each fault that an edit can mend."""


class Repairer:
    """Repairs pictures that FAIL. Safe to share between threads.

    inpainter: None for the built-in one, a name, a diffusers pipeline, or `function(image, mask, prompt)`.
    max_retries: attempts for each fault, at most 3.
    budget: the highest cost J of an edit that is kept.
    scars: the folder that remembers attempts; by default `scars` in `VSS_HOME`.
    """

    def __init__(
        self,
        verifier: Verifier | None = None,
        inpainter: InpainterSource = None,
        max_retries: int = MAX_ATTEMPTS,
        *,
        budget: float = BUDGET,
        scars: str | os.PathLike[str] | None = None,
    ) -> None:
        if type(max_retries) is not int or not 1 <= max_retries <= MAX_ATTEMPTS:
            raise ValueError(f"max_retries: {max_retries!r} is not a whole number from 1 to {MAX_ATTEMPTS}")
        if isinstance(budget, bool) or not isinstance(budget, int | float) or not 0 < budget < float("inf"):
            raise ValueError(f"budget: {budget!r} is not a positive number")
        self.inpainter = Inpainter.of(inpainter)
        self.verifier = verifier or default_verifier()
        self.max_retries, self.budget, self.scars = max_retries, float(budget), Scars(scars)

    def plan(self, image: ImageSource, request: Request) -> Plan:
        """Verify the picture and edit nothing. Raises `SourceError` if the segmenter cannot be loaded."""
        result = self.verifier.run(image, request)
        if result["verdict"] != "FAIL":
            return Plan(result)
        planner = Planner(self.verifier.sources.networks, load_image(image), result, request.claims)
        edits = [edit for fault in faults_of(result, request.claims) for edit in planner.edits(fault)[:1]]
        return Plan(result, tuple(step for edit in edits for step in edit))

    def repair(
        self, image: ImageSource, request: Request, out: str | os.PathLike[str] | None = None
    ) -> Repair:
        """Afterwards `out` exists exactly when the verdict is PASS."""
        run = _Run(self, request, format_of(out, image), self.verifier.run(image, request))
        # A picture that does not exist may be `out` and `image` swapped, so `out` is then left alone.
        missing = isinstance(image, str | os.PathLike) and not os.path.exists(image)  # noqa: PTH110 - never raises
        path = None if out is None or missing else Path(out)
        try:
            try:
                run.finish(image)
            finally:
                if path:
                    deliver(run.file, path)
        except ReportableError as error:
            run.file, run.failed, run.message = None, True, error.message
        return run.report(path)


class _GaveUp(Exception):
    """With what would be needed."""


@dataclass(frozen=True, eq=False)
class _Version:
    """The picture after some edits."""

    canvas: Canvas
    picture: Picture
    result: SuiteResult
    file: bytes
    edits: tuple[Edit, ...] = ()

    @cached_property
    def changed(self) -> Mask:
        return holes(*self.edits)


@dataclass(eq=False)
class _Run:
    repairer: Repairer
    request: Request
    format: str
    before: SuiteResult
    attempts: list[Attempt] = field(default_factory=list)
    skipped: list[Attempt] = field(default_factory=list)
    latest: _Version | None = None
    file: bytes | None = None
    failed: bool = False
    message: str = ""

    def finish(self, image: ImageSource) -> None:
        if self.before["verdict"] == "ERROR":
            raise ReportableError(self.before.get("reason", ""), self.before.get("message", ""))
        if self.before["verdict"] == "HOLD":
            self.message = (
                f"Only a FAIL is repaired, and this picture needs a person's eye. {_doubts(self.before)}"
            )
            return
        picture = load_image(image)
        canvas = Canvas.of(image, picture)
        version = _Version(canvas, picture, self.before, canvas.encoded(self.format))
        try:
            self.file = self._mend_all(version).file
        except _GaveUp as end:
            self.message = str(end)
        else:
            done = [attempt["message"] for attempt in self.attempts if attempt["ending"] == "kept"]
            self.message = " ".join(
                [*done, "The picture passes." if done else "The picture passes as it is."]
            )

    def report(self, out: Path | None) -> Repair:
        repaired = self.latest if self.file else None
        kept = [attempt["J"] or 0.0 for attempt in self.attempts if repaired and attempt["ending"] == "kept"]
        repair = Repair(
            RepairResult(
                format_version=1,
                outcome="error"
                if self.failed
                else "repaired"
                if repaired
                else "unchanged"
                if self.file
                else "not_repaired",
                verdict="ERROR" if self.failed else "PASS" if self.file else self.before["verdict"],
                message=self.message,
                out=os.fsencode(out).decode(errors="replace") if out and self.file else None,
                inpainter=self.repairer.inpainter.name,
                attempts=self.attempts,
                skipped=self.skipped,
                cost=round(sum(kept, 0.0), 3),
                budget=self.repairer.budget,
                changed_share=round(float(repaired.changed.mean()), 4) if repaired else 0.0,
                before=self.before,
                after=repaired.result if repaired else None,
            )
        )
        repair.file = self.file
        if self.latest:
            repair.last_edit = self.latest.changed, self.latest.picture
        return repair

    def _mend_all(self, version: _Version) -> _Version:
        """An edit that is kept mends one fault and breaks no check, so this ends."""
        claims, networks = self.request.claims, self.repairer.verifier.sources.networks
        while faults := faults_of(version.result, claims):
            if version.picture.frames > 1:
                raise _GaveUp("An animation is not repaired. Save the frame as a picture first.")
            started, planner = time.monotonic(), Planner(networks, version.picture, version.result, claims)
            # Nothing is paid for while another fault is known to be past mending. A relation is not known
            # to be until the counts are right.
            first, *others = (fault for fault in faults if fault is faults[0] or not fault.is_relation)
            for fault in others:
                self._untried(fault, planner)
            version = self._mend(version, first, self._untried(first, planner), started)
        if version.result["verdict"] != "PASS":
            said = "The edits left the picture in doubt." if version.edits else "No one fault can be edited."
            raise _GaveUp(f"{said} {_doubts(version.result)}")
        return version

    def _untried(self, fault: Fault, planner: Planner) -> list[tuple[int, Edit, Attempt | None]]:
        """Each edit with its seed and the scar that rules it out, of which not all have one."""
        said, inpainter = fault.check["message"], self.repairer.inpainter
        if fault.claim is None:
            raise _GaveUp(f"{said} No local edit mends that: generate the picture again.")
        if inpainter.only_erases and fault.surplus <= 0:
            raise _GaveUp(
                f"{said} The built-in inpainter only removes things. To add, recolour or move one, name "
                "another inpainter: diffusers:MODEL, a1111 or openai."
            )
        edits = planner.edits(fault)[: self.repairer.max_retries]
        if not edits:
            raise _GaveUp(f"{said} No small edit mends that: generate the picture again.")
        tries = [(seed, edit, self._scar(edit, seed)) for seed, edit in enumerate(edits)]
        if all(scar for _, _, scar in tries):
            self.skipped += [scar for _, _, scar in tries if scar]
            raise _GaveUp(f"{said} Every edit failed in an earlier run. {self._way_out()}")
        return tries

    def _mend(
        self, version: _Version, fault: Fault, tries: list[tuple[int, Edit, Attempt | None]], started: float
    ) -> _Version:
        worse = 0
        for seed, edit, scar in tries:
            if scar:
                self.skipped.append(scar)
            attempt = scar or self._attempt(version, fault, edit, seed, started)
            if attempt["ending"] == "kept" and self.latest:
                return self.latest
            started, worse = time.monotonic(), (worse + 1) * attempt["worse"]
            if worse == 2:
                raise _GaveUp(f"{fault.check['message']} The edits made it worse. {self._way_out()}")
        raise _GaveUp(f"{fault.check['message']} No edit was good enough. {self._way_out()}")

    def _attempt(self, version: _Version, fault: Fault, edit: Edit, seed: int, started: float) -> Attempt:
        def record(
            result: SuiteResult, ending: Ending, message: str, terms: CostTerms | None = None
        ) -> Attempt:
            attempt = Attempt(
                fault=edit[0].fault,
                entity=edit[0].entity,
                action=edit[0].action,
                region=Box.around(step.region for step in edit).to_json(),
                ending=ending,
                worse=ending in ("not_mended", "broke_a_check") and is_worse(fault, version.result, result),
                J=terms and total(terms),
                terms=terms,
                verdict=result["verdict"],
                audit_receipt_id=result["audit_receipt_id"],
                message=message,
                latency_ms=round(1000 * (time.monotonic() - started), 1),
            )
            self.attempts.append(attempt)
            self.repairer.scars.seal(str(self.before["image_sha256"]), self._key(edit, seed), attempt)
            return attempt

        try:
            self.latest = edited = self._edited(version, edit, seed)
        except SourceError as error:
            pipeline = Pipeline.of(self.repairer.verifier)
            record(
                pipeline.seal(pipeline.refuse(None, self.request, error), self.request),
                "error",
                error.message,
            )
            raise
        size = size_of(edit[0].cutout.hole)
        before, after = (resize(each.picture.pixels, size) for each in (version, edited))
        terms = cost_of(edit, before, after, copied=self.repairer.inpainter.only_erases)
        ending, message = judge(fault, edit, version.result, edited.result, terms, self.repairer.budget)
        attempt = record(edited.result, ending, message, terms)
        if ending == "error":
            raise ReportableError("model_failed", message)
        return attempt

    def _edited(self, version: _Version, edit: Edit, seed: int) -> _Version:
        canvas, pixels = version.canvas, version.picture.pixels
        for step in edit:
            hole, kept = (scale_mask(mask, size_of(pixels)) for mask in (step.cutout.hole, step.cutout.kept))
            # Against a thing that stays there is no margin to fade in, only its outline to smooth.
            fade = distance_to(~hole & ~kept) / (_FEATHER * max(hole.shape))
            weight = hole * np.minimum(fade, 2 * blur(hole, 0.8) - 1).clip(0, 1)
            painted = self.repairer.inpainter.paint(pixels, step, seed)
            canvas = canvas.pasted(painted, weight, ~hole & ~kept if step.erases else None)
            pixels = np.where(hole[..., None], painted, pixels)
        edits = (*version.edits, edit)
        sha256, receipt = self.before["image_sha256"], self.before["audit_receipt_id"]
        note = (
            f"Edited by vss repair: {'; '.join(f'{e[0].action} {e[0].entity!a}' for e in edits)}. "
            f"The original has SHA-256 {sha256} and receipt {receipt}."
        )
        # What is judged is the very file that would be written, so its receipt has that file's hash.
        file = canvas.encoded(self.format, note)
        picture = load_image(file)
        return _Version(canvas, picture, self.repairer.verifier.run(picture, self.request), file, edits)

    def _key(self, edit: Edit, seed: int) -> str:
        regions = [[round(_REGION_GRID * edge / max(step.size)) for edge in step.region] for step in edit]
        asked = self.request.claims.to_json(), self.request.verifiers, self.before["fingerprint"]
        return scar_key(asked, edit[0].fault, edit[0].action, regions, seed, self.repairer.inpainter.name)

    def _scar(self, edit: Edit, seed: int) -> Attempt | None:
        """An inpainter that was down may be up again, and a budget may have been raised."""
        scar = self.repairer.scars.consult(str(self.before["image_sha256"]), self._key(edit, seed))
        if scar is None or scar["ending"] in ("kept", "error"):
            return None
        return None if scar["ending"] == "over_budget" and (scar["J"] or 0) <= self.repairer.budget else scar

    def _way_out(self) -> str:
        better = "a generative inpainter" if self.repairer.inpainter.only_erases else "another inpainter"
        return f"It would take {better}, or a new picture."


def _doubts(result: SuiteResult) -> str:
    held = [check["message"] for check in checks_of(result) if check["verdict"] == "HOLD"]
    idle = [part["evidence"] for part in result["verifier_results"].values() if part["status"] != "ok"]
    return " ".join(
        dict.fromkeys([*held, *idle, *(entry["message"] for entry in result.get("unchecked", ()))])
    )
