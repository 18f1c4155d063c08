"""A manifest's rows as jobs."""

import json
import os
import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..domain.assertions import Claims
from ..vss_ledger_adapter import LedgerError, read_ledger
from .jobs import Job, Listing, some
from .records import Record, read_records


def list_manifest(manifest: Path, claims: Claims) -> Listing:
    """A row's own claims add to `claims`, and take precedence. Paths are relative to the manifest."""
    jobs, ignored = [], dict[str, None]()
    for record in read_records(manifest):
        ignored.update(dict.fromkeys(record.ignored))
        jobs.append(_job(record, manifest, claims))
    return Listing(jobs, [f"Columns that assert nothing, so left out: {some(ignored)}."] if ignored else [])


def _job(record: Record, manifest: Path, shared: Claims) -> Job:
    fields, where = record.fields, f"{manifest.name}, line {record.line}"
    image = fields.get("image")
    job = Job(None, where, line=record.line)
    try:
        if isinstance(image, str):
            job = replace(job, path=_path(image, manifest), name=image)
        if record.problem or job.path is None:
            raise ValueError(record.problem or "it names no image")
        job = replace(job, claims=_stated(fields, shared))
        if "ledger" in fields:
            job = _with_ledger(job, fields["ledger"], manifest)
        return job.with_prompt(fields["prompt"]) if "prompt" in fields else job
    except LedgerError as error:
        job = replace(job, ledger_fields={"error_code": error.reason, "validation_message": error.message})
        return job.refused(error.reason, f"{where}: {error}")
    except (ValueError, OSError, RecursionError) as error:
        return job.refused("row_invalid", f"{where}: {error}")


def _path(text: str, manifest: Path) -> Path:
    if b"\0" in os.fsencode(text):
        raise ValueError("a path cannot hold a NUL character")
    path = manifest.parent / os.path.expanduser(text)  # noqa: PTH111 - leaves an unknown ~name alone
    return path if os.path.lexists(path) else Path(str(path).replace("\\", "/"))


def _with_ledger(job: Job, value: Any, manifest: Path) -> Job:
    if isinstance(value, str):
        value = json.loads(value if value.startswith("{") else _path(value, manifest).read_bytes())
    order = read_ledger(value)
    added = {"scene_id": order.scene_id, "unrouted_assertions": order.unrouted}
    return replace(job, claims=order.claims + job.claims, ledger_fields=added)


def _stated(fields: dict[str, Any], shared: Claims) -> Claims:
    scene, lights = fields.get("scene"), fields.get("lights", shared.light_source_count)
    if whole := re.fullmatch(r"(\d{1,9})([.,]0*)?", str(lights)):
        lights = int(whole[1])
    counts, relations = (_assertions(fields.get(column, [])) for column in ("counts", "relations"))
    own = Claims.from_text(counts, relations, None if scene is None else str(scene).lower(), lights)
    return shared + own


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
