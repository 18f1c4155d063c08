import pytest

from forge_vss_verifier_suite import Claims
from forge_vss_verifier_suite.domain.outcomes import Findings, failed, violation
from forge_vss_verifier_suite.media.image import load_image
from forge_vss_verifier_suite.observe.scene import Scene
from forge_vss_verifier_suite.request import make_request
from forge_vss_verifier_suite.verifiers.mirroring import confirmed


@pytest.mark.parametrize(
    ("counts", "relations", "probability", "verdict"),
    [
        ({"cups": 1}, None, 0.1, "HOLD"),
        ({"cups": 4}, None, 0.1, "FAIL"),
        ({"cups": 1}, None, 0.01, "FAIL"),
        (None, {"spoon": "right_of_cup"}, 0.1, "HOLD"),
        (None, {"spoon": "left_of_cup"}, 0.1, "FAIL"),
    ],
)
def test_a_close_failure_is_held_if_the_mirror_image_passes(
    verifier, examples, counts, relations, probability, verdict
):
    claims = make_request(Claims.from_arguments(counts, relations)).claims
    [claim] = claims.each
    fault = violation("count_mismatch", 0.9, "It is not so.", deviation=True)
    first = failed("count" if counts else "relation", [fault], 0.8, id=claim.id, probability=probability)
    scene = Scene(load_image(examples / "coffee.jpg"), verifier.sources, float("inf"))
    [outcome] = confirmed(Findings([first]), scene, claims).outcomes
    assert outcome.check["verdict"] == verdict
    assert [found["deviation"] for found in outcome.violations] == [verdict == "FAIL"]
