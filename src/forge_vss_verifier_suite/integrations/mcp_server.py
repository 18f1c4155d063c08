"""The verifiers as tools of a Model Context Protocol server."""

import base64
import io
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import Annotated, Any, NotRequired

import PIL.Image
from mcp.server.mcpserver import Image, MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import CallToolResult, ContentBlock, TextContent, ToolAnnotations
from pydantic import Field, StrictInt

from .. import vision
from ..domain.assertions import Claims, SceneType
from ..domain.errors import ReportableError
from ..domain.results import SuiteResult, VerifierName
from ..domain.video import VideoResult
from ..judge.errors import CassetteMiss
from ..media.image import ImageSource
from ..report.contact_sheet import contact_sheet
from ..report.overlay import annotate
from ..report.summary import findings
from ..suite.verifier import Verifier
from .claims import with_prompt

OVERLAY_SIDE = 1024

_INSTRUCTIONS = """\
Checks pictures for wrong object counts, unmet spatial relations and impossible perspective or shadows, and \
videos for blank, flashing and frozen frames. PASS means that no violation was observed. HOLD means that \
something could not be decided or checked: do not report it as a pass."""

_FilePath = Field(description="An absolute path on the machine that runs this server.")
Counts = Annotated[
    dict[str, StrictInt | str] | None,
    Field(description='Label to number or range: {"birds": 5, "red car": "1+", "people": 0, "cups": "2-4"}.'),
]
Relations = Annotated[
    dict[str, str | list[str]] | None,
    Field(
        description='Subject to <relation>_<target>: {"cat": "inside_box"}. The relations are inside, on, '
        "supported_by, under, above, below, left_of, right_of, beside, behind and in_front_of."
    ),
]
Prompt = Annotated[str | None, Field(description="A generator's prompt, from which further claims are read.")]
Overlay = Annotated[bool, Field(description="Also return the picture with the evidence drawn on it.")]


class ImageAnswer(SuiteResult):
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
        ledger: Annotated[dict[str, Any] | None, Field(description="A VSS-1 assertion ledger.")] = None,
        scene_type: SceneType | None = None,
        light_source_count: StrictInt = 1,
        verifiers: Annotated[list[VerifierName] | None, Field(description="All three by default.")] = None,
        overlay: Overlay = True,
    ) -> Annotated[CallToolResult, ImageAnswer]:
        """Check one picture's object counts, spatial relations, perspective and shadows. Writes a receipt."""
        with _refusing():
            image = _image(image_path, image_base64)
            stated = Claims.from_arguments(
                count_assertions, containment_assertions, scene_type, light_source_count
            )
            claims, reading = with_prompt(prompt, stated)
            result = verifier.run_verifier_suite(image, ledger, verifiers, also=claims)
            drawn = [annotate(image, result, long_side=OVERLAY_SIDE)] if overlay and result["image"] else []
        read = (
            {"understood": list(reading.understood), "not_checked": list(reading.not_checked)}
            if reading
            else {}
        )
        lines = [f"{key.replace('_', ' ')}: {'; '.join(items) or 'nothing'}" for key, items in read.items()]
        return _answer({**result, **read}, [*findings(result), *lines], drawn)

    @server.tool(annotations=appends)
    def verify_video(
        video_path: Annotated[str, _FilePath],
        count_assertions: Counts = None,
        containment_assertions: Relations = None,
        frame_count: Annotated[
            StrictInt | None, Field(description="How many frames to check them in.")
        ] = None,
        max_hold_s: Annotated[float | None, Field(description="The longest stillness that is meant.")] = None,
        overlay: Overlay = True,
    ) -> Annotated[CallToolResult, VideoResult]:
        """Scan a video for blank, flashing and frozen frames, and check assertions in sampled frames."""
        with _refusing():
            path = Path(video_path).expanduser()
            report = vision.verify_video(
                path,
                count_assertions,
                containment_assertions,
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
    try:
        return base64.b64decode(encoded.rpartition(",")[2])  # A data URL's header ends in a comma.
    except ValueError as error:
        raise ValueError(f"image_base64: {error}") from None


def _as_content(picture: PIL.Image.Image) -> ContentBlock:
    file = io.BytesIO()
    picture.convert("RGB").save(file, "JPEG", quality=85)
    return Image(data=file.getvalue(), format="jpeg").to_image_content()


def _answer(result: dict[str, Any], lines: list[str], drawn: list[PIL.Image.Image]) -> CallToolResult:
    text = "\n".join([result["verdict"], *lines, f"receipt: {result['audit_receipt_id']}"])
    return CallToolResult(
        content=[TextContent(type="text", text=text), *map(_as_content, drawn)],
        structured_content=result,
        is_error=result["verdict"] == "ERROR",
    )
