"""Compiled models on disk. One that is missing or damaged is made again, in memory if need be."""

from __future__ import annotations

import logging
import mmap
import os
import zlib
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path

from .weights import WeightStore

logger = logging.getLogger(__name__)


def cached_blob(
    store: WeightStore, name: str, recipe: str, make: Callable[[], memoryview], *, again: bool = False
) -> mmap.mmap | memoryview:
    """What `make` returns. The folder `name` keeps that of the latest `recipe`."""
    folder = store.cache / "compiled" / name
    if not again and (blob := _find(store, folder, recipe)):
        return blob
    import filelock

    with ExitStack() as held:
        with suppress(OSError):
            folder.mkdir(parents=True, exist_ok=True)
            held.enter_context(filelock.FileLock(folder / "lock"))
        if not again and (blob := _find(store, folder, recipe)):  # Another process held the lock to make it.
            return blob
        made = make()
        try:
            _save(made, folder, recipe)
        except OSError as error:
            logger.warning(
                "Compiled models cannot be kept (%s), so each start is slow. Name a folder in VSS_CACHE.",
                error,
            )
            return made
        return _find(store, folder, recipe) or made


def _name(recipe: str, blob: mmap.mmap | memoryview) -> str:
    return f"{recipe}.{zlib.crc32(blob):08x}.blob"


def _mapped(path: Path) -> mmap.mmap:
    with path.open("rb") as file:
        return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY)


def _find(store: WeightStore, folder: Path, recipe: str) -> mmap.mmap | None:
    with suppress(OSError, ValueError):  # An empty file cannot be mapped.
        for path in folder.glob(f"{recipe}.*.blob"):
            if store.is_whole(path, path.name, lambda file: _name(recipe, _mapped(file))):
                return _mapped(path)
    return None


def _save(blob: memoryview, folder: Path, recipe: str) -> None:
    """Replace what is cached. The name carries a checksum, and appears only once the file is whole."""
    for stale in folder.glob("*.blob"):
        stale.unlink()
    partial = folder / "partial"
    try:
        with partial.open("wb") as file:
            file.write(blob)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(folder / _name(recipe, blob))
    finally:
        partial.unlink(missing_ok=True)
