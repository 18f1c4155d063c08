import copy
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from forge_vss_verifier_suite.vss_ledger_adapter import LedgerError, project_ledger, read_ledger
from tests.support.ledgers import PROMPT, assertion, entity, ledger


def full():
    return ledger(
        [entity("birds", 3, "agent"), entity("box", type="container"), entity("lamp", type="light_source")],
        [
            assertion("birds", "inside", "box", tolerance=0.2),
            assertion("box", "behind", "lamp", "perspective_v1", "SOFT_STYLE", id="assert_002_a"),
            assertion("lamp", "illuminates", "box", "shadow_v1", "OPTICAL_LIGHTING", id="assert_003"),
            assertion("box", "near", "lamp", "none", "SOFT_STYLE", id="assert_004", tolerance=0.3),
        ],
        unsupported_claims=[PROMPT],
    )


def changed(path, value):
    whole = node = full()
    for step in path[:-1]:
        node = node[step]
    node[path[-1]] = value
    return whole


def counts(value):
    return {claim.label.text: claim.count.to_json() for claim in read_ledger(value).claims.counts}


def test_a_work_order_routes_each_assertion_and_drops_the_prompt():
    given_ledger = full()
    projected = project_ledger(given_ledger)
    order = projected["work_order"]
    assert given_ledger == full() and projected.keys() == {"ok", "work_order"}
    assert order.pop("routed")["count_containment"] == [
        {
            "id": "assert_001",
            "subject_id": "birds_1",
            "subject_label": "birds",
            "relation": "inside",
            "target_id": "box_1",
            "target_label": "box",
            "class": "HARD_GEOMETRIC",
            "verifier": "containment_v1",
            "tolerance": 0.2,
            "failure_action": "LOCAL_REPAIR",
        }
    ]
    assert [entry["id"] for entry in order.pop("unrouted")] == ["assert_004"]
    assert order == {
        "scene_id": "test_001",
        "counts": {"birds": 3},
        "containments": [{"subject": "birds", "relation": "inside", "target": "box"}],
        "light_source_count": 1,
        "unsupported_claim_count": 1,
        "uncertainty_count": 0,
        "f9_prompt_stripped": True,
    }
    assert PROMPT not in json.dumps(project_ledger(full())) + repr(read_ledger(full()))


def test_claims_keep_ids_tolerances_and_the_number_of_subjects():
    order = read_ledger(changed(("assertions", 1, "failure_action"), "LOG"))
    (inside,), (behind,), (lit,) = (
        order.claims.relations,
        order.claims.depth_relations,
        order.claims.light_relations,
    )
    assert (inside.id, inside.subjects, inside.tolerance, inside.warn_only) == ("assert_001", 3, 0.2, False)
    assert (behind.id, behind.warn_only, lit.id) == ("assert_002_a", True, "assert_003")
    assert order.unrouted == [
        {"id": "assert_004", "subject_label": "box", "relation": "near", "target_label": "lamp"}
    ]


@pytest.mark.parametrize("value", [None, [], "{}", 3])
def test_what_is_no_object_is_refused(value):
    assert project_ledger(value)["error_code"] == "E_LEDGER_NOT_OBJECT"


@pytest.mark.parametrize(
    ("path", "value", "code", "place"),
    [
        (("scene_id",), "scene_ABCDEF12", "E_SCHEMA_INVALID", "scene_id"),
        (("scene_id",), "test_001\n", "E_SCHEMA_INVALID", "scene_id"),
        (("scene_id",), PROMPT, "E_SCHEMA_INVALID", "scene_id"),
        (("raw_prompt",), "", "E_SCHEMA_INVALID", "raw_prompt"),
        (("raw_prompt",), [PROMPT], "E_SCHEMA_INVALID", "raw_prompt"),
        ((PROMPT,), 1, "E_SCHEMA_INVALID", "ledger"),
        (("entities", 0, "count"), 0, "E_SCHEMA_INVALID", "entities[0].count"),
        (("entities", 0, "count"), "3", "E_SCHEMA_INVALID", "entities[0].count"),
        (("entities", 0, "count"), True, "E_SCHEMA_INVALID", "entities[0].count"),
        (("entities", 0, "id"), "birds", "E_SCHEMA_INVALID", "entities[0].id"),
        (("entities", 1, "colour"), "red", "E_SCHEMA_INVALID", "entities[1]"),
        (("entities", 1), PROMPT, "E_SCHEMA_INVALID", "entities[1]"),
        (("assertions", 0, "tolerance"), float("nan"), "E_SCHEMA_INVALID", "assertions[0].tolerance"),
        (("assertions", 0, "relation"), "left_of", "E_SCHEMA_INVALID", "assertions[0].relation"),
        (("assertions", 0, "subject"), PROMPT, "E_CONTRACT_INVALID", "assertions[0].subject"),
        (("assertions", 0, "verifier"), "count_v1", "E_CONTRACT_INVALID", "assertions[0].verifier"),
        (("assertions", 0, "class"), "SOFT_STYLE", "E_CONTRACT_INVALID", "assertions[0].class"),
        (("assertions", 1, "id"), "assert_001", "E_CONTRACT_INVALID", "assertions[1].id"),
        (("assertions", 3, "tolerance"), 0.29, "E_CONTRACT_INVALID", "assertions[3].tolerance"),
        (("entities", 2, "id"), "box_1", "E_CONTRACT_INVALID", "entities[2].id"),
    ],
)
def test_a_fault_is_placed_without_quoting_the_ledger(path, value, code, place):
    refusal = project_ledger(changed(path, value))
    assert (refusal["ok"], refusal["error_code"]) == (False, code)
    assert refusal["validation_message"].startswith(f"{place}: ")
    assert PROMPT not in refusal["validation_message"]
    with pytest.raises(LedgerError) as raised:
        read_ledger(changed(path, value))
    assert raised.value.reason == code


@pytest.mark.parametrize("field", ledger())
def test_every_field_is_required(field):
    assert field in project_ledger({k: v for k, v in full().items() if k != field})["validation_message"]


def test_a_count_of_one_asserts_presence_of_things_that_are_not_uncertain():
    things = [entity("cat", type="agent"), entity("books"), entity("shelf", type="surface")]
    doubtful = ledger(things, uncertainties=[{"target_id": "books_1", "reason": "several"}])
    assert counts(doubtful) == {"cat": "1+"}
    assert project_ledger(doubtful)["work_order"]["counts"] == {}


def test_a_hard_count_makes_one_exact_and_follows_its_failure_action():
    on = assertion("cat", "on", "bed", "count_v1", "HARD_COUNT", failure_action="WARN_ONLY")
    exact = ledger([entity("cat"), entity("bed", type="surface")], [on])
    assert counts(exact) == project_ledger(exact)["work_order"]["counts"] == {"cat": 1}
    assert read_ledger(exact).claims.counts[0].warn_only


def test_entities_of_one_label_are_counted_together():
    assert counts(ledger([entity("apples", 2), entity("apples", 3, number=2)])) == {"apples": 5}
    assert counts(ledger([entity("apples", 2), entity("apple")])) == {"apples": "3+"}


@pytest.mark.parametrize(("lamps", "lights"), [((), 1), ((1, 1), 2), ((2,), 2), ((40,), 8)])
def test_shadows_are_tested_against_every_light(lamps, lights):
    entities = [entity("lamp", count, "light_source", number) for number, count in enumerate(lamps)]
    assert read_ledger(ledger(entities)).claims.lights == lights


@pytest.mark.parametrize(
    ("entities", "unsupported", "verdict"),
    [([], ["un perro"], "HOLD"), ([], [], "PASS"), ([entity("cat")], ["8k"], "PASS")],
)
def test_a_ledger_of_unsupported_claims_alone_passes_no_picture(
    verifier, examples, entities, unsupported, verdict
):
    given = ledger(entities, unsupported_claims=unsupported)
    result = verifier.run_verifier_suite(examples / "cat.jpg", given, ["count_containment"])
    assert result["verdict"] == verdict


def test_a_ledger_too_long_for_one_call_is_refused():
    with pytest.raises(LedgerError, match="At most 200"):
        read_ledger(ledger([entity("cat", number=n) for n in range(201)]))


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.data())
def test_any_damage_is_projected_or_refused_and_never_raises(data):
    damaged = copy.deepcopy(full())
    node = data.draw(st.sampled_from([damaged, *damaged["entities"], *damaged["assertions"]]))
    junk = st.none() | st.booleans() | st.integers() | st.floats() | st.text() | st.lists(st.text())
    node[data.draw(st.sampled_from(sorted(node)))] = data.draw(junk)
    projected = project_ledger(damaged)
    assert ("work_order" in projected) == projected["ok"] != ("error_code" in projected)


def noted_counts(value):
    return {c.label.text: (c.count.to_json(), c.advisory) for c in read_ledger(value).claims.counts}


def test_notes_state_what_the_fields_cannot():
    entities = [
        entity("cats", attributes=["vss1: count 2-3"]),
        entity("rug", attributes=["vss1: count 1+ advisory"]),
    ]
    noted = ledger(entities, unsupported_claims=["vss1: absent = red cars", "vss1: 2 cats_1 left_of rug_1"])
    assert noted_counts(noted) == {"cats": ("2-3", False), "rug": ("1+", True), "red cars": (0, False)}
    claims = read_ledger(noted).claims
    assert [(r.subjects, r.relation) for r in claims.relations] == [(2, "left_of")]
    assert claims.unread == 0


def test_an_edited_count_wins_over_its_note():
    assert noted_counts(ledger([entity("cats", 5, attributes=["vss1: count 2-3"])])) == {"cats": (5, False)}


@pytest.mark.parametrize(
    "note", ["vss1: absent people", "vss1: 1 cat_1 near cat_1", "vss1: 1 cat_1 on dog_1"]
)
def test_a_note_that_cannot_be_read_holds_the_verdict(note):
    assert read_ledger(ledger([entity("cat")], unsupported_claims=[note])).claims.unread == 1
