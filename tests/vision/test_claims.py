import random
from dataclasses import replace

import pytest

from forge_vss_verifier_suite import Claims
from forge_vss_verifier_suite.vision.claims import FrameCheck, check_over_time


def judged(count, seen, **flags):
    """`seen` has a character a second: the count in that frame, `?` for doubt, or `!` for "probably met"."""
    claim = replace(Claims.from_arguments({"people": count}).counts[0], **flags)
    frames = []
    for time_s, mark in enumerate(seen):
        verdict = "HOLD" if mark in "?!" else "PASS" if int(mark) in claim.count else "FAIL"
        check = {
            "id": claim.id,
            "kind": "count",
            "verdict": verdict,
            "confidence": 0.8,
            "message": f"Saw {mark}.",
        }
        check |= {"measured": mark if mark in "?!" else int(mark)}
        check |= {"probability": {"PASS": 0.95, "HOLD": 0.6 if mark == "!" else 0.4, "FAIL": 0.02}[verdict]}
        frames.append(FrameCheck(check, None, time_s, 1 / len(seen)))
    return check_over_time(claim, frames)


@pytest.mark.parametrize(
    ("count", "seen", "verdict", "reported"),
    [
        (2, "2222", "PASS", []),
        (2, "2122", "PASS", []),
        (2, "2232222222", "PASS", []),
        (2, "2?2??2?2", "PASS", []),
        (2, "2221122222", "PASS", [("info", 3, 4)]),
        (2, "22221?1111", "HOLD", [("warning", 4, 9)]),
        (2, "2222222233", "HOLD", [("warning", 8, 9)]),
        (2, "21", "HOLD", [("warning", 1, None)]),
        (2, "1111211111", "HOLD", [("warning", 0, 3), ("warning", 5, 9)]),
        (2, "????", "HOLD", [("warning", 0, 3)]),
        (2, "????1????", "HOLD", [("warning", 0, 8)]),
        (2, "11?11?111", "HOLD", [("warning", 2, 5)]),
        (2, "11?111111", "FAIL", [("error", 0, 8)]),
        ("1+", "0??0?0?00", "FAIL", [("error", 0, 8)]),
        ("1+", "00!!00000", "FAIL", [("error", 0, 8)]),
        ("1+", "0!!0!0!00", "HOLD", [("warning", 1, 6)]),
        (2, "333233333", "FAIL", [("error", 0, 8)]),
        ("1+", "1111100000", "PASS", [("info", 5, 9)]),
        ("1+", "1000000000", "HOLD", [("warning", 1, 9)]),
        ("1+", "0000", "FAIL", [("error", 0, 3)]),
        ("1+", "0", "FAIL", [("error", 0, None)]),
        (0, "0001100000", "HOLD", [("warning", 3, 4)]),
        (0, "0111111111", "FAIL", [("error", 1, 9)]),
    ],
)
def test_frames_are_judged_together(count, seen, verdict, reported):
    check, findings = judged(count, seen)
    assert check["verdict"] == verdict
    assert [(finding.severity, finding.time_s, finding.end_s) for finding in findings] == reported


def test_an_advisory_claim_is_scored_and_reports_nothing():
    check, findings = judged(2, "1111", advisory=True)
    assert (check["probability"], findings) == (0.02, [])


def test_the_findings_always_give_the_verdict_and_too_few_never_fail_a_count_that_was_seen():
    rng = random.Random(0)
    for _ in range(500):
        seen = "".join(rng.choices("0123?", [rng.random() for _ in range(5)], k=rng.randint(1, 16)))
        check, findings = judged(2, seen)
        severities = {finding.severity for finding in findings} - {"info"}
        assert severities == {"PASS": set(), "HOLD": {"warning"}, "FAIL": {"error"}}[check["verdict"]], seen
        assert check["verdict"] != ("PASS" if "2" not in seen else "FAIL" if "3" not in seen else None), seen
