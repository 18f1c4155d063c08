import pytest

from forge_vss_verifier_suite import parse_prompt
from forge_vss_verifier_suite.domain.errors import SourceError
from forge_vss_verifier_suite.judge.ladder import Ladder
from forge_vss_verifier_suite.judge.options import THINKING_TOKENS
from forge_vss_verifier_suite.judge.providers import PROVIDERS
from forge_vss_verifier_suite.judge.request import Request
from tests.support.hosted import hosted
from tests.support.model_server import Response, cut_off, sees, status

SCHEMA = {"type": "object"}
ROOMY = 800 + THINKING_TOKENS


@pytest.fixture
def sent(server, monkeypatch):
    """The bodies that it took to get an answer from one model."""
    server.configure(monkeypatch, *PROVIDERS)

    def sent(model, *faults):
        server.requests.clear()
        server.play(*faults, "{}")
        Ladder.configured(model).ask(Request("In JSON.", max_tokens=800, schema=SCHEMA), lambda reply: None)
        return [request.body for request in server.requests]

    return sent


def test_each_provider_gets_the_options_that_it_takes(sent):
    body = {provider: sent(f"{provider}:qwen3.7-plus")[0] for provider in PROVIDERS}
    assert body["anthropic"]["output_config"] == {"format": {"type": "json_schema", "schema": SCHEMA}}
    assert body["openai"]["max_completion_tokens"] == body["anthropic"]["max_tokens"] == 800
    for provider in ("openai", "gemini", "compatible"):
        schema = body[provider]["response_format"]["json_schema"]
        assert schema == {"name": "reply", "schema": SCHEMA, "strict": True}
    assert body["dashscope"]["response_format"] == {"type": "json_object"}
    assert "response_format" not in body["openrouter"]

    assert body["anthropic"]["thinking"] == {"type": "disabled"}
    assert body["dashscope"]["enable_thinking"] is body["mulerouter"]["enable_thinking"] is False
    assert body["compatible"]["reasoning_effort"] == "none"
    assert body["compatible"]["chat_template_kwargs"] == {"enable_thinking": False}


@pytest.mark.parametrize(
    ("model", "temperature", "cap"),
    [
        ("gemini:gemini-2.5-flash", 0, ROOMY),
        ("gemini:gemini-3.5-flash-lite", None, ROOMY),
        ("gemini:gemini-flash-latest", None, ROOMY),
        ("openrouter:google/gemini-3-flash-preview", None, ROOMY),
        ("openai:gpt-5-mini", None, ROOMY),
        ("openai:gpt-4o", None, 800),
        ("anthropic:claude-haiku-5-5", None, 800),
        ("compatible:gemma3", 0, 800),
    ],
)
def test_the_temperature_and_the_room_for_thinking_follow_the_model(sent, model, temperature, cap):
    [body] = sent(model)
    assert body.get("temperature") == temperature
    assert body.get("max_tokens", body.get("max_completion_tokens")) == cap


@pytest.mark.parametrize(
    ("model", "complaint", "option", "cap"),
    [
        ("compatible:m", "response_format is unsupported", "response_format", 800),
        ("compatible:m", "reasoning_effort: Input should be 'low' or 'high'", "reasoning_effort", ROOMY),
        ("compatible:m", "Unexpected fields: {'chat_template_kwargs'}", "chat_template_kwargs", ROOMY),
        ("compatible:m", "This model's maximum context length is 2048 tokens.", "max_tokens", None),
        ("compatible:m", "the model's context length is only 2048 tokens", "max_tokens", None),
        ("anthropic:m", "thinking.type.disabled is not supported. Use output_config.", "thinking", ROOMY),
    ],
)
def test_an_option_that_is_rejected_is_given_up_and_the_others_stay(sent, model, complaint, option, cap):
    first, second = sent(model, status(400, complaint))
    assert first.keys() - second.keys() == {option}
    assert second.get("max_tokens") == cap


def test_an_error_that_giving_up_does_not_cure_ends_the_tries(sent, server):
    with pytest.raises(SourceError, match="context length"):
        sent("compatible:m", *[status(400, "The prompt is over the context length.")] * 9)
    assert len(server.requests) == 2


def ran_out(message, **usage):
    return Response({"choices": [{"message": message, "finish_reason": "length"}], "usage": usage})


@pytest.mark.parametrize(
    "thought",
    [
        ran_out({"content": ""}),
        ran_out({"content": "{", "reasoning": "Let me count."}),
        ran_out({"content": "<think>Let me count."}),
        ran_out({"content": "{"}, completion_tokens_details={"reasoning_tokens": 790}),
    ],
)
def test_a_model_that_thinks_regardless_is_given_room_once(sent, server, thought):
    assert [body["max_tokens"] for body in sent("compatible:m", thought)] == [800, ROOMY]
    with pytest.raises(SourceError, match="cut off"):
        sent("compatible:m", thought, thought)


def test_an_answer_that_is_merely_too_long_is_not_paid_for_twice(sent):
    with pytest.raises(SourceError, match="cut off"):
        sent("openai:m", cut_off('{"objects": ['))


def test_every_schema_that_is_sent_meets_the_rules_of_strict_mode(server, examples):
    def objects(node):
        if isinstance(node, dict):
            yield from [node] if node.get("type") == "object" else []
            for member in node.values():
                yield from objects(member)

    server.play(sees())
    hosted().verify_suite(examples / "cat.jpg", {"cats": 1})
    with pytest.raises(SourceError):
        parse_prompt("a cat", ladder="compatible:m")
    assert len(server.requests) == 4
    for request in server.requests:
        for node in objects(request.body["response_format"]["json_schema"]["schema"]):
            assert node["additionalProperties"] is False
            assert set(node["required"]) == set(node["properties"])
