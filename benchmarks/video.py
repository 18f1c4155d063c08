"""The scan's time beside decoding alone, its memory against a clip's length, and the faults that it finds.

python -m benchmarks.video [DATA]
"""

import multiprocessing
import statistics
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import av
import cv2
import numpy as np
from PIL import Image, ImageSequence

from benchmarks.datasets import cases, held_out, share
from benchmarks.filming import GENERATED_CLIP, HAPPENINGS, filmed, still
from benchmarks.inputs import peak_mb
from forge_vss_verifier_suite import MemoryStore
from forge_vss_verifier_suite.media.video import open_clip
from forge_vss_verifier_suite.vision import verify_video
from forge_vss_verifier_suite.vision.scan import scan_clip
from tests.support.clips import FPS, cartoon, marked, noise, spoilt, write

REPEATS = 3
PHOTO = np.asarray(Image.open(Path(__file__).parents[1] / "examples" / "coffee.jpg").convert("RGB"))


def dim(frame, index):
    return frame // 10


def other(frame, index):
    return cv2.resize(PHOTO, frame.shape[1::-1])


def black(frame, index):
    return np.zeros_like(frame)


def half_black(frame, index):
    return frame * (np.arange(len(frame)) < len(frame) // 2)[:, None, None]


FAULTS = {
    "one black frame": (1, black),
    "one frame brighter by 50": (1, lambda frame, index: cv2.add(frame, np.full_like(frame, 50))),
    "one frame half black": (1, half_black),
    "one frame of another picture": (1, other),
    "two of another picture": (2, other),
    "four of another picture": (4, other),
    "eight of pixel noise": (8, lambda frame, index: noise(index, frame.shape[1::-1])),
    "eight of coarse noise": (8, lambda frame, index: noise(index, frame.shape[1::-1], 8)),
    "eight at a tenth of the light": (8, dim),
    "eight black under a subtitle": (8, black),
}
"""How many frames are spoilt, and how."""


def decode(path):
    if path.suffix == ".webp":  # FFmpeg reads no animated WebP.
        for image in ImageSequence.Iterator(Image.open(path)):
            image.load()
        return
    with av.open(path) as container:
        container.streams.video[0].codec_context.thread_type = "AUTO"
        for _ in container.decode(video=0):
            pass


def scan(path):
    with open_clip(path) as clip:
        return scan_clip(clip)


def seconds(work, path):
    """On the wall clock and on the processors."""
    started = time.perf_counter(), time.process_time()
    work(path)
    return time.perf_counter() - started[0], time.process_time() - started[1]


def drawn_clips(folder):
    """Ten seconds of 1080p each. Flat cartoons decode fastest, so they are the hardest case for the ratio."""
    land = cv2.resize(PHOTO, (2400, 1080))
    stills = [cv2.resize(cartoon(step), (1920, 1080)) for step in range(0, 96, 2)]
    clips = {
        "1080p-pan": [land[:, 2 * step : 2 * step + 1920] for step in range(10 * FPS)],
        "1080p-cartoon": (stills + stills[::-1] + stills[:1] * 24) * 2,
        "1080p-frozen": stills[:1] * 10 * FPS,
    }
    return [write(folder / f"{name}.mp4", frames) for name, frames in clips.items()]


def looped(path, times):
    long = path.with_stem(f"{path.stem}-x{times}")
    with av.open(path) as source, av.open(long, "w") as output:
        stream = source.streams.video[0]
        copy = output.add_stream_from_template(stream)
        packets = [(bytes(p), p.pts, p.dts, p.is_keyframe) for p in source.demux(stream) if p.size]
        for shift in range(0, times * stream.duration, stream.duration):
            for data, pts, dts, key in packets:
                packet = av.Packet(data)
                packet.stream, packet.time_base, packet.is_keyframe = copy, stream.time_base, key
                packet.pts, packet.dts = pts + shift, dts + shift
                output.mux(packet)
    return long


def length_and_peak(path):
    return verify_video(path, receipts=MemoryStore()).video["duration_s"], peak_mb()


def real_clips(paths):
    for path in paths:
        with open_clip(path) as clip:
            frames = [cv2.resize(frame.picture(320).pixels, (320, 180)) for frame in clip.frames()]
        yield from ((frames[at : at + 48], FPS) for at in range(0, len(frames) - 23, 48))


def filmed_clips(stills, count):
    """At the frame rates of AnimateDiff, Wan and LTX, with slow and fast cameras."""
    rng = np.random.default_rng(0)
    for index, case in enumerate(stills[:: len(stills) // count][:count]):
        frames = filmed(still(case["path"], 320), 48, rng, reach=rng.choice([0.1, 0.5, 1.5]))
        yield list(HAPPENINGS.values())[index % 4](frames, rng), (8, 16, 24)[index % 3]


def planted_faults(clips, folder):
    """Each fault in turn, at one place in each clip."""
    found, alarms, rng = Counter(), 0, np.random.default_rng(0)
    for total, (frames, fps) in enumerate(clips, 1):  # noqa: B007
        alarms += bool(scan(write(folder / "sound.mp4", frames, fps=fps)).findings)
        for name, (length, spoil) in FAULTS.items():
            start = int(rng.integers(2, len(frames) - length - 2))
            faulty = spoilt(frames, start, length, spoil)
            faulty = (
                [marked(frame, "And then it was morning.") for frame in faulty] if "under" in name else faulty
            )
            findings = scan(write(folder / "planted.mp4", faulty, fps=fps)).findings
            found[name] += start in [round(finding.time_s * fps) for finding in findings]
    for name in FAULTS:
        print(f"  {name:32}{share(found[name], total)}")
    print(f"  of {total} clips with no fault, flagged: {share(alarms, total)}")


def main(data=None):
    real = Path(data or "") / "formats" / "video"
    given = [case["path"] for case in cases(real)] + [Path(data) / GENERATED_CLIP] if data else []
    # The worker starts first, because a process inherits its parent's peak memory.
    spawn = multiprocessing.get_context("spawn")
    with tempfile.TemporaryDirectory() as name, ProcessPoolExecutor(1, spawn) as worker:
        worker.submit(int).result()
        drawn = drawn_clips(Path(name))
        print(f"{'clip':34}{'decode ms':>10}{'scan ms':>10}{'ratio':>7}{'CPU ratio':>11}  findings")
        for path in (*drawn, *given):
            runs = [(*seconds(decode, path), *seconds(scan, path)) for _ in range(REPEATS)]
            wall, cpu, scan_wall, scan_cpu = map(statistics.median, zip(*runs, strict=True))
            print(
                f"{path.name:34}{wall * 1000:10.0f}{scan_wall * 1000:10.0f}{scan_wall / wall:7.2f}"
                f"{scan_cpu / cpu:11.2f}  {[finding.type for finding in scan(path).findings]}"
            )
        for path in (drawn[0], looped(drawn[0], 12)):
            print(
                "Peak memory after {:.0f} s of 1080p: {:.0f} MB".format(
                    *worker.submit(length_and_peak, path).result()
                )
            )
        if given:
            print("Faults found in pieces of the real clips:")
            planted_faults(real_clips(given), Path(name))
            print("Faults found in clips filmed from held-out generated pictures:")
            stills = [case for case in cases(Path(data) / "counting" / "recent") if held_out(case)]
            planted_faults(filmed_clips(stills, 24), Path(name))


if __name__ == "__main__":
    main(*sys.argv[1:])
