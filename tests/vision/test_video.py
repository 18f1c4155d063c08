import hashlib

import numpy as np
import pytest
from PIL import Image
from pydantic import TypeAdapter

from forge_vss_verifier_suite import Claims, MemoryStore, SQLiteStore, Verifier
from forge_vss_verifier_suite.domain.video import VideoResult
from forge_vss_verifier_suite.report.contact_sheet import contact_sheet
from forge_vss_verifier_suite.report.lettering import RED
from forge_vss_verifier_suite.request import make_request
from forge_vss_verifier_suite.suite.verifier import default_verifier
from forge_vss_verifier_suite.vision import VisionLMVerifier, verify_video
from forge_vss_verifier_suite.vision.video import ClipOptions, verify_clip
from tests.support.clips import flat, walk, with_frame, write


@pytest.fixture(scope="module")
def cat_frames(examples):
    photo = np.asarray(Image.open(examples / "cat.jpg").resize((480, 320)))
    return [photo[:, x : x + 456] for x in range(24)]


@pytest.fixture(scope="module")
def cat_clip(tmp_path_factory, cat_frames):
    return write(tmp_path_factory.mktemp("cat") / "a.mp4", cat_frames)


def test_a_call_leaves_one_receipt_of_its_result(cat_clip, verifier):
    store = MemoryStore()
    result = verify_video(cat_clip, {"cat": 1}, frame_count=2, verifier=verifier, receipts=store).to_json()
    assert (result["verdict"], result["checked"]) == ("PASS", ["scan", "objects"])
    assert result["video"] == {"width": 456, "height": 320, "frames": 24, "duration_s": 1.0}
    [receipt] = store
    assert receipt["id"] == result["audit_receipt_id"]
    assert receipt["sha256"] == hashlib.sha256(cat_clip.read_bytes()).hexdigest()
    assert TypeAdapter(VideoResult).validate_python(result) == result


def test_a_count_that_no_frame_meets_fails_after_more_frames_are_taken(cat_clip, verifier):
    report = verify_video(cat_clip, {"cats": 4}, frame_count=1, verifier=verifier)
    [finding] = report.findings
    assert (finding.severity, finding.type, finding.time_s) == ("error", "count_mismatch", 0)
    assert [sample["frame"] for sample in report.samples] == [0, 12, 23]
    assert 0 < report.score < 0.5


def test_a_prompt_is_checked_by_the_default_verifier(cat_clip):
    receipts = default_verifier().receipts
    right, wrong = (verify_video(cat_clip, prompt=prompt, frame_count=1) for prompt in ("a cat", "two dogs"))
    assert (right.verdict, wrong.verdict) == ("PASS", "FAIL")
    assert right.score > wrong.score
    assert receipts.get(right.audit_receipt_id)["session"] == default_verifier().session


def test_the_prompt_that_a_clip_carries_is_checked(tmp_path, cat_frames):
    def tag(stream):
        stream.container.metadata["comment"] = "two dogs\nSteps: 20, Sampler: Euler, CFG scale: 7, Seed: 1"

    path = write(tmp_path / "a.mp4", cat_frames, prepare=tag)
    assert verify_video(path, embedded=True, frame_count=1).verdict == "FAIL"


@pytest.mark.parametrize(
    ("asked", "reason"),
    [
        ({"prompt": "\N{CJK UNIFIED IDEOGRAPH-72AC}"}, "prompt_not_understood"),
        ({"expect_prompt": True}, "prompt_missing"),
        ({"verifiers": ["shadow_light"]}, "not_tested_in_clips"),
        ({"claims": Claims(scene_type="indoor")}, "not_tested_in_clips"),
        ({"claims": Claims.from_arguments({"dogs": 5}), "verifiers": ["shadow_light"]}, "verifier_left_out"),
    ],
)
def test_what_was_asked_for_and_not_checked_is_no_pass(cat_clip, verifier, asked, reason):
    result = verify_clip(cat_clip.read_bytes(), make_request(**asked), verifier, ClipOptions(frame_count=1))
    assert (result["verdict"], result["unchecked"][-1]["reason"]) == ("HOLD", reason)


def test_a_bad_ledger_is_an_error(cat_clip, verifier):
    result = verify_clip(cat_clip, make_request(ledger={}), verifier)
    assert (result["verdict"], result["reason"][:2], result["score"]) == ("ERROR", "E_", 0)


@pytest.mark.parametrize("name", ["a.mp4", "a.gif"])
def test_a_subject_that_is_gone_for_long_is_reported_with_its_times(name, tmp_path, cat_frames, examples):
    cup = np.asarray(Image.open(examples / "coffee.jpg").resize((480, 320)))
    path = write(tmp_path / name, cat_frames[:10] + [cup[:, x : x + 456] for x in range(14)])
    report = verify_video(path, {"cats": 1}, frame_count=2)
    [finding] = report.findings
    assert (report.verdict, finding.type) == ("HOLD", "count_changes")
    assert (finding.time_s, finding.end_s) == pytest.approx((0.42, 0.95), abs=0.125)


def test_a_broken_frame_says_nothing_about_a_claim(tmp_path, cat_frames):
    path = write(tmp_path / "a.mp4", with_frame(cat_frames, 5, np.zeros_like(cat_frames[0])))
    report = verify_video(path, {"cats": 1}, frame_count=1)
    assert [finding.type for finding in report.findings] == ["blank_frames"]
    assert report.checks[0]["verdict"] == "PASS"


def test_a_blank_clip_scores_nothing(tmp_path):
    report = verify_video(write(tmp_path / "a.mp4", [flat(0)] * 6), {"people": 0})
    assert (report.verdict, report.score, len(report.unchecked)) == ("FAIL", 0, 1)


def test_counting_that_could_not_run_is_not_a_pass(cat_clip, tmp_path):
    report = verify_video(cat_clip, {"cat": 1}, verifier=Verifier(weights=tmp_path))
    assert (report.verdict, report.checked, len(report.findings)) == ("HOLD", ["scan"], 1)
    assert report.unchecked and report.score < 0.1


def test_a_bad_file_is_an_error_with_a_reason_and_a_receipt(tmp_path):
    result = verify_video(tmp_path / "missing.mp4").to_json()
    assert (result["verdict"], result["reason"]) == ("ERROR", "video_unreadable")
    assert SQLiteStore().get(result["audit_receipt_id"])


def test_a_receipt_that_cannot_be_written_makes_the_verdict_error(cat_clip):
    result = verify_video(cat_clip, receipts=SQLiteStore(cat_clip / "receipts.sqlite")).to_json()
    assert (result["verdict"], result["reason"]) == ("ERROR", "receipt_unwritten")


@pytest.mark.parametrize(
    "wrong",
    [
        {"frame_count": 0},
        {"max_hold_s": -1},
        {"timeout_s": 0},
        {"judge": VisionLMVerifier()},
    ],
)
def test_a_wrong_argument_is_named(cat_clip, wrong):
    with pytest.raises(ValueError, match=next(iter(wrong))):
        verify_video(cat_clip, **wrong)


def test_the_contact_sheet_marks_faults_and_belongs_to_its_clip(tmp_path, cat_clip):
    def red(path):
        return (np.asarray(contact_sheet(path, verify_video(path).to_json())) == RED).all(axis=2).sum()

    assert red(cat_clip) == 0
    faulty = write(tmp_path / "a.mp4", with_frame(walk(48), 7, flat(0)))
    assert red(faulty) > 5000
    with pytest.raises(ValueError, match="not of this video"):
        contact_sheet(cat_clip, verify_video(faulty).to_json())
