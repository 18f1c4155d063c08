"""Rewards from `vss serve`, for a trainer whose environment cannot hold the vss package.

Copy this one file. It needs Python 3.10 and Pillow, and sends JSON.
"""

from __future__ import annotations

import base64
import http.client
import io
import json
import os
import random
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing
from functools import partial
from typing import Any
from urllib.parse import urlsplit

from PIL import Image

DEFAULT_URL = "http://127.0.0.1:8765"
GENEVAL_TAGS = ("single_object", "two_object", "counting", "colors", "position", "color_attr")
OTHER_TAG = -10.0
"""Flow-GRPO leaves this value out of a tag's mean."""
# Both are well within the server's default limits, and keep one caller from holding every worker for long.
PICTURES_PER_REQUEST = 8
BYTES_PER_REQUEST = 16_000_000
FLOAT_SLACK = 0.01
"""Half-precision arithmetic leaves values a little outside 0-1."""

Rewards = tuple[list[float], Mapping[str, Any]]
Reward = Callable[[Any, Any, Any], Rewards]
Groups = dict[str, list[float]]
GenevalRewards = tuple[list[float], list[float], list[float], Groups, Groups]


class RewardError(RuntimeError):
    """The server gave no scores. Training on made-up ones would be worse than stopping."""


class Client:
    """Safe to share between threads.

    url, token: by default `VSS_URL` and `VSS_TOKEN`.
    patience_s: how long a request may take, with its retries while the server is busy or restarting.
    """

    def __init__(self, url: str | None = None, token: str | None = None, patience_s: float = 900) -> None:
        self.url = (url or os.environ.get("VSS_URL", "").strip() or DEFAULT_URL).rstrip("/")
        self._address = urlsplit(self.url)
        if self._address.scheme not in ("http", "https") or not self._address.hostname:
            raise ValueError(f"url: {self.url!r} is not an address such as {DEFAULT_URL}")
        self._headers = {"Content-Type": "application/json"}
        if token := (token or os.environ.get("VSS_TOKEN", "")).strip():
            self._headers["Authorization"] = f"Bearer {token}"
        self._patience_s = patience_s

    def check(self, **options: Any) -> Client:
        """Raise now if the address, token or options are wrong, and not after the first round of sampling."""
        self._post({**options, "images_base64": []}, reconnect=False)
        return self

    def reward(
        self,
        images: Any,
        prompts: Sequence[str] | None,
        metadata: Sequence[Any] | None = None,
        **options: Any,
    ) -> Rewards:
        """Return `(scores, extras)`, as the package's `reward` does.

        `images` is a batch of NCHW floats from 0 to 1 or of NHWC uint8, or a list of PIL images or of files'
        bytes. `options` are further arguments of `POST /v1/reward`, such as `verifiers`.
        """
        columns = {
            name: _one_each(name, values, len(images))
            for name, values in (("prompts", prompts), ("metadata", metadata))
        }
        answers: dict[str, list[Any]] = {"scores": [], "verdicts": [], "strict": [], "receipts": []}
        for encoded in _chunks(images):
            start = len(answers["scores"])
            asked = {name: values[start : start + len(encoded)] for name, values in columns.items()}
            answer = self._post({**options, **asked, "images_base64": encoded})
            for name, values in answers.items():
                values.extend(answer[name])
        return answers.pop("scores"), answers

    def _post(self, arguments: dict[str, Any], reconnect: bool = True) -> Any:
        body = json.dumps(arguments, default=_listed).encode()
        deadline = time.monotonic() + self._patience_s
        while True:
            try:
                status, retry_after, reply = self._exchange(body, max(deadline - time.monotonic(), 0.1))
            except (OSError, http.client.HTTPException) as error:
                problem = f"gave no answer ({error}). Is `vss serve` running?"
                retry_after, again = "", reconnect
            else:
                if status == 200:
                    return json.loads(reply)
                problem, again = f"answered {status}: {_message(reply)}", status in (502, 503, 504)
            # The random part keeps a pool of threads from coming back all at once.
            pause_s = (int(retry_after) if retry_after.isdigit() else 1) * random.uniform(1, 1.5)
            if not again or time.monotonic() + pause_s > deadline:
                raise RewardError(f"{self.url} {problem}")
            time.sleep(pause_s)

    def _exchange(self, body: bytes, timeout_s: float) -> tuple[int, str, bytes]:
        # Not urllib, which would hand the pictures and the token to a cluster's `http_proxy`.
        connect = (
            http.client.HTTPSConnection if self._address.scheme == "https" else http.client.HTTPConnection
        )
        with closing(connect(self._address.netloc, timeout=timeout_s)) as connection:
            connection.request("POST", f"{self._address.path}/v1/reward", body, self._headers)
            response = connection.getresponse()
            return response.status, response.getheader("Retry-After", ""), response.read()


def vss_score(
    device: Any = None, *, url: str | None = None, token: str | None = None, **options: Any
) -> Reward:
    """A Flow-GRPO factory, for any name in its table but `geneval`. `options` are as for `Client.reward`."""
    return partial(Client(url, token).check(**options).reward, **options)


def vss_geneval_score(device: Any = None, **options: Any) -> Callable[..., GenevalRewards]:
    """A Flow-GRPO factory, for the name `geneval`. `options` are those of `vss_score`."""
    return geneval_form(vss_score(**options))


def geneval_form(reward: Reward) -> Callable[..., GenevalRewards]:
    """`reward` with the fourth argument and the five results that Flow-GRPO expects for GenEval."""

    def score(images: Any, prompts: Any, metadata: Any, only_strict: bool = True) -> GenevalRewards:
        scores, extras = reward(images, prompts, metadata)
        strict = list(extras["strict"])
        accurate = [0.0] * len(strict) if only_strict else list(strict)
        entries = _one_each("metadata", metadata, len(scores))
        tags = [
            (json.loads(entry) if isinstance(entry, str) else entry or {}).get("tag") for entry in entries
        ]
        return scores, accurate, strict, _by_tag(accurate, tags), _by_tag(strict, tags)

    return score


def _by_tag(values: list[float], tags: list[Any]) -> Groups:
    """Every process must return the same keys, since the trainer gathers each of them."""
    return {
        group: [value if tag == group else OTHER_TAG for value, tag in zip(values, tags, strict=True)]
        for group in GENEVAL_TAGS
    }


def _one_each(argument: str, values: Any, count: int) -> list[Any]:
    if values is None or len(values) == 0:
        return [None] * count
    if isinstance(values, str | Mapping) or len(values) != count:
        raise ValueError(f"{argument}: expected a list with one entry for each of the {count} pictures")
    return list(values)


def _chunks(images: Any) -> Iterator[list[str]]:
    chunk: list[str] = []
    for image in images:
        encoded = base64.b64encode(_as_file(image)).decode()
        if chunk and (
            len(chunk) == PICTURES_PER_REQUEST or sum(map(len, [*chunk, encoded])) > BYTES_PER_REQUEST
        ):
            yield chunk
            chunk = []
        chunk.append(encoded)
    if chunk:
        yield chunk


def _as_file(image: Any) -> bytes:
    """Lossless, so that a score is the one that the package would give in the trainer's own process."""
    if isinstance(image, bytes):
        return image
    if not isinstance(image, Image.Image):
        if (pixels := _as_uint8(image)) is None:
            return b""  # The server scores this as it does any picture that cannot be read.
        image = Image.fromarray(pixels)
    file = io.BytesIO()
    image.save(file, "PNG", compress_level=1)
    return file.getvalue()


def _as_uint8(array: Any) -> Any:
    """Height x width x channels from one array or tensor, or None if it holds NaN or infinities."""
    if hasattr(array, "detach"):
        tensor = array.detach().cpu()
        array = (tensor.float() if tensor.is_floating_point() else tensor).numpy()
    if getattr(array, "ndim", 0) != 3 or (array.dtype.kind != "f" and array.dtype.name != "uint8"):
        raise ValueError("images: expected a batch of float or uint8 pictures, PIL images, or files' bytes")
    if array.shape[2] not in (1, 3, 4):
        array = array.transpose(1, 2, 0)
    if array.dtype.kind == "f":
        low, high = float(array.min()), float(array.max())
        if not high - low < float("inf"):
            return None
        if low < -FLOAT_SLACK or high > 1 + FLOAT_SLACK:
            raise ValueError(
                f"images: floats must be from 0 to 1, and these are from {low:.3g} to {high:.3g}"
            )
        array = (array.astype("float32") * 255).round().clip(0, 255).astype("uint8")
    return array[..., 0] if array.shape[2] == 1 else array


def _listed(value: Any) -> Any:
    """Datasets hand over NumPy numbers and arrays."""
    if not hasattr(value, "tolist"):
        raise ValueError(f"metadata: a {type(value).__name__} cannot be sent as JSON")
    return value.tolist()


def _message(reply: bytes) -> str:
    try:
        return str(json.loads(reply)["message"])
    except (ValueError, TypeError, KeyError):
        return reply[:200].decode(errors="replace")
