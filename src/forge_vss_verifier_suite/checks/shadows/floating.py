"""Is something that cannot fly or jump detached from its own shadow?"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...domain.geometry import Box, Size
from ...domain.objects import Detection
from ...domain.outcomes import Outcome, failed, held, not_applicable, passed, violation
from ...domain.shadows import Shadows
from .expected import Expected
from .lighting import CLEAR, MARGINAL, Lighting
from .naming import in_words, place

KIND = "floating_object"
LIFTS = np.arange(0.15, 1.3, 0.05)
"""In heights of the object."""
LIKELY, CERTAIN = 0.6, 0.85
"""Shares of the shadow expected of a lifted object that lie on a real one."""
BETTER_THAN_STANDING, LIT_BENEATH = 0.35, 0.4
"""By how much that share must beat a standing object's, and how much of that one's must be plainly lit."""
AFLOAT = 0.75
"""The matcher's probability from which its word alone holds a picture."""
SAME_THING = 0.4
"""The IoU from which a detector's box and a shadow's object are one thing."""
JUMP_LIFT, BOLT_UPRIGHT = 0.25, 2.0
"""In heights of the person, and their height over their width."""
FLIERS = ("bird", "airplane", "kite", "sports ball", "frisbee")
JUMPERS = ("person", "dog", "cat", "horse", "skateboard", "snowboard", "skis", "surfboard")
TOO_HEAVY_TO_HANG = ("bus", "truck", "train", "elephant", "cow")
"""Anything else may hang from a wire that is too thin to see."""


@dataclass(frozen=True)
class Detached:
    box: Box
    lift: float
    """In heights of the object."""
    clear: bool


def detached(shadows: Shadows, size: Size) -> list[Detached]:
    """Objects under which the ground is lit, and whose shadow lies where it would if they hung in the air."""
    lighting = Lighting(shadows, size, 1, MARGINAL)
    # The pairing's own word is enough to hold a picture, and needs no other shadow to give the light.
    found = {
        pair.object_box: Detached(pair.object_box, pair.lift, clear=False)
        for pair in lighting.pairs
        if pair.afloat >= AFLOAT and pair.lift >= LIFTS[0]
    }
    for thing in shadows.bare_feet:
        if (expected := Expected.of(thing, lighting)) and (
            placed := _placed_in_the_air(expected, thing.box in found)
        ):
            found[thing.box] = placed
    return list(found.values())


def _placed_in_the_air(expected: Expected, paired: bool) -> Detached | None:
    """At the lift that puts the most of its expected shadow on a real one, if that beats standing."""
    thing, lighting, shadows = expected.thing, expected.lighting, expected.lighting.shadows
    standing = expected.paths(0.0)
    if (
        shadows.sunlit is None
        or shadows.shadowed is None
        or expected.on(shadows.sunlit, standing[0]).mean() < LIT_BENEATH
    ):
        return None
    paths = np.array([expected.paths(lift) for lift in LIFTS])
    hits = expected.on(shadows.shadowed, paths, 2)
    for pair in lighting.pairs:
        if pair.object_box != thing.box:  # Another object's shadow proves nothing.
            way, offsets = np.subtract(pair.shadow_tip, pair.object_base), paths - pair.object_base
            nearest = np.clip(offsets @ way / (way @ way), 0, 1)[..., None] * way
            hits &= np.linalg.norm(offsets - nearest, axis=-1) > pair.object_box.width / 3 + pair.spread_px
    covered = hits.mean(2).max(1)
    if covered.max() < max(
        LIKELY, expected.on(shadows.shadowed, standing, 2).mean(1).max() + BETTER_THAN_STANDING
    ):
        return None
    clear = thing.score >= CLEAR.least_score and (
        paired or (covered.max() >= CERTAIN and expected.references > 1)
    )
    return Detached(thing.box, float(np.median(LIFTS[covered == covered.max()])), bool(clear))


def check_floating(
    shadows: Shadows, suspects: Sequence[Detached], detections: Sequence[Detection], size: Size
) -> Outcome:
    if not any(pair.score >= MARGINAL.least_score and pair.on_ground for pair in shadows.pairs):
        return not_applicable(
            KIND, "No clear shadow shows whether things touch the ground.", reason="too_few_shadows"
        )
    excused = [(each, {d.label for d in detections if _excuses(d, each.box)}) for each in suspects]
    afloat = [
        each for each, excuses in excused if not excuses or (excuses == {"person"} and _levitates(each))
    ]
    if not afloat:
        return passed(KIND, "Nothing that belongs on the ground is detached from its shadow.", 0.65)
    heavy = [d.box for d in detections if d.label in TOO_HEAVY_TO_HANG]
    clear = [each for each in afloat if each.clear and any(each.box.iou(box) > SAME_THING for box in heavy)]
    doubt = "" if clear else " Something unseen may hold it up."
    found = [
        violation(
            "floating_object",
            0.8 if clear else 0.4,
            f"The shadow of {in_words(each.box, size)} puts it about {each.lift:.1f} of its height aloft."
            + doubt,
            deviation=bool(clear),
            expected=0.0,
            observed=round(each.lift, 2),
            **place(each.box, size),
        )
        for each in clear or afloat
    ]
    return failed(KIND, found, 0.75) if clear else held(KIND, found, 0.5)


def _levitates(person: Detached) -> bool:
    """People jump this high only with their limbs out or their knees drawn up. At most, this is a HOLD."""
    return person.lift >= JUMP_LIFT and person.box.height >= BOLT_UPRIGHT * person.box.width


def _excuses(detection: Detection, box: Box) -> bool:
    """It flies or jumps, or a person holds or rides it."""
    if detection.label == "person" and detection.box.intersection(box) > 0:
        return True
    return detection.label in FLIERS + JUMPERS and detection.box.iou(box) > SAME_THING
