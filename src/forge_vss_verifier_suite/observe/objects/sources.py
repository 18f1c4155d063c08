"""The models that answer questions about things, in the order that each backend asks them: cheapest first."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain

import numpy as np

from ...domain.labels import COLOURS
from ...domain.lines import Floats
from ...domain.objects import CLEARLY_PRESENT, Detections, Evidence, HowMany, Question, WhatColour, Where
from ...domain.taxonomy import BACKDROPS, PERSON_KINDS, ROLES, head, is_place, is_worn, sought
from ...models.weights import OWLVIT, SIGLIP
from ...process import one_blas_thread
from ..scene import Scene
from . import owlvit, phrases, siglip
from .calibration import probability
from .colours import colour_cues
from .detector import Supplied, detector_for
from .fusion import CROPS_FOR_PRESENCE, Observed, fuse, fuse_place

Source = Callable[[Sequence[Question], Sequence[Question]], Evidence]
"""Answers those of the first questions that it can, and loads no model if there are none. If it does run,
it also answers those of the second that cost it next to nothing."""

MOST_CROPS = 16
"""For one noun. A larger crowd is counted from its boxes alone."""
_CLEAR_COUNT = 0.95
_PLACE_COLOUR_FROM = 0.3
"""A place has no edges, so its box takes in other things and cannot rule a colour out."""


def sources_of(scene: Scene, questions: Sequence[Question]) -> tuple[list[Source], list[Source]]:
    """The source without which nothing is verified, if there is one, and those that are asked after it."""
    hosted: list[Source] = [] if scene.sources.backend == "local" else [partial(_hosted, scene)]
    if scene.sources.backend == "hosted":
        return hosted, []
    local = LocalModels(scene)
    last: list[Source] = [local.picture, local.crops, *hosted]
    # Where OWL-ViT has to run anyway, DETR is needed only for what that leaves in doubt.
    beyond_detr = any(not detector_for(scene, noun) for noun in _nouns(questions) if not is_place(noun))
    if not scene.sources.detector and (beyond_detr or _nouns(questions, WhatColour)):
        return [], [local.open_vocabulary, local.closed_set, *last]
    return [local.closed_set], [local.open_vocabulary, *last]


@one_blas_thread()
def locate(scene: Scene, noun: str) -> Detections | None:
    """Where each `noun` is, or None if no source of this backend can say."""
    found = None
    for source in chain(*sources_of(scene, [Where(noun)])):
        found = source([Where(noun)], ()).detections.get(noun, found)
        if found and not _unjudged(found) and (not found.provisional or found.present >= CLEARLY_PRESENT):
            return found.keeping([instance.kind or 0 for instance in found.instances])
    return None


def _hosted(scene: Scene, needed: Sequence[Question], welcome: Sequence[Question]) -> Evidence:
    from ..hosted.objects import answer

    return answer(scene, [*needed, *welcome])


def _nouns(questions: Iterable[Question], kind: type[Where | HowMany | WhatColour] = Where) -> list[str]:
    return list(dict.fromkeys(question.noun for question in questions if isinstance(question, kind)))


def _unjudged(found: Detections) -> bool:
    return any(instance.kind is None for instance in found.instances[:1])


class LocalModels:
    """Each public method is a `Source`. They add to what has been observed of each noun, and fuse it anew."""

    def __init__(self, scene: Scene) -> None:
        self.scene = scene
        self.observed: dict[str, Observed] = defaultdict(Observed)

    def closed_set(self, needed: Sequence[Question], welcome: Sequence[Question]) -> Evidence:
        """DETR, and the caller's detector for the nouns that it knows."""
        able = {
            noun: each for noun in _nouns([*needed, *welcome]) if (each := detector_for(self.scene, noun))
        }
        unclear = [noun for noun in self._unclear(needed) if noun in able]
        running = tuple(dict.fromkeys(able[noun][0].name for noun in unclear))
        nouns = [noun for noun in dict.fromkeys(unclear + _nouns(welcome)) if noun in able]
        nouns = [noun for noun in nouns if able[noun][0].name in running]
        for noun in nouns:
            detector, name = able[noun]
            self.observed[noun] = replace(self.observed[noun], closed_set=detector.detect(self.scene, name))
            if self.observed[noun].candidates:
                self._propose(noun)
        return self._evidence(nouns, *running)

    def open_vocabulary(self, needed: Sequence[Question], welcome: Sequence[Question]) -> Evidence:
        nouns = self._unclear(needed)
        if all(map(is_place, nouns)):
            return Evidence()
        nouns = list(dict.fromkeys(nouns + self._unclear(welcome)))
        for noun in nouns:
            self._propose(noun)
        return self._evidence(nouns, OWLVIT.repo)

    def picture(self, needed: Sequence[Question], welcome: Sequence[Question]) -> Evidence:
        """SigLIP on the whole picture."""

        def can_tell(noun: str) -> bool:
            return is_place(noun) or self.observed[noun].candidates is not None

        nouns = list(filter(can_tell, self._unclear(needed)))
        if not nouns:
            return Evidence()
        nouns += [noun for noun in _nouns(welcome) if noun in phrases.ROWS and can_tell(noun)]
        for noun in nouns:
            self._match_picture(noun)
        return self._evidence(nouns, SIGLIP.repo)

    def crops(self, needed: Sequence[Question], welcome: Sequence[Question]) -> Evidence:
        """SigLIP on the candidates' crops: the last word on presence and count, and kinds and colours."""
        coloured, counted = _nouns(needed, WhatColour), _nouns(needed, HowMany)
        boxes = {}
        for noun in _nouns(needed):
            if (found := self._fused(noun)) and found.instances:
                judged = noun in coloured or _unjudged(found)
                every = judged or (noun in counted and len(found.instances) <= MOST_CROPS)
                if judged or (found.countable and self.observed[noun].candidates):
                    boxes[noun] = self._boxes(found)[: MOST_CROPS if every else CROPS_FOR_PRESENCE]
        if not boxes:
            return Evidence()
        siglip.crop_embeddings(self.scene, np.vstack(list(boxes.values())))
        detections = {noun: self._from_crops(noun, each, noun in coloured) for noun, each in boxes.items()}
        return Evidence(detections, models=(SIGLIP.repo,))

    def _from_crops(self, noun: str, boxes: Floats, coloured: bool) -> Detections:
        scene = self.scene
        if self.observed[noun].candidates and not is_place(noun):
            self._match_picture(noun)
            match = siglip.match(scene, sought(noun), siglip.crop_embeddings(scene, boxes))
            self.observed[noun] = self.observed[noun].with_crops(match)
        found = self._fused(noun)
        assert found is not None
        instances, boxes = list(found.instances), self._boxes(found)[: len(boxes)]
        for i, (box, crop) in enumerate(zip(boxes, siglip.crop_embeddings(scene, boxes), strict=True)):
            if instances[i].kind is None:
                kind = siglip.person_kinds(crop, PERSON_KINDS[head(noun)])
                instances[i] = replace(instances[i], kind=float(kind))
            if coloured:
                chances = probability("colour", colour_cues(scene.picture.pixels, box, crop))
                chances = chances if found.countable else chances.clip(_PLACE_COLOUR_FROM)
                instances[i] = replace(
                    instances[i], colours=dict(zip(COLOURS, chances.tolist(), strict=True))
                )
        return replace(found, instances=tuple(instances))

    def _unclear(self, questions: Sequence[Question]) -> list[str]:
        """The nouns whose presence, or whose count if that is asked, a further model could make clearer."""
        counted = _nouns(questions, HowMany)

        def is_clear(noun: str, found: Detections | None) -> bool:
            if found is None or found.present < CLEARLY_PRESENT:
                return False
            # Fusion is calibrated for DETR, so it does not overrule what a caller's detector clearly saw.
            detector, _ = detector_for(self.scene, noun) or (None, None)
            if isinstance(detector, Supplied):
                return True
            # DETR alone is never the last word: if its answer left a check open, OWL-ViT is asked.
            alone = found.provisional and self.observed[noun].candidates is None
            return not alone and (noun not in counted or max(found.chances) >= _CLEAR_COUNT)

        return [noun for noun in _nouns(questions) if not is_clear(noun, self._fused(noun))]

    def _propose(self, noun: str) -> None:
        found = owlvit.candidates(self.scene, sought(noun), self.observed[noun].closed_set)
        self.observed[noun] = replace(
            self.observed[noun], candidates=found, clutter=owlvit.clutter(self.scene), worn=is_worn(noun)
        )

    def _match_picture(self, noun: str) -> None:
        match = siglip.match(self.scene, sought(noun), self.scene.get(siglip.picture_embedding)[None])
        self.observed[noun] = replace(self.observed[noun], picture=match)

    def _boxes(self, found: Detections) -> Floats:
        """As shares of the picture."""
        return np.asarray(np.array([i.box for i in found.instances]) / np.tile(self.scene.picture.size, 2))

    def _fused(self, noun: str) -> Detections | None:
        observed, size = self.observed[noun], self.scene.picture.size
        if is_place(noun) and observed.picture:
            return fuse_place(observed, size, noun in BACKDROPS)
        if is_place(noun) or not (observed.closed_set or observed.candidates):
            return observed.closed_set
        found = fuse(observed, size, noun in BACKDROPS)
        _, name = detector_for(self.scene, noun) or (None, None)
        if observed.picture and not name:
            found = replace(found, familiar=phrases.is_familiar(self.scene.sources.networks, noun))
        if noun in ROLES and name != noun:
            found = replace(found, counted_as="person")
        if head(noun) in PERSON_KINDS and name != noun:
            return replace(found, instances=tuple(replace(i, kind=None) for i in found.instances))
        return found

    def _evidence(self, nouns: Iterable[str], *models: str) -> Evidence:
        return Evidence({noun: found for noun in nouns if (found := self._fused(noun))}, models=models)
