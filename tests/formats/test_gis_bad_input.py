"""Broken map files are refused, and none makes Hawksbill contact a server."""

import json
import sqlite3
import threading
import zipfile
from contextlib import closing
from http.server import BaseHTTPRequestHandler, HTTPServer

import geopandas
import pyogrio
import pytest
import shapely
from helpers import run, scattered

pytestmark = pytest.mark.filterwarnings("ignore:'crs' was not provided")

MARK = "<Placemark><Point><coordinates>102.070412,2.316134</coordinates></Point></Placemark>"


def saved(path, *, crs=4326, shape=lambda points: points):
    table = scattered(50)
    points = shape(shapely.points(table["lon"], table["lat"]))
    frame = geopandas.GeoDataFrame({"name": ["Heron Gully"] * 50}, geometry=points, crs=crs)
    if path.suffix == ".parquet":
        frame.to_parquet(path)
    else:
        frame.to_file(path, driver="KML" if path.suffix == ".kml" else None)
    return path


def protect(path, *options):
    return run("protect", path, "-o", path.parent / "out" / f"safe{path.suffix}", "--radius", "1km", *options)


def refused(path, *options):
    result = protect(path, *options)
    assert result.exit_code == 2, result.output
    assert not (path.parent / "out").exists()
    assert "Heron" not in result.output and "2.316" not in result.output
    return " ".join(result.output.split())


@pytest.mark.parametrize(
    "part", [".geojson", ".gpkg", ".shp", ".shx", ".dbf", ".fgb", ".parquet", ".kml", ".gpx"]
)
@pytest.mark.parametrize("share", [0.02, 0.6, 0.99])
def test_a_truncated_file(tmp_path, part, share, capfd):
    path = saved(tmp_path / f"in{'.shp' if part in ('.shx', '.dbf') else part}")
    data = path.with_suffix(part).read_bytes()
    path.with_suffix(part).write_bytes(data[: int(len(data) * share)])
    assert path.name in refused(path)
    assert not capfd.readouterr().err


@pytest.mark.parametrize("suffix", [".gpkg", ".shp", ".fgb", ".parquet"])
def test_a_missing_crs_is_asked_for(tmp_path, suffix):
    path = saved(tmp_path / f"in{suffix}", crs=None)
    assert "--crs" in refused(path)
    assert protect(path, "--crs", "EPSG:4326").exit_code == 0
    assert protect(path, "--crs", "EPSG:4269", "--force").exit_code == 0
    read = geopandas.read_parquet if suffix == ".parquet" else geopandas.read_file
    assert read(tmp_path / "out" / f"safe{suffix}").crs == "EPSG:4269"


def test_a_file_without_points(tmp_path):
    path = saved(tmp_path / "in.gpkg", shape=lambda points: shapely.buffer(points, 0.1))
    assert "no points, only 50 polygons" in refused(path)


def test_a_bad_point_is_named_by_its_row(tmp_path):
    path = tmp_path / "in.kml"
    line = "<Placemark><LineString><coordinates>1,2 3,4</coordinates></LineString></Placemark>"
    path.write_text(f"<kml>{line}{MARK}{MARK.replace('.', ',')}</kml>", "utf-8")
    assert "row 3" in refused(path)
    assert protect(path, "--blank-bad-rows").exit_code == 0


def test_an_old_index_beside_the_output(tmp_path):
    (tmp_path / "safe.qix").write_bytes(b"old")
    result = run("protect", saved(tmp_path / "in.shp"), "-o", tmp_path / "safe.shp", "--radius", "1km")
    assert result.exit_code == 2 and not (tmp_path / "safe.shp").exists()


@pytest.mark.parametrize("root", ["kml", "gpx"])
def test_xml_entities(tmp_path, root):
    path = tmp_path / f"in.{root}"
    path.write_text(f'<!DOCTYPE {root} [<!ENTITY a "b">]><{root}>&a;</{root}>', "utf-8")
    assert "entities" in refused(path)


@pytest.mark.parametrize(
    ("name", "padding", "problem"), [("../doc.kml", 0, "leaves"), ("doc.kml", 60, "unpacks")]
)
def test_an_unsafe_kmz(tmp_path, name, padding, problem):
    with zipfile.ZipFile(tmp_path / "in.kmz", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, f"<kml>{MARK}</kml>" + " " * padding * 10**6)
    assert problem in refused(tmp_path / "in.kmz")


@pytest.fixture
def server(monkeypatch):
    """The address of a server on this computer, and the requests that it got."""
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def log_message(self, *_):  # called for every request, since none is implemented
            requests.append(self.path)

    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Handler) as listener:
        threading.Thread(target=listener.serve_forever, args=(0.01,)).start()
        yield f"http://127.0.0.1:{listener.server_port}/map", requests
        listener.shutdown()


@pytest.mark.parametrize("suffix", [".geojson", ".gpkg", ".shp", ".fgb", ".gpx", ".kml"])
def test_a_virtual_layer_under_another_suffix(tmp_path, server, suffix):
    address, requests = server
    path = saved(tmp_path / f"in{suffix}")
    layer = f'<OGRVRTLayer name="a"><SrcDataSource>/vsicurl/{address}</SrcDataSource></OGRVRTLayer>'
    path.write_text(f"<OGRVRTDataSource>{layer}</OGRVRTDataSource>", "utf-8")
    refused(path)
    assert not requests


def test_links_are_not_followed(tmp_path, server):
    address, requests = server
    kml, geojson = tmp_path / "in.kml", tmp_path / "in.geojson"
    crs = {"type": "link", "properties": {"href": address, "type": "proj4"}}
    geojson.write_text(json.dumps({"type": "Point", "coordinates": [102.07, 2.316], "crs": crs}), "utf-8")
    kml.write_text(
        f"<kml><NetworkLink><Link><href>{address}</href></Link></NetworkLink>{MARK}</kml>", "utf-8"
    )
    assert "--crs" in refused(geojson)
    assert protect(kml).exit_code == 0
    assert run("protect", f"/vsicurl/{address}.gpkg", "--dry-run", "--radius", "1km").exit_code == 2
    assert not requests
    pyogrio.read_info(geojson)  # GDAL itself would have asked, so the server does notice
    assert requests


def test_a_view_is_not_run(tmp_path, server):
    address, requests = server
    path = saved(tmp_path / "in.gpkg")
    with closing(sqlite3.connect(path)) as database:
        database.executescript(f"""
            CREATE VIEW remote AS SELECT *, gdal_get_pixel_value('/vsicurl/{address}', 1, 'pixel', 0, 0) FROM "in";
            INSERT INTO gpkg_contents (table_name, data_type, srs_id) VALUES ('remote', 'features', 4326);
            INSERT INTO gpkg_geometry_columns VALUES ('remote', 'geom', 'POINT', 4326, 0, 0);""")
    result = protect(path)
    assert result.exit_code == 0 and "view" in result.output
    assert len(pyogrio.list_layers(tmp_path / "out" / "safe.gpkg")) == 1
    assert not requests


@pytest.mark.parametrize("suffix", [".gpkg", ".shp", ".fgb"])
def test_a_path_is_only_a_path(tmp_path, suffix):
    saved(tmp_path / f"in{suffix}")
    (folder := tmp_path / "a.zip!b #1 é").mkdir()
    for part in list(tmp_path.glob("in.*")):
        part.rename(folder / part.name.upper())
    assert protect(folder / f"in{suffix}".upper()).exit_code == 0


@pytest.mark.parametrize("given", ['"12"', '{"1": 0, "2": 0}', "[true, false]", '["1_30", "2"]'])
def test_what_python_alone_would_take_for_two_numbers(tmp_path, given):
    (path := tmp_path / "in.geojson").write_text(f'{{"type": "Point", "coordinates": {given}}}')
    assert "row 1" in refused(path)


def test_a_decimal_comma_in_a_track(tmp_path):
    (path := tmp_path / "in.kml").write_text("<Placemark><Track><coord>10,07 2</coord></Track></Placemark>")
    assert "row 1" in refused(path)


def test_kml_with_full_width_digits_and_a_field_named_like_a_pattern(tmp_path):
    data = '<ExtendedData><Data name="^a$"><value>1</value></Data></ExtendedData><Point>'
    outputs = []
    for text in (MARK, MARK.replace("102.07", "１０２．０７")):
        (path := tmp_path / "in.kml").write_text(text.replace("<Point>", data), encoding="utf-8")
        assert protect(path, "--force", "--keep", "(^a$)").exit_code == 0
        outputs.append((tmp_path / "out/safe.kml").read_bytes())
    assert outputs[0] == outputs[1]


def test_kml_with_an_empty_first_line_and_the_undeclared_prefix_of_arcgis(tmp_path):
    text = f'\n<?xml version="1.0"?><kml><Document xsi:schemaLocation="a b">{MARK}</Document></kml>'
    (path := tmp_path / "in.kml").write_text(text)
    assert protect(path).exit_code == 0


def test_the_summary_names_the_values_along_a_track(tmp_path):
    values = "<ExtendedData><SchemaData><SimpleArrayData/></SchemaData></ExtendedData>"
    (path := tmp_path / "in.kml").write_text(
        f"<Placemark><Track><coord>10.07 2</coord>{values}</Track></Placemark>"
    )
    assert "1 list of values" in " ".join(protect(path).output.split())
