import http.client
import json
import signal
import socket
import time
import urllib.error
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from starlette.datastructures import Headers

from forge_vss_verifier_suite import SQLiteStore
from forge_vss_verifier_suite.server import guard
from forge_vss_verifier_suite.server.access import Access
from tests.support.pictures import start_vss, vss
from tests.support.serving import TOKEN, Caller, HeldDetector, dogs, png, serving

IN_PROGRESS = "vss_requests_in_progress"


def verify(url, **fields):
    with Caller(url) as caller:
        return caller.upload("/v1/verify", png(dogs(2)), verifiers="count_containment", **fields)


def begin(server, length):
    """A request whose body is still to be sent."""
    connection = http.client.HTTPConnection(server.url.removeprefix("http://"), timeout=60)
    connection.putrequest("POST", "/v1/verify")
    connection.putheader("Content-Type", "application/json")
    connection.putheader("Content-Length", length)
    connection.endheaders()
    return closing(connection)


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "localhost:9000"}, 200),
        ({"Host": "[::1]:9000"}, 200),
        ({"Host": "localhost:9000", "Origin": "http://localhost:9000"}, 200),
        ({"Host": "other.example"}, 403),
        ({"Host": "localhost.other.example"}, 403),
        ({"Host": "other.example@localhost"}, 403),
        ({"Host": "192.0.2.1"}, 403),
        ({"Origin": "https://other.example"}, 403),
        ({"Origin": "null"}, 403),
        ({"Host": "localhost:9000", "Origin": "http://localhost:9001"}, 403),
    ],
    ids=str,
)
def test_only_its_own_host_and_origin_are_answered(server, headers, status):
    for path in ("/", "/healthz", "/metrics"):
        assert server.get(path, headers=headers).status_code == status
    assert server.post("/v1/reward", json={"images_base64": []}, headers=headers).status_code == status


def test_a_server_for_other_machines_answers_to_addresses_and_to_the_names_it_was_given():
    access = Access("0.0.0.0", TOKEN, ["VSS.example"])
    hosts = ["192.0.2.1:8765", "vss.example", socket.gethostname(), "other.example", ""]
    answered = [access.refusal(Headers({"host": host}), public=True) is None for host in hosts]
    assert answered == [True, True, True, False, False]


def test_a_token_guards_all_but_the_page_and_the_health_check():
    with serving(token=TOKEN, names=["vss.example"]) as server:
        assert [server.get(path).status_code for path in ("/", "/page.js", "/healthz")] == [200] * 3
        for given in (None, "Bearer", f"Bearer {TOKEN}0", f"Basic {TOKEN}", "Bearer \xe9"):
            server.headers["Authorization"] = given
            answers = [server.get("/metrics"), server.get("/v1/receipts/a"), server.upload("/v1/verify", b"")]
            assert [answer.status_code for answer in answers] == [401] * 3
        server.headers.update({"Authorization": f"Bearer {TOKEN}", "Host": "vss.example"})
        assert server.get("/openapi.json").json()["paths"]["/v1/verify"]["post"]["security"]


@pytest.mark.parametrize(
    "settings",
    [{"host": "0.0.0.0"}, {"host": "::"}, {"host": ""}, {"names": ["a.example"]}, {"token": "short"}],
)
def test_other_machines_are_not_served_without_a_good_token(settings):
    with pytest.raises(ValueError, match="VSS_TOKEN"):
        Access(**settings)


def test_wrong_settings_are_wrong_usage(server):
    for arguments, named in (
        (["--allow-host", "a.example"], "token"),
        (["--port", 0, "--inpainter", "brush"], "inpainter"),
        (["--port", server.url.rpartition(":")[2]], "in use"),
    ):
        done = vss("serve", *arguments)
        assert done.exit_code == 2 and named in done.output


def test_a_body_over_the_limit_is_refused_however_it_is_sent(server):
    with begin(server, 10**12) as connection:
        assert connection.getresponse().status == 413
    chunks = (b" " * 100_000 for _ in range(50))
    assert (
        server.post("/v1/verify", data=chunks, headers={"Content-Type": "application/json"}).status_code
        == 413
    )
    # This client reads only after it has sent everything.
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with pytest.raises(urllib.error.HTTPError) as raised:
        opener.open(f"{server.url}/v1/verify", b" " * 30_000_000)
    assert "--max-body-mb" in json.load(raised.value)["message"]


def test_a_stalled_upload_loses_its_place(server, monkeypatch):
    monkeypatch.setattr(guard, "UPLOAD_GRACE_S", 0.1)
    with begin(server, 100) as connection:
        assert connection.getresponse().status == 408
    server.wait_for(IN_PROGRESS, 0)


def test_a_full_queue_says_when_to_come_back_and_waiting_is_no_time_out():
    detector = HeldDetector()
    with serving({"detector": detector}, workers=1, queue=2) as server, ThreadPoolExecutor() as pool:
        first = pool.submit(verify, server.url, prompt="two dogs")
        server.wait_for(IN_PROGRESS, 1)
        second = pool.submit(verify, server.url, prompt="two dogs", timeout_s="2")
        server.wait_for(IN_PROGRESS, 2)
        third = verify(server.url)
        assert third.status_code == 503 and int(third.headers["Retry-After"]) >= 1
        assert server.get("/healthz").status_code == 200
        time.sleep(2.5)
        detector.released.set()
        assert [each.result().json()["verdict"] for each in (first, second)] == ["PASS", "PASS"]
        assert verify(server.url).status_code == 200


def test_no_work_is_done_for_a_caller_who_left_the_queue():
    detector, body = HeldDetector(), b'{"image_base64": ""}'
    with serving({"detector": detector}, workers=1) as server, ThreadPoolExecutor() as pool:
        pool.submit(verify, server.url, prompt="two dogs")
        server.wait_for(IN_PROGRESS, 1)
        with begin(server, len(body)) as connection:
            connection.send(body)
            server.wait_for(IN_PROGRESS, 2)
        server.get("/healthz")
        detector.released.set()
        server.wait_for(IN_PROGRESS, 0)
        assert server.metric("verifier_calls_per_session") == 1


def test_32_callers_each_get_their_own_answer_and_receipt():
    with serving(queue=32) as server, ThreadPoolExecutor(32) as pool:
        counts = [1 + index % 2 for index in range(64)]
        answers = list(
            pool.map(lambda n: verify(server.url, count_assertions=f'{{"dog": {n}}}').json(), counts)
        )
    assert [answer["verdict"] for answer in answers] == ["FAIL", "PASS"] * 32
    receipts = [SQLiteStore().get(answer["audit_receipt_id"]) for answer in answers]
    assert [receipt["assertions"]["counts"][0]["count"] for receipt in receipts] == counts


def test_sigterm_finishes_what_was_accepted():
    process, body = start_vss("serve", "--port", 0), b'{"image_base64": ""}'
    try:
        server = Caller(process.stdout.readline().split()[-1])
        with begin(server, len(body)) as connection:
            server.wait_for(IN_PROGRESS, 1)
            process.send_signal(signal.SIGTERM)
            with pytest.raises(OSError):
                server.wait_for(IN_PROGRESS, None)
            connection.send(body)
            assert SQLiteStore().get(json.load(connection.getresponse())["audit_receipt_id"])
        assert process.wait(60) == 0
    finally:
        process.kill()
