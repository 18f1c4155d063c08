import json
from collections import Counter
from dataclasses import replace
from pathlib import Path

import inflection
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from forge_vss_verifier_suite import parse_prompt, read_prompt
from forge_vss_verifier_suite.domain.labels import Label
from forge_vss_verifier_suite.domain.vocabulary import COCO_CLASSES
from forge_vss_verifier_suite.vss_ledger_adapter import read_ledger

LINES = Path(__file__).with_name("readings.txt").read_text(encoding="utf-8").splitlines()[1:]
READINGS = {p.replace("\\n", "\n"): read.strip() for p, _, read in (line.partition(" =>") for line in LINES)}
WORDS = sorted({word for prompt in READINGS for word in prompt.split()})


def understood(prompt):
    reading = read_prompt(prompt)
    advisory = f" [{'; '.join(reading.advisory)}]" * bool(reading.advisory)
    return "; ".join(reading.understood).replace(" (warn only)", "?") + advisory


def checked(claims):
    """What is checked, whatever the order and the ids."""
    each = Counter(replace(claim, id="") for claim in claims.each)
    return each, claims.light_source_count, claims.unread


def test_prompts_are_read_as_they_are_meant():
    assert {prompt: understood(prompt) for prompt in READINGS} == READINGS


def test_every_detector_class_can_be_counted_coloured_and_placed():
    for name in (*COCO_CLASSES, "plane", "cube"):
        noun = Label.from_text(name).noun
        (counted,) = read_prompt(f"a photo of three {inflection.pluralize(name)}").claims.counts
        (placed,) = read_prompt(f"a photo of a green {name} left of a kiwi").claims.relations
        assert (counted.label.noun, counted.count.to_json(), counted.warn_only) == (noun, 3, False)
        assert (placed.subject.noun, placed.subject.colour) == (noun, None if name == "person" else "green")


def test_a_ledger_checks_exactly_what_its_prompt_checks():
    for prompt in READINGS:
        reading = read_prompt(prompt)
        assert checked(read_ledger(reading.ledger).claims) == checked(reading.claims), prompt


@pytest.mark.parametrize(
    "dress",
    [
        str.upper,
        "{}.".format,
        "  {} \r\n".format,
        "\ufeff{}".format,
        '"{}"'.format,
        "\x1b[32m{}\x1b[0m".format,
        "// a horse\n{} ### horse".format,
        '{{"subject": "{}", "style": "a horse", "negative": "horse"}}'.format,
        "({}:1.2)".format,
        "masterpiece, best quality, {}, 8k, 35mm, <lora:detail:0.6>".format,
        "/imagine prompt: {} --ar 16:9 --v 7".format,
        "A photo of {}, by greg rutkowski, trending on artstation".format,
        "{}\nNegative prompt: horse, 2girls\nSteps: 20, Sampler: Euler".format,
        lambda prompt: prompt.replace(" ", "\N{NO-BREAK SPACE}"),
    ],
)
@pytest.mark.parametrize(
    "prompt", ["two cats on a red sofa", "a dog left of three bicycles", "a bus, no people"]
)
def test_a_generators_syntax_changes_no_claim(prompt, dress):
    assert read_prompt(dress(prompt)).claims == read_prompt(prompt).claims


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(WORDS), min_size=1, max_size=25).map(" ".join) | st.text(min_size=1))
def test_any_text_gives_a_valid_ledger_and_never_an_empty_pass(text):
    if text.strip():
        reading = read_prompt(text)
        claims = read_ledger(json.loads(json.dumps(reading.ledger))).claims
        assert checked(claims) == checked(reading.claims)
        assert bool(reading.understood) != bool(claims.unread)


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.sampled_from([p for p in READINGS if not any(mark in p for mark in ("--", "—", "::", "Negative"))]))
def test_a_cat_in_a_sentence_of_its_own_is_always_required(other):
    claims = read_prompt(f"A cat is here. {other}").claims.counts
    assert any(c.label.noun == "cat" and c.count.low >= 1 and not c.warn_only for c in claims)


def test_a_ledger_has_the_things_their_relations_and_the_rest():
    ledger = parse_prompt("Two cats sitting on a red wooden chair near a lamp, 8k")
    assert [(e["id"], e["type"], e["count"], e["attributes"]) for e in ledger["entities"]] == [
        ("cats_1", "agent", 2, []),
        ("red_chair_1", "object", 1, ["wooden"]),
        ("lamp_1", "light_source", 1, ["vss1: count 1+"]),
    ]
    assert [(a["subject"], a["relation"], a["target"], a["verifier"]) for a in ledger["assertions"]] == [
        ("cats_1", "on", "red_chair_1", "count_v1"),
        ("red_chair_1", "near", "lamp_1", "none"),
    ]
    assert (ledger["uncertainties"], ledger["unsupported_claims"]) == ([], ["8k"])
    assert ledger == parse_prompt(ledger["raw_prompt"])


@pytest.mark.parametrize("prompt", ["several dogs", "a few dogs", "about 9 dogs", "a pack of dogs"])
def test_a_vague_quantity_is_an_uncertainty_and_still_needs_one(prompt):
    reading = read_prompt(prompt)
    assert [entity["count"] for entity in reading.ledger["entities"]] == [1]
    assert [entry["target_id"] for entry in reading.ledger["uncertainties"]] == ["dogs_1"]
    assert reading.understood == ("dogs",)


def test_what_a_ledger_cannot_hold_is_listed_and_still_claimed():
    reading = read_prompt("exactly one cat left of 2-3 dogs, no people")
    assert reading.understood == ("exactly 1 cat", "2-3 dogs", "no people", "cat left of dogs")
    assert reading.ledger["assertions"] == []
    assert reading.ledger["unsupported_claims"] == ["vss1: absent = people", "vss1: 1 cat_1 left_of dogs_1"]


def test_what_is_not_checked_is_listed():
    reading = read_prompt("a fluffy cat on the grass, the smell of rain --ar 2:3")
    assert reading.not_checked == ("fluffy (cat)", "cat on grass", "smell", "--ar 2:3")


def test_a_relation_must_hold_for_every_counted_subject():
    (inside,) = read_prompt("three apples in a bowl").claims.relations
    assert (inside.subjects, inside.relation, inside.warn_only) == (3, "inside", False)


def test_a_species_with_a_colour_in_its_name_is_not_checked_for_it():
    assert read_prompt("a red panda").claims.counts[0].label.colour is None


def test_named_lamps_are_the_lights_of_the_shadow_test():
    assert read_prompt("a cube between two lamps").claims.light_source_count == 2


@pytest.mark.parametrize("text", ["", " \n", None, 5, "cat " * 25_001, "two cats and " * 101], ids=range(6))
def test_blank_or_overlong_text_is_refused(text):
    with pytest.raises(ValueError, match=r"^prompt: "):
        read_prompt(text)


@pytest.mark.parametrize(
    ("prompt", "verdict"),
    [
        ("masterpiece, (cat:1.3), 8k --no people", "PASS"),
        ("a photo of three cats", "FAIL"),
        ("a bus, 35mm", "FAIL"),
        ("maybe a bus", "HOLD"),
        ("the memory of summer, 8k", "HOLD"),
    ],
)
def test_a_picture_is_compared_with_its_prompt(verifier, examples, prompt, verdict):
    claims = read_prompt(prompt).claims
    result = verifier.verify(examples / "cat.jpg", claims, verifiers=["count_containment"])
    assert result["verdict"] == verdict
    kept = json.dumps(verifier.receipts.get(result["audit_receipt_id"]))
    assert not any(word in kept for word in ("masterpiece", "photo of", "35mm", "summer"))
