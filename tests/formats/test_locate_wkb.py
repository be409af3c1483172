"""Points in well-known binary, checked against Shapely's reading and writing."""

import numpy as np
import polars as pl
import pytest
import shapely
from helpers import KEY

import hawksbill as hb
from hawksbill.errors import InputError
from hawksbill.formats.locate import read_points

LAT, LON = [2.1931, -17.4202], [102.2417, -60.2428]
POINTS = shapely.points(LON, LAT)


def cells(shapes, srid=0, **options):
    return list(shapely.to_wkb(shapely.set_srid(shapes, srid), hex=True, include_srid=bool(srid), **options))


def protect(data, output=None, **options):
    return hb.protect(data, output, radius="1km", key=KEY, **options)


def published():
    return shapely.points(protect(pl.DataFrame({"lat": LAT, "lon": LON})).data.select("lon", "lat"))


@pytest.mark.parametrize("order", [0, 1])
@pytest.mark.parametrize(("srid", "flavor"), [(0, "iso"), (0, "extended"), (4326, "extended")])
@pytest.mark.parametrize(
    "shapes", [POINTS, shapely.force_3d(POINTS, 61), shapely.multipoints(POINTS, indices=[0, 1])]
)
def test_a_point_comes_back_in_its_encoding_with_nothing_else(shapes, srid, flavor, order):
    frame = pl.DataFrame({"geom": cells(shapes, srid, byte_order=order, flavor=flavor)})
    assert sorted(protect(frame).data["geom"]) == sorted(cells(published(), srid, byte_order=order))


@pytest.mark.parametrize(
    "spelt", [lambda cell: "\\x" + cell.lower(), lambda cell: "0x" + cell, bytes.fromhex]
)
def test_prefixes_case_and_bytes_are_kept(spelt):
    frame = pl.DataFrame({"st_asbinary": [*map(spelt, cells(POINTS))]})
    assert sorted(protect(frame).data["st_asbinary"]) == sorted(map(spelt, cells(published())))


def test_a_file_in_a_projected_crs_with_blanks(tmp_path):
    first, empty = cells([shapely.Point(227158, 274765), shapely.Point()], 32648)
    (tmp_path / "t.csv").write_text(f"species,the_geom\nRuff,{first}\nRuff,{empty}\nRuff,\nRuff,NULL\n")
    assert read_points(tmp_path / "t.csv").lat[0] == pytest.approx(2.4836, abs=1e-3)
    protect(tmp_path / "t.csv", tmp_path / "out.csv")
    (moved,) = shapely.from_wkb(pl.read_csv(tmp_path / "out.csv")["the_geom"].drop_nulls())
    assert shapely.get_srid(moved) == 32648
    assert 0 < np.hypot(moved.x - 227158, moved.y - 274765) < 20_000


@pytest.mark.parametrize(
    "odd",
    [
        *cells([shapely.LineString(POINTS), shapely.MultiPoint(POINTS)], 4326),
        *cells(POINTS[:1], 4267),
        cells(POINTS, 4326)[0][:-2],
    ],
)
def test_anything_else_is_a_bad_row(odd):
    frame = pl.DataFrame({"geom": [*cells(POINTS, 4326), odd]})
    with pytest.raises(InputError, match="row 3, column 'geom': WKB is read only as single points") as error:
        protect(frame)
    assert odd[-16:] not in str(error.value)
    assert protect(frame, blank_bad_rows=True).data["geom"].null_count() == 1


@pytest.mark.parametrize("options", [{"srid": 4326}, {"byte_order": 0}, {"flavor": "iso"}])
def test_a_copy_in_a_kept_column_is_blanked(options):
    frame = pl.DataFrame({"lat": LAT, "lon": LON, "extra": cells(shapely.force_3d(POINTS), **options)})
    assert protect(frame, keep=["extra"]).data["extra"].null_count() == 2
