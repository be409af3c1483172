"""What repeats, re-runs and other settings give away, and what `perturb` accepts."""

import traceback

import numpy as np
import pandas as pd
import polars as pl
import pytest
from privacy import fixed_key, offsets
from scipy import stats

import hawksbill as hb
from hawksbill.core import arrays
from hawksbill.core.mechanisms import PerPlace

KEY = fixed_key("perturb")


def scattered(n):
    rng = np.random.default_rng(3)
    return rng.uniform(-70, 70, n), rng.uniform(-170, 170, n)


@pytest.mark.usefixtures("seeded")
@pytest.mark.parametrize(("per", "least_m", "most_m"), [("place", 1400, 2200), ("record", 100, 200)])
def test_averaging_200_fixes(per, least_m, most_m):
    lat, lon = scattered(1000)
    north, east = np.random.default_rng(4).normal(0, 10 / 111_000, (2, 200, 1000))
    fixes = hb.perturb(lat + north, lon + east / np.cos(np.radians(lat)), radius="1km", per=per, key=KEY)
    assert least_m < np.median(offsets(lat, lon, *np.mean(fixes, axis=1))[1]) < most_m


@pytest.mark.parametrize("radius", ["1m", "1km", "500km"])
def test_a_point_does_not_depend_on_the_others(radius, monkeypatch):
    lat, lon = scattered(3000)
    first = np.array(hb.perturb(lat, lon, radius=radius, key=KEY))
    lat, lon = np.append(lat, [90, -90, np.nan, 89.9999]), np.append(lon, [0, 180, 1, -180])
    order = np.random.default_rng(5).permutation(len(lat))
    monkeypatch.setattr(arrays, "BLOCK", 97)
    again = np.array(hb.perturb(lat[order], lon[order], radius=radius, key=KEY))[:, np.argsort(order)]
    np.testing.assert_array_equal(again[:, :3000], first)
    singly = [
        hb.perturb(*point, radius=radius, key=KEY) for point in zip(lat[-500:], lon[-500:], strict=True)
    ]
    np.testing.assert_array_equal(np.transpose(singly), again[:, -500:])


@pytest.mark.parametrize(
    ("radius", "level", "key"),
    [("1000.001m", 1, KEY), ("2km", 2, KEY), ("1km", 2, KEY), ("1km", 1, fixed_key(2))],
)
def test_other_settings_and_keys_give_unrelated_noise(radius, level, key):
    def draws(radius, level, key):
        mechanism = PerPlace(hb.Guarantee.parse(radius=radius, level=level), key)
        cells = mechanism.places.locate(*scattered(20_000))
        bits = mechanism._draws.scramble(np.zeros((1, 2), np.uint64))
        return bits, offsets(cells.lat, cells.lon, *mechanism(*scattered(20_000)))

    (bits, noise), (other_bits, other_noise) = draws("1km", 1, KEY), draws(radius, level, key)
    assert (bits != other_bits).all()
    assert np.abs(stats.spearmanr(noise, other_noise, axis=1).statistic[:2, 2:]).max() < 0.03


def test_records_get_fresh_noise_in_every_block_and_call_without_a_key(home, monkeypatch):
    monkeypatch.setattr(arrays, "BLOCK", 50)
    runs = [hb.perturb(np.zeros(100), np.zeros(100), radius="1km", per="record")[0] for _ in range(2)]
    assert len({block.tobytes() for block in np.reshape(runs, (4, 50))}) == 4
    assert hb.perturb(0, 0, radius="1km", per="record") != (0, 0)
    assert not home.exists()


def test_containers_and_blanks():
    expected = np.transpose([hb.perturb(1, 2, radius="1km"), (np.nan, np.nan)])
    masked = np.ma.masked_array([1, 5], [False, True])
    for lat in ([1, None], pd.Series([1, None], dtype="Int64"), pl.Series([1, None]), masked):
        np.testing.assert_array_equal(hb.perturb(lat, [2, 3], radius="1km"), expected)
    assert hb.perturb([], [], radius="1km")[0].shape == (0,)
    assert [type(value) for value in hb.perturb(1, 2, radius="1km")] == [float, float]


def test_the_input_is_only_read():
    lat, lon = scattered(10)
    lat.flags.writeable = lon.flags.writeable = False
    for per in ("place", "record"):
        assert (hb.perturb(lat, lon, radius="1km", per=per)[0] != lat).all()


@pytest.mark.parametrize(
    ("lat", "lon", "message"),
    [
        ([1, 120.4321], [2, 3], "index 1 .* swapped"),
        ([1], [200.4321], "lon at index 0"),
        ([np.inf], [0.4321], "outside"),
        (["12.4321 N"], [2], "numbers"),
        ([1.4321], [2, 3], "shape"),
    ],
)
def test_bad_points_are_refused_without_their_values(lat, lon, message):
    with pytest.raises(hb.InputError, match=message) as error:
        hb.perturb(lat, lon, radius="1km")
    assert "4321" not in "".join(traceback.format_exception(error.value))
