"""A release that was kept within a region, fed back in."""

from itertools import product

import numpy as np
import polars as pl
import pyproj
import pytest
import shapely
from helpers import KEY

import hawksbill as hb

UNCERTAINTY = "coordinateUncertaintyInMeters"
ISLAND = shapely.Point(102, 2).buffer(0.1)
BEACH = shapely.Polygon([(101.8, 1.8), (102.2, 2.2), (102.2004, 2.2), (101.8004, 1.8)])
ARCTIC_BEACH = shapely.Polygon([(10, 70), (11, 70.3), (11.001, 70.3), (10.001, 70)])
SITES = pl.DataFrame({"lat": 2 + np.arange(12) * 0.01371, "lon": 102 + np.arange(12) % 4 * 0.02113})


def inside(region, rows=300):
    if isinstance(region, pl.DataFrame):
        return region.sample(rows, with_replacement=True, seed=0)
    west, south, east, north = region.bounds
    lon, lat = np.random.default_rng(0).uniform((west, south), (east, north), (2000 * rows, 2)).round(6).T
    return pl.DataFrame({"lat": lat, "lon": lon}).filter(shapely.contains_xy(region, lon, lat)).head(rows)


def protect(data, output=None, **options):
    return hb.protect(data, output, radius="1km", key=KEY, **options)


@pytest.mark.parametrize("per", ["place", "record"])
@pytest.mark.parametrize(
    ("region", "move"),
    [*product([ISLAND, BEACH, ARCTIC_BEACH], ["best", "nearest"]), (SITES, "best"), (SITES, "optimal")],
)
def test_it_comes_out_unchanged_and_new_rows_are_protected(region, move, per):
    options = {"within": region, "move": move, "per": per}
    first = protect(inside(region), **options).data
    again = protect(pl.concat([first, inside(region)], how="diagonal"), **options)
    assert again.tables[0].rows_published_before == 300
    assert again.data[:300].equals(first)
    assert again.data[UNCERTAINTY].n_unique() == 1
    assert not again.data[300:, :2].equals(inside(region))


def test_it_is_known_in_a_projection_and_with_uncertainties_of_its_own(tmp_path):
    points = inside(BEACH)
    east, north = pyproj.Transformer.from_crs(4326, 32648).transform(points["lat"], points["lon"])
    table = pl.DataFrame({"easting": east, "northing": north, UNCERTAINTY: np.arange(300) + 3})
    table.write_csv(tmp_path / "0.csv")
    for run in (0, 1):
        protect(tmp_path / f"{run}.csv", tmp_path / f"{run + 1}.csv", within=BEACH, crs="EPSG:32648")
    assert (tmp_path / "2.csv").read_bytes() == (tmp_path / "1.csv").read_bytes()


def test_sites_with_uncertainties_of_their_own_are_known_by_the_note():
    table = inside(SITES).select(decimalLatitude="lat", decimalLongitude="lon", **{UNCERTAINTY: pl.lit(30)})
    first = protect(table, within=SITES).data
    assert protect(first, within=SITES).data.equals(first)


@pytest.mark.parametrize("region", [ISLAND, BEACH, SITES])
def test_true_points_that_claim_a_large_uncertainty_are_moved(region):
    points = inside(region, 20)
    if isinstance(region, shapely.Geometry):
        points = pl.concat([points, pl.DataFrame(np.array(region.exterior.coords)[:3, ::-1], ["lat", "lon"])])
    added_m = protect(points, within=region).methods[0].uncertainty_m
    for row in points.with_columns(pl.lit(-(-added_m // 1000) * 1000).alias(UNCERTAINTY)).iter_slices(1):
        assert protect(row, within=region).tables[0].rows_published_before == 0


def test_a_release_without_the_region_is_brought_into_it():
    plain = protect(inside(ISLAND).with_columns(pl.lit(50_000).alias(UNCERTAINTY))).data
    confined = protect(plain, within=ISLAND).data
    assert shapely.contains_xy(ISLAND, confined["lon", "lat"].to_numpy()).all()
