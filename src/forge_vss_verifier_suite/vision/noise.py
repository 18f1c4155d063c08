"""Frames of noise. Gravel and foliage also lack shapes, but they stay the same from frame to frame."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import cv2
from numpy.typing import NDArray

from ..domain.video import Severity
from ..media.frame import Frame, Planes
from ..observe.degenerate import degeneracy
from .findings import Finding
from .thumbnail import Thumbnail, correlation

MIN_CONTRAST = 8
"""The mean difference of samples that lie side by side. Film grain on a plain wall gives less."""
SHAPELESS = 0.8
"""In noise, samples side by side differ as much as distant ones. In a picture they differ far less."""
DENSE_SHARE = 0.6
"""Of the samples, those that differ from their neighbour. Stars, rain and lettering touch fewer."""
UNRELATED = 0.4
"""Two frames, or a frame's adjacent pixels, that correlate less have nothing to do with each other."""
LATENT_FRAMES = 4
"""Video generators decode this many frames from one latent frame, so their noise changes no faster."""
COMPARED_SIDE = 256
"""Fine enough to follow a texture, and coarse enough to search a quarter of the frame for it."""
RIGID = 0.9
"""The correlation that a texture keeps with itself as the camera moves over it."""
STILL_SIDE = 512
"""Enough to test a frame as a still picture."""
FINE, COARSE = 2, 4
"""How many samples apart "side by side" is. The second suits latents whose cells are 32 pixels wide."""
RESTLESS_STEP = 20
"""Many scenes lack shapes at `COARSE`, so that is only tried on a frame that has changed by this much."""


@dataclass
class _Run:
    first: Thumbnail
    last: Thumbnail
    lumas: list[NDArray[Any]] = field(default_factory=list)
    """Of its first few different frames."""
    severity: Severity | None = None
    fine: bool = False


class Noise:
    def __init__(self) -> None:
        self._run: _Run | None = None

    def see(self, thumbnail: Thumbnail, planes: Planes, frame: Frame) -> Iterator[Finding]:
        fine = _is_shapeless(thumbnail, FINE)
        if not fine and not (thumbnail.step > RESTLESS_STEP and _is_shapeless(thumbnail, COARSE)):
            yield from self.finish()
            return
        if self._run and thumbnail.sudden and thumbnail.index > 1 and not self._run.severity:
            self._run = None  # A cut from a texture may be a cut to noise.
        run = self._run = self._run or _Run(thumbnail, thumbnail)
        run.last, run.fine = thumbnail, run.fine or fine
        repeated = run.lumas and thumbnail.step < 1
        if run.severity or repeated or len(run.lumas) > LATENT_FRAMES:
            return
        run.lumas.append(planes.luma(planes.size_within(COMPARED_SIDE)))
        if len(run.lumas) == 1:
            run.severity = "error" if _is_white(planes) else None
        elif len(run.lumas) > LATENT_FRAMES and _is_changing_noise(run.lumas[0], run.lumas[-1], frame):
            run.severity = "error"
        elif len(run.lumas) in (2, LATENT_FRAMES + 1) and not _is_moved_copy(run.lumas[0], run.lumas[-1]):
            # Rippling water changes within a few frames too, so slow noise is only a warning.
            run.severity = "error" if len(run.lumas) == 2 else "warning"

    def finish(self) -> Iterator[Finding]:
        run, self._run = self._run, None
        if run and run.severity:
            count = run.last.index - run.first.index + 1
            yield Finding.at(
                run.first.time_s,
                run.last.end_s if count > 1 else None,
                run.severity if run.fine else "warning",  # Flames and spray come close to coarse noise.
                "noise_frames",
                f"{'One frame shows' if count == 1 else f'{count:,} frames show'} noise and no picture.",
                fix="Check the sampler, its steps and the decoder, and render it again.",
            )


def _is_shapeless(thumbnail: Thumbnail, apart: int) -> bool:
    middle, beside = thumbnail.middle(), thumbnail.middle(right=apart)
    near = cv2.norm(middle, beside, cv2.NORM_L1)
    if near < MIN_CONTRAST * middle.size:
        return False
    near = min(near, cv2.norm(middle, thumbnail.middle(down=apart), cv2.NORM_L1))
    if near <= SHAPELESS * cv2.norm(middle, cv2.flip(middle, -1), cv2.NORM_L1):
        return False
    return bool((cv2.absdiff(middle, beside) > MIN_CONTRAST / 2).mean() >= DENSE_SHARE)


def _middle(luma: NDArray[Any], side: int | None = None) -> NDArray[Any]:
    height, width = luma.shape
    return luma[height // 4 : height - height // 4, width // 4 : width - width // 4][:side, :side]


def _is_white(planes: Planes) -> bool:
    """Whether even adjacent pixels are unrelated, which a lens never gives."""
    pixels = _middle(planes.channels[0], COMPARED_SIDE).astype("float32")
    return min(pixels.shape) > 1 and all(
        abs(correlation(p[1:], p[:-1])) < UNRELATED for p in (pixels, pixels.T)
    )


def _is_changing_noise(earlier: NDArray[Any], later: NDArray[Any], frame: Frame) -> bool:
    """A frame that would fail as a still needs to change only a little."""
    return not _is_moved_copy(earlier, later, RIGID) and degeneracy(frame.picture(STILL_SIDE)) == "noise"


def _is_moved_copy(earlier: NDArray[Any], later: NDArray[Any], least: float = UNRELATED) -> bool:
    return earlier.shape != later.shape or correlation(earlier, _middle(later)) >= least
