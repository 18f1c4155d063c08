"""Recorded replies: a directory with one JSON envelope for each request."""

from __future__ import annotations

import contextlib
import json
import os
import uuid
from pathlib import Path

from pydantic import TypeAdapter

from ..domain.errors import SourceError
from ..settings import Settings
from .errors import CassetteMiss
from .hosted_models import HostedModel
from .request import Envelope, Request

_ENVELOPE = TypeAdapter(Envelope)
HOW_TO_RECORD = "Record it with --record, Cassettes(directory, record=True) or pytest --vss-record."


class Cassettes:
    """Replays recordings and sends nothing. With `record`, what is missing is asked for and stored."""

    def __init__(self, directory: str | os.PathLike[str], record: bool = False) -> None:
        self.directory = Path(directory).expanduser().absolute()
        self.record = record
        if self.directory.is_file():
            raise ValueError(f"cassettes: {self.directory} is a file; name a directory")

    @classmethod
    def from_environment(cls) -> Cassettes | None:
        settings = Settings.from_environment()
        return cls(settings.cassettes, settings.record == "1") if settings.cassettes else None

    def __repr__(self) -> str:
        return f"Cassettes({str(self.directory)!r}, record={self.record})"

    def find(self, request: Request, hosted: HostedModel) -> Envelope | None:
        """The recording of this request, or of the same pixels as another PNG encoder wrote them."""
        if (envelope := self.load(request.key(hosted))) or not (pixels_key := request.pixels_key(hosted)):
            return envelope
        for path in sorted(self.directory.glob("*.json")):
            with contextlib.suppress(OSError):
                if pixels_key.encode() in path.read_bytes():
                    return self.load(path.stem)
        return None

    def load(self, key: str) -> Envelope | None:
        path = self._path(key)
        try:
            return _ENVELOPE.validate_python(json.loads(path.read_bytes()))
        except FileNotFoundError:
            return None
        except (OSError, ValueError):
            if self.record:
                return None
            raise CassetteMiss(f"{path} is damaged, or not a cassette of format 1. {HOW_TO_RECORD}") from None

    def save(self, envelope: Envelope) -> None:
        """Another process sees the whole file or none of it."""
        draft = self.directory / f".{uuid.uuid4().hex}.tmp"
        try:
            self.directory.mkdir(parents=True, exist_ok=True)
            draft.write_text(json.dumps(envelope, indent=2) + "\n", encoding="ascii")
            draft.replace(self._path(envelope["key"]))
        except OSError as error:
            with contextlib.suppress(OSError):
                draft.unlink()
            raise SourceError("cassette_unwritten", f"The reply could not be recorded: {error}") from None

    def _path(self, key: str) -> Path:
        return self.directory / f"{key}.json"
