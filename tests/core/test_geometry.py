"""The sphere, the cells, the lattice, and the bounds that rest on them."""

import numpy as np
import pytest
from privacy import WGS84, fixed_key, offsets
from pyproj import Geod

from hawksbill.core import sphere
from hawksbill.core.guarantee import Guarantee
from hawksbill.core.lattice import Lattice
from hawksbill.core.mechanisms import PerPlace, mechanism_for
from hawksbill.core.places import Places

SPHERE = Geod(a=sphere.RADIUS_M, f=0)


def points(n, near_m):
    """Three groups of n: anywhere, near the poles and near the antimeridian. Then the corners of the map."""
    rng, near = np.random.default_rng(0), min(near_m / sphere.METRES_PER_DEGREE, 90)
    sign = rng.choice([-1, 1], n)
    lat = [rng.uniform(-90, 90, n), sign * (90 - rng.uniform(0, near, n)), rng.uniform(-90, 90, n)]
    lon = [rng.uniform(-180, 180, 2 * n), sign * (180 - rng.uniform(0, near, n))]
    return np.hstack([*lat, np.repeat([-90, 0, 90], 3)]), np.hstack([*lon, [-180, 0, 180] * 3])


@pytest.mark.parametrize("length_m", [1, 30_000, 3e7])
def test_travel_agrees_with_pyproj_to_25_nanometres(length_m):
    lat, lon = points(10_000, length_m)
    rng = np.random.default_rng(1)
    turns, metres = rng.uniform(-0.5, 0.5, len(lat)), rng.uniform(0, length_m, len(lat))
    true_lon, true_lat, _ = SPHERE.fwd(lon, lat, turns * 360, metres)
    assert offsets(true_lat, true_lon, *sphere.travel(lat, lon, turns, metres))[1].max() < 25e-9


@pytest.mark.parametrize("length_m", [100, 1e7])
def test_the_sphere_never_overstates_a_distance(length_m):
    lat, lon = points(5000, 1e5)
    bearing = np.random.default_rng(1).uniform(0, 360, len(lat))
    end_lon, end_lat, _ = WGS84.fwd(lon, lat, bearing, np.full(len(lat), length_m))
    stretch = length_m / offsets(lat, lon, end_lat, end_lon, SPHERE)[1]
    assert stretch.min() >= 1 and stretch.max() <= sphere.MAX_STRETCH
    assert sphere.distance_m(lat, lon, end_lat, end_lon) == pytest.approx(length_m, rel=0.006)


@pytest.mark.parametrize("radius_m", [1, 1000, 137_000, 500_000])
def test_every_point_is_within_half_a_diagonal_of_its_centre(radius_m):
    guarantee = Guarantee(radius_m, 1 / radius_m)
    lat, lon = points(2000, 6 * radius_m)
    for label in range(50):
        places = Places(guarantee.cell_side_m, fixed_key(label))
        cells = places.locate(lat, lon)
        assert offsets(lat, lon, cells.lat, cells.lon, SPHERE)[1].max() <= guarantee.cell_diagonal_m / 2
        assert (places.locate(cells.lat, sphere.wrap(cells.lon)).ids == cells.ids).all()


def test_no_cell_is_under_half_a_square():
    rng, n, side_m = np.random.default_rng(0), 200_000, 2000
    lat = 90 - np.sqrt(rng.random(n)) * 4 * side_m / sphere.METRES_PER_DEGREE  # even over 16π squares
    lon = rng.uniform(-180, 180, n)
    for label in range(40):
        cells = Places(side_m, fixed_key(label)).locate(lat * (-1) ** label, lon)
        whole = (90 - np.abs(cells.lat)) * sphere.METRES_PER_DEGREE < 3.5 * side_m
        counts = np.unique(cells.ids[whole] @ np.array([1000, 1], np.uint64), return_counts=True)[1]
        assert counts.min() / n * 16 * np.pi > 0.47 and counts.max() / n * 16 * np.pi < 1.85


def test_one_point_with_two_names_is_one_place():
    lat = np.linspace(-90, 90, 1001)
    for label in range(20):
        locate = Places(2000, fixed_key(label)).locate
        assert (locate(lat, np.full(1001, 180.0)).ids == locate(lat, np.full(1001, -180.0)).ids).all()
        for pole in (-90.0, 90.0):
            assert len(np.unique(locate(np.full(1001, pole), 2 * lat).ids, axis=0)) == 1


@pytest.mark.parametrize("step_m", [0.005, 0.11, 15.4, 50, 1105.7, 50_000])
def test_the_lattice(step_m):
    lattice, (lat, lon) = Lattice(step_m), points(20_000, 3 * step_m)
    snapped = lattice.snap(lat, lon)
    assert offsets(lat, lon, *snapped, SPHERE)[1].max() <= step_m
    assert lattice.holds(*snapped).all() and not lattice.holds(lat[:20_000], lon[:20_000]).any()
    for values, limit in zip(snapped, (90, 180), strict=True):
        assert np.abs(values).max() < limit
        for value in values[::50].tolist():
            text = f"{value:.{lattice.decimals}f}"
            assert float(text) == value and text[-1] in "13579"


@pytest.mark.usefixtures("seeded")
@pytest.mark.parametrize("per", ["place", "record"])
@pytest.mark.parametrize(("radius_m", "level"), [(1, 10), (1000, 0.01), (1000, 1), (5e5, 0.5), (5e5, 1000)])
def test_the_uncertainty_covers_99_percent(per, radius_m, level):
    guarantee = Guarantee(radius_m, level / radius_m, per)
    lat, lon = points(100, 4 * radius_m)
    misses = [
        offsets(lat, lon, *mechanism_for(guarantee, fixed_key(label))(lat, lon))[1] > guarantee.uncertainty_m
        for label in range(200)
    ]
    assert np.mean(misses) < 0.011 and np.mean(misses, axis=0)[100:200].mean() < 0.012


def test_with_little_noise_the_uncertainty_covers_the_whole_cell_at_a_pole():
    guarantee, (lat, lon) = Guarantee(1000, 10), points(1000, 3000)
    for label in range(50):
        assert offsets(lat, lon, *PerPlace(guarantee, fixed_key(label))(lat, lon))[1].max() < 1600
    assert guarantee.uncertainty_m == 1600
