"""The arguments that the MCP tools and the HTTP server share, under the same names."""

from __future__ import annotations

import base64
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, StrictInt

from ..domain.assertions import Claims, SceneType
from ..domain.request import DEFAULT_TIMEOUT_S, Request
from ..domain.results import VerifierName
from ..request import make_request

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
Embedded = Annotated[bool, Field(description="Take the prompt from the file's own metadata.")]
Strict = Annotated[bool, Field(description="Let the prompt's minor details move the verdict too.")]
Ledger = Annotated[dict[str, Any] | None, Field(description="A VSS-1 assertion ledger.")]
Lights = Annotated[StrictInt | None, Field(description="How many lights may cast shadows. By default one.")]
Verifiers = Annotated[list[VerifierName] | None, Field(description="All three by default.")]
Timeout = Annotated[float, Field(description="Seconds of work until the answer is HOLD.")]


class ImageArguments(BaseModel):
    """What may be asked of a picture. An unknown name is refused, since it would pass unchecked."""

    model_config = ConfigDict(extra="forbid")

    count_assertions: Counts = None
    containment_assertions: Relations = None
    prompt: Prompt = None
    embedded: Embedded = False
    strict: Strict = False
    ledger: Ledger = None
    scene_type: SceneType | None = None
    light_source_count: Lights = None
    verifiers: Verifiers = None
    timeout_s: Timeout = DEFAULT_TIMEOUT_S

    def to_request(self, image: object) -> Request:
        """`image` is read only for its embedded prompt. A `ValueError` names a wrong argument."""
        claims = Claims.from_arguments(
            self.count_assertions, self.containment_assertions, self.scene_type, self.light_source_count
        )
        return make_request(
            claims,
            prompt=self.prompt,
            embedded_in=image if self.embedded else None,
            ledger=self.ledger,
            strict=self.strict,
            verifiers=self.verifiers,
            timeout_s=self.timeout_s,
        )


def decode_base64(argument: str, text: str) -> bytes:
    """Plain, or as a data URL."""
    try:
        return base64.b64decode(text.rpartition(",")[2])  # A data URL's header ends in a comma.
    except ValueError as error:
        raise ValueError(f"{argument}: {error}") from None


def prompt_fields(request: Request) -> dict[str, list[str]]:
    """How the prompt was read, to go beside a result. Empty if there was none."""
    keys = ("understood", "advisory", "not_checked") if request.prompted else ()
    return {key: list(getattr(request, key)) for key in keys}
