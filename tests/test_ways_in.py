"""The same request gives the same verdict through every way in."""

import asyncio
import json
import random
import shutil

import numpy as np
import pytest
from mcp import Client
from PIL import Image

from forge_vss_verifier_suite import Claims, best_of_n, parse_prompt, reward, verify_batch, vision
from forge_vss_verifier_suite.integrations.mcp_server import create_server
from tests.support import clips
from tests.support.pictures import lines_of, vss
from tests.support.serving import serving

PROMPTS = [None, "a cat", "three cats, 8k", "one cup, no people", "several dogs", "a cat on a sofa by a lamp"]
COUNTS = [{}, {}, {"cat": 1}, {"cups": 1}, {"cups": 4}, {"dogs": 0}, {"cats": "1+", "people": 0}]
VERIFIERS = [["count_containment"], ["count_containment"], ["shadow_light"], None]
SEEDS = range(10)


def drawn(seed):
    pick = random.Random(seed).choice
    ledger = pick([None, None, *PROMPTS[1:4]])
    return pick(["cat.jpg", "coffee.jpg"]), {
        "prompt": pick(PROMPTS),
        "count_assertions": pick(COUNTS),
        "ledger": ledger and parse_prompt(ledger),
        "strict": pick([False, False, True]),
        "verifiers": pick(VERIFIERS),
    }


def in_python(verifier, image, count_assertions, **rest):
    return verifier.verify(image, Claims.from_arguments(count_assertions), **rest)


def at_the_command_line(folder, image, prompt, count_assertions, ledger, strict, verifiers):
    (folder / "ledger.json").write_text(json.dumps(ledger))
    options = [f"--count={label}={count}" for label, count in count_assertions.items()]
    options += [f"--only={name}" for name in verifiers or ()] + ["--strict"] * strict
    options += [f"--prompt={prompt}"] * bool(prompt) + [f"--ledger={folder}/ledger.json"] * bool(ledger)
    output = vss("verify", image, *options, "--json").stdout
    return json.loads(output[output.index("{\n") :])


def in_a_batch(folder, image, strict, verifiers, **columns):
    row = {"image": str(image)} | {key: value for key, value in columns.items() if value}
    (folder / "manifest.jsonl").write_text(json.dumps(row))
    [result] = verify_batch(folder / "manifest.jsonl", strict=strict, verifiers=verifiers, workers=1)
    return result


def over_mcp(verifier, image, **arguments):
    async def session():
        async with Client(create_server(verifier)) as client:
            return await client.call_tool("verify_image", {"image_path": str(image), **arguments})

    return asyncio.run(session()).structured_content


def over_http(server, image, **arguments):
    fields = {
        key: value if key == "prompt" else json.dumps(value) for key, value in arguments.items() if value
    }
    return server.upload("/v1/verify", image.read_bytes(), **fields).json()


@pytest.fixture(scope="module")
def server():
    with serving({}, workers=1) as caller:
        yield caller


@pytest.mark.parametrize("seed", SEEDS)
def test_any_request(seed, verifier, server, examples, tmp_path):
    name, asked = drawn(seed)
    image = examples / name
    expected = in_python(verifier, image, **asked)
    results = {
        "command line": at_the_command_line(tmp_path, image, **asked),
        "batch": in_a_batch(tmp_path, image, **asked),
        "MCP": over_mcp(verifier, image, overlay=False, **asked),
        "HTTP": over_http(server, image, **asked),
    }
    for way, result in results.items():
        assert result["verdict"] == expected["verdict"], way
        assert result["score"] == pytest.approx(expected["score"], abs=0.01), way


def test_the_drawn_requests_reach_every_verdict(verifier, examples):
    results = [in_python(verifier, examples / name, **asked) for name, asked in map(drawn, SEEDS)]
    assert {result["verdict"] for result in results} == {"PASS", "HOLD", "FAIL"}


@pytest.mark.parametrize(("count", "verdict"), [(1, "PASS"), (4, "FAIL")])
def test_the_ways_that_take_less(count, verdict, verifier, examples, tmp_path):
    image, prompt, only = examples / "cat.jpg", f"exactly {count} cats", ["count_containment"]
    pixels = np.asarray(Image.open(image).resize((448, 304)))
    clauses = {
        "include": [{"class": "cat", "count": count}],
        "exclude": [{"class": "cat", "count": count + 1}],
    }
    case = tmp_path / "geneval" / "00000"
    (case / "samples").mkdir(parents=True)
    (case / "metadata.jsonl").write_text(json.dumps({"tag": "counting", "prompt": prompt} | clauses))
    shutil.copy(image, case / "samples" / "0000.png")
    vss("geneval", case.parent, "--out", tmp_path / "rows.jsonl")
    clip = clips.write(tmp_path / "clip.mp4", [np.roll(pixels, 2 * step, axis=1) for step in range(8)])

    verdicts = {
        "Python": verifier.verify(image, prompt=prompt, verifiers=only)["verdict"],
        "best of N": best_of_n([pixels], prompt=prompt, verifiers=only)[0].verdict,
        "reward by prompt": reward([pixels], [prompt])[1]["verdicts"][0],
        "reward by metadata": reward([pixels], None, [clauses])[1]["verdicts"][0],
        "GenEval": lines_of(tmp_path / "rows.jsonl")[0]["verdict"],
        "video": vision.verify_video(clip, prompt=prompt).verdict,
    }
    assert verdicts == dict.fromkeys(verdicts, verdict)
