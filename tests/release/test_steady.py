"""A straight track at one speed loses its fine times, and no other track does."""

import numpy as np
import polars as pl
import pytest
import xlsxwriter
from helpers import KEY
from masking import at_offsets, broken_by, forager, moved, track, wanderer

import hawksbill as hb
from hawksbill.core.key import Key
from hawksbill.core.sphere import apart_m, to_space

ISO = "%Y-%m-%dT%H:%M:%S"


def flight(length_m=400_000, fixes=1500, **options):
    east_m = np.linspace(0, length_m, fixes)
    return track(east_m, 0.3 * east_m, **{"step_s": 20} | options)


def transect(sightings=150):
    """Whales seen from a ship that holds its course, each with a name of its own."""
    east_m = np.sort(np.random.default_rng(0).uniform(0, 300_000, sightings))
    times = np.datetime64("2021-05-01T04:00", "ms") + (east_m / 5).astype("timedelta64[s]")
    return at_offsets(east_m, -east_m / 2, timestamp=times, animal_id=[f"W{n}" for n in range(sightings)])


def as_typed(frame, form=ISO):
    return frame.with_columns(pl.col("timestamp").dt.strftime(form))


def protect(frame, **options):
    return hb.protect(frame, **{"radius": "1km", "key": KEY} | options)


def lengths(release):
    return set(release.data["timestamp"].str.len_chars())


@pytest.mark.parametrize(
    "true", [flight(), flight(200_000, 800), flight(fixes=170), transect(400).drop("animal_id")]
)
def test_the_default_passes_the_audit_where_exact_times_fail_it(true):
    failed = 0
    for number in range(5):
        key = Key(bytes([number]) * 32)
        exact, default = protect(true, keep="timestamp", key=key), protect(true, key=key)
        failed += "smoothing" in broken_by(hb.audit(true, exact, radius="1km", key=key))
        assert hb.audit(true, default, radius="1km", key=key).passed
    assert failed >= 3


def test_a_line_fitted_to_the_times_finds_the_sightings_only_if_they_are_exact():
    true = transect().with_row_index("count")

    def median_miss_m(release):
        seen = release.data.sort("count")
        clock = seen["timestamp"].cast(pl.String).str.to_datetime().dt.epoch("s").to_numpy().astype(float)
        design = np.column_stack([np.ones(len(clock)), clock - clock.min()])
        points, truth = (to_space(each["lat"].to_numpy(), each["lon"].to_numpy()) for each in (seen, true))
        return np.median(apart_m(design @ np.linalg.lstsq(design, points)[0], truth))

    true = true.with_columns(count=pl.col("count").shuffle(seed=0)).sort("count")
    assert median_miss_m(protect(true, keep="timestamp")) < 400
    assert median_miss_m(protect(true)) > 10_000


@pytest.mark.parametrize(
    ("step_s", "example"), [(600, "2021-05-01"), (2 * 86_400, "2021-05"), (30 * 86_400, None)]
)
def test_a_slower_track_loses_more(step_s, example):
    release = protect(as_typed(flight(fixes=100, step_s=step_s)))
    assert example in release.data["timestamp"].to_list()
    assert lengths(release) == {example and len(example)}
    assert release.tables[0].reordered
    assert "straight at one speed" in release.summary()
    assert "straight at one speed" in release.statement


@pytest.mark.parametrize(
    ("form", "day"),
    [("%d/%m/%Y %H:%M:%S", "01/05/2021"), ("%d %B %Y %H:%M:%S", "2021-05-01"), ("%s", "2021-05-01")],
)
def test_every_column_of_time_is_cut(form, day):
    true = flight().with_columns(
        local_time=pl.col("timestamp").dt.strftime("%H:%M"),
        hour=pl.col("timestamp").dt.hour(),
        day=1,
        year=2021,
    )
    data = protect(as_typed(true, form)).data
    assert data.select("timestamp", "local_time", "hour", "day", "year").unique().rows() == [
        (day, None, None, 1, 2021)
    ]


@pytest.mark.parametrize("options", [{}, {"drop": "animal_id"}])
def test_only_the_steady_individual_loses_its_times_in_any_order_of_rows(options):
    true = as_typed(
        pl.concat([moved(flight(individual="B"), 50_000, 0), wanderer(), forager(individual="C")])
    )
    release = protect(true.sample(fraction=1, shuffle=True, seed=0), **options)
    exact = release.data["timestamp"].filter(release.data["timestamp"].str.len_chars() > 10)
    assert exact.sort().equals(true["timestamp"][1500:].sort())
    assert release.tables[0].rows_on_steady_tracks == 1500


def test_one_steady_stretch_in_a_long_track_is_found():
    steps = np.random.default_rng(0).normal(0, 300, (2, 30_000))
    steps[:, 12_345:12_745] = [[300], [100]]
    assert lengths(protect(as_typed(track(*steps.cumsum(axis=1), step_s=30)))) == {10}


def uneven():
    east_m = np.random.default_rng(0).exponential(800, 500).cumsum()
    return track(east_m, 0 * east_m)


def two_camps():
    east_m = np.repeat([0.0, 200_000], 100)
    hours = np.arange(200) + np.repeat([0, 100_000], 100)
    return at_offsets(east_m, east_m, timestamp=np.datetime64("2010-01-01", "ms") + hours.astype("m8[h]"))


@pytest.mark.parametrize(
    "true", [flight(60_000), flight(fixes=40), wanderer(), forager(), uneven(), two_camps()]
)
def test_other_tracks_keep_their_times_and_order(true):
    assert protect(true).data["timestamp"].equals(true["timestamp"])


def test_a_larger_radius_keeps_the_times():
    assert protect(flight(), radius="10km").data["timestamp"].equals(flight()["timestamp"])


def test_a_track_is_cut_in_every_part_of_a_folder(tmp_path):
    (tmp_path / "in").mkdir()
    as_typed(wanderer(100)).write_csv(tmp_path / "in" / "a.csv")
    as_typed(flight()).write_csv(tmp_path / "in" / "b.csv")
    hb.protect(tmp_path / "in", tmp_path / "out", radius="1km", key=KEY)
    assert set(pl.read_csv(tmp_path / "out" / "*.csv")["timestamp"].str.len_chars()) == {10}


STAMP = pl.col("timestamp")
DAY, CLOCK = STAMP.dt.strftime("%Y-%m-%d"), STAMP.dt.strftime("%H:%M:%S")
HOURS = STAMP.dt.epoch("s") % 86_400 / 3600


@pytest.mark.parametrize(
    "columns",
    [
        {"time": CLOCK},
        {"time": STAMP.dt.time()},
        {"time": HOURS / 3},
        {"when": STAMP.dt.strftime(ISO)},
        {"date": DAY, "Sighting time": CLOCK},
        {"date": DAY, "hour": HOURS},
        {"date": DAY, "time": STAMP.dt.strftime("%H%M%S").cast(pl.Int64)},
        {"date": DAY, "modified": pl.lit("2024-01-01T10:00:00"), "created_at": STAMP.dt.strftime(ISO)},
    ],
)
def test_the_clock_is_cut_in_whichever_column_it_is(columns):
    *_, clock = columns
    data = protect(flight(fixes=400, step_s=60).with_columns(**columns).drop("timestamp")).data
    assert set(data[clock]) <= {None, "2021-05-01"}
    ordinary = wanderer(400).with_columns(**columns).drop("timestamp")
    assert protect(ordinary).data[clock].sort().equals(ordinary[clock].sort())


def test_joined_tables_do_not_give_the_times_back(tmp_path):
    events = as_typed(flight(fixes=400, step_s=60)).with_columns(event_id=pl.int_range(400))
    sightings = events.gather_every(10).select("event_id", "timestamp")
    facts = pl.concat(
        events.select("event_id", measurementType=pl.lit(kind), measurementValue=value)
        for kind, value in (("time", STAMP.str.slice(11)), ("sex", pl.lit("female")))
    )
    with xlsxwriter.Workbook(tmp_path / "in.xlsx") as book:
        for sheet in (events, sightings, facts):
            sheet.write_excel(book)
    hb.protect(tmp_path / "in.xlsx", tmp_path / "out.xlsx", radius="1km", key=KEY)
    _, sightings, facts = pl.read_excel(tmp_path / "out.xlsx", sheet_id=0).values()
    assert set(sightings["timestamp"]) == {"2021-05-01"}
    assert set(facts["measurementValue"]) == {None, "female"}


def test_gpx_gives_a_cut_time_as_an_extension(tmp_path):
    point = '<trkpt lat="{lat}" lon="{lon}"><time>{timestamp}Z</time></trkpt>'
    points = "".join(point.format(**row) for row in as_typed(flight()).to_dicts())
    (tmp_path / "0.gpx").write_text(f"<gpx><trk><trkseg>{points}</trkseg></trk></gpx>", "utf-8")
    for number in (1, 2):  # fed back in, it keeps its days
        hb.protect(tmp_path / f"{number - 1}.gpx", tmp_path / f"{number}.gpx", radius="1km", key=KEY)
        text = (tmp_path / f"{number}.gpx").read_text("utf-8")
        assert "<time>" not in text
        assert text.count("<dwc:eventDate>2021-05-01</dwc:eventDate>") == 1500


@pytest.mark.parametrize("header", ["ID", "Eagle"])
def test_flights_at_the_same_time_are_told_apart_under_any_header(header):
    flights = (flight(fixes=1500 - 311 * n, step_s=20 + 3 * n, individual=f"A{n}") for n in range(3))
    true = pl.concat(moved(each, 90_000 * n, 0.1 * n) for n, each in enumerate(flights))
    assert lengths(protect(as_typed(true).rename({"animal_id": header}))) == {10}
