"""Any ordinary video or animation to frames with true timestamps."""

import io
import os
import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import BinaryIO, cast

import av
import cv2
import numpy as np
from av.container import InputContainer
from av.stream import Disposition
from av.video.reformatter import VideoReformatter
from PIL import Image, ImageSequence

from ..domain.errors import MediaError
from .containers import is_common_container, open_container, unreadable
from .display import Raster
from .files import open_file, sha256_of
from .frame import Frame
from .picture import Pixels
from .stills import open_with_pillow

MAX_FRAME_PIXELS = 8192 * 8192
"""Above 8K video. A damaged header can ask for any amount of memory."""
ANIMATION_FORMATS = ("GIF", "WEBP", "PNG", "AVIF")
_HEIF = re.compile(b"ftyp(hei[cxms]|mif1|avif)")
SEEK_BEYOND_S = 10
"""A seek decodes again from a key frame, and those are often this far apart."""
ROUNDING_S = 0.0006
"""Results give times in milliseconds, and such a time must find its frame again."""

CLIP_SUFFIXES = frozenset(
    (
        ".mp4",
        ".m4v",
        ".mov",
        ".webm",
        ".mkv",
        ".avi",
        ".mpg",
        ".mpeg",
        ".mts",
        ".m2ts",
        ".flv",
        ".ogv",
        ".wmv",
    )
)
"""For finding videos in a folder. Animations have the suffixes of pictures."""

VideoPath = str | os.PathLike[str]
VideoSource = VideoPath | bytes


class Clip(ABC):
    """Times are in seconds from the start, as a player shows them. Reading may raise `MediaError`."""

    stated_duration_s: float | None = None
    sound_end_s = 0.0
    """Known once every frame has been read."""
    _can_seek = False

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self._scaler = VideoReformatter()

    def frames(self, from_s: float = 0) -> Iterator[Frame]:
        """The frames in order, starting no later than `from_s`. There is at least one."""
        with _decoding():
            frames = self._frames_from(from_s if from_s > SEEK_BEYOND_S else 0)
            if (first := next(frames, None)) is None:
                raise unreadable("The video has no frames. Render it again.")
            yield first
            del first
            yield from frames

    def frames_at(self, times_s: Iterable[float]) -> Iterator[Frame]:
        """The frame on screen at each of the ascending times; past the end, the last one."""
        frames: Iterator[Frame] = iter(())
        shown = coming = None
        for time_s in times_s:
            if shown is None or (coming and self._can_seek and time_s - coming.time_s > SEEK_BEYOND_S):
                frames = self.frames(time_s)
                shown = coming = next(frames)
            while coming and coming.time_s <= time_s + ROUNDING_S:
                shown, coming = coming, next(frames, None)
            yield shown

    def sha256(self) -> str:
        return sha256_of(self._file)

    @abstractmethod
    def _frames_from(self, time_s: float) -> Iterator[Frame]:
        """Frames in order, starting no later than `time_s`."""


class _Movie(Clip):
    _unread: tuple[InputContainer, av.VideoStream] | None

    def __init__(self, file: BinaryIO, stack: ExitStack) -> None:
        super().__init__(file)
        self._stack = stack.enter_context(ExitStack())
        container, stream = self._unread = self._open()
        _check_size(stream.codec_context.width, stream.codec_context.height)
        self.stated_duration_s = container.duration and container.duration / av.time_base
        # Only these formats have an index and state the time of every frame.
        self._can_seek = container.format.name.startswith(("mov", "matroska"))

    def _open(self) -> tuple[InputContainer, av.VideoStream]:
        self._stack.close()
        container = self._stack.enter_context(open_container(self._file))
        streams = [s for s in container.streams.video if not s.disposition & Disposition.attached_pic]
        if not streams:
            content = "sound but no picture" if container.streams.audio else "no video"
            raise unreadable(f"The file holds {content}. Name the rendered video.")
        if streams[0].codec_context is None:
            raise unreadable("The video's codec is unknown. Save it as H.264, HEVC, VP9, AV1 or ProRes.")
        streams[0].codec_context.thread_type = "AUTO"
        streams[0].codec_context.options = {"max_pixels": str(MAX_FRAME_PIXELS)}
        return container, streams[0]

    def _frames_from(self, time_s: float) -> Iterator[Frame]:
        container, stream = self._unread or self._open()
        self._unread = None
        tick_s = float(stream.time_base or 0)
        origin_s = (container.start_time or 0) / av.time_base
        usual_s = 1 / float(stream.guessed_rate or 25)
        aspect = float(stream.sample_aspect_ratio or 1)
        # AVI and bare streams record the order of decoding, which is not the order of showing.
        timed = container.format.name not in ("avi", "h264", "hevc")
        if seeking := self._can_seek and time_s > 0:
            # The index goes by decoding time, which runs a little ahead of showing time.
            container.seek(round((origin_s + time_s - 1) / tick_s), stream=stream)
        previous_s = -usual_s
        for packet in container.demux(stream, *container.streams.audio):
            if packet.stream is not stream:
                if packet.pts is not None and packet.time_base is not None:
                    tick = packet.time_base
                    end_s = (packet.pts + (packet.duration or 0)) * tick.numerator / tick.denominator
                    self.sound_end_s = max(self.sound_end_s, end_s - origin_s)
                continue
            for decoded in cast(list[av.VideoFrame], packet.decode()):
                stamp = decoded.pts if timed else None
                shown_s = previous_s + usual_s if stamp is None else stamp * tick_s - origin_s
                previous_s = max(shown_s, previous_s, 0)
                # Just after a seek, a sound frame may lack the frames that it refers to.
                if decoded.is_corrupt and not seeking:
                    raise _damaged(previous_s)
                duration_s = (timed and decoded.duration * tick_s) or usual_s
                yield Frame(decoded, previous_s, duration_s, self._scaler, aspect)
            if packet.is_corrupt:
                raise _damaged(max(previous_s, 0))


class _Animation(Clip):
    """GIF, WebP, APNG and AVIF. FFmpeg reads no animated WebP."""

    def __init__(self, file: BinaryIO, image: Image.Image) -> None:
        super().__init__(file)
        _check_size(*image.size)
        # A writer merges equal frames, so a frozen render can come out as a GIF or WebP of one frame.
        if image.format not in ("GIF", "WEBP") and (image.format == "MPO" or not _is_animated(image)):
            raise _still()
        self._image = image

    def _frames_from(self, time_s: float) -> Iterator[Frame]:
        shown_ms = 0.0
        for image in ImageSequence.Iterator(self._image):
            if image.info.get("default_image") and not image.tell():
                continue
            pixels = _shown(image)
            stated_ms = image.info.get("duration", 0)
            duration_ms = stated_ms if stated_ms > 10 else 100  # As browsers play it.
            yield Frame(av.VideoFrame.from_ndarray(pixels), shown_ms / 1000, duration_ms / 1000, self._scaler)
            shown_ms += duration_ms


def _shown(image: Image.Image) -> Pixels:
    raster = Raster.from_pillow(image)
    # Most animated WebP has an alpha channel that it does not use, and blending costs a third of decoding.
    if image.mode == "RGBA" and not raster.profile and raster.orientation == 1:
        rgba = np.asarray(image)
        if cv2.extractChannel(rgba, 3).min() == 255:
            return np.asarray(cv2.cvtColor(rgba, cv2.COLOR_RGBA2RGB), np.uint8)
    return raster.shown(max(image.size))


@contextmanager
def open_clip(source: VideoSource) -> Iterator[Clip]:
    """Raises `MediaError`: `video_unreadable`, `video_too_large`, or `video_is_still` for a picture."""
    with ExitStack() as stack:
        file = stack.enter_context(_opened(source))
        with _decoding():
            if _HEIF.match(file.read(12), 4):
                raise _still()  # FFmpeg would take its first tile for a video.
            image = open_with_pillow(file)
            clip = _Movie(file, stack) if image is None else _Animation(file, image)
        try:
            yield clip
        except av.FFmpegError as error:
            raise unreadable(
                f"The frames cannot be converted ({error.strerror}). Save it as H.264."
            ) from error


def is_clip(source: VideoSource) -> bool:
    """Whether this holds a video or an animation of several frames, even a damaged one."""
    try:
        with _opened(source) as file, _decoding():
            start = file.read(512)
            if (image := open_with_pillow(file)) is not None:
                return image.format in ANIMATION_FORMATS and _is_animated(image)
            if _HEIF.match(start, 4):
                return False
            if is_common_container(start):
                return True
            with open_container(file) as container:
                return bool(container.streams.video)
    except MediaError:
        return False


def _opened(source: VideoSource) -> BinaryIO:
    return io.BytesIO(source) if isinstance(source, bytes) else open_file(source, "video_unreadable")


def _is_animated(image: Image.Image) -> bool:
    return getattr(image, "is_animated", False)


def _check_size(width: int, height: int) -> None:
    if width * height > MAX_FRAME_PIXELS:
        raise MediaError(
            "video_too_large",
            f"The frames are {width} x {height} pixels, and the limit is {MAX_FRAME_PIXELS // 10**6} "
            "megapixels. Scale the video down first.",
        )


def _still() -> MediaError:
    return MediaError("video_is_still", "This is a still picture. Check it with `vss verify`.")


def _damaged(time_s: float) -> MediaError:
    return unreadable(f"The video is cut off or damaged at {time_s:.2f} s. Render or copy it again.")


@contextmanager
def _decoding() -> Iterator[None]:
    try:
        yield
    except MediaError:
        raise
    except Exception as error:  # On damaged data the decoders raise almost anything.
        cause = getattr(error, "strerror", None) or str(error) or type(error).__name__
        raise unreadable(f"The video is cut off or damaged ({cause}). Render or copy it again.") from error
