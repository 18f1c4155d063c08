"""Opening a video file with FFmpeg, which may read that file and nothing else."""

import io
import struct
from typing import Any, BinaryIO, cast

import av
from av.container import InputContainer

from ..domain.errors import MediaError

VIDEO_FORMATS = "mov,matroska,avi,mpegts,mpeg,flv,ogg,asf,mxf,ivf,nut,yuv4mpegpipe,h264,hevc"
"""Self-contained formats. Playlists and image sequences would make FFmpeg open whatever they name."""
AUDIO_FORMATS = "mp3,wav,flac,aac,aiff,caf"
"""Recognised only so that the error can say what the file is."""

_ANY_METADATA: dict[str, Any] = (
    {} if int(av.__version__.split(".")[0]) >= 19 else {"metadata_errors": "replace"}
)
"""Tags need not be valid text. PyAV 19 allows that by itself, and no longer has the option."""
_PLAYLIST_MARKS = (b"#EXTM3U", b"ffconcat", b"<MPD", b"[playlist]", b"file '")
_TS_PACKET = 188
_EBML_HEADER = b"\x1a\x45\xdf\xa3"
_SEGMENT = b"\x18\x53\x80\x67"
_MP4_BOXES = (b"ftyp", b"moov", b"mdat", b"moof", b"free", b"wide")


def unreadable(message: str) -> MediaError:
    return MediaError("video_unreadable", message)


def is_common_container(start: bytes) -> bool:
    """By its first bytes: MP4, MOV, WebM, MKV or AVI."""
    return start[4:8] in _MP4_BOXES or start[:4] == _EBML_HEADER or start[8:12] == b"AVI "


def open_container(file: BinaryIO) -> InputContainer:
    length = file.seek(0, io.SEEK_END)
    if _declared_length(file, length) > length:
        raise unreadable("The video is cut off: it is shorter than its header says. Render or copy it again.")
    file.seek(0)
    allowed = {"format_whitelist": f"{VIDEO_FORMATS},{AUDIO_FORMATS}", "protocol_whitelist": "none"}
    try:
        return cast(InputContainer, av.open(file, "r", container_options=allowed, **_ANY_METADATA))
    except (av.FFmpegError, OSError):
        file.seek(0)
        start = file.read(512)
    if any(mark in start for mark in _PLAYLIST_MARKS):
        raise unreadable("This is a playlist, and what it points at is not opened. Name a video file itself.")
    if start[4:8] in _MP4_BOXES:
        raise unreadable("The video is cut off or unfinished: it has no index. Render or copy it again.")
    raise unreadable(
        "This is not a video that can be read. Save it as MP4, MOV, WebM, MKV, AVI, GIF or WebP."
    )


def _declared_length(file: BinaryIO, length: int) -> int:
    """How long the file says it is, or 0. FFmpeg plays what is left of a cut-off file without complaint."""
    file.seek(0)
    start = file.read(512)
    if start[4:8] in _MP4_BOXES:
        return _end_of_boxes(file, length)
    if start[::_TS_PACKET] == b"GGG":
        return length + -length % _TS_PACKET
    if start[:4] == b"RIFF" and start[8:12] == b"AVI ":
        size = int.from_bytes(start[4:8], "little")
        return 0 if size == 0xFFFFFFFF else 8 + size
    return _end_of_elements(file, length) if start[:4] == _EBML_HEADER else 0


def _end_of_elements(file: BinaryIO, length: int) -> int:
    """Of WebM and Matroska. A live recording leaves sizes open, and then the elements within have theirs."""
    end = 0
    while end < length:
        file.seek(end)
        head = file.read(12).ljust(12, b"\x80")
        # An id and a size, each as wide as its leading zeros say. A size of all ones is open.
        id_width = 9 - head[0].bit_length()
        width = 9 - head[id_width].bit_length()
        if id_width > 4 or width > 8:
            break
        all_ones = (1 << 7 * width) - 1
        size = int.from_bytes(head[id_width : id_width + width]) & all_ones
        end += id_width + width + (0 if size == all_ones else size)
        if head[:4] == _SEGMENT and size != all_ones:
            break
    return end


def _end_of_boxes(file: BinaryIO, length: int) -> int:
    end = 0
    while end + 16 <= length:
        file.seek(end)
        size, kind, long_size = struct.unpack(">I4sQ", file.read(16))
        size = long_size if size == 1 else size
        # Some cameras append data that is no box.
        if size < 8 or (end + size > length and kind not in _MP4_BOXES):
            break
        end += size
    return end
