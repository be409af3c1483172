import csv
import io
from datetime import datetime, timedelta

import numpy as np
import polars as pl
import pytest
from helpers import KEY, scattered

import hawksbill as hb
from hawksbill.release import order, survey


def protect(frame, **options):
    frame = frame.with_columns(count=pl.Series(np.random.default_rng(1).permutation(len(frame))))
    release = hb.protect(frame, radius="1km", key=KEY, **options)
    source_row = {count: row for row, count in enumerate(frame["count"])}
    return release, np.array([source_row[count] for count in release.data["count"]])


def hours(count, *, step=1):
    return [(datetime(2020, 1, 1) + timedelta(hours=hour * step)).isoformat() for hour in range(count)]


def track(count=500):
    steps = np.random.default_rng(0).normal(0, 0.002, (2, count)).cumsum(axis=1)
    return pl.DataFrame({"lat": 2 + steps[0], "lon": 102 + steps[1], "timestamp": hours(count)})


def nests_by_latitude():
    nests = scattered(40).sort("lat")
    jitter = np.random.default_rng(0).normal(0, 1e-4, (2, 2000))
    lat, lon = (nests[axis].to_numpy().repeat(50) + jitter[i] for i, axis in enumerate(("lat", "lon")))
    return pl.DataFrame({"lat": lat, "lon": lon, "timestamp": hours(50) * 40})


@pytest.mark.parametrize(
    "frame",
    [
        scattered(5000).sort("lat"),
        scattered(12).sort("lon", descending=True),
        scattered(2000, year=lambda f, rng: rng.integers(1900, 2020, len(f))).sort("year", "lat"),
        scattered(2000, date=[f"2020-01-{day:02}" for day in range(1, 21)] * 100).sort("date", "lat"),
        scattered(2000, timestamp=hours(2000)).sort("lat"),
        scattered(2000).sort(pl.col("lat").round(1), maintain_order=True),
        pl.concat([scattered(4000), scattered(500, seed=1).sort("lat")]),
        scattered(3000, group=np.arange(3000) // 2).sort("group", "lat").drop("group"),
        track().drop("timestamp"),
        nests_by_latitude(),
    ],
)
def test_an_order_that_follows_position_is_destroyed(frame):
    release, rows = protect(frame)
    assert release.tables[0].reordered
    assert sorted(rows) == list(range(len(frame)))
    assert abs(np.corrcoef(rows, np.arange(len(rows)))[0, 1]) < 3 / np.sqrt(len(rows))


@pytest.mark.parametrize(
    "frame", [scattered(3), scattered(5000), track(), track().reverse(), pl.concat([track()] * 3)]
)
def test_a_random_order_or_a_time_order_stays(frame):
    assert protect(frame)[1].tolist() == list(range(len(frame)))


def test_a_time_order_goes_with_the_time():
    assert protect(track(), drop="timestamp")[0].tables[0].reordered


def test_a_table_beyond_memory_gives_the_same_rows_in_the_same_order(monkeypatch):
    frame = scattered(3000, id=range(3000)).sort("lat")
    held = protect(frame)[0].data
    monkeypatch.setattr(order, "BUCKET_BYTES", 20_000)
    monkeypatch.setattr(survey, "HELD_BYTES", 0)
    monkeypatch.setattr("hawksbill.formats.frames.BATCH_ROWS", 700)
    assert protect(frame)[0].data.equals(held)


@pytest.mark.parametrize("spills", [False, True])
@pytest.mark.parametrize(
    "label", ["x\x9c", 'said "é", twice', "two\nlines", "two\r\nlines", "a\rb", "\ufeffa"]
)
@pytest.mark.parametrize(("separator", "end", "codec"), [(",", "\n", "utf-8"), (";", "\r\n", "utf-16")])
def test_a_shuffled_file_keeps_its_dialect_and_every_cell(
    tmp_path, monkeypatch, separator, end, codec, label, spills
):
    if spills:
        monkeypatch.setattr(order, "BUCKET_BYTES", 2000)
    frame = scattered(300).sort("lat").select(pl.lit(label).alias("label"), "lat", "lon", n=pl.int_range(300))
    source, output = tmp_path / "in.csv", tmp_path / "out.csv"
    source.write_bytes(frame.write_csv(separator=separator, line_terminator=end).encode(codec))
    options = {"radius": "1km", "key": KEY, "keep": ["label", "n"]}
    hb.protect(source, output, **options)
    text = output.read_bytes().decode(codec)
    header, *rows = csv.reader(io.StringIO(text, newline=""), delimiter=separator)
    expected = hb.protect(source, **options).data
    assert header == expected.columns and text.endswith(end)
    assert sorted(rows) == sorted([str(cell) for cell in row] for row in expected.rows())
    assert {row[0] for row in rows} == {label}
    assert abs(np.corrcoef([int(row[3]) for row in rows], np.arange(300))[0, 1]) < 0.25
