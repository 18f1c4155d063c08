"""Small VSS-1 ledgers."""

PROMPT = "private words of the prompt"


def entity(label, count=1, type="object", number=1, attributes=()):
    name = f"{label.replace(' ', '_')}_{number}"
    return {"id": name, "label": label, "type": type, "count": count, "attributes": list(attributes)}


def assertion(subject, relation, target, verifier="containment_v1", kind="HARD_GEOMETRIC", **changes):
    return {
        "id": "assert_001",
        "subject": f"{subject}_1",
        "relation": relation,
        "target": f"{target}_1",
        "class": kind,
        "verifier": verifier,
        "tolerance": 0.05,
        "failure_action": "LOCAL_REPAIR",
        "status": "UNVERIFIED",
    } | changes


def ledger(entities=(), assertions=(), **changes):
    return {
        "scene_id": "test_001",
        "raw_prompt": PROMPT,
        "entities": list(entities),
        "assertions": list(assertions),
        "uncertainties": [],
        "unsupported_claims": [],
    } | changes
