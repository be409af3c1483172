"""Mechanisms whose every point is in a public region. The argument is in docs/regions.md."""

import math
from abc import ABC, abstractmethod
from threading import Lock
from typing import Any

import numpy as np

from hawksbill.core.arrays import Floats, LatLon, Mask, map_points
from hawksbill.core.guarantee import Guarantee, rounded_up
from hawksbill.core.key import Key
from hawksbill.core.lattice import Lattice
from hawksbill.core.mechanisms import mechanism_for
from hawksbill.core.sphere import MAX_STRETCH, distance_m, wrap
from hawksbill.core.units import counted, spoken, spoken_area, two_figures
from hawksbill.errors import InputError
from hawksbill.regions import Move, globe, posterior
from hawksbill.regions.area import DECIMALS, ROUNDING_M, Area
from hawksbill.regions.sites import Sites

_SAMPLE = 200
_NEARLY_NONE = 0.05
_NEVER_FAR_M = 2000.0  # maps disagree by less
_REMEMBERED = 500_000
_ODD_M = 7  # so that no true record at a site claims a release's uncertainty, as it could a round number


class Confined(ABC):
    """Called like a `Mechanism`, from any thread. A point depends on nothing else in its batch."""

    guarantee: Guarantee
    region: Area | Sites
    prior: posterior.Prior
    move: Move

    uncertainty_m: int
    """Covers a true point of the region with a probability of at least 99%."""

    sentence: str
    """For the public statement."""

    own_draw = ""
    """Names its draw, if that is not the one that the same setting gives without a region."""

    @abstractmethod
    def __call__(self, lat: Floats, lon: Floats) -> LatLon: ...

    @property
    def has_sites(self) -> bool:
        return isinstance(self.region, Sites)

    def could_give(self, lat: Floats, lon: Floats) -> Mask:
        """Whether each point is one that it publishes. In an area, few true points are."""
        if isinstance(self.region, Sites):
            return self.region.touches(lat, lon, ROUNDING_M)
        rows, which = globe.distinct(lat, lon)
        lat, lon = lat[rows], lon[rows]
        given = Lattice(self.guarantee.lattice_step_m).holds(lat, lon)
        given |= distance_m(lat, lon, *_fine(lat, lon)) <= ROUNDING_M
        given[~given] = self.region.on_margin(lat[~given], lon[~given])
        return (given & self.region.contains(lat, lon))[which]

    def _stated_m(self, bound_m: float) -> int:
        return rounded_up(bound_m) + _ODD_M * self.has_sites

    def as_dict(self) -> dict[str, Any]:
        return {
            "region": self.region.name,
            **({"options": dict(self.region.options)} if self.region.options else {}),
            "move": self.move,
            "prior": "uniform" if self.prior is None else "public",
            "uncertainty_m": self.uncertainty_m,
        }

    def check(self, lat: Floats, lon: Floats) -> None:
        """Refuse a region that is far from nearly all of these true points."""
        lat, lon = _sample(lat, lon)
        far_m = max(2 * self.guarantee.uncertainty_m, _NEVER_FAR_M)

        def fits(lat: Floats, lon: Floats) -> bool:
            return bool(self.region.touches(lat.clip(-90, 90), wrap(lon), far_m).mean() > _NEARLY_NONE)

        if not len(lat) or fits(lat, lon):
            return
        causes = {
            "Latitude and longitude may be swapped, in the data or in the region.": (lon, lat),
            "The sign of the latitudes may be wrong.": (-lat, lon),
            "The sign of the longitudes may be wrong.": (lat, -lon),
        }
        cause = next((cause for cause, points in causes.items() if fits(*points)), "")
        raise InputError(
            f"Nearly all the points are more than {spoken(far_m)} from {self.region.name}. "
            f"Check that --within names the right region, and the CRS of both. {cause}".strip()
        )

    def room(self, lat: Floats, lon: Floats) -> str:
        """How much an adversary who knows the region has left to search, round these published points."""
        lat, lon = _sample(lat, lon)
        if not len(lat):
            return "No point was published in the region."
        reach_m = self.guarantee.uncertainty_m
        if isinstance(self.region, Sites):
            sizes = self.region.count_within(lat, lon, reach_m).astype(np.float64)
            typical = int(np.median(sizes))
            left, tight = counted(typical, "site"), sizes < 2
            warning = "there is no other site that close, so the list gives the site away"
        else:
            sizes = _area_within(self.region, lat, lon, reach_m)
            typical_m2 = float(np.median(sizes))
            share = min(typical_m2 / (math.pi * reach_m**2), 1)
            left = f"{spoken_area(typical_m2)} ({two_figures(100 * share):g}% of that circle)"
            tight = sizes < math.pi * self.guarantee.radius_m**2
            warning = (
                f"that is less than a circle of radius {spoken(self.guarantee.radius_m)}, so the noise hides "
                "little from anyone who knows the region"
            )
        text = f"Within {spoken(reach_m)} of a typical published point, the region leaves {left} to search."
        return f"{text} For {max(tight.mean(), 0.01):.0%} of the points {warning}." if tight.any() else text


class Remapped(Confined):
    """The usual noisy point, then a move that sees that point and public data alone."""

    def __init__(
        self, guarantee: Guarantee, key: Key, region: Area | Sites, *, prior: posterior.Prior, move: Move
    ) -> None:
        self.guarantee, self.region, self.prior, self.move = guarantee, region, prior, move
        self._mechanism = mechanism_for(guarantee, key)
        self._scale_m = posterior.scale_m(guarantee)
        self._weights = posterior.site_weights(region, prior) if isinstance(region, Sites) else np.empty(0)
        # Noisy points in order, over their moves. The last column is off the Earth, so searches end in range.
        self._known = np.full((2, 1), 1000 + 0j)
        self._lock = Lock()
        plain_m = guarantee.uncertainty_m
        self.uncertainty_m = self._stated_m(plain_m + min(plain_m + 1, region.span_m))
        target = "the nearest point" if move == "nearest" else "the point with the least expected error"
        self.sentence = (
            f"Each noisy point was then moved to {target} in {region.name}"
            f"{'' if prior is None else ', under a public prior'}. That step saw only the noisy point and "
            "public data, so the promise is unchanged, but it limits only what the coordinates add to knowing "
            "the region. The stated uncertainty holds for records that truly lie in the region."
        )

    def __call__(self, lat: Floats, lon: Floats) -> LatLon:
        return map_points(self._recall, *self._mechanism(lat, lon))

    def _recall(self, lat: Floats, lon: Floats) -> LatLon:
        """Records repeat their places, so each noisy point is worked out once."""
        rows, which = globe.distinct(lat, lon)
        noisy, known = lat[rows] + 1j * lon[rows], self._known
        slot = np.searchsorted(known[0], noisy)
        if (known[0, slot] != noisy).any():
            with self._lock:
                known = self._known if self._known.shape[1] < _REMEMBERED else self._known[:, -1:]
                new = np.unique(noisy[known[0, np.searchsorted(known[0], noisy)] != noisy])
                new_lat, new_lon = self.remap(new.real.copy(), new.imag.copy())
                known = np.insert(
                    known, np.searchsorted(known[0], new), [new, new_lat + 1j * new_lon], axis=1
                )
                self._known = known
            slot = np.searchsorted(known[0], noisy)
        moved = known[1, slot][which]
        return moved.real, moved.imag

    def remap(self, lat: Floats, lon: Floats) -> LatLon:
        """The published point for each noisy one."""
        if self.move == "nearest":
            return self._nearest(lat, lon)
        if isinstance(self.region, Sites):
            index = posterior.best_sites(self.region, self._weights, lat, lon, self._scale_m)
            new_lat, new_lon = self.region.lat[index], self.region.lon[index]
        else:
            new_lat, new_lon = self._nearest(
                *posterior.medians(self.region, self.prior, lat, lon, self._scale_m)
            )
        # The stated uncertainty rests on this limit, however a prior pulls.
        far = distance_m(lat, lon, new_lat, new_lon) * MAX_STRETCH > self.guarantee.uncertainty_m
        new_lat[far], new_lon[far] = self._nearest(lat[far], lon[far])
        return new_lat, new_lon

    def _nearest(self, lat: Floats, lon: Floats) -> LatLon:
        """A point of the lattice if that is safely inside, since a thin strip may hold none."""
        if isinstance(self.region, Sites):
            return self.region.nearest(lat, lon)
        new_lat, new_lon = self._mechanism.lattice.snap(lat, lon)
        out = ~self.region.holds(new_lat, new_lon)
        new_lat[out], new_lon[out] = self.region.settle(*_fine(lat[out], lon[out]))
        return new_lat, new_lon


def _fine(lat: Floats, lon: Floats) -> LatLon:
    """The nearest points of a lattice of 44 cm. Their last decimal is 5, so that they can be known again."""
    units = np.floor(np.stack([lat.clip(max=89.999999), wrap(lon)]) * 10**DECIMALS / 40 + 0.125) * 40 + 15
    fine_lat, fine_lon = units / 10**DECIMALS
    return fine_lat, np.where(fine_lon > 180, fine_lon - 360, fine_lon)


def _sample(lat: Floats, lon: Floats) -> LatLon:
    rows = np.flatnonzero(~np.isnan(lat + lon))
    rows = rows[:: 1 + len(rows) // _SAMPLE]
    return lat[rows], lon[rows]


def _area_within(area: Area, lat: Floats, lon: Floats, reach_m: float) -> Floats:
    points, which = np.unique(lat + 1j * lon, return_inverse=True)
    masses = area.masses(globe.boxes_around(points.real, points.imag, reach_m))
    close = distance_m(points.real[:, None], points.imag[:, None], masses.lat, masses.lon) <= reach_m
    return (masses.weight * close).sum(axis=1)[which]
