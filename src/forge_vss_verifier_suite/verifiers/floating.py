"""Objects that are detached from their own shadows, for the perspective verifier."""

import logging

from ..checks.shadows.floating import KIND, check_floating, detached
from ..domain.errors import SourceError
from ..domain.outcomes import Findings, unchecked
from ..models.weights import DETR
from ..observe.objects.detector import detections
from ..observe.scene import Scene
from ..observe.shadows.detector import detect_shadows

logger = logging.getLogger(__name__)


def verify_floating(scene: Scene) -> Findings:
    """Under the hosted backend this adds nothing, since the model's remarks cover what floats."""
    if scene.sources.backend == "hosted":
        return Findings(())
    try:
        shadows = scene.get(detect_shadows)
        suspects = detached(shadows, scene.picture.size)
        seen = scene.get(detections) if suspects else ()
    except SourceError as error:
        logger.warning("floating objects were not looked for: %s", error)
        return Findings([unchecked(KIND, error.message, reason=error.reason)])
    models = [*shadows.models, *([DETR.repo] if suspects else [])]
    return Findings([check_floating(shadows, suspects, seen, scene.picture.size)], models=models)
