from forge_vss_verifier_suite.checks.score import suite_score

CAT = {"id": "count_1", "kind": "count", "verdict": "PASS", "confidence": 0.8, "probability": 0.99}
RUG = {"id": "count_2", "kind": "count", "verdict": "HOLD", "confidence": 0.0, "advisory": True}


def score(*checks):
    return suite_score("PASS", [{"status": "ok", "checks": checks}], [])


def test_an_advisory_claim_lowers_the_score_only_if_it_was_looked_for():
    assert (
        score(CAT, RUG | {"reason": "not_looked_for"}) == score(CAT) > score(CAT, RUG | {"probability": 0.1})
    )
