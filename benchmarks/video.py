"""The scan's time beside decoding alone, its memory against a clip's length, and the faults that it finds.

python -m benchmarks.video [FOLDER OF CLIPS]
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
from PIL import Image

from benchmarks.datasets import share
from benchmarks.inputs import peak_mb
from forge_vss_verifier_suite import MemoryStore
from forge_vss_verifier_suite.media.video import open_clip
from forge_vss_verifier_suite.vision import verify_video
from forge_vss_verifier_suite.vision.scan import scan_clip
from tests.support.clips import FPS, cartoon, with_frame, write

REPEATS = 7
PHOTO = np.asarray(Image.open(Path(__file__).parents[1] / "examples" / "coffee.jpg").convert("RGB"))
FAULTS = {
    "black": np.zeros_like,
    "white": lambda frame: np.full_like(frame, 255),
    "brighter by 50": lambda frame: cv2.add(frame, np.full_like(frame, 50)),
    "half as bright": lambda frame: frame // 2,
    "lower half black": lambda frame: frame * (np.arange(len(frame)) < len(frame) // 2)[:, None, None],
    "another picture": lambda frame: cv2.resize(PHOTO, frame.shape[1::-1]),
}


def decode(path):
    with av.open(path) as container:
        container.streams.video[0].thread_type = "AUTO"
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


def planted_faults(paths, folder):
    """Each fault in turn, at five places in a reduced copy of each clip."""
    found, tried, false_alarms = Counter(), Counter(), 0
    for path in paths:
        with open_clip(path) as clip:
            frames = [cv2.resize(frame.picture(320).pixels, (320, 180)) for frame in clip.frames()]
        places = np.random.default_rng(0).choice(range(1, len(frames) - 1), min(5, len(frames) - 2), False)
        for name, spoil in FAULTS.items():
            for index in places:
                spoilt = write(folder / "planted.mp4", with_frame(frames, index, spoil(frames[index])))
                flagged = [round(finding.time_s * FPS) for finding in scan(spoilt).findings]
                tried[name] += 1
                found[name] += index in flagged
                false_alarms += len(set(flagged) - {index})
    for name in FAULTS:
        print(f"  {name:20}{share(found[name], tried[name])}")
    print(f"  findings at other frames: {false_alarms} in {tried.total()} clips")


def main(data=None):
    given = sorted(p for p in Path(data).iterdir() if p.suffix in (".mp4", ".webm", ".mov")) if data else []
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
        for path in (drawn[0], looped(drawn[0], 60)):
            print(
                "Peak memory after {:.0f} s of 1080p: {:.0f} MB".format(
                    *worker.submit(length_and_peak, path).result()
                )
            )
        if given:
            print("One-frame faults found:")
            planted_faults(given, Path(name))


if __name__ == "__main__":
    main(*sys.argv[1:])
