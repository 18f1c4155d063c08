"""A folder or a manifest as jobs."""

import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from ..domain.errors import MediaError
from ..media.embedded import embedded_prompt
from .folder import list_folder
from .jobs import BatchError, Job, Listing, Shared
from .manifest import list_manifest

# Enough for about a thousand files, and no delay worth noticing where they are slow to read.
SEARCH_FOR_PROMPTS_S = 1.0


def list_source(source: Path, shared: Shared) -> Listing:
    listing = list_folder(source, shared) if source.is_dir() else list_manifest(source, shared)
    if not listing.jobs:
        raise BatchError("batch_empty", " ".join([f"There are no pictures in {source}.", *listing.notes]))
    if not shared.embedded and (job := _first_with_unused_prompt(listing.jobs)):
        listing.notes.append(
            f"Pictures such as {job.name} carry an embedded prompt, which is checked only with --embedded."
        )
    return listing


def _first_with_unused_prompt(jobs: Iterable[Job]) -> Job | None:
    deadline = time.monotonic() + SEARCH_FOR_PROMPTS_S
    for job in jobs:
        with suppress(MediaError):
            if job.path is not None and job.prompt is None and embedded_prompt(job.path):
                return job
        if time.monotonic() > deadline:
            break
    return None
