"""Each attack breaks the mask that it is meant for."""

from pathlib import Path

import numpy as np
import polars as pl
import pytest
from helpers import KEY
from masking import LAT, LON, at_offsets, broken_by, donut, forager, laplace, moved, nests, track

import hawksbill as hb
from hawksbill.core.sphere import distance_m


def audit(true, *published, **options):
    return hb.audit(true, *published, **{"radius": "1km", "key": KEY} | options)


def protected(true, **options):
    return hb.protect(true, **{"radius": "1km", "key": KEY} | options)


@pytest.mark.parametrize("scatter_m", [0, 10])
def test_independent_noise_on_repeats_fails(scatter_m):
    true = nests(1, visits=200, scatter_m=scatter_m)
    result = audit(true, laplace(true))
    assert {"repeats", "clusters"} <= broken_by(result)
    assert result.attack("repeats").miss_m < 300 < 1200 < result.attack("direct").miss_m
    assert audit(true, protected(true)).passed


def test_one_repeated_site_among_many_fails():
    true = pl.concat([nests(500, across_m=300_000), nests(1, visits=200, scatter_m=10, seed=5)])
    true = true.select("lat", "lon").sample(fraction=1, shuffle=True, seed=0)
    assert "clusters" in broken_by(audit(true, laplace(true)))


def test_independent_noise_without_repeats_passes():
    true = nests(400, across_m=200_000)
    result = audit(true, laplace(true))
    assert result.passed
    assert result.attack("direct").miss_m == pytest.approx(1678, rel=0.1)
    assert result.attack("direct").area_m2 == pytest.approx(np.pi * 3890**2, rel=0.25)


def test_a_colony_of_distinct_nests_fails_under_independent_noise():
    true = nests(200, across_m=300)
    assert "clusters" in broken_by(audit(true, laplace(true)))


def test_maskmypys_donut_on_repeats_fails():
    """The file is maskmypy 1.1.0's `donut(low=1000, high=3000, seed=0)` of these nests, in UTM zone 33N."""
    result = audit(nests(2, visits=60), Path(__file__).with_name("maskmypy_donut.csv"))
    assert {"repeats", "ring"} <= broken_by(result)


def test_a_wide_ring_gives_away_what_its_mean_does_not():
    true = nests(1, visits=30)
    result = audit(true, donut(true, 9900, 10_000))
    assert "ring" in broken_by(result)
    assert result.attack("ring").miss_m < 100 < 400 < result.attack("repeats").miss_m


def test_a_few_clamped_reports_give_the_point_exactly():
    true = nests(1, visits=6)
    result = audit(true, laplace(true, 800, clamp_m=800))
    assert "ring" in broken_by(result)
    assert result.attack("ring").miss_m < 2


@pytest.mark.parametrize("sites", [1, 5])
@pytest.mark.parametrize("columns", [["lat", "lon"], ["nest_id", "lat", "lon"]])
def test_512_copies_of_each_point_fail(sites, columns):
    true = nests(sites).select(columns)
    assert "repeats" in broken_by(audit(true, laplace(true[np.arange(sites).repeat(512)])))


def test_too_little_noise_fails():
    true = nests(40, across_m=500)
    assert "direct" in broken_by(audit(true, laplace(true, 50)))
    true = nests(40)
    assert "direct" in broken_by(audit(true, protected(true, radius="100m")))


def test_one_lucky_draw_is_not_a_leak():
    true = nests(1, visits=200, scatter_m=10)
    keys = (bytes([number]) * 32 for number in range(256))
    lat, lon = true["lat"][0], true["lon"][0]
    lucky = next(k for k in keys if distance_m(lat, lon, *hb.perturb(lat, lon, radius="1km", key=k)) < 300)
    result = audit(true, protected(true, key=lucky), key=lucky)
    assert result.attack("direct").miss_m < 400
    assert result.passed


def test_many_releases_average_away_unless_they_share_a_key():
    true = nests(20)
    fresh = [laplace(true, seed=seed) for seed in range(40)]
    assert "releases" in broken_by(audit(true, *fresh))
    assert audit(true, [protected(true)] * 3).passed


def test_a_shift_of_everything_falls_to_one_known_record():
    true = nests(10)
    assert broken_by(audit(true, moved(true, 3000, 0.2))) == {"known_record"}
    assert "known_record" in broken_by(audit(true, protected(true, per="dataset", dataset="n"), dataset="n"))


def test_a_known_nest_in_a_colony_is_reported_and_passes():
    true = nests(30, across_m=50)
    result = audit(true, protected(true))
    assert result.passed
    assert result.attack("same_point").miss_m < 60


@pytest.mark.parametrize("name", ["timestamp", "Zeitpunkt der Ortung", "x9"])
def test_a_noisy_track_is_smoothed_whatever_its_times_are_called(name):
    true = track(np.arange(3000) * 10.0, 3000 * np.sin(np.arange(3000) / 500)).rename({"timestamp": name})
    published = laplace(true).sample(fraction=1, shuffle=True, seed=0)
    (leak,) = (leak for leak in audit(true, published).leaks if leak.check == "smoothing")
    assert leak.columns == (name,)


def test_two_grids_intersect_in_slivers():
    true = nests(300, across_m=300_000)
    first, second = (
        true.with_columns((((pl.col("lat", "lon") + shift) / 0.05).floor() * 0.05 + 0.025 - shift).round(6))
        for shift in (0, 0.003)
    )
    assert audit(true, first).passed
    assert audit(true, second).passed
    assert "grids" in broken_by(audit(true, first, second))


def test_knowing_the_islets_finds_the_nests():
    import geopandas
    import shapely

    true = nests(30, across_m=150_000)
    islets = shapely.buffer(shapely.points(true["lon"] + 0.001, true["lat"]), 0.002)
    region = geopandas.GeoDataFrame(geometry=islets, crs=4326)
    assert audit(true, protected(true)).passed
    assert broken_by(audit(true, protected(true), within=region)) == {"region"}


@pytest.mark.parametrize(("count", "axis", "descending"), [(5000, "lat", False), (200, "lon", True)])
def test_rows_sorted_by_a_true_coordinate_fail(count, axis, descending):
    true = nests(count).sort(axis, descending=descending)
    (leak,) = audit(true, laplace(true)).leaks
    assert (leak.check, leak.columns) == ("row_order", (axis,))
    assert audit(true, laplace(true).sort(axis)).passed
    assert audit(true, protected(true)).passed


def test_a_record_between_two_exact_ones_is_found():
    true = track(np.array([0, 310.0, 600]), np.array([0, 40.0, 0]), step_s=300)
    published = pl.concat([true[0], moved(true[1], 2500, 0.1), true[2]])
    result = audit(true, published, allow_exact=True)
    assert broken_by(result) == {"interpolation"}
    assert result.attack("interpolation").miss_m == pytest.approx(41, abs=2)


@pytest.mark.parametrize("across_m", [200, 60_000])
@pytest.mark.parametrize(
    "copies",
    [
        {"a": pl.col("lat") * 3.7 + 11, "b": pl.col("lon") * -1000},
        {"a": (pl.col("lat") * 1e6).round().cast(pl.Int64)},
        {"a": pl.col("lat") + pl.col("lon"), "b": pl.col("lat") - pl.col("lon")},
        {"a": "K" + (pl.col("lon") * 31e4).cast(pl.Int64).cast(pl.String)},
        {"a": pl.col("lat") % 1 * 60},
    ],
)
def test_a_scaled_copy_of_the_coordinates_fails(copies, across_m):
    true = nests(40, across_m=across_m).with_columns(**copies)
    result = audit(true, donut(true, 9000, 10_000) if across_m < 1000 else laplace(true), id="record_id")
    (leak,) = (leak for leak in result.leaks if leak.check == "columns")
    assert set(leak.columns) == set(copies)
    assert (result.attack("columns").miss_m < 20) == (len(copies) == 2)


def test_a_measurement_that_differs_between_colonies_is_no_copy():
    true = pl.concat([nests(1, visits=30, scatter_m=20, seed=seed) for seed in range(3)]).drop(
        "record_id", "nest_id"
    )
    true = true.with_columns(mass=np.repeat([10, 60, 35], 30) + np.random.default_rng(0).normal(0, 0.1, 90))
    assert audit(true, protected(true, keep="mass")).passed


def test_the_nest_of_a_noisy_track_is_found():
    true = forager()
    result = audit(true, laplace(true))
    assert "home" in broken_by(result)
    assert distance_m(*result.attack("home").guessed, LAT, LON) < 400
    assert audit(true, protected(true)).passed


@pytest.mark.parametrize(("off_centre_m", "fails"), [(0, True), (450, False)])
def test_a_zone_centred_on_its_secret_fails(off_centre_m, fails):
    true = forager(reach_m=3000)
    centre = at_offsets(np.array([off_centre_m]), np.zeros(1))
    outside = distance_m(true["lat"].to_numpy(), true["lon"].to_numpy(), *centre.row(0)) > 1000
    result = audit(true, true.filter(outside), radius="500m", allow_exact=True)
    assert broken_by(result) == ({"zone"} if fails else set())
    assert result.attack("zone").miss_m == pytest.approx(off_centre_m, abs=40)


def test_a_long_straight_track_at_one_speed_is_recovered_from_its_exact_times():
    east_m = np.linspace(0, 400_000, 1500)
    true = track(east_m, 0.3 * east_m)
    assert "smoothing" in broken_by(audit(true, protected(true, keep="timestamp")))


@pytest.mark.parametrize(("unit_m", "decimals"), [(1, 3), (1000, 1), (1852, 2)])
@pytest.mark.parametrize("birds", [1, 3])
def test_each_fixs_distance_from_its_nest_fails(unit_m, decimals, birds):
    tracks = []
    for bird in range(birds):
        trips = moved(forager(trips=8, seed=bird, individual=f"B{bird}"), 20_000 * bird, 0.1 * bird)
        lat, lon = trips["lat"].to_numpy(), trips["lon"].to_numpy()
        away_m = distance_m(lat, lon, lat[:40].mean(), lon[:40].mean())
        tracks.append(trips.with_columns(q=(away_m / unit_m).round(decimals)))
    true = pl.concat(tracks)
    (leak,) = audit(true, protected(true, keep="q")).leaks
    assert (leak.check, leak.columns) == ("columns", ("q",))
    assert "distance" in leak.what
    unrelated = true.with_columns(pl.col("q").shuffle(seed=0))
    assert audit(unrelated, protected(unrelated, keep="q")).passed


def test_a_copy_of_a_coordinate_is_not_excused_by_passing_for_a_time():
    true = nests()
    assert "columns" in broken_by(audit(true, laplace(true).with_columns(hours=true["lat"] / 3)))
