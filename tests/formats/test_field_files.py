"""Tables as people save and type them give the result of a clean one, or an error with a remedy."""

import re

import numpy as np
import polars as pl
import pyproj
import pytest
import xlsxwriter
from helpers import KEY, scattered

import hawksbill as hb
from hawksbill.errors import InputError
from hawksbill.formats.locate import Layout, read_points
from hawksbill.formats.opening import open_source
from hawksbill.formats.tables import limits
from hawksbill.release import survey

HEADER = "species,lat,lon,eggs\n"
BODY = "Green Turtle,2.1931,42.2417,90\nSanderling,2.1942,42.2428,4\n"
POINTS = [(2.1931, 42.2417), (2.1942, 42.2428)]
both_formats = pytest.mark.parametrize("suffix", [".csv", ".xlsx"])


def workbook(folder, *sheets, hidden=()):
    with xlsxwriter.Workbook(folder / "t.xlsx") as book:
        for number, text in enumerate(sheets, 1):
            sheet = book.add_worksheet()
            for at, line in enumerate(text.splitlines()):
                sheet.write_row(at, 0, line.split(","))
            if number in hidden:
                sheet.hide()
    return folder / "t.xlsx"


def saved(folder, text, suffix=".csv"):
    if suffix == ".xlsx":
        return workbook(folder, text)
    (folder / f"t{suffix}").write_text(text, encoding="utf-8")
    return folder / f"t{suffix}"


def protect(data, **options):
    return hb.protect(data, radius="1km", key=KEY, **options)


def points(data, **layout):
    located = read_points(data, Layout(**layout))
    return [None if np.isnan(y) else (y, x) for y, x in zip(located.lat, located.lon, strict=True)]


@both_formats
@pytest.mark.parametrize(
    "text",
    [
        "species,GPS position,,eggs\n,lat,lon,\n" + BODY,
        "Nests of 2024\nspecies,GPS,GPS,eggs\n,lat,lon,\n" + BODY,
        HEADER + BODY.replace("\n", "\n" + HEADER, 1),
        "Site,Long Beach,Region,North\n" + HEADER + BODY,
        HEADER + "-------,---,---,----\n" + BODY,
        HEADER + HEADER + BODY + "\n" + HEADER,
        HEADER + BODY + "\nExported from Turtle DB, 1 May 2024\n",
        HEADER + BODY + ",,,\nCounted twice,,,\n,by Ada Lim,,\n",
        HEADER + BODY + "Total,,,94\n* one nest was moved,,,\n",
        HEADER + BODY + "(2 rows)\n",
    ],
)
def test_headers_and_footers_give_the_clean_result(tmp_path, suffix, text):
    clean = protect(saved(tmp_path, HEADER + BODY, suffix)).data
    assert protect(saved(tmp_path, text, suffix)).data.equals(clean)


@both_formats
@pytest.mark.parametrize(
    ("top", "columns"),
    [
        ("species,Position,,eggs\n,N,E,", ["species", "N", "E", "eggs"]),
        ("Linggi nests,Season,Draft,Ada Lim\nspecies,N,E,eggs", ["species", "N", "E", "eggs"]),
        ("Linggi nests,Season,Draft,Ada Lim\n,N,E,", ["column 1", "N", "E", "column 4"]),
        ("Linggi nests,Season,Draft,Ada Lim\n\n,N,E,", ["column 1", "N", "E", "column 4"]),
        ("Linggi nests, first season, draft, Ada Lim\n,N,E,", ["column 1", "N", "E", "column 4"]),
        ("Linggi nests,,,\n,N,E,", ["column 1", "N", "E", "column 4"]),
        ("Linggi nests,Season,Draft,Ada Lim\n,Enlem,Boylam,", ["column 1", "Enlem", "Boylam", "column 4"]),
        ("Linggi nests,Season,Draft,Ada Lim\nвид,широта,долгота,n", ["вид", "широта", "долгота", "n"]),
        ("Linggi nests,,,\n,lat,lon,eggs", ["column 1", "lat", "lon", "eggs"]),
        ("species,,GPS,\n,lat,lon,eggs", ["species", "lat", "lon", "eggs"]),
        ("Beach:,,,Linggi\n,lat,lon,", ["column 1", "lat", "lon", "column 4"]),
        ("Linggi nests,,,Draft\n,lat,lon,eggs", ["column 1", "lat", "lon", "eggs"]),
        ("Linggi nests,,,,Ada Lim\n,lat,lon,eggs,", ["column 1", "lat", "lon", "eggs"]),
        ("species,lat,lon,\nSanderling,,,lost at Linggi", ["species", "lat", "lon", "column 4"]),
    ],
)
def test_only_labels_over_groups_join_the_header(tmp_path, suffix, top, columns):
    found = open_source(saved(tmp_path, f"{top}\n{BODY}", suffix)).tables[0].columns
    assert found[:4] == columns and "Ada Lim" not in found


@both_formats
@pytest.mark.parametrize(
    "top",
    [
        "Linggi nests,Draft,,\n,lat,lon,eggs",
        "Linggi nests,,,Ada Lim\n,lat,lon,",
        "Linggi nests,Draft,,\n,N,E,eggs",
        "Linggi nests,2024,,\n,lat,lon,eggs",
    ],
)
def test_a_title_that_could_name_columns_is_refused(tmp_path, suffix, top):
    with pytest.raises(InputError, match="could be a title") as error:
        protect(saved(tmp_path, f"{top}\n{BODY}", suffix))
    assert "Linggi" not in str(error.value)


@both_formats
@pytest.mark.parametrize("record", ["Sanderling,N,E,", "Sanderling,North,East,4", "Sanderling,Y,X,4"])
def test_sides_in_a_record_make_no_header(tmp_path, suffix, record):
    (table,) = open_source(saved(tmp_path, f"species,facing,wind,eggs\n{record}\n{record}\n", suffix)).tables
    assert table.columns == ["species", "facing", "wind", "eggs"]


@both_formats
def test_degrees_and_minutes_under_one_label(tmp_path, suffix):
    text = "species,Lat N,,Long E,\n,Deg,Min,Deg,Min\nSanderling,2,30.000,42,15.000\n"
    assert points(saved(tmp_path, text, suffix)) == [(2.5, 42.25)]


@pytest.mark.parametrize("mark", ["", "\ufeff"])
def test_files_put_end_to_end_give_the_same_rows_in_any_columns(tmp_path, monkeypatch, mark):
    monkeypatch.setattr(limits, "BLOCK_BYTES", 256)
    one = mark + "," + HEADER + "1,Sanderling,2.1942,42.2428,4\n" * 20
    table = open_source(saved(tmp_path, one * 3)).tables[0]
    assert [len(pl.concat(table.batches([column]))) for column in table.columns] == [60] * 5
    assert table.row_number(20) == 23


@both_formats
def test_a_last_record_with_one_cell_is_no_note(tmp_path, suffix):
    release = protect(saved(tmp_path, HEADER + BODY + "Lesser Black backed Gull,,,\n", suffix))
    assert (len(release.data), release.left_out) == (3, [])


def test_a_last_cell_of_several_lines_is_no_note(tmp_path):
    table = read_points(saved(tmp_path, 'lat,lon,note\n2.1931,42.2417,"dug up\n\nby a dog at night"\n'))
    assert table.frame["note"].to_list() == ["dug up\n\nby a dog at night"]


@pytest.mark.parametrize(
    "text",
    [
        "species,lat,lon\n1,Sanderling,2.1931,42.2417\n2,Sanderling,2.1942,42.2428\n",
        '"mass"\t"lat"\t"lon"\n"1"\t5.5\t2.1931\t42.2417\n"7"\t6.5\t2.1942\t42.2428\n',
        'n,geometry\n1,"c(42.2417, 2.1931)"\n2,"c(42.2428, 2.1942)"\n',
        '"","n","geometry"\n"1",5,c(42.2417, 2.1931)\n"2",6,c(42.2428, 2.1942)\n',
        'n,geometry.coordinates\n1,"[42.2417, 2.1931]"\n2,"[42.2428, 2.1942]"\n',
        "n,WKT\n1,MULTIPOINT ((42.2417 2.1931))\n2,MultiPointZ (42.2428 2.1942 7)\n",
        'n,lat_lon\n1,"c(2.1931, 42.2417)"\n2,"c(2.1942, 42.2428)"\n',
    ],
)
def test_what_r_qgis_and_flattened_geojson_write(tmp_path, text):
    assert points(saved(tmp_path, text)) == POINTS
    hb.protect(tmp_path / "t.csv", tmp_path / "out.csv", radius="10m", key=KEY)
    np.testing.assert_allclose(points(tmp_path / "out.csv"), POINTS, atol=0.01)


@pytest.mark.parametrize(
    "rows", ["1,2.1931,42.2417,55.5\n2,2.1942,42.2428,56.5\n", "1,2,1931,42\n2,2,1942,42\n"]
)
def test_an_extra_cell_that_may_not_be_a_row_name_is_refused(tmp_path, rows):
    with pytest.raises(InputError, match=r"row 2: the row has 4 cells.*give that column a header"):
        read_points(saved(tmp_path, "id,lat,lon\n" + rows))


@pytest.mark.parametrize(
    "cells",
    [
        "no GPS,no GPS",
        "Not recorded,",
        "GPS failed,n/a",
        "sin datos,sin datos",
        "<Null>,<Null>",
        "-999,-999",
        "9999.0,9999.0",
        "0,0",
    ],
)
@pytest.mark.parametrize("count", [1, 1200])
def test_ways_to_say_no_position(tmp_path, cells, count):
    release = protect(saved(tmp_path, HEADER + f"Sanderling,{cells},3\n" * count + BODY))
    assert release.data["lat"].null_count() == release.data["lon"].null_count() == count
    assert (release.tables[0].rows_without_position, release.tables[0].bad_rows) == (count, 0)


@pytest.mark.parametrize(
    "cells", ["no GPS,42.2", "-999,42.2", "same,same", "no 2.19,no 42.24", "Linggi,Upeh"]
)
def test_what_may_be_a_position_is_still_refused(tmp_path, cells):
    with pytest.raises(InputError, match="row 4, column 'lat'"):
        read_points(saved(tmp_path, f"{HEADER}{BODY}Sanderling,{cells},3\n"))


@pytest.mark.parametrize("others", [[], [(0.31, -0.42)], [(0, 2.5), (2.5, 2.5)], [(5, 5), (10, 5)]])
def test_zero_is_a_point_where_the_table_may_be_about_it(others):
    frame = pl.DataFrame([(0, 0), *others], {"lat": float, "lon": float}, orient="row")
    assert protect(frame).data["lat"].null_count() == 0


def test_zero_is_no_fix_on_a_grid_but_perturb_moves_it():
    frame = pl.DataFrame({"easting": [0, 0, 227158], "northing": [0, 0, 274765]})
    assert [point is None for point in points(frame, crs="UTM 48N")] == [True, True, False]
    lat, lon = hb.perturb([0, 2.19], [0, 42.24], radius="1km", key=KEY)
    assert 0 < np.hypot(lat[0], lon[0]) < 1


@pytest.mark.parametrize("header", ["geodeticDatum", "dwc:geodeticDatum", "Datum", "Map Datum"])
@pytest.mark.parametrize("name", ["NAD27", "North American Datum 1927", "epsg:4267", "NAD 27 CONUS"])
def test_each_row_is_read_on_its_own_datum(header, name):
    names = [name, "WGS 84", "not recorded", None, "NAD83", "EPSG:32611"]
    frame = pl.DataFrame({"lat": 36.5, "lon": -118.5, header: names})
    shifted, *others = points(frame)
    assert shifted == pyproj.Transformer.from_crs(4267, 4326).transform(36.5, -118.5) != (36.5, -118.5)
    assert others == [(36.5, -118.5)] * 5
    assert header not in protect(frame).data.columns


@pytest.mark.parametrize("held_bytes", [0, survey.HELD_BYTES])
def test_another_datum_far_down_is_converted(tmp_path, monkeypatch, held_bytes):
    monkeypatch.setattr(limits, "BLOCK_BYTES", 256)
    monkeypatch.setattr(survey, "HELD_BYTES", held_bytes)
    path = saved(tmp_path, "lat,lon,geodeticDatum\n" + "36.5,-118.5,WGS84\n" * 200 + "36.5,-118.5,NAD27\n")
    published = hb.protect(path, radius="1m", key=KEY).data["lon"].sort()
    assert published[1] - published[0] > 0.0005


def test_datums_that_are_not_converted():
    frame = pl.DataFrame({"lat": [36.5], "lon": -118.5, "geodeticDatum": "Linggi 1901"})
    with pytest.raises(InputError, match=r"row 1, column 'geodeticDatum'.*--crs EPSG:4326") as error:
        read_points(frame)
    assert "Linggi" not in str(error.value)
    assert points(frame, crs="EPSG:4326") == [(36.5, -118.5)]
    assert points(frame.drop("geodeticDatum").with_columns(Datum=pl.lit("3. Mai 2020"))) == [(36.5, -118.5)]
    labelled = pl.DataFrame({"Lat (NAD27)": [36.5], "Long (NAD27)": -118.5, "Datum": "NAD27"})
    assert points(labelled) == [(36.5, -118.5)]


SITES = "Site,lat,lon\nLinggi,2.3931,101.9717\nUpeh,2.1942,102.2028\n"
SEEN = "Site,Visit ID,species\nLinggi,V1,Green Turtle\nUpeh,V2,Sanderling\n"
EGGS = "Visit ID,eggs,remarks\nV1,90,by the jetty\nV1,80,at Upeh\n"


@pytest.mark.parametrize("sheets", [(SITES, SEEN, EGGS), (EGGS, SEEN, SITES)])
def test_joined_sheets_are_published_as_their_files_would_be(tmp_path, sheets):
    for number, text in enumerate(sheets):
        (tmp_path / f"{number}.csv").write_text(text, encoding="utf-8")
    files = protect(sorted(tmp_path.glob("*.csv")), dataset="d").data
    book = protect(workbook(tmp_path, *sheets), dataset="d").data
    for sheet, file in zip(book.values(), files.values(), strict=True):
        assert sheet.sort(pl.all()).equals(file.sort(pl.all()))
        assert not re.search("Linggi|Upeh|jetty", sheet.write_csv())


def test_hidden_and_unjoined_sheets_stay_out(tmp_path):
    strangers = "Site,species\nKemunting,Green Turtle\n"
    release = protect(
        workbook(tmp_path, SITES, SEEN, strangers, EGGS, EGGS.replace("V1,80", "V2,80"), hidden=[2])
    )
    assert [table.name for table in release.tables] == ["t.xlsx, sheet 1"]
    assert len(release.left_out) == 4


def test_sheets_join_to_coordinates_that_the_user_names(tmp_path):
    release = protect(workbook(tmp_path, SEEN, SITES.replace("lat,lon", "a,b")), lat="a", lon="b")
    assert len(release.tables) == 2


@pytest.mark.parametrize(
    ("key", "link", "more"),
    [
        ("_uuid", "_submission__uuid", {"_parent_table_name": "Kemunting"}),
        ("_index", "_parent_index", {}),
        ("KEY", "PARENT_KEY", {}),
        ("GlobalID", "ParentGlobalID", {"x": 0, "y": 0}),
    ],
)
def test_a_form_s_repeats_are_vetted_at_its_position(tmp_path, key, link, more):
    forms = scattered(60, **{key: [f"k{n}" for n in range(60)]})
    copy = (pl.col("lat") * 7).round(4)
    repeats = forms.select(pl.col(key).alias(link), species=pl.lit("Sanderling"), mass=copy)
    repeats = repeats.with_columns(pl.lit(value).alias(name) for name, value in more.items())
    parent, child = protect(workbook(tmp_path, forms.write_csv(), repeats.write_csv())).data.values()
    assert set(child[link]) == set(parent[key]) and set(parent[key]).isdisjoint(forms[key])
    assert set(child.columns) - {"x", "y"} == {link, "species"}


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("n,Grid Ref\n1,SU589951\n", "column 'Grid Ref', grid references are not read"),
        ("n,MGRS\n1,48N SH 25475 36786\n", "MGRS references are not read"),
        ("n,Position\n1,48 N 219243 269951\n", "columns of their own, and name the zone"),
        ("lat,lon\n0213.6226N,10155.5999E\n", "NMEA.*Put a space"),
        (HEADER + BODY + "Sanderling,0213.6226N,10155.5999E,3\n", "row 4.*NMEA"),
        ("Zone,Easting,Northing\n48N,227158,274765\n", "column 'Zone' gives their UTM zone"),
        ("n lat lon\n1 2.1931 42.2417\n", "separated by spaces"),
        ("Product: PinPoint\n\nn lat lon\n1 2.1931 42.2417\n", "separated by spaces"),
        (HEADER + BODY + "species,lon,lat,eggs\n" + BODY, "row 4.*header of another table"),
        ("wpt\n" + HEADER + BODY + "\nAddress\nID,City,\n", "row 6.*starts another table"),
        ('{"location": {"latitude": 2.1931, "longitude": 42.2417}}\n', "nested object"),
    ],
)
def test_a_form_that_is_not_read_is_named(tmp_path, text, advice):
    with pytest.raises(InputError, match=advice) as error:
        protect(saved(tmp_path, text, ".jsonl" if text.startswith("{") else ".csv"))
    assert not re.search(r"48 ?N|\d{4}", str(error.value))


@pytest.mark.parametrize(
    "text",
    [
        "x,y\n155.000,463.000\n",
        "x;y\n155,000;463,000\n",
        "x,y\n155.000 m,463000\n",
        "xy;n\n155.000 463.000;1\n",
    ],
)
def test_the_area_of_the_crs_shows_thousands(tmp_path, text):
    clean = points(pl.DataFrame({"x": [155_000], "y": [463_000]}), crs="EPSG:28992")
    assert points(saved(tmp_path, text), crs="EPSG:28992") == clean


def test_three_decimals_stay_decimals_beside_others(tmp_path):
    path = saved(tmp_path, "x,y\n155.123,6712345.678\n")
    assert points(path, crs="EPSG:3857") == points(pl.read_csv(path), crs="EPSG:3857")


@pytest.mark.parametrize(
    ("rows", "crs"), [("458.900,199.500", "EPSG:27700"), ("155.000,463.000\n155123.4,463123.4", "EPSG:28992")]
)
def test_a_mark_that_could_be_either_is_refused(tmp_path, rows, crs):
    with pytest.raises(InputError, match=r"row 2.*decimals or thousands"):
        points(saved(tmp_path, f"x,y\n{rows}\n"), crs=crs)


def test_a_geopoint_loses_its_height_and_accuracy():
    frame = pl.DataFrame({"gps": ["2.1931 42.2417 -61.3 4.8", "2.1942 42.2428 0", "0.0 0.0 0.0 0.0"]})
    assert points(frame) == [*POINTS, None]
    assert [len(cell.split()) for cell in protect(frame).data["gps"].drop_nulls()] == [2, 2]


def test_the_remedies_work():
    with pytest.raises(InputError, match="grid references are not read"):
        protect(pl.DataFrame({"ref": ["SU589951"]}), lat="ref", lon="ref")
    assert points(pl.DataFrame({"lat": ["02 30.0000N"], "lon": ["101 15.0000E"]})) == [(2.5, 101.25)]


def test_a_ditto_mark_is_not_taken_for_a_blank():
    rows = pl.DataFrame({"lat": ["2.31617", '"', "2.4"], "lon": ["102.0704", '"', "102.1"]})
    with pytest.raises(hb.InputError, match="row 2, column 'lat'"):
        hb.protect(rows, radius="1km", key=KEY)


@pytest.mark.parametrize(
    "text",
    [
        "species, easting, northing\nLeatherback, 512345, 4123456\n\nGreen turtle, 512347, 4123458\n",
        HEADER + "(unknown),,,\nSanderling,2.1942,42.2428,4\n",
    ],
)
def test_a_record_is_not_taken_for_a_note_or_for_units(tmp_path, text):
    (table,) = open_source(saved(tmp_path, text)).tables
    assert len(pl.concat(table.batches())) == 2
