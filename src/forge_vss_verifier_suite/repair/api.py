"""The public functions of repair. Like the others, they share one `Verifier`."""

from __future__ import annotations

import os

from ..domain.assertions import Claims, ContainmentAssertions, CountAssertions
from ..media.image import ImageSource
from ..request import make_request
from .engine import Plan, Repair, Repairer
from .inpainters import InpainterSource


def repair_image(
    image_path: ImageSource,
    count_assertions: CountAssertions | None = None,
    containment_assertions: ContainmentAssertions | None = None,
    scene_type: str | None = None,
    light_source_count: int | None = None,
    prompt: str | None = None,
    inpainter: InpainterSource = None,
    max_retries: int = 3,
    *,
    out: str | os.PathLike[str] | None = None,
) -> Repair:
    """Verify a picture and, if it fails, edit a copy until it passes. The copy is the result's `image`.

    `inpainter` is None for the built-in one, which only removes things, or a name such as `"a1111"`, a
    diffusers pipeline, or `function(image, mask, prompt)`. `out` is written if the verdict is PASS.
    """
    claims = Claims.from_arguments(count_assertions, containment_assertions, scene_type, light_source_count)
    return Repairer(None, inpainter, max_retries).repair(image_path, make_request(claims, prompt=prompt), out)


def plan_repair(
    image_path: ImageSource,
    count_assertions: CountAssertions | None = None,
    containment_assertions: ContainmentAssertions | None = None,
    scene_type: str | None = None,
    light_source_count: int | None = None,
    prompt: str | None = None,
) -> Plan:
    """Verify a picture and give the masks and prompts that would repair it, to be painted elsewhere."""
    claims = Claims.from_arguments(count_assertions, containment_assertions, scene_type, light_source_count)
    return Repairer().plan(image_path, make_request(claims, prompt=prompt))
