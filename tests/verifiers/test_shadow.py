"""From pixels to verdicts with the real weights. `training.shadows.specimens` draws these scenes."""

from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageOps

from forge_vss_verifier_suite import Claims, Verifier
from forge_vss_verifier_suite.audit.store import MemoryStore
from forge_vss_verifier_suite.domain.assertions import LightClaim
from forge_vss_verifier_suite.domain.geometry import Box
from forge_vss_verifier_suite.domain.labels import Label
from forge_vss_verifier_suite.domain.objects import Detection
from forge_vss_verifier_suite.models.networks import Networks
from forge_vss_verifier_suite.models.shadows import SEGMENTER
from tests.support.hosted import hosted, server  # noqa: F401
from tests.support.model_server import sees, status

SCENES = Path(__file__).with_name("shadow_scenes")
POST = Box(330, 258, 345, 348)
FIGURE = Box(104, 180, 148, 302)


def scene(name):
    return SCENES / f"{name}.jpg"


def types(result):
    return [found["type"] for found in result["hard_violations"] + result["soft_violations"]]


def verdict_of(result, kind):
    return next(check["verdict"] for check in result["checks"] if check["kind"] == kind)


def test_each_object_is_paired_with_its_shadow_under_one_light(verifier):
    result = verifier.verify_shadow_light(scene("sound"))
    seen = result["observations"]
    assert (result["verdict"], verdict_of(result, "shadow_direction"), len(seen["lights"])) == (
        "PASS",
        "PASS",
        1,
    )
    scores = [pair["score"] for pair in seen["shadows"]]
    assert scores == sorted(scores, reverse=True)
    (post,) = (pair for pair in seen["shadows"] if Box(*pair["object_xyxy"]).iou(POST) > 0.4)
    assert post["shadow_tip_xy"] == pytest.approx([421, 365], abs=12)
    assert post["light"] == 0


@pytest.mark.parametrize(("mirrored", "scale"), [(False, 1), (True, 1), (False, 4)])
def test_a_turned_shadow_fails_and_its_object_is_boxed(verifier, mirrored, scale):
    picture = ImageOps.scale(Image.open(scene("direction")), scale)
    result = verifier.verify_shadow_light(ImageOps.mirror(picture) if mirrored else picture)
    assert (result["verdict"], types(result)) == ("FAIL", ["shadow_direction_conflict"])
    x0, y0, x1, y1 = np.divide(result["hard_violations"][0]["bbox_xyxy"], scale)
    assert Box(*((640 - x1, y0, 640 - x0, y1) if mirrored else (x0, y0, x1, y1))).iou(POST) > 0.4


@pytest.mark.parametrize(
    ("name", "prefix"),
    [
        ("length", "shadow_length_"),
        ("missing", "shadow_missing"),
        ("two_lights", "multiple_light"),
        ("upward", "shadow_upward"),
    ],
)
def test_each_other_fault_is_flagged_as_what_it_is(verifier, name, prefix):
    (found,) = types(verifier.verify_shadow_light(scene(name)))
    assert found.startswith(prefix)


def test_two_declared_lights_pass(verifier):
    result = verifier.verify_shadow_light(scene("two_lights"), light_source_count=2)
    assert (result["verdict"], len(result["observations"]["lights"])) == ("PASS", 2)


def test_a_shadow_on_a_wall_passes(verifier):
    result = verifier.verify_shadow_light(scene("wall"))
    assert (result["verdict"], bool(result["observations"]["shadows"])) == ("PASS", True)


def test_diffuse_light_has_nothing_to_measure(verifier):
    result = verifier.verify_shadow_light(scene("overcast"))
    assert (result["verdict"], verdict_of(result, "shadow_direction")) == ("PASS", "NOT_APPLICABLE")


@pytest.mark.parametrize(("name", "passes"), [("astronaut", 1), ("park", 2)])
def test_the_fine_pass_runs_only_where_there_may_be_shadows(verifier, examples, monkeypatch, name, passes):
    ran, run = [], Networks.run
    monkeypatch.setattr(
        Networks, "run", lambda self, net, *inputs: ran.append(net) or run(self, net, *inputs)
    )
    verifier.verify_shadow_light(examples / f"{name}.jpg")
    assert ran.count(SEGMENTER) == passes


def test_dark_paint_is_not_shadow(verifier):
    picture = Image.open(scene("sound"))
    ImageDraw.Draw(picture).polygon([(325, 352), (240, 345), (215, 385), (310, 392)], (25, 45, 20))
    assert verifier.verify_shadow_light(picture)["verdict"] == "PASS"


def test_the_perspective_verifier_reports_a_floating_object(verifier):
    assert "floating_object" in types(verifier.verify_perspective_depth(scene("floating")))
    assert verdict_of(verifier.verify_perspective_depth(scene("sound")), "floating_object") == "PASS"


@pytest.mark.parametrize("name", ["astronaut", "cat", "coffee", "rocket"])
def test_photographs_pass(verifier, examples, name):
    assert verifier.verify_shadow_light(examples / f"{name}.jpg")["verdict"] == "PASS"


@pytest.mark.parametrize("shape", [(8, 8), (8, 900), (900, 8), (64, 64)])
def test_plain_pictures_of_any_shape_have_nothing_to_measure(verifier, shape):
    result = verifier.verify_shadow_light(Image.radial_gradient("L").resize(shape))
    assert (result["status"], {check["verdict"] for check in result["checks"]}) == ("ok", {"NOT_APPLICABLE"})


def test_without_weights_nothing_passes(tmp_path):
    broken = Verifier(weights=tmp_path, receipts=MemoryStore())
    assert broken.verify_shadow_light(scene("sound"))["status"] == "unavailable"
    assert verdict_of(broken.verify_perspective_depth(scene("sound")), "floating_object") == "HOLD"


class Pointer:
    """A detector that knows where two things stand in these scenes."""

    name = "pointer"

    def knows(self, noun):
        return noun in ("statue", "awning")

    def detect(self, pixels, nouns):
        return [Detection("statue", FIGURE, 0.99), Detection("awning", Box(480, 320, 600, 400), 0.99)]


@pytest.mark.parametrize(
    ("subject", "relation", "target", "verdict"),
    [
        ("statue", "casts_shadow_towards", "awning", "PASS"),
        ("awning", "illuminates", "statue", "FAIL"),
        ("sun", "illuminates", "statue", "HOLD"),
    ],
)
def test_claims_about_light_are_compared_with_the_shadows(subject, relation, target, verdict):
    claim = LightClaim(
        subject=Label.from_text(subject), relation=relation, target=Label.from_text(target), id="assert_001"
    )
    result = Verifier(detector=Pointer(), receipts=MemoryStore()).verify(
        scene("sound"), Claims(light_relations=(claim,)), verifiers=["shadow_light"]
    )
    assert verdict_of(result["verifier_results"]["shadow_light"], "relation") == verdict


def test_hybrid_asks_only_about_a_hold_and_keeps_what_the_answer_does_not_settle(server):  # noqa: F811
    hybrid = hosted(backend="hybrid")
    server.play(sees(), status(400))
    assert (hybrid.verify_shadow_light(scene("sound"))["verdict"], len(server.requests)) == ("PASS", 0)
    for asked in (1, 2):
        assert types(hybrid.verify_shadow_light(scene("missing"))) == ["shadow_missing"]
        assert len(server.requests) == asked
