"""Points on an equal-area map of their own, and the areas and distances that ecologists take from them."""

import math
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Self

import numpy as np
lazy from scipy.ndimage import gaussian_filter
lazy from scipy.spatial import ConvexHull, KDTree, QhullError

from hawksbill.core.arrays import Floats, Ints, LatLon
from hawksbill.regions.globe import distinct

_AUTHALIC_RADIUS_M = 6_371_007.2
_AUTHALIC_SHIFT = 0.0044784  # sin(authalic latitude) = s - this * s * (1 - s²), to 1e-5, on WGS 84
_STEPS_PER_BANDWIDTH = 3
_AOO_SIDE_M = 2_000
_FEW = 1_000  # points, whose hull is quicker found than narrowed down


def unit_vectors(lat: Floats, lon: Floats) -> Floats:
    """Three rows, on the sphere that has the areas of WGS 84."""
    up, turn = np.sin(np.radians(lat)), np.radians(lon)
    up -= _AUTHALIC_SHIFT * up * (1 - up * up)
    out = np.sqrt(1 - up * up)
    return np.stack([out * np.cos(turn), out * np.sin(turn), up])


def degrees(vectors: Floats) -> LatLon:
    """The inverse of `unit_vectors`."""
    x, y, z = vectors
    up = z
    for _ in range(4):
        up = z + _AUTHALIC_SHIFT * up * (1 - up * up)
    return np.degrees(np.arcsin(up.clip(-1, 1))), np.degrees(np.arctan2(y, x))


def chord_m(first: Floats, second: Floats) -> Floats:
    """The straight distance between unit vectors: within 0.3% of that on the ground, up to 1,000 km."""
    gap = first - second
    metres: Floats = np.sqrt(np.einsum("ij,ij->j", gap, gap)) * _AUTHALIC_RADIUS_M
    return metres


def axes_at(vectors: Floats) -> Floats:
    """East, north and up at the middle of the points."""
    x, y, z = vectors.mean(axis=1)
    turn, tilt = math.atan2(y, x), math.atan2(z, math.hypot(x, y))
    east = np.array([-math.sin(turn), math.cos(turn), 0])
    up = np.array([math.cos(tilt) * math.cos(turn), math.cos(tilt) * math.sin(turn), math.sin(tilt)])
    return np.stack([east, np.cross(up, east), up])


@dataclass(frozen=True, repr=False, eq=False)
class Cloud:
    """The records' points, true or published. Each view of them is worked out once, when first needed."""

    lat: Floats
    lon: Floats
    truth: Cloud | None = None
    memo: dict[Any, Any] = field(default_factory=dict)
    """For work that several conclusions share."""

    def moved_to(self, points: LatLon) -> Self:
        return type(self)(*points, truth=self)

    @cached_property
    def vectors(self) -> Floats:
        return unit_vectors(self.lat, self.lon)

    @cached_property
    def axes(self) -> Floats:
        return self.truth.axes if self.truth else axes_at(self.vectors)

    @cached_property
    def xy(self) -> Floats:
        return project(self.vectors, self.axes)

    @cached_property
    def moved_m(self) -> Floats:
        return chord_m(self.vectors, (self.truth or self).vectors)

    @cached_property
    def shuffled(self) -> Ints:
        """The records in a fixed random order, so that the first few are a fair sample."""
        return np.random.default_rng(0).permutation(len(self.lat))

    @cached_property
    def distinct(self) -> tuple[Ints, Ints]:
        """One record at each distinct point, and each record's index among those."""
        return distinct(self.lat, self.lon)

    @cached_property
    def tree(self) -> Any:
        """Of the distinct points' unit vectors."""
        return KDTree(self.vectors[:, self.distinct[0]].T, balanced_tree=False, compact_nodes=False)


def project(vectors: Floats, axes: Floats) -> Floats:
    """Two rows of metres, in Lambert's azimuthal equal-area projection. It has no seam or pole nearby."""
    turned = np.einsum("ij,jk->ik", axes, vectors)
    xy: Floats = turned[:2] * (_AUTHALIC_RADIUS_M * np.sqrt(2 / np.maximum(1 + turned[2], 1e-12)))
    return xy


def polygon_km2(xy: Floats) -> float:
    """The area of the convex hull."""
    try:
        return float(ConvexHull((_outer(xy) if xy.shape[1] > _FEW else xy).T).volume) / 1e6
    except QhullError:  # fewer than three points, or all on one line
        return 0.0


def _outer(xy: Floats) -> Floats:
    """The furthest points in eight directions, and those outside their octagon. No other is on the hull."""
    x, y = xy
    ways = x, x + y, y, y - x
    corners = [way.argmax() for way in ways] + [way.argmin() for way in ways]
    keep = np.zeros(len(x), np.bool_)
    keep[corners] = True
    for start, end in zip(corners, corners[1:] + corners[:1], strict=True):
        keep |= (x[end] - x[start]) * (y - y[start]) < (y[end] - y[start]) * (x - x[start])
    return xy[:, keep]


def core_polygon_km2(xy: Floats, share: float) -> float:
    """The area of the convex hull of this share of the points, nearest to their mean."""
    squares = np.square(xy - xy.mean(axis=1, keepdims=True)).sum(axis=0)
    last = math.ceil(share * len(squares)) - 1
    return polygon_km2(xy[:, squares <= np.partition(squares, last)[last]])


def occupied_km2(xy: Floats) -> float:
    """The area of the occupied 2 km cells: the least of four grids, half a cell apart."""
    x, y = np.floor(xy * (2 / _AOO_SIDE_M)).astype(np.int32)
    # The map is under 2**16 cells wide, and keys of 32 bits sort twice as fast as those of 64.
    grids = (np.sort((x + i) // 2 * 2**16 + (y + j) // 2) for i in (0, 1) for j in (0, 1))
    return min(int(np.count_nonzero(np.diff(cells))) + 1 for cells in grids) * _AOO_SIDE_M**2 / 1e6


def kernel_km2(xy: Floats) -> tuple[float, float]:
    """The least areas that hold 50% and 95% of a Gaussian kernel density, at the reference bandwidth."""
    count = xy.shape[1]
    step_m = math.sqrt(xy.var(axis=1, ddof=1).mean()) * count ** (-1 / 6) / _STEPS_PER_BANDWIDTH
    if step_m < 1e-4:
        return 0.0, 0.0
    cells = np.rint((xy - xy.mean(axis=1, keepdims=True)) / step_m).astype(np.int64)
    # Beyond 20 standard deviations lie at most 0.5% of the points, which would only make the grid huge.
    cells = cells[:, (abs(cells) < 20 * _STEPS_PER_BANDWIDTH * count ** (1 / 6)).all(axis=0)]
    margin = 4 * _STEPS_PER_BANDWIDTH
    cells += margin - cells.min(axis=1, keepdims=True)
    height, width = cells.max(axis=1) + margin + 1
    counts = np.bincount(cells[0] * width + cells[1], minlength=height * width).reshape(height, width)
    density = gaussian_filter(counts / count, _STEPS_PER_BANDWIDTH, mode="constant")
    held = np.sort(density[density > 0])[::-1].cumsum()
    core, most = np.interp([0.5, 0.95], held, np.arange(1, len(held) + 1)) * step_m**2 / 1e6
    return float(core), float(most)


def neighbour_m(cloud: Cloud) -> float:
    """The mean distance from each distinct point to the nearest other."""
    if cloud.tree.n < 2:
        return 0.0
    chords, _ = cloud.tree.query(cloud.tree.data[cloud.tree.indices], k=[2])  # quicker in the tree's order
    return float(2 * _AUTHALIC_RADIUS_M * np.arcsin(np.minimum(chords / 2, 1)).mean())
