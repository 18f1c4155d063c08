"""A request's claims checked in a clip's sampled frames, with more frames where those disagree."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from ..domain.request import Request
from ..domain.results import Check, SuiteResult, Unchecked
from ..media.video import Clip
from .claims import FrameCheck, check_over_time
from .findings import Finding, VideoReport, breakdown
from .scan import Scan

if TYPE_CHECKING:
    from ..suite.pipeline import Pipeline

MOST_FRAMES_FACTOR = 4
"""Times the frames that were asked for. It bounds the work on a clip whose frames keep disagreeing."""
FINEST_PARTS = 4
"""A change is placed to within this part of the time between the first frames. Each step costs a frame."""


def check_claims(
    clip: Clip,
    scan: Scan,
    request: Request,
    pipeline: Pipeline,
    report: VideoReport,
    progress: Callable[[int, int], None],
) -> None:
    """Add to `report`, whose `samples` are the first frames to check."""
    needed = tuple(name for name in request.verifiers if name in dict(request.routed()))
    per_frame = replace(request, verifiers=needed or request.verifiers[:1])
    sampler = _Sampler(scan, request, len(report.samples))
    samples = {sample["frame"]: sample for sample in report.samples}
    wanted = [index for index in samples if scan.shows_scene[index]] or sampler.spread(1) or list(samples)
    while wanted:
        total = len(sampler.results) + len(wanted)
        for index, frame in zip(wanted, clip.frames_at(scan.times_s[wanted]), strict=True):
            progress(len(sampler.results), total)
            sampler.results[index] = result = pipeline.examine(frame.picture(), per_frame)
            if objects := result["verifier_results"].get("count_containment"):
                samples.setdefault(index, scan.sample(index))["objects"] = objects
            if sampler.failures:
                break
        # A hosted model is paid by the frame, so it sees no more frames than were asked for.
        wanted = [] if sampler.failures or pipeline.sources.ladder else sampler.next_frames()

    report.samples = [samples[index] for index in sorted(samples)]
    parts = [part for result in sampler.results.values() for part in result["verifier_results"].values()]
    report.models += dict.fromkeys(model for part in parts for model in part["models"])
    for claim in request.claims.each:
        if frames := sampler.frame_checks(claim.id):
            check, findings = check_over_time(claim, frames)
            report.checks.append(check)
            for finding in findings:
                report.add(finding)
    for message in sampler.failures:
        report.add(breakdown("frame_unchecked", f"Objects were not checked. {message}"))
    for entry in sampler.unchecked(report.checks):
        report.unchecked.append(entry)
        if not sampler.failures:
            report.add(Finding("warning", "video", entry["message"], type="frame_unchecked"))
    if report.checks and not sampler.failures:
        report.checked.append("objects")


class _Sampler:
    def __init__(self, scan: Scan, request: Request, frame_count: int) -> None:
        self.results: dict[int, SuiteResult] = {}
        """By frame."""
        self._times_s, self._frame_count = scan.times_s, frame_count
        self._usable = np.flatnonzero(scan.shows_scene)
        self._durations_s = np.diff(scan.times_s, append=scan.duration_s)
        self._finest_s = scan.duration_s / (FINEST_PARTS * frame_count)
        self._required = [claim.id for claim in request.claims.each if not claim.advisory]

    @property
    def failures(self) -> list[str]:
        parts = (part for result in self.results.values() for part in result["verifier_results"].values())
        return list(dict.fromkeys(part.get("message", "") for part in parts if part["status"] != "ok"))

    def next_frames(self) -> list[int]:
        """Frames spread between the first ones unless all claims are met, and then frames at each change."""
        checks = [self._checks(id) for id in self._required]
        # A confidence of 0 marks a check that observed nothing, which another frame would not change.
        agreed = all(c["verdict"] == "PASS" or not c["confidence"] for each in checks for c in each.values())
        spread = self._frame_count if agreed else 2 * self._frame_count + 1
        if checks and (wanted := self.spread(spread - len(self.results))):
            return wanted
        gaps = {
            (a, b)
            for each in checks
            if {"PASS", "FAIL"} <= {check["verdict"] for check in each.values()}
            for a, b in pairwise(each)
            if (each[a]["verdict"] == "FAIL") != (each[b]["verdict"] == "FAIL")
            and self._times_s[b] - self._times_s[a] > self._finest_s
        }
        middles = []
        for a, b in sorted(gaps, key=lambda gap: (gap[0] - gap[1], gap)):
            between = self._usable[(self._usable > a) & (self._usable < b)]
            if len(between) and (middle := int(between[len(between) // 2])) not in self.results:
                middles.append(middle)
        room = max(MOST_FRAMES_FACTOR * self._frame_count - len(self.results), 0)
        return sorted(set(middles[:room]))

    def frame_checks(self, id: str) -> list[FrameCheck]:
        if not (checks := self._checks(id)):
            return []
        times_s = self._times_s[list(checks)]
        nearest = np.searchsorted((times_s[1:] + times_s[:-1]) / 2, self._times_s[self._usable])
        # Frames with equal times, or a clip with no usable frame, must still leave each frame a share.
        spans_s = np.bincount(nearest, self._durations_s[self._usable], len(checks)) + 1e-9
        return [
            FrameCheck(check, self._violation_type(index, id), float(time_s), float(share))
            for (index, check), time_s, share in zip(
                checks.items(), times_s, spans_s / spans_s.sum(), strict=True
            )
        ]

    def unchecked(self, checks: list[Check]) -> Iterator[Unchecked]:
        """What no frame answered, or what a failure kept some frames from answering."""
        answered = set() if self.failures else {check["id"] for check in checks}
        entries = {
            e.get("id", e["reason"]): e for result in self.results.values() for e in result["unchecked"]
        }
        return (entry for key, entry in entries.items() if key not in answered)

    def spread(self, count: int) -> list[int]:
        """Each in turn as far as can be from those that are taken."""
        times_s = self._times_s[self._usable]
        chosen: list[int] = []
        distances = np.full(len(times_s), np.inf)
        for index in self.results:
            distances = np.minimum(distances, abs(times_s - self._times_s[index]))
        while len(chosen) < count and distances.any():
            chosen.append(int(self._usable[farthest := distances.argmax()]))
            distances = np.minimum(distances, abs(times_s - times_s[farthest]))
        return sorted(chosen)

    def _checks(self, id: str) -> dict[int, Check]:
        return {
            index: check
            for index in sorted(self.results)
            for part in self.results[index]["verifier_results"].values()
            for check in part["checks"]
            if check["id"] == id
        }

    def _violation_type(self, index: int, id: str) -> str | None:
        parts = self.results[index]["verifier_results"].values()
        found = (v for part in parts for v in (*part["hard_violations"], *part["soft_violations"]))
        return next((violation["type"] for violation in found if violation["id"] == id), None)
