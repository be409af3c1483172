"""Tables as spreadsheets, data servers and tag makers export them."""

import gzip

import polars as pl
import pytest
from helpers import KEY, scattered

import hawksbill as hb
from hawksbill.errors import InputError
from hawksbill.formats.locate import read_points
from hawksbill.formats.opening import open_source
from hawksbill.formats.tables import limits

HEADER = "name,lat,lon,eggs\n"
BODY = "Ada,2.1931,102.2417,90\nBo,2.1942,102.2428,80\n"


def saved(folder, text, suffix=".csv"):
    path = folder / f"t{suffix}"
    if suffix == ".xlsx":
        rows = [line.split(",") for line in text.splitlines()]
        pl.DataFrame(rows, orient="row").write_excel(path, include_header=False)
    else:
        path.write_text(text, encoding="utf-8")
    return path


def protect(data, output=None, **options):
    return hb.protect(data, output, radius="1km", key=KEY, **options)


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
@pytest.mark.parametrize("units", [",degrees_north,degrees_east,count", ",°,°,", ",-,-,(n)"])
def test_units_and_totals_are_no_records(tmp_path, suffix, units):
    foot = "Total,4.3873,204.4845,170\nMean:,2.19,102.24,85\nMax,,,90"
    release = protect(saved(tmp_path, f"{HEADER}{units}\n{BODY}{foot}", suffix))
    assert len(release.data) == 2
    assert [phrase.split()[1] for phrase in release.left_out] == ["row", "totals"]


@pytest.mark.parametrize(
    "rows",
    [f"{BODY}Max,2.2,102.3,7\n", f"Cy,-,-,\n{BODY}", "mean,2.2,102.3,7\nsum,2.1,102.1,7\nmean,2.3,102.2,7\n"],
)
def test_records_that_resemble_them_stay(tmp_path, rows):
    assert len(protect(saved(tmp_path, HEADER + rows)).data) == 3


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
@pytest.mark.parametrize(
    "foot", ["Mean,2.3011,102.3011,85", "Sum,2.1931,102.2417,4", "Mean,2.3011,102.3011,5\nTotal,,,175"]
)
def test_a_site_may_have_the_name_of_a_total(tmp_path, suffix, foot):
    located = read_points(saved(tmp_path, HEADER + BODY + foot, suffix))
    assert located.frame["name"].to_list() == ["Ada", "Bo", foot.split(",")[0]]


def test_a_mean_is_checked_against_every_row(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "BLOCK_BYTES", 256)
    text = HEADER + "Ada,2.1,102.1,9\n" * 100 + "Bo,2.3,102.3,7\n" * 100
    assert len(protect(saved(tmp_path, text + "Mean,2.2000,102.2000,8")).data) == 200
    with pytest.raises(InputError, match="could be a total or a record"):
        protect(saved(tmp_path, text + "Mean,2.2000,102.2000,55"))


@pytest.mark.parametrize("kind", ["csv", "ndjson", "parquet", "polars", "pandas"])
def test_headers_are_never_patterns(tmp_path, kind):
    frame = pl.DataFrame({"lat": [2.19], "lon": [102.24], "*": ["a"], "^l.*$": ["b"]})
    data = frame.to_pandas() if kind == "pandas" else frame
    output = None
    if kind not in ("polars", "pandas"):
        data, output = tmp_path / f"t.{kind}", tmp_path / f"out.{kind}"
        getattr(frame, f"write_{kind}")(data)
    release = protect(data, output, keep=["(*)", "(^l.*$)"])
    columns = open_source(output).tables[0].columns if output else list(release.data.columns)
    assert columns[2:4] == (["(*)", "(^l.*$)"] if output else ["*", "^l.*$"])


def test_the_number_of_rows_is_estimated(tmp_path):
    text = scattered(40_000).write_csv()
    (tmp_path / "t.csv.gz").write_bytes(gzip.compress(text.encode()))
    for path in (saved(tmp_path, text), tmp_path / "t.csv.gz"):
        assert open_source(path).tables[0].expected_rows() == pytest.approx(40_000, rel=0.02)


def test_a_trailing_tab_stays_at_the_end(tmp_path):
    protect(saved(tmp_path, "lat\tlon\t\n2.19\t102.24\t\n"), tmp_path / "out.txt")
    assert (tmp_path / "out.txt").read_text("utf-8").startswith("lat\tlon\tcoordinateUncertaintyInMeters\t\n")


def test_rows_may_all_leave_out_their_last_blanks(tmp_path):
    text = "lat,lon,eggs,sex,notes\n2.19,102.24,9\n2.18,102.23,,F\n2.17,102.22,7,F,seen\n"
    assert read_points(saved(tmp_path, text)).frame["sex"].to_list() == [None, "F", "F"]


def test_a_stray_separator_does_not_shift_a_row(tmp_path):
    text = "lat,lon,place,sex,notes\n2.19,102.24,a,F,\n2.18,102.23,b,F,\n2.17,102.22,Heron,Gully,F,\n"
    with pytest.raises(InputError, match="row 4"):
        read_points(saved(tmp_path, text))


@pytest.mark.parametrize(
    ("name", "lon", "expected"),
    [
        ("lon", [200.1, 200.2, 360.0], [-159.9, -159.8, 0]),
        ("lon", [170, 172, 179, 181, 182, 183], [170, 172, 179, -179, -178, -177]),
        ("lon_360", [102.5, 202.5], [102.5, -157.5]),
    ],
)
def test_longitudes_may_run_to_360(name, lon, expected):
    assert read_points(pl.DataFrame({"lat": 2.5, name: lon})).lon.tolist() == expected


@pytest.mark.parametrize("lon", [[102.1, 102.2, 202.1], [202.1] * 5, [200.1, 200.2, 200.3, -20.0]])
def test_slips_past_180_are_refused(lon):
    with pytest.raises(InputError, match="0 to 360"):
        read_points(pl.DataFrame({"lat": 2.5, "lon": lon}))
