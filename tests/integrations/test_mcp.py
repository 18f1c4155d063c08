import asyncio
import base64
import io
import os
import sys

import av
import numpy as np
import pytest
from mcp import Client, StdioServerParameters
from PIL import Image

from forge_vss_verifier_suite import parse_prompt
from forge_vss_verifier_suite.integrations.mcp_server import create_server

OBJECTS = {"verifiers": ["count_containment"], "overlay": False}


@pytest.fixture
def call(verifier):
    async def session(name, arguments):
        async with Client(create_server(verifier)) as client:
            return await client.call_tool(name, arguments)

    return lambda name, **arguments: asyncio.run(session(name, arguments))


def picture_in(answer):
    (block,) = [block for block in answer.content if block.type == "image"]
    return Image.open(io.BytesIO(base64.b64decode(block.data)))


def test_a_client_verifies_a_picture_and_fetches_its_receipt_over_stdio(examples):
    start = ["-c", "from forge_vss_verifier_suite.cli.main import main; main()", "mcp"]

    async def session():
        server = StdioServerParameters(command=sys.executable, args=start, env=dict(os.environ))
        async with Client(server) as client:
            tools = (await client.list_tools()).tools
            arguments = {"image_path": str(examples / "cat.jpg"), "count_assertions": {"cats": 3}}
            answer = await client.call_tool("verify_image", arguments)
            receipt_id = answer.structured_content["audit_receipt_id"]
            return tools, answer, await client.call_tool("get_receipt", {"receipt_id": receipt_id})

    tools, answer, receipt = asyncio.run(session())
    assert {tool.name for tool in tools if tool.output_schema} == {
        "verify_image",
        "verify_video",
        "get_receipt",
    }
    assert (answer.is_error, answer.structured_content["overall_verdict"]) == (False, "FAIL")
    assert answer.content[0].text.startswith("FAIL\n") and picture_in(answer).width == 1024
    shown = answer.structured_content
    assert shown["summary"] == answer.content[0].text
    assert receipt.structured_content["sha256"] == answer.structured_content["image_sha256"]


def test_a_picture_may_come_as_a_data_url_with_a_prompt(call, examples):
    encoded = "data:image/jpeg;base64," + base64.b64encode((examples / "cat.jpg").read_bytes()).decode()
    answer = call("verify_image", image_base64=encoded, prompt="a cat, 8k", **OBJECTS)
    result = answer.structured_content
    assert (result["verdict"], result["understood"], result["not_checked"]) == ("PASS", ["cat"], ["8k"])
    assert len(answer.content) == 1


def test_the_structured_result_leads_to_the_overlay(call, examples):
    answer = call("verify_image", image_path=str(examples / "cat.jpg"), verifiers=["count_containment"])
    assert Image.open(answer.structured_content["overlay_path"]).tobytes() == picture_in(answer).tobytes()


def test_a_ledger_is_checked(call, examples):
    answer = call(
        "verify_image", image_path=str(examples / "cat.jpg"), ledger=parse_prompt("a bus"), **OBJECTS
    )
    assert answer.structured_content["verdict"] == "FAIL"


def test_a_video_gives_its_findings_and_its_sampled_frames(call, examples, tmp_path):
    cat = np.asarray(Image.open(examples / "cat.jpg").resize((320, 240)))
    with av.open(tmp_path / "clip.mp4", "w") as file:
        stream = file.add_stream("mpeg4", rate=12, width=320, height=240)
        for step in range(12):
            file.mux(stream.encode(av.VideoFrame.from_ndarray(np.roll(cat, step, axis=1))))
        file.mux(stream.encode())
    answer = call(
        "verify_video", video_path=str(tmp_path / "clip.mp4"), count_assertions={"bus": 1}, frame_count=2
    )
    assert answer.structured_content["verdict"] == "FAIL" and "bus" in answer.content[0].text
    assert picture_in(answer).width >= 2 * 320


@pytest.mark.parametrize(
    ("name", "arguments", "said"),
    [
        ("verify_image", {}, "image_path or image_base64"),
        ("verify_image", {"image_base64": "abcde"}, "image_base64"),
        ("verify_image", {"image_path": "x.png", "counts": {"cat": 1}}, "not counts"),
        ("verify_image", {"image_path": "x.png", "count_assertions": {"cat": "many"}}, "count_assertions"),
        ("verify_image", {"image_path": "x.png", "ledger": {}}, "scene_id"),
        ("verify_image", {"image_path": "missing.png"}, "ERROR"),
        ("verify_video", {"video_path": "missing.mp4"}, "ERROR"),
        ("get_receipt", {"receipt_id": "vss_verify_0"}, "No receipt"),
    ],
)
def test_a_call_that_checked_nothing_is_an_error_that_says_why(call, name, arguments, said):
    answer = call(name, **arguments)
    assert answer.is_error and said in answer.content[0].text
