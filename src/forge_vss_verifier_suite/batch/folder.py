"""The pictures in a folder, with the captions that lie beside them."""

import os
from collections.abc import Iterator
from pathlib import Path

from PIL import Image

from ..domain.assertions import Claims
from .jobs import Job, Listing, some
from .sorting import placed_in

PICTURE_SUFFIXES = frozenset(
    {
        *(".png", ".jpg", ".jpeg", ".jpe", ".jfif", ".webp", ".avif"),
        *(".heic", ".heif", ".tif", ".tiff", ".gif", ".bmp", ".jxl"),
    }
)
CAPTION_SUFFIXES = (".txt", ".caption", ".TXT")
# Files that commonly lie beside pictures, and that nobody expects to be verified.
COMPANION_SUFFIXES = frozenset({".txt", ".caption", ".json", ".jsonl", ".csv", ".html", ".md", ".db", ".ini"})
MAX_CAPTION_BYTES = 100_000


def list_folder(folder: Path, claims: Claims, *, captions: bool = True) -> Listing:
    """Every picture at any depth, in order of name. Hidden files and our own sorted copies are left out."""
    jobs, others = [], []
    for path, error in _walk(folder, set(), set()):
        job = Job(path, path.relative_to(folder).as_posix(), claims)
        if error is not None:
            jobs.append(job.refused("folder_unreadable", f"Cannot list {path}: {error.strerror}."))
        elif path.suffix.lower() in COMPANION_SUFFIXES:
            continue
        elif path.suffix.lower() not in PICTURE_SUFFIXES and not _opens(path):
            others.append(job.name)
        elif captions and (caption := _caption_of(path)):
            jobs.append(_with_caption(job, caption))
        else:
            jobs.append(job)
    return Listing(jobs, [f"Not pictures, so left out: {some(others)}."] if others else [])


def _walk(folder: Path, visited: set[Path], copies: set[Path]) -> Iterator[tuple[Path, OSError | None]]:
    if folder.resolve() in visited:
        return
    visited.add(folder.resolve())
    try:
        entries = sorted(folder.iterdir())
        copies.update(placed_in(folder))
    except OSError as error:
        yield folder, error
        return
    for path in entries:
        if path.name.startswith(".") or path in copies:
            continue
        if os.path.isdir(path):  # noqa: PTH112 - Path.is_dir raises where permission is denied
            yield from _walk(path, visited, copies)
        else:
            yield path, None


def _opens(path: Path) -> bool:
    try:
        if path.is_file():
            with Image.open(path):
                return True
    except Image.DecompressionBombError:
        return True
    except (OSError, ValueError):
        pass
    return False


def _caption_of(picture: Path) -> Path | None:
    names = (stem + suffix for stem in (picture.name, picture.stem) for suffix in CAPTION_SUFFIXES)
    return next(filter(os.path.isfile, map(picture.with_name, names)), None)


def _with_caption(job: Job, caption: Path) -> Job:
    try:
        with caption.open(encoding="utf-8-sig") as file:
            return job.with_prompt(file.read(MAX_CAPTION_BYTES))
    except UnicodeDecodeError:
        return job.refused("caption_invalid", f"{caption} is not UTF-8 text. Save it as UTF-8.")
    except (OSError, ValueError) as error:
        return job.refused("caption_invalid", f"{caption}: {error}")
