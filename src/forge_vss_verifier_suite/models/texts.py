"""Embeddings of texts. One never changes, so each is kept on disk and its network rarely loads."""

from __future__ import annotations

import hashlib
import uuid
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, cast

import numpy as np
import safetensors
from numpy.typing import NDArray

from .clip import Embeddings, unit
from .networks import Network, Networks

_TEXTS_AT_ONCE = 16


@dataclass(frozen=True)
class TextTower:
    """A network from token embeddings to one vector for each token."""

    network: Network
    prefix: str
    """Of its tensors' names."""
    width: int
    tokenize: Callable[[Networks, list[str]], tuple[NDArray[np.int64], NDArray[np.int64]]]
    """Texts to their padded token ids, and for each the place of the token that stands for it."""

    def embed(self, networks: Networks, texts: Sequence[str]) -> Embeddings:
        folder = networks.store.cache / "texts" / networks.variant(self.network)
        texts = [" ".join(text.lower().split()) for text in texts]
        paths = {text: folder / hashlib.sha256(ascii(text).encode()).hexdigest()[:32] for text in texts}
        known = {text: kept for text, path in paths.items() if (kept := self._read(path)) is not None}
        missing = [text for text in paths if text not in known]
        for start in range(0, len(missing), _TEXTS_AT_ONCE):
            batch = missing[start : start + _TEXTS_AT_ONCE]
            for text, vector in zip(batch, self._run(networks, batch), strict=True):
                known[text] = vector
                with suppress(OSError):
                    folder.mkdir(parents=True, exist_ok=True)
                    vector.tofile(partial := folder / uuid.uuid4().hex)
                    partial.replace(paths[text])
        return np.array([known[text] for text in texts], np.float32).reshape(-1, self.width)

    def _read(self, path: Path) -> Embeddings | None:
        with suppress(OSError):
            vector = np.fromfile(path, np.float32)
            if len(vector) == self.width and abs(vector @ vector - 1) < 1e-4:
                return vector
        return None

    def _run(self, networks: Networks, texts: list[str]) -> Embeddings:
        networks.load(self.network)
        ids, places = self.tokenize(networks, texts)
        # The token table is up to half of the file, and a text needs a few of its rows.
        file = cast(Any, safetensors.safe_open(networks.store.path(self.network.checkpoint), "numpy"))
        table = file.get_slice(f"{self.prefix}.embeddings.token_embedding.weight")
        rows = {token: table[token : token + 1][0] for token in np.unique(ids).tolist()}
        tokens = np.array([[rows[token] for token in text] for text in ids.tolist()])
        tokens += file.get_tensor(f"{self.prefix}.embeddings.position_embedding.weight")[: ids.shape[1]]
        (vectors,) = networks.run(self.network, tokens)
        return unit(vectors[np.arange(len(texts)), places])
