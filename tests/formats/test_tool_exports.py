"""The habits of recorders, survey apps and GIS programs."""

import json
import struct

import geopandas
import polars as pl
import pytest
import shapely
import xlsxwriter
from helpers import KEY

import hawksbill as hb
from hawksbill.errors import AmbiguousPosition, InputError
from hawksbill.formats.locate import Layout, find_time, read_points

SOUTH_WEST = [(-2.5, -60.25)]


@pytest.fixture
def saved(tmp_path):
    def save(text, name="t.csv"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return save


def points(data):
    located = read_points(data)
    return list(zip(located.lat, located.lon, strict=True))


def protect(data):
    return hb.protect(data, radius="1km", key=KEY)


@pytest.mark.parametrize(
    "text",
    [
        "DATE,LAT,,LON,,POWER(V)\n2024-May-14,2.5,s,60.25,w,5.9",
        "Lat,Lon,LatH,LonH\n2.5,60.25,S,W",
        ",Lat,,Lon\nS,2.5,W,60.25",
        "Latitud Sur,Longitud Oeste\n2.5,60.25",
        "Latitud (S),Longitud (O)\n2.5,60.25",
        "Latitude Sud,Longitude Ouest\n2.5,60.25",
        "Südliche Breite,Westliche Länge\n2.5000,60.2500",
        "Lintang Selatan,Bujur Barat\n2.5,60.25",
        "LS,BB\n2.5,60.25",
        "南纬,西经\n2.5,60.25",
        "Lintang,Bujur\n2°30' LS,60°15' BB",
        "Широта,Долгота\n2°30' ю. ш.,60.25° з.д.",
        "纬度,经度\n南纬2.5°,西经60°15'",
        "lat,lon,aspect,wind\n-2.5,-60.25,N,N",
    ],
)
def test_ways_to_give_the_hemisphere(saved, text):
    assert points(saved(text)) == SOUTH_WEST


@pytest.mark.parametrize(
    "text",
    [
        "_Name of the site_latitude,_Name of the site_longitude\n-2.5,-60.25",
        "g/_GPS (accuracy < 5 m)_latitude,g/_GPS (accuracy < 5 m)_longitude\n-2.5,-60.25",
        "_Latitude and longitude_latitude,_Latitude and longitude_longitude\n-2.5,-60.25",
        "esrignss_latitude,esrignss_longitude,y,x\n-2.4,-60.2,-2.5,-60.25",
        "n,shape\n1,POINT (-60.25 -2.5)",
        f"n,way\n1,{shapely.Point(-60.25, -2.5).wkb_hex}",
        "Grid;Lat/Lon hddd°mm.mmm'\n\nHeader;Name;Type;Position\n\nWaypoint;001;User;S2 30.000 W60 15.000",
    ],
)
def test_the_position_is_found(saved, text):
    assert points(saved(text)) == SOUTH_WEST


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
@pytest.mark.parametrize(
    "labels",
    [
        "#item,#geo+lat,#geo+lon",
        "Nom espèce,Lat (WGS84),Lon (WGS84)",
        "Seen at Linggi?,Location Latitude,Location Longitude\n{QID1},{locationLatitude},{locationLongitude}",
    ],
)
def test_labels_under_the_header_are_left_out(saved, suffix, labels):
    path = saved(f"species,COORD_LAT,COORD_LON\n{labels}\nRuff,-2.5,-60.25\n")
    if suffix == ".xlsx":
        pl.read_csv(path).write_excel(path := path.with_suffix(suffix))
    assert points(path) == SOUTH_WEST
    assert "the row of units" in protect(path).left_out[0]


@pytest.mark.parametrize(
    "title",
    ["Lat -2.41,Long 60.21", "Latitude: 2 24 S,Longitude: 60 12 W", "Y=9734567,X=701234", "North,East"],
)
def test_a_title_that_gives_a_position_is_no_header(saved, title):
    located = read_points(saved(f"Linggi,{title}\nspecies,lat,lon\nRuff,-2.5,-60.25\n"))
    assert located.frame.columns == ["species", "lat", "lon"]


def test_a_header_is_never_taken_for_labels_under_a_title(saved):
    with pytest.raises(InputError, match=r"row 2.*header of another table"):
        points(saved("Linggi,Lat Krabang,Long Beach\nspecies,lat,lon\n" + "Ruff,-2.5,-60.25\n" * 3))


def test_labels_that_swap_the_axes_are_refused(saved):
    with pytest.raises(InputError, match="row 2"):
        points(saved("lat,lon\nLongitude,Latitude\n-60.25,-2.5\n"))


def test_two_tables_side_by_side_are_ambiguous(saved):
    with pytest.raises(AmbiguousPosition):
        points(saved("species,Lat,Lon,,species,Lat,Lon\nRuff,2.5,60.25,,Dunlin,2.6,60.3\n"))


@pytest.mark.parametrize(
    ("name", "text", "advice"),
    [
        ("t.csv", "lat_rad,lon_rad\n0.0436,1.0515", "not decimal degrees"),
        ("t.csv", "Lat (DD.MMmmm),Long (DD.MMmmm)\n2.30123,60.15123", "not decimal degrees"),
        ("t.csv", "latitudeE7,longitudeE7\n25000000,602500000", "not decimal degrees"),
        ("t.csv", '"n,lat,lon"\n"1,2.5,60.25"', "Text to Columns"),
        ("t.csv", 'n,Location\n1,"https://maps.example/?q=2.5,60.25"', "links to a map"),
        ("t.json", '{"spatialReference": {"wkid": 4326}, "features": []}', "Export it as GeoJSON"),
        ("t.kml", "<kml><Document><NetworkLink/></Document></kml>", "only links to a map"),
    ],
)
def test_a_form_that_is_not_read_is_named(saved, name, text, advice):
    with pytest.raises(InputError, match=advice):
        protect(saved(text, name))


def test_a_file_geodatabase_is_named(saved):
    with pytest.raises(InputError, match="Export it as a GeoPackage"):
        protect(saved("\0", "a00000001.gdbtable").parent)


def test_earthranger_s_time_is_not_that_of_its_upload():
    frame = pl.DataFrame({"created_at": ["2024-03-02 09:00"], "recorded_at (GMT+3:0)": ["2024-03-01 06:13"]})
    assert find_time(frame.columns, frame).columns == ("recorded_at (GMT+3:0)",)


def test_track_points_outside_a_segment_are_read(saved):
    assert points(saved('<gpx><trk><trkpt lat="-2.5" lon="-60.25"/></trk></gpx>', "t.gpx")) == SOUTH_WEST


@pytest.mark.parametrize("blank", [{}, {"geometry": {"type": "Point", "coordinates": ["NaN", "NaN"]}}])
def test_geojson_features_with_no_position(saved, blank):
    features = [{"geometry": {"type": "Point", "coordinates": [-60.25, -2.5]}}, blank]
    path = saved(json.dumps({"type": "FeatureCollection", "features": features}), "t.geojson")
    assert protect(path).tables[0].rows_without_position == 1


def shapefile(folder):
    shapes = [shapely.Point(-60.25, -2.5), shapely.Point(7, 7)]
    frame = geopandas.GeoDataFrame({"species": "Héron cendré"}, index=[0, 1], geometry=shapes, crs=4326)
    frame.to_file(folder / "t.shp", encoding="cp1252")
    return folder / "t.shp"


def test_an_empty_point_of_arcgis_has_no_position(tmp_path):
    path = shapefile(tmp_path)
    path.write_bytes(path.read_bytes()[:-16] + struct.pack("<2d", *[-1.7976931348623157e308] * 2))
    assert protect(path).tables[0].rows_without_position == 1


@pytest.mark.parametrize("page", ["ANSI 1252", "OEM", "System", ""])
def test_code_pages_as_gis_programs_name_them(tmp_path, saved, page):
    path = shapefile(tmp_path)
    saved(page, "t.cpg")
    assert read_points(path).frame["species"][0] == "Héron cendré"


@pytest.mark.parametrize("left", [0, 25])
def test_a_site_merged_over_its_records_locates_them_all(tmp_path, left):
    with xlsxwriter.Workbook(tmp_path / "t.xlsx") as book:
        book.add_worksheet().hide()
        sheet = book.add_worksheet()
        sheet.activate()
        sheet.write_column(0, left, ["species", "Ruff", "Dunlin", "Knot"])
        for column, (name, value) in enumerate({"lat": -2.5, "lon": -60.25}.items(), left + 1):
            sheet.write(0, column, name)
            sheet.merge_range(1, column, 2, column, value)
    assert read_points(tmp_path / "t.xlsx").frame["lat", "lon"].rows() == [*SOUTH_WEST * 2, (None, None)]


def test_a_projected_pair_is_not_cut_at_its_decimal_comma(saved):
    path = saved("xy;n\n155000,5 463000,5;1\n155000,5 463000,5;2\n79.915,25 20.174 m;3\n")
    with pytest.raises(InputError, match=r"row 4.*cannot be read"):
        read_points(path, Layout(crs="EPSG:28992"))
