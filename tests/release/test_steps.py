import numpy as np
import polars as pl
import pytest
from helpers import KEY
from masking import at_offsets, broken_by, forager, track

import hawksbill as hb


def protect(frame, **options):
    return hb.protect(frame, radius="1km", key=KEY, **options)


def migrant(count=600, *, seed=0, individual="A"):
    """A track with what R's movement packages add to one, under headers that say nothing."""
    rng = np.random.default_rng(seed)
    lengths, turns = rng.gamma(1.5, 600, count), rng.vonmises(0, 2, count)
    steps = lengths * np.exp(1j * turns.cumsum())
    path, compass = steps.cumsum() - steps, (90 - np.angle(steps, deg=True)) % 360
    columns = {
        "sl": lengths,
        "lsl": np.log(lengths),
        "ta": turns,
        "cta": np.cos(turns),
        "aa": np.angle(steps),
        "came": np.roll(compass, 1),
        "u": steps.real / 600,
        "w": steps.imag / 600,
        "length": lengths,
    }
    return track(path.real, path.imag, individual=individual).with_columns(
        **{name: values.round(2) for name, values in columns.items()},
        way=np.array(["N", "NE", "E", "SE", "S", "SW", "W", "NW"])[
            ((compass + 22.5) % 360 // 45).astype(int)
        ],
        activity=(np.log(lengths) + rng.normal(0, 0.6, count)).round(1),
        q7=rng.normal(50, 9, count).round(1),
    )


def herd():
    return pl.concat(migrant(200, seed=seed, individual=f"A{seed}") for seed in range(4))


def late():
    frame = migrant(1500)
    return frame.with_columns(pl.when(pl.int_range(1500) > 1000).then(pl.nth(range(4, 14))))


@pytest.mark.parametrize(
    "frame",
    [
        migrant(),
        migrant().reverse(),
        migrant().sample(fraction=1, shuffle=True, seed=0),
        migrant().drop("timestamp"),
        herd().sort("timestamp"),
        herd().drop("animal_id"),
        late(),
        migrant().with_columns(length=pl.format("{} m", "length")),
        migrant().with_columns(
            pl.when(pl.int_range(600) % 4 > 0).then(pl.nth(range(4, 13))).fill_null(-9999)
        ),
    ],
)
def test_columns_that_give_the_steps_are_withheld_under_any_header(frame, monkeypatch):
    monkeypatch.setattr("hawksbill.formats.frames.BATCH_ROWS", 1000)
    kept = set(protect(frame).data.columns) - {"lat", "lon", "timestamp", "animal_id"}
    assert kept == {"activity", "q7", "coordinateUncertaintyInMeters"}


def test_what_belongs_to_an_animal_a_season_or_a_visit_stays():
    run = np.arange(60) * 300
    flights = pl.concat(
        track(run * np.cos(n), run * np.sin(n), individual=f"A{n}").with_columns(
            mass=n + 20, sex=pl.lit("MF"[n % 2])
        )
        for n in range(6)
    )
    assert {"mass", "sex"} <= set(protect(flights).data.columns)
    assert "battery" in protect(forager().with_columns(battery=-pl.int_range(pl.len()) // 40)).data.columns
    rng = np.random.default_rng(0)
    visits = rng.integers(2, 6, 80)
    status = [each for count in visits for each in ["laid", *["checked"] * (count - 2), "hatched"]]
    checks = at_offsets(*rng.uniform(0, 20_000, (2, 80)).repeat(visits, axis=1), status=status)
    assert "status" in protect(checks).data.columns


def test_the_wait_between_uneven_fixes_stays_and_their_speed_goes():
    waits = np.random.default_rng(3).lognormal(8, 2.5, 600).round() + 1
    times = np.datetime64("2021-05-01", "ms") + (waits.cumsum() - waits).astype("m8[s]")
    true = migrant().select("lat", "lon", timestamp=times, timelag=waits, v=pl.col("sl") / waits)
    assert protect(true).data.columns[2:-1] == ["timestamp", "timelag"]


@pytest.mark.parametrize("keep", [["sl", "aa"], ["length", "came"], ["u", "w"], ["sl", "ta"]])
def test_the_audit_rebuilds_the_track_from_such_columns(keep):
    true = migrant(1000)
    result = hb.audit(true, protect(true, keep=keep), radius="1km", key=KEY)
    assert broken_by(result) == {"reckoning"}
    assert set(result.leaks[0].columns) == set(keep)
    assert result.attack("reckoning").miss_m < 500 < 1200 < result.attack("direct").miss_m


@pytest.mark.parametrize("keep", [[], ["sl"], ["aa"]])
def test_the_audit_passes_the_track_without_both(keep):
    true = migrant(1000)
    assert hb.audit(true, protect(true, keep=keep), radius="1km", key=KEY).passed


@pytest.mark.parametrize("header", ["id", "burst", "Name", "Elephant"])
def test_individuals_that_take_turns_are_told_apart_under_any_header(header):
    true = herd().sort("timestamp").rename({"animal_id": header})
    kept = set(protect(true).data.columns) - {"lat", "lon", "timestamp", header}
    assert kept == {"activity", "q7", "coordinateUncertaintyInMeters"}
