"""The picture as it is stored, at its full size and with its metadata, and the file that is made from it."""

from __future__ import annotations

import io
import os
import struct
import uuid
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from PIL import ExifTags, Image, ImageCms, ImageOps, PngImagePlugin

from ..domain.errors import MediaError, ReportableError
from ..media.arrays import array_raster, as_array
from ..media.display import Raster, orientation_of
from ..media.files import open_file
from ..media.image import ImageSource
from ..media.picture import MAX_SIDE, Picture, Pixels
from ..media.stills import open_with_pillow, without_compressed_text
from .rasters import Field, Mask, membrane

FORMATS = {".png": "PNG", ".jpg": "JPEG", ".jpeg": "JPEG", ".webp": "WEBP"}
MAX_PIXELS = 8192 * 8192
"""A repair holds a few copies of the picture at its full size."""
NOTE_KEY = "vss_repair"
_XMP_KEY, _EXIF_KEY = "XML:com.adobe.xmp", "Raw profile type exif"
_PNG = b"\x89PNG\r\n\x1a\n"
_OPTIONS: dict[str, dict[str, Any]] = {
    "PNG": {},
    "JPEG": {"quality": 97, "subsampling": 0},
    "WEBP": {"lossless": True, "exact": True, "quality": 20},  # Without loss, quality is the effort.
}


def format_of(out: str | os.PathLike[str] | None, source: ImageSource) -> str:
    if out is None:
        return "PNG"
    path = Path(out)
    if path.suffix.lower() not in FORMATS or path.is_dir():
        raise ValueError("out: name a .png, .jpg or .webp file")
    if isinstance(source, str | os.PathLike) and same_file(path, Path(source)):
        raise ValueError("out: that is the original, which a repair never changes; name another file")
    return FORMATS[path.suffix.lower()]


def same_file(one: Path, other: Path) -> bool:
    return one.samefile(other) if one.exists() and other.exists() else one.resolve() == other.resolve()


def deliver(file: bytes | None, out: Path) -> None:
    """Afterwards `out` is the whole of `file`, or absent: an older one must not pass for this result."""
    partial = out.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        if file is None:
            out.unlink(missing_ok=True)
            return
        out.parent.mkdir(parents=True, exist_ok=True)
        partial.write_bytes(file)
        partial.replace(out)
    except OSError as error:
        with suppress(OSError):
            partial.unlink()
        raise ReportableError("out_unwritten", f"Cannot write {out}: {error.strerror}.") from error


@dataclass(frozen=True)
class Canvas:
    image: Image.Image
    """Upright RGB or RGBA, in the file's own colour profile, with its metadata in `info`."""
    texts: tuple[tuple[bytes, bytes], ...]
    """The kind and body of a PNG's text chunks, where generators keep their settings. Never unpacked."""
    stored: tuple[str | None, bytes] | None
    """The format and bytes of a file, until it is edited."""

    @classmethod
    def of(cls, source: ImageSource, picture: Picture) -> Canvas:
        if picture.size.width * picture.size.height > MAX_PIXELS:
            message = (
                f"A repair takes at most {MAX_PIXELS // 10**6} megapixels. Scale the picture down first."
            )
            raise MediaError("image_too_large", message)
        image, data = _decoded(source)
        texts = _text_chunks(image, data)
        upright = ImageOps.exif_transpose(image) if orientation_of(image) > 1 else image
        info = dict(upright.info)
        if _EXIF_KEY in info:
            info.setdefault("exif", upright.getexif().tobytes())
        if image.mode not in ("RGB", "RGBA", "P"):
            info.pop("icc_profile", None)
        if image.has_transparency_data and not image.mode.startswith("I"):
            plain = upright.convert("RGBA")
        elif image.mode in ("RGB", "P"):
            plain = upright.convert("RGB")
        else:
            plain = Image.fromarray(Raster.from_pillow(image).shown(MAX_SIDE))
        plain.info = {key: value for key, value in info.items() if key != "transparency"}
        return cls(plain, texts, None if data is None else (image.format, data))

    def pasted(self, pixels: Pixels, weight: Field, backdrop: Mask | None) -> Canvas:
        """With sRGB `pixels` blended in by `weight`. Both may be smaller than the picture.

        Where a thing was erased, the picture becomes as transparent as the `backdrop` around it is.
        """
        patch = Image.fromarray(pixels)
        if profile := self.image.info.get("icc_profile"):
            with suppress(OSError, ImageCms.PyCMSError):  # A damaged profile was not applied either.
                patch = (
                    ImageCms.profileToProfile(patch, ImageCms.createProfile("sRGB"), io.BytesIO(profile))
                    or patch
                )
        if self.image.mode == "RGBA":
            alpha = np.asarray(self.image.getchannel("A").resize(patch.size), np.float32)[..., None]
            alpha = np.full_like(alpha, 255) if backdrop is None else membrane(alpha, backdrop)
            patch.putalpha(Image.fromarray(alpha[..., 0].round().astype(np.uint8)))
        mask = Image.fromarray((255 * weight).round().astype(np.uint8))
        image = self.image.copy()
        image.paste(patch.resize(image.size), mask=mask.resize(image.size, Image.Resampling.NEAREST))
        return replace(self, image=image, stored=None)

    def encoded(self, format: str, note: str = "") -> bytes:
        """The file, with `note` added to its metadata. A `ValueError` says what `format` would lose."""
        if self.stored and self.stored[0] == format:
            return self.stored[1]
        image, info = self.image, self.image.info
        opaque = image.mode == "RGB" or image.getchannel("A").getextrema()[0] == 255
        if format != "PNG" and (self.texts or (format == "JPEG" and not opaque)):
            lost = "the text in the original's metadata" if self.texts else "the picture's transparency"
            raise ValueError(f"out: a {format} file would lose {lost}; name a .png file")
        options = {key: info[key] for key in ("icc_profile", "dpi", "xmp", "comment") if info.get(key)}
        exif = Image.Exif()
        with suppress(SyntaxError, ValueError, struct.error):  # What no viewer can read is left behind.
            exif.load(info.get("exif", b""))
        if format == "PNG":
            options["pnginfo"] = self._chunks(note)
        elif note:
            exif[ExifTags.Base.ImageHistory] = _joined(exif.get(ExifTags.Base.ImageHistory), note)
        if exif:
            options["exif"] = exif.tobytes()  # Without its thumbnail, which shows the picture as it was.
        file = io.BytesIO()
        (image.convert("RGB") if format == "JPEG" else image).save(
            file, format, **options, **_OPTIONS[format]
        )
        return file.getvalue()

    def _chunks(self, note: str) -> PngImagePlugin.PngInfo:
        info, chunks = self.image.info, PngImagePlugin.PngInfo()
        for kind, body in self.texts:
            chunks.add(kind, body)
        comment = None if self.texts else info.get("comment")
        for key, text in (("Comment", comment), (NOTE_KEY, _joined(info.get(NOTE_KEY), note))):
            if text:
                chunks.add_text(key, text)
        if xmp := info.get("xmp"):
            chunks.add_itxt(_XMP_KEY, xmp)
        for kind, key in ((b"gAMA", "gamma"), (b"cHRM", "chromaticity")):
            if key in info:
                chunks.add(kind, np.rint(np.multiply(info[key], 100_000)).astype(">u4").tobytes())
        if "srgb" in info:
            chunks.add(b"sRGB", bytes([info["srgb"]]))
        return chunks


def _text_chunks(image: Image.Image, file: bytes | None) -> tuple[tuple[bytes, bytes], ...]:
    """Without those that are written anew, since they hold the orientation or our note."""
    found = PngImagePlugin.PngInfo()
    if file and file.startswith(_PNG):
        at = len(_PNG)
        while at + 12 <= len(file):
            length, kind = struct.unpack_from(">I4s", file, at)
            if kind in (b"tEXt", b"zTXt", b"iTXt"):
                found.add(kind, file[at + 8 : at + 8 + length])
            at += 12 + length
    else:
        for key, text in getattr(image, "text", {}).items():
            found.add_text(key, text)
    rewritten = tuple(f"{key}\0".encode() for key in (_XMP_KEY, _EXIF_KEY, NOTE_KEY))
    return tuple((kind, body) for kind, body, _ in found.chunks if not body.startswith(rewritten))


def opened(file: bytes) -> Image.Image:
    """A file that is known to be a picture. Text that is too long for Pillow is left out."""
    if file.startswith(_PNG):
        with suppress(ValueError):
            (png := PngImagePlugin.PngImageFile(io.BytesIO(file))).load()
            return png
        return PngImagePlugin.PngImageFile(without_compressed_text(io.BytesIO(file)))
    if image := open_with_pillow(io.BytesIO(file)):
        return image
    import pillow_heif

    heif: Image.Image = pillow_heif.open_heif(io.BytesIO(file)).to_pillow()
    return heif


def _joined(earlier: object, note: str) -> str:
    return "\n".join(str(part) for part in (earlier, note) if part)


def _decoded(source: ImageSource) -> tuple[Image.Image, bytes | None]:
    """`source` has been read once already, so it is a picture."""
    if isinstance(source, Image.Image):
        return source, None
    if isinstance(source, Picture):
        return Image.fromarray(source.pixels).resize(source.size), None
    if isinstance(source, str | os.PathLike):
        with open_file(source, "image_unreadable") as file:
            data = file.read()
    elif isinstance(source, bytes | bytearray | memoryview | io.BytesIO):
        data = source.getvalue() if isinstance(source, io.BytesIO) else bytes(source)
    else:
        raster = array_raster(as_array(source))
        return raster.rows(0, raster.size.height), None
    return opened(data), data
