"""DINOv2's patch features, made once a picture for the heads that read shadows and which way is up."""

from ..models.dinov2 import Features, embed
from .scene import Scene


def features(scene: Scene) -> Features:
    return embed(scene.sources.networks, scene.picture.pixels)
