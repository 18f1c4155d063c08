"""What each route does, on a worker's thread. A job's docstring describes its route in OpenAPI."""

from __future__ import annotations

import base64
import io
from collections.abc import Mapping, Sequence
from typing import Any

from PIL import Image

from ..domain.request import Request
from ..domain.results import SuiteResult
from ..integrations.arguments import ImageArguments, decode_base64, prompt_fields
from ..integrations.rewards import reward_requests, rewards_of, scorable
from ..media.embedded import embedded_prompt
from ..media.image import load_image
from ..repair.engine import Repairer
from ..report.contact_sheet import contact_sheet
from ..report.overlay import draw_marks
from ..report.summary import AnyResult, coverage, findings
from ..vision.video import ClipOptions, verify_clip
from .shapes import ClipArguments, NoArguments, RewardArguments, VerifyArguments

OVERLAY_SIDE = 1024

Answer = Mapping[str, Any]


class Jobs:
    def __init__(self, repairer: Repairer) -> None:
        self._repairer, self._verifier = repairer, repairer.verifier

    def verify(self, arguments: VerifyArguments, image: bytes) -> Answer:
        """Check one picture's objects, perspective and shadows. PASS, HOLD and FAIL are all 200."""
        request = arguments.to_request(image)
        result = self._verifier.run(image, request)
        answer = _explained(result, request)
        if arguments.overlay and result["image"]:
            drawn, legend = draw_marks(load_image(image), result, OVERLAY_SIDE)
            answer["overlay_base64"] = _jpeg(drawn)
            answer["overlay_legend"] = [
                {"name": name, "colour": pen.colour, "dashed": pen.dashed, "boxed": pen.boxed}
                for name, pen in legend.items()
            ]
        return answer

    def video(self, arguments: ClipArguments, clip: bytes) -> Answer:
        """Scan a video for broken frames, and check claims in frames sampled from it."""
        shared = arguments.model_dump(include=set(ImageArguments.model_fields))
        request = ImageArguments(**shared).to_request(clip)
        options = ClipOptions(
            **arguments.model_dump(include={"frame_count", "max_hold_s"}, exclude_none=True)
        )
        result = verify_clip(clip, request, self._verifier, options)
        answer = _explained(result, request)
        if arguments.overlay and result["samples"]:
            answer["overlay_base64"] = _jpeg(contact_sheet(clip, result))
        return answer

    def repair(self, arguments: ImageArguments, image: bytes) -> Answer:
        """Edit a picture that fails, with the server's inpainter, and verify the result."""
        repair = self._repairer.repair(image, arguments.to_request(image))
        answer = {**repair, "image_base64": repair.file and base64.b64encode(repair.file).decode()}
        if repair["verdict"] == "ERROR":
            answer["reason"] = repair["before"].get("reason", "repair_failed")
        return answer

    def prompt(self, arguments: NoArguments, image: bytes) -> Answer:
        """The positive prompt that a picture or clip carries, or null."""
        return {"prompt": embedded_prompt(image)}

    def samples(self, arguments: RewardArguments) -> list[tuple[bytes, Request]]:
        """A whole batch is validated before any of it is scored."""
        images = [decode_base64(f"images_base64.{i}", text) for i, text in enumerate(arguments.images_base64)]
        options = arguments.model_dump(include={"verifiers", "strict", "timeout_s"})
        requests = reward_requests(len(images), arguments.prompts, arguments.metadata, **options)
        return list(zip(images, requests, strict=True))

    def rewards(self, results: Sequence[SuiteResult]) -> Answer:
        scores, extras = rewards_of([scorable(result) for result in results])
        return {"scores": scores, **extras}


def _explained(result: AnyResult, request: Request) -> dict[str, Any]:
    return {**result, **prompt_fields(request), "reasons": findings(result), "coverage": coverage(result)}


def _jpeg(picture: Image.Image) -> str:
    file = io.BytesIO()
    picture.convert("RGB").save(file, "JPEG", quality=88)
    return base64.b64encode(file.getvalue()).decode()
