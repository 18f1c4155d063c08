import itertools
import random

from forge_vss_verifier_suite import Claims
from forge_vss_verifier_suite.checks.score import suite_score


def check(verdict, probability=None, **more):
    known = {} if probability is None else {"probability": probability}
    return {"id": "count_1", "kind": "relation", "verdict": verdict, "confidence": 0.8} | known | more


def score(verdict, *checks, status="ok", unchecked=()):
    return suite_score(verdict, [{"status": status, "checks": list(checks)}], unchecked)


def test_an_order_by_score_agrees_with_the_verdicts():
    draw = random.Random(0).random
    for _ in range(200):
        broken = score("HOLD", check("PASS", draw()), status="unavailable")
        scores = [score(verdict, check(verdict, draw())) for verdict in ("PASS", "HOLD", "FAIL")] + [broken]
        assert all(1 >= better > worse >= 0 for better, worse in itertools.pairwise(scores))


def test_the_score_rises_with_the_probability():
    assert score("PASS", check("PASS", 0.8)) < score("PASS", check("PASS", 0.9)) < 1


def test_a_near_miss_earns_more_than_a_far_one():
    near, far = (score("FAIL", check("FAIL", 0.01, kind="count", expected=5, measured=n)) for n in (4, 1))
    assert near > far


def test_an_advisory_claim_counts_only_if_it_was_looked_for():
    met = check("PASS", 0.99)
    assert score("PASS", met, check("FAIL", 0.01, advisory=True)) < score("PASS", met) == 1
    assert score("PASS", met, check("HOLD", advisory=True, reason="not_looked_for", confidence=0)) == 1


def test_an_unmet_advisory_claim_moves_no_verdict_unless_strict(verifier, examples):
    claims = Claims.from_arguments({"cup": 4}).with_each(advisory=True)
    lenient, strict = (
        verifier.verify(examples / "coffee.jpg", claims, strict=strict, verifiers=["count_containment"])
        for strict in (False, True)
    )
    assert (lenient["verdict"], lenient["aggregated_hard_count"], strict["verdict"]) == ("PASS", 0, "FAIL")
    assert lenient["score"] < 1
