import json

import geopandas
import numpy as np
import polars as pl
import pytest
from helpers import KEY, run

import hawksbill as hb
from hawksbill.core.grid import cell_centres
from hawksbill.core.guarantee import Guarantee
from hawksbill.store.staging import statement_path
from hawksbill.utility import unmixing
from hawksbill.utility.channel import Channel, Window


def colonies(rows, *, count=8, width_deg=0.008, span_deg=0.2, lat=2.3, lon=102.0, seed=0):
    rng = np.random.default_rng(seed)
    centres = rng.uniform(-span_deg, span_deg, (count, 2))
    north, east = (centres[rng.integers(count, size=rows)] + rng.normal(0, width_deg, (rows, 2))).T
    return lat + north, (lon + east / np.cos(np.radians(lat)) + 180) % 360 - 180


def publish(lat, lon, *, key=KEY, **options):
    return pl.DataFrame(dict(zip(("lat", "lon"), hb.perturb(lat, lon, key=key, **options), strict=True)))


def histogram(lat, lon, side_deg):
    cells = pl.DataFrame(dict(zip(("lat", "lon"), cell_centres(lat, lon, side_deg), strict=True)))
    return cells.group_by("lat", "lon").agg(share=pl.len() / len(lat))


def total_variation(first, second):
    first, second = (each.with_columns(pl.col("lat", "lon").round(7)) for each in (first, second))
    both = first.join(second, on=["lat", "lon"], how="full").fill_null(0)
    return (both["share"] - both["share_right"]).abs().sum() / 2


def errors(lat, lon, cell=None, *, key=KEY, **options):
    published = publish(lat, lon, key=key, **options)
    estimate = hb.density(published, cell=cell, **options)
    truth = histogram(lat, lon, estimate.cell_deg)
    raw = histogram(*published.to_numpy().T, estimate.cell_deg)
    return total_variation(truth, estimate.data), total_variation(truth, raw)


@pytest.mark.parametrize("where", [{}, {"lat": -17, "lon": 180}, {"lat": 70}])
def test_it_beats_the_raw_histogram_of_noise_per_record(where):
    ours, raw = errors(*colonies(20_000, **where), radius="1km", per="record")
    assert ours < 0.5 * raw


@pytest.mark.parametrize("width_deg", [0.02, 0.06])
def test_it_beats_the_raw_histogram_of_the_default_release(width_deg):
    ours, raw = errors(*colonies(20_000, width_deg=width_deg, span_deg=0.4), radius="1km")
    assert ours < 0.7 * raw


@pytest.mark.parametrize("where", [{}, {"lat": -17, "lon": 180}, {"lat": 60}])
def test_tight_colonies_are_pulled_to_the_middle_of_their_draws(where, monkeypatch):
    points = colonies(40_000, count=30, width_deg=0.005, span_deg=0.6, **where)
    ours, raw = errors(*points, radius="1km")
    assert ours < 0.74 * raw
    monkeypatch.setattr(unmixing, "_FOCUS", 0)
    assert ours < 0.95 * errors(*points, radius="1km")[0]


@pytest.mark.parametrize(("width_deg", "most"), [(0.002, 0.3), (0.06, 1)])
def test_wide_cells_use_where_in_them_a_point_lies(width_deg, most):
    ours, raw = errors(*colonies(20_000, width_deg=width_deg), cell="0.1deg", radius="1km", per="record")
    assert ours < most * raw


@pytest.mark.parametrize("per", ["place", "record"])
def test_lone_draws_are_no_worse_than_the_raw_histogram(per):
    lat, lon = np.random.default_rng(0).uniform(0, 2.5, (2, 400))
    ours, raw = errors(lat, lon, cell="0.04deg", radius="1km", per=per)
    assert ours < 1.03 * raw


def test_tight_colonies_in_wide_cells_are_no_worse_than_the_raw_histogram():
    points = colonies(20_000, count=300, width_deg=0.002, span_deg=1.8)
    ours, raw = errors(*points, cell="0.05deg", radius="1km")
    assert ours < 1.02 * raw


def test_cells_that_dwarf_the_noise_hold_plain_counts():
    lat, lon = np.random.default_rng(0).uniform(-60, 60, (2, 30_000))
    published = publish(lat, lon, radius="1km")
    estimate = hb.density(published, radius="1km")
    assert total_variation(estimate.data, histogram(*published.to_numpy().T, estimate.cell_deg)) < 1e-6
    assert "counts of the published points" in estimate.summary()


def test_a_lone_record_outlasts_a_crowd_in_its_row():
    crowd = pl.DataFrame({"lat": np.full(1_000_000, 2.0), "lon": 102.0})
    others = publish(*colonies(30, count=1, lat=2, lon=103, span_deg=0), radius="1km", per="record")
    data = hb.density(pl.concat([crowd, others]), radius="1km").data
    assert data.filter(pl.col("lon") < 102.5)["count"].sum() == pytest.approx(1_000_000, rel=1e-3)
    assert data.filter(pl.col("lon") > 102.5)["count"].sum() == pytest.approx(30, rel=0.1)


def test_it_stops_before_it_overfits(monkeypatch):
    points = colonies(2_000, width_deg=0.03)
    stopped, _ = errors(*points, radius="1km", per="record")
    monkeypatch.setattr(unmixing, "_best_rounds", lambda *_: 300)
    assert stopped < 0.7 * errors(*points, radius="1km", per="record")[0]


def test_repeats_of_a_place_are_no_more_evidence():
    published = publish(*colonies(200, width_deg=0.03), radius="1km")
    once, repeated = (hb.density(pl.concat([published] * copies), radius="1km") for copies in (1, 100))
    assert (repeated.draws, repeated.rounds, repeated.rows) == (once.draws, once.rounds, 20_000)
    assert total_variation(once.data, repeated.data) < 1e-4


@pytest.mark.parametrize(("lat", "lon"), [(2.35, 102.05), (-66.65, 179.95), (89.75, 10.05)])
@pytest.mark.parametrize("per", ["place", "record"])
def test_the_channel_matches_the_real_mechanism(lat, lon, per):
    rng = np.random.default_rng(1)
    true_lat, true_lon = lat + rng.uniform(-0.05, 0.05, (2, 2_500)) + [[0], [lon - lat]]
    points = zip(true_lat, true_lon, strict=True)
    landed = np.array([hb.perturb(*point, radius="8km", per=per, key=rng.bytes(32)) for point in points])
    rows = (lat + np.array([0, -1, 1])).clip(-90, 90)  # the channel skips rows beyond its points
    channel = Channel(Window(rows, np.full(3, lon), 0.1, Guarantee.parse(radius="8km", per=per)))
    start, cells = channel.histogram(np.array([1, 0, 0])), np.flatnonzero(channel.areas())
    expected = channel.spread(start)
    for centres, values in zip(channel.centres(cells), landed.T, strict=True):
        gaps = [abs((each - values[0] + 180) % 360 - 180) for each in (centres, values)]
        assert gaps[0] @ expected.take(cells) == pytest.approx(gaps[1].mean(), rel=0.08)
    meeting = channel.meeting[channel.cells[0] // channel.shape[1], 0]
    assert meeting == pytest.approx(np.square(expected).sum(), rel=0.05)
    other = rng.random(channel.shape, np.float32)
    assert (channel.gather(other) * start).sum() == pytest.approx((other * expected).sum(), rel=1e-4)


def test_far_flung_colonies_keep_fine_cells_and_their_shares():
    near, far = colonies(3_000, count=1, width_deg=0.001), colonies(1_000, count=1, lat=-40, lon=-70)
    estimate = hb.density(publish(*np.hstack([near, far]), radius="100m"), radius="100m")
    assert estimate.cell_deg <= 0.001
    assert estimate.data.filter(pl.col("lat") < -30)["count"].sum() == pytest.approx(1_000, rel=0.01)


@pytest.mark.parametrize("point", [(0.0, 0.0), (90.0, 0.0), (-90.0, 180.0)])
def test_one_point_stays_where_it_was_published(point):
    estimate = hb.density(pl.DataFrame({"lat": [point[0]], "lon": [point[1]]}), radius="20km")
    assert estimate.data["share"].to_list() == [1]
    assert estimate.data["lat"].abs().max() < 90
    assert "too few" in estimate.summary()


@pytest.fixture
def release(tmp_path):
    lat, lon = colonies(500)
    pl.DataFrame({"lat": lat, "lon": lon}).write_csv(tmp_path / "true.csv")
    hb.protect(tmp_path / "true.csv", tmp_path / "public.csv", radius="1km", level=0.7, key=KEY)
    return tmp_path / "public.csv"


def test_the_command_reads_the_statement_and_needs_no_key(release, tmp_path):
    result = run("density", release, "-o", tmp_path / "density.csv", "--cell", "0.02deg", "--json")
    assert json.loads(result.stdout)["guarantee"]["level"] == 0.7
    table = pl.read_csv(tmp_path / "density.csv")
    assert table.columns == ["lat", "lon", "count", "share"]
    assert table["count"].sum() == pytest.approx(500, rel=1e-4)
    assert hb.density(release, radius="1000m", cell="0.02deg").data.equals(table)


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ('"planar Laplace"', '"grid"', "cannot model"),
        ('"per": "place"', '"per": "dataset"', "cannot model"),
        ('"per"', '"within": "land", "per"', "'within'"),
        ('"radius_m": 1000.0', '"radius_m": "x"', "lacks the numbers"),
        ("```json", "", "JSON block"),
        ('"per"', '"crs": "+init=grids/own:1", "per"', "no code for the CRS"),
    ],
)
def test_a_statement_that_cannot_be_modelled_is_refused(release, tmp_path, old, new, said):
    statement = statement_path(release)
    statement.write_text(statement.read_text("utf-8").replace(old, new), "utf-8")
    result = run("density", release, "-o", tmp_path / "density.csv")
    assert result.exit_code == 2
    assert said in result.stderr
    assert not (tmp_path / "density.csv").exists()


def test_bad_options_are_refused(release, tmp_path):
    for options, said in (
        ({"radius": "2km"}, "disagree"),
        ({"cell": "1m"}, "too fine"),
        ({"cell": "3"}, "unit"),
    ):
        with pytest.raises(hb.InputError, match=said):
            hb.density(release, **options)
    with pytest.raises(hb.InputError, match="overlaps an input"):
        hb.density(release, release, force=True)
    with pytest.raises(hb.InputError, match="--statement"):
        hb.density(tmp_path / "true.csv")
    with pytest.raises(hb.InputError, match="per place or per record"):
        hb.density(tmp_path / "true.csv", radius="1km", per="dataset")


def in_metres(crs):
    lat, lon = colonies(200)
    return geopandas.GeoSeries.from_xy(lon, lat, crs=4326).to_crs(crs)


def protect_table(points, folder, crs):
    pl.DataFrame({"x": points.x.to_numpy(), "y": points.y.to_numpy()}).write_csv(folder / "true.csv")
    return hb.protect(folder / "true.csv", folder / "public.csv", radius="1km", crs=crs)


def test_the_statement_names_the_crs_and_density_uses_it(tmp_path):
    release = protect_table(in_metres(32648), tmp_path, "UTM 48N")
    assert "The coordinate reference system is EPSG:32648." in release.statement
    assert hb.density(release.output).data.equals(hb.density(release.output, crs="EPSG:32648").data)


def test_a_statement_in_degrees_names_no_crs(release):
    assert "crs" not in statement_path(release).read_text("utf-8")


def test_a_crs_that_is_centred_on_the_place_stays_out_of_the_statement(tmp_path):
    own = "+proj=aeqd +lat_0=2.31612 +lon_0=102.07041 +datum=WGS84"
    release = protect_table(in_metres(own), tmp_path, own)
    assert "no public code" in release.statement
    assert "2.316" not in release.statement
    with pytest.raises(hb.InputError, match="add --crs"):
        hb.density(release.output)
    assert hb.density(release.output, crs=own).rows == 200

    in_metres(own).to_file(tmp_path / "true.gpkg")  # this is published in degrees
    assert "crs" not in hb.protect(tmp_path / "true.gpkg", tmp_path / "public.gpkg", radius="1km").statement


def test_a_converted_map_file_is_read_in_its_own_crs(tmp_path):
    in_metres(32648).to_file(tmp_path / "true.gpkg")
    release = hb.protect(tmp_path / "true.gpkg", tmp_path / "public.gpkg", radius="1km")
    assert '"crs": "EPSG:32648"' in release.statement
    converted = geopandas.read_file(release.output).to_crs(32647)
    estimate = hb.density(converted, statement=release.statement_path)
    assert total_variation(estimate.data, hb.density(release.output).data) < 0.01
