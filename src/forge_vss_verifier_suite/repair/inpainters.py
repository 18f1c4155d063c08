"""What paints a masked area: the built-in fill, or the caller's own model, server or function."""

from __future__ import annotations

import base64
import functools
import hashlib
import inspect
import io
import json
import os
import threading
import urllib.error
import urllib.request
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any
from urllib.parse import unquote, urlsplit

import numpy as np
from PIL import Image

from ..domain.errors import SourceError
from ..domain.geometry import Box, Size
from ..judge.providers import PROVIDERS
from ..media.image import load_image
from ..media.picture import Pixels, resize
from .fill import fill
from .rasters import bounds, grow, scale_mask, size_of, window
from .steps import Step

InpainterSource = str | Callable[..., Any] | None
"""A name, a diffusers pipeline, or a function of a picture, a mask and a prompt."""

NAMES = "builtin, diffusers:MODEL, a1111[:URL], forge[:URL] or openai[:MODEL]"
TIMEOUT_S = 300
"""For one call of a server. A large model on a laptop takes minutes."""
_WEBUI_URL, _WEBUI_SIDE = "http://127.0.0.1:7860", 768
_OPENAI_MODEL, _OPENAI_SIDE = "gpt-image-2.6-flare", 1024
_MAX_MESSAGE_LENGTH = 300

Paint = Callable[[Pixels, Step, int], Pixels]
"""The picture, the step and a seed, to a picture of the same size."""
PaintSquare = Callable[[Image.Image, Image.Image, Step, int], Any]
"""The same for a square cut from the picture, with its mask, in which white is repainted."""


@dataclass(frozen=True)
class Inpainter:
    name: str
    """Scars are kept under it, so it holds no secret."""
    _paint: Paint
    only_erases: bool = False

    @classmethod
    def of(cls, source: InpainterSource) -> Inpainter:
        if source is None or source == "builtin":
            return cls("builtin", _builtin, only_erases=True)
        if isinstance(source, str):
            kind, _, detail = source.partition(":")
            if kind in ("a1111", "forge"):
                return _webui(detail or _WEBUI_URL)
            if kind == "openai":
                return _openai(detail or _OPENAI_MODEL)
            if kind == "diffusers" and detail:
                return _diffusers(_load_pipeline(os.path.expanduser(detail)))  # noqa: PTH111 - or a hub name
        elif any(kind.__name__ == "DiffusionPipeline" for kind in type(source).__mro__):
            return _diffusers(source)
        elif callable(source):
            return _function(source)
        raise ValueError(f"inpainter: expected {NAMES}, a diffusers pipeline or a function")

    def paint(self, pixels: Pixels, step: Step, seed: int) -> Pixels:
        try:
            return self._paint(pixels, step, seed)
        except Exception as error:  # The caller's code and servers can raise anything.
            cause = " ".join((str(error) or type(error).__name__).split())[:_MAX_MESSAGE_LENGTH].rstrip(".")
            raise SourceError("inpainter_failed", f"The inpainter {self.name} failed: {cause}.") from error


def _builtin(pixels: Pixels, step: Step, seed: int) -> Pixels:
    cutout = step.cutout
    masks = (scale_mask(mask, size_of(pixels)) for mask in (cutout.hole, grow(cutout.kept, 4), cutout.shaded))
    hole, things, shaded = masks
    return fill(pixels, hole, things, shaded, seed)


def _mask_image(step: Step, size: Size) -> Image.Image:
    return Image.fromarray(scale_mask(step.cutout.hole, size).view(np.uint8) * np.uint8(255))


def _png(image: Image.Image) -> bytes:
    file = io.BytesIO()
    image.save(file, "PNG")
    return file.getvalue()


def _in_square(side: int, paint: PaintSquare) -> Paint:
    """A model paints best at its own size, so it gets a square around the mask and not the whole picture."""

    def paint_part(pixels: Pixels, step: Step, seed: int) -> Pixels:
        size = size_of(pixels)
        box = bounds(scale_mask(step.cutout.hole, size))
        square_side = min(max(2 * box.width, 2 * box.height, side), *size)
        # Only a mask that is longer than the picture's shorter side makes it oblong.
        extent = np.clip((1.2 * box.width, 1.2 * box.height), square_side, size).round()
        corner = np.clip(box.centre - extent / 2, 0, size - extent).round()
        crop = window(Box(*corner, *corner + extent))
        mask = Image.fromarray(np.asarray(_mask_image(step, size))[crop])
        square = Image.fromarray(resize(pixels[crop], Size(side, side)))
        made = paint(square, mask.resize((side, side), Image.Resampling.NEAREST), step, seed)
        painted = pixels.copy()
        painted[crop] = resize(load_image(made).pixels, size_of(pixels[crop]))
        return painted

    return paint_part


def _accepted(function: Callable[..., Any], **options: object) -> dict[str, object]:
    parameters = inspect.signature(function).parameters
    return {name: value for name, value in options.items() if name in parameters}


def _function(function: Callable[..., Any]) -> Inpainter:
    def paint(pixels: Pixels, step: Step, seed: int) -> Pixels:
        size = size_of(pixels)
        options = _accepted(function, negative_prompt=step.negative_prompt, seed=seed)
        made = function(Image.fromarray(pixels), _mask_image(step, size), step.prompt, **options)
        if made is None:
            raise TypeError("it returned None and not a picture")
        return resize(load_image(made).pixels, size)

    name = getattr(function, "name", None)
    if not isinstance(name, str):
        # The code is part of the name, so that a function that was rewritten starts without scars.
        inner = function.func if isinstance(function, functools.partial) else function
        routine = inner if inspect.isroutine(inner) else type(inner).__call__
        code = getattr(routine, "__code__", None)
        recipe = code and (code.co_code, code.co_names, [c for c in code.co_consts if not inspect.iscode(c)])
        name = f"{routine.__qualname__}#{hashlib.sha256(repr(recipe).encode()).hexdigest()[:8]}"
    return Inpainter(name, paint)


def _load_pipeline(model: str) -> Any:
    try:
        import torch
        from diffusers import AutoPipelineForInpainting
    except ImportError:
        raise ValueError("inpainter: install forge-vss-verifier-suite[diffusers] first") from None
    device = "cuda" if torch.cuda.is_available() else "mps" if torch.backends.mps.is_available() else "cpu"
    try:
        dtype = torch.bfloat16 if device == "cuda" else torch.float32
        return AutoPipelineForInpainting.from_pretrained(model, dtype=dtype).to(device)
    except (OSError, ValueError) as error:
        raise ValueError(f"inpainter: diffusers cannot load {model!r} for inpainting: {error}") from None


def _diffusers(pipeline: Any) -> Inpainter:
    import torch

    if not _accepted(pipeline.__call__, mask_image=None):
        raise ValueError("inpainter: that pipeline takes no mask; load it with AutoPipelineForInpainting")
    unet, busy = getattr(pipeline, "unet", None), threading.Lock()
    cells = unet.config.sample_size if unet else pipeline.default_sample_size
    side = cells * pipeline.vae_scale_factor

    def paint(image: Image.Image, mask: Image.Image, step: Step, seed: int) -> Any:
        with busy:  # Its scheduler has state.
            made = pipeline(
                prompt=step.prompt,
                image=image,
                mask_image=mask,
                height=side,
                width=side,
                generator=torch.Generator().manual_seed(seed),
                **_accepted(pipeline.__call__, negative_prompt=step.negative_prompt),
            )
        if any(getattr(made, "nsfw_content_detected", None) or ()):
            raise RuntimeError("its safety checker withheld the picture")
        return made.images[0]

    return Inpainter(f"diffusers:{pipeline.name_or_path or type(pipeline).__name__}", _in_square(side, paint))


def _webui(address: str) -> Inpainter:
    parts = urlsplit(address.rstrip("/"))
    if parts.scheme not in ("http", "https") or not parts.hostname:
        raise ValueError(f"inpainter: give the server's address in full, as in a1111:{_WEBUI_URL}")
    login, _, host = parts.netloc.rpartition("@")
    url = f"{parts.scheme}://{host}{parts.path}"
    # A proxy from the environment would receive pictures that are meant for this machine.
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))

    def paint(image: Image.Image, mask: Image.Image, step: Step, seed: int) -> Any:
        body = {
            "init_images": [base64.b64encode(_png(image)).decode()],
            "mask": base64.b64encode(_png(mask)).decode(),
            "prompt": step.prompt,
            "negative_prompt": step.negative_prompt,
            "seed": seed,
            "width": image.width,
            "height": image.height,
            "denoising_strength": 0.9,
            "inpainting_fill": int(step.action == "recolour"),  # 1 starts from what is there, 0 from a blur.
            "inpaint_full_res": False,
        }
        headers = {"Content-Type": "application/json"}
        request = urllib.request.Request(f"{url}/sdapi/v1/img2img", json.dumps(body).encode(), headers)
        if login:
            request.add_unredirected_header(
                "Authorization", f"Basic {base64.b64encode(unquote(login).encode()).decode()}"
            )
        try:
            with opener.open(request, timeout=TIMEOUT_S) as response:
                images = json.load(response).get("images")
        except urllib.error.HTTPError as error:
            said = "start it with --api" if error.code == 404 else error.read(1000).decode(errors="replace")
            raise RuntimeError(f"HTTP {error.code}: {said}") from None
        except ValueError:  # Not JSON, so some other program has that address.
            images = None
        if not images:
            raise RuntimeError("its reply holds no picture")
        return base64.b64decode(images[0].rpartition(",")[2])

    return Inpainter(f"a1111:{url}", _in_square(_WEBUI_SIDE, paint))


def _openai(model: str) -> Inpainter:
    provider = PROVIDERS["openai"]
    if missing := provider.missing_setup():
        raise ValueError(f"inpainter: to use OpenAI, {missing}")
    import openai

    key, url = provider.key(), provider.base_url
    if not (key.isascii() and key.isprintable()):
        raise ValueError(f"inpainter: {provider.key_variable} holds a character that no key has")

    def paint(image: Image.Image, mask: Image.Image, step: Step, seed: int) -> Any:
        stencil = Image.new("RGBA", mask.size)
        stencil.putalpha(mask.point(lambda value: 255 - value))  # Transparent is repainted.
        without = f", with no {step.negative_prompt}" if step.negative_prompt else ""
        try:
            # A retry could be paid for twice.
            with openai.OpenAI(api_key=key, base_url=url, max_retries=0, timeout=TIMEOUT_S) as client:
                reply = client.images.edit(
                    model=model,
                    prompt=f"In the masked area paint {step.prompt}{without}. Change nothing else.",
                    image=("image.png", _png(image), "image/png"),
                    mask=("mask.png", _png(stencil), "image/png"),
                    size="1024x1024",
                )
        except openai.OpenAIError as error:
            raise RuntimeError(str(error).replace(key, "[key]")) from None
        if not (reply.data and reply.data[0].b64_json):
            raise RuntimeError("its reply holds no picture")
        return base64.b64decode(reply.data[0].b64_json)

    return Inpainter(f"openai:{model}", _in_square(_OPENAI_SIDE, paint))
