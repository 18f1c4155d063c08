import hashlib
import io
import os
import struct
import warnings
import zlib

import numpy as np
import pillow_heif
import pytest
from PIL import Image, ImageCms, ImageFile, PngImagePlugin

from forge_vss_verifier_suite.domain.errors import MediaError
from forge_vss_verifier_suite.media import stills
from forge_vss_verifier_suite.media.image import load_image

Y, X = np.mgrid[:64, :96]
SCENE = np.dstack([X * 2, Y * 3, np.where((X < 32) & (Y < 16), 220, 30)]).astype(np.uint8)
FORMATS = ["JPEG", "PNG", "WEBP", "AVIF", "HEIF", "TIFF", "GIF", "BMP", "PPM"]
STORED_AS = {
    1: lambda a: a,
    2: np.fliplr,
    3: lambda a: np.rot90(a, 2),
    4: np.flipud,
    5: lambda a: a.transpose(1, 0, 2),
    6: np.rot90,
    7: lambda a: np.rot90(a, 2).transpose(1, 0, 2),
    8: lambda a: np.rot90(a, -1),
}


def saved(image, format, **options):
    image = Image.fromarray(image) if isinstance(image, np.ndarray) else image
    file = io.BytesIO()
    if format == "HEIF":
        pillow_heif.from_pillow(image).save(file, **options)
    else:
        image.save(file, format, **options)
    return file.getvalue()


def turned(format, orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    return saved(STORED_AS[orientation](SCENE), format, exif=exif.tobytes())


def distance(picture, expected=SCENE):
    return np.abs(picture.pixels.astype(int) - expected).mean()


def refusal(source):
    with pytest.raises(MediaError) as caught:
        load_image(source)
    return caught.value


def png_header(width, height):
    header = b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0)
    return b"\x89PNG\r\n\x1a\n\0\0\0\x0d" + header + struct.pack(">I", zlib.crc32(header)) + b"\0\0\0\x09IDAT"


class Tensor:
    """Refuses conversion as torch does: with a gradient attached, and in bfloat16."""

    def __init__(self, values, dtype="torch.bfloat16", requires_grad=True):
        self.values, self.dtype, self.requires_grad = values, dtype, requires_grad

    def detach(self):
        return Tensor(self.values, self.dtype, False)

    def cpu(self):
        return self

    def float(self):
        return Tensor(self.values, "torch.float32", self.requires_grad)

    def __array__(self, dtype=None, copy=None):
        if self.requires_grad or self.dtype == "torch.bfloat16":
            raise TypeError("cannot convert")
        return self.values


@pytest.mark.parametrize("format", FORMATS)
def test_a_file_is_read_by_its_content_whatever_its_name(format, tmp_path):
    path = tmp_path / "picture.txt"
    path.write_bytes(saved(SCENE, format))
    picture = load_image(path)
    assert picture.size == (96, 64)
    assert distance(picture) < 6
    assert picture.sha256 == hashlib.sha256(path.read_bytes()).hexdigest()
    assert not picture.pixels.flags.writeable


@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP", "AVIF", "HEIF", "TIFF"])
@pytest.mark.parametrize("orientation", STORED_AS)
def test_every_orientation_comes_out_upright(format, orientation):
    picture = load_image(turned(format, orientation))
    assert picture.size == (96, 64)
    assert distance(picture) < 6


@pytest.mark.parametrize("format", ["WEBP", "AVIF"])
def test_the_decoder_for_large_files_shows_the_same_picture(format, monkeypatch):
    monkeypatch.setattr(stills, "LARGE_PIXELS", 0)
    assert distance(load_image(turned(format, 6))) < 6
    clear = np.dstack([SCENE, np.zeros((64, 96), np.uint8)])
    assert distance(load_image(saved(clear, format)), 255) < 1


@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP", "TIFF"])
def test_pillows_own_size_limit_is_bypassed_where_it_can_be_and_never_changed(format, monkeypatch):
    data = turned(format, 6)
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 1000)
    if format in ("JPEG", "TIFF") and int(Image.__version__.partition(".")[0]) >= 13:  # Its plugins insist.
        assert "MAX_IMAGE_PIXELS" in refusal(data).message
    else:
        with warnings.catch_warnings(action="error"):
            assert distance(load_image(data)) < 6
    assert Image.MAX_IMAGE_PIXELS == 1000


@pytest.mark.parametrize("format", ["JPEG", "TIFF"])
def test_cmyk_becomes_rgb(format):
    assert distance(load_image(saved(Image.fromarray(SCENE).convert("CMYK"), format))) < 6


def test_a_colour_profile_is_applied_and_a_damaged_one_ignored():
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapped = srgb.replace(b"rXYZ", b"....").replace(b"bXYZ", b"rXYZ").replace(b"....", b"bXYZ")
    swapped = swapped.replace("sRGB".encode("utf-16-be"), "sBGR".encode("utf-16-be"))
    assert distance(load_image(saved(SCENE, "PNG", icc_profile=swapped)), SCENE[..., ::-1]) < 1
    assert distance(load_image(saved(SCENE, "PNG", icc_profile=b"damaged"))) == 0


@pytest.mark.parametrize("format", ["PNG", "TIFF"])
def test_sixteen_bit_grey_is_scaled_and_not_clipped(format):
    assert distance(load_image(saved(SCENE[..., 0].astype(np.uint16) * 257, format)), SCENE[..., :1]) == 0


@pytest.mark.parametrize("format", ["PNG", "WEBP", "AVIF", "HEIF", "TIFF", "GIF"])
def test_transparency_lies_over_white(format):
    alpha = np.where(X < 48, 0, 255).astype(np.uint8)
    expected = np.where(alpha[..., None], SCENE, 255)
    assert distance(load_image(saved(np.dstack([SCENE, alpha]), format)), expected) < 6


@pytest.mark.parametrize("format", ["GIF", "WEBP", "PNG"])
def test_an_animation_says_which_frame_was_used(format):
    later = [Image.fromarray(255 - SCENE), Image.fromarray(SCENE // 2)]
    picture = load_image(saved(SCENE, format, save_all=True, append_images=later))
    assert (picture.frames, picture.frame_used) == (3, 0)
    assert distance(picture) < 6


@pytest.mark.parametrize("format", ["JPEG", "PNG"])
def test_a_large_picture_is_reduced_without_seams_and_keeps_its_size(format):
    large = Image.fromarray(SCENE).resize((4200, 1100))
    picture = load_image(saved(large, format, compress_level=1))
    assert picture.size == (4200, 1100)
    difference = picture.pixels.astype(int) - np.asarray(large.resize((2048, 536)))
    assert np.abs(difference).mean(axis=(1, 2)).max() < 3


@pytest.mark.parametrize("lenient_host", [False, True])
@pytest.mark.parametrize("format", FORMATS)
def test_a_cut_off_file_is_unreadable(format, lenient_host, monkeypatch):
    monkeypatch.setattr(ImageFile, "LOAD_TRUNCATED_IMAGES", lenient_host)
    data = saved(np.random.default_rng(0).integers(0, 255, (64, 96, 3), np.uint8), format)
    for length in (20, len(data) // 2, len(data) * 9 // 10):
        assert refusal(data[:length]).reason == "image_unreadable"


@pytest.mark.parametrize("data", [b"", b"<svg/>", b"%!PS-Adobe-3.0 EPSF-3.0\n%%BoundingBox: 0 0 9 9\n"])
def test_other_content_is_refused_with_the_list_of_formats(data):
    assert "JPEG, PNG" in refusal(data).message


def test_a_path_that_is_no_file_names_the_cause(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    assert "does not exist" in refusal(tmp_path / "missing.png").message
    assert "not an ordinary file" in refusal(tmp_path).message
    assert "not an ordinary file" in refusal(tmp_path / "pipe").message
    assert "download" in refusal("https://example.invalid/cat.png").message


def test_the_size_limit_is_applied_from_the_header_alone():
    assert refusal(png_header(20_000, 20_000)).reason == "image_too_large"
    assert refusal(png_header(70_000, 2)).reason == "image_too_large"
    assert refusal(png_header(16_320, 12_240)).reason == "image_unreadable"


@pytest.mark.parametrize(
    "source",
    [
        SCENE,
        SCENE / 255,
        SCENE.astype(np.uint16) * 257,
        (SCENE / 255).astype(np.float16),
        SCENE[None],
        SCENE.transpose(2, 0, 1),
        np.dstack([SCENE, np.full((64, 96), 255, np.uint8)]),
        Tensor(SCENE.transpose(2, 0, 1)[None] / 255),
        Image.fromarray(SCENE),
    ],
)
def test_every_layout_in_memory_gives_the_same_picture(source):
    picture = load_image(source)
    assert distance(picture) == 0
    assert picture.sha256 == load_image(SCENE).sha256


def test_a_grey_array_becomes_three_equal_channels():
    assert distance(load_image(SCENE[..., 0]), SCENE[..., :1]) == 0


@pytest.mark.parametrize(
    "source",
    [
        None,
        5,
        [SCENE],
        SCENE * 1.0,
        SCENE / 128 - 1,
        SCENE.astype(int),
        np.stack([SCENE] * 2),
        SCENE[:0],
        X[0],
    ],
)
def test_a_wrong_argument_is_named(source):
    with pytest.raises(ValueError, match="image_path"):
        load_image(source)


def test_nan_is_not_guessed_at():
    assert "NaN" in refusal(np.where(SCENE > 200, np.nan, 0.5)).message


def test_the_callers_objects_are_neither_changed_nor_shared():
    image = Image.open(io.BytesIO(turned("JPEG", 6)))
    assert distance(load_image(image)) < 6
    assert (image.size, image.getexif()[0x0112]) == ((64, 96), 6)
    array = SCENE.copy()
    picture = load_image(array)
    array[:] = 0
    assert distance(picture) == 0


def test_large_pictures_that_differ_in_one_pixel_have_different_hashes():
    first = np.zeros((8, 9000, 3), np.uint8)
    second = first.copy()
    second[4, 4000, 0] = 1
    assert load_image(first).sha256 != load_image(second).sha256


@pytest.mark.parametrize("add", ["add_text", "add_itxt"])
def test_megabytes_of_compressed_text_change_nothing(add):
    info, file, image = PngImagePlugin.PngInfo(), io.BytesIO(), Image.radial_gradient("L").convert("RGB")
    getattr(info, add)("workflow", "node " * 1_000_000, zip=True)
    image.save(file, "PNG", pnginfo=info)
    assert np.array_equal(load_image(file.getvalue()).pixels, image)
