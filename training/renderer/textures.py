"""Procedural, tileable textures and the materials made from them.

A texture holds no colours. Its channels are the share of a material's second colour, the share of its
third, and a log brightness, so that one small bank serves any number of materials.
"""

from __future__ import annotations

import colorsys
from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np

SIDE = 256
LEVELS = 8
VARIANTS = 24
KINDS = ("cloud", "grain", "blades", "pebbles", "bricks", "planks", "leaves", "print", "stripes", "windows")
Rng = np.random.Generator


def noise(rng: Rng, slope: float, stretch: float = 1.0) -> np.ndarray:
    """Unit-variance noise whose amplitude falls as frequency to the power of `slope`."""
    frequency = np.hypot(np.fft.fftfreq(SIDE)[:, None] * stretch, np.fft.rfftfreq(SIDE))
    frequency[0, 0] = np.inf
    field = np.fft.irfft2(np.fft.rfft2(rng.normal(size=(SIDE, SIDE))) / frequency**slope)
    return field / field.std()


def _scatter(rng: Rng, kind: str) -> np.ndarray:
    """Shapes heaped on one another."""
    canvas = np.zeros((SIDE, SIDE, 3), np.float32)
    count = {"blades": 3500, "pebbles": 1500, "leaves": 400, "print": 50}[kind]
    scale, lean = rng.uniform(0.6, 1.6), rng.uniform(0.2, 2)
    for _ in range(count):
        x, y = rng.integers(SIDE, size=2).tolist()
        value = (rng.random(), float(rng.random() < 0.15), rng.normal())
        r = (
            int(scale * {"blades": 6, "pebbles": 3, "leaves": 6, "print": 14}[kind] * rng.lognormal(0, 0.5))
            + 1
        )
        if kind == "blades":
            angle = rng.normal(0, lean)
            cv2.line(canvas, (x, y), (int(x + r * np.sin(angle)), int(y + r * np.cos(angle))), value)
        elif kind == "print" and rng.random() < 0.4:
            text = "".join(map(chr, rng.integers(48, 91, 6)))
            _write(canvas, text, x, y, r, value)
        elif kind == "print" or (kind == "leaves" and rng.random() < 0.3):
            cv2.rectangle(canvas, (x - r, y), (x + r, y + int(r * rng.uniform(0.2, 3))), value, -1)
        else:
            axes, angle = (r, int(r * rng.uniform(0.4, 1)) + 1), rng.uniform(0, 180)
            cv2.ellipse(canvas, (x + 1, y + 1), axes, angle, 0, 360, (0, 0, -2), -1)
            cv2.ellipse(canvas, (x, y), axes, angle, 0, 360, value, -1)
    return canvas


def _write(canvas: np.ndarray, text: str, x: int, y: int, size: int, value: tuple[float, ...]) -> None:
    ink = np.zeros(canvas.shape[:2], np.uint8)
    cv2.putText(ink, text, (x - 40, y), cv2.FONT_HERSHEY_SIMPLEX, size / 25, 255, 2)
    canvas[ink > 127] = value


def _courses(rng: Rng, kind: str) -> np.ndarray:
    """Rows of cells with joints between them."""
    rows = int(rng.choice([4, 8, 16]))
    columns = {"bricks": rows // int(rng.choice([1, 2])), "planks": 1, "stripes": 1, "windows": rows}[kind]
    y, x = np.mgrid[:SIDE, :SIDE] / SIDE
    row = (y * rows).astype(int)
    shift = rng.random(rows) if kind == "planks" else np.arange(rows) % 2 * rng.choice([0, 0.5])
    along = x * columns + shift[row] * (kind != "windows")
    cell = rng.random((rows, columns, 3))[row, along.astype(int) % columns]
    gap = rng.uniform(0.25, 0.6) if kind in ("stripes", "windows") else rng.uniform(0.04, 0.14)
    joint = (y * rows % 1 < gap) | ((along % 1 < gap * columns / rows) & (kind != "stripes"))
    grain = noise(rng, 1.0, 0.1 if kind == "planks" else 1.0) * rng.uniform(0.2, 0.7)
    if kind in ("stripes", "windows"):
        return np.dstack([cell[..., 0] * 0.5 * ~joint, ~joint, grain + (cell[..., 1] - 0.5) * ~joint])
    light = (cell[..., 1] - 0.5) * rng.uniform(0.5, 3) + grain
    return np.dstack([cell[..., 0], joint * rng.random(), np.where(joint, rng.uniform(-5, 1.5), light)])


def _texture(rng: Rng, kind: str) -> np.ndarray:
    if kind in ("cloud", "grain"):
        slope = rng.uniform(1.3, 1.9) if kind == "cloud" else rng.uniform(0.2, 1.1)
        stretch = 1.0 if kind == "cloud" else rng.choice([1, 1, 0.3, 0.08])
        specks = noise(rng, slope) > rng.uniform(1.8, 3.5)
        return np.dstack(
            [np.clip(0.5 + 0.3 * noise(rng, slope + 0.3), 0, 1), specks, noise(rng, slope, stretch)]
        )
    return _courses(rng, kind) if kind in ("bricks", "planks", "stripes", "windows") else _scatter(rng, kind)


@cache
def bank() -> np.ndarray:
    """Texture x texel x channel. Each texture's mipmap levels follow one another, largest first."""
    rng, chains = np.random.default_rng(0), []
    for kind in KINDS:
        for _ in range(VARIANTS):
            levels = [_texture(rng, kind).astype(np.float32)]
            while len(levels) < LEVELS:
                levels.append(cv2.resize(levels[-1], None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA))
            chains.append(np.concatenate([level.reshape(-1, 3) for level in levels]))
    return np.stack(chains)


def pick(rng: Rng, *kinds: str) -> int:
    """The index of a random texture of one of these kinds."""
    return KINDS.index(kinds[rng.integers(len(kinds))]) * VARIANTS + int(rng.integers(VARIANTS))


@dataclass(frozen=True)
class Material:
    colours: np.ndarray
    """3 x RGB, as linear reflectance."""
    texture: int = 0
    tile_m: float = 1.0
    contrast: float = 0.0
    """Of the texture's brightness channel."""
    mottle: float = 0.0
    """The contrast of a much larger, cloudy variation."""
    stain: tuple[float, float, float] = (1.0, 1.0, 1.0)
    """Multiplies the colour where that variation is above `stain_above` standard deviations."""
    stain_above: float = 9.0
    gloss: float = 0.0
    relief_m: float = 0.0
    """Roughness, which frays the edges of shadows that fall here."""
    turn: float = 0.0
    """Of the texture on level faces, in radians."""

    def row(self) -> list[float]:
        """The layout that the shader reads."""
        scalars = [self.texture, self.tile_m, self.contrast, self.mottle, self.stain_above, self.gloss]
        return [*self.colours.ravel(), *self.stain, *scalars, self.relief_m, self.turn]


def hsv(hue: float, saturation: float, value: float) -> np.ndarray:
    """A colour as seen, to linear reflectance."""
    return np.array(colorsys.hsv_to_rgb(hue % 1, saturation, value)) ** 2.2


def colour(rng: Rng) -> np.ndarray:
    """Any colour, with black, white and earth tones as common as they are in photographs."""
    choice = rng.random()
    if choice < 0.35:
        return hsv(rng.random(), rng.uniform(0, 0.15), rng.choice([0.13, 0.2, 0.35, 0.6, 0.85, 0.95]))
    if choice < 0.6:
        return hsv(rng.uniform(0.02, 0.13), rng.uniform(0.2, 0.7), rng.uniform(0.25, 0.9))
    return hsv(rng.random(), rng.uniform(0.3, 0.9), rng.uniform(0.25, 0.95))


def shades(rng: Rng, main: np.ndarray, spread: float = 0.2) -> np.ndarray:
    """Three related colours."""
    return np.clip(
        main * np.exp(rng.normal(0, spread, (3, 1)) + rng.normal(0, spread / 2.5, (3, 3))), 0, 0.95
    )


def paint(rng: Rng, size_m: float = 1.0, main: np.ndarray | None = None) -> Material:
    """A surface for a thing of about this size: plain, worn or patterned."""
    colours = shades(rng, colour(rng) if main is None else main)
    texture = pick(rng, "cloud", "cloud", "grain", "planks")
    if main is None and rng.random() < 0.35:
        texture, colours[2] = pick(rng, *KINDS, "print", "print"), colour(rng)
        if rng.random() < 0.5:
            colours[1] = colour(rng)
    return Material(
        colours,
        texture,
        size_m * rng.lognormal(0, 0.5),
        contrast=rng.uniform(0, 0.6) ** 2,
        gloss=max(rng.uniform(-0.6, 1), 0),
        turn=rng.uniform(0, np.pi),
    )
