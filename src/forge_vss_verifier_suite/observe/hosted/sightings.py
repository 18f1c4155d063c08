"""The request that locates every named thing, and the reading of its reply."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from pydantic import AliasChoices, BaseModel, Field, model_validator

from ...domain.geometry import Box
from ...domain.labels import COLOURS, Label
from ...domain.objects import Doubt, looping
from ...domain.vocabulary import COCO_CLASSES, NARROWER, WIDER
from ...judge.ladder import Answer
from .asking import MAX_ITEMS, Asker, Located, Words
from .canvas import Coordinates

SAME_THING_IOU = 0.85
# One box around "3 dogs" or "a flock of birds" is not one of them.
_SEVERAL = re.compile(
    r"(?:[2-9]|[1-9]\d+|two|three|four|five|six|seven|eight|nine|ten|several|many|multiple"
    r"|(?:a )?(?:group|pair|flock|herd|crowd|bunch|pile|stack|row) of) ",
    re.IGNORECASE,
)

_TASK = """\
Locate every instance of each of these labels: {labels}. Give each instance a box of its own, never one box \
for a group. A label may have no instance. A thing that fits two labels is listed under both.

{{"objects": [{{"label": "one of the labels", "bbox_2d": $box, "colour": "...", "occluded": false, \
"cut_by_frame": false, "reflection": false, "inside": [], "on": [], "in_front_of": []}}]}}

colour: its main colour, one of {colours}, or mixed.
occluded: true if so much of it is hidden that it may not be a separate instance.
cut_by_frame: true if most of it lies beyond the picture's edge.
reflection: true if it is seen in a mirror, in glass or in water.
inside: the labels of the listed things that contain it.
on: the labels of the listed things that it rests on, hangs from or is held by.
in_front_of: the labels of the listed things that are clearly farther from the camera than it is."""


class _Thing(Located):
    colour: Words | None = Field(None, validation_alias=AliasChoices("colour", "color"))
    occluded: bool | None = None
    cut_by_frame: bool | None = None
    reflection: bool | None = None
    inside: list[Words] | None = None
    on: list[Words] | None = None
    in_front_of: list[Words] | None = None


class _Things(BaseModel):
    objects: list[_Thing] = Field(max_length=MAX_ITEMS)

    @model_validator(mode="before")
    @classmethod
    def _from_native(cls, reply: Any) -> Any:
        return {"objects": reply} if isinstance(reply, list) else reply


@dataclass(frozen=True)
class Sighting:
    box: Box
    doubt: Doubt | None
    colour: str | None
    links: Mapping[str, frozenset[str]]
    """For each of `inside`, `on` and `in_front_of` that the model reported on, the nouns that it named."""


Sightings = Mapping[str, Sequence[Sighting]]
"""By noun. A noun is left out where the boxes for it cannot be believed."""


def sight(asker: Asker, nouns: Sequence[str]) -> Answer[Sightings]:
    task = _TASK.format(labels=json.dumps(list(nouns), ensure_ascii=False), colours=", ".join(COLOURS))
    return asker.ask(task, _Things, partial(_sightings, nouns))


def _sightings(nouns: Sequence[str], reply: _Things, coordinates: Coordinates) -> Sightings:
    named = [(thing, _nouns_in(thing.label, nouns)) for thing in reply.objects]
    strays = [thing for thing, matches in named if not matches]
    sightings = {}
    for noun in nouns:
        own = _once_each([thing for thing, matches in named if noun in matches])
        maybe = [thing for thing in strays if _may_be(_noun(thing.label), noun, bool(own))]
        grouped = any(
            _SEVERAL.match(thing.label) and _may_be(_noun(_SEVERAL.sub("", thing.label, 1)), noun, bool(own))
            for thing in strays
        )
        boxes = [coordinates.uncut(thing.bbox_2d) for thing in own + maybe]
        if not grouped and not looping(boxes, Box(0, 0, *coordinates.size)):
            sightings[noun] = [
                *(_sighting(thing, _doubt(thing), nouns, coordinates) for thing in own),
                *(_sighting(thing, "neighbouring_label", nouns, coordinates) for thing in maybe),
            ]
    return sightings


def _sighting(thing: _Thing, doubt: Doubt | None, nouns: Sequence[str], coordinates: Coordinates) -> Sighting:
    reported = {"inside": thing.inside, "on": thing.on, "in_front_of": thing.in_front_of}
    links = {
        link: frozenset(noun for label in labels for noun in _nouns_in(label, nouns))
        for link, labels in reported.items()
        if labels is not None and all(_nouns_in(label, nouns) for label in labels)
    }
    colour = (thing.colour or "").lower().replace("gray", "grey")
    return Sighting(coordinates.box(thing.bbox_2d), doubt, colour if colour in COLOURS else None, links)


def _doubt(thing: _Thing) -> Doubt | None:
    if thing.reflection:
        return "reflection"
    if thing.occluded:
        return "occlusion_overlap"
    return "frame_edge" if thing.cut_by_frame else None


def _noun(label: str) -> str:
    try:
        return Label.from_text(label.rstrip("0123456789 _#") or label).noun
    except ValueError:
        return ""


def _nouns_in(label: str, nouns: Sequence[str]) -> list[str]:
    """The nouns that a model's label stands for: its own, and any wider one."""
    own = label if label in nouns else _noun(label)
    return [noun for noun in nouns if noun in (own, NARROWER.get(own)) or own in WIDER.get(noun, ())]


def _once_each(things: Sequence[_Thing]) -> list[_Thing]:
    """A man who is also listed as a person is one person."""
    kept: list[tuple[str, _Thing]] = []
    for thing in things:
        noun, box = _noun(thing.label), Box(*thing.bbox_2d)
        if not any(noun != other and box.iou(Box(*seen.bbox_2d)) > SAME_THING_IOU for other, seen in kept):
            kept.append((noun, thing))
    return [thing for _, thing in kept]


def _may_be(stray: str, noun: str, noun_was_used: bool) -> bool:
    """Whether a label that was not asked for could be `noun` in other words, or in another language."""
    if f" {noun} " in f" {stray} ":
        return True
    classes = {NARROWER.get(word, word) for word in (stray, noun)}
    return not noun_was_used and not (len(classes) == 2 and classes <= set(COCO_CLASSES))
