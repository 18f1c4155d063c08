import json

import pytest

from forge_vss_verifier_suite.repair.scars import Scars
from tests.support.balls import asking, bare_ground, grey

VERSION_1 = (
    '{"format_version": 1, "key": "k", "sealed_at": "2027-01-04T15:00:00+00:00", "attempt": {"fault": "c1", '
    '"entity": "ball", "action": "remove", "region": [1, 2, 3, 4], "ending": "over_budget", "worse": false, '
    '"J": 2.5, "terms": {"area": 0.5, "damage": 0, "mismatch": 2}, "verdict": "PASS", '
    '"audit_receipt_id": "vss_verify_0", "message": "J is 2.50.", "latency_ms": 1}}'
)


class Paid:
    def __init__(self, paint, name="paid"):
        self.paint, self.name, self.calls = paint, name, 0

    def __call__(self, image, mask, prompt):
        self.calls += 1
        return self.paint(image, mask, prompt)


def test_an_edit_that_failed_is_not_paid_for_again(repairer, three, tmp_path):
    paid = Paid(grey)
    first = repairer(paid, 2).repair(three, asking({"ball": 2}))
    copy = tmp_path / "another name.png"
    copy.write_bytes(three.read_bytes())
    second = repairer(paid, 2).repair(copy, asking({"ball": 2}))
    assert paid.calls == 2
    assert (second["attempts"], second["skipped"], second["verdict"]) == ([], first["attempts"], "FAIL")
    assert "earlier run" in second["message"]
    assert len(repairer(paid, 3).repair(three, asking({"ball": 2}))["attempts"]) == 1
    lines = (tmp_path / "scars" / f"{first['before']['image_sha256']}.jsonl").read_text().splitlines()
    assert [json.loads(line)["format_version"] for line in lines] == [1, 1, 1]


def test_a_scar_binds_no_other_inpainter_claim_or_higher_budget(repairer, three):
    repairer(Paid(grey), 1).repair(three, asking({"ball": 2}))
    assert (
        repairer(Paid(bare_ground, "better"), 1).repair(three, asking({"ball": 2}))["outcome"] == "repaired"
    )
    assert repairer(Paid(grey), 1).repair(three, asking({"ball": 1}))["attempts"]
    assert repairer(Paid(grey), 1, budget=50).repair(three, asking({"ball": 2}))["outcome"] == "repaired"


def test_an_inpainter_that_was_down_is_tried_again(repairer, three):
    assert repairer(Paid(lambda *_: 1 / 0)).repair(three, asking({"ball": 2}))["outcome"] == "error"
    assert repairer(Paid(bare_ground)).repair(three, asking({"ball": 2}))["outcome"] == "repaired"


@pytest.mark.parametrize(
    "later", [VERSION_1[:90], "[]", "\xff", VERSION_1.replace('on": 1', 'on": 2').replace("2.5", "9")]
)
def test_version_1_is_read_past_a_damaged_or_newer_line(tmp_path, later):
    (tmp_path / "picture.jsonl").write_bytes(f"{VERSION_1}\n{later}".encode("latin-1"))
    scars = Scars(tmp_path)
    attempt = scars.consult("picture", "k")
    assert attempt == json.loads(VERSION_1)["attempt"]
    scars.seal("picture", "next", attempt)
    assert scars.consult("picture", "next") == attempt
    assert scars.consult("picture", "other") is None


def test_nothing_is_paid_for_where_scars_cannot_be_kept(repairer, three, tmp_path):
    (tmp_path / "scars").write_text("a file")
    paid = Paid(grey)
    result = repairer(paid).repair(three, asking({"ball": 2}))
    assert (result["verdict"], paid.calls) == ("ERROR", 0)
    assert "VSS_HOME" in result["message"]
