"""Boxes around whatever stands out, for labels that the detector has no class for."""

from __future__ import annotations

from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from ...domain.geometry import Box
from ...models.detr import Queries
from .candidates import areas, overlaps

MOST_REGIONS = 10
_SMALLEST, _LARGEST = 0.008, 0.9
_SAME_FROM = 0.7


class Region(NamedTuple):
    box: Box
    """As shares of the picture."""
    votes: float
    """How firmly the segmentations and the detector agree that this is one thing."""


def regions(patches: NDArray[Any], queries: Queries) -> list[Region]:
    """From rows x columns x channels of self-supervised features, and the detector's boxes of any class."""
    proposals = [Region(box, 1.0) for box in _segments(patches)]
    proposals += [
        Region(Box(*box.tolist()), 4 * float(score) + 0.3)
        for box, score in zip(queries.boxes, queries.scores.sum(axis=1), strict=True)
    ]
    remaining = [region for region in proposals if _SMALLEST < region.box.area < _LARGEST]
    boxes, votes = np.array([r.box for r in remaining]).reshape(-1, 4), np.array([r.votes for r in remaining])
    iou = overlaps(boxes, boxes)[1]
    found: list[Region] = []
    while len(found) < MOST_REGIONS and votes.any():
        weights = (iou > _SAME_FROM) * votes
        # Size counts too, or stains and pebbles would take every place.
        best = (weights.sum(axis=1) * (votes > 0) * areas(boxes) ** 0.4).argmax()
        found.append(Region(Box(*np.average(boxes, 0, weights[best]).tolist()), float(weights[best].sum())))
        votes = votes * (iou[best] < 0.6)
    return found


def _segments(patches: NDArray[Any]) -> list[Box]:
    """The connected parts of spectral clusterings at several granularities (Shi and Malik, 2000)."""
    rows, columns, _ = patches.shape
    flat = patches.reshape(rows * columns, -1)
    flat = flat - flat.mean(axis=0)
    flat /= np.linalg.norm(flat, axis=1, keepdims=True) + 1e-6
    affinity = np.maximum(flat @ flat.T, 0) ** 2 + 1e-6
    scale = affinity.sum(axis=1) ** -0.5
    vectors = np.linalg.eigh(affinity * scale * scale[:, None])[1][:, ::-1]
    boxes = []
    for clusters in (2, 3, 4, 5, 6, 8, 10):
        points = vectors[:, :clusters] / (np.linalg.norm(vectors[:, :clusters], axis=1, keepdims=True) + 1e-9)
        seeds = [int(scale.argmin())]
        while len(seeds) < clusters:
            seeds.append(int((points @ points[seeds].T).max(axis=1).argmin()))
        labels = (points @ points[seeds].T).argmax(axis=1)
        for _ in range(5):
            centres = np.eye(clusters)[labels].T @ points
            labels = (points @ (centres / (np.linalg.norm(centres, axis=1, keepdims=True) + 1e-9)).T).argmax(
                axis=1
            )
        for label in range(clusters):
            mask = (labels == label).reshape(rows, columns).astype(np.uint8)
            for x, y, width, height, area in cv2.connectedComponentsWithStats(mask)[2][1:].tolist():
                if area >= 4:
                    boxes.append(Box(x / columns, y / rows, (x + width) / columns, (y + height) / rows))
    return boxes
