"""Which columns hold the coordinates."""

import pytest
from positions import Sheet, find, headed, read

from hawksbill.errors import AmbiguousPosition, InputError, PositionNotFound
from hawksbill.formats.locate import Layout, find_position
from hawksbill.formats.locate.names import header_words
from hawksbill.formats.locate.vocabulary import VOCABULARY


@pytest.mark.parametrize(
    "headers",
    [
        "decimalLatitude|decimalLongitude|verbatimLatitude|verbatimLongitude|lat|lon",
        "latitude|longitude|private_latitude|private_longitude",
        "LATITUDE|LONGITUDE|LOCALITY",
        "location-lat|location-long|argos:lat1|argos:lon1|argos:lat2|argos:lon2|utm-northing|utm-easting",
        "location.lat|location.long",
        "argos:lat1|argos:lon1|argos:lat2|argos:lon2",
        "deploy-on-latitude|deploy-on-longitude|deploy-off-latitude|deploy-off-longitude"
        "|animal-birth-hatch-latitude|animal-birth-hatch-longitude",
        "Latitude|Longitude|Lat. sol. 1|Long. 1|Lat. sol. 2|Long. 2",
        "Encounter.decimalLatitude|Encounter.decimalLongitude",
        "Lat|Long|X|Y",
        "lat|lng|lat_error|lon_error",
        "Latitude (WGS84)|Longitude (WGS84)",
        "Latitude (ºN)|Longitude (ºE)",
        "GPS_lat|GPS_long",
        "GPS lat|Long",
        "lat_dd|long_dd",
        "DECLAT|DECLONG",
        "gpslatitude|gpslongitude",
        "lat_s|lon_s",
        "Y|X",
        "POINT_Y|POINT_X",
        "ycoord|xcoord",
        "Breitengrad|Längengrad|Breite|Länge",
        "Geogr. Breite|Geogr. Länge",
        "Latitud|Longitud|Longitud total",
        "breedtegraad|lengtegraad",
        "ละติจูด|ลองจิจูด",
        "ค่าพิกัดละติจูด|ค่าพิกัดลองติจูด",
        "พิกัด Y|พิกัด X",
        "Vĩ độ|Kinh độ|Độ cao",
        "VI_DO|KINH_DO",
        "Tọa độ Y|Tọa độ X",
        "خط العرض|خط الطول|العرض|الطول",
        "دائرة العرض|خط الطول",
        "عرض جغرافیایی|طول جغرافیایی",
        "קו רוחב|קו אורך",
        "अक्षांश|देशांतर",
        "অক্ষাংশ|দ্রাঘিমাংশ",
        "样点纬度|样点经度",
        "北緯|東経",
        "Y坐标|X坐标",
        "Geografska širina|Geografska dužina",
        "nest_lat|nest_lon|Lat name",
        "lat|lon|lat_min|lon_min|lat_max|lon_max",
    ],
)
def test_the_first_two_headers_are_the_position(headers):
    points = read(cells := headed(headers))
    assert find(cells).columns == tuple(headers.split("|")[:2])
    assert (points.lat[0], points.lon[0]) == (10.25, 11.25)


@pytest.mark.parametrize("section", ["axis", "weak_axis", "position"])
def test_each_word_is_listed_as_a_header_gives_it(section):
    listed = [word for entries in VOCABULARY[section].values() for word in entries if not word.isascii()]
    assert [word for word in listed if header_words(word) != (word,)] == []


@pytest.mark.parametrize(
    ("header", "cell"),
    [
        ("经纬度", "11.25,10.25"),
        ("緯度経度", "10.25,11.25"),
        ("الإحداثيات", "١٠٫٢٥، ١١٫٢٥"),
        ("พิกัด", "๑๐.๒๕, ๑๑.๒๕"),
    ],
)
def test_both_in_one_cell_in_other_scripts(header, cell):
    points = read({header: [cell]})
    assert (points.lat[0], points.lon[0]) == (10.25, 11.25)


@pytest.mark.parametrize(
    "headers", ["bboxX|bboxY", "acc_x|acc_y", "lat|depth", "late|along", "location|n", "العرض|الطول"]
)
def test_other_numbers_are_no_position(headers):
    with pytest.raises(PositionNotFound, match="--lat and --lon"):
        find(headed(headers))


@pytest.mark.parametrize("cells", [["Heron Gully"], ["3, 4"], ["12,5"], ["12/14"], ["https://a.example/1.5"]])
def test_a_location_column_need_not_be_a_position(cells):
    with pytest.raises(PositionNotFound):
        find({"location": cells})


@pytest.mark.parametrize(("one", "other"), [("start", "end"), ("nest", "release")])
def test_two_places_in_a_row_are_ambiguous_however_close(one, other):
    cells = {f"{who}_{axis}": ["10.5"] for who in (one, other) for axis in ("lat", "lon")}
    with pytest.raises(AmbiguousPosition, match=f'--lat "{other}_lat" --lon "{other}_lon"') as refusal:
        find(cells)
    assert refusal.value.candidates == ((f"{one}_lat", f"{one}_lon"), (f"{other}_lat", f"{other}_lon"))
    assert find(cells, lat=f"{one} LAT", lon=f"{one}_lon").columns == (f"{one}_lat", f"{one}_lon")


def test_of_two_notations_the_decimal_one_is_taken():
    cells = {"lat_dms": ["10 30 0"], "lon_dms": ["20 15 0"], "lat_dd": ["-10.5"], "lon_dd": ["20.25"]}
    assert find(cells).columns == ("lat_dd", "lon_dd")


def test_an_empty_pair_loses_but_one_that_is_filled_further_down_does_not():
    cells = headed("verbatimLatitude|verbatimLongitude")
    empty = {"decimalLatitude": ["", "NA"], "decimalLongitude": [None, ""]}
    assert find(cells | empty).columns[0] == "verbatimLatitude"
    assert find(empty).columns[0] == "decimalLatitude"
    table = Sheet(cells | {"decimalLatitude": ["", "1.5"], "decimalLongitude": ["", "2.5"]})
    assert find_position(table, table.frame.head(1), Layout()).columns[0] == "decimalLatitude"


def test_degrees_beat_a_projected_copy_unless_a_crs_is_given():
    cells = {"northing": ["3535287"], "easting": ["681200"], "Y": ["31.9"], "X": ["-109.1"]}
    assert find(cells).columns == ("Y", "X")
    assert find(cells, crs="EPSG:32612").columns == ("northing", "easting")


def test_metres_within_a_plot_are_not_taken_for_degrees():
    cells = {"north": [3535287, 3535327], "east": [681200, 681230], "y": [1.5, 41.5], "x": [2.5, 32.5]}
    with pytest.raises(InputError, match="--crs"):
        find(cells)


def test_a_format_may_declare_its_position():
    table = Sheet({"b": [3535287.0], "a": [681200.0], "lat": [1.5], "lon": [2.5]})
    table.declared_position, table.declared_crs = ("b", "a"), "EPSG:32612"
    assert find_position(table, table.frame, Layout()).read(table.frame, 0).lat[0] == pytest.approx(
        31.939, 1e-4
    )
    assert find_position(table, table.frame, Layout("lat", "lon")).read(table.frame, 0).lat[0] == 1.5


@pytest.mark.parametrize(
    ("said", "message"),
    [
        ({"lat": "lat"}, "both --lat and --lon"),
        ({"lat": "lat", "lon": "nope"}, "no column 'nope'"),
        ({"hemisphere": "NS"}, "--hemisphere takes"),
        ({"crs": "EPSG:999999"}, "--crs"),
        ({"crs": "EPSG:4978"}, "--crs"),
        ({"crs": "EPSG:32612"}, "look like degrees"),
    ],
)
def test_bad_options_are_refused(said, message):
    with pytest.raises(InputError, match=message):
        find(headed("lat|lon"), **said)
