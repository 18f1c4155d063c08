"""Opening a video file with FFmpeg, which may read that file and nothing else."""

import io
import struct
from typing import Any, BinaryIO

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
_MP4_BOXES = (b"ftyp", b"moov", b"mdat", b"moof", b"free", b"wide")


def unreadable(message: str) -> MediaError:
    return MediaError("video_unreadable", message)


def open_container(file: BinaryIO) -> InputContainer:
    length = file.seek(0, io.SEEK_END)
    if _declared_length(file, length) > length:
        raise unreadable("The video is cut off: it is shorter than its header says. Render or copy it again.")
    file.seek(0)
    allowed = {"format_whitelist": f"{VIDEO_FORMATS},{AUDIO_FORMATS}", "protocol_whitelist": "none"}
    try:
        return av.open(file, "r", container_options=allowed, **_ANY_METADATA)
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
    if start[:4] == b"\x1a\x45\xdf\xa3" and (segment := start.partition(b"\x18\x53\x80\x67")[2]):
        # An EBML number: leading zeros give its width, and all ones mean "unknown", as in a live recording.
        width = 9 - segment[0].bit_length()
        unknown = (1 << 7 * width) - 1
        size = int.from_bytes(segment[:width]) & unknown
        return 0 if size == unknown else len(start) - len(segment) + width + size
    return 0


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
