"""A request's body, as an upload or as JSON, to validated arguments."""

from __future__ import annotations

import json
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager
from dataclasses import dataclass
from tempfile import SpooledTemporaryFile
from typing import IO, Any, Generic, TypeVar

from pydantic import BaseModel, ValidationError
from starlette.datastructures import FormData
from starlette.requests import Request

from ..domain.errors import ReportableError
from ..integrations.arguments import decode_base64

JSON, FORM = "application/json", "multipart/form-data"
IN_MEMORY_BYTES = 1 << 20
"""A larger body waits for its turn on disk, so that a full queue costs little memory."""
MAX_PARTS = 32
MAX_ERRORS_SHOWN = 5

A = TypeVar("A", bound=BaseModel)


@dataclass(frozen=True)
class Endpoint(Generic[A]):
    """What one route takes."""

    arguments: type[A]
    file: str | None = None
    """The part that holds the upload. In JSON it is this name with `_base64`."""

    @asynccontextmanager
    async def receive(self, request: Request) -> AsyncIterator[FormData | IO[bytes]]:
        """Only stores the body. Reading it is work for `read`, away from the event loop."""
        if request.query_params:
            raise ValueError(f"{', '.join(request.query_params)}: arguments go in the body, not the address")
        kind = request.headers.get("content-type", "").partition(";")[0].strip().lower()
        if kind == FORM and self.file:
            async with request.form(max_files=MAX_PARTS, max_fields=MAX_PARTS) as form:
                yield form
        elif kind == JSON:
            with SpooledTemporaryFile(IN_MEMORY_BYTES) as spool:
                async for chunk in request.stream():
                    spool.write(chunk)
                spool.seek(0)
                yield spool
        else:
            kinds = f"{JSON} or {FORM}" if self.file else JSON
            raise ReportableError("unsupported_media_type", f"Content-Type: send {kinds}, not {kind!r}.")

    def read(self, body: FormData | IO[bytes]) -> tuple[A, bytes]:
        """The arguments, and the file if the route takes one. A `ValueError` names a wrong argument."""
        fields, file = self._from_form(body) if isinstance(body, FormData) else self._from_json(body)
        try:
            return self.arguments.model_validate(fields, strict=True), file
        except ValidationError as error:
            raise ValueError("; ".join(map(self._worded, error.errors()[:MAX_ERRORS_SHOWN]))) from None

    def openapi(self) -> dict[str, Any]:
        schema = self.arguments.model_json_schema()
        schema["properties"] = {name: _inlined(its, schema) for name, its in schema["properties"].items()}
        schema.pop("$defs", None)

        def with_file(name: str, about: dict[str, str]) -> dict[str, Any]:
            properties = {name: {"type": "string", **about}, **schema["properties"]}
            return {"schema": schema | {"properties": properties, "required": [name]}}

        content = {JSON: {"schema": schema}}
        if self.file:
            content = {
                JSON: with_file(f"{self.file}_base64", {"contentEncoding": "base64"}),
                FORM: with_file(self.file, {"format": "binary"}),
            }
        return {"requestBody": {"required": True, "content": content}}

    def _from_json(self, body: IO[bytes]) -> tuple[dict[str, Any], bytes]:
        fields = _parsed("body", body.read())
        if not isinstance(fields, dict):
            raise ValueError("body: expected a JSON object")
        if self.file is None:
            return fields, b""
        name = f"{self.file}_base64"
        if not isinstance(encoded := fields.pop(name, None), str):
            raise ValueError(f"{name}: send the file's bytes here. No {self.file}_path or address is opened")
        return fields, decode_base64(name, encoded)

    def _from_form(self, form: FormData) -> tuple[dict[str, Any], bytes]:
        parts = _once_each(form.multi_items())
        if (upload := parts.pop(self.file, None)) is None or isinstance(upload, str):
            raise ValueError(f"{self.file}: upload the file under this name. No path or address is opened")
        fields: dict[str, Any] = {}
        for name, part in parts.items():
            try:
                text = part if isinstance(part, str) else part.file.read().decode("utf-8-sig")
            except UnicodeDecodeError:
                raise ValueError(f"{name}: expected UTF-8 text") from None
            # `verifiers=a,b` is how a list of names is typed.
            if name == "verifiers" and not text.lstrip().startswith("["):
                fields[name] = [word.strip() for word in text.split(",")]
            else:
                as_typed = name in ("prompt", "scene_type") or name not in self.arguments.model_fields
                fields[name] = text if as_typed else _parsed(name, text)
        return fields, upload.file.read()

    def _worded(self, error: Any) -> str:
        place = ".".join(map(str, error["loc"]))
        if error["type"] == "extra_forbidden":
            return f"{place}: there is no such argument, only {', '.join(self.arguments.model_fields)}"
        return f"{place}: {error['msg']}"


def _parsed(argument: str, text: str | bytes) -> Any:
    try:
        return json.loads(text, object_pairs_hook=_once_each)
    except (json.JSONDecodeError, UnicodeDecodeError, RecursionError) as error:
        raise ValueError(f"{argument}: this is not JSON ({error})") from None


def _once_each(pairs: Iterable[tuple[str, Any]]) -> dict[Any, Any]:
    """Keeping the last of two would drop an assertion without a word."""
    found: dict[str, Any] = {}
    for name, value in pairs:
        if name in found:
            raise ValueError(f"{name}: it is given twice")
        found[name] = value
    return found


def _inlined(part: Any, schema: dict[str, Any]) -> Any:
    """A reference into `$defs` would lead nowhere from within the OpenAPI document."""
    if isinstance(part, list):
        return [_inlined(item, schema) for item in part]
    if not isinstance(part, dict):
        return part
    if "$ref" in part:
        return _inlined(schema["$defs"][part["$ref"].rpartition("/")[2]], schema)
    return {key: _inlined(value, schema) for key, value in part.items()}
