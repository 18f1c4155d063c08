"""The hosted and hybrid backends, through the public API and the command line."""

import json
import pickle
import threading

import pytest
from click.testing import CliRunner
from PIL import Image

from forge_vss_verifier_suite import Claims, Verifier
from forge_vss_verifier_suite.cli.main import main
from forge_vss_verifier_suite.domain.assertions import LightClaim, RelationClaim
from forge_vss_verifier_suite.domain.labels import Label
from forge_vss_verifier_suite.judge.cassettes import Cassettes
from forge_vss_verifier_suite.judge.errors import CassetteMiss
from tests.support.hosted import hosted, picture, scattered, thing
from tests.support.model_server import by_model, key_of, refusal, sees, status, task_of, trickle

BIRDS = sees(scattered("bird", 5))
SPOT = [thing("lamp", (100, 100, 300, 300))]


def vss(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)))


@pytest.fixture
def photo(tmp_path):
    Image.fromarray(picture(200, 200)).save(tmp_path / "photo.png")
    return tmp_path / "photo.png"


def only_together(requests):
    """A model that answers nothing until that many requests are waiting."""
    together = threading.Barrier(requests, timeout=20)

    def step(request):
        together.wait()
        return BIRDS

    return step


def test_the_shadow_verifier_alone_sends_its_two_requests_at_once(server):
    server.play(only_together(2))
    assert (hosted().verify_shadow_light(picture())["verdict"], len(server.requests)) == ("PASS", 2)


def test_a_suite_call_is_three_requests_at_once_and_needs_no_weights(server, tmp_path):
    server.play(only_together(3))
    result = hosted(weights=tmp_path).verify_suite(picture(), {"birds": 5})
    assert result["overall_verdict"] == "PASS"
    assert sorted(map(task_of, server.requests)) == ["objects", "remarks", "shadows"]
    assert all("compatible:m" in part["models"] for part in result["verifier_results"].values())


def test_a_verifier_that_has_asked_a_model_pickles_without_its_key(server, monkeypatch):
    server.configure(monkeypatch, "dashscope")
    server.play(BIRDS)
    verifier = Verifier(backend="hosted", ladder="dashscope:m")
    assert verifier.verify_suite(picture(200, 200), {"birds": 5})["verdict"] == "PASS"
    pickled = pickle.dumps(verifier)
    assert key_of("dashscope").encode() not in pickled
    assert pickle.loads(pickled).verify_suite(picture(200, 200), {"birds": 4})["verdict"] == "FAIL"


def test_a_ledger_adds_no_request(server):
    cat, box, lamp = map(Label.from_text, ("cat", "box", "lamp"))
    claims = Claims(
        depth_relations=(RelationClaim(subject=cat, relation="behind", target=box),),
        light_relations=(LightClaim(subject=lamp, relation="illuminates", target=cat),),
    )
    server.play(sees())
    result = hosted().verify(picture(), Claims.from_arguments({"birds": 0}) + claims)
    assert {part["status"] for part in result["verifier_results"].values()} == {"ok"}
    assert len(server.requests) == 3


@pytest.mark.parametrize(
    ("remark", "verifier", "kind"),
    [
        ({"unsupported": SPOT}, "perspective_depth", "floating_object"),
        ({"ground_side": "top"}, "perspective_depth", "impossible_camera_angle"),
        ({"haze": "near"}, "perspective_depth", "atmospheric_perspective_inconsistent"),
        ({"projection": "Stylized"}, "perspective_depth", "stylized_perspective"),
        ({"lenses": "mixed"}, "perspective_depth", "mixed_focal_length"),
        ({"upward_shadows": SPOT}, "shadow_light", "shadow_upward"),
        ({"ambiguous_shadows": SPOT}, "shadow_light", "shadow_ambiguous"),
        ({"translucent": SPOT}, "shadow_light", "shadow_ambiguous"),
    ],
)
def test_a_remark_is_a_soft_violation_of_its_own_type(server, remark, verifier, kind):
    server.play(sees(**remark))
    result = hosted().verify_suite(picture(500, 500))
    [found] = result["verifier_results"][verifier]["soft_violations"]
    assert (result["overall_verdict"], result["aggregated_soft_count"], found["type"]) == ("HOLD", 1, kind)
    assert found.get("bbox_xyxy") == ([50, 50, 150, 150] if SPOT in remark.values() else None)


def test_a_models_word_never_adds_up_to_a_failure(server):
    server.play(sees(ground_side="top", lenses="mixed", unsupported=SPOT, upward_shadows=SPOT, haze="near"))
    result = hosted().verify_suite(picture(), scene_type="indoor")
    assert (result["overall_verdict"], result["aggregated_soft_count"]) == ("HOLD", 4)


def post(x, y, reach):
    """A post of height 200 at (x, y), whose shadow ends `reach` to its right."""
    return {
        "label": "post",
        "object_box": [x - 15, y - 200, x + 15, y],
        "shadow_box": [min(x, x + reach), y - 10, max(x, x + reach), y + 40],
        "object_base": [x, y],
        "object_top": [x, y - 200],
        "shadow_tip": [x + reach, y + 30],
        "tip_visible": True,
    }


@pytest.mark.parametrize(("reach", "verdict"), [(180, "PASS"), (-180, "FAIL")])
def test_a_models_shadow_points_meet_the_same_geometry(server, reach, verdict):
    server.play(
        sees(shadows=[post(120, 600, 180), post(330, 850, 180), post(560, 560, reach), post(780, 780, 180)])
    )
    result = hosted().verify_shadow_light(picture())
    assert (result["verdict"], len(result["observations"]["shadows"])) == (verdict, 4)
    culprits = [(found["type"], found["bbox_xyxy"]) for found in result["hard_violations"]]
    assert culprits == ([("shadow_direction_conflict", [545, 360, 575, 560])] if reach < 0 else [])


@pytest.mark.parametrize("fault", [status(503), refusal(), "{}"], ids=["outage", "refusal", "malformed"])
@pytest.mark.parametrize("task", ["objects", "shadows", "remarks"])
def test_any_one_failed_request_keeps_a_picture_from_passing(server, task, fault):
    server.play(lambda request: fault if task_of(request) == task else BIRDS)
    result = hosted().verify_suite(picture(200, 200), {"birds": 5})
    assert result["overall_verdict"] == "HOLD"
    assert result["aggregated_hard_count"] == result["aggregated_soft_count"] == 0


def test_a_time_out_is_hold(server):
    server.play(trickle())
    result = hosted().run_verifier_suite(picture(200, 200), timeout_s=1)
    assert result["overall_verdict"] == "HOLD"


def test_a_key_in_the_environment_uploads_nothing(server, monkeypatch, examples):
    server.configure(monkeypatch, "mulerouter")
    monkeypatch.setenv("VSS_MODELS", "mulerouter:m")
    assert Verifier().verify_count_containment(examples / "cat.jpg", {"cat": 1})["verdict"] == "PASS"
    assert not server.requests


def test_hybrid_asks_only_what_it_would_hold(server, examples):
    server.play(sees(scattered("whisker", 9)))
    verifier = hosted(backend="hybrid")
    settled = verifier.verify_suite(examples / "cat.jpg", {"cat": 1})
    assert (settled["overall_verdict"], server.requests) == ("PASS", [])
    asked = verifier.verify_suite(examples / "cat.jpg", {"cat": 1, "whiskers": 9})
    assert (asked["overall_verdict"], list(map(task_of, server.requests))) == ("PASS", ["objects"])

    server.play(status(503))
    outage = verifier.verify_count_containment(examples / "cat.jpg", {"cat": 1, "whiskers": 9})
    assert [check["verdict"] for check in outage["checks"]] == ["PASS", "HOLD"]


def test_one_changed_pixel_is_a_miss_that_reaches_the_caller(server, tmp_path):
    server.play(BIRDS)
    image = picture(2500, 500)
    hosted(cassettes=Cassettes(tmp_path, record=True)).verify_suite(image, {"birds": 5})
    replaying = hosted(cassettes=Cassettes(tmp_path))
    assert replaying.verify_suite(image, {"birds": 4})["overall_verdict"] == "FAIL"
    image[7, 7, 0] += 1
    with pytest.raises(CassetteMiss):
        replaying.verify_suite(image, {"birds": 5})
    assert len(server.requests) == 3


def test_the_command_line_records_replays_and_reports_fallbacks(server, monkeypatch, tmp_path, photo):
    monkeypatch.setenv("VSS_HOME", str(tmp_path / "home"))
    server.play(by_model({"qwen-vl-max": status(404, key_of("mulerouter")), "qwen3-vl-plus": BIRDS}))
    command = [
        "verify",
        photo,
        "--backend",
        "hosted",
        "--cassettes",
        tmp_path / "tapes",
        "--count",
        "birds=5",
    ]
    missed, keyless = vss(*command), vss(*command, "--record")
    assert (missed.exit_code, "no recording" in missed.stderr) == (4, True)
    assert (keyless.exit_code, "MULEROUTER_API_KEY" in keyless.stderr) == (2, True)

    server.configure(monkeypatch, "mulerouter")
    recorded = vss(*command, "--record")
    server.configure(monkeypatch)
    server.requests.clear()
    replayed = vss(*command, "--json")
    assert (recorded.exit_code, replayed.exit_code, server.requests) == (0, 0, [])

    assert json.loads(vss("stats", "--json").stdout)["verifier_model_fallback_rate"] == 1
    assert (
        "mulerouter:qwen3-vl-plus"
        in vss("receipts", "show", json.loads(replayed.stdout)["audit_receipt_id"], "--json").stdout
    )
    written = b"".join(file.read_bytes() for file in tmp_path.rglob("*") if file.is_file())
    assert key_of("mulerouter").encode() not in written + recorded.output_bytes
