"""What a receipt holds, and how its id follows from that."""

import hashlib
import json
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any, Final, NamedTuple, cast

from typing_extensions import TypedDict

from ..domain.errors import ReportableError

FORMAT_VERSION: Final = 1
ID_PREFIX: Final = "vss_verify_"

Json = Mapping[str, Any]


class ReceiptError(ReportableError):
    """Receipts cannot be written or read: `receipt_unwritten`, `receipts_unreadable`."""


class Receipt(TypedDict):
    id: str
    """`vss_verify_` and the SHA-256 of the other fields as canonical JSON."""
    format_version: int
    sequence: int
    """Counted from 1."""
    previous: str | None
    """The id of the receipt before this one."""
    time: str
    call: str
    session: str
    """The same for every call of one `Verifier`."""
    sha256: str | None
    """Of the image or video."""
    models: list[str]
    assertions: dict[str, Any]
    result: dict[str, Any]


class Link(NamedTuple):
    """A receipt as it is stored: `body` is the exact text that `id` is the hash of."""

    sequence: int
    id: str
    body: str

    def receipt(self) -> Receipt:
        try:
            fields = json.loads(self.body)
            version = fields["format_version"]
        except (ValueError, TypeError, KeyError):
            raise ReceiptError(
                "receipts_unreadable", f"Receipt {self.sequence} is damaged. Run `vss receipts verify`."
            ) from None
        if version != FORMAT_VERSION:
            raise ReceiptError(
                "receipts_unreadable",
                f"Receipt {self.sequence} has format {version}. Upgrade vss to read it.",
            )
        return cast(Receipt, {"id": self.id, **fields})


def canonical(value: Json) -> str:
    return json.dumps(value, sort_keys=True, separators=(",", ":"), allow_nan=False)


def id_of(body: str) -> str:
    return ID_PREFIX + hashlib.sha256(body.encode()).hexdigest()


def verifier_results(result: Json) -> list[Json]:
    """The parts of a suite's result. Any other result is its own only part."""
    return list(result["verifier_results"].values()) if "verifier_results" in result else [result]


def new_link(
    sequence: int, previous: str | None, call: str, session: str, assertions: Json, result: Json
) -> Link:
    body = canonical(
        {
            "format_version": FORMAT_VERSION,
            "sequence": sequence,
            "previous": previous,
            "time": datetime.now(UTC).isoformat(timespec="milliseconds"),
            "call": call,
            "session": session,
            "sha256": result.get("image_sha256") or result.get("video_sha256"),
            "models": sorted(
                {model for part in verifier_results(result) for model in part.get("models", ())}
            ),
            "assertions": dict(assertions),
            "result": _without_id(result),
        }
    )
    return Link(sequence, id_of(body), body)


def _without_id(result: Json) -> dict[str, Any]:
    """A hash cannot cover itself."""
    bare = {key: value for key, value in result.items() if key != "audit_receipt_id"}
    if "verifier_results" in bare:
        bare["verifier_results"] = {
            name: _without_id(part) for name, part in bare["verifier_results"].items()
        }
    return bare
