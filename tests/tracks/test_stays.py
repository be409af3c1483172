import json
import os

import numpy as np
import polars as pl
import pytest
from helpers import run
from traces import START_S, apart, fixes, metres, person

import hawksbill as hb
from hawksbill.tracks import detector


@pytest.mark.parametrize("step_s, days, scatter_m", [(1, 1, 15), (30, 10, 10), (60, 20, 15)])
def test_planted_stays_are_found(step_s, days, scatter_m):
    trace, planted, _ = person(2, days=days, step_s=step_s, scatter_m=scatter_m)
    found = hb.stays(trace, radius="50m", duration="10min")
    start, end = (found[name].dt.epoch("s").to_numpy()[:, None] - START_S for name in ("start", "end"))
    overlap = np.minimum(end, planted[:, 3]) - np.maximum(start, planted[:, 2])
    same = (apart(metres(found), planted[:, :2]) < 50) & (overlap > (planted[:, 3] - planted[:, 2]) / 2)
    assert same.any(axis=1).mean() >= 0.95 and same.any(axis=0).mean() >= 0.95


def test_compiled_batch_and_fix_by_fix_agree(life):
    trace, rule = life[0], detector.Rule.parse()
    columns = trace["time"].to_physical().to_numpy(), trace["lat"].to_numpy(), trace["lon"].to_numpy()
    state, live = detector.START, []
    for fix in zip(*(column.tolist() for column in columns), strict=True):
        state, ended = detector.step(state, *fix, rule)
        live += [ended] * bool(ended.fixes)
    live.append(detector.ongoing(state, rule))
    for compiled in (False, True):
        points, spans = detector.scan(*columns, rule, compiled=compiled)
        assert points.tolist() == [[stay.lat, stay.lon] for stay in live]
        assert spans.tolist() == [[stay.start, stay.end] for stay in live]


def test_order_repeats_zones_and_frame_kind_change_nothing(life):
    trace = pl.concat([life[0].head(5000), person(3, days=2)[0]])
    expected = hb.stays(trace)
    assert expected.columns == ["individual", "lat", "lon", "start", "end"]
    messy = pl.concat([trace, trace.head(500)]).sample(fraction=1, shuffle=True, seed=0)
    found = hb.stays(
        messy.with_columns(pl.col("time").dt.convert_time_zone("Australia/Brisbane")).to_pandas()
    )
    assert pl.from_pandas(found).equals(expected)


@pytest.mark.parametrize("hours", [4, 24])
def test_a_collar_that_ends_at_a_den_on_the_antimeridian(hours):
    xy = [(9000, 0), (5000, 0), (2000, 0), (10, 0), (-10, 0), (10, 5), (-10, -5)]
    found = hb.stays(fixes(np.arange(7) * hours * 3600, xy, origin=(0, 180)))
    assert len(found) == 1 and np.abs(metres(found, (0, 180))).max() < 1
    assert (found["end"] - found["start"]).dt.total_hours()[0] == 3 * hours


def test_a_long_silence_splits_a_stay_and_a_lost_signal_makes_one():
    seconds = np.r_[0:1800:30, 500_000:501_800:30]
    assert hb.stays(fixes(seconds, np.zeros((120, 2))), places=True)["visits"].to_list() == [2]
    walk = np.c_[np.r_[-600:1:30, 120:600:30], np.zeros(37)]
    assert np.abs(metres(hb.stays(fixes(np.r_[0:601:30, 4000:4480:30], walk)))).max() < 50


def test_presets():
    trace = fixes(np.arange(0, 1500, 30), np.zeros((50, 2)))
    assert [len(hb.stays(trace, preset=n)) for n in range(1, 7)] == [1, 1, 0, 1, 1, 0]


def test_the_command_writes_privately_and_asks_about_dates(tmp_path):
    path, output = tmp_path / "in.csv", tmp_path / "out.csv"
    path.write_text("time,lat,lon\n03/04/2025 10:00,1.23456,2.5\n03/04/2025 11:00,1.23456,2.5\n")
    assert "--day-first" in run("stays", path).output
    done = run("stays", path, "--month-first", "-o", output)
    assert "private" in done.output and "UTC" in done.output and "1.234" not in done.output
    assert "2025-03-04T10:00:00Z" in output.read_text()
    assert os.name != "posix" or output.stat().st_mode & 0o077 == 0


def test_geolife_folders(tmp_path):
    header = "Geolife trajectory\r\nWGS 84\r\nAltitude is in Feet\r\nReserved 3\r\n0,2,255,My Track,0,0,2,8\r\n0\r\n"
    for name in ("000", "001"):
        (folder := tmp_path / name / "Trajectory").mkdir(parents=True)
        rows = "".join(f"39.9,116.3,0,492,39744.1,2008-10-23,02:{minute}:00\r\n" for minute in range(10, 30))
        (folder / "1.plt").write_bytes((header + rows).encode())
    assert [s["individual"] for s in json.loads(run("stays", tmp_path, "--json").stdout)["stays"]] == [
        "000",
        "001",
    ]
    (folder / "2.plt").write_bytes((header + "39.9,116.3\r\n").encode())
    with pytest.raises(hb.InputError, match=r"2\.plt, line 7"):
        hb.stays(tmp_path)


def test_the_oystercatchers_most_used_spots(real_data):
    path = real_data / "movebank" / "O_ASSEN-gps-2018.csv.gz"
    places, birds = hb.stays(path, places=True), pl.read_csv(path, infer_schema_length=None)
    for (bird,), rows in birds.rename({"location-lat": "lat", "location-long": "lon"}).group_by(
        "individual-local-identifier"
    ):
        xy = metres(rows, (53, 6.6))
        densest = xy[::10][(apart(xy[::10], xy) < 50).sum(axis=1).argmax()]
        top = metres(places.filter(individual=str(bird)), (53, 6.6))[0]
        assert np.linalg.norm(top - densest) < 50


def test_gpx(real_data):
    assert len(hb.stays(real_data / "gis" / "cerknicko-jezero.gpx", duration="2min"))


@pytest.mark.parametrize("later", [[], [500_000]], ids=["trace ends", "long silence"])
def test_a_last_stay_of_two_fixes_that_begins_just_after_another(later):
    xy = [(0, 0), (0, 0), (500, 0), (500, 0), *[(9000, 0)] * len(later)]
    found = hb.stays(fixes([0, 1200, 1320, 2100, *later], xy))
    assert (found["end"] - found["start"]).dt.total_seconds().to_list() == [1200, 780]


def two_people(column):
    """Their fixes take turns, and one has three times as many."""
    ann, bob = person(1, days=2, step_s=60)[0], person(2, days=2, step_s=181)[0]
    return pl.concat([ann, bob.with_columns(individual=pl.lit("bob"))]).rename({"individual": column})


@pytest.mark.parametrize("column", ["id", "name", "imei"])
@pytest.mark.parametrize("blank", [{}, {"organismID": pl.lit(None, pl.String)}])
def test_individuals_under_an_unknown_header_are_not_read_as_one(column, blank):
    both = two_people(column).with_columns(**blank)
    for job in (hb.stays, hb.risk, lambda trace: hb.gate(trace, history=trace, radius="500m")):
        with pytest.raises(hb.InputError, match=f"'{column}'.*--individual"):
            job(both)
    assert hb.stays(both, individual=column).equals(hb.stays(two_people("individual")))


def test_other_columns_of_one_individual_are_not_taken_for_names():
    trace = person(1, days=6, step_s=600)[0].drop("individual")
    labelled = trace.with_columns(
        app=pl.int_range(pl.len()) % 3,
        area=pl.col("lat").round(2),
        y=pl.col("lat") * 7,
        fix=pl.row_index(),
    )
    assert hb.stays(labelled).equals(hb.stays(trace))


def test_a_receivers_zeros_are_no_stay_in_a_frame_either():
    trace = fixes(np.arange(4) * 1200, np.zeros((4, 2)))
    lost = trace.with_columns(pl.col("lat", "lon") * pl.Series([1, 0, 0, 1]))
    assert hb.stays(lost).equals(hb.stays(trace))


def test_a_header_alone_is_called_that(tmp_path):
    (tmp_path / "trace.csv").write_text("time,lat,lon\n")
    assert "has no rows" in run("stays", tmp_path / "trace.csv").stderr
