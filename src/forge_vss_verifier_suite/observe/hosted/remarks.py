"""A model's description of a picture's depth and light, shared by the perspective and shadow verifiers."""

from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator, Field

from ...domain.remarks import Remark, RemarkKind, Remarks
from ..scene import Scene
from .asking import MAX_ITEMS, Asker, Located
from .canvas import Coordinates

MAX_OF_A_KIND = 5
"""One remark already gives HOLD, so more would only fill the report."""

_TASK = """\
Describe the picture's depth and light.

{"ground_side": "...", "haze": "...", "projection": "...", "lenses": "...", "unsupported": [], \
"upward_shadows": [], "ambiguous_shadows": [], "translucent": []}

ground_side: the edge towards which things would fall: bottom, top, left, right or unclear.
haze: where the air is haziest: far, near, or none if there is no haze.
projection: photographic, stylised (isometric, flattened or deliberately warped) or unclear.
lenses: mixed if one part has wide-angle depth and another telephoto depth, otherwise one.

Each list is usually empty. An item is {"label": "a short noun", "bbox_2d": $box}.
unsupported: things at rest in mid-air that nothing holds up. Omit what flies, swims, jumps or was thrown.
upward_shadows: shadows that fall upwards from their object, though no light lies below it.
ambiguous_shadows: prominent dark patches that could equally be a cast shadow or the shade of a crevice.
translucent: things that light glows through (wax, leaves, skin) so strongly that it hides their shadow."""

_Things = Annotated[list[Located], Field(max_length=MAX_ITEMS)]
_word = BeforeValidator(lambda value: str(value).strip().lower().replace("stylized", "stylised"))


class _Description(BaseModel):
    ground_side: Annotated[Literal["bottom", "top", "left", "right", "unclear"], _word]
    haze: Annotated[Literal["far", "near", "none"], _word]
    projection: Annotated[Literal["photographic", "stylised", "unclear"], _word]
    lenses: Annotated[Literal["one", "mixed"], _word]
    unsupported: _Things
    upward_shadows: _Things
    ambiguous_shadows: _Things
    translucent: _Things


def remarks(scene: Scene) -> Remarks:
    return scene.get(_remarks)


def _remarks(scene: Scene) -> Remarks:
    reply = Asker.from_scene(scene).ask(_TASK, _Description, _found)
    return Remarks(reply.value, (reply.model,), reply.fallback)


def _found(reply: _Description, coordinates: Coordinates) -> tuple[Remark, ...]:
    overall: dict[RemarkKind, bool] = {
        "upside_down": reply.ground_side == "top",
        "haze_reversed": reply.haze == "near",
        "stylised": reply.projection == "stylised",
        "mixed_lenses": reply.lenses == "mixed",
    }
    located: dict[RemarkKind, list[Located]] = {
        "floating": reply.unsupported,
        "upward_shadow": reply.upward_shadows,
        "ambient_shadow": reply.ambiguous_shadows,
        "translucent": reply.translucent,
    }
    found = [Remark(kind) for kind, seen in overall.items() if seen] + [
        Remark(kind, thing.label, coordinates.box(thing.bbox_2d))
        for kind, things in located.items()
        for thing in things[:MAX_OF_A_KIND]
    ]
    return tuple(dict.fromkeys(found))
