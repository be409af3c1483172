"""True locations that are simply there."""

import gzip
import struct
import zipfile

import numpy as np
import polars as pl
import pytest
from helpers import KEY
from masking import broken_by, laplace, moved, nests

import hawksbill as hb
from hawksbill.auditing.contents import contents

TRUE = nests(40)
LAT, LON = TRUE.select("lat", "lon").row(7)


def audit(true, published, **options):
    return hb.audit(true, published, radius="1km", key=KEY, **options)


def with_cells(frame, row, **cells):
    here = pl.int_range(pl.len()) == row
    others = {name: pl.col(name) if name in frame else pl.lit(None) for name in cells}
    return frame.with_columns(
        **{name: pl.when(here).then(pl.lit(cells[name])).otherwise(others[name]) for name in cells}
    )


def sexagesimal(degrees):
    return f"{int(degrees)}°{int(degrees * 60 % 60):02}'{degrees * 3600 % 60:04.1f}\""


@pytest.mark.parametrize("decimals", [6, 4])
@pytest.mark.parametrize("mask", [laplace, lambda true: hb.protect(true, radius="1km", key=KEY).data])
def test_one_unmasked_nest_among_forty_fails(mask, decimals):
    published = with_cells(mask(TRUE), 7, lat=round(LAT, decimals), lon=round(LON, decimals))
    (leak,) = audit(TRUE, published).leaks
    assert (leak.check, leak.columns, leak.what) == (
        "present",
        ("lat", "lon"),
        "row 8 is at the true location.",
    )


def test_an_unmasked_nest_fails_even_if_the_rows_cannot_be_paired():
    published = with_cells(laplace(TRUE), 7, lat=LAT, lon=LON).select("lat", "lon")[5:20]
    assert broken_by(audit(TRUE, published)) == {"present"}


def test_swapped_locations_fail():
    published = TRUE.with_columns(pl.col("lat", "lon").reverse())
    assert "present" in broken_by(audit(TRUE, published, id="record_id"))


@pytest.mark.parametrize(
    "remark",
    [
        f"seen at {LAT}, {LON}",
        f"POINT({LON:.4f} {LAT:.4f})",
        f"{LAT:.5f} / {LON:.5f}".replace(".", ","),
        f"north of {LAT}",
        f"{sexagesimal(LAT)}N {sexagesimal(LON)}E",
        f"{int(LAT)},{LAT % 1 * 60:.3f}N {int(LON)},{LON % 1 * 60:.3f}E",
        struct.pack("<BIdd", 1, 1, LON, LAT).hex(),
    ],
)
@pytest.mark.parametrize("suffix", [".csv", ".parquet", ".xlsx"])
def test_a_point_in_one_remark_is_found(remark, suffix, tmp_path):
    path = tmp_path / f"public{suffix}"
    write = {".csv": "write_csv", ".parquet": "write_parquet", ".xlsx": "write_excel"}[suffix]
    getattr(with_cells(laplace(TRUE), 30, x9=remark), write)(path)
    leak = audit(TRUE, path).leaks[0]
    assert (leak.check, leak.columns) == ("present", ("x9",))
    assert str(path) in leak.file


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("index.bin", b"\0abc" + struct.pack("<2d", LON, LAT)),
        ("index.bin", b"\0" + struct.pack(">d", LAT)),
        ("index.bin", b"\0a" + struct.pack("<4f", LON, LON, LAT, LAT)),
        ("notes.bin", f"{LAT} {LON}".encode("utf-16")),
        ("old.gz", gzip.compress(f"{LAT} {LON}".encode())),
        (f"{LAT}_{LON}.bin", b""),
    ],
)
def test_every_member_is_searched(name, data, tmp_path):
    path = tmp_path / "public.xlsx"
    laplace(TRUE).write_excel(path)
    assert audit(TRUE, path).passed
    with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(f"xl/{name}", data)
    result = audit(TRUE, path)
    assert broken_by(result) == {"present"}
    assert str(LAT) not in result.summary()


def test_projected_coordinates_are_found():
    rng = np.random.default_rng(0)
    true = pl.DataFrame({"easting": rng.uniform(6e5, 7e5, 40), "northing": rng.uniform(35e5, 36e5, 40)})
    published = hb.protect(true, radius="1km", crs="EPSG:32612", key=KEY).data
    assert audit(true, published, crs="EPSG:32612").passed
    published = with_cells(published, 3, x9="12S {:.0f} {:.0f}".format(*true.row(3)))
    assert audit(true, published, crs="EPSG:32612").leaks[0].columns == ("x9",)


@pytest.mark.parametrize("decimals", [3, 4, 5])
def test_chance_coincidences_raise_no_alarm(decimals):
    """So many points and measurements, so close, that many share their digits."""
    rng = np.random.default_rng(decimals)
    true = nests(20_000, across_m=100_000).with_columns(
        length=rng.uniform(47, 50, 20_000).round(decimals), mass=rng.uniform(11, 14, 20_000).round(decimals)
    )
    published = moved(true, rng.uniform(2000, 4000, 20_000), rng.random(20_000))
    published = published.with_columns(pl.col("lat", "lon").round(decimals))
    assert published["length"].is_in(true["lat"].round(decimals).implode()).sum() > 100
    assert "present" not in broken_by(audit(true, published))


def test_endless_packing_is_refused(tmp_path):
    data = b"x"
    for _ in range(8):
        data = gzip.compress(data)
    (tmp_path / "deep.gz").write_bytes(data)
    with pytest.raises(hb.InputError, match="too deeply"):
        list(contents(tmp_path / "deep.gz"))


def test_a_coordinate_that_was_never_moved_fails():
    leak = audit(TRUE, laplace(TRUE, 5000).with_columns(TRUE["lat"])).leaks[0]
    assert (leak.check, leak.columns) == ("present", ("lat",))
