"""Is something that cannot fly or jump detached from its own shadow?"""

from collections.abc import Sequence

from ...domain.geometry import Box, Size
from ...domain.objects import Detection
from ...domain.outcomes import Outcome, failed, held, not_applicable, passed, violation
from ...domain.shadows import ShadowPair, Shadows
from .lighting import CLEAR, MARGINAL
from .naming import in_words, place

KIND = "floating_object"
LEAST_LIFT, CLEAR_LIFT = 0.12, 0.2
LIKELY, CERTAIN = 0.6, 0.9
AIRBORNE = frozenset(
    (
        "person",
        "bird",
        "airplane",
        "kite",
        "sports ball",
        "frisbee",
        "dog",
        "cat",
        "horse",
        "skateboard",
        "snowboard",
        "skis",
        "surfboard",
    )
)
"""What flies, is thrown or jumps."""


def detached(shadows: Shadows) -> list[ShadowPair]:
    """One pair for each object that seems to hang above its shadow."""
    found = {
        pair.object_box: pair
        for pair in reversed(shadows.pairs)
        if pair.score >= MARGINAL.least_score
        and pair.on_ground
        and pair.afloat >= LIKELY
        and pair.lift >= LEAST_LIFT
    }
    return list(found.values())[::-1]


def check_floating(shadows: Shadows, detections: Sequence[Detection], size: Size) -> Outcome:
    """`detections` are needed only if something is `detached`."""
    if not any(pair.score >= MARGINAL.least_score and pair.on_ground for pair in shadows.pairs):
        return not_applicable(
            KIND, "No clear shadow shows whether things touch the ground.", reason="too_few_shadows"
        )
    afloat = [pair for pair in detached(shadows) if not any(_excuses(d, pair.object_box) for d in detections)]
    if not afloat:
        return passed(KIND, "Nothing that belongs on the ground is detached from its shadow.", 0.65)
    clear = [
        p for p in afloat if p.score >= CLEAR.least_score and p.afloat >= CERTAIN and p.lift >= CLEAR_LIFT
    ]
    found = [
        violation(
            "floating_object",
            0.8 if clear else 0.4,
            f"The shadow of {in_words(pair.object_box, size, pair.label)} puts it {pair.lift:.1f} of "
            "its height above the ground.",
            deviation=True,
            expected=0.0,
            observed=round(pair.lift, 2),
            **place(pair.object_box, size, pair.label),
        )
        for pair in clear or afloat
    ]
    return failed(KIND, found, 0.8 * clear[0].score) if clear else held(KIND, found, 0.5)


def _excuses(detection: Detection, box: Box) -> bool:
    """It is such a thing, or a person holds or rides it."""
    if detection.label == "person" and detection.box.intersection(box) > 0:
        return True
    return detection.label in AIRBORNE and detection.box.iou(box) > 0.4
