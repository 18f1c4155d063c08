"""The level lines of one surface must meet in one point.

Edges that lie one above another between the same two verticals, such as a column of windows, are on one
plane. Their slope must then change evenly with height, wherever the horizon is.
"""

import numpy as np

from ...domain.lines import Floats, Mask, Segments
from ...domain.outcomes import Outcome, failed, held, not_applicable, passed
from ...domain.structure import Family, Structure
from ..deviation import with_deviation
from .conflict import conflict, family_record

KIND = "surface_convergence"
SHORTEST_PX = 8
"""A shorter edge's direction is uncertain by more than 3 degrees."""
FEWEST_EDGES, FEWEST_STRAYS = 8, 5
"""Fewer than two windows' worth show nothing about a surface."""
MOST_EDGES = 400
"""The longest. The work grows with the square of their number."""
FEWEST_IN_COLUMN = 4
"""Two edges fit any trend, and of three none can be blamed."""
COLUMN_HEIGHT = 0.25
"""In frame units. Edges further apart are often on different buildings."""
END_PLAY_PX, END_PLAY_SHARE = 3, 0.12
"""How far the ends of two edges in one column may differ: in pixels, or as a share of their width."""
STRAY = np.radians([1.5, 14])
"""An edge further off than the second is a diagonal by design, such as a brace, a gable or a shadow."""
SIGMAS = 2.6
"""Noise alone makes one edge in a hundred stray."""
PATCH_RADIUS = 0.2
"""In frame units: about one facade."""
CLEAR, MARGINAL = 12.0, 2.5
"""The number of stray edges in a patch, times their share of it. Few real buildings reach the second."""
HALVING_DEG = 2.0
"""As for the walls' horizon."""


def check_surfaces(structure: Structure) -> Outcome:
    edges, misses = _column_misses(structure)
    if len(edges) < FEWEST_EDGES:
        return not_applicable(KIND, "No surface has enough stacked edges to compare.", reason="too_few_edges")
    stray = np.abs(misses) > np.maximum(STRAY[0], SIGMAS * edges.noise)
    patches = np.linalg.norm(edges.middles[:, None] - edges.middles, axis=-1) < PATCH_RADIUS
    counts = (patches & stray).sum(axis=1)
    weights = (counts >= FEWEST_STRAYS) * counts**2 / patches.sum(axis=1)
    if weights.max() >= MARGINAL:
        patch = patches[weights.argmax()]
        return _disagreement(
            structure, edges[patch], misses[patch], stray[patch], clear=weights.max() >= CLEAR
        )
    message = f"{int((~stray).sum())} of {len(edges)} stacked edges converge with their neighbours."
    outcome = passed(KIND, message, 0.5 + 0.003 * len(edges), measured=round(float(stray.mean()), 2))
    return _with_typical(outcome, misses)


def _with_typical(outcome: Outcome, misses: Floats) -> Outcome:
    degrees = np.degrees(np.abs(misses))
    return with_deviation(
        outcome, float(np.median(degrees)), degrees.std() / len(degrees) ** 0.5, HALVING_DEG
    )


def _column_misses(structure: Structure) -> tuple[Segments, Floats]:
    """The edges that stand in columns, and the angle by which each departs from its column's trend."""
    edges = structure.edges
    edges = edges[edges.lengths >= SHORTEST_PX * edges.pixel][:MOST_EDGES]
    if structure.zenith is None or not len(edges):
        return edges[:0], np.zeros(0)
    zx, zy, zw = structure.zenith.point
    x, y = edges.ends[:, ::2], edges.ends[:, 1::2]
    # Seen so that the verticals are upright and parallel.
    u, v = (x - y * zx / zy) / (1 - y * zw / zy), y / (1 - y * zw / zy)
    slopes, heights, spans = (np.diff(v) / np.diff(u))[:, 0], v.mean(axis=1), np.sort(u)
    play = np.maximum(END_PLAY_PX * edges.pixel, END_PLAY_SHARE * np.diff(spans))
    rise, tilts = heights - heights[:, None], np.arctan(slopes)
    column = (np.abs(spans[:, None] - spans).max(axis=-1) < play) & (np.abs(rise) < COLUMN_HEIGHT)
    misses = tilts - np.arctan(_trend(column, rise, slopes))
    column &= np.abs(misses) < STRAY[1]
    misses = tilts - np.arctan(_trend(column, rise, slopes))
    tested = (column.sum(axis=1) >= FEWEST_IN_COLUMN) & column.diagonal()
    return edges[tested], misses[tested]


def _trend(column: Mask, rise: Floats, slopes: Floats) -> Floats:
    """For each edge, the slope at its own height of a straight fit to its column."""
    weights = column / np.maximum(column.sum(axis=1, keepdims=True), 1)
    middle = (weights * rise).sum(axis=1)
    apart = rise - middle[:, None]
    gradient = (weights * apart) @ slopes / ((weights * apart**2).sum(axis=1) + 1e-7)
    return np.asarray(weights @ slopes - gradient * middle)


def _meeting(segments: Segments) -> Family:
    lines = segments.lines / segments.noise[:, None]
    point = np.linalg.eigh(lines.T @ lines)[1][:, 0]
    return Family(segments, point, np.zeros((3, 3)))


def _disagreement(
    structure: Structure, edges: Segments, misses: Floats, stray: Mask, *, clear: bool
) -> Outcome:
    frame = structure.frame
    rising = misses > 0
    one_way = stray & (rising if misses[stray].sum() > 0 else ~rising)
    if one_way.all():
        one_way = np.abs(misses) > np.median(np.abs(misses))
    culprit, others = _meeting(edges[one_way]), _meeting(edges[~one_way])
    error = float(np.degrees(np.median(np.abs(misses[stray]))))
    message = (
        f"The lines of one surface do not meet: {int(stray.sum())} of its {len(edges)} edges stray, "
        f"by about {error:.0f} degrees."
    )
    families = [family_record(frame, culprit), family_record(frame, others)]
    found = conflict(frame, message, families, others.point, error, clear=clear)
    report, confidence = (failed, 0.7) if clear else (held, 0.4)
    outcome = report(KIND, [found], confidence, measured=round(float(stray.mean()), 2))
    return _with_typical(outcome, misses[stray])
