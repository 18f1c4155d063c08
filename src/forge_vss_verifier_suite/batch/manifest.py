"""A manifest's rows as jobs."""

import json
import os
import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any
from unicodedata import normalize

from ..domain.assertions import Claims
from .jobs import Job, Listing, Shared, some
from .records import Record, read_records


def list_manifest(manifest: Path, shared: Shared) -> Listing:
    """A row's own claims add to the batch's, and take precedence. Paths are relative to the manifest."""
    jobs, kept, totals = [], dict[str, None](), []
    for record in read_records(manifest):
        job = _job(record, manifest, shared)
        if record.is_total and not (job.path and os.path.lexists(job.path)):
            totals.append(str(record.line))
        else:
            kept.update(dict.fromkeys(record.columns))
            jobs.append(job)
    notes = [f"Columns that assert nothing, and are only kept in the rows: {some(kept)}."] if kept else []
    return Listing(jobs, notes + [f"Left out as totals: line {some(totals)}."] * bool(totals))


def _job(record: Record, manifest: Path, shared: Shared) -> Job:
    fields, where = record.fields, f"{manifest.name}, line {record.line}"
    image = fields.get("image")
    job = Job(None, where, shared.request, line=record.line, columns=record.columns)
    try:
        if isinstance(image, str):
            job = replace(job, path=_path(image, manifest), name=image)
        if record.problem or job.path is None:
            raise ValueError(record.problem or "it names no image")
        ledger = _ledger(fields.get("ledger"), manifest)
        job = shared.asked(job, claims=_stated(fields), prompt=fields.get("prompt"), ledger=ledger)
    except (ValueError, OSError, RecursionError) as error:
        return job.refused("row_invalid", f"{where}: {error}")
    return job.refused(fault.reason, f"{where}: {fault}") if (fault := job.request.error) else job


def _path(text: str, manifest: Path) -> Path:
    if b"\0" in os.fsencode(text):
        raise ValueError("a path cannot hold a NUL character")
    path = manifest.parent / os.path.expanduser(text)  # noqa: PTH111 - leaves an unknown ~name alone
    # The manifest and the files may come from Windows or a Mac, which spell folders and accents otherwise.
    portable = text.replace("\\", "/")
    others = [
        manifest.parent / name for name in (portable, normalize("NFC", portable), normalize("NFD", portable))
    ]
    return next(filter(os.path.lexists, (path, *others)), others[0])


def _ledger(value: Any, manifest: Path) -> object:
    if not isinstance(value, str):
        return value
    ledger = json.loads(value if value.startswith("{") else _path(value, manifest).read_bytes())
    if ledger is None:
        raise ValueError(f"{value} holds no ledger")
    return ledger


def _stated(fields: dict[str, Any]) -> Claims:
    scene, lights = fields.get("scene"), fields.get("lights")
    if whole := re.fullmatch(r"(\d{1,9})([.,]0*)?", str(lights)):
        lights = int(whole[1])
    counts, relations = (_assertions(fields.get(column, [])) for column in ("counts", "relations"))
    return Claims.from_text(counts, relations, None if scene is None else str(scene).lower(), lights)


def _assertions(value: Any) -> list[str]:
    """As `label=value`, from a JSON object or list, or from text such as `a=1; b=2`."""
    if isinstance(value, str) and value.startswith(("{", "[")):
        with suppress(ValueError):  # With Python's quotes or curly ones, it is read as the pairs within.
            value = json.loads(value)
    if isinstance(value, dict):
        listed = {key: item if isinstance(item, list) and item else [item] for key, item in value.items()}
        return [f"{key}={_spelt(item)}" for key, items in listed.items() for item in items]
    if isinstance(value, list):
        return [assertion for item in value for assertion in _assertions(item)]
    items = re.split(r"[;,|\n]", re.sub('[{}"\u201c\u201d]', "", str(value)))
    sides = ([side.strip().strip("'\u2018\u2019") for side in re.split("[=:]", item)] for item in items)
    return list(filter(None, map("=".join, sides)))


def _spelt(value: Any) -> str:
    """Data frames write 2 as 2.0."""
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)
