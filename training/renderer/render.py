"""Bodies, lights and a camera to linear radiance with per-pixel labels."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from . import kernels
from .camera import Camera
from .meshes import Mesh, merge
from .textures import SIDE, Material, bank

Part = tuple[Mesh, Material]
NOTHING = 255
"""In a label map: the sky, or no caster."""
UP = np.array([0.0, 0.0, 1.0])


@dataclass(frozen=True)
class Sun:
    azimuth: float
    """Radians, clockwise from straight ahead."""
    elevation: float
    colour: np.ndarray
    softness: float = 0.005
    """Its angular radius."""

    @property
    def direction(self) -> np.ndarray:
        level = np.cos(self.elevation)
        return np.array([level * np.sin(self.azimuth), level * np.cos(self.azimuth), np.sin(self.elevation)])


@dataclass(frozen=True)
class Sky:
    light: np.ndarray
    """The ambient light from above."""
    bounce: np.ndarray
    """And from below."""
    zenith: np.ndarray
    horizon: np.ndarray
    cloud_cover: float = 0.3
    cloud_texture: int = 0
    haze_m: float = 2000.0


@dataclass
class Body:
    parts: Sequence[Part]
    casts: bool = True
    visible: bool = True
    suns: Sequence[Sun] | None = None
    """The suns that its shadows obey, one for each of the scene's, if they are to be wrong."""

    @cached_property
    def mesh(self) -> Mesh:
        return merge([mesh for mesh, _ in self.parts])


@dataclass(frozen=True)
class Frame:
    radiance: np.ndarray
    body: np.ndarray
    """The index of the body that each pixel shows."""
    normal: np.ndarray
    covers: np.ndarray
    """For each sun, the share of it that is hidden."""
    casters: np.ndarray
    """For each sun, the index of the last body that hides it."""
    averted: np.ndarray
    """1 where the surface faces away from a sun."""


def render(camera: Camera, bodies: Sequence[Body], suns: Sequence[Sun], sky: Sky) -> Frame:
    """At most 255 bodies. The ground is a body like any other, with `casts=False`."""
    shown = [(index, *part) for index, body in enumerate(bodies) if body.visible for part in body.parts]
    mesh = merge([part for _, part, _ in shown])
    face_parts = np.repeat(np.arange(len(shown)), [len(part.faces) for _, part, _ in shown])
    a, b, c = mesh.vertices[mesh.faces.T]
    face_normals = np.cross(b - a, c - a)
    face_normals /= np.linalg.norm(face_normals, axis=1, keepdims=True) + 1e-30
    points = camera.homogeneous(mesh.vertices)
    nearest, depth, weights = kernels.rasterise(
        points, points[:, 2].copy(), mesh.faces, camera.width, camera.height
    )
    position, normal, albedo, finish = kernels.surfaces(
        *(nearest, depth, weights, (mesh.vertices, mesh.faces, mesh.normals), face_normals, face_parts),
        *(np.array([material.row() for *_, material in shown]), bank()),
        *(camera.position, float(camera.focal_px), sky.cloud_texture),
    )
    labels = np.append(np.array([index for index, *_ in shown])[face_parts], NOTHING).astype(np.uint8)[
        nearest
    ]

    covers = np.zeros((len(suns), *depth.shape), np.float32)
    casters = np.full(covers.shape, NOTHING, np.uint8)
    overhead, unused = np.zeros_like(depth[::2, ::2]), np.zeros_like(labels[::2, ::2])
    halved = position[::2, ::2].copy(), normal[::2, ::2].copy()
    for index, body in enumerate(bodies):
        if body.casts:
            for sun, cover, caster in zip(body.suns or suns, covers, casters, strict=True):
                _cast(camera, body.mesh, sun, position, normal, index, cover, caster)
            if body.visible:
                _cast(camera, body.mesh, Sun(0, np.pi / 2, UP, 0.9), *halved, index, overhead, unused)

    radiance, averted = kernels.shade(
        *(position, normal, albedo, finish, covers),
        *(np.reshape([getattr(sun, key) for sun in suns], (-1, 3)) for key in ("direction", "colour")),
        *(_occlusion(depth, overhead), sky.light, sky.bounce, camera.position),
    )
    clear = cv2.exp(np.minimum(depth, 1e5) / np.float32(-sky.haze_m))
    radiance = cv2.blendLinear(radiance, _sky(camera, sky), clear, 1 - clear)
    solid = labels != NOTHING
    return Frame(radiance, labels, normal, covers * solid, casters, averted * solid)


def _cast(
    camera: Camera,
    mesh: Mesh,
    sun: Sun,
    position: np.ndarray,
    normal: np.ndarray,
    owner: int,
    cover: np.ndarray,
    caster: np.ndarray,
) -> None:
    """Each body has a shadow map of its own, so that small and large ones are equally sharp."""
    towards = sun.direction
    across = np.array([np.cos(sun.azimuth), -np.sin(sun.azimuth), 0])
    axes = np.stack([across, np.cross(towards, across), -towards])
    local = mesh.vertices @ axes.T
    low, high = local.min(0), local.max(0)
    extent = 1.3 * (high - low)[:2].max()

    travel = mesh.vertices[:, 2] / towards[2] if towards[2] > 0 else np.full(len(local), 30.0)
    reach = np.concatenate([mesh.vertices, mesh.vertices - np.outer(travel, towards)])
    pixels = camera.project(reach) * (cover.shape[1] / camera.width)
    window = np.array([0, 0, *cover.shape[::-1]])
    if np.isfinite(pixels).all():
        pad = 0.15 * np.ptp(pixels, axis=0).max() + 2
        window = np.clip([*pixels.min(0) - pad, *pixels.max(0) + pad], 0, np.tile(window[2:], 2)).astype(int)
    if (window[2:] <= window[:2]).any():
        return

    side = 48 if sun.softness > 0.5 else int(np.clip(1.3 * (window[2:] - window[:2]).max(), 64, 400))
    scale = np.array([side / extent, side / extent, 1])
    shift = np.append(side / 2 - (low + high)[:2] / 2 * scale[0], 0)
    points = local * scale + shift
    values, points[:, 2] = points[:, 2].copy(), 1
    depths = kernels.rasterise(points, values, mesh.faces, side, side)[1]
    width = 2 * int(min(np.ptp(reach @ towards) * sun.softness * scale[0], side / 9)) + 5
    blockers = cv2.erode(depths, np.ones((width, width), np.uint8))
    to_map = np.column_stack([axes * scale[:, None], shift])
    kernels.cast(
        position, normal, window, to_map, depths, blockers, extent / side, sun.softness, owner, cover, caster
    )


def _occlusion(depth: np.ndarray, overhead: np.ndarray) -> np.ndarray:
    """How much of the sky's light arrives: less under things, and less in the depth buffer's creases."""
    nearness = 1 / np.minimum(depth[::2, ::2], 1e4)
    crease = np.clip(cv2.blur(nearness, (9, 9)) / nearness - 1, 0, 0.015) * 14
    arriving = (1 - 0.55 * cv2.blur(overhead, (5, 5))) * (1 - crease)
    return cv2.resize(arriving, depth.shape[::-1])


def _sky(camera: Camera, sky: Sky) -> np.ndarray:
    y, x = np.mgrid[: camera.height : 4, : camera.width : 4] + 2.0
    rays = np.dstack([x, y, np.ones_like(x)]) @ np.linalg.inv(camera.matrix).T
    rise = np.clip(rays[..., 2:] / np.linalg.norm(rays, axis=2, keepdims=True), 0, 1)
    clear = sky.zenith + (sky.horizon - sky.zenith) * np.exp(-6 * rise)
    where = (rays[..., :2] / (np.abs(rays[..., 2:]) + 0.12) * 30).astype(np.float32)
    texture = bank()[sky.cloud_texture, : SIDE * SIDE].reshape(SIDE, SIDE, 3)
    clouds = cv2.remap(texture, where, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_WRAP)
    cloudy = np.clip(clouds[..., 2:] + 4 * sky.cloud_cover - 2, 0, 1) * np.minimum(rise * 20, 1)
    white = sky.horizon.max() * (0.75 + 0.5 * clouds[..., :1])
    return cv2.resize((clear + (white - clear) * cloudy).astype(np.float32), (camera.width, camera.height))
