"""The point with the least expected distance from the truth, given a noisy point and public data alone."""

import math

import numpy as np

from hawksbill.core.arrays import Floats, Ints, LatLon
from hawksbill.core.guarantee import Guarantee
from hawksbill.core.key import KEY_BYTES, Key
from hawksbill.core.places import Places
from hawksbill.regions import globe, raster
from hawksbill.regions.area import Area
from hawksbill.regions.globe import Singles
from hawksbill.regions.sites import Sites

type Prior = Area | Sites | None

UNLISTED = 0.05
"""How likely ground outside a prior's polygons is, beside ground inside them."""

# In units of the scale of the noise. A window has cells of side 1.
_FELT = 4.0  # a border further off than this moves the median by about a step of the lattice
_SEEN = 6.0  # a window round a point shows the region well if it is this close
_ANCHOR = 4.0  # points in one square of this side share a window
_BLUR = 0.35  # how far a cell's mass is from its centroid

_WINDOWS_AT_ONCE = 256
_STEPS = 10
_NEIGHBOURS = 64


def scale_m(guarantee: Guarantee) -> float:
    """Of the Laplace noise that has the same mean square as the noise and the way to a place's centre."""
    return math.hypot(1 / guarantee.epsilon_per_m, guarantee.cell_side_m / 6)


def medians(area: Area, prior: Prior, lat: Floats, lon: Floats, scale_m: float) -> LatLon:
    """The geometric median of each posterior. It can lie outside the area, as in a bay."""
    inside = area.contains(lat, lon)
    near = area.near_border(lat, lon, _FELT * scale_m)
    focus_lat, focus_lon = lat.copy(), lon.copy()
    far = np.flatnonzero(~inside & ~near)
    far = far[~area.near_border(lat[far], lon[far], _SEEN * scale_m)]
    focus_lat[far], focus_lon[far] = area.settle(lat[far], lon[far])

    rows = np.flatnonzero(near | ~inside | (prior is not None))
    if not len(rows):
        return lat, lon
    anchors = Places(min(_ANCHOR * scale_m, 1e6), Key(bytes(KEY_BYTES))).locate(
        focus_lat[rows], focus_lon[rows]
    )
    centres, window = np.unique(anchors.lat + 1j * anchors.lon, return_inverse=True)
    for group, members in globe.runs(window // _WINDOWS_AT_ONCE):
        some = centres[group * _WINDOWS_AT_ONCE : (group + 1) * _WINDOWS_AT_ONCE]
        mass, east, north = _windows(area, prior, some.real, some.imag, scale_m)
        members = members[mass.sum(axis=1)[window[members] % _WINDOWS_AT_ONCE] > 0]
        for block in globe.blocks(len(members), 128):
            at, own = rows[members[block]], window[members[block]] % _WINDOWS_AT_ONCE
            origin = some.real[own], some.imag[own]
            x, y = (axis / np.float32(scale_m) for axis in globe.to_plane(*origin, lat[at], lon[at]))
            median = _median(mass[own], east[own], north[own], x, y)
            east_m, north_m = (axis.astype(np.float64) * scale_m for axis in median)
            focus_lat[at], focus_lon[at] = globe.from_plane(*origin, east_m, north_m)
    return focus_lat, focus_lon


def _windows(
    area: Area, prior: Prior, lat: Floats, lon: Floats, scale_m: float
) -> tuple[Singles, Singles, Singles]:
    """The prior round each point, as masses at offsets in units of the scale."""
    boxes = globe.boxes_around(lat, lon, raster.CELLS / 2 * scale_m)
    masses = area.masses(boxes)
    weight = masses.weight / (masses.weight.sum(axis=1, keepdims=True) + 1e-300)
    if prior is not None:
        known = prior.masses(boxes)
        if isinstance(prior, Sites):  # the rest of the window counts as one more average point
            extra = known.weight / prior.weight.mean() * (weight > 0)
        else:
            extra = weight / UNLISTED * (known.weight / (masses.weight + 1e-9)).clip(max=1)
        weight = np.hstack([weight, extra])
        masses = raster.Masses(*map(np.hstack, zip(masses, known, strict=True)))
    east, north = globe.to_plane(lat[:, None], lon[:, None], masses.lat, masses.lon)
    return weight.astype(np.float32), east / np.float32(scale_m), north / np.float32(scale_m)


def _median(mass: Singles, east: Singles, north: Singles, x: Singles, y: Singles) -> tuple[Singles, Singles]:
    """Weiszfeld's iteration from the mean, for a fixed number of steps so that no row depends on another."""

    def distances(x: Singles, y: Singles) -> Singles:
        square = (east - x[:, None]) ** 2
        square += (north - y[:, None]) ** 2
        square += np.float32(_BLUR**2)
        return np.sqrt(square, out=square)

    def mean(weight: Singles) -> tuple[Singles, Singles]:
        total = weight.sum(axis=1)
        x, y = ((weight * axis).sum(axis=1) / total for axis in (east, north))
        return np.asarray(x, np.float32), np.asarray(y, np.float32)

    away = np.where(mass > 0, distances(x, y), np.float32(np.inf))
    posterior = mass * np.exp((away.min(axis=1, keepdims=True) - away).clip(-30))
    x, y = mean(posterior)
    for _ in range(_STEPS):
        new_x, new_y = mean(posterior / distances(x, y))
        x, y = x + np.float32(1.5) * (new_x - x), y + np.float32(1.5) * (new_y - y)
    return x, y


def site_weights(sites: Sites, prior: Prior) -> Floats:
    """How likely each site is beforehand. A prior's points go to their nearest sites, and none is ruled out."""
    if prior is None:
        weight: Floats = np.ones(len(sites))
    elif isinstance(prior, Sites):
        weight = (
            np.bincount(sites.closest(prior.lat, prior.lon), prior.weight, len(sites)) / prior.weight.sum()
        )
        weight += UNLISTED / len(sites)
    else:
        weight = UNLISTED + prior.contains(sites.lat, sites.lon).astype(np.float64)
    return weight / weight.sum()


def best_sites(sites: Sites, weight: Floats, lat: Floats, lon: Floats, scale_m: float) -> Ints:
    best = np.empty(len(lat), np.int64)
    for block in globe.blocks(len(lat), 64):
        metres, index = sites.neighbours(lat[block], lon[block], _NEIGHBOURS)
        posterior = weight[index] * np.exp((metres[:, :1] - metres) / scale_m)
        offsets = (sites.space[:, index] - sites.space[:, index[:, :1]]).astype(np.float32)
        apart = np.sqrt(sum((axis[:, :, None] - axis[:, None]) ** 2 for axis in offsets))
        expected = (apart * posterior[:, None].astype(np.float32)).sum(axis=2)
        best[block] = index[np.arange(len(index)), expected.argmin(axis=1)]
    return best
