"""A point snapped to a grid lies in a known cell, and the cells of two grids overlap in a sliver."""

from collections.abc import Iterator

import numpy as np

from hawksbill.auditing.result import NEAR
from hawksbill.auditing.scene import Attack, Guesses, Scene
from hawksbill.core.arrays import Floats
from hawksbill.core.sphere import length, to_space

_FEWEST_POINTS = 5
_UNIT_DEG = 1e-7


def _cell_edges(seen: Floats, true: Floats) -> tuple[Floats, Floats] | None:
    """Each row's cell along one axis, if the published values are on a grid whose cells hold the truth."""
    gaps = np.diff(np.unique(np.rint(seen / _UNIT_DEG).astype(np.int64)))
    if not len(gaps):
        return None
    outward = np.where(seen < 0, -1.0, 0.0)
    for step in (int(np.gcd.reduce(gaps)) * _UNIT_DEG, int(gaps.min()) * _UNIT_DEG):
        steps = gaps * _UNIT_DEG / step
        if np.abs(steps - np.rint(steps)).max() > 0.05:
            continue
        for start in (-0.5, 0.0, -1.0, outward):  # centres, either corner, or digits cut off
            low = seen + start * step
            if ((true >= low - 1e-3 * step) & (true <= low + 1.001 * step)).all():
                return low, low + step
    return None


def _cells(scene: Scene) -> Floats | None:
    """The south, north, west and east edges for each row."""
    if len(scene.distinct) < _FEWEST_POINTS:
        return None
    down = _cell_edges(scene.seen_spots.lat, scene.true_spots.lat)
    across = down and _cell_edges(scene.seen_spots.lon, scene.true_spots.lon)
    return np.array([*down, *across]) if down and across else None


def _grids(scene: Scene) -> Iterator[Guesses]:
    gridded = [(each, cells) for each in (scene, *scene.earlier) if (cells := _cells(each)) is not None]
    if not gridded:
        return
    edges = np.repeat([[-np.inf], [np.inf], [-np.inf], [np.inf]], len(scene.truth.points), axis=1)
    for each, cells in gridded:
        for edge, side, tighter in zip(edges, cells, (np.maximum, np.minimum) * 2, strict=True):
            edge[each.record] = tighter(edge[each.record], side)
    rows = np.flatnonzero(np.isfinite(edges[0, scene.record]))
    south, north, west, east = edges[:, scene.record[rows]]
    at = to_space((south + north) / 2, (west + east) / 2)
    proven = length(to_space(south, west) - at) <= NEAR * scene.radius_m
    yield Guesses(at, scene.true[rows], scene.draw[rows], proven=proven, pooled=False)


GRIDS = Attack(
    "grids",
    "Intersecting grids",
    "Where points are snapped to a grid, someone works out each cell, and where the cells of releases overlap.",
    "no release is on a grid",
    _grids,
)
