import hashlib

import numpy as np
import pytest
from PIL import Image
from pydantic import TypeAdapter

from forge_vss_verifier_suite import Claims, MemoryStore, SQLiteStore, Verifier
from forge_vss_verifier_suite.domain.video import VideoResult
from forge_vss_verifier_suite.report.contact_sheet import contact_sheet
from forge_vss_verifier_suite.report.lettering import RED
from forge_vss_verifier_suite.vision import VisionLMVerifier, verify_video
from tests.support.clips import flat, walk, with_frame, write


@pytest.fixture(scope="module")
def cat_clip(tmp_path_factory, examples):
    photo = np.asarray(Image.open(examples / "cat.jpg").resize((480, 320)))
    return write(tmp_path_factory.mktemp("cat") / "a.mp4", [photo[:, x : x + 456] for x in range(24)])


def test_a_call_leaves_one_receipt_of_its_result(cat_clip, verifier):
    store = MemoryStore()
    result = verify_video(cat_clip, {"cat": 1}, frame_count=2, verifier=verifier, receipts=store).to_json()
    assert (result["verdict"], result["checked"]) == ("PASS", ["scan", "objects"])
    assert result["video"] == {"width": 456, "height": 320, "frames": 24, "duration_s": 1.0}
    [receipt] = store
    assert receipt["id"] == result["audit_receipt_id"]
    assert receipt["sha256"] == hashlib.sha256(cat_clip.read_bytes()).hexdigest()
    assert TypeAdapter(VideoResult).validate_python(result) == result


def test_a_wrong_count_fails_at_the_time_of_the_frame(cat_clip, verifier):
    [finding] = verify_video(cat_clip, {"cats": 4}, frame_count=1, verifier=verifier).findings
    assert (finding.severity, finding.type, finding.time_s) == ("error", "count_mismatch", 0.5)


def test_counting_that_could_not_run_is_not_a_pass(cat_clip, tmp_path):
    report = verify_video(cat_clip, {"cat": 1}, verifier=Verifier(weights=tmp_path))
    assert (report.verdict, report.checked, len(report.findings)) == ("HOLD", ["scan"], 1)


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
        {"also": Claims(scene_type="indoor")},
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
