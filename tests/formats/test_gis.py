"""Map files come back in their own format, with no true location in any byte."""

import json
import re
import sqlite3
import struct
import zipfile
from contextlib import closing

import geopandas
import gpxpy
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pyogrio
import pytest
import shapely
from helpers import KEY, all_text, run, scattered

import hawksbill as hb
from hawksbill.formats.gis.shapes import read_shapes

pytestmark = pytest.mark.filterwarnings("ignore:::pyogrio")

UNCERTAINTY = "coordinateUncertaintyInMeters"
PLACE = "Heron Gully"
SUFFIXES = [".geojson", ".gpkg", ".shp", ".zip", ".fgb", ".parquet", ".kml", ".kmz", ".gpx"]


def nests(count=40, crs=4326):
    table = scattered(count)
    columns = {
        "name": PLACE,
        "species": "Chelonia mydas",
        "eggs": np.arange(count, dtype=np.int32) % 7,
        "mass_kg": 61.5,
    }
    points = shapely.points(table["lon"], table["lat"], np.full(count, 1234.5678))
    return geopandas.GeoDataFrame(columns, geometry=points, crs=4326).to_crs(crs)


def save(frame, path):
    if path.suffix == ".parquet":
        frame.to_parquet(path, write_covering_bbox=True)
    elif path.suffix == ".zip":
        save(frame, path.with_name(f"{PLACE}.shp"))
        with zipfile.ZipFile(path, "w") as archive:
            for part in path.parent.glob(f"{PLACE}.*"):
                archive.write(part, part.name)
    elif path.suffix == ".fgb":
        frame.to_file(path, layer=PLACE, SPATIAL_INDEX=not frame.geometry.isna().any())
    elif path.suffix == ".gpx":
        frame.to_file(path, layer="waypoints", GPX_USE_EXTENSIONS="YES")
    else:
        frame.to_file(path, layer=PLACE, driver="LIBKML" if "km" in path.suffix else None)
    return path


def load(path, **options):
    return geopandas.read_parquet(path) if path.suffix == ".parquet" else geopandas.read_file(path, **options)


def protect(path, folder="out", **options):
    output = path.parent / folder / f"safe{path.suffix}"
    return hb.protect(path, output, radius="1km", key=KEY, **options)


def everything(folder):
    """Every byte of every file, and of Parquet's pages and footer unpacked."""
    text = "".join(all_text(path) for path in folder.iterdir())
    for path in folder.glob("*.parquet"):
        pq.write_table(pq.read_table(path), plain := pa.BufferOutputStream(), compression="none")
        text += plain.getvalue().to_pybytes().decode("latin-1")
    return text


def leaked(text, shapes):
    """How many true numbers are there as packed doubles, or true points as text to a metre or so."""
    xy = shapely.get_coordinates(shapes)
    data = text.encode("latin-1")
    precise = np.unique(xy[xy != xy.round(3)])  # a round number can be on the published lattice by chance
    packed = sum(struct.pack(order, value) in data for value in precise for order in ("<d", ">d"))
    written = np.array(sorted({float(number) for number in re.findall(r"-?\d+\.\d+", text)} | {-1e30, 1e30}))
    after = np.searchsorted(written, xy)
    gap = np.minimum(written[after] - xy, xy - written[after - 1])
    return packed + int((gap < (1e-6 if abs(xy).max() <= 180 else 0.02)).all(axis=1).sum())


def assert_published(out, true):
    true, out = (frame.geometry.to_crs(4326) for frame in (true, out))
    expected = np.column_stack(hb.perturb(true.y.to_numpy(), true.x.to_numpy(), radius="1km", key=KEY))
    got = np.column_stack([out.y, out.x])
    assert len(got) == len(expected)
    assert np.abs(expected[:, None] - got).max(axis=2).min(axis=1).max() < 1e-6


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_a_format_comes_back_with_published_points_and_nothing_true(tmp_path, suffix):
    true = nests(crs=4326 if suffix in (".kml", ".kmz", ".gpx") else 32648)
    path = save(true, tmp_path / f"in{suffix}")
    assert leaked(everything(tmp_path), true.geometry) >= len(true)
    output = protect(path).output
    out, text = load(output), everything(output.parent)
    assert out.crs == true.crs
    assert_published(out, true)
    assert not leaked(text, true.geometry)
    assert PLACE not in text and "1234.5" not in text and not out.has_z.any()
    (uncertainty,) = [name for name in out if "uncert" in name.lower()]
    assert (out[uncertainty].astype(int) > 2000).all()
    if suffix != ".gpx":
        assert sorted(out["eggs"]) == sorted(true["eggs"])
        assert (out["eggs"].dtype, out["mass_kg"].dtype) == (load(path)["eggs"].dtype, np.float64)
    assert everything(protect(path, "again").output.parent) == text


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_a_release_fed_back_in_is_recognised(tmp_path, suffix):
    first = protect(save(nests(), tmp_path / f"in{suffix}")).output
    assert protect(first).tables[0].rows_published_before == 40


@pytest.mark.parametrize("suffix", [".geojson", ".gpkg", ".fgb", ".parquet", ".kml"])
def test_other_shapes_are_withheld_and_counted(tmp_path, suffix):
    true = nests(6)
    a, b = shapely.force_2d(true.geometry.array[:2])
    others = [shapely.LineString([a, b]), a.buffer(0.01), shapely.MultiPoint([a, b]), shapely.MultiPoint([b])]
    true.geometry = [*others, a, a]
    release = protect(save(true, tmp_path / f"in{suffix}"))
    assert {"1 line", "1 polygon"} < set(release.left_out)
    assert sorted(load(release.output)["eggs"]) == [3, 4, 5]
    assert not leaked(everything(release.output.parent), true.geometry)


@pytest.mark.parametrize("suffix", [".geojson", ".gpkg", ".shp", ".fgb", ".parquet", ".kml"])
def test_a_feature_without_geometry_stays(tmp_path, suffix):
    true = nests(5)
    true.loc[2, "geometry"] = None
    out = load(protect(save(true, tmp_path / f"in{suffix}")).output)
    assert list(out[out.geometry.isna()]["eggs"]) == [2]


def test_a_geopackage_keeps_its_point_layers_and_types(tmp_path):
    path, true = tmp_path / "in.gpkg", nests()
    times = pd.to_datetime(["2024-05-01T23:30:00+08:00"] * 40)
    true.assign(timestamp=times, hatched=True, fid=range(1, 41)).to_file(path, layer=PLACE, FID="key")
    nests(crs=3857).to_file(path, layer="second")
    true.set_geometry(shapely.buffer(true.geometry.array, 0.01)).to_file(path, layer="plots")
    pyogrio.write_dataframe(pd.DataFrame({"locality": [PLACE]}), path, layer="notes")
    release = protect(path)
    assert pyogrio.list_layers(release.output).tolist() == [["layer_1", "Point"], ["layer_2", "Point"]]
    assert "40 polygons" in release.left_out
    first = load(release.output, layer="layer_1")
    assert first["timestamp"][0].isoformat() == "2024-05-01T23:30:00+08:00"
    assert first["hatched"].dtype == bool
    assert load(release.output, layer="layer_2").crs == 3857
    assert PLACE not in everything(release.output.parent)


def test_curves_are_withheld_as_lines(tmp_path):
    arc = struct.pack("<BII6d", 1, 8, 3, 0, 0, 1, 1, 2, 0)
    table = pa.table({"shape": [arc, shapely.Point(102.070412, 2.316134).wkb]})
    path = tmp_path / "in.gpkg"
    pyogrio.write_arrow(table, path, geometry_name="shape", geometry_type="Unknown", crs="EPSG:4326")
    assert protect(path).left_out == ["1 line"]


def test_edits_in_an_open_geopackage_are_read(tmp_path):
    path = save(nests(), tmp_path / "in.gpkg")
    with closing(sqlite3.connect(path, isolation_level=None)) as editor:
        editor.executescript(f'PRAGMA journal_mode = WAL; DELETE FROM "{PLACE}" WHERE fid > 10')
        assert protect(path).tables[0].rows == 10


def test_geojson_keeps_values_and_loses_foreign_members(tmp_path):
    box = [102.070412, 2.316134] * 2
    geometry = {"type": "Point", "coordinates": box[:2], "bbox": box}
    features = [
        {"type": "Feature", "id": PLACE, "bbox": box, "seen": box, "geometry": geometry, "properties": cells}
        for cells in ({"count": 3, "date": "2024-05-01", "extra": {"at": box}}, {"count": "12"}, None)
    ]
    path = tmp_path / "in.json"
    path.write_text(
        json.dumps({"type": "FeatureCollection", "name": PLACE, "features": features}), "utf-8-sig"
    )
    text = protect(path).output.read_text("utf-8")
    assert PLACE not in text and "2.3161" not in text
    cells = [feature["properties"] for feature in json.loads(text)["features"]]
    assert {each.get("count") for each in cells} == {3, "12", None}
    assert {each.get("date") for each in cells} == {"2024-05-01", None}


@pytest.mark.parametrize("suffix", [".geojson", ".gpkg", ".shp", ".fgb", ".parquet"])
def test_points_need_no_attributes(tmp_path, suffix):
    true = nests()[["geometry"]]
    assert_published(load(protect(save(true, tmp_path / f"in{suffix}")).output), true)


def test_geoparquet_in_arrow_encoding_with_a_second_geometry(tmp_path):
    true = nests()
    true.assign(count=true.geometry).to_parquet(tmp_path / "in.parquet", geometry_encoding="geoarrow")
    output = protect(tmp_path / "in.parquet").output
    assert_published(load(output), true)
    assert not leaked(everything(output.parent), true.geometry)


@pytest.mark.parametrize(
    ("encoding", "declared"), [("utf-8", True), ("cp1252", True), ("utf-8", False), ("cp1252", False)]
)
def test_a_shapefile_keeps_its_accents(tmp_path, encoding, declared):
    nests().assign(country="Côte d'Ivoire").to_file(tmp_path / "in.shp", encoding=encoding)
    if not declared:
        (tmp_path / "in.cpg").unlink()
    assert set(load(protect(tmp_path / "in.shp").output)["country"]) == {"Côte d'Ivoire"}


@pytest.mark.parametrize(
    ("origin", "kept"), [("+lat_0=2.316134 +lon_0=102.070412", False), ("+lon_0=102", True)]
)
def test_a_custom_crs_does_not_give_the_place_away(tmp_path, origin, kept):
    true = nests(crs=f"+proj=aeqd {origin} +datum=WGS84")
    true = true.set_crs(true.crs.to_wkt().replace("unknown", PLACE), allow_override=True)
    output = protect(save(true, tmp_path / "in.gpkg")).output
    text = everything(output.parent)
    assert PLACE not in text and "2.316134" not in text
    assert load(output).crs.is_projected == kept
    assert_published(load(output), true)


def track(hours, *, point):
    """Points whose order in the file follows latitude, and not time."""
    times = [f"2024-05-01T{hour:02}:{minute:02}:00+08:00" for hour in hours for minute in range(60)]
    times = np.random.default_rng(0).permutation(times)
    return "".join(point.format(lat=2 + n / 97, lon=102.070412, time=time) for n, time in enumerate(times))


def test_gpx_tracks_keep_their_segments_in_time_order(tmp_path):
    point = '<trkpt lat="{lat}" lon="{lon}"><ele>12.5</ele><time>{time}</time></trkpt>'
    late, first, second = (f"<trkseg>{track(hours, point=point)}</trkseg>" for hours in ([9], [1, 2], [3]))
    path = tmp_path / "in.gpx"
    route = '<rte><rtept lat="2.316134" lon="102.070412"/></rte>'
    path.write_text(
        f"<gpx>{route}<trk><name>{PLACE}</name>{late}</trk><trk>{first}{second}</trk></gpx>", "utf-8"
    )
    release = protect(path)
    assert release.tables[-1].reordered
    gpx = gpxpy.parse(release.output.read_text("utf-8"))
    assert [[len(part.points) for part in each.segments] for each in gpx.tracks] == [[120, 60], [60]]
    times = [point.time.isoformat() for point in gpx.walk(only_points=True)]
    assert times == sorted(times) and times[0] == "2024-05-01T01:00:00+08:00"
    assert len(gpx.routes[0].points) == 1 and not gpx.tracks[0].name and not gpx.has_elevations()


def test_kml_tracks_stay_tracks_and_views_go(tmp_path):
    points = track([1], point="<when>{time}</when><gx:coord>{lon} {lat} 5</gx:coord>")
    view = "<LookAt><longitude>102.070412</longitude></LookAt>"
    data = '<ExtendedData><Data name="species"><value>Aus &amp; bus</value></Data></ExtendedData>'
    path = tmp_path / "in.kml"
    path.write_text(
        f'<kml xmlns:gx="http://www.google.com/kml/ext/2.2"><Folder><name>{PLACE}</name>{view}<GroundOverlay/>'
        f"<Placemark>{data}<gx:Track>{points}</gx:Track></Placemark></Folder></kml>",
        "utf-8",
    )
    release = protect(path, keep="species")
    text, out = release.output.read_text("utf-8"), load(release.output)
    assert PLACE not in text and "102.070412" not in text and "1 overlay" in release.left_out
    assert shapely.get_num_points(out.geometry[0]) == 60
    assert out["species"][0] == "Aus & bus" and out[UNCERTAINTY][0] > 2000
    times = re.findall("<when>(.*?)</when>", text)
    assert len(times) == 60 and times == sorted(times)


@pytest.mark.parametrize("suffix", [".geojson", ".gpkg", ".zip", ".fgb", ".parquet", ".kmz"])
def test_shapes_are_read_for_regions(tmp_path, suffix):
    ring = shapely.box(0, 0, 3, 3).difference(shapely.box(1, 1, 2, 2))
    frame = geopandas.GeoDataFrame({"zone": ["core"]}, geometry=[ring], crs=4326)
    for given in (frame, save(frame, tmp_path / f"in{suffix}")):
        geometries, crs, attributes = read_shapes(given)
        assert geometries[0].equals(ring) and attributes["zone"].to_list() == ["core"]
        assert crs in ("EPSG:4326", "OGC:CRS84")
    assert read_shapes(ring).crs is None


def test_real_files(real_data, tmp_path):
    paths = sorted((real_data / "gis").iterdir())
    assert paths
    for path in paths:
        output = tmp_path / path.stem / f"safe{path.suffix}"
        assert run("protect", path, "-o", output, "--radius", "1km").exit_code == 0
        true = read_shapes(path).geometries
        assert not leaked(everything(output.parent), true), path.name
        layers = ["waypoints", "track_points"] if path.suffix == ".gpx" else [None]
        count = sum(len(load(output, layer=layer)) for layer in layers)
        assert count == (shapely.get_type_id(true) == 0).sum()
        if path.suffix == ".gpx":
            before, after = (gpxpy.parse(each.read_text("utf-8")) for each in (path, output))
            assert after.get_track_points_no() == before.get_track_points_no()
