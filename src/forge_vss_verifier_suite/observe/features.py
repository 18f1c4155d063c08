"""DINOv2's patch features, made once a picture for the heads that read shadows and which way is up."""

from ..models.dinov2 import PATCHES, Features, embed
from .scene import Scene

COARSE, FINE = PATCHES // 4, PATCHES
"""Patches in the first and the second pass. The first takes a quarter of the time, and most pictures need
no other."""


def features(scene: Scene, patches: int) -> Features:
    return embed(scene.sources.networks, scene.picture.pixels, patches)
