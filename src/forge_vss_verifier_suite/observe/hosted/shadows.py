"""Objects and their shadows, as points for the same geometry that tests local measurements."""

from concurrent.futures import ThreadPoolExecutor

from pydantic import BaseModel, Field

from ...domain.shadows import ShadowPair, Shadows
from ..scene import Scene
from .asking import MAX_ITEMS, Asker, RawBox, RawPoint, Words
from .canvas import Coordinates
from .remarks import remarks

MAX_PAIRS = 8
SURE, UNSURE = 0.9, 0.4
# How far a model's point is taken to stray: a share of the picture, plus a share of the object.
_SPREAD_OF_PICTURE = 0.015
_SPREAD_OF_OBJECT = 0.08

_TASK = f"""\
List the objects that stand on the ground or on a surface and cast a distinct shadow onto it: the clearest \
first, at most {MAX_PAIRS}. An object with two shadows is listed once for each. Give each shadow where it \
really lies, even if it disagrees with the others. With no distinct cast shadow, the list is empty.

{{"shadows": [{{"label": "a short noun", "object_box": $box, "shadow_box": $box, "object_base": $point, \
"object_top": $point, "shadow_tip": $point, "tip_visible": true}}]}}

object_base: the point where the object meets the ground.
object_top: the top of the object.
shadow_tip: the shadow of that top.
tip_visible: false if the shadow's end is hidden, out of the picture, blurred or merged with another."""


class _Pair(BaseModel):
    label: Words
    object_box: RawBox
    shadow_box: RawBox
    object_base: RawPoint
    object_top: RawPoint
    shadow_tip: RawPoint
    tip_visible: bool = True


class _Pairs(BaseModel):
    shadows: list[_Pair] = Field(max_length=MAX_ITEMS)


def shadows(scene: Scene) -> Shadows:
    with ThreadPoolExecutor(1) as beside:
        if scene.sources.backend == "hosted":
            # The shadow verifier wants these next. The scene keeps the answer, or the failure, until then.
            beside.submit(remarks, scene)
        return scene.get(_shadows)


def _shadows(scene: Scene) -> Shadows:
    reply = Asker.from_scene(scene).ask(_TASK, _Pairs, _pairs)
    return Shadows(reply.value, models=(reply.model,), model_fallback=reply.fallback)


def _pairs(reply: _Pairs, coordinates: Coordinates) -> tuple[ShadowPair, ...]:
    return tuple(dict.fromkeys(_pair(pair, coordinates) for pair in reply.shadows))[:MAX_PAIRS]


def _pair(pair: _Pair, coordinates: Coordinates) -> ShadowPair:
    box = coordinates.box(pair.object_box)
    return ShadowPair(
        object_box=box,
        shadow_box=coordinates.box(pair.shadow_box),
        object_base=coordinates.point(pair.object_base),
        object_top=coordinates.point(pair.object_top),
        shadow_tip=coordinates.point(pair.shadow_tip),
        spread_px=_SPREAD_OF_PICTURE * max(coordinates.size) + _SPREAD_OF_OBJECT * max(box.width, box.height),
        score=SURE if pair.tip_visible else UNSURE,
        label=pair.label or "object",
    )
