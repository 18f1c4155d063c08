"""What a provider's error means for the next attempt."""

import contextlib
import json
import re
import time
from collections.abc import Mapping
from email.utils import parsedate_to_datetime

from .errors import CallFailed, Fault
from .hosted_models import HostedModel

_DEAD_MODEL = re.compile(
    r"""model_?not_?found | (invalid|unknown|unsupported|no\ such|not\ a\ valid)[\ _]model
    | model\b.{0,100}(not\ exist|not\ found|retired|deprecated|decommissioned)""",
    re.IGNORECASE | re.VERBOSE,
)
_OPTION = re.compile(r"response_format|output_config|schema|json.mode|thinking|reasoning|temperature", re.I)


def refused(rung: HostedModel, status: int, body: str, headers: Mapping[str, str]) -> CallFailed:
    wait_s = _retry_after_s(headers.get("retry-after"))
    out_of_credit = "insufficient_quota" in body or (
        wait_s is None and (status == 402 or (status == 429 and rung.provider == "anthropic"))
    )
    fault: Fault = "final"
    if status in (402, 408, 409, 429) or status >= 500:
        fault = "final" if out_of_credit else "transient"
    elif status in (400, 422) and _OPTION.search(body):
        fault = "options_rejected"
    elif status in (404, 410) or (status in (200, 400, 403) and _DEAD_MODEL.search(body)):
        fault = "dead_model"
    remedy = f" (check {rung.service.key_variable})" if status == 401 else ""
    return CallFailed(f"HTTP {status}{remedy}: {_explanation(body)}", fault, wait_s)


def _explanation(body: str) -> str:
    with contextlib.suppress(ValueError, LookupError, TypeError, RecursionError):
        return str(json.loads(body)["error"]["message"])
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
