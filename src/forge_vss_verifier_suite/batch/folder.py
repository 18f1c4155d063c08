"""The pictures and clips in a folder, with the captions that lie beside them."""

import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from unicodedata import normalize

from PIL import Image

from ..media.video import CLIP_SUFFIXES
from .jobs import BatchError, Job, Listing, Shared, decoded, entry_of, some
from .manifest import list_manifest
from .placing import placed_in

PICTURE_SUFFIXES = frozenset(
    {
        *(".png", ".jpg", ".jpeg", ".jpe", ".jfif", ".webp", ".avif"),
        *(".heic", ".heif", ".tif", ".tiff", ".gif", ".bmp", ".jxl"),
    }
)
CAPTION_SUFFIXES = (".txt", ".caption", ".TXT", ".txt.txt")  # The last, where Windows hides suffixes.
# Files that commonly lie beside pictures, and that nobody expects to be verified.
COMPANION_SUFFIXES = frozenset({".txt", ".caption", ".json", ".jsonl", ".csv", ".html", ".md", ".db", ".ini"})
MAX_CAPTION_BYTES = 400_000
# Where Hugging Face's data sets keep their prompts.
MANIFEST_NAMES = ("metadata.csv", "metadata.jsonl")


def list_folder(folder: Path, shared: Shared) -> Listing:
    """Every one at any depth, in order of name. Hidden files and our own sorted copies are left out."""
    jobs, others, passed_over = [], [], []
    manifests: dict[Path, str] = {}
    for path, error in _walk(folder, set(), set()):
        job = Job(path, path.relative_to(folder).as_posix(), shared.request)
        if error is not None:
            jobs.append(job.refused("folder_unreadable", f"Cannot list {path}: {error.strerror}."))
        elif path.suffix.lower() in COMPANION_SUFFIXES:
            if path.name in MANIFEST_NAMES and not path.parent.name.isdigit():  # Not GenEval's.
                manifests[path] = job.name
        elif path.suffix.lower() not in PICTURE_SUFFIXES | CLIP_SUFFIXES and not _opens(path):
            others.append(job.name)
        elif shared.embedded:
            jobs.append(_with_prompt(job, shared, None))
            passed_over += [job.name] * bool(shared.captions and _caption_of(path))
        elif shared.captions and (caption := _caption_of(path)):
            jobs.append(_with_prompt(job, shared, caption))
        else:
            jobs.append(job)
    used = []
    for path in manifests if shared.captions and not shared.embedded else ():
        if (listed := _with_rows(jobs, path, shared)) is not None:
            jobs = listed
            used.append(path)
    notes = {
        "Not pictures or clips, so left out": others,
        "Pictures without a caption are checked against their rows in": [manifests.pop(p) for p in used],
        "To check the prompts of a manifest, name it in place of the folder": list(manifests.values()),
        "Checked against their embedded prompts, and not against their captions": passed_over,
    }
    return Listing(jobs, [f"{note}: {some(names)}." for note, names in notes.items() if names])


def _with_rows(jobs: list[Job], manifest: Path, shared: Shared) -> list[Job] | None:
    """The jobs, with the manifest's rows standing in for missing captions. None if it names no picture."""
    rows: dict[Path, list[Job]] = {}
    with suppress(BatchError):  # Some other program's metadata, which the notes will name.
        for row in list_manifest(manifest, shared).jobs:
            if row.path is not None:
                rows.setdefault(entry_of(row.path), []).append(row)
    if not rows:
        return None
    listed = []
    for job in jobs:
        own = rows.get(entry_of(job.path)) if job.path and job.request is shared.request else None
        listed += [replace(row, name=job.name) for row in own] if own else [job]
    return listed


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
    """A link that leads nowhere counts, as a caption that was meant and cannot be read."""
    stems = (picture.name, picture.stem)
    # A Mac spells accents otherwise than the program that wrote the caption may have.
    spellings = dict.fromkeys([*stems, *(normalize(form, stem) for form in ("NFC", "NFD") for stem in stems)])
    paths = (picture.with_name(stem + suffix) for stem in spellings for suffix in CAPTION_SUFFIXES)
    return next(filter(_is_file_or_broken_link, paths), None)


def _is_file_or_broken_link(path: Path) -> bool:
    return os.path.isfile(path) or (os.path.lexists(path) and not os.path.exists(path))  # noqa: PTH110, PTH113


def _with_prompt(job: Job, shared: Shared, caption: Path | None) -> Job:
    try:
        return shared.asked(job, prompt=_text_of(caption) if caption else None)
    except UnicodeDecodeError:
        return job.refused("caption_invalid", f"{caption} is not UTF-8 text. Save it as UTF-8.")
    except (OSError, ValueError) as error:
        return job.refused("caption_invalid", f"{caption or job.path}: {error}")


def _text_of(caption: Path) -> str:
    if caption.stat().st_size > MAX_CAPTION_BYTES:
        raise ValueError(f"a caption may have at most {MAX_CAPTION_BYTES:,} bytes")
    text = decoded(caption.read_bytes())
    if "\0" in text or text.startswith("{\\rtf"):
        raise ValueError("it is not plain text. Save it as plain text in UTF-8.")
    return "\n".join(text.strip().splitlines())
