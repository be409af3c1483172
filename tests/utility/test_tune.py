import json
import math

import numpy as np
import polars as pl
import pyproj
import pytest
import shapely
from helpers import run, scattered
from scipy.stats import multivariate_normal

import hawksbill as hb

GEOD = pyproj.Geod(ellps="WGS84")


def around(lat, lon, east_m, north_m):
    """Points at these offsets in pyproj's own equal-area projection."""
    lons, lats = pyproj.Proj(proj="laea", lat_0=lat, lon_0=lon, ellps="WGS84")(east_m, north_m, inverse=True)
    return pl.DataFrame({"lat": lats, "lon": lons})


def true_value(frame, name, **options):
    return hb.tune(frame, conclusion=name, radius="1km", runs=1, **options).findings[name]


PLACES = [(2.3, 102), (-17, 180), (64, -20), (90, 0)]


@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize(
    ("spread_m", "category"),
    [(4e3, "Critically Endangered"), (3e4, "Endangered"), (6e4, "Vulnerable"), (5e5, "above the thresholds")],
)
def test_eoo_is_the_geodesic_area_of_the_hull(place, spread_m, category):
    xy = np.random.default_rng(0).uniform(-spread_m, spread_m, (200, 2))
    hull = around(*place, *shapely.get_coordinates(shapely.multipoints(xy).convex_hull).T)
    area_m2, _ = GEOD.polygon_area_perimeter(hull["lon"], hull["lat"])
    finding = true_value(around(*place, *xy.T), "eoo")
    assert finding.value == pytest.approx(abs(area_m2) / 1e6, rel=0.003)
    assert finding.category == category


@pytest.mark.parametrize("place", PLACES)
def test_aoo_agrees_with_counting_cells_in_another_projection(place):
    xy = np.random.default_rng(0).normal(0, 25_000, (2_000, 2))
    cells = len({(x // 2000, y // 2000) for x, y in xy})
    assert true_value(around(*place, *xy.T), "aoo").value == pytest.approx(4 * cells, rel=0.025)


def test_a_small_colony_occupies_one_cell():
    assert true_value(scattered(spread=0.002), "aoo")[2:] == (4, "Critically Endangered")


def test_home_ranges_agree_with_direct_calculations():
    xy = np.random.default_rng(0).normal(0, [900, 500], (150, 2))
    bandwidth = math.sqrt(xy.var(axis=0, ddof=1).mean()) * 150 ** (-1 / 6)
    grid = np.dstack(np.mgrid[-5000:5000:50, -4000:4000:50])
    density = np.sort(sum(multivariate_normal(point, bandwidth**2).pdf(grid) for point in xy).ravel())[::-1]
    animal = around(64, -20, *xy.T)
    # The same range 300 km away must not join the first.
    pair = pl.concat([animal.with_columns(animal_id=1), around(66, -15, *xy.T).with_columns(animal_id=2)])
    for share in (50, 95):
        cells = np.searchsorted(density.cumsum() / density.sum(), share / 100)
        assert true_value(pair, f"kernel{share}").value == pytest.approx(cells * 0.05**2, rel=0.03)
    core = xy[np.argsort(np.hypot(*(xy - xy.mean(axis=0)).T))[:143]]
    assert true_value(pair, "mcp").value == pytest.approx(
        shapely.multipoints(core).convex_hull.area / 1e6, 0.01
    )


def test_neighbours_are_found_across_the_antimeridian():
    frame = pl.DataFrame({"lat": [0.0] * 3, "lon": [179.999, -179.999, -179.999]})
    assert true_value(frame, "neighbour").value == pytest.approx(222.6, rel=0.01)


def test_the_rangers_chance_and_the_miss_follow_the_noise():
    tuning = hb.tune(
        scattered(3_000, spread=5), conclusion="ranger", radius="1km", per="record", search="1678m"
    )
    (trial,) = tuning.as_dict()["radii"]
    assert trial["conclusions"]["ranger"]["median_value"] == pytest.approx(50, abs=1.5)
    assert trial["attacker_miss_m"] == pytest.approx(1678, rel=0.05)
    assert trial["grid"]["moved_m"] == pytest.approx(trial["moved_m"], rel=0.03)
    assert trial["grid"]["side_deg"] == pytest.approx(2000 / 0.3826 / 111_000, rel=0.05)


def test_the_attacker_averages_repeats_unless_they_share_a_draw():
    nest = scattered(200, spread=0.00001)
    place, record = (
        hb.tune(nest, conclusion="ranger", radius="1km", per=per, runs=60).trials[0]
        for per in ("place", "record")
    )
    assert record.attacker_miss_m < 200
    assert place.attacker_miss_m > 1400
    assert place.insider_miss_m == pytest.approx(800, rel=0.2)


def test_the_answer_holds_in_fresh_releases_and_a_much_larger_radius_does_not():
    frame = scattered(100, spread=0.2)
    largest_m = hb.tune(frame, conclusion="eoo", tolerance="5%").largest_radius_m

    def holding(radius_m):
        releases = (hb.perturb(*frame, radius=f"{radius_m}m", key=bytes([n] * 32)) for n in range(100))
        true, *areas = (
            shapely.multipoints(np.c_[each]).convex_hull.area for each in (tuple(frame), *releases)
        )
        return np.mean(abs(np.array(areas) / true - 1) <= 0.05)

    assert holding(largest_m) >= 0.9
    assert holding(3 * largest_m) < 0.9


def test_crossing_an_iucn_threshold_fails_whatever_the_tolerance():
    square = around(0, 0, [0, 9990, 9990, 0], [0, 0, 9990, 9990])
    tuning = hb.tune(square, conclusion="eoo", radius="50m", tolerance="50%")
    assert tuning.largest_radius_m is None
    assert "No radius tried" in tuning.summary()
    assert 0.2 < tuning.effect(tuning.trials[0], "eoo")["share_in_category"] < 0.9


@pytest.mark.parametrize("from_file", [False, True])
def test_counts_and_ranks_per_beach(tmp_path, from_file):
    beach = np.repeat([0, 1, 2], [60, 30, 10])
    frame = scattered(100, spread=0.002, beach=beach).with_columns(pl.col("lon") + pl.col("beach") / 20)
    boxes = [shapely.box(102.05 + n / 20, 2.29, 102.09 + n / 20, 2.34) for n in range(3)]
    features = [{"type": "Feature", "properties": {}, "geometry": box.__geo_interface__} for box in boxes]
    path = tmp_path / "beaches.geojson"
    path.write_text(json.dumps({"type": "FeatureCollection", "features": features}), "utf-8")
    regions = path if from_file else "Beach"
    tuning = hb.tune(frame, conclusion=["counts", "ranks"], regions=regions, radius=["5km", "100m"], runs=20)
    assert tuning.findings["counts"].value == pytest.approx(100 / 3)
    assert [tuning.best(name).guarantee.radius_m for name in ("counts", "ranks")] == [100, 100]


@pytest.mark.parametrize(("west", "east"), [(179, -179), (179, 181), (-181, -179)])
def test_a_region_can_cross_the_antimeridian(west, east):
    frame = pl.DataFrame({"lat": [-17.0] * 4, "lon": [179.5, -179.5, -179.4, 20]})
    assert true_value(frame, "counts", regions=shapely.box(west, -18, east, -16)).value == 3


def test_every_answer_gets_the_deciding_runs():
    tuning = hb.tune(scattered(30, spread=0.2), conclusion=["eoo", "neighbour", "ranger"])
    assert [tuning.effect(tuning.best(name), name)["runs"] for name in tuning.findings] == [100] * 3


def test_any_function_is_a_conclusion():
    def span(lat, lon):
        lat -= lat.min()
        return lat.max()

    frame = scattered(spread=0.1)
    tuning = hb.tune(frame, conclusion=[span], radius=["50m", "20km"], runs=20)
    assert tuning.findings["span"].value == pytest.approx(0.2, rel=0.05)
    assert tuning.largest_radius_m == 50
    assert sorted(tuning.points.true_lat) == sorted(frame["lat"])


def test_the_command_needs_no_options_and_no_key_and_shows_no_coordinate(tmp_path, home):
    frame = scattered(2)
    frame.write_csv(tmp_path / "nests.csv")
    result = run("tune", tmp_path / "nests.csv", "--json")
    answer = json.loads(result.stdout)
    assert answer["largest_radius_m"] == answer["conclusions"]["ranger"]["largest_radius_m"] > 0
    assert "too few" in answer["skipped"]["eoo"]
    assert not home.exists()
    assert f"{frame['lon'][0]:.4f}"[:-1] not in result.output + repr(hb.tune(frame, radius="1km", runs=1))


@pytest.mark.parametrize(
    ("options", "said"),
    [
        (["--conclusion", "eoo"], "too few"),
        (["--conclusion", "home-range"], "too few"),
        (["--conclusion", "counts"], "needs --regions"),
        (["--conclusion", "range"], "Choose from"),
        (["--regions", "beach"], "neither a column"),
        (["--tolerance", "10"], "percentage"),
        (["--radius", "5"], "unit"),
        (["--runs", "0"], "whole number"),
    ],
)
def test_bad_input_is_refused(tmp_path, options, said):
    scattered(2).write_csv(tmp_path / "nests.csv")
    result = run("tune", tmp_path / "nests.csv", *options)
    assert result.exit_code == 2
    assert said in result.stderr


def test_every_table_with_coordinates_counts(tmp_path):
    path, point = tmp_path / "survey.gpx", '<{0} lat="{1}" lon="{2}"><name>{3}</name></{0}>'
    waypoints = "".join(point.format("wpt", 2.3 + i / 10, 102.1, "AAB"[i]) for i in range(3))
    track = "".join(f'<trkpt lat="2.35" lon="{102.2 + i / 10}"/>' for i in range(4))
    head = '<gpx version="1.1" creator="x" xmlns="http://www.topografix.com/GPX/1/1">'
    path.write_text(f"{head}{waypoints}<trk><trkseg>{track}</trkseg></trk></gpx>", "utf-8")
    assert true_value(path, "aoo").value == 7 * 4
    assert true_value(path, "counts", regions="name").value == 1.5
    hb.protect(path, tmp_path / "public.gpx", radius="1km")
    assert hb.density(tmp_path / "public.gpx").rows == 7
