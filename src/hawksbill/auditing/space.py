"""Points as rows of x, y and z in metres, where a mean needs no care for poles or the antimeridian."""

from typing import Any

import numpy as np
import polars as pl
lazy from scipy.spatial import KDTree

from hawksbill.auditing.result import Spots
from hawksbill.core.arrays import Floats, Ints
from hawksbill.core.sphere import length


def to_spots(points: Floats) -> Spots:
    """The nearest point of the surface to each."""
    x, y, z = points.T
    return Spots(np.degrees(np.arctan2(z, np.hypot(x, y))), np.degrees(np.arctan2(y, x)))


def cell_keys(points: Floats, side_m: float) -> Ints:
    """A number for the cube that each point is in."""
    keys: Ints = np.floor(points / side_m).astype(np.int64) @ np.array([2_654_435_761**2, 2_654_435_761, 1])
    return keys


def codes(*columns: Any) -> Ints:
    """Numbers from 0 that are equal where all the columns are."""
    frame = pl.DataFrame({str(index): column for index, column in enumerate(columns)})
    keys = frame.hash_rows().to_numpy()
    return np.unique(keys, return_inverse=True)[1] if len(keys) else np.empty(0, np.int64)


def one_of_each(labels: Ints) -> Ints:
    """The index of one row for each label from 0, chosen without regard to order, in a mixed order."""
    mixed = np.random.default_rng(0).permutation(len(labels))
    chosen = np.empty(labels.max(initial=-1) + 1, np.int64)
    turn = labels[mixed]
    chosen[turn] = mixed
    return mixed[chosen[turn] == mixed]


def means(points: Floats, groups: Ints, weights: Floats | None = None) -> Floats:
    totals = [np.bincount(groups, axis if weights is None else axis * weights) for axis in points.T]
    centres: Floats = np.stack(totals, axis=1) / np.maximum(np.bincount(groups, weights), 1e-300)[:, None]
    return centres


def medians(points: Floats, groups: Ints) -> Floats:
    """Geometric medians, by Weiszfeld's iteration. Under Laplace noise they are the likeliest centres."""
    centres = means(points, groups)
    for _ in range(6):
        centres = means(points, groups, 1 / np.maximum(length(points - centres[groups]), 1))
    return centres


def busiest(points: Floats, side_m: float) -> Floats:
    """The densest spot, by mean shift from the fullest cube."""
    cubes = np.unique(cell_keys(points, side_m), return_inverse=True)[1]
    centre: Floats = points[cubes == np.bincount(cubes).argmax()].mean(axis=0)
    for _ in range(8):
        weights = np.exp(-0.5 * (length(points - centre) / side_m) ** 2)
        centre = weights @ points / weights.sum()
    return centre


def tree(points: Floats) -> Any:
    return KDTree(points, balanced_tree=False)


def spaced(points: Floats, gap_m: float) -> Ints:
    """The indices of points that are at least `gap_m` apart, preferring earlier ones."""
    candidates = np.sort(np.unique(cell_keys(points, gap_m / 2), return_index=True)[1])
    pairs = tree(points[candidates]).query_pairs(gap_m, output_type="ndarray")
    kept = np.ones(len(candidates), np.bool_)
    for earlier, later in pairs[np.argsort(pairs[:, 0])].tolist():
        if kept[earlier]:
            kept[later] = False
    return candidates[kept]
