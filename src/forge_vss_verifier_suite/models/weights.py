"""Published weights: found on disk or downloaded, and checked against a pinned hash."""

from __future__ import annotations

import hashlib
import logging
import math
import os
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import platformdirs

from ..domain.errors import SourceError
from ..process import unless_exiting
from ..settings import Settings

logger = logging.getLogger(__name__)

_RETRY_AFTER_S = 60
"""So that a batch with no network does not wait for it at every picture."""


@dataclass(frozen=True, eq=False)
class Checkpoint:
    repo: str
    revision: str
    sha256: Mapping[str, str]
    """Of each file that is needed, the weights first."""
    megabytes: int
    purpose: str

    @property
    def name(self) -> str:
        return self.repo.partition("/")[2]

    def is_called(self, name: str) -> bool:
        return self.name.lower().startswith(
            name.lower().removeprefix(self.repo.lower().partition("/")[0] + "/")
        )

    @property
    def remedy(self) -> str:
        return f"`vss models --download {self.name}`"


DETR = Checkpoint(
    "facebook/detr-resnet-50",
    "1d5f47bd3bdd2c4bbfa585418ffe6da5028b4c0b",
    {"model.safetensors": "830f5e2eeaada8c8c8281779dcc8ab12833972eb8514ed0a35be6c1d4420ad81"},
    167,
    "counts and boxes",
)
DINOV2 = Checkpoint(
    "facebook/dinov2-small",
    "ed25f3a31f01632728cabb09d1542f84ab7b0056",
    {"model.safetensors": "ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1"},
    88,
    "shadows and which way is up",
)
OWLVIT = Checkpoint(
    "google/owlvit-base-patch32",
    "cbc355fb364588351c5d51c7f74465e8e7ec6f72",
    {
        "model.safetensors": "4dbe0399f0b7d7c8dddf1535a98769cc30743bebc877aea681998c8d984ce52b",
        "vocab.json": "e089ad92ba36837a0d31433e555c8f45fe601ab5c221d4f607ded32d9f7a4349",
        "merges.txt": "9fd691f7c8039210e0fced15865466c65820d09b63988b0174bfe25de299051a",
    },
    615,
    "boxes for any label",
)
SIGLIP = Checkpoint(
    "google/siglip2-base-patch16-224",
    "75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2",
    {
        "model.safetensors": "612923381c76ec5a9bed335d1c48827e3f2e506ac31b044b63b2031fadee6a0b",
        "tokenizer.model": "61a7b147390c64585d6c3543dd6fc636906c9af3865a5548f27f31aee1d4c8e2",
    },
    1505,
    "presence, kinds, colours and style",
)
SAM = Checkpoint(
    "facebook/sam2.1-hiera-tiny",
    "de431c4043854a71d8101e17995dfe596bf101a5",
    {"model.safetensors": "48c14467e5cf9e51870511feb72c89688e82dd74523142c0538b663e193ac2a7"},
    156,
    "masks for repairs",
)
CHECKPOINTS = (DETR, DINOV2, OWLVIT, SIGLIP, SAM)


@dataclass(frozen=True)
class WeightStore:
    """Weights in the Hugging Face cache, or in `folder`, which has a subfolder for each model."""

    folder: Path | None
    cache: Path
    """For what is made from them."""

    _whole: set[str] = field(default_factory=set, compare=False)
    _failures: dict[str, tuple[float, str]] = field(default_factory=dict, compare=False)

    @classmethod
    def configured(cls, folder: str | os.PathLike[str] | None = None) -> WeightStore:
        settings = Settings.from_environment()
        folder, cache = folder or settings.weights, settings.cache or platformdirs.user_cache_path("vss")
        return cls(Path(folder).expanduser() if folder else None, Path(cache).expanduser())

    def expected_path(self, checkpoint: Checkpoint, file: str) -> Path:
        if self.folder is not None:
            return self.folder / checkpoint.name / file
        # The cache's documented layout. Asking the hub client instead would import its HTTP stack.
        from huggingface_hub.constants import HF_HUB_CACHE

        repo = f"models--{checkpoint.repo.replace('/', '--')}"
        return Path(HF_HUB_CACHE, repo, "snapshots", checkpoint.revision, file)

    def path(self, checkpoint: Checkpoint, file: str = "model.safetensors") -> Path:
        """The checked file. It is downloaded if need be, unless the caller named a folder."""
        if self.folder is None and not self.expected_path(checkpoint, file).is_file():
            self.download(checkpoint, file)
        return self.checked(checkpoint, file)

    def download(self, checkpoint: Checkpoint, file: str, *, again: bool = False) -> None:
        """With the hub client's progress bar, where standard error is a terminal."""
        from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url

        failed_at, cause = self._failures.get(checkpoint.repo, (-math.inf, ""))
        if time.time() - failed_at > _RETRY_AFTER_S:
            repo, revision = checkpoint.repo, checkpoint.revision
            folder = None if self.folder is None else self.folder / checkpoint.name
            try:
                # This asks once. With no network, the download itself would keep trying.
                size = get_hf_file_metadata(hf_hub_url(repo, file, revision=revision), timeout=5).size or 0
                logger.warning(
                    "Downloading %s of %s (%d MB), for %s.",
                    file,
                    repo,
                    math.ceil(size / 1e6),
                    checkpoint.purpose,
                )
                # Or Ctrl-C would wait for the rest of the file.
                unless_exiting(
                    lambda: hf_hub_download(
                        repo, file, revision=revision, local_dir=folder, force_download=again
                    )
                )
                return
            except Exception as error:
                cause = (
                    error.strerror if isinstance(error, OSError) and error.strerror else type(error).__name__
                )
                self._failures[repo] = time.time(), cause
        raise SourceError(
            "weights_missing",
            f"{checkpoint.repo} ({checkpoint.megabytes} MB, for {checkpoint.purpose}) is not on disk "
            f"and could not be downloaded ({cause}). When online, run {checkpoint.remedy}; "
            "or name a folder in VSS_WEIGHTS.",
        )

    def checked(self, checkpoint: Checkpoint, file: str) -> Path:
        """The file, once its hash is known to be right."""
        path = self.expected_path(checkpoint, file)
        try:
            whole = self.is_whole(path, checkpoint.sha256[file], sha256_of)
        except OSError as error:
            state = (
                "is missing" if isinstance(error, FileNotFoundError) else f"cannot be read ({error.strerror})"
            )
            raise SourceError("weights_missing", f"{path} {state}. Run {checkpoint.remedy}.") from error
        if not whole:
            raise SourceError(
                "weights_damaged",
                f"{path} is damaged or is not {checkpoint.repo}. Run {checkpoint.remedy} to replace it.",
            )
        return path

    def is_whole(self, path: Path, expected: str, digest: Callable[[Path], str]) -> bool:
        """Whether the file has this digest. It is read again only when it has changed."""
        stat = path.stat()
        state = (expected, stat.st_ino, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns)
        stamp = self.cache / "checked" / hashlib.sha256(repr(state).encode()).hexdigest()
        if stamp.name not in self._whole and not os.path.exists(stamp):  # noqa: PTH110 (this one never raises)
            if digest(path) != expected:
                return False
            with suppress(OSError):
                stamp.parent.mkdir(parents=True, exist_ok=True)
                stamp.touch()
        self._whole.add(stamp.name)
        return True


def sha256_of(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
