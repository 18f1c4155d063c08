"""A claim judged over a clip's sampled frames together.

Subjects turn away, pass behind things and leave the frame, so seeing too few is weak evidence. Nothing of
that kind adds a subject, so seeing too many is stronger.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from statistics import fmean

from ..domain.assertions import Claim, CountClaim
from ..domain.results import Check, CheckVerdict
from ..domain.video import Severity
from .findings import Finding

MET_SHARE = 0.3
"""Of the clip's time, how much must plainly show the claim for it to pass."""
REFUTED_SHARE = 0.4
"""A claim that no frame meets fails if this much plainly refutes it, and the rest leans the same way."""
UNSEEN_SHARE = 0.7
"""A subject that is plainly absent for this much fails, even if a few blurred frames might show it."""
SHORTFALL_SHARE = 0.8
"""Where some are seen, the others may be hidden, so too few must be plain for this much."""
LEANING = 0.5
"""The probability up to which an undecided frame leans against the claim."""
EXCESS_SHARE = 0.7
"""Too many for this much of the time fails, although one of them may be hidden now and then."""
LONG_EXCESS, LONG_SHORTFALL, LONG_ABSENCE = 0.15, 0.3, 0.6
"""From these shares a change is HOLD: too many; too few for a stated number; a subject or relation gone."""
LONE_SHARE = 0.5
"""One frame is no stretch, unless it stands for this much, as in an animation of two frames."""


@dataclass(frozen=True)
class FrameCheck:
    """What one frame says of one claim."""

    check: Check
    violation_type: str | None
    time_s: float
    share: float
    """Of the clip's time, the part that lies nearer to this frame than to the other sampled ones."""

    @property
    def verdict(self) -> CheckVerdict:
        return self.check["verdict"]

    @property
    def probability(self) -> float:
        unstated = {"PASS": 1.0, "FAIL": 0.0}.get(self.verdict, LEANING)
        return self.check.get("probability", unstated)


def check_over_time(claim: Claim, frames: Sequence[FrameCheck]) -> tuple[Check, list[Finding]]:
    """`frames` are in order, and their shares add up to 1. An advisory claim gives no findings."""
    met, refuted, unsure = ([f for f in frames if f.verdict == v] for v in ("PASS", "FAIL", "HOLD"))
    excess = [frame for frame in refuted if _is_excess(claim, frame.check)]
    several = len(refuted) > 1 or len(frames) == 1

    verdict: CheckVerdict
    if several and (_share(excess) >= EXCESS_SHARE or (not met and _is_refuted(refuted, unsure))):
        verdict, shown = "FAIL", refuted
        findings = [_finding(refuted, frames, "error", refuted[0].violation_type or "count_mismatch")]
    elif not met or (_share(met) < MET_SHARE and _share(unsure) > _share(refuted)):
        verdict, shown = "HOLD", unsure or refuted or list(frames)
        findings = [_finding(shown, frames, "warning", _typical(shown).violation_type or "frame_unchecked")]
    else:
        numbered = isinstance(claim, CountClaim) and (claim.count.low, claim.count.high) != (1, None)
        long = _lasts(excess, LONG_EXCESS) or _lasts(refuted, LONG_SHORTFALL if numbered else LONG_ABSENCE)
        verdict, shown = ("HOLD", refuted) if long or _share(met) < MET_SHARE else ("PASS", met)
        findings = list(_changes(claim, frames, "info" if verdict == "PASS" else "warning"))

    typical = _typical(shown).check
    check = typical.copy()
    check.pop("instances", None)  # They are one frame's.
    check["verdict"] = verdict
    check["message"] = f"{claim} is met in {len(met)} of {len(frames)} sampled frames."
    check["confidence"] = round(fmean(frame.check["confidence"] for frame in shown), 3)
    if any("probability" in frame.check for frame in frames):
        check["probability"] = round(min(sum(f.probability * f.share for f in frames), 1), 4)
    return check, [] if claim.advisory else findings


def _is_refuted(refuted: Sequence[FrameCheck], unsure: Sequence[FrameCheck]) -> bool:
    """For a claim that no frame meets."""
    leaning = all(frame.probability <= LEANING for frame in unsure)
    seen = [frame.check.get("measured") for frame in refuted if frame.check["kind"] == "count"]
    if any(seen):
        return leaning and _share(refuted) >= SHORTFALL_SHARE
    if leaning:
        return _share(refuted) >= REFUTED_SHARE
    return bool(seen) and _share(refuted) >= UNSEEN_SHARE


def _is_excess(claim: Claim, check: Check) -> bool:
    most, seen = claim.count.high if isinstance(claim, CountClaim) else None, check.get("measured")
    return most == 0 or (most is not None and isinstance(seen, int) and seen > most)


def _share(frames: Sequence[FrameCheck]) -> float:
    return sum(frame.share for frame in frames)


def _lasts(frames: Sequence[FrameCheck], share: float) -> bool:
    return _share(frames) >= (share if len(frames) > 1 else max(share, LONE_SHARE))


def _typical(frames: Sequence[FrameCheck]) -> FrameCheck:
    [(commonest, _)] = Counter(frame.check.get("measured") for frame in frames).most_common(1)
    return next(frame for frame in frames if frame.check.get("measured") == commonest)


def _changes(claim: Claim, frames: Sequence[FrameCheck], severity: Severity) -> Iterator[Finding]:
    """Each stretch in which the claim is refuted. Frames that cannot tell do not end one."""
    decided = (frame for frame in frames if frame.verdict in ("PASS", "FAIL"))
    for verdict, group in groupby(decided, lambda frame: frame.verdict):
        stretch = list(group)
        if verdict == "FAIL" and (len(stretch) > 1 or severity != "info"):
            type = "count_changes" if isinstance(claim, CountClaim) else "relation_changes"
            yield _finding(stretch, frames, severity, type)


def _finding(
    some: Sequence[FrameCheck], frames: Sequence[FrameCheck], severity: Severity, type: str
) -> Finding:
    what = f"{_typical(some).check['message']} This is so in {len(some)} of {len(frames)} sampled frames."
    return Finding.at(some[0].time_s, some[-1].time_s if len(some) > 1 else None, severity, type, what)
