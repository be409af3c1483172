from itertools import count

import geopandas as gpd
import numpy as np
import polars as pl
import pytest
import shapely
from privacy import fixed_key, offsets, proven_loss

import hawksbill as hb
from hawksbill.core.key import Key
from hawksbill.regions import coast, program
from hawksbill.regions.area import Area
from hawksbill.regions.pieces import Pieces
from hawksbill.release.within import Within, open_region

KM = 1 / 110.9  # in degrees, at the equator
KEY = fixed_key("regions")
BEACH = shapely.box(0, 0, 10 * KM, 0.1 * KM)
RECORDS = {"radius": "1km", "per": "record"}


@pytest.fixture(autouse=True)
def seeded(monkeypatch):
    labels = count()
    monkeypatch.setattr(Key, "generate", lambda: fixed_key(next(labels)))


def island(radius_km):
    return shapely.Point(0, 0).buffer(radius_km * KM)


def inside(shape, n):
    xy = np.random.default_rng(0).uniform(shape.bounds[:2], shape.bounds[2:], (20 * n, 2))
    return xy[shapely.contains_xy(shape, xy)][:n].T[::-1]


@pytest.mark.parametrize(
    ("shape", "best", "nearest"), [(island(1), 620, 860), (island(3), 1350, 1550), (BEACH, 1050, 1140)]
)
def test_mean_error(shape, best, nearest):
    lat, lon = inside(shape, 6000)
    for move, expected in (("best", best), ("nearest", nearest)):
        new = hb.perturb(lat, lon, within=shape, move=move, **RECORDS)
        assert shapely.contains_xy(shape, *new[::-1]).all()
        print(move, offsets(lat, lon, *new)[1].mean())
        assert offsets(lat, lon, *new)[1].mean() == pytest.approx(expected, rel=0.05)


def test_a_thin_beach_keeps_the_guarantee_and_redrawing_does_not():
    def remap(lat, lon, n):
        return hb.perturb(np.full(n, lat), np.full(n, lon), within=BEACH, **RECORDS)

    def redraw(lat, lon, n):
        new_lat, new_lon = hb.perturb(np.full(100 * n, lat), np.full(100 * n, lon), **RECORDS)
        fits = shapely.contains_xy(BEACH, new_lon, new_lat)
        return new_lat[fits][:n], new_lon[fits][:n]

    a, b = (0.05 * KM, 0), (0.05 * KM, KM)
    assert 0.5 < proven_loss(remap, a, b, 20_000) <= 1 < proven_loss(redraw, a, b, 20_000)


def test_a_point_does_not_depend_on_its_batch():
    lat, lon = inside(island(30), 500)
    whole = np.array(hb.perturb(lat, lon, radius="1km", within=island(30), key=KEY))
    assert (
        whole[:, ::-7] == hb.perturb(lat[::-7], lon[::-7], radius="1km", within=island(30), key=KEY)
    ).all()


def test_across_the_antimeridian():
    ring = shapely.Polygon([(179.99, -17), (-179.99, -17), (-179.99, -16.99), (179.99, -16.99)])
    lat, lon = hb.perturb(np.full(500, -16.995), np.full(500, 180), within=ring, **RECORDS)
    assert ((abs(lon) > 179.99) & (abs(lon) <= 180) & (lat > -17) & (lat < -16.99)).all()
    assert lon.min() < 0 < lon.max()


def test_a_line_with_a_width():
    line = gpd.GeoSeries([shapely.LineString([(5e5, 6e6), (5.1e5, 6.01e6)])], crs=32631)
    start = line.to_crs(4326).get_coordinates().iloc[0]
    lat, lon = hb.perturb(np.full(300, start.y), np.full(300, start.x), within=line, width="20m", **RECORDS)
    assert gpd.GeoSeries.from_xy(lon, lat, crs=4326).to_crs(32631).distance(line[0]).max() < 10


@pytest.mark.parametrize("name", ["zion", "belgium-natura2000"])
def test_real_regions(real_data, name):
    path = real_data / "regions" / f"{name}.gpkg"
    region = gpd.read_file(path).make_valid()
    lon, lat = region.to_crs(4326).get_coordinates().sample(200, random_state=0).to_numpy().T
    lat, lon = hb.perturb(lat, lon, within=path, **RECORDS)
    points = gpd.GeoSeries.from_xy(lon, lat, crs=4326).to_crs(region.crs)
    assert len(set(region.sindex.query(points, "within")[0])) == 200


def test_a_prior_lowers_the_error():
    rim = island(1).difference(island(0.9)).intersection(shapely.box(0, -1, 1, 1))
    lat, lon = inside(rim, 500)
    plain, *informed = (
        offsets(lat, lon, *hb.perturb(lat, lon, within=island(1), prior=prior, **RECORDS))[1].mean()
        for prior in (None, shapely.multipoints(np.c_[lon, lat]))
    )
    assert max(informed) < 0.9 * plain


@pytest.mark.parametrize("move", ["best", "nearest", "optimal"])
@pytest.mark.parametrize("per", ["place", "record"])
def test_sites(move, per):
    lat, lon = inside(island(4), 15).round(5)
    confined = Within(pl.DataFrame({"lat": lat, "lon": lon}), move=move).confine(
        hb.Guarantee.parse(radius="1km", per=per), KEY
    )
    true = np.tile(lat, 100), np.tile(lon, 100)
    new = confined(*true)
    assert set(zip(*new, strict=True)) <= set(zip(lat, lon, strict=True))
    assert (offsets(*true, *new)[1] <= confined.uncertainty_m).mean() >= 0.99
    assert (new[0][:15] == new[0].reshape(100, 15)).all() == (per == "place")


def test_the_verifier_rejects_a_matrix_for_a_larger_epsilon():
    apart = np.abs(np.arange(6.0)[:, None] - np.arange(6))
    assert program.is_private(program.solve(apart, apart), apart)
    assert not program.is_private(program.solve(1.01 * apart, apart), apart)


def test_a_small_island_leaves_no_room():
    confined = Within(island(0.15)).confine(hb.Guarantee.parse(radius="10km"), KEY)
    assert "hides little" in confined.room(*confined(np.zeros(1), np.zeros(1)))


@pytest.mark.parametrize(
    ("within", "cause"),
    [
        (shapely.Polygon(), "empty"),
        (gpd.GeoSeries([BEACH]), "no CRS"),
        (BEACH.boundary, "--width"),
        (shapely.box(9, 49, 11, 51), "swapped"),
        ("missing.gpkg", "does not exist"),
    ],
)
def test_bad_regions(within, cause):
    with pytest.raises(hb.InputError, match=cause):
        hb.perturb(10, 50, radius="1km", within=within)


def test_the_coastline():
    beach = np.full(100, 2.3161), np.full(100, 102.0704)
    land = open_region("land")
    assert not land.contains(*beach).any()
    assert open_region("land", shore="200m").contains(*beach).all()
    assert land.contains(*hb.perturb(*beach, within="land", **RECORDS)).all()
    assert not land.contains(*hb.perturb(*beach, within="sea", **RECORDS)).any()
    assert land.touches(*hb.perturb(*beach, within="coast", **RECORDS), 251).all()
    longitudes = np.vstack(coast.outline(-19, 177, -16, -178, tolerance_deg=0.01))[:, 0]
    assert 177 <= longitudes.min() < 180 < longitudes.max() <= 182


@pytest.mark.parametrize("within", [island(1), pl.DataFrame({"lat": [-KM, KM], "lon": [0.0, 0.0]})])
def test_a_small_region_adds_only_its_width_to_the_uncertainty(within):
    confined = Within(within).confine(hb.Guarantee.parse(radius="10km", per="record"), KEY)
    plain_m = confined.guarantee.uncertainty_m
    assert plain_m + 2000 <= confined.uncertainty_m <= plain_m + 4000
    outside = np.full(300, 0.99 * plain_m / 1000 * KM), np.zeros(300)
    assert offsets(*outside, *confined(*outside))[1].max() <= confined.uncertainty_m


def test_the_width_of_a_line_leaves_a_prior_of_polygons_alone():
    line, west = shapely.LineString([(0, 0), (10 * KM, 0)]), shapely.box(0, -KM, 3 * KM, KM)
    true, options = (np.zeros(200), np.full(200, 4 * KM)), {"within": line, "width": "50m", **RECORDS}
    assert (
        hb.perturb(*true, prior=west, **options)[1].mean() < hb.perturb(*true, **options)[1].mean() - KM / 2
    )


@pytest.mark.parametrize("kind", ["land", "sea"])
def test_sketches_of_the_coastline_weigh_what_its_tiles_do(kind):
    pieces, window = coast.pieces(kind), np.array([[119.0, -6, 125, 0]])
    sketched = Area(pieces, kind).masses(window).weight
    exact = Area(Pieces(pieces.boxes, pieces.make), kind).masses(window).weight
    assert 0 < np.abs(sketched - exact).sum() < 0.02 * exact.sum()


def test_the_first_use_of_the_coastline_says_so(tmp_path, monkeypatch, caplog):
    land = shapely.Point(10, 10).buffer(5, quad_segs=500)
    monkeypatch.setenv("HAWKSBILL_CACHE", str(tmp_path))
    monkeypatch.setattr(coast, "_world_land", lambda: np.array([land]))
    monkeypatch.setattr(coast, "_TILES_AT_ONCE", 2)
    for _ in range(2):
        world = coast._open.__wrapped__()
    assert caplog.text.count("Preparing the coastline") == 1
    assert sum(world.land(index).area for index in range(len(world.boxes))) == pytest.approx(land.area)


def test_the_data_is_refused_as_its_own_region_or_prior(tmp_path):
    nests = pl.DataFrame({"lat": [2.31, 2.35, 2.4], "lon": [102.07, 102.0, 102.1]})
    data, copy, output = (tmp_path / name for name in ("nests.csv", "sites.csv", "public.csv"))
    nests.write_csv(data)
    nests.write_csv(copy)
    for options in (
        {"within": data},
        {"within": copy},
        {"within": shapely.box(101, 2, 103, 3), "prior": copy},
    ):
        with pytest.raises(hb.InputError, match="is your data"):
            hb.protect(data, output, radius="1km", **options)
    with pytest.raises(hb.InputError, match="The region is your data"):
        hb.protect(nests, radius="1km", within=nests)
    assert not output.exists()
