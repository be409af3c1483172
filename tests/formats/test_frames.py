import datetime as dt
import subprocess
import sys
from decimal import Decimal

import geopandas
import numpy as np
import pandas as pd
import polars as pl
import pytest
from shapely import LineString, MultiPoint, Point

from hawksbill.errors import InputError
from hawksbill.formats.cells import as_text
from hawksbill.formats.opening import open_source


def through(frame, change=lambda batch: batch):
    source = open_source(frame)
    return source.collect({table: map(change, table.batches()) for table in source.tables})


def blank_first(batch):
    return batch.select(pl.when(pl.int_range(pl.len()) > 0).then(pl.all()))


@pytest.fixture
def frame():
    times = pd.to_datetime(["2020-01-01", "2020-06-01"])
    return pd.DataFrame(
        {
            "float": np.array([1.5, np.nan], "float32"),
            7: [2**62 + 1, 2**62 + 3],
            "nullable": pd.array([2**62 + 1, None], "Int64"),
            "flag": [True, False],
            "text": ["a", None],
            "object": pd.Series(["a", "b"], dtype=object),
            "mixed": [1, "x"],
            "decimal": [Decimal("1.10"), [1]],
            "site": pd.Categorical(["Heron Gully", "open"], ["open", "Heron Gully"], ordered=True),
            "bins": pd.cut([1, 9], 2),
            "zoned": times.tz_localize("Asia/Kuala_Lumpur"),
            "offset": times.tz_localize(dt.timezone(dt.timedelta(hours=5, minutes=30))),
            "seconds": times.as_unit("s"),
            "period": times.to_period("M"),
            "span": pd.to_timedelta([1, 2], unit="h"),
            "arrow": pd.array([1, None], "int32[pyarrow]"),
        }
    )


def test_pandas_columns_keep_their_types(frame):
    before = frame.copy()
    pd.testing.assert_frame_equal(through(frame, pl.DataFrame.reverse), frame[::-1].reset_index(drop=True))
    pd.testing.assert_frame_equal(frame, before)
    assert through(frame[:0]).shape == (0, frame.shape[1])


def test_blanked_cells_leave_nothing(frame):
    result = through(frame, blank_first)
    assert result.iloc[0].isna().all()
    assert list(result["site"].cat.categories) == ["open"]
    assert len(result["bins"].cat.categories) == 1
    assert result[7][1] == 2**62 + 3


def test_rewritten_columns_take_their_new_values(frame):
    result = through(frame, lambda batch: batch.with_columns(site=pl.lit("p1"), mixed=0.5, new=1.0))
    assert result.loc[0, ["site", "mixed", "new"]].tolist() == ["p1", 0.5, 1.0]


def test_only_a_named_index_is_kept():
    frame = pd.DataFrame({"lat": [1.0, 2.0]}, index=["Heron Gully", "b"])
    frame.attrs["site"] = "Heron Gully"
    assert isinstance(through(frame).index, pd.RangeIndex)
    assert through(frame).attrs == {}
    named = frame.rename_axis("site")
    pd.testing.assert_frame_equal(through(named), named)
    assert isinstance(through(named, lambda batch: batch.drop("site")).index, pd.RangeIndex)


def test_repeated_labels():
    frame = pd.DataFrame([[1, "a"]], columns=["n", "n"])
    pd.testing.assert_frame_equal(through(frame), frame)


@pytest.mark.parametrize("crs", [None, "EPSG:32648"])
def test_geopandas(crs):
    shapes = [Point(1, 2, 3), Point(), None, LineString([(0, 0), (1, 1)])]
    frame = geopandas.GeoDataFrame(
        {"at": shapes, "other": geopandas.GeoSeries(shapes)}, geometry="at", crs=crs
    )
    source = open_source(frame)
    table = source.tables[0]
    assert table.declared_crs == crs
    assert next(table.batches(table.declared_position)).row(0) == (2, 1)
    assert as_text(next(table.batches())["other"])[0] == "POINT Z (1 2 3)"
    assert "geometries that are not points" in source.left_out
    result = through(frame, lambda batch: batch.with_columns(pl.col(table.declared_position[0]) + 1))
    assert [shape.wkt for shape in result.geometry] == ["POINT (1 3)", *["POINT EMPTY"] * 3]
    assert (result.crs, result.active_geometry_name) == (frame.crs, "at")


def test_a_multipoint_of_one_part_is_a_point_as_in_a_file():
    frame = geopandas.GeoDataFrame(geometry=[MultiPoint([(1, 2)]), MultiPoint([(1, 2), (3, 4)])], crs=4326)
    assert next(open_source(frame).tables[0].batches()).rows() == [(2, 1), (None, None)]


@pytest.mark.parametrize("dtype", [pl.Enum(["Heron Gully", "open"]), pl.Categorical])
def test_polars_categories_of_blanked_cells_are_gone(dtype):
    frame = pl.DataFrame({"site": pl.Series(["Heron Gully", "open"], dtype=dtype)})
    result = through(frame.lazy(), blank_first).collect()
    assert result["site"].to_list() == [None, "open"]
    assert "Heron" not in str(result.to_arrow()) + str(result.schema)


def test_other_objects_are_refused():
    with pytest.raises(InputError, match="not a list"):
        open_source([1])


def test_polars_needs_no_pandas():
    code = (
        "import sys, polars; from hawksbill.formats.opening import open_source;"
        "open_source(polars.DataFrame({'a': [1]})); sys.exit('pandas' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
