import base64
import hashlib
import io
import json

import pytest
from PIL import Image, PngImagePlugin

from forge_vss_verifier_suite import SQLiteStore, parse_prompt, read_prompt
from forge_vss_verifier_suite.audit.stats import stats
from tests.support.pictures import SquareDetector
from tests.support.serving import OBJECTS, dogs, png, serving

TWO = png(dogs(2))


def encoded(file):
    return base64.b64encode(file).decode()


def verify(server, file=TWO, **arguments):
    return server.post("/v1/verify", json={"image_base64": encoded(file), "verifiers": OBJECTS} | arguments)


def refusal(answer, status=422):
    assert (answer.status_code, answer.json()["verdict"]) == (status, "ERROR"), answer.text
    return answer.json()["message"]


@pytest.mark.parametrize(
    ("arguments", "verdict"),
    [
        ({"count_assertions": {"dogs": 2}}, "PASS"),
        ({"count_assertions": {"dogs": 1}}, "FAIL"),
        ({"prompt": "one dog"}, "FAIL"),
        ({"prompt": "one dog", "count_assertions": {"dog": "2+"}}, "PASS"),
        ({"ledger": parse_prompt("four dogs")}, "FAIL"),
        ({"embedded": True}, "HOLD"),
    ],
)
def test_an_upload_and_json_give_the_same_verdict_with_status_200(server, arguments, verdict):
    fields = {name: value if name == "prompt" else json.dumps(value) for name, value in arguments.items()}
    uploaded = server.upload("/v1/verify", TWO, verifiers="count_containment", **fields)
    for answer in (uploaded, verify(server, **arguments)):
        assert (answer.status_code, answer.json()["verdict"]) == (200, verdict)
        assert bool(answer.json()["reasons"]) == (verdict != "PASS")
        assert ("dog" in answer.json()["coverage"]) == (verdict == "PASS")


def test_a_ledger_may_be_uploaded_as_a_file_that_windows_saved(server):
    files = {"image": TWO, "ledger": json.dumps(parse_prompt("four dogs")).encode("utf-8-sig")}
    answer = server.post("/v1/verify", files=files, data={"verifiers": json.dumps(OBJECTS)})
    assert answer.json()["verdict"] == "FAIL"


def test_the_embedded_prompt_can_be_read_and_checked(server):
    text = PngImagePlugin.PngInfo()
    text.add_text("parameters", "one dog\nNegative prompt: cat\nSteps: 20, Seed: 1, Size: 240x120")
    file = png(dogs(2), pnginfo=text)
    assert server.upload("/v1/prompt", file).json() == {"prompt": "one dog"}
    assert server.upload("/v1/prompt", TWO).json() == {"prompt": None}
    answer = verify(server, file, embedded=True).json()
    assert (answer["verdict"], answer["understood"]) == ("FAIL", list(read_prompt("one dog").understood))


def test_the_overlay_comes_only_when_asked_for(server):
    assert "overlay_base64" not in verify(server, prompt="one dog").json()
    drawn = verify(server, prompt="one dog", overlay=True).json()["overlay_base64"]
    assert Image.open(io.BytesIO(base64.b64decode(drawn))).size == (1024, 512)


@pytest.mark.parametrize(
    "arguments",
    [
        {"count_assertions": {"dogs": -1}},
        {"count_assertions": {"dogs": True}},
        {"containment_assertions": {"dog": "near_box"}},
        {"counts": {"dogs": 1}},
        {"verifiers": []},
        {"light_source_count": 99},
        {"timeout_s": 0},
        {"strict": "no"},
        {"prompt": " "},
        {"image_base64": "abcde"},
        {"ledger": "ledger.json"},
        {"image_path": "examples/cat.jpg"},
        {"backend": "hosted"},
    ],
    ids=str,
)
def test_a_wrong_argument_is_named(server, arguments):
    assert refusal(verify(server, **arguments)).startswith(next(iter(arguments)))


def test_no_argument_is_dropped_in_silence(server):
    assert "prompt" in refusal(server.upload("/v1/verify?prompt=one+dog", TWO))
    twice = [("prompt", "one dog"), ("prompt", "two dogs")]
    assert "prompt" in refusal(server.post("/v1/verify", files={"image": TWO}, data=twice))
    assert "dog" in refusal(server.upload("/v1/verify", TWO, count_assertions='{"dog": 1, "dog": 2}'))
    assert "count_assertions" in refusal(server.upload("/v1/verify", TWO, count_assertions="dog=1"))


def test_a_request_names_no_path_and_no_inpainter(server, examples):
    path = str(examples / "cat.jpg")
    assert "image_path" in refusal(server.post("/v1/verify", json={"image_path": path}))
    assert "upload" in refusal(server.post("/v1/verify", files={"image": (None, path)}))
    assert verify(server, path.encode()).json()["reason"] == "image_unreadable"
    assert refusal(server.upload("/v1/repair", TWO, inpainter="openai")).startswith("inpainter")


@pytest.mark.parametrize(
    ("kind", "body", "status"),
    [
        ("image/png", TWO, 415),
        ("application/json", TWO, 422),
        ("application/json", b"[" * 100_000, 422),
        ("application/json", b"[]", 422),
        ("application/json", b'{"image_base64": "", "\\ud800": 1}', 422),
        ("multipart/form-data", b"", 422),
        ("multipart/form-data; boundary=a", b"nonsense", 422),
    ],
    ids=range(7),
)
def test_a_body_of_the_wrong_form_is_refused(server, kind, body, status):
    refusal(server.post("/v1/verify", data=body, headers={"Content-Type": kind}), status)


def test_a_bad_picture_or_ledger_is_the_callers_fault_and_has_a_receipt(server):
    for answer in (verify(server, b"not a picture"), verify(server, ledger={"entities": 1})):
        refusal(answer)
        assert server.get(f"/v1/receipts/{answer.json()['audit_receipt_id']}").status_code == 200


def test_a_receipt_is_fetched_by_its_id(server):
    receipt = verify(server, prompt="two dogs").json()["audit_receipt_id"]
    assert server.get(f"/v1/receipts/{receipt}").json()["sha256"] == hashlib.sha256(TWO).hexdigest()
    refusal(server.get(f"/v1/receipts/{receipt[:-1]}"), 404)


def test_a_store_that_cannot_be_written_is_the_servers_fault(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("VSS_HOME", str(tmp_path / "file"))
    with serving() as server:
        rewarded = server.post("/v1/reward", json={"images_base64": [encoded(TWO)], "prompts": ["two dogs"]})
        for answer in (verify(server, prompt="two dogs"), rewarded):
            refusal(answer, 500)
            assert answer.json()["reason"] == "receipt_unwritten"
        assert server.metric("vss_receipts_unwritten_total") == 2


def test_a_wrong_reward_batch_is_refused_before_any_of_it_is_scored(server):
    before, images = server.metric("verifier_calls_per_session"), [encoded(TWO)] * 2
    for wrong in ({"prompts": ["a dog"]}, {"metadata": [{}, {"include": [{"class": "dog"}]}]}):
        assert refusal(server.post("/v1/reward", json={"images_base64": images} | wrong)).startswith(*wrong)
    assert server.metric("verifier_calls_per_session") == before


def test_a_video_is_scanned(server, examples):
    clip = (examples / "clip.mp4").read_bytes()
    answer = server.upload("/v1/video", clip, "video", overlay="true", frame_count="2")
    result = answer.json()
    assert (answer.status_code, result["verdict"]) == (200, "FAIL")
    assert result["video_sha256"] == hashlib.sha256(clip).hexdigest()
    assert result["reasons"] and result["overlay_base64"]
    assert "frame_count" in refusal(server.upload("/v1/video", clip, "video", frame_count="0"))
    playlist = f"ffconcat version 1.0\nfile '{examples / 'clip.mp4'}'\n".encode()
    assert "playlist" in refusal(server.post("/v1/video", json={"video_base64": encoded(playlist)}))


def test_a_repaired_picture_comes_back_and_passes(server):
    asked = {"count_assertions": {"dogs": 2}, "verifiers": OBJECTS}

    def repair(file):
        return server.post("/v1/repair", json={"image_base64": encoded(file)} | asked)

    mended = repair(png(dogs(3))).json()
    assert mended["outcome"] == "repaired"
    assert verify(server, base64.b64decode(mended["image_base64"]), **asked).json()["verdict"] == "PASS"
    hopeless = repair(png(dogs(1)))
    assert (hopeless.status_code, hopeless.json()["image_base64"]) == (200, None)
    refusal(repair(b"not a picture"))


def test_repairs_use_the_inpainter_that_the_operator_chose():
    def paint(image, mask, prompt):
        return Image.fromarray(dogs(0)).resize(image.size)

    with serving(inpainter=paint) as server:
        answer = server.upload("/v1/repair", png(dogs(1)), prompt="no dogs", verifiers="count_containment")
    assert answer.json()["attempts"] and "paint" in answer.json()["inpainter"]


def test_the_metrics_are_those_of_vss_stats(tmp_path, monkeypatch):
    monkeypatch.setenv("VSS_HOME", str(tmp_path))
    with serving({"detector": SquareDetector()}) as server:
        for prompt in ("one dog", "two dogs", "one dog"):
            verify(server, prompt=prompt)
        verify(server, strict=1)
        figures = stats(SQLiteStore().links())
        for name in (
            "verifier_calls_per_session",
            "verifier_avg_latency_ms",
            "constitutional_floor_compliance_rate",
        ):
            assert server.metric(name) == pytest.approx(figures[name])
        assert server.metric('verifier_verdict_distribution_total{verdict="FAIL"}') == 2
        assert server.metric('verifier_hard_violation_types_total{type="count_mismatch"}') == 2
        assert server.metric('vss_http_responses_total{status="422"}') == 1


def test_the_server_agrees_with_the_library_on_a_photograph(real_server, verifier, examples):
    answer = real_server.upload("/v1/verify", (examples / "cat.jpg").read_bytes(), prompt="two cats").json()
    direct = verifier.verify(examples / "cat.jpg", prompt="two cats")
    assert answer["verdict"] == direct["verdict"] == "FAIL"
    assert answer["score"] == pytest.approx(direct["score"], abs=0.01)
