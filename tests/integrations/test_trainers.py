import ast
import json
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from PIL import Image

from forge_vss_verifier_suite import Verifier, reward
from forge_vss_verifier_suite.integrations import client, trainers
from forge_vss_verifier_suite.integrations.client import Client, RewardError
from tests.support.pictures import SquareDetector
from tests.support.serving import TOKEN, HeldDetector, dogs, png, serving

PIXELS = np.stack([dogs(2), dogs(3), dogs(1)])
FLOATS = PIXELS.transpose(0, 3, 1, 2) / np.float32(255)
PROMPTS = ["two dogs", "two dogs", "a dog"]
TWO = {
    "tag": "counting",
    "include": [{"class": "dog", "count": 2}],
    "exclude": [{"class": "dog", "count": 3}],
}
METADATA = [TWO, TWO, {"tag": "single_object", "include": [{"class": "dog", "count": np.int64(1)}]}]


@pytest.fixture(scope="module")
def server():
    with serving(token=TOKEN) as caller:
        yield caller


@pytest.fixture(scope="module")
def squares():
    return Verifier(detector=SquareDetector())


@pytest.fixture(params=["in process", "over HTTP"])
def made(request, server, squares, monkeypatch):
    """A reward from a factory, called the way that Flow-GRPO's table calls it."""
    monkeypatch.setenv("VSS_URL", server.url)
    monkeypatch.setenv("VSS_TOKEN", TOKEN)
    monkeypatch.setattr("forge_vss_verifier_suite.integrations.rewards.default_verifier", lambda: squares)

    def make(name):
        factory = getattr(trainers if request.param == "in process" else client, name)
        return factory("cuda:0") if "device" in factory.__code__.co_varnames else factory()

    return make


def test_the_plain_form_gives_a_score_a_picture(made):
    scores, extras = made("vss_score")(FLOATS, PROMPTS, [{}] * 3)
    assert scores[0] > scores[1] < scores[2]
    assert extras["verdicts"] == ["PASS", "FAIL", "PASS"]


@pytest.mark.parametrize("only_strict", [True, False])
def test_the_geneval_form_gives_five_results(made, only_strict):
    scores, rewards, strict, groups, strict_groups = made("vss_geneval_score")(
        FLOATS, [""] * 3, METADATA, only_strict
    )
    assert scores[0] > scores[1] > 0
    assert strict == [1, 0, 1]
    assert rewards == ([0, 0, 0] if only_strict else strict)
    assert groups["counting"] == [*rewards[:2], -10]
    assert strict_groups == {tag: [-10] * 3 for tag in ("two_object", "colors", "position", "color_attr")} | {
        "counting": [1, 0, -10],
        "single_object": [-10, -10, 1],
    }


@pytest.mark.parametrize(
    "images",
    [PIXELS, FLOATS, FLOATS.astype(np.float16), list(map(Image.fromarray, PIXELS)), list(map(png, PIXELS))],
    ids=["uint8", "float32", "float16", "PIL", "files"],
)
def test_the_client_scores_as_the_package_does(server, squares, images):
    scores, _ = Client(server.url, TOKEN).reward(images, PROMPTS)
    assert scores == reward(images, PROMPTS, verifier=squares)[0]


def test_a_picture_of_nan_scores_nothing_and_a_wrong_range_raises(server):
    broken = FLOATS.copy()
    broken[0, 0, 0, 0] = np.nan
    scores, extras = Client(server.url, TOKEN).reward(broken, PROMPTS)
    assert (scores[0], extras["verdicts"]) == (0, ["ERROR", "FAIL", "PASS"])
    with pytest.raises(ValueError, match="from 0 to 1"):
        Client(server.url, TOKEN).reward(FLOATS * 2 - 1, PROMPTS)
    with pytest.raises(ValueError, match="prompts"):
        Client(server.url, TOKEN).reward(FLOATS, PROMPTS[:2])


def test_eight_threads_outlast_a_full_queue_and_keep_their_order():
    rng, detector = np.random.default_rng(0), HeldDetector()
    batches = rng.integers(1, 3, (8, client.PICTURES_PER_REQUEST + 1))
    with serving({"detector": detector}, queue=6) as server, ThreadPoolExecutor(8) as pool:
        score = client.vss_score(url=server.url)
        answers = pool.map(
            lambda counts: score([*map(dogs, counts)], ["one dog"] * len(counts), None), batches
        )
        server.wait_for('vss_http_responses_total{status="503"}', 2)
        detector.released.set()
        assert [extras["strict"] for _, extras in answers] == (batches == 1).tolist()


def test_a_wrong_token_option_or_address_stops_the_run_before_it_starts(server):
    with pytest.raises(RewardError, match="401"):
        client.vss_score(url=server.url, token="wrong")
    with pytest.raises(RewardError, match="verifiers"):
        client.vss_geneval_score(url=server.url, token=TOKEN, verifiers=["counts"])
    with pytest.raises(ValueError, match="url"):
        client.vss_score(url="localhost:8765")


def test_the_client_waits_for_a_server_that_restarts():
    with serving() as server:
        score = client.vss_score(url=server.url)
    with pytest.raises(RewardError, match="vss serve"):
        Client(server.url, patience_s=0.1).reward(PIXELS, PROMPTS)
    with ThreadPoolExecutor() as pool:
        answer = pool.submit(score, PIXELS, PROMPTS, None)
        threading.Event().wait(0.3)
        with serving(port=int(server.url.rpartition(":")[2])):
            assert answer.result()[1]["strict"] == [1, 0, 1]


def test_the_served_file_stands_alone_on_python_3_10(server, tmp_path):
    source = server.get("/vss_client.py").text
    imports = [
        node for node in ast.walk(ast.parse(source, feature_version=(3, 10))) if "Import" in str(type(node))
    ]
    names = {getattr(node, "module", None) or node.names[0].name for node in imports}
    assert {name.split(".")[0] for name in names} - sys.stdlib_module_names == {"PIL"}
    (tmp_path / "vss_client.py").write_text(source)
    (tmp_path / "a.png").write_bytes(png(dogs(2)))
    program = (
        "import sys, json, PIL.Image, vss_client;"
        "score = vss_client.vss_score(url=sys.argv[1], token=sys.argv[2]);"
        "print(json.dumps(score([PIL.Image.open('a.png')], ['two dogs'], [{}])[1]['verdicts']))"
    )
    printed = subprocess.check_output([sys.executable, "-c", program, server.url, TOKEN], cwd=tmp_path)
    assert json.loads(printed) == ["PASS"]
