"""Radiance to a photograph: exposure, colour cast, tone curve, blur, noise and JPEG, all at random."""

import cv2
import numpy as np


def develop(rng: np.random.Generator, radiance: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """RGB bytes at `size` (width, height), which should be below the radiance's to smooth its edges."""
    image = cv2.resize(cv2.GaussianBlur(radiance, (3, 3), 0.6), size)
    sample = image[::8, ::8].mean(2)
    metered = 0.5 * sample.mean() + 0.25 * np.percentile(sample, 95) + 1e-4
    gains = rng.lognormal(-1.1, 0.3) / metered * rng.lognormal(0, rng.choice([0.03, 0.1]), 3)
    saturation = rng.uniform(0.7, 1.2) if rng.random() < 0.97 else 0.0
    mix = (saturation * np.eye(3) + (1 - saturation) / 3) * gains
    y, x = np.mgrid[-1:1:5j, -1:1:5j]
    falloff = np.exp(rng.normal(0, rng.choice([0.02, 0.12]), (5, 5)) - rng.uniform(0, 0.25) * (x * x + y * y))
    image = (
        cv2.transform(image, mix)
        * cv2.resize(falloff.astype(np.float32), size, interpolation=cv2.INTER_CUBIC)[..., None]
    )

    linear = np.linspace(0, 2, 4096)
    shoulder = rng.uniform(0, 0.6)
    tone = np.clip(linear * (1 + shoulder / 2) / (1 + shoulder * linear), 0, 1) ** (1 / rng.uniform(1.8, 2.4))
    tone += rng.uniform(-0.1, 0.8) * (tone * tone * (3 - 2 * tone) - tone)
    black = rng.uniform(-0.04, 0.06)
    curve = np.clip(255 * (black + (1 - black) * tone), 0, 255).astype(np.uint8)
    image = curve[np.clip(image * 2047.5, 0, 4095).astype(np.uint16)]

    blurred = cv2.GaussianBlur(image, (0, 0), rng.uniform(0.6, 1.4))
    sharpen = rng.choice([-1, -0.4, 0, 0, 0.5, 1.0])
    grain = rng.standard_normal((*size[::-1], 1), np.float32) * np.float32(rng.uniform(0, 2.2) ** 2)
    image = np.clip(cv2.addWeighted(image, 1 + sharpen, blurred, -sharpen, 0) + grain, 0, 255).astype(
        np.uint8
    )
    encoded = cv2.imencode(".jpg", image[..., ::-1], [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(50, 97))])[1]
    return cv2.imdecode(encoded, cv2.IMREAD_COLOR_RGB)
