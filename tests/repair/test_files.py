import io

import numpy as np
import pytest
from PIL import ExifTags, Image, ImageCms, PngImagePlugin

from forge_vss_verifier_suite import embedded_prompt
from forge_vss_verifier_suite.media.image import load_image
from forge_vss_verifier_suite.repair.files import Canvas
from tests.support.balls import PLACES, asking, balls, disc

TAGS = ExifTags.Base
PARAMETERS = "two red balls, 赤い\nNegative prompt: blur\nSteps: 20, Sampler: Euler, Seed: 1"
XMP = b'<x:xmpmeta xmlns:x="adobe:ns:meta/"/>'


def saved(image, format, **options):
    file = io.BytesIO()
    image.save(file, format, **options)
    return file.getvalue()


def edited(data, format):
    """The file with its top left corner painted green."""
    picture = load_image(data)
    weight = np.zeros(picture.pixels.shape[:2], np.float32)
    weight[:16, :16] = 1
    green = np.full_like(picture.pixels, (0, 200, 0))
    return Canvas.of(data, picture).pasted(green, weight, None).encoded(format, "Edited")


def test_a_png_keeps_its_prompt_and_workflow_and_says_that_it_was_edited(repairer, tmp_path):
    texts = PngImagePlugin.PngInfo()
    texts.add_text("parameters", PARAMETERS)
    texts.add_text("workflow", '{"nodes": []}', zip=True)
    Image.fromarray(balls()).save(tmp_path / "in.png", pnginfo=texts, dpi=(300, 300))
    result = repairer().repair(tmp_path / "in.png", asking({"ball": 2}), tmp_path / "out.png")
    out = Image.open(tmp_path / "out.png")
    assert (out.text["parameters"], out.text["workflow"]) == (PARAMETERS, '{"nodes": []}')
    assert out.info["dpi"] == pytest.approx((300, 300), abs=0.1)
    assert embedded_prompt(tmp_path / "out.png") == "two red balls, 赤い"
    assert "Edited by vss repair: remove 'ball'" in out.text["vss_repair"]
    assert result["before"]["image_sha256"] in out.text["vss_repair"]
    with pytest.raises(ValueError, match=r"would lose the text.*\.png"):
        repairer().repair(tmp_path / "in.png", asking({"ball": 2}), tmp_path / "out.jpg")


def test_a_workflow_too_long_for_pillow_is_carried_over_unread(repairer):
    texts = PngImagePlugin.PngInfo()
    texts.add_itxt("workflow", "x" * 3_000_000, zip=True)
    result = repairer().repair(saved(Image.fromarray(balls()), "PNG", pnginfo=texts), asking({"ball": 2}))
    assert result.image.size == (384, 256)
    assert b"".join(texts.chunks[0][:2]) in result.file


def test_a_second_repair_adds_to_the_note():
    assert Image.open(
        io.BytesIO(edited(edited(saved(Image.fromarray(balls()), "PNG"), "PNG"), "PNG"))
    ).text == {"vss_repair": "Edited\nEdited"}


@pytest.mark.parametrize("source", ["JPEG", "WEBP", "PNG"])
@pytest.mark.parametrize("target", ["JPEG", "WEBP", "PNG"])
def test_exif_xmp_and_the_colour_profile_go_into_any_format(source, target):
    exif, profile = Image.Exif(), ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    exif[TAGS.Artist] = "someone"
    exif.get_ifd(ExifTags.IFD.Exif)[TAGS.UserComment] = b"UNICODE\0" + PARAMETERS.encode("utf-16-be")
    chunks = PngImagePlugin.PngInfo()
    chunks.add_itxt("XML:com.adobe.xmp", XMP.decode())
    data = saved(Image.fromarray(balls()), source, exif=exif, icc_profile=profile, xmp=XMP, pnginfo=chunks)
    file = edited(data, target)
    out = Image.open(io.BytesIO(file))
    assert (out.format, out.getexif()[TAGS.Artist]) == (target, "someone")
    assert (out.info["icc_profile"], out.info["xmp"]) == (profile, XMP)
    assert embedded_prompt(file) == "two red balls, 赤い"
    assert (out.text["vss_repair"] if target == "PNG" else out.getexif()[TAGS.ImageHistory]) == "Edited"


def stored_in_every_way():
    image = Image.fromarray(balls())
    for orientation in range(2, 9):
        exif = Image.Exif()
        exif[TAGS.Orientation] = orientation
        yield pytest.param(saved(image, "JPEG", exif=exif), id=f"orientation {orientation}")
    for mode, format in (
        ("L", "PNG"),
        ("P", "PNG"),
        ("LA", "PNG"),
        ("CMYK", "JPEG"),
        ("RGB", "TIFF"),
        ("P", "GIF"),
    ):
        yield pytest.param(saved(image.convert(mode), format), id=f"{mode} {format}")
    texts, raw = PngImagePlugin.PngInfo(), exif.tobytes()
    texts.add_text("Raw profile type exif", f"\nexif\n{len(raw)}\n{raw.hex()}\n", zip=True)
    yield pytest.param(saved(image, "PNG", pnginfo=texts), id="orientation as ImageMagick stores it")
    yield pytest.param(saved(Image.fromarray(balls()[..., 1] * np.uint16(257)), "PNG"), id="16 bits")


@pytest.mark.parametrize("data", list(stored_in_every_way()))
def test_the_edit_lands_where_a_viewer_shows_it(data):
    before, after = load_image(data).pixels, load_image(edited(data, "PNG")).pixels
    assert (after[:16, :16] == (0, 200, 0)).all()
    assert np.abs(after[16:].astype(int) - before[16:]).max() <= 1


def test_a_thing_erased_from_a_transparent_picture_leaves_nothing(repairer):
    alpha = np.any([disc(place) for place in PLACES], axis=0) * np.uint8(255)
    image = repairer().repair(Image.fromarray(np.dstack([balls(), alpha])), asking({"ball": 2})).image
    assert sorted(image.getpixel(place)[3] for place in PLACES) == [0, 255, 255]


def test_a_picture_larger_than_the_models_see_keeps_its_size_and_its_other_pixels(repairer):
    large = Image.fromarray(balls()).resize((2688, 1792), Image.Resampling.BICUBIC)
    result = repairer(max_retries=1).repair(large, asking({"ball": 2}))
    assert result.image.size == large.size
    assert 0.01 < (np.asarray(result.image) != np.asarray(large)).any(axis=2).mean() < 0.1


def test_an_animation_is_not_flattened(repairer):
    frames = [Image.fromarray(balls()), Image.fromarray(balls()[::-1])]
    result = repairer().repair(
        saved(frames[0], "PNG", save_all=True, append_images=frames[1:]), asking({"ball": 2})
    )
    assert (result["outcome"], result.file) == ("not_repaired", None)
