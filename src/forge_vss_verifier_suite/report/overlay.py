"""A result drawn on its picture."""

from PIL import Image

from ..domain.geometry import Size
from ..domain.results import Result, VerifierResult, Violation
from ..media.image import ImageSource, load_image
from ..media.picture import WORKING_SIDE, Picture
from .canvas import Canvas, Pen
from .caption import with_caption
from .lettering import AMBER, BLUE, GREY, RED, Colour
from .overlay_perspective import draw_conflict, draw_lines
from .overlay_shadows import draw_shadows
from .summary import parts, violations
from .text import words

MIN_SIDE = 800
# Below this size, only violations are named.
MIN_SIDE_FOR_ALL_TAGS = 480
COUNTED = Pen(BLUE, 2.6, boxed=True)
UNCOUNTED = Pen(GREY, 1.6, 0.9, dashed=True, boxed=True)


def annotate(
    image: ImageSource, result: Result, *, long_side: int | None = None, caption: bool = True
) -> Image.Image:
    """Draw what was observed, with each violation numbered, above a panel that explains it. No model runs.

    The picture's long side becomes `long_side`; by default it is kept within 800 to 2,048 pixels.
    Raises `MediaError` if `image` cannot be read, and `ValueError` if the result is of another size.
    """
    picture = load_image(image)
    if (record := result["image"]) and Size(record["width"], record["height"]) != picture.size:
        raise ValueError(
            f"image: the result is of a picture of {record['width']} x {record['height']} pixels"
        )
    side = long_side or min(max(*picture.size, MIN_SIDE), WORKING_SIDE)
    drawn, legend = draw_marks(picture, result, side)
    return with_caption(drawn, result, legend) if caption else drawn


def draw_marks(
    picture: Picture, result: Result, long_side: int, *, sound_lines: bool = True
) -> tuple[Image.Image, dict[str, Pen]]:
    """The marked picture, and what each kind of line in it means.

    `sound_lines` draws the perspective also where nothing is wrong with it.
    """
    canvas = Canvas(Image.fromarray(picture.scaled(long_side)), picture.size)
    _draw(canvas, result, sound_lines)
    return canvas.finish(quiet_tags=long_side >= MIN_SIDE_FOR_ALL_TAGS), canvas.legend


def _draw(canvas: Canvas, result: Result, sound_lines: bool) -> None:
    """Where something is wrong, the other verifiers' marks recede."""
    found = violations(result)
    conflict = next(((v, hard) for v, hard in found if v.get("families")), None)
    pairs = [pair for part in parts(result) for pair in part["observations"].get("shadows", ())]
    if conflict is not None or any(pair["culprit"] for pair in pairs):
        canvas.dim(0.2)
    for part in reversed(parts(result)):
        seen = part["observations"]
        faint = bool(found) and not part["hard_violations"] and not part["soft_violations"]
        # Fur and wood grain have lines too, so those that led to nothing recede as well.
        idle = not seen.get("horizon") and all(c["verdict"] == "NOT_APPLICABLE" for c in part["checks"])
        if conflict is None and not (idle and found) and (sound_lines or part["verdict"] != "PASS"):
            draw_lines(canvas, seen, faint=faint or idle)
        draw_shadows(canvas, seen, _colour(bool(part["hard_violations"])), faint=faint)
        _draw_objects(canvas, part)
    if conflict is not None:
        draw_conflict(canvas, conflict[0], _colour(conflict[1]))
    for number, (violation, hard) in enumerate(found, 1):
        # A little outside, so that an object's own box stays visible within it.
        gap, box = canvas.units(8), violation.get("bbox_xyxy")
        outer = [box[0] - gap, box[1] - gap, box[2] + gap, box[3] + gap] if box else [0, 0, *canvas.size]
        if conflict is None or violation is not conflict[0]:
            meaning = ("violation" if hard else "doubt") + ("" if box else " about the whole picture")
            pen = Pen(_colour(hard), 3.4 if box else 8, boxed=True)
            canvas.box(outer, canvas.legend.setdefault(meaning, pen))
        canvas.tag(outer[:2], f"#{number}  {_name(violation)}", _colour(hard), loud=True)


def _draw_objects(canvas: Canvas, part: VerifierResult) -> None:
    """Results that do not say which objects their checks used get one kind of box."""
    uses = [(check["kind"], check["instances"]) for check in part["checks"] if "instances" in check]
    used = {id for _, ids in uses for id in ids}
    places = {
        id: f"{place}/{len(ids)}"
        for kind, ids in uses
        if kind == "count" and len(ids) > 1
        for place, id in enumerate(ids, 1)
    }
    for thing in sorted(part["observations"].get("objects", ()), key=lambda thing: -thing["score"]):
        id = thing.get("id", "")
        meaning = "detected" if not uses else "counted" if id in used else "detected, not counted"
        pen = canvas.legend.setdefault(meaning, UNCOUNTED if uses and id not in used else COUNTED)
        canvas.box(thing["xyxy"], pen)
        corner = thing["xyxy"][0] + canvas.units(3), thing["xyxy"][1] + canvas.units(29)
        canvas.tag(corner, f"{thing['label']} {places.get(id) or format(thing['score'], '.2f')}", pen.colour)


def _name(violation: Violation) -> str:
    entity, expected, observed = (violation.get(key) for key in ("entity", "expected", "observed"))
    if violation["type"] == "count_mismatch" and observed is not None:
        return f"{entity}: {observed} seen, {expected} expected"
    if violation["type"] == "containment_violation" and expected:
        return f"{entity}: not {words(expected)}"
    return words(violation["type"])


def _colour(hard: bool) -> Colour:
    return RED if hard else AMBER
