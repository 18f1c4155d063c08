"""The verifiers as tools of a Model Context Protocol server."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any, NotRequired

import PIL.Image
from mcp.server.mcpserver import Image, MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import CallToolResult, ContentBlock, TextContent, ToolAnnotations
from pydantic import Field, StrictInt
from typing_extensions import TypedDict

from .. import vision
from ..domain.assertions import SceneType
from ..domain.errors import ReportableError
from ..domain.request import DEFAULT_TIMEOUT_S
from ..domain.results import SuiteResult
from ..domain.video import VideoResult
from ..judge.errors import CassetteMiss
from ..media.image import ImageSource
from ..report.contact_sheet import contact_sheet
from ..report.overlay import annotate
from ..report.summary import findings
from ..suite.verifier import Verifier
from .arguments import (
    Counts,
    Embedded,
    ImageArguments,
    Ledger,
    Lights,
    Prompt,
    Relations,
    Strict,
    Timeout,
    Verifiers,
    decode_base64,
    prompt_fields,
)

OVERLAY_SIDE = 1024
KEPT_OVERLAYS = 100

_INSTRUCTIONS = """\
Checks pictures for wrong object counts, unmet spatial relations and impossible perspective or shadows, and \
videos for blank, flashing and frozen frames. PASS means that no violation was observed. HOLD means that \
something could not be decided or checked: do not report it as a pass."""

_FilePath = Field(description="An absolute path on the machine that runs this server.")
Overlay = Annotated[bool, Field(description="Also return the picture with the evidence drawn on it.")]


class _Shown(TypedDict):
    """Some clients show the structured result alone, so it repeats what the other content says."""

    summary: str
    overlay_path: NotRequired[str]
    """A JPEG file of the overlay, which lasts as long as the server."""


class VideoAnswer(VideoResult, _Shown):
    pass


class ImageAnswer(SuiteResult, _Shown):
    advisory: NotRequired[list[str]]
    understood: NotRequired[list[str]]
    not_checked: NotRequired[list[str]]


class _Server(MCPServer[Any]):
    async def call_tool(self, name: str, arguments: dict[str, Any], *rest: Any, **more: Any) -> Any:
        # The SDK ignores an unknown argument, so a misspelt assertion would pass without being checked.
        for tool in await self.list_tools():
            known = tool.input_schema["properties"]
            if tool.name == name and (unknown := arguments.keys() - known):
                raise ToolError(f"{name} takes {', '.join(known)}; not {', '.join(sorted(unknown))}")
        return await super().call_tool(name, arguments, *rest, **more)


def create_server(verifier: Verifier) -> MCPServer[Any]:
    server = _Server(
        "vss", instructions=_INSTRUCTIONS, version=version("forge-vss-verifier-suite"), log_level="WARNING"
    )
    appends = ToolAnnotations(destructive_hint=False, open_world_hint=verifier.backend != "local")

    @server.tool(annotations=appends)
    def verify_image(
        image_path: Annotated[str | None, _FilePath] = None,
        image_base64: Annotated[
            str | None, Field(description="The file's bytes, in place of a path.")
        ] = None,
        count_assertions: Counts = None,
        containment_assertions: Relations = None,
        prompt: Prompt = None,
        embedded: Embedded = False,
        strict: Strict = False,
        ledger: Ledger = None,
        scene_type: SceneType | None = None,
        light_source_count: Lights = None,
        verifiers: Verifiers = None,
        timeout_s: Timeout = DEFAULT_TIMEOUT_S,
        overlay: Overlay = True,
    ) -> Annotated[CallToolResult, ImageAnswer]:
        """Check one picture's object counts, spatial relations, perspective and shadows. Writes a receipt."""
        with _refusing():
            image = _image(image_path, image_base64)
            request = ImageArguments(
                count_assertions=count_assertions,
                containment_assertions=containment_assertions,
                prompt=prompt,
                embedded=embedded,
                strict=strict,
                ledger=ledger,
                scene_type=scene_type,
                light_source_count=light_source_count,
                verifiers=verifiers,
                timeout_s=timeout_s,
            ).to_request(image)
            result = verifier.run(image, request)
            drawn = [annotate(image, result, long_side=OVERLAY_SIDE)] if overlay and result["image"] else []
        read = prompt_fields(request)
        lines = [f"{key.replace('_', ' ')}: {'; '.join(items) or 'nothing'}" for key, items in read.items()]
        return _answer({**result, **read}, [*findings(result), *lines], drawn)

    @server.tool(annotations=appends)
    def verify_video(
        video_path: Annotated[str, _FilePath],
        count_assertions: Counts = None,
        containment_assertions: Relations = None,
        prompt: Prompt = None,
        embedded: Embedded = False,
        strict: Strict = False,
        timeout_s: Timeout = DEFAULT_TIMEOUT_S,
        frame_count: Annotated[
            StrictInt | None, Field(description="How many frames to check them in.")
        ] = None,
        max_hold_s: Annotated[float | None, Field(description="The longest stillness that is meant.")] = None,
        overlay: Overlay = True,
    ) -> Annotated[CallToolResult, VideoAnswer]:
        """Scan a video for blank, flashing and frozen frames, and check assertions in sampled frames."""
        with _refusing():
            path = Path(video_path).expanduser()
            report = vision.verify_video(
                path,
                count_assertions,
                containment_assertions,
                prompt=prompt,
                embedded=embedded,
                strict=strict,
                timeout_s=timeout_s,
                frame_count=frame_count,
                max_hold_s=max_hold_s,
                verifier=verifier,
            ).to_json()
            drawn = [contact_sheet(path, report)] if overlay and report["video"] else []
        return _answer(dict(report), [finding["description"] for finding in report["findings"]], drawn)

    @server.tool(annotations=ToolAnnotations(read_only_hint=True, open_world_hint=False))
    def get_receipt(
        receipt_id: Annotated[str, Field(description="A result's audit_receipt_id.")],
    ) -> dict[str, Any]:
        """Fetch the receipt of an earlier call: the file's hash, assertions, result and models."""
        with _refusing():
            receipt = verifier.receipts.get(receipt_id.strip())
        if receipt is None:
            raise ToolError("No receipt has this id. Pass the whole audit_receipt_id of a result.")
        return dict(receipt)

    return server


@contextmanager
def _refusing() -> Iterator[None]:
    """The SDK passes on the message of a `ToolError` only."""
    try:
        yield
    except (ValueError, ReportableError, CassetteMiss) as error:
        raise ToolError(str(error)) from None


def _image(path: str | None, encoded: str | None) -> ImageSource:
    if path is not None and encoded is None:
        return Path(path).expanduser()
    if encoded is None or path is not None:
        raise ValueError("give either image_path or image_base64")
    return decode_base64("image_base64", encoded)


@cache
def _overlays() -> TemporaryDirectory[str]:
    return TemporaryDirectory(prefix="vss-overlays-")


def _answer(result: dict[str, Any], lines: list[str], drawn: list[PIL.Image.Image]) -> CallToolResult:
    summary = "\n".join([result["verdict"], *lines, f"receipt: {result['audit_receipt_id']}"])
    content: list[ContentBlock] = [TextContent(type="text", text=summary)]
    shown = _Shown(summary=summary)
    for picture in drawn:
        folder = Path(_overlays().name)
        for old in sorted(folder.iterdir())[:-KEPT_OVERLAYS]:
            old.unlink(missing_ok=True)
        path = folder / f"{time.time_ns()}.jpg"
        picture.convert("RGB").save(path, quality=85)
        content.append(Image(path).to_image_content())
        shown["overlay_path"] = str(path)
    return CallToolResult(
        content=content, structured_content={**shown, **result}, is_error=result["verdict"] == "ERROR"
    )
