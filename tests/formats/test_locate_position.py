"""Reading coordinates from their cells, and writing them back."""

import math
import traceback

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from positions import Sheet, find, headed, point, read

from hawksbill.errors import InputError
from hawksbill.formats.locate import Layout, find_position, read_points

TYPED = {
    -0.5: ["0°30'S", "-0 30 0", "S0 30", "-0:30", "-.5", "0,5 s", "-5e-1"],
    -17.420157: ["17° 25.2094 S", "S 17° 25,2094'", "17 25.2094 Sur", "S17:25.2094", "S.17.420157"],
    -5.7312: [
        "-5,7312",
        "−5.7312",
        "\u00a0-5.7312 ",
        "'-5.7312",
        "- 5.7312",
        "5.7312°S",
        '="-5.7312"',
        "-5.7312°",
        *("－５．７３１２", "ー５。７３１２", "　－５，７３１２"),
    ],
    49.590278: [
        *("49°35'25\"N", "49º 35’ 25” N", "49° 35′ 25″ north", "N49 35 25", "49:35:25N", "49-35-25 N"),
        *("49d35m25sN", "49°35'25''N", "49N35'25", "49 deg 35' 25.00\" N", "+49 35 25", "49o35'25\"N"),
        *("N. 49°35´25´´", "49Â°35'25\"N", "'49 35 25 N", "49°35.416667'N"),
        *(
            "49D35M25SN",
            "49d 35m 25 s N",
            "４９°３５′２５″Ｎ",
            "４９度３５分２５秒　Ｎ",
            "Ｎ４９＊３５＇２５＂",
        ),
    ],
}


@pytest.mark.parametrize(("lat", "typed"), [(lat, typed) for lat in TYPED for typed in TYPED[lat]])
def test_typings(lat, typed):
    assert point({"lat": typed, "lon": "130"}) == (lat, 130)


@pytest.mark.parametrize(
    "typed",
    [
        *(
            "-57312",
            "90.0001",
            "inf",
            "1e999",
            "about 12",
            "12 61 0 N",
            "12 30 60 N",
            "12.5 30 N",
            "12 30.5 10 N",
        ),
        *(
            "-12.5 N",
            "12.5 E",
            "N 12.5 S",
            "12.5 km",
            "1.234.567",
            "12.5'",
            "三四",
            "1.5²",
            "",
            "NA",
            "12 30 15",
        ),
    ],
)
def test_a_bad_cell_is_refused_without_its_value_or_blanked(typed):
    cells = {"lat": ["-5,7312", "1.5", typed], "lon": ["33.25", "2.5", "77.125"]}
    with pytest.raises(InputError, match=r"nests.csv, row 4, column 'lat'.*--blank-bad-rows") as refusal:
        read(cells)
    told = "".join(traceback.format_exception(refusal.value, limit=0))
    assert "77.125" not in told
    assert len(typed) < 3 or typed not in told
    points = read(cells, blank_bad=True)
    np.testing.assert_equal(tuple(points), ([-5.7312, 1.5, np.nan], [33.25, 2.5, np.nan], 1))


def test_blank_in_both_stays_blank():
    points = read({"lat": ["1.5", "", "NA", None, "NaN", " "], "lon": ["2.5", None, "n/a", "-", "nan", ""]})
    assert np.isnan([points.lat[1:], points.lon[1:]]).all()
    assert points.bad == 0


def test_swapped_axes_are_refused_with_a_hint():
    position = find({"lat": [120.5, 55.0], "lon": [14.2, 82.9]})
    with pytest.raises(InputError, match=r"row 102, column 'lat'.*swapped"):
        position.read(position.table.frame, 100)
    assert position.read(position.table.frame[1:], 1).lat[0] == 55.0


def test_whole_numbers_and_the_ends_of_the_ranges_are_points():
    points = read({"lat": [-20, 90, -90, 0], "lon": [130, 180, -180, 0]})
    np.testing.assert_equal(tuple(points), ([-20, 90, -90, 0], [130, 180, -180, 0], 0))


def test_degrees_and_minutes_need_a_hemisphere():
    cells = {"lat": "49 30 00", "lon": "124 15 00 "}
    for unclear in (cells, cells | {"lat": "49 30 N"}):
        with pytest.raises(InputError, match="--hemisphere"):
            point(unclear)
    assert point(cells, hemisphere="NW") == (49.5, -124.25)
    assert point(cells | {"lon": "-124 15"}) == (49.5, -124.25)
    assert point({"Lat (S)": "49 30", "Long (°W)": "124.25"}) == (-49.5, -124.25)


@pytest.mark.parametrize("typed", ["17D25M12S", "17d 25m 12 s", "17 deg 25 min 12 s"])
def test_an_s_for_seconds_is_not_south(typed):
    assert point({"lat": typed, "lon": "2"}, hemisphere="N") == (17.42, 2)
    with pytest.raises(InputError, match="--hemisphere"):
        point({"lat": typed, "lon": "2"})
    assert point({"lat": "17d25m12S", "lon": "2"}) == (-17.42, 2)


def test_an_e_between_degrees_and_minutes_is_no_exponent():
    assert read({"lat": ["47N22"] * 2, "lon": ["8E01", "0E30"]}).lon == pytest.approx([8 + 1 / 60, 0.5])
    assert point({"lat": "4.7e1", "lon": "8E01"}) == (47, 80)


def test_a_sign_or_letter_beats_the_option():
    points = read({"lat": ["1.5", "-1.5", "1.5 N", "+1.5"], "lon": ["2", "-2", "2 W", "2"]}, hemisphere="se")
    np.testing.assert_equal(tuple(points), ([-1.5, -1.5, 1.5, 1.5], [2, -2, -2, 2], 0))


def test_the_letter_o_is_read_only_where_its_meaning_is_clear():
    assert point({"Latitud": "4 N", "Longitud": "74 O"}) == (4, -74)
    assert point({"Breitengrad": "50 N", "Längengrad": "7 O"}) == (50, 7)
    assert read({"lat": ["48 N", "48 N"], "lon": ["3 O", "2 E"]}).lon[0] == -3
    assert point({"lat": "48 N", "lon": "3 O"}, hemisphere="W") == (48, -3)
    with pytest.raises(InputError, match="--hemisphere"):
        point({"lat": "48 N", "lon": "3 O"})


@pytest.mark.parametrize(
    "headers",
    [
        "lat_deg|lat_min|lat_sec|lat_dir|lon_deg|lon_min|lon_sec|lon_dir",
        "LatD|LatM|LatS|NS|LongD|LongM|LongS|EW",
        "Latitude|min|sec|N/S|Longitude|min_2|sec_2|E/W",
        "latdeg|latmin|latsec|lat N/S|londeg|lonmin|lonsec|lon E/W",
    ],
)
def test_separate_columns(headers):
    names = headers.split("|")
    rows = [["0", "30", "36", "S", "124", "15,6", "", "W"], ["", "", "", "S", "", "", "", "W"]]
    cells = dict(zip(names, map(list, zip(*rows, strict=True)), strict=True))
    assert find(cells).columns == (names[0], names[4])
    assert set(find(cells).parts) == set(names) - {names[0], names[4]}
    np.testing.assert_allclose(read(cells)[:2], ([-0.51, np.nan], [-124.26, np.nan]))


def test_a_column_of_letters_signs_decimal_degrees():
    cells = {"GPSLatitude": [1.5] * 3, "GPSLatitudeRef": ["S", "N", None], "GPSLongitude": [2.5] * 3}
    np.testing.assert_equal(read(cells, blank_bad=True).lat, [-1.5, 1.5, np.nan])


@pytest.mark.parametrize(
    ("header", "typed", "written"),
    [
        ("coordinates", "-17.5, 130.25", "-1.25, 0.00001"),
        ("GPS", "-17.5,130.25", "-1.25,0.00001"),
        ("lat/long", "-17.5 130.25", "-1.25 0.00001"),
        ("Location", "(-17.5, 130.25)", "(-1.25, 0.00001)"),
        ("lnglat", "[130.25,-17.5]", "[0.00001,-1.25]"),
        ("Koordinaten", "-17,5; 130,25", "-1,25; 0,00001"),
        ("coords", "-17,5 130,25", "-1,25 0,00001"),
        ("coords", "-17,5, 130,25", "-1.25, 0.00001"),
        ("position", "17°30'00\"S 130°15'00\"E", "-1.25 0.00001"),
        ("position", "E130 15.0 S17 30.0", "-1.25 0.00001"),
        ("position", "lon: 130.25, lat: -17.5", "-1.25, 0.00001"),
        ("position", "（－１７．５，　１３０．２５）", "(-1.25, 0.00001)"),
        ("geometry", "POINT (130.25 -17.5)", "POINT (0.00001 -1.25)"),
        ("WKT", "Point Z (130.25 -17.5 812)", "POINT (0.00001 -1.25)"),
        ("geom", "SRID=4326;POINT(130.25 -17.5)", "SRID=4326;POINT(0.00001 -1.25)"),
        (".geo", '{"coordinates": [130.25, -17.5]}', '{"type":"Point","coordinates":[0.00001,-1.25]}'),
    ],
)
def test_both_in_one_cell(header, typed, written):
    cells = {header: [typed, "", None]}
    np.testing.assert_allclose(read(cells)[:2], ([-17.5, np.nan, np.nan], [130.25, np.nan, np.nan]))
    (column,) = find(cells).write(np.array([-1.25, np.nan]), np.array([1e-5, np.nan]))
    assert (column.name, column.to_list()) == (header, [written, None])
    assert point({header: written}) == (-1.25, 1e-5)


UNCLEAR = ["S 10 7,5 E", "N 4,8,27 37,7", "055.894,25 034.476 E", '{"coordinates": [41,5, 6,6]}']
UNCLEAR += ["5N03,00 02 03.6W", "5N03 2W", "5N3,5W", "MULTIPOINT ((1 2), (3 4))"]


@pytest.mark.parametrize(
    "typed", ["17.5", "17,5", "LINESTRING (1 2, 3 4)", "1.5, 2.5, 3.5", "1.5,", *UNCLEAR]
)
def test_a_cell_that_is_no_pair_is_refused(typed):
    with pytest.raises(InputError, match="row 4, column 'x9'"):
        read({"x9": ["1.5, 2.5", "1.5, 2.5", typed]}, lat="x9", lon="x9")


@pytest.mark.parametrize(
    "typed", ["8.5, lat: 47", "lon=8 30,0 E lat=47", "N47 0, 8E30", "47 N,8 30 E", "N47 0.0,8 30.0 E"]
)
def test_a_pair_is_cut_and_ordered_as_it_says(typed):
    assert point({"gps": typed}, lat="gps", lon="gps") == (47, 8.5)


def test_a_row_in_another_srid_is_refused():
    cells = {"geom": [f"SRID={code};POINT(681200.5 3535287.5)" for code in (32612, 32612, 32613)]}
    with pytest.raises(InputError, match="row 4"):
        read(cells)


@pytest.mark.parametrize(
    "cells",
    [{"y": ["463.000,25"], "x": [x]} for x in ("155.000", "155.000 m")]
    + [{"lat_lon": ["463.000,25 155.000"]}],
)
def test_points_group_thousands_where_commas_mark_decimals(cells):
    table = Sheet(cells)
    table.decimal_comma = True
    y, x = find_position(table, table.frame, Layout(crs="EPSG:28992")).readings(table.frame)
    assert (y.values[0], x.values[0]) == (463_000.25, 155_000)


def test_plain_degrees_are_written_untouched_but_for_negative_zero():
    lat, lon = find(headed("lat|lon")).write(np.array([-0.0, np.nan]), np.array([1 / 3, np.nan]))
    assert (lat.name, lon.name, lon.to_list()) == ("lat", "lon", [1 / 3, None])
    assert math.copysign(1, lat[0]) == 1


@pytest.mark.parametrize(
    ("north", "east"),
    [
        (3535287.25, 681200.0),
        ("3,535,287.25", "681,200"),
        ("3 535 287,25", "681200 mE"),
        ("3.535.287,25", "681200"),
    ],
)
@pytest.mark.parametrize("crs", ["EPSG:32612", "UTM 12N"])
def test_projected_coordinates(north, east, crs):
    cells = {"northing": [north, None], "easting": [east, None]}
    with pytest.raises(InputError, match="--crs"):
        find(cells)
    lat, lon, _ = read(cells, crs=crs)
    assert (lat[0], lon[0]) == pytest.approx((31.939, -109.083), abs=1e-3)
    written = find(cells, crs=crs).write(lat + 1e-9, lon)
    assert [column.to_list() for column in written] == [[3535287.25, None], [681200.0, None]]


def test_swapped_projected_axes_and_mixed_zones_are_refused():
    with pytest.raises(InputError, match=r"row 2.*swapped"):
        read({"northing": [681200], "easting": [3535287]}, crs="32612")
    with pytest.raises(InputError, match="several UTM zones"):
        find({"northing": [3535287] * 2, "easting": [681200] * 2, "utm-zone": ["12N", "13N"]}, crs="32612")


def test_another_datum_is_converted_both_ways():
    cells = {"lat": ["50°30'N"], "lon": ["4°30'E"]}
    lat, lon, _ = read(cells, crs="EPSG:4313")
    assert 1e-4 < abs(lon[0] - 4.5) < 1e-2
    assert [column[0] for column in find(cells, crs="EPSG:4313").write(lat, lon)] == pytest.approx(
        [50.5, 4.5]
    )


ANGLES = st.tuples(st.booleans(), st.integers(0, 89), st.integers(0, 59), st.integers(0, 5999))


@given(
    st.lists(ANGLES, min_size=1, max_size=8),
    st.sampled_from(["°'\"", "º’”", "°′″", "   ", ":: ", "dms"]),
    st.sampled_from(["{letter}{}", "{letter} {}", "{}{letter}", "{}\u00a0{letter} ", "{sign}{}"]),
    st.sampled_from(".,"),
)
def test_any_typing_of_an_angle_reads_back(angles, marks, shape, decimal_mark):
    typed, expected = [], []
    for south, degrees, minutes, hundredths in angles:
        seconds = f"{hundredths / 100:.2f}".replace(".", decimal_mark)
        body = f"{degrees}{marks[0]}{minutes:02}{marks[1]}{seconds}{marks[2]}"
        typed.append(shape.format(body, letter="NS"[south], sign="+−"[south]))
        expected.append((-1) ** south * (degrees + minutes / 60 + hundredths / 360_000))
    assert read({"lat": typed, "lon": ["1.5"] * len(typed)}).lat == pytest.approx(expected, abs=1e-9)


@given(st.lists(st.text("0123456789 .,-+°'\":;()NSEWOdm٣", max_size=12), min_size=1, max_size=30))
def test_any_text_is_a_point_in_range_or_blank(cells):
    batch = pl.DataFrame({"lat": cells, "lon": cells[::-1], "gps": cells})
    for position in (find(headed("lat|lon")), find({"gps": ["1.5, 2.5"]})):
        lat, lon, _ = position.read(batch, 0, blank_bad=True)
        assert (np.isnan(lat) == np.isnan(lon)).all()
        assert not ((np.abs(lat) > 90) | (np.abs(lon) > 180)).any()


@pytest.mark.parametrize(
    ("name", "said", "near"),
    [
        ("tables/gbif-hawksbill.csv", {}, (-13, 136)),
        ("tables/flanders-butterflies.txt", {}, (51, 4)),
        ("tables/hatteras-turtle-nests.csv", {}, (35, -76)),
        ("tables/portal-utm.csv", {"crs": "EPSG:32612"}, (32, -109)),
        ("tables/janszen-plants.xlsx", {"hemisphere": "NW"}, (50, -124)),
        ("movebank/O_ASSEN-gps-2018.csv.gz", {}, (53, 7)),
        ("movebank/O_ASSEN-reference-data.csv", {}, (53, 7)),
    ],
)
def test_real_files(real_data, name, said, near):
    located = read_points(real_data / name, Layout(**said))
    assert np.nanmedian([located.lat, located.lon], axis=1) == pytest.approx(near, abs=1)
    for option in said:
        with pytest.raises(InputError, match=f"--{option}"):
            read_points(real_data / name)
