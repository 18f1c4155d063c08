"""A file's text tags by lower-case name, whatever its format. No pixel is decoded."""

import html
import io
import re
import struct
from collections.abc import Callable, Mapping
from typing import Any, BinaryIO

from PIL import ExifTags, Image

from ...domain.errors import MediaError
from ..stills import open_with_pillow
from .limits import check_length, inflated

Tags = dict[str, str]

NAMES = frozenset(
    {
        "parameters",
        "prompt",
        "invokeai_metadata",
        "sd-metadata",
        "dream",
        "comment",
        "description",
        "software",
    }
)
"""The tags that can hold a prompt or name its writer. ComfyUI's `workflow`, often megabytes, is not one."""

_PNG = b"\x89PNG\r\n\x1a\n"
_PNG_TEXT = (b"tEXt", b"zTXt", b"iTXt", b"comf")  # The last is ComfyUI's, in animations.
_PNG_RGBA = b"\x06"
_PNG_XMP = "xml:com.adobe.xmp"
_LONGEST_KEYWORD = 80
_XMP_FIELDS = {"exif:UserComment": "usercomment", "dc:description": "description"}
_EXIF_FIELDS = {
    ExifTags.Base.UserComment: "usercomment",
    ExifTags.Base.ImageDescription: "description",
    ExifTags.Base.Software: "software",
}


def file_tags(file: BinaryIO) -> tuple[Tags, Callable[[], Image.Image | None] | None]:
    """The tags and, for a picture with an alpha channel in which more could hide, a way to open it."""
    start = file.read(64)
    if start.startswith(_PNG):
        return _named(_png_info(file)), (lambda: open_with_pillow(file)) if start[
            25:26
        ] == _PNG_RGBA else None
    if image := open_with_pillow(file):
        return pillow_tags(image), lambda: image
    import pillow_heif

    if start[8:12] in (b"heic", b"heix", b"mif1"):
        file.seek(0)
        return _named(pillow_heif.open_heif(file).info), None
    from ..containers import open_container

    try:
        with open_container(file) as container:
            return _named(container.metadata), None
    except MediaError as error:
        raise MediaError("image_unreadable", "This is no picture or clip that can be read.") from error


def pillow_tags(image: Image.Image) -> Tags:
    # A PNG's text may follow its pixels, and Pillow then has it in `text` only.
    return _named(image.info | getattr(image, "text", {}))


def _png_info(file: BinaryIO) -> dict[str, bytes]:
    """Pillow would decode the pixels to reach later chunks, and refuses text of over 1 MiB."""
    info: dict[str, bytes] = {}
    position = len(_PNG)
    while len(head := _read_at(file, position, 8 + _LONGEST_KEYWORD)) >= 8:
        length, kind = struct.unpack_from(">I4s", head)
        if kind == b"IEND" or not kind.isalpha():
            break
        name = "exif" if kind == b"eXIf" else head[8:].partition(b"\0")[0].decode("latin-1").lower()
        wanted = kind == b"eXIf" or (kind in _PNG_TEXT and (name in NAMES or name == _PNG_XMP))
        if wanted and name not in info:
            check_length(length)
            if len(data := _read_at(file, position + 8, length)) < length:
                raise OSError("the file is cut off")
            info[name] = data if kind == b"eXIf" else _chunk_text(kind, data.partition(b"\0")[2])
        position += 12 + length
    return info


def _read_at(file: BinaryIO, position: int, length: int) -> bytes:
    file.seek(position, io.SEEK_SET)
    return file.read(length)


def _chunk_text(kind: bytes, body: bytes) -> bytes:
    if kind == b"zTXt":
        return inflated(body[1:])
    if kind == b"iTXt":
        text = body[2:].split(b"\0", 2)[-1]
        return inflated(text) if body[:1] == b"\x01" else text
    return body


def _named(info: Mapping[Any, Any]) -> Tags:
    found = {str(name).lower(): value for name, value in info.items() if isinstance(value, str | bytes)}
    tags = _xmp_tags(_text(found.get("xmp") or found.get(_PNG_XMP) or ""))
    if isinstance(exif := found.get("exif"), bytes):
        tags |= _exif_tags(exif)
    return tags | {name: _text(value) for name, value in found.items() if name in NAMES}


def _exif_tags(data: bytes) -> Tags:
    exif = Image.Exif()
    try:
        exif.load(data)
        fields = dict(exif) | exif.get_ifd(ExifTags.IFD.Exif)
    except (SyntaxError, struct.error):  # Viewers show a picture whose EXIF is damaged.
        return {}
    texts = {tag: _exif_text(value) for tag, value in fields.items() if isinstance(value, str | bytes)}
    tags = {name: texts[tag] for tag, name in _EXIF_FIELDS.items() if tag in texts}
    # ComfyUI's savers take whichever field is next, and begin it with the tag's name.
    graph = next((text[7:] for text in texts.values() if re.match(r"(?i)prompt: ?\{", text)), None)
    return tags | {"prompt": graph} if graph else tags


def _exif_text(value: str | bytes) -> str:
    if isinstance(value, bytes):
        label, body = value[:8], value[8:]
        if label == b"UNICODE\0":
            # A1111 writes big-endian and SwarmUI little-endian. Either has ASCII settings to tell by.
            order = "be" if body[::2].count(0) >= body[1::2].count(0) else "le"
            return body.decode(f"utf-16-{order}", "replace").strip("\0\ufeff")
        if label in (b"ASCII\0\0\0", bytes(8)):
            value = body
    return _text(value).strip("\0")


def _xmp_tags(xmp: str) -> Tags:
    tags = {}
    for field, name in _XMP_FIELDS.items():
        element = xmp.partition(f"<{field}>")[2].partition(f"</{field}>")[0]
        if (
            text := re.sub(r"<[^<>]*>", "", element).strip()
            or xmp.partition(f'{field}="')[2].partition('"')[0]
        ):
            tags[name] = html.unescape(text)
    return tags


def _text(value: str | bytes) -> str:
    """PNG and EXIF prescribe Latin-1, which Pillow assumes, but most generators write UTF-8 there."""
    try:
        return (value.encode("latin-1") if isinstance(value, str) else value).decode()
    except UnicodeError:
        return value if isinstance(value, str) else value.decode("latin-1")
