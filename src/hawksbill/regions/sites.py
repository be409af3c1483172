"""Regions that are lists of points."""

import numpy as np

from hawksbill.core.arrays import Floats, Ints, LatLon, Mask
from hawksbill.core.sphere import distance_m, to_space
from hawksbill.errors import require
from hawksbill.regions import globe, raster
from hawksbill.regions.region import Region

AT_SITE_M = 25.0
"""A record this close to a site is at it, as far as a GPS fix can tell."""


class Sites(Region):
    """Distinct points in a fixed order, so that the order of a file changes nothing. Repeats add their weights."""

    name = "a public list of sites"

    def __init__(self, lat: Floats, lon: Floats, weight: Floats | None = None) -> None:
        points, which = np.unique(lat.round(9) + 1j * lon.round(9), return_inverse=True)
        self.lat, self.lon = points.real + 0.0, points.imag + 0.0
        self.weight: Floats = np.bincount(which, weight).astype(np.float64)
        self.space = to_space(self.lat, self.lon, axis=0)
        self.span_m = globe.span_m(self.lat, self.lon)
        self._tree = require("scipy.spatial", extra="gis").KDTree(self.space.T)

    def __len__(self) -> int:
        return len(self.lat)

    def neighbours(self, lat: Floats, lon: Floats, count: int) -> tuple[Floats, Ints]:
        """The straight distances to the closest sites and their indices, closest first. No point may be blank."""
        ranks = np.arange(min(count, len(self))) + 1
        metres, index = self._tree.query(to_space(lat, lon), ranks)
        return metres, index

    def closest(self, lat: Floats, lon: Floats) -> Ints:
        return self.neighbours(lat, lon, 1)[1][:, 0]

    def nearest(self, lat: Floats, lon: Floats) -> LatLon:
        index, blank = self.closest(np.nan_to_num(lat), np.nan_to_num(lon)), np.isnan(lat + lon)
        return np.where(blank, np.nan, self.lat[index]), np.where(blank, np.nan, self.lon[index])

    def contains(self, lat: Floats, lon: Floats) -> Mask:
        return self.touches(lat, lon, AT_SITE_M)

    def touches(self, lat: Floats, lon: Floats, within_m: float | Floats) -> Mask:
        return distance_m(lat, lon, *self.nearest(lat, lon)) <= within_m

    def count_within(self, lat: Floats, lon: Floats, within_m: float) -> Ints:
        counts: Ints = self._tree.query_ball_point(to_space(lat, lon), within_m, return_length=True)
        return counts

    def masses(self, boxes: Floats) -> raster.Masses:
        """The weight of the sites in each cell of each window."""
        west, south, east, north = boxes.T
        first, last = np.searchsorted(self.lat, south), np.searchsorted(self.lat, north, "right")
        found = [
            start + np.flatnonzero((self.lon[start:stop] - left) % 360 <= right - left)
            for start, stop, left, right in zip(first, last, west, east, strict=True)
        ]
        site, window = np.concatenate(found), np.repeat(np.arange(len(boxes)), list(map(len, found)))
        x = (self.lon[site] - west[window]) % 360 * (raster.CELLS / (east - west))[window]
        y = (self.lat[site] - south[window]) * (raster.CELLS / (north - south))[window]
        return raster.binned(x, y, self.weight[site], window, boxes)
