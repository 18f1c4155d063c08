"""Opening the file that a user names."""

import hashlib
import io
import os
import stat
from pathlib import Path
from typing import BinaryIO, cast

from ..domain.errors import MediaError


def open_file(path: str | os.PathLike[str], reason: str) -> BinaryIO:
    """Open an ordinary file for reading, or raise a `MediaError` with `reason`."""
    name = os.fspath(path)
    try:
        # Checked before opening: a pipe would block, and a device may never end.
        if stat.S_ISREG(Path(name).stat().st_mode):
            return Path(name).open("rb")
        problem = "is not an ordinary file. Name one file, not a folder, pipe or device"
    except FileNotFoundError:
        advice = "Addresses are not fetched: download it first" if "://" in name else "Check the path"
        problem = f"does not exist. {advice}"
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", error)
        problem = f"cannot be opened ({cause}). Check the path and its permissions"
    raise MediaError(reason, f"{name[:300]!r} {problem}.")


def sha256_of(file: BinaryIO) -> str:
    """Of the whole file. A decoder that is reading it finds it where it left it."""
    position = file.tell()
    file.seek(0)
    digest = hashlib.file_digest(cast(io.BufferedIOBase, file), "sha256")
    file.seek(position)
    return digest.hexdigest()
