"""Every answer that is not a 200. Each has the verdict ERROR, so that none can be read as a pass."""

from __future__ import annotations

import logging
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, cast

from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.types import ASGIApp, Receive, Scope, Send
from typing_extensions import TypedDict

from ..domain.errors import ReportableError
from ..judge.errors import CassetteMiss
from ..report.text import printable

logger = logging.getLogger(__name__)

MAX_MESSAGE_LENGTH = 2000
"""A message may quote the request."""

_STATUS = {
    "token_required": 401,
    "foreign_host": 403,
    "foreign_origin": 403,
    "not_found": 404,
    "method_not_allowed": 405,
    "request_timeout": 408,
    "body_too_large": 413,
    "image_too_large": 413,
    "video_too_large": 413,
    "unsupported_media_type": 415,
    "wrong_argument": 422,
    "image_unreadable": 422,
    "prompt_unreadable": 422,
    "video_unreadable": 422,
    "video_is_still": 422,
    "busy": 503,
}


class Problem(TypedDict):
    """Where the verifiers were reached, the rest of their result is here too, with its receipt."""

    verdict: Literal["ERROR"]
    reason: str
    message: str


def status_of(reason: str) -> int:
    """A reason that is not the caller's doing is the server's: missing weights, a full disk."""
    return 422 if reason.startswith("E_") else _STATUS.get(reason, 500)  # A ledger's error codes start so.


def problem(reason: str, message: str, headers: Mapping[str, str] | None = None) -> JSONResponse:
    body = Problem(verdict="ERROR", reason=reason, message=printable(message[:MAX_MESSAGE_LENGTH]))
    return JSONResponse(body, status_of(reason), headers)


@dataclass
class FailuresAnswered:
    """ASGI middleware. No route starts its answer before its work is done."""

    app: ASGIApp

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            await self.app(scope, receive, send)
            return
        except ClientDisconnect:
            answer = problem("request_timeout", "The caller left before its turn.")
        except ValueError as error:
            answer = problem("wrong_argument", str(error))
        except ReportableError as error:
            answer = problem(error.reason, error.message)
        except CassetteMiss as error:
            answer = problem("cassette_miss", str(error))
        except Exception:
            logger.exception("a request crashed")
            answer = problem("server_crashed", "The server could not do this. Its log has the cause.")
        await answer(scope, receive, send)


async def answer_refusal(request: Request, error: Exception) -> JSONResponse:
    """Of the router, or of the parser of uploads."""
    refusal = cast(HTTPException, error)
    reason = {404: "not_found", 405: "method_not_allowed"}.get(refusal.status_code)
    if reason is None:
        return problem("wrong_argument", f"body: {refusal.detail}")
    return problem(
        reason, f"There is no {request.method} {request.url.path}. See /openapi.json.", refusal.headers
    )


def documented(*statuses: int) -> dict[int | str, dict[str, Any]]:
    """OpenAPI's entries for these, and for what any route may answer."""
    reasons = {
        status: [reason for reason, its in _STATUS.items() if its == status]
        for status in sorted({401, 403, 500, *statuses})
    }
    return {
        status: {"model": Problem, "description": ", ".join(names) or "The server could not do the work."}
        for status, names in reasons.items()
    }
