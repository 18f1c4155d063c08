"""A result drawn on its picture."""

from PIL import Image, ImageDraw

from ..domain.results import Result
from ..media.image import ImageSource, load_image
from ..media.picture import Picture
from .summary import parts, violations


def annotate(image: ImageSource | Picture, result: Result) -> Image.Image:
    picture = image if isinstance(image, Picture) else load_image(image)
    canvas = Image.fromarray(picture.pixels)
    draw, scale = ImageDraw.Draw(canvas), canvas.width / picture.size.width
    for part in parts(result):
        for seen in part["observations"].get("objects", ()):
            draw.rectangle([v * scale for v in seen["xyxy"]], outline="cyan", width=2)
    for found, hard in violations(result):
        if "bbox_xyxy" in found:
            draw.rectangle(
                [v * scale for v in found["bbox_xyxy"]], outline="red" if hard else "orange", width=4
            )
    return canvas
