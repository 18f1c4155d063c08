"""Each shadow's ray, the light that they point to, and the ones that miss it."""

from collections.abc import Sequence

import numpy as np

from ..domain.results import Observations
from ..domain.shadows import LightRecord, ShadowPairRecord
from .canvas import Canvas, Pen, Vector, heading
from .lettering import GREEN, RED, WHITE, YELLOW, Colour

LIGHT_COLOURS = (YELLOW, (150, 225, 255), (255, 170, 220), WHITE)
MIN_CORRECTION_DEG = 8


def draw_shadows(canvas: Canvas, seen: Observations, fault: Colour, *, faint: bool) -> None:
    pairs, lights = seen.get("shadows", []), seen.get("lights", [])
    for pair in pairs:
        if not (pair["tested"] or pair["culprit"] or faint) and pair["score"] >= 0.5:
            pen = canvas.legend.setdefault("shadow too unclear to test", Pen(WHITE, 1.2, 0.5, dashed=True))
            canvas.line(pair["shadow_tip_xy"], pair["object_top_xy"], pen)
    sound = [pair for pair in pairs if pair["tested"] and not pair["culprit"]]
    for index, light in enumerate(lights):
        colour = LIGHT_COLOURS[index % len(LIGHT_COLOURS)]
        lit = [pair for pair in sound if pair["light"] == index]
        if len(lit) > 1 and not faint:
            _draw_light(canvas, light, lit, colour, "light" if len(lights) == 1 else f"light {index + 1}")
    for pair in sound:
        source = pair["light"]
        colour = LIGHT_COLOURS[(source or 0) % len(LIGHT_COLOURS)]
        pen = Pen(colour, 1.5, 0.6) if faint else Pen(colour, 2.6)
        _draw_ray(canvas, pair, pen, None if source is None else lights[source], extend=not faint)
        canvas.legend.setdefault("a shadow, and the ray of light that ends it", pen)
    for pair in pairs:
        if pair["culprit"]:
            # One other shadow does not fix the light.
            _draw_culprit(canvas, pair, fault, lights if len(sound) > 1 else [])


def _draw_ray(
    canvas: Canvas, pair: ShadowPairRecord, pen: Pen, light: LightRecord | None, *, extend: bool
) -> None:
    tip, top = np.asarray(pair["shadow_tip_xy"]), np.asarray(pair["object_top_xy"])
    if extend:
        spot = canvas.place(light["point"]) if light else None
        way, thin = heading(tip, (*top, 1)), Pen(pen.colour, pen.width * 0.6, 0.85)
        reach = canvas.size.diagonal if spot is None else (spot - top) @ way
        if reach > 0:
            canvas.arrow(top, top + way * reach, thin)
        else:
            canvas.line(tip, top + way * reach, thin)
        canvas.area(np.array([pair["object_base_xy"], tip, top]), pen.colour, 0.14)
        canvas.arrow(pair["object_base_xy"], tip, Pen(pen.colour, pen.width + 1))
    canvas.line(tip, top, Pen(pen.colour, pen.width * 0.6, pen.opacity))
    canvas.dot(top, pen.colour, 1 + pen.width)


def _draw_culprit(
    canvas: Canvas, pair: ShadowPairRecord, colour: Colour, lights: Sequence[LightRecord]
) -> None:
    tip, top = np.asarray(pair["shadow_tip_xy"]), np.asarray(pair["object_top_xy"])
    pen = canvas.legend.setdefault("shadow at fault" if colour == RED else "shadow in doubt", Pen(colour, 4))
    _draw_ray(canvas, pair, pen, None, extend=True)
    if len(lights) != 1:
        return
    way = heading(top, lights[0]["point"])
    # A shadow can lie wrongly on the ground although its ray, seen from here, is nearly right.
    if way @ heading(tip, (*top, 1)) < np.cos(np.radians(MIN_CORRECTION_DEG)):
        should = canvas.legend.setdefault("where its ray should run", Pen(GREEN, 2.4, dashed=True))
        way *= max(float(np.hypot(*(top - tip))), canvas.units(90))
        canvas.arrow(top - way / 2, top + way, should)


def _draw_light(
    canvas: Canvas, light: LightRecord, lit: Sequence[ShadowPairRecord], colour: Colour, name: str
) -> None:
    canvas.area(light["region_xy"], colour, 0.35)
    if any(map(canvas.holds, light["region_xy"])):
        canvas.legend.setdefault("where the rays can meet", Pen(colour, 12, 0.45))
    spot = canvas.place(light["point"])
    if spot is not None and light["behind_camera"]:
        canvas.dot(spot, colour, 6)
        canvas.tag(spot + np.array([canvas.units(12), 0]), f"rays meet: {name} is behind the camera", colour)
        return
    if spot is None:
        tops = np.mean([pair["object_top_xy"] for pair in lit], axis=0)
        way = heading(tops, light["point"])
        ends = canvas.clip(tops, tops + way * canvas.size.diagonal)
        if ends is None:
            return
        spot, name = ends[1], f"towards {'the ' if name == 'light' else ''}{name}"
    spot = spot.clip(canvas.units(30), np.subtract(canvas.size, canvas.units(30)))
    _draw_sun(canvas, spot, colour)
    canvas.tag(spot + np.array([-canvas.units(24), canvas.units(56)]), name, colour)


def _draw_sun(canvas: Canvas, centre: Vector, colour: Colour) -> None:
    for angle in np.linspace(0, 2 * np.pi, 8, endpoint=False):
        way = np.array([np.cos(angle), np.sin(angle)])
        canvas.line(centre + way * canvas.units(16), centre + way * canvas.units(24), Pen(colour, 3))
    canvas.dot(centre, colour, 11)
