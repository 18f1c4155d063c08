"""How a prompt, a ledger and stated assertions become one request."""

import pytest

from forge_vss_verifier_suite import Claims, make_request, parse_prompt


def asked(*counts, relations=(), **options):
    return sorted(map(str, make_request(Claims.from_text(counts, relations), **options).claims.each))


@pytest.mark.parametrize("source", [{"prompt": "three cats"}, {"ledger": parse_prompt("three cats")}])
def test_a_stated_count_wins(source):
    assert asked("cat=1", **source) == ["cat=1"]


def test_a_stated_count_bounds_the_coloured_ones():
    assert asked("cats=1", prompt="three black cats") == ["black cats=1+", "cats=1"]
    assert asked("cats=4", prompt="three black cats") == ["black cats=3", "cats=4"]


def test_a_stated_absence_takes_the_things_relations_with_it():
    assert asked("cats=0", prompt="a cat left of a dog") == ["cats=0", "dog=1+"]


def test_a_stated_relation_replaces_the_prompts_between_the_same_things():
    got = asked(relations=["dog=left_of_cat"], prompt="a cat left of a dog")
    assert [claim for claim in got if "left" in claim] == ["dog=left_of_cat"]


@pytest.mark.parametrize(("stated", "lights"), [(None, 3), (1, 1), (2, 2)])
def test_stated_lights_win_even_when_they_are_the_default(stated, lights):
    request = make_request(Claims(light_source_count=stated), prompt="a cup and three lamps")
    assert request.claims.lights == lights


def test_every_claim_has_its_own_id():
    stated = Claims.from_text(["dog=1", "bus=0"], ["dog=beside_tree"])
    claims = make_request(stated, prompt="a cup on a table", ledger=parse_prompt("a cat inside a box")).claims
    ids = [claim.id for claim in claims.each]
    assert len(set(ids)) == len(ids) and "assert_001" in ids


def test_strict_leaves_no_claim_advisory():
    stated = Claims.from_text(["dog=1"], []).with_each(advisory=True)
    assert [make_request(stated, strict=s).claims.counts[0].advisory for s in (False, True)] == [True, False]


@pytest.mark.parametrize(
    "wrong",
    [
        {"claims": {"cats": 1}},
        {"prompt": " "},
        {"prompt": "a cat", "embedded_in": "cat.png"},
        {"strict": "no"},
        {"verifiers": "shadow_light"},
        {"timeout_s": float("nan")},
    ],
)
def test_a_wrong_argument_is_refused_at_once(wrong):
    with pytest.raises(ValueError, match=next(iter(wrong))):
        make_request(**wrong)


def test_relations_have_a_limit():
    with pytest.raises(ValueError, match="at most 200 relations"):
        Claims.from_arguments(None, {"cat": [f"on_box {n}" for n in range(201)]})
