"""What a provider's error means for the next attempt."""

import contextlib
import json
import re
import time
from collections.abc import Collection, Mapping
from email.utils import parsedate_to_datetime

from .errors import CallFailed, Fault
from .hosted_models import HostedModel
from .options import rejected_option

_DEAD_MODEL = re.compile(
    r"""model_?not_?found | (invalid|unknown|unsupported|no\ such|not\ a\ valid)[\ _]model
    | model\b.{0,100}(not\ exist|not\ found|retired|deprecated|decommissioned)""",
    re.IGNORECASE | re.VERBOSE,
)
_RETRY_DELAY = re.compile(r'"retryDelay":\s*"([\d.]+)s"')
"""Gemini sends no Retry-After header. The wait is among the error's details."""


def refused(
    hosted: HostedModel, status: int, body: str, headers: Mapping[str, str], sent: Collection[str] = ()
) -> CallFailed:
    """`sent` holds the names of the request's options."""
    delay = _RETRY_DELAY.search(body)
    wait_s = _retry_after_s(headers.get("retry-after") or (delay[1] if delay else None))
    # DashScope uses OpenAI's code for a lack of credit when a rate limit on tokens is reached.
    out_of_credit = ("insufficient_quota" in body and hosted.provider != "dashscope") or (
        wait_s is None and (status == 402 or (status == 429 and hosted.provider == "anthropic"))
    )
    option = rejected_option(body, sent) if status in (400, 422) else None
    fault: Fault = "final"
    if status in (402, 408, 409, 429) or status >= 500:
        fault = "final" if out_of_credit else "transient"
    elif status in (404, 410) or (status in (200, 400, 403) and not option and _DEAD_MODEL.search(body)):
        fault = "dead_model"
    remedy = f" (check {hosted.service.key_variable})" if status == 401 else ""
    return CallFailed(f"HTTP {status}{remedy}: {_explanation(body)}", fault, wait_s, option)


def _explanation(body: str) -> str:
    with contextlib.suppress(ValueError, LookupError, TypeError, RecursionError):
        parsed = json.loads(body)
        # Gemini wraps its error in a list.
        return str((parsed[0] if isinstance(parsed, list) else parsed)["error"]["message"])
    return body


def _retry_after_s(header: str | None) -> float | None:
    """The header holds seconds or a date."""
    if header is None:
        return None
    if re.fullmatch(r"\d+(\.\d+)?", header):
        return float(header)
    try:
        return max(parsedate_to_datetime(header).timestamp() - time.time(), 0.0)
    except ValueError:
        return None
