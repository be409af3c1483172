"""The optimal mechanism on a public list of sites."""

import hashlib

import numpy as np

from hawksbill.core import sphere
from hawksbill.core.arrays import Floats, LatLon, map_points
from hawksbill.core.guarantee import COVERAGE, Guarantee
from hawksbill.core.key import Key
from hawksbill.core.mechanisms import PerPlace
from hawksbill.errors import InputError
from hawksbill.regions import posterior, program
from hawksbill.regions.confined import Confined
from hawksbill.regions.sites import AT_SITE_M, Sites

MAX_SITES = 120


class Optimal(Confined):
    """A record counts as being at its nearest site. The matrix has a row for each place that holds a site."""

    region: Sites

    def __init__(self, guarantee: Guarantee, key: Key, region: Sites, *, prior: posterior.Prior) -> None:
        if len(region) > MAX_SITES:
            raise InputError(f"--move optimal takes at most {MAX_SITES} sites. Use --move best.")
        self.guarantee, self.region, self.prior, self.move = guarantee, region, prior, "optimal"
        lat, lon = region.lat, region.lon
        loss_m = sphere.distance_m(lat[:, None], lon[:, None], lat, lon)
        if guarantee.per == "place":
            _, lat, lon = PerPlace(guarantee, key).places.locate(lat, lon)
        centres, self._row = np.unique(lat + 1j * lon, return_inverse=True)
        apart_m = sphere.distance_m(centres.real[:, None], centres.imag[:, None], centres.real, centres.imag)
        cost = np.zeros((len(centres), len(region)))
        np.add.at(cost, self._row, posterior.site_weights(region, prior)[:, None] * loss_m)
        counts = program.solve(
            apart_m * (guarantee.epsilon_per_m * sphere.RADIUS_M / sphere.MEAN_RADIUS_M), cost
        )

        self._limits = counts.cumsum(axis=1)
        digest = hashlib.sha256(counts.astype("<i8").tobytes()).hexdigest()
        self.own_draw = f"matrix {digest}"
        self._key = key.derive(guarantee.setting).derive(self.own_draw)
        order = loss_m.argsort(axis=1)
        covered = np.take_along_axis(counts[self._row], order, 1).cumsum(axis=1) >= COVERAGE * program.TOTAL
        bound_m = np.sort(loss_m)[np.arange(len(region)), covered.argmax(axis=1)].max()
        self.uncertainty_m = self._stated_m(
            max(guarantee.uncertainty_m, bound_m * sphere.MAX_STRETCH + AT_SITE_M)
        )
        self.sentence = (
            "Each record was assigned to the nearest of a public list of sites, "
            "and published at a site drawn by the optimal mechanism (Bordenabe et al. 2014). The "
            "promise and the stated uncertainty hold for the assigned sites."
        )

    def __call__(self, lat: Floats, lon: Floats) -> LatLon:
        return map_points(self._draw, lat, lon)

    def _draw(self, lat: Floats, lon: Floats) -> LatLon:
        row = self._row[self.region.closest(lat, lon)]
        if self.guarantee.per == "place":
            key, number = self._key, row
        else:
            key, number = Key.generate(), np.arange(len(row))
        words = key.scramble(np.stack([number, number], axis=1).astype(np.uint64))
        draw = words[:, 0] % np.uint64(program.TOTAL)
        site = (self._limits[row] <= draw.astype(np.int64)[:, None]).sum(axis=1)
        return self.region.lat[site], self.region.lon[site]
