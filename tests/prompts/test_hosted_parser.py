import json

import pytest
from click.testing import CliRunner

from forge_vss_verifier_suite import parse_prompt, read_prompt
from forge_vss_verifier_suite.cli.main import main
from forge_vss_verifier_suite.domain.errors import SourceError
from tests.support.hosted import server  # noqa: F401
from tests.support.ledgers import assertion, entity, ledger

pytestmark = pytest.mark.usefixtures("server")
PROMPT = "two cats in a box"
GOOD = ledger(
    [entity("cats", 2, "agent"), entity("box", 1, "container")], [assertion("cats", "inside", "box")]
)


@pytest.fixture
def model(request):
    return request.getfixturevalue("server")


def test_a_models_ledger_gets_the_callers_prompt(model):
    model.play(f"```json\n{json.dumps(GOOD)}\n```")
    parsed = parse_prompt(PROMPT, ladder="compatible:m")
    assert parsed == GOOD | {"raw_prompt": PROMPT, "scene_id": parse_prompt(PROMPT)["scene_id"]}
    (request,) = model.requests
    assert PROMPT in request.prompt and not request.images


@pytest.mark.parametrize(
    "bad",
    [
        "I cannot help with that.",
        "{}",
        "[]",
        json.dumps(ledger()),
        json.dumps(GOOD | {"assertions": [assertion("cats", "near", "box")]}),
        json.dumps(GOOD)[:-40],
    ],
)
def test_an_invalid_reply_goes_to_the_next_model_and_then_fails(model, bad):
    model.play(bad, json.dumps(GOOD), bad)
    assert parse_prompt(PROMPT, ladder="compatible:a,compatible:b")["entities"] == GOOD["entities"]
    with pytest.raises(SourceError):
        parse_prompt(PROMPT, ladder="compatible:a")


def test_things_and_numbers_that_the_model_invents_are_dropped(model):
    on_rug = assertion("cats", "on", "rug", "count_v1", "HARD_COUNT")
    model.play(json.dumps(ledger([entity("cats", 5), entity("rug")], [on_rug])))
    parsed = parse_prompt("several kitties", ladder="compatible:m")
    assert (parsed["entities"], parsed["assertions"]) == ([entity("cats", 1, "agent")], [])


def test_a_prompt_in_another_language_is_taken_as_the_model_reads_it(model):
    model.play(json.dumps(GOOD))
    reading = read_prompt("deux chats dans une boîte", ladder="compatible:m")
    assert reading.understood == ("2 cats", "box", "cats inside box")


def test_what_a_ledger_cannot_hold_or_the_model_missed_is_still_claimed(model):
    model.play(json.dumps(ledger([entity("car", attributes=["red"]), entity("bus")])))
    reading = read_prompt("one red car left of a bus, a cat, no people", ladder="compatible:m")
    assert reading.understood == (
        "exactly 1 red car",
        "bus",
        "cat (warn only)",
        "no people",
        "red car left of bus",
    )


def test_the_command_calls_a_model_only_on_request(model, monkeypatch):
    monkeypatch.setenv("VSS_MODELS", "compatible:m")
    model.play(json.dumps(GOOD), "no")
    local = CliRunner().invoke(main, ["parse", PROMPT])
    assert (json.loads(local.output), model.requests) == (parse_prompt(PROMPT), [])
    hosted = CliRunner().invoke(main, ["parse", PROMPT, "--hosted"])
    assert json.loads(hosted.stdout)["entities"] == GOOD["entities"]
    broken = CliRunner().invoke(main, ["parse", PROMPT, "--models", "compatible:other"])
    assert (broken.exit_code, broken.stdout) == (4, "")


@pytest.mark.parametrize("arguments", [[" "], [PROMPT, "--hosted"], [PROMPT, "--models", "nowhere:m"]])
def test_a_blank_prompt_or_no_model_to_call_is_wrong_usage(arguments):
    assert CliRunner().invoke(main, ["parse", *arguments]).exit_code == 2
