"""Dead pictures, sheets of samples and animations."""

import io
from itertools import product
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from PIL import Image, ImageDraw

from forge_vss_verifier_suite import Claims
from forge_vss_verifier_suite.media.image import load_image
from forge_vss_verifier_suite.observe.degenerate import degeneracy
from forge_vss_verifier_suite.observe.panels import sheet

RANDOM = np.random.default_rng(0)


def uniform(*shape):
    return RANDOM.integers(0, 256, shape, np.uint8)


def gaussian(mean, spread):
    return RANDOM.normal(mean, spread, (384, 512, 3)).clip(0, 255).astype(np.uint8)


def as_jpeg(pixels, quality=60):
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, "JPEG", quality=quality)
    return file.getvalue()


def logo():
    image = Image.new("RGB", (1024, 1024), "white")
    ImageDraw.Draw(image).ellipse((500, 500, 516, 516), "navy")
    return image


def latents(side):
    """Four channels mixed into three that mostly rise and fall together, and enlarged."""
    mix = np.array([[40, 45, 50], [-30, 0, 15], [15, 15, -5], [-40, -30, -25]])
    cells = (128 + RANDOM.normal(size=(side, side, 4)) @ mix).clip(0, 255).astype(np.uint8)
    return cv2.resize(cells, (512, 512), interpolation=cv2.INTER_CUBIC)


def cut_out(colour, alpha=255):
    image = Image.new("RGBA", (256, 256), (*colour, 0))
    ImageDraw.Draw(image).ellipse((100, 100, 160, 160), (*colour, alpha))
    return image


DEAD = {
    "flat with a decoder's rim": np.pad(np.full((504, 504), 120, np.uint8), 4, constant_values=140),
    "flat with a decoder's weave": (120 + 7 * (np.indices((512, 512)) % 8 < 2).sum(axis=0)).astype(np.uint8),
    "a hidden picture": cut_out((255, 255, 255), alpha=2),
    "mixed latents": latents(64),
    "coarse blobs": cv2.resize(uniform(28, 28, 3), (512, 512), interpolation=cv2.INTER_CUBIC),
    "grey blocks": uniform(64, 64).repeat(8, 0).repeat(8, 1),
    "coloured blocks": uniform(32, 32, 3).repeat(16, 0).repeat(16, 1),
    "black": Image.new("RGB", (512, 512)),
    "brown": Image.new("RGB", (640, 360), (120, 90, 60)),
    "transparent": Image.new("RGBA", (512, 512)),
    "one pixel": Image.new("RGB", (1, 1), "red"),
    "nearly black": gaussian(0, 3),
    "noise": uniform(512, 512, 3),
    "small noise": uniform(32, 32, 3),
    "grey noise": uniform(300, 500),
    "compressed noise": as_jpeg(gaussian(128, 30)),
    "compressed grain": as_jpeg(gaussian(128, 10)),
    "latent noise": cv2.resize(uniform(64, 64, 3), (512, 512), interpolation=cv2.INTER_CUBIC),
}
SPARSE = {
    "logo": logo(),
    "white logo on nothing": cut_out((255, 255, 255)),
    "black logo on nothing": cut_out((0, 0, 0)),
    "mesh gradient": cv2.resize(uniform(8, 8, 3), (512, 512), interpolation=cv2.INTER_CUBIC),
    "bar code": (uniform(29, 29) // 128 * 255).repeat(16, 0).repeat(16, 1),
    "stars": (RANDOM.random((512, 512)) > 0.995).astype(np.uint8) * 255,
    "chequers": ((np.indices((512, 512)) // 8).sum(axis=0) % 2 * 255).astype(np.uint8),
    "gradient": np.tile(np.arange(256, dtype=np.uint8), (256, 1)),
}


@pytest.mark.parametrize("name", DEAD)
@pytest.mark.parametrize("counts", [None, {"people": 0}])
def test_a_dead_picture_fails_and_scores_nothing(verifier, name, counts):
    result = verifier.verify_suite(DEAD[name], counts)
    assert (result["verdict"], result["score"]) == ("FAIL", 0)
    for part in result["verifier_results"].values():
        assert [found["type"] for found in part["hard_violations"]] == ["degenerate_image"]


@pytest.mark.parametrize("name", SPARSE)
def test_a_sparse_picture_is_not_dead(name):
    assert degeneracy(load_image(SPARSE[name])) is None


def test_a_dark_or_grainy_photo_is_not_dead(examples):
    photo = np.asarray(Image.open(examples / "rocket.jpg"))
    grainy = (photo + RANDOM.normal(0, 60, photo.shape)).clip(0, 255).astype(np.uint8)
    night = (photo // 10 + RANDOM.normal(0, 5, photo.shape)).clip(0, 255).astype(np.uint8)
    blocky = photo[::16, ::16].repeat(16, 0).repeat(16, 1)
    assert not any(degeneracy(load_image(pixels)) for pixels in (photo // 10, grainy, night, blocky))


def sheet_of(path, rows, columns, gutter):
    panel = np.pad(np.asarray(Image.open(path)), ((0, gutter), (0, gutter), (0, 0)), constant_values=255)
    return np.tile(panel, (rows, columns, 1))[: -gutter or None, : -gutter or None]


@pytest.mark.parametrize(("rows", "columns", "gutter"), [(2, 2, 0), (2, 2, 8), (1, 3, 4)])
def test_a_sheet_does_not_fail_for_showing_its_subject_in_each_panel(
    verifier, examples, rows, columns, gutter
):
    result = verifier.verify_count_containment(
        sheet_of(examples / "cat.jpg", rows, columns, gutter), {"cat": 1}
    )
    assert result["verdict"] == "HOLD"


@pytest.mark.parametrize(
    ("rows", "columns", "gutter", "margins"),
    [(1, 8, 2, (0, 0)), (2, 2, 40, (0, 0)), (2, 3, 30, (90, 20)), (2, 2, 0, (120, 0))],
)
def test_long_rows_and_mounted_figures_are_sheets(examples, rows, columns, gutter, margins):
    pixels = sheet_of(examples / "cat.jpg", rows, columns, gutter)
    figure = Image.fromarray(np.pad(pixels, (margins, margins, (0, 0)), constant_values=255))
    ImageDraw.Draw(figure).text((margins[0], 10), "CFG 7" * bool(margins[0]), "black", font_size=30)
    assert sheet(SimpleNamespace(picture=load_image(figure)))[:2] == (rows, columns)


@pytest.mark.parametrize("layout", [(1, 2), (2, 2), (1, 4)])
def test_panels_that_are_alike_along_most_of_their_seams_are_a_sheet(examples, layout):
    panel = np.array(Image.open(examples / "cat.jpg").resize((256, 256)))
    panel[:160, [0, 1, 2, -3, -2, -1]] = panel[[0, 1, 2, -3, -2, -1], :160] = 200
    assert sheet(SimpleNamespace(picture=load_image(np.tile(panel, (*layout, 1)))))[:2] == layout


@pytest.mark.parametrize("name", ["cat", "coffee", "astronaut"])
def test_the_blocks_of_a_poor_jpeg_are_no_seams(examples, name):
    pixels = np.asarray(Image.open(examples / f"{name}.jpg").resize((512, 512)))
    assert sheet(SimpleNamespace(picture=load_image(as_jpeg(pixels, quality=20)))) is None


def test_round_things_in_rows_are_no_sheet():
    figure = Image.new("RGB", (512, 512), "white")
    for x, y in product((40, 280), repeat=2):
        ImageDraw.Draw(figure).ellipse((x, y, x + 200, y + 200), "red")
    assert sheet(SimpleNamespace(picture=load_image(figure))) is None


def test_a_sheet_fails_where_every_panel_does(verifier, examples):
    result = verifier.verify_count_containment(sheet_of(examples / "cat.jpg", 2, 2, 8), {"cat": 0})
    assert result["verdict"] == "FAIL"


@pytest.mark.parametrize("form", ["GIF", "WEBP", "PNG"])
@pytest.mark.parametrize("cats", [1, 3])
def test_an_animation_is_not_judged_by_its_first_frame(verifier, examples, form, cats):
    cat, file = Image.open(examples / "cat.jpg"), io.BytesIO()
    cat.save(file, form, save_all=True, append_images=[cat.rotate(180)])
    result = verifier.verify(file, Claims.from_arguments({"cat": cats}), verifiers=["count_containment"])
    assert result["verdict"] == "HOLD"
