"""GenEval's folders in, and its rows and summary out (github.com/djghosh13/geneval)."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from typing import Any, TypedDict

from ..domain.labels import Label
from ..report.summary import faults, findings, models, parts, sha256_of
from .folder import PICTURE_SUFFIXES
from .geneval_claims import geneval_claims
from .jobs import BatchError, Job, Listing, Shared, some
from .rows import Row
from .run import troubles

NOT_COMPARABLE = (
    "Not comparable with published GenEval scores, which come from another detector (Mask2Former)."
)
NO_TAG = "unknown"
# With more pictures than this left undecided by a model that failed, a score would measure the outage.
MAX_TROUBLED_SHARE = 0.01


class TagScore(TypedDict):
    images: int
    correct: int
    hold: int
    fail: int
    error: int
    score: float


class Summary(TypedDict):
    tags: dict[str, TagScore]
    all_images: TagScore
    overall_score: float
    """The unweighted mean of the tags' scores."""
    note: str


def list_geneval(folder: Path, shared: Shared) -> Listing:
    """A job for each `<digits>/samples/<digits>.png`, with the claims of `<digits>/metadata.jsonl`."""
    jobs, empty = [], []
    for case in sorted(path for path in folder.iterdir() if path.name.isdigit() and path.is_dir()):
        samples = [path for path in sorted(case.glob("samples/*")) if _is_sample(path)]
        described = _described(case / "metadata.jsonl", shared)
        jobs += [replace(described, path=path, name=path.relative_to(folder).as_posix()) for path in samples]
        if not samples:
            empty.append(case.name)
    if not jobs:
        raise BatchError("batch_empty", f"{folder} has no pictures laid out as 00000/samples/0000.png.")
    return Listing(
        jobs, [f"Prompts with no samples, so left out of the score: {some(empty)}."] if empty else []
    )


def _is_sample(path: Path) -> bool:
    return bool(re.fullmatch(r"\d+", path.stem)) and path.suffix.lower() in PICTURE_SUFFIXES


def _described(path: Path, shared: Shared) -> Job:
    job = Job(None, "", shared.request, metadata="{}")
    try:
        metadata = json.loads(path.read_bytes())
        if not isinstance(metadata, dict):
            raise ValueError("expected one JSON object")
        job = replace(job, metadata=json.dumps(metadata))
        return shared.asked(job, claims=geneval_claims(metadata))
    except (OSError, ValueError, RecursionError) as error:
        return job.refused("metadata_invalid", f"{path}: {error}")


def geneval_row(job: Job, row: Row) -> dict[str, Any]:
    """Stops at broken weights, since other scripts would score whatever rows are written."""
    if broken := sorted(troubles(row) & {"weights_missing", "weights_damaged"}):
        raise BatchError(broken[0], " ".join(["There is no score.", *findings(row)]))
    metadata = json.loads(job.metadata or "{}")
    clauses = [] if job.request.error else [*metadata.get("exclude", ()), *metadata.get("include", ())]
    spelling = {Label.from_text(clause["class"]).noun: clause["class"] for clause in clauses}
    details = defaultdict(list)
    for part in parts(row):
        for thing in part["observations"].get("objects", ()):
            name = spelling.get(Label.from_text(thing["label"]).noun, thing["label"])
            details[name].append([*thing["xyxy"], thing["score"]])
    return {
        "filename": str(job.path),
        "tag": str(metadata.get("tag", NO_TAG)),
        "prompt": metadata.get("prompt", ""),
        "correct": row["verdict"] == "PASS",
        "reason": "" if row["verdict"] == "PASS" else "\n".join(findings(row)),
        "metadata": job.metadata,
        "details": json.dumps(details),
        "verdict": row["verdict"],
        "score": row.get("score"),
        "faults": list(dict.fromkeys(kind for kind, _, _ in faults(row))),
        "note": NOT_COMPARABLE,
        "models": models(row),
        "fingerprint": row.get("fingerprint"),
        "format_version": row["format_version"],
        "image_sha256": sha256_of(row),
        "audit_receipt_id": row["audit_receipt_id"],
        "batch": row["batch"],
    }


def summarise(rows: Iterable[Mapping[str, Any]]) -> Summary:
    """Of at least one row. Only PASS is correct: HOLD and ERROR lower the score, and are counted apart."""
    verdicts: dict[str, Counter[str]] = defaultdict(Counter)
    troubled = []
    for row in rows:
        verdicts[row["tag"]][row["verdict"]] += 1
        if row["batch"]["key"] is None and row["verdict"] in ("HOLD", "ERROR"):
            troubled.append(row["reason"])
    everything = sum(verdicts.values(), Counter[str]())
    if len(troubled) > MAX_TROUBLED_SHARE * everything.total():
        raise BatchError(
            "model_failed",
            f"There is no score, as a model failed on {len(troubled):,} of {everything.total():,} pictures. "
            f"The same command tries those again. {troubled[0].splitlines()[0]}",
        )
    tags = {tag: _score(counts) for tag, counts in verdicts.items()}
    # Pictures whose metadata could not be read belong to no task, and must not weigh as one.
    tasks = [score for tag, score in tags.items() if tag != NO_TAG] or list(tags.values())
    return {
        "tags": tags,
        "all_images": _score(everything),
        "overall_score": fmean(task["score"] for task in tasks),
        "note": NOT_COMPARABLE,
    }


def _score(counts: Counter[str]) -> TagScore:
    return {
        "images": counts.total(),
        "correct": counts["PASS"],
        "hold": counts["HOLD"],
        "fail": counts["FAIL"],
        "error": counts["ERROR"],
        "score": counts["PASS"] / counts.total(),
    }
