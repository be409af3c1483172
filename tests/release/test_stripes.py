import numpy as np
import polars as pl
import pytest
from helpers import KEY, scattered
from pyproj import Transformer

import hawksbill as hb
from hawksbill.core.sphere import to_space
from hawksbill.release.stripes import find_stripes

MILE = 1609
CODES = {
    "the last digits of an easting": lambda x, y: x % 1000,
    "the offset from a kilometre line": lambda x, y: (y + 500) % 1000 - 500,
    "the kilometre in a 10 km square": lambda x, y: y // 1000 % 10,
    "a numbered square": lambda x, y: y // 1000 % 10 * 10 + x // 1000 % 10,
    "a lettered column": lambda x, y: np.array(list("ABCDEFGHIJ"))[x // 1000 % 10],
    "a section": lambda x, y: (
        y // MILE % 6 * 6 + np.where(y // MILE % 2, 6 - x // MILE % 6, 1 + x // MILE % 6)
    ),
}


def coded(code, count, spread, crs="EPSG:32648"):
    frame = scattered(count, spread=spread)
    x, y = Transformer.from_crs("EPSG:4326", crs, always_xy=True).transform(frame["lon"], frame["lat"])
    return frame.with_columns(unit=code(np.array(x, int), np.array(y, int)))


@pytest.mark.parametrize(("count", "spread"), [(60, 0.1), (60, 0.3), (300, 0.5), (5000, 3)])
@pytest.mark.parametrize("crs", ["EPSG:32648", "EPSG:3375"])
@pytest.mark.parametrize("code", CODES)
def test_a_code_that_repeats_across_the_map_is_withheld(code, crs, count, spread):
    frame = coded(CODES[code], count, spread, crs)
    assert "unit" not in hb.protect(frame, radius="1km", key=KEY).data.columns
    unrelated = frame.with_columns(pl.col("unit").shuffle(seed=1))
    assert not find_stripes(
        unrelated["unit"].rank().to_numpy(), frame["lat"].to_numpy(), frame["lon"].to_numpy()
    )


def test_the_stripes_put_each_point_where_it_is():
    frame = coded(lambda x, y: x % 1000, 300, 0.5)
    stripes = find_stripes(*(frame[name].to_numpy() for name in ("unit", "lat", "lon")))
    assert stripes.alone
    assert stripes.period_m == pytest.approx(1000, rel=0.02)
    points = to_space(*(frame[axis].to_numpy()[stripes.rows] for axis in ("lat", "lon")))
    assert np.median(np.abs(stripes.off_m(points))) < 100  # 250 by chance


def test_clusters_and_trends_are_not_taken_for_repeats():
    rng = np.random.default_rng(0)
    for clusters in (3, 15, 40, 300):
        at = rng.integers(clusters, size=300)
        lat, lon = rng.normal(0, 0.3, (2, clusters))[:, at] + rng.normal(0, 1e-4, (2, 300))
        for values in (rng.random(clusters)[at], lat):
            stripes = find_stripes(values, lat, lon)
            assert not (stripes and stripes.alone)


@pytest.mark.parametrize(("radius", "fails"), [("1km", True), ("10m", False)])
def test_the_audit_fails_such_a_code_if_it_is_kept_and_finer_than_the_radius(radius, fails):
    true = coded(lambda x, y: x // 1000 % 10, 300, 0.5).with_row_index("id")
    published = hb.protect(true, radius=radius, key=KEY, keep=["unit", "id"]).data
    result = hb.audit(true, published, radius=radius, key=KEY)
    assert [(leak.check, leak.columns) for leak in result.leaks] == [("stripes", ("unit",))] * fails
    assert result.attack("stripes").guesses
