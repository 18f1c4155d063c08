"""Decoded pixels in any mode, to what a viewer shows: sRGB over white, upright."""

import io
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from PIL import ExifTags, Image, ImageCms

from ..domain.geometry import Size
from .picture import Pixels, fit

BAND_PIXELS = 1 << 20

TRANSPOSES = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
"""What sets each EXIF orientation upright."""


@dataclass(frozen=True)
class Raster:
    """Decoded pixels as they are stored, handed out in bands so that no second full copy is made."""

    size: Size
    rows: Callable[[int, int], Image.Image]
    """The band from one row up to another."""
    profile: bytes | None = None
    orientation: int = 1

    @classmethod
    def from_pillow(cls, image: Image.Image) -> "Raster":
        image.load()
        return cls(
            Size(*image.size),
            lambda top, end: image if end - top == image.height else image.crop((0, top, image.width, end)),
            image.info.get("icc_profile"),
            orientation_of(image),
        )

    def bands(self) -> Iterator[Image.Image]:
        step = max(BAND_PIXELS // self.size.width, 1)
        return (self.rows(top, min(top + step, self.size.height)) for top in range(0, self.size.height, step))

    def shown(self, long_side: int, backdrop: str = "white") -> Pixels:
        """Upright sRGB pixels, reduced if they exceed `long_side`."""
        target = fit(self.size, long_side)
        whole = target == self.size
        image = _opaque(self.rows(0, target.height), backdrop) if whole else self._reduced(target, backdrop)
        image = _srgb(image, self.profile)
        return np.asarray(image.transpose(TRANSPOSES[self.orientation]) if self.orientation > 1 else image)

    def _reduced(self, target: Size, backdrop: str) -> Image.Image:
        width, height = self.size
        scale = height / target.height
        step = max(int(BAND_PIXELS / width / scale), 1)
        reduced = Image.new(_opaque(self.rows(0, 1), backdrop).mode, target)
        for start in range(0, target.height, step):
            end = min(start + step, target.height)
            # Bands overlap by the filter's reach, so that they join without a seam.
            top, bottom = max(int((start - 1) * scale), 0), min(math.ceil((end + 1) * scale), height)
            box = (0, start * scale - top, width, min(end * scale, height) - top)
            band = _opaque(self.rows(top, bottom), backdrop)
            reduced.paste(band.resize((target.width, end - start), Image.Resampling.HAMMING, box), (0, start))
        return reduced


def orientation_of(image: Image.Image) -> int:
    try:
        value = image.getexif().get(ExifTags.Base.Orientation)
    except (SyntaxError, ValueError):
        return 1  # Viewers pass over metadata that they cannot read.
    return int(value) if value in TRANSPOSES else 1


def upright_size(size: Size, orientation: int) -> Size:
    return Size(size.height, size.width) if orientation >= 5 else size


def _opaque(band: Image.Image, backdrop: str) -> Image.Image:
    """8-bit grey, RGB or CMYK: the modes that a colour profile can describe."""
    if band.mode.startswith(("I", "F")):
        return _eight_bit_grey(band)
    grey = band.mode in ("1", "L", "LA", "La")
    if band.has_transparency_data:
        clear = band.convert("LA" if grey else "RGBA")
        ground = Image.new("L" if grey else "RGB", band.size, backdrop)
        ground.paste(clear, mask=clear)
        return ground
    mode = "L" if grey else "CMYK" if band.mode == "CMYK" else "RGB"
    return band if band.mode == mode else band.convert(mode)


def _eight_bit_grey(band: Image.Image) -> Image.Image:
    # Pillow's own conversion clips at 255, which turns nearly every deep picture white.
    values = np.asarray(band)
    white = 1 if band.mode == "F" else 65535
    if not (values.min() >= 0 and values.max() <= white):
        raise ValueError(f"its samples are not all from 0 to {white}, so their brightness is undefined")
    grey = np.rint(values * np.float32(255 / white)).astype(np.uint8)
    if "transparency" in band.info:
        grey[values == band.info["transparency"]] = 255
    return Image.fromarray(grey)


def _srgb(image: Image.Image, profile: bytes | None) -> Image.Image:
    if profile:
        try:
            source = ImageCms.ImageCmsProfile(io.BytesIO(profile))
            if not (source.profile.profile_description or "").startswith("sRGB"):
                srgb = ImageCms.createProfile("sRGB")
                return ImageCms.buildTransform(source, srgb, image.mode, "RGB").apply(image)
        except (OSError, ImageCms.PyCMSError):
            pass  # Viewers pass over a profile that is damaged or made for another mode.
    return image if image.mode == "RGB" else image.convert("RGB")
