"""The `VSS_` variables of the environment, as one value."""

from __future__ import annotations

import os
from dataclasses import dataclass, field, fields


@dataclass(frozen=True)
class Settings:
    """Each field is the variable of its name, such as `VSS_HOME`, or None where that is unset or blank."""

    api_key: str | None = field(default=None, repr=False)
    base_url: str | None = None
    backend: str | None = None
    cache: str | None = None
    cassettes: str | None = None
    device: str | None = None
    home: str | None = None
    models: str | None = None
    record: str | None = None
    threads: str | None = None
    token: str | None = field(default=None, repr=False)
    weights: str | None = None

    @classmethod
    def from_environment(cls) -> Settings:
        return cls(
            *(os.environ.get(f"VSS_{entry.name.upper()}", "").strip() or None for entry in fields(cls))
        )
