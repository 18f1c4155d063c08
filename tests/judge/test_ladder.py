import multiprocessing
import pickle
import time
from concurrent.futures import ThreadPoolExecutor
from email.utils import formatdate
from types import SimpleNamespace

import pytest

from forge_vss_verifier_suite.domain.errors import SourceError
from forge_vss_verifier_suite.judge import ladder as ladder_module
from forge_vss_verifier_suite.judge import liveness
from forge_vss_verifier_suite.judge.ladder import Answer, Ladder
from forge_vss_verifier_suite.judge.replies import read_json
from forge_vss_verifier_suite.judge.request import Request
from forge_vss_verifier_suite.process import process_lock
from tests.support.model_server import Response, by_model, error_in_200, refusal, reply, silence, status

GOOD = '{"n": 1}'


def ask(ladder, seconds=60, **request):
    question = Request("Answer in JSON.", **request)
    return ladder.ask(question, lambda reply: read_json(reply.text), deadline=time.monotonic() + seconds)


def ladder_of(*models, **options):
    return Ladder.configured([f"compatible:{model}" for model in models], **options)


@pytest.fixture
def waits(monkeypatch):
    asked = []
    monkeypatch.setattr(ladder_module, "time", SimpleNamespace(monotonic=time.monotonic, sleep=asked.append))
    return asked


def test_the_default_ladder_is_limited_to_providers_with_a_key(server, monkeypatch):
    server.configure(monkeypatch, "mulerouter", "openrouter", "openai")
    assert [hosted.model for hosted in Ladder.configured().models] == [
        *("qwen-vl-max", "qwen3-vl-plus", "qwen3-vl-flash", "qwen/qwen2.5-vl-72b-instruct"),
        *("qwen3.7-plus", "qwen3.7-flash"),
    ]
    server.configure(monkeypatch, "openrouter")
    assert [hosted.provider for hosted in Ladder.configured().models] == ["openrouter"]


def test_with_no_key_the_error_is_immediate_and_names_the_variable(server, monkeypatch):
    with pytest.raises(ValueError, match="MULEROUTER_API_KEY"):
        Ladder.configured()
    monkeypatch.delenv("VSS_BASE_URL")
    with pytest.raises(ValueError, match=r"GEMINI_API_KEY.*VSS_BASE_URL"):
        Ladder.configured("gemini:a,compatible:b")


def test_an_argument_outranks_the_environment(server, monkeypatch):
    monkeypatch.setenv("VSS_MODELS", "compatible:a, compatible:b,")
    assert [hosted.model for hosted in Ladder.configured().models] == ["a", "b"]
    assert [hosted.model for hosted in Ladder.configured("compatible:c").models] == ["c"]


def test_the_fingerprint_follows_the_models_and_not_the_key(server, monkeypatch):
    before = ladder_of("a").fingerprint
    server.configure(monkeypatch, "compatible")
    assert ladder_of("a").fingerprint == before
    assert before not in (ladder_of("b").fingerprint, ladder_of("a@yx").fingerprint)


def test_the_first_model_is_no_fallback(server):
    server.play(GOOD)
    assert ask(ladder_of("a", "b")) == Answer({"n": 1}, "compatible:a", False)


@pytest.mark.parametrize(
    ("fault", "tries"),
    [
        (status(503), 3),
        (status(429), 3),
        (error_in_200(502), 3),
        (status(429, "insufficient_quota"), 1),
        (status(429, retry_after="3600"), 1),
        (status(402), 1),
        (status(402, retry_after="0"), 3),
        (status(401), 1),
        (status(403), 1),
        (refusal(), 1),
        ("no JSON here", 1),
    ],
)
def test_a_failing_model_is_retried_only_if_that_can_help(server, caplog, fault, tries):
    server.play(by_model({"a": fault, "b": GOOD}))
    ladder = ladder_of("a", "b")
    assert ask(ladder) == Answer({"n": 1}, "compatible:b", True)
    assert server.models == ["a"] * tries + ["b"]
    assert ladder.calls == tries + 1
    assert "compatible:a" in caplog.text


def test_anthropics_spend_cap_is_not_retried(server, monkeypatch):
    server.configure(monkeypatch, "anthropic")
    server.play(status(429))
    with pytest.raises(SourceError, match="429"):
        ask(Ladder.configured("anthropic:a"))
    assert len(server.requests) == 1


@pytest.mark.parametrize(("provider", "tries"), [("dashscope", 3), ("openai", 1)])
def test_insufficient_quota_is_a_passing_rate_limit_at_dashscope_alone(server, monkeypatch, provider, tries):
    server.configure(monkeypatch, provider)
    error = {"message": "You exceeded your current quota.", "code": "insufficient_quota"}
    server.play(Response({"error": error}, 429))
    with pytest.raises(SourceError, match="429"):
        ask(Ladder.configured(f"{provider}:a"))
    assert len(server.requests) == tries


def test_geminis_wait_and_message_are_read_from_its_error(server, monkeypatch, waits):
    server.configure(monkeypatch, "gemini")
    retry = {"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": "17.5s"}
    server.play(Response([{"error": {"code": 429, "message": "Slow down.", "details": [retry]}}], 429))
    with pytest.raises(SourceError, match="HTTP 429: Slow down"):
        ask(Ladder.configured("gemini:a"))
    assert waits == [17.5, 17.5]


def test_retry_after_is_obeyed_in_seconds_or_as_a_date(server, waits):
    server.play(status(429, retry_after="7"), status(503, retry_after=formatdate(time.time() + 300)), GOOD)
    assert not ask(ladder_of("a"), seconds=600).fallback
    assert waits == [7, pytest.approx(300, abs=60)]


def test_the_back_off_grows(server, waits, monkeypatch):
    monkeypatch.setattr(ladder_module, "BACK_OFF_S", (1, 3))
    server.play(status(500), status(500), GOOD)
    ask(ladder_of("a"))
    assert waits == [pytest.approx(1, rel=0.25), pytest.approx(3, rel=0.25)]


def test_when_all_fail_the_error_says_why_each_did(server):
    server.play(by_model({"a": status(401), "b": refusal()}))
    with pytest.raises(SourceError, match=r"a: HTTP 401.*b: the model refused") as raised:
        ask(ladder_of("a", "b"))
    assert raised.value.reason == "model_failed"


@pytest.mark.parametrize(
    "dead", [status(404), status(400, "The model `a` does not exist"), error_in_200(404)]
)
def test_a_dead_id_costs_a_process_one_call_and_one_warning(server, caplog, monkeypatch, dead):
    monkeypatch.setattr(liveness, "FIRST_CALL_LEAD_S", 60)
    server.play(by_model({"a": dead, "b": GOOD}))
    with ThreadPoolExecutor(3) as pool:
        answers = list(pool.map(lambda _: ask(ladder_of("a", "b"), seconds=600), range(6)))
    assert all(answer.fallback for answer in answers)
    assert server.models.count("a") == 1
    assert caplog.text.count("compatible:a") == 1


def test_a_model_that_comes_back_is_found_if_it_is_the_last_hope(server):
    server.play(status(404), GOOD)
    with pytest.raises(SourceError):
        ask(ladder_of("a"))
    assert ask(ladder_of("a")).value == {"n": 1}


@pytest.fixture
def impatient(server, monkeypatch):
    """The first model gets a moment, and the retry all the time that it could need."""
    server.play(GOOD)
    ask(ladder_of("warm-up"))
    server.requests.clear()
    monkeypatch.setattr(ladder_module, "FIRST_SHARE", 1 / 60)


def test_a_time_out_goes_to_the_fast_model_past_any_that_are_dead(server, impatient):
    server.play(by_model({"max": silence(), "old-flash": status(404), "new-flash": GOOD}))
    assert ask(ladder_of("max", "plus", "old-flash", "new-flash")).model == "compatible:new-flash"
    assert server.models == ["max", "old-flash", "new-flash"]


@pytest.mark.parametrize("second", [status(500), "no JSON"])
def test_a_time_out_gets_one_retry_and_no_more(server, impatient, second):
    server.play(by_model({"max": silence(), "quick": second}))
    with pytest.raises(SourceError) as raised:
        ask(ladder_of("max", "plus", "quick@fast"))
    assert raised.value.reason == "timeout"
    assert server.models == ["max", "quick"]


def test_nothing_is_sent_after_the_deadline(server):
    with pytest.raises(SourceError) as raised:
        ask(ladder_of("a"), seconds=-1)
    assert (raised.value.reason, server.requests) == ("timeout", [])


def test_the_cap_on_calls_holds_across_threads(server):
    server.play(reply(GOOD, delay_s=0.02))
    ladder = ladder_of("a", max_calls=5)
    with ThreadPoolExecutor(8) as pool:
        errors = [call.exception() for call in [pool.submit(ask, ladder) for _ in range(12)]]
    assert [error.reason for error in errors if error] == ["call_limit"] * 7
    assert len(server.requests) == ladder.calls == 5


def test_a_ladder_pickles_without_its_key(server, monkeypatch):
    server.configure(monkeypatch, "compatible")
    server.play(GOOD)
    ladder = ladder_of("a")
    ask(ladder)
    assert b"sk-" not in pickle.dumps(ladder)
    assert ask(pickle.loads(pickle.dumps(ladder))).value == {"n": 1}


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_ladder_works_in_a_child_forked_while_its_locks_were_held(server):
    server.play(GOOD)
    ladder = ladder_of("a")
    ask(ladder)
    child = multiprocessing.get_context("fork").Process(target=ask, args=(ladder,), daemon=True)
    with process_lock("calls"), process_lock("sdk"):
        child.start()
    child.join(60)
    assert (child.exitcode, len(server.requests)) == (0, 2)
