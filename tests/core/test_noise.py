"""The noise has the right distribution and the promised likelihood ratio, and broken noise is caught."""

from types import SimpleNamespace

import numpy as np
import pytest
from privacy import fixed_key, is_planar_laplace, moved, offsets, proven_loss
from pyproj import Geod

import hawksbill as hb
from hawksbill.core import noise, sphere
from hawksbill.core.guarantee import Guarantee
from hawksbill.core.mechanisms import PerPlace

pytestmark = pytest.mark.usefixtures("seeded")

SPHERE = Geod(a=sphere.RADIUS_M, f=0)
BEACH = (2.3161, 102.0704)
AWKWARD = [(0, 0), (65, 25), (-17, 179.9999), (0, -180), (89.999, 40), (90, 0), (-90, 123)]
TABLE_1 = {
    0.5: 3.93, 0.2: 10.15, 0.1: 19.48, 0.05: 37.87, 0.02: 98.40,
    0.01: 196.74, 0.005: 391.96, 0.002: 942.17, 0.001: 1935.13,
}  # fmt: skip
FAULTS = {
    "quarter circle": lambda turns, metres: ((turns + 0.5) / 4, metres),
    "wrong scale": lambda turns, metres: (turns, metres / 1.2),
    "clamp": lambda turns, metres: (turns, np.minimum(metres, 4744)),
}


def per_record(lat, lon, n, **options):
    return hb.perturb(np.full(n, lat), np.full(n, lon), per="record", **(options or {"radius": "1km"}))


def record_case():
    return per_record, BEACH, moved(BEACH, 70, 1000)


def place_case():
    """Two neighbouring places under one grid, with another pseudorandom function for every row."""
    mechanism = PerPlace(Guarantee.parse(radius="500m", level=0.5), fixed_key("grid"))
    draws, rng = mechanism._draws, np.random.default_rng(1)
    mechanism._draws = SimpleNamespace(
        scramble=lambda ids: draws.scramble(ids ^ rng.integers(0, 2**64, ids.shape, np.uint64))
    )
    cells = mechanism.places.locate(*np.transpose([BEACH, moved(BEACH, 0, 1000)]))
    a = cells.lat[0], cells.lon[0]
    return lambda lat, lon, n: mechanism(np.full(n, lat), np.full(n, lon)), a, moved(a, 90, 1007)


@pytest.mark.parametrize(("epsilon", "printed_m"), TABLE_1.items())
def test_table_1(epsilon, printed_m):
    reef = 26.689, -80.018
    mean_m = offsets(*reef, *per_record(*reef, 50_000, epsilon=f"{epsilon}/m"))[1].mean()
    assert mean_m == pytest.approx(2 / epsilon, rel=0.02)
    assert printed_m == pytest.approx(mean_m, rel=0.094)  # three standard errors of the paper's 512 draws


@pytest.mark.parametrize("point", AWKWARD)
@pytest.mark.parametrize("radius_m", [1, 1000, 500_000])
def test_distance_and_bearing_before_rounding(point, radius_m):
    bits = fixed_key((point, radius_m)).scramble(np.arange(100_000, dtype=np.uint64).reshape(-1, 2))
    lat, lon = noise.displace(*np.full((50_000, 2), point, float).T, bits, 1 / radius_m)
    assert is_planar_laplace(*offsets(*point, lat, lon, SPHERE), 1 / radius_m)


@pytest.mark.parametrize("point", AWKWARD)
def test_published_distance_and_bearing_on_the_ellipsoid(point):
    lat, lon = per_record(*point, 5000)
    assert (np.abs(lat) < 90).all() and (np.abs(lon) < 180).all()
    assert is_planar_laplace(*offsets(*point, lat, lon), 1 / 1005)


@pytest.mark.parametrize(("scale", "accepted"), [(1, True), (1.03, False), (0.97, False)])
def test_only_the_right_scale_is_accepted_for_places(scale, accepted):
    rng = np.random.default_rng(2)
    lat, lon = rng.uniform(-80, 80, 50_000), rng.uniform(-180, 180, 50_000)
    mechanism = PerPlace(Guarantee.parse(radius="1km", level=1 / scale), fixed_key("scale"))
    cells = mechanism.places.locate(lat, lon)
    assert is_planar_laplace(*offsets(cells.lat, cells.lon, *mechanism(lat, lon), SPHERE), 1e-3) == accepted


@pytest.mark.parametrize("case", [record_case, place_case])
def test_the_likelihood_ratio_is_as_promised(case):
    assert 0.8 < proven_loss(*case()) <= 1


@pytest.mark.parametrize("case", [record_case, place_case])
@pytest.mark.parametrize("fault", FAULTS)
def test_the_likelihood_ratio_rejects_a_broken_mechanism(case, fault, monkeypatch):
    monkeypatch.setattr(
        noise, "travel", lambda lat, lon, *draw: sphere.travel(lat, lon, *FAULTS[fault](*draw))
    )
    assert proven_loss(*case()) > 1


@pytest.mark.parametrize("a", [(89.997, 10), (0, 179.997)])
def test_the_likelihood_ratio_across_a_pole_and_the_antimeridian(a):
    assert 0.8 < proven_loss(per_record, a, moved(a, 0 if a[0] else 90, 1000)) <= 1


def test_the_likelihood_ratio_over_whole_keys():
    guarantee = Guarantee.parse(radius="1km", level=0.25)

    def sample(lat, lon, n):
        return np.transpose([PerPlace(guarantee, hb.Key.generate()).point(lat, lon) for _ in range(n)])

    assert 0.3 < proven_loss(sample, BEACH, moved(BEACH, 30, 4000), n=4000) <= guarantee.loss_at(4000)


def test_a_sampler_without_noise_is_caught():
    assert proven_loss(lambda lat, lon, n: (np.full(n, lat), np.full(n, lon)), BEACH, (2.3, 102), n=1000) > 4
