import pytest

from forge_vss_verifier_suite.judge.hosted_models import HostedModel
from forge_vss_verifier_suite.judge.ladder import Ladder
from forge_vss_verifier_suite.judge.providers import PROVIDERS


def test_a_model_keeps_the_punctuation_of_its_id():
    assert HostedModel.parse(" Compatible:qwen3-vl:8b ") == HostedModel("compatible", "qwen3-vl:8b")
    assert HostedModel.parse("compatible:m@2026@yx@scale=896@fast") == HostedModel(
        "compatible", "m@2026", True, True, 896
    )


@pytest.mark.parametrize(
    "model",
    [
        *("gpt-3.5-turbo", "o3-mini", "deepseek/deepseek-r1", "qwen-max", "qwen2.5:7b", "llama3.1:8b"),
        *("Qwen/Qwen3-32B", "image-01", "gpt-image-1", "dall-e-3", "gemini-2.5-flash-image", "FLUX.1-dev"),
    ],
)
def test_models_that_are_blind_or_draw_pictures_are_refused(server, model):
    with pytest.raises(ValueError, match="choose a vision model"):
        Ladder.configured(f"compatible:{model}")


@pytest.mark.parametrize(
    "model",
    [
        *(
            "gpt-4o",
            "gpt-4.1-mini",
            "qwen-vl-max",
            "qwen3.7-plus",
            "qwen2.5vl:7b",
            "Qwen/Qwen3-VL-8B-Instruct",
        ),
        *("llama3.2-vision", "llava-llama3", "claude-haiku-5-5", "gemma3:4b", "/data/image/SmolVLM-256M"),
    ],
)
def test_vision_models_are_accepted(server, model):
    assert Ladder.configured(f"compatible:{model}").models == (HostedModel("compatible", model),)


def test_a_text_only_model_may_take_text(server):
    assert Ladder.configured("compatible:llama3.1:8b", text_only=True).models[0].model == "llama3.1:8b"


@pytest.mark.parametrize(
    ("provider", "given", "used"),
    [
        ("mulerouter", "http://127.0.0.1:1/", "http://127.0.0.1:1/vendors/openai/v1"),
        ("mulerouter", "http://127.0.0.1:1/vendors/openai/v1/", "http://127.0.0.1:1/vendors/openai/v1"),
        ("anthropic", "http://127.0.0.1:1/v1", "http://127.0.0.1:1"),
        ("compatible", "http://me:password@127.0.0.1:1", "http://127.0.0.1:1/v1"),
    ],
)
def test_an_address_is_taken_as_people_write_it(monkeypatch, provider, given, used):
    monkeypatch.setenv(PROVIDERS[provider].url_variable, given)
    assert PROVIDERS[provider].endpoint == used


@pytest.mark.parametrize("address", ["127.0.0.1:1/v1", "https://ENC[AES256,data:x]", "http://127.0.0.1:port"])
def test_an_address_that_is_none_is_named_at_once(server, monkeypatch, address):
    monkeypatch.setenv("VSS_BASE_URL", address)
    with pytest.raises(ValueError, match="set VSS_BASE_URL"):
        Ladder.configured("compatible:m")
