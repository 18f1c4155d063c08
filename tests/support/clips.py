"""Small clips whose every frame is known."""

from fractions import Fraction

import av
import cv2
import numpy as np
from PIL import Image

WIDTH, HEIGHT, FPS = 192, 128, 24


def cartoon(step, *, sky=(150, 200, 240), mouth=2):
    """A figure that has walked `step` paces across a stage."""
    frame = np.full((HEIGHT, WIDTH, 3), sky, np.uint8)
    frame[96:] = (70, 140, 60)
    x = 30 + step % 130
    cv2.rectangle(frame, (x - 10, 60), (x + 10, 104), (200, 40, 40), -1)
    cv2.circle(frame, (x, 44), 16, (250, 220, 180), -1)
    cv2.ellipse(frame, (x, 51), (5, mouth), 0, 0, 360, (60, 10, 10), -1)
    return frame


def walk(count, **look):
    return [cartoon(step, **look) for step in range(count)]


def pan(count, *, seed=0, speed=2):
    """A camera moving over a textured landscape."""
    coarse = np.random.default_rng(seed).integers(0, 256, (8, 12 + count * speed // 16 + 1, 3), np.uint8)
    land = cv2.resize(coarse, None, fx=16, fy=16, interpolation=cv2.INTER_CUBIC)
    return [land[:, step * speed : step * speed + WIDTH].copy() for step in range(count)]


def flat(colour):
    return np.full((HEIGHT, WIDTH, 3), colour, np.uint8)


def blend(frames, others, weights):
    return [cv2.addWeighted(a, 1 - w, b, w, 0) for a, b, w in zip(frames, others, weights, strict=True)]


def write(
    path,
    frames,
    *,
    codec="libx264",
    pix_fmt="yuv420p",
    times_ms=None,
    container=None,
    prepare=None,
    fps=FPS,
    sound_s=0,
):
    """`prepare` may change the stream before anything is encoded."""
    if path.suffix in (".gif", ".webp", ".png"):
        first, *rest = map(Image.fromarray, frames)
        first.save(path, save_all=True, append_images=rest, duration=40, method=0)
        return path
    with av.open(path, "w", container_options=container or {}) as output:
        stream = output.add_stream(
            codec, fps, {"preset": "veryfast", "g": "24"} if codec == "libx264" else {}
        )
        coder = stream.codec_context
        coder.height, coder.width = frames[0].shape[:2]
        coder.pix_fmt, coder.thread_count = pix_fmt, 1
        if times_ms:
            stream.codec_context.time_base = Fraction(1, 1000)
        if prepare:
            prepare(stream)
        sound = output.add_stream("aac", 8000, layout="mono") if sound_s else None
        for index, pixels in enumerate(frames):
            frame = av.VideoFrame.from_ndarray(
                np.ascontiguousarray(pixels), "rgba" if pixels.shape[2] == 4 else "rgb24"
            )
            frame.pts = times_ms[index] if times_ms else index
            output.mux(stream.encode(frame))
        output.mux(stream.encode())
        if sound:
            silence = av.AudioFrame.from_ndarray(np.zeros((1, 8000 * sound_s), np.float32), "fltp", "mono")
            silence.sample_rate, silence.pts = 8000, 0
            output.mux(sound.encode(silence) + sound.encode())
    return path


def noise(seed, size=(WIDTH, HEIGHT), grain=1):
    """With a `grain` of 8 it is like what a generator's decoder makes of a latent that is still noise."""
    shape = (size[1] // grain, size[0] // grain, 3)
    coarse = np.random.default_rng(seed).integers(0, 256, shape, np.uint8)
    return cv2.resize(coarse, size, interpolation=cv2.INTER_CUBIC)


def marked(frame, words="LOGO", opacity=1.0):
    place = (frame.shape[1] // 4, frame.shape[0] - 8)
    lettered = cv2.putText(frame.copy(), words, place, cv2.FONT_HERSHEY_PLAIN, 1, (255, 255, 255))
    return cv2.addWeighted(lettered, opacity, frame, 1 - opacity, 0)


def spoilt(frames, start, length, spoil):
    """`spoil` takes a frame and its index."""
    return [spoil(frame, i) if start <= i < start + length else frame for i, frame in enumerate(frames)]


def with_frame(frames, index, frame):
    return [*frames[:index], frame, *frames[index + 1 :]]
