"""One prompt through each way in, warm, on a small picture and on one of ten times the pixels and more.

python -m benchmarks.ways_in
"""

import asyncio
import os
import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from mcp import Client
from PIL import Image

from forge_vss_verifier_suite import Verifier, best_of_n, reward, verify_batch, vision
from forge_vss_verifier_suite.integrations.mcp_server import create_server
from tests.support import clips
from tests.support.serving import serving

EXAMPLE, PROMPT = Path(__file__).parents[1] / "examples" / "cat.jpg", "a cat, soft light"
SIDES, REPEATS, BATCH, FRAMES = (512, 1024, 4096), 5, 16, 48


def median_s(call: Callable[[], object], repeats: int = REPEATS) -> float:
    times = []
    for _ in range(1 + repeats):
        started = time.perf_counter()
        call()
        times.append(time.perf_counter() - started)
    return statistics.median(times[1:])


def timings(side: int, folder: Path, verifier: Verifier) -> dict[str, float]:
    picture, path = Image.open(EXAMPLE).resize((side, side * 3 // 4)), folder / "0.jpg"
    for index in range(BATCH):
        picture.save(folder / f"{index}.jpg", quality=90)
        (folder / f"{index}.txt").write_text(PROMPT)
    pixels = np.asarray(picture)

    async def over_mcp() -> None:
        async with Client(create_server(verifier)) as client:
            await client.call_tool("verify_image", {"image_path": str(path), "prompt": PROMPT})

    row = {
        "`Verifier.verify`": median_s(lambda: verifier.verify(path, prompt=PROMPT)),
        "`best_of_n`, from an array": median_s(lambda: best_of_n([pixels], prompt=PROMPT, verifier=verifier)),
        "`reward`, objects only": median_s(lambda: reward([pixels], [PROMPT], verifier=verifier)),
        f"A batch of {BATCH} with loading, each": median_s(lambda: list(verify_batch(folder)), 1) / BATCH,
        "MCP, with connecting and the overlay": median_s(lambda: asyncio.run(over_mcp())),
    }
    with serving({}) as server:
        row["The server"] = median_s(lambda: server.upload("/v1/verify", path.read_bytes(), prompt=PROMPT))
    frames = (np.roll(pixels, step * side // 256, axis=1) for step in range(FRAMES))
    clip = clips.write(folder / "clip.mp4", list(frames))
    row[f"A clip of {FRAMES} frames"] = median_s(
        lambda: vision.verify_video(clip, prompt=PROMPT, verifier=verifier), 1
    )
    return row


def main() -> None:
    with tempfile.TemporaryDirectory() as home:
        os.environ["VSS_HOME"] = home
        verifier = Verifier()
        columns = [timings(side, Path(tempfile.mkdtemp(dir=home)), verifier) for side in SIDES]
    print(f"| Seconds | {' | '.join(f'{side} px' for side in SIDES)} |\n|---|{'---|' * len(SIDES)}")
    for way in columns[0]:
        print(f"| {way} | {' | '.join(f'{column[way]:.2f}' for column in columns)} |")


if __name__ == "__main__":
    main()
