"""Image files, each by the decoder that needs least memory for it."""

import importlib.util
import io
import struct
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, BinaryIO, cast

from PIL import ExifTags, Image, ImageFile

from ..domain.errors import MediaError
from ..domain.geometry import Size
from .display import Raster
from .picture import WORKING_SIDE, check_size, fit

if TYPE_CHECKING:
    from av import VideoFrame

PLUGINS = {
    "JPEG": "Jpeg",
    "PNG": "Png",
    "WEBP": "WebP",
    "GIF": "Gif",
    "TIFF": "Tiff",
    "BMP": "Bmp",
    "PPM": "Ppm",
}
"""Raster formats only: some of Pillow's other plugins run external programs on the file."""
if importlib.util.find_spec("PIL.AvifImagePlugin"):  # From Pillow 11.2. Before it, libheif reads AVIF.
    PLUGINS["AVIF"] = "Avif"

_ORIENTING_TEXT = (b"XML:com.adobe.xmp", b"Raw profile type exif")

LARGE_PIXELS = 16_000_000
"""Pillow takes 16 bytes a pixel to decode WebP and 9 for AVIF. Above this size FFmpeg does it in 2 to 4."""


@dataclass(frozen=True)
class Still:
    raster: Raster
    size: Size
    """As stored. The decoder may have reduced `raster`."""
    frames: int = 1
    frame_used: int = 0
    animated: bool = False

    @classmethod
    def from_pillow(cls, image: Image.Image) -> "Still":
        raster = Raster.from_pillow(image)
        # A phone's JPEG often carries a second picture, a depth or gain map, which no viewer shows.
        frames = 1 if image.format == "MPO" else getattr(image, "n_frames", 1)
        return cls(raster, raster.size, frames, image.tell())


class _WholeFile:
    """A file whose end is an error.

    Many training scripts set `ImageFile.LOAD_TRUNCATED_IMAGES`, under which Pillow would invent the rest.
    """

    def __init__(self, file: BinaryIO) -> None:
        self._file, self._length = file, file.seek(0, io.SEEK_END)
        file.seek(0)

    def read(self, size: int = -1) -> bytes:
        if size >= 0 and self._file.tell() >= self._length:
            raise OSError("the file is cut off")
        return self._file.read(size)

    def __getattr__(self, name: str) -> object:
        return getattr(self._file, name)


def open_with_pillow(file: BinaryIO) -> ImageFile.ImageFile | None:
    """Read the header, or return None for another format.

    `Image.open` would apply Pillow's own size limit, which is a global that belongs to the host program.
    """
    file.seek(0)
    prefix = file.read(16)
    for name, plugin in PLUGINS.items():
        importlib.import_module(f"PIL.{plugin}ImagePlugin")
        factory, accepts = Image.OPEN[name]
        if accepts and accepts(prefix) is True:
            try:
                return factory(cast(BinaryIO, _WholeFile(file)), "")
            except SyntaxError:
                if name != "AVIF":  # HEIC shares the brand "mif1" with AVIF.
                    raise
    return None


def read_still(file: BinaryIO) -> Still:
    file.seek(0)
    if file.read(4) == b"\x89PNG":
        file = without_compressed_text(file)
    try:
        image = open_with_pillow(file)
    except Image.DecompressionBombError:
        file.seek(8)
        if file.read(4) != b"WEBP":
            raise
        return _read_large_webp(file)  # The format itself allows no more than our limit.
    if image is None:
        return _read_heif(file)
    size = Size(*image.size)
    check_size(size)
    if size.width * size.height > LARGE_PIXELS and not getattr(image, "is_animated", False):
        if image.format == "WEBP":
            return _read_large_webp(file)
        if image.format == "AVIF":
            return _read_large_avif(file, image)
    if image.format in ("JPEG", "MPO"):
        image.draft(None, fit(size, WORKING_SIDE))
        return Still(Raster.from_pillow(image), size)
    if image.format == "TIFF":
        # Left to allocate this itself, the plugin applies Pillow's size limit.
        tags = image.getexif()
        stored = tags[ExifTags.Base.ImageWidth], tags[ExifTags.Base.ImageLength]
        image.im = Image.new(image.mode, stored, None).im
    if image.info.get("default_image"):
        image.seek(1)  # An APNG's first picture may be a stand-in that viewers do not show.
    still = Still.from_pillow(image)
    return replace(still, animated=image.format != "TIFF" and still.frames - still.frame_used > 1)


def without_compressed_text(png: BinaryIO) -> BinaryIO:
    """Pillow refuses a PNG whose text, such as a workflow, unpacks to more than a megabyte."""
    kept, start, at = [], 0, png.seek(8)
    while len(head := png.read(8 + 32)) >= 8:
        length, kind = struct.unpack_from(">I4s", head)
        end = at + 12 + length
        if kind in (b"zTXt", b"iTXt") and not head[8:].startswith(_ORIENTING_TEXT):
            kept.append((start, at - start))
            start = end
        at = png.seek(end)
    if not kept:
        png.seek(0)
        return png
    parts = []
    for offset, length in (*kept, (start, -1)):
        png.seek(offset)
        parts.append(png.read(length))
    return io.BytesIO(b"".join(parts))


def _read_heif(file: BinaryIO) -> Still:
    import pillow_heif

    file.seek(0)
    if not pillow_heif.is_supported(file.read(64)):
        raise MediaError(
            "image_unreadable",
            "This is not a JPEG, PNG, WebP, AVIF, HEIC, TIFF, GIF, BMP or PPM image. "
            "Save it in one of those formats; for a video, use `vss video`.",
        )
    file.seek(0)
    heif = pillow_heif.open_heif(file, remove_stride=False)
    check_size(Size(*heif.size))
    # libheif has applied the rotation, which the EXIF tag only repeats.
    data, stride, size = memoryview(heif.data), heif.stride, Size(*heif.size)

    def rows(top: int, bottom: int) -> Image.Image:
        band = bytes(data[top * stride : bottom * stride])
        return Image.frombytes(heif.mode, (size.width, bottom - top), band, "raw", heif.mode, stride)

    raster = Raster(size, rows, heif.info.get("icc_profile"))
    return Still(raster, size, len(heif), heif.primary_index, animated=heif.mimetype.endswith("sequence"))


def _read_large_webp(file: BinaryIO) -> Still:
    import av

    file.seek(0)
    data = file.read()
    decoder = av.CodecContext.create("webp", "r")
    decoder.thread_count = 1
    [frame] = decoder.decode(av.Packet(data))
    info, start = {}, 12
    while start + 8 <= len(data):
        kind, length = struct.unpack_from("<4sI", data, start)
        if key := {b"ICCP": "icc_profile", b"EXIF": "exif"}.get(kind):
            info[key] = data[start + 8 : start + 8 + length]
        start += 8 + length + length % 2
    return _reduced(frame, info)


def _read_large_avif(file: BinaryIO, header: Image.Image) -> Still:
    import av

    file.seek(0)
    with av.open(file, "r", format="mov") as container:
        decoders = [stream.codec_context for stream in container.streams.video]
        # FFmpeg does not put together a picture of tiles, or one with transparency.
        if [(decoder.width, decoder.height) for decoder in decoders] != [header.size]:
            return Still.from_pillow(header)
        decoders[0].thread_count = 1
        return _reduced(next(container.decode(video=0)), header.info)


def _reduced(frame: "VideoFrame", info: Mapping[Any, Any]) -> Still:
    size = Size(frame.width, frame.height)
    reduced = frame.reformat(*fit(size, WORKING_SIDE), "rgba", interpolation="AREA", threads=1)
    image = Image.fromarray(reduced.to_ndarray())
    image.info.update(info)
    return Still(Raster.from_pillow(image), size)
