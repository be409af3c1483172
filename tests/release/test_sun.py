import numpy as np
import polars as pl
import pytest
from helpers import KEY, scattered
from masking import broken_by

import hawksbill as hb


def protect(frame, **options):
    return hb.protect(frame, **{"radius": "1km", "key": KEY} | options)


def written(seconds, form):
    return pl.Series((seconds * 1000).astype(np.int64)).cast(pl.Datetime("ms")).dt.strftime(form)


def sightings(count=200, *, spread=0.3, days=365, north=46):
    """With the sun by NOAA's short series, which is not the formula that Hawksbill uses."""
    rng = np.random.default_rng(1)
    frame = scattered(count, spread=spread).with_columns(pl.col("lat") + north)
    lat, lon = np.radians(frame["lat"].to_numpy()), frame["lon"].to_numpy()
    day, clock = 18_628 + 100 + rng.integers(0, days, count), rng.integers(0, 86_400, count)
    year = 2 * np.pi / 365 * (day - 18_628)
    waves = np.array([year**0, np.cos(year), np.sin(year), np.cos(2 * year), np.sin(2 * year)])
    tilt = [0.006918, -0.399912, 0.070257, -0.006758, 0.000907] @ waves
    tilt += 0.00148 * np.sin(3 * year) - 0.002697 * np.cos(3 * year)
    ahead = 13_751 * ([0.000075, 0.001868, -0.032077, -0.014615, -0.040849] @ waves)
    noon = 43_200 - 240 * lon - ahead + 3600 * (7 + (np.cos(year) < 0))  # with summer time
    half = 13_751 * np.arccos((-0.01454 - np.sin(lat) * np.sin(tilt)) / np.cos(lat) / np.cos(tilt))
    sine = np.sin(lat) * np.sin(tilt) + np.cos(lat) * np.cos(tilt) * np.cos((clock - noon) / 13_751)
    return frame.with_columns(
        timestamp=written(day * 86_400 + clock, "%Y-%m-%d %H:%M:%S"),
        SR=written(noon - half, "%H:%M:%S"),
        SS=written(day * 86_400 + noon + half, "%Y-%m-%d %H:%M:%S"),
        rise=written(noon - half, "%I:%M %p"),
        set=written(noon + half, "%H%M"),
        light_h=(half / 1800).round(4),
        dark=written(86_400 - 2 * half, "%H:%M:%S"),
        time_since_SR=((clock - noon + half) / 60).round(1),
        sza=np.degrees(np.arccos(sine)).round(3),
        hour=clock / 3600,
        Time_rad=clock / 13_751,
        julian=(day - 18_628) % 365 + 1,
        end=written(clock + rng.integers(0, 90, count), "%H:%M:%S"),
        emergence=written(noon + half + rng.normal(1200, 400, count), "%H:%M"),
        mass=rng.normal(30, 2, count).round(2),
    )


HARMLESS = {"timestamp", "hour", "Time_rad", "julian", "end", "emergence", "mass"}


@pytest.mark.parametrize(
    "frame", [sightings(), sightings(spread=0), sightings(30, days=120), sightings(north=-40, spread=3)]
)
def test_what_follows_the_sun_is_withheld_under_any_header_and_other_times_stay(frame):
    assert set(protect(frame).data.columns) - {"lat", "lon", "coordinateUncertaintyInMeters"} == HARMLESS


def test_a_day_of_the_year_that_keeps_pace_with_the_sunrise_stays():
    assert "julian" in protect(sightings(days=55, spread=0).filter(pl.col("julian") > 122)).data.columns


def test_a_daily_fix_that_drifts_stays_and_a_recorder_that_starts_at_sunset_goes():
    drifting = written(18_748 * 86_400.0 + np.arange(30) * 86_475, "%Y-%m-%d %H:%M:%S")
    assert (
        "timestamp" in protect(sightings(30, spread=0).select("lat", "lon", timestamp=drifting)).data.columns
    )
    assert "timestamp" not in protect(sightings(spread=0).select("lat", "lon", timestamp="SS")).data.columns


def test_a_date_is_enough():
    frame = sightings().select("lat", "lon", "SR", "light_h", date=pl.col("timestamp").str.head(10))
    assert protect(frame).data.columns == ["lat", "lon", "date", "coordinateUncertaintyInMeters"]


@pytest.mark.parametrize(("count", "date"), [(4, ["timestamp"]), (200, [])])
def test_exact_clocks_that_cannot_be_tested_need_a_known_header(count, date):
    frame = sightings(count).select("lat", "lon", *date, "SR", end_time="end")
    assert protect(frame).data.columns[2:-1] == [*date, "end_time"]


@pytest.mark.parametrize(
    ("keep", "broken"), [([], set()), (["SR"], {"sun"}), (["sza"], {"sun"}), (["rise"], set())]
)
def test_the_audit_fails_such_a_column_if_it_is_kept_and_finer_than_the_radius(keep, broken):
    true = sightings()
    result = hb.audit(true, protect(true, keep=keep), radius="1km", key=KEY)
    assert broken_by(result) == broken
    if broken:
        assert result.attack("sun").miss_m < 0.8 * result.attack("direct").miss_m
