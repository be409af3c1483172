import json

import numpy as np
import polars as pl
import pyproj
import pytest
import shapely
from helpers import KEY, run, scattered
from privacy import fixed_key

import hawksbill as hb

UNCERTAINTY = "coordinateUncertaintyInMeters"
GEOD = pyproj.Geod(ellps="WGS84")
AWKWARD = pl.DataFrame(
    {
        "lat": [0.3, -0.3, -20.0, 90.0, -90.0, 0.0, 0.0, 51.0999999],
        "lon": [0.3, -0.7, 130.0, 0, 0, 180.0, -180.0, 4.1],
    }
)


def metres(first, second):
    return GEOD.inv(first["lon"], first["lat"], second["lon"], second["lat"])[2]


@pytest.mark.parametrize("category", [1, 2, 3, 4])
def test_a_cell_holds_its_points_and_the_uncertainty_covers_it(category):
    frame = pl.concat([AWKWARD[:5], scattered(200, spread=60)]).sample(fraction=1, shuffle=True, seed=0)
    published = hb.protect(frame, category=category).data
    cells = shapely.from_wkt(published["footprintWKT"].to_list())
    assert shapely.intersects_xy(cells, frame[["lon", "lat"]].to_numpy()).all()
    assert np.allclose(shapely.area(cells), 100.0 ** (1 - category))
    west, south, *_ = shapely.bounds(cells).T
    assert (metres(published, {"lon": west, "lat": south}) <= published[UNCERTAINTY].to_numpy()).all()


def test_cells_start_at_their_round_number_and_nest():
    published = hb.protect(AWKWARD, category=2).data
    assert published.select("lat", "lon").rows()[:3] == [(0.35, 0.35), (-0.25, -0.65), (-19.95, 130.05)]
    assert published.row(5) == published.row(6)
    fine = hb.protect(AWKWARD, category=4).data.select("lat", "lon")
    assert hb.protect(fine, category=2).data.equals(published)


def test_a_grid_says_that_it_has_no_guarantee_and_is_recognised():
    release = hb.protect(scattered(), category=2)
    assert release.guarantee is None
    assert "not geo-indistinguishability" in release.statement
    assert hb.protect(release.data, category=2).data.equals(release.data)


def shifted(frame, key=KEY, dataset="terns"):
    return hb.protect(frame, radius="1km", per="dataset", dataset=dataset, key=key)


def test_one_draw_for_a_dataset_keeps_its_shape():
    frame = scattered(spread=0.05).with_columns(pl.col("lat") + 50)
    release = shifted(frame)
    steps = [metres(table[:-1], table[1:]) for table in (frame, release.data)]
    assert np.allclose(*steps, rtol=0.003)
    assert metres(frame, release.data).min() > 50
    assert shifted(frame[:100]).data.equals(release.data[:100])
    assert not shifted(frame, dataset="gulls").data.equals(release.data)
    assert "one known point" in release.statement.lower()


@pytest.mark.parametrize("lat", [2.0, 65.0])
def test_a_dataset_moves_at_least_as_far_as_planar_laplace_noise(lat):
    frame = pl.DataFrame({"lat": [lat], "lon": [179.999]})
    published = pl.concat([shifted(frame, fixed_key(seed)).data for seed in range(200)])
    bearing, _, moved_m = GEOD.inv([179.999] * 200, [lat] * 200, published["lon"], published["lat"])
    assert 1850 < np.mean(moved_m) < 2500
    assert abs(np.exp(1j * np.radians(bearing)).mean()) < 0.2
    assert np.mean(moved_m <= published[UNCERTAINTY].to_numpy()) >= 0.98


def test_a_dataset_needs_a_name():
    with pytest.raises(hb.InputError, match="name"):
        shifted(scattered(), dataset=None)
    with pytest.raises(hb.InputError, match="protect"):
        hb.perturb(1, 2, radius="1km", per="dataset")


@pytest.fixture
def release(tmp_path):
    scattered().write_csv(tmp_path / "in.csv")
    return lambda *options: run(
        "protect", tmp_path / "in.csv", "-o", tmp_path / "out.csv", "--force", "--json", *options
    )


def test_the_ledger_adds_up_levels_but_not_reruns(release, tmp_path, home):
    def history(*options):
        return json.loads(release(*options).stdout)["history"]

    assert history("--radius", "1km")["earlier"] == history("--radius", "1000m")["earlier"] == 0
    assert history("--radius", "2km") == {"earlier": 1, "combined_level": 3, "radius_m": 2000}
    assert "combined level is 3 at 2 km" in (tmp_path / "out.csv.statement.md").read_text(encoding="utf-8")
    assert history("--radius", "2km", "--dataset", "other")["earlier"] == 0
    assert [history("--radius", "1km", "--per", "record")["combined_level"] for _ in "ab"] == [2.5, 3.5]
    assert history("--category", "2")["combined_level"] is None
    assert "102." not in (home / "ledger.jsonl").read_text()


def test_a_lost_key_is_not_reinvented(release, home):
    assert release("--radius", "1km").exit_code == 0
    (home / "key.json").unlink()
    result = release("--radius", "1km")
    assert result.exit_code == 2
    assert "key import" in result.stderr
    assert run("key", "replace").exit_code == 0
    assert json.loads(release("--radius", "1km").stdout)["history"]["combined_level"] == 2


def test_a_version_1_ledger_opens_even_after_a_kill(release, tmp_path, home):
    home.mkdir()
    (home / "ledger.jsonl").write_text(
        '{"version": 1, "kind": "release", "time": "2027-01-02T12:00:00+00:00", "dataset": "nests", "key": "ab", '
        '"own_key": false, "settings": ["v1 per=place radius=500 epsilon=0.002"], "epsilon_per_m": 0.002, '
        '"fresh_draw": null}\n{"version": 1, "ki'
    )
    for _ in range(2):
        assert (
            json.loads(release("--radius", "1km", "--dataset", "nests").stdout)["history"]["combined_level"]
            == 3
        )
    (home / "ledger.jsonl").write_text('{"version": 2, "kind": "release"}\n')
    assert release("--radius", "1km").exit_code == 2


def test_a_long_table_keeps_only_the_values_of_harmless_terms():
    frame = scattered(
        4, measurementType=["Body mass", "Depth below surface", "Latitude", "??"], measurementValue="7"
    )
    assert hb.protect(frame, radius="1km").data["measurementValue"].to_list() == ["7", None, None, None]
