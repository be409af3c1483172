"""Quantities, policies, the descriptors of packages, and map files."""

import io
import json
import math
import re
import tempfile
import tomllib
import unicodedata
import zipfile
from functools import cache, partial
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import packaged
import polars as pl

from fuzz.target import SECRET, STRETCH, Target
from hawksbill.core import units
from hawksbill.errors import InputError
from hawksbill.formats.gis import geojson, gpx, kml  # noqa: F401 (imported here to be instrumented)
from hawksbill.formats.gis.source import GisFile
from hawksbill.formats.held import HeldFile
from hawksbill.formats.packages.camtrap import CamtrapPackage, read_descriptor
from hawksbill.formats.packages.darwin_core import DarwinCoreArchive
from hawksbill.formats.packages.eml import rebuilt_eml
from hawksbill.formats.packages.members import Writer, open_members
from hawksbill.formats.packages.redaction import Redactor
from hawksbill.formats.packages.xml import parse_xml
from hawksbill.formats.terms import UNCERTAINTY
from hawksbill.release.policy.rules import read_policy
from hawksbill.store.staging import Staging

FOLDER = Path(tempfile.mkdtemp(prefix="hawksbill-fuzz-"))  # libFuzzer exits without cleaning up
(FOLDER / "list.csv").write_bytes(b"species\nAus bus\n")

_RUNS = [STRETCH + letter for letter in "1 aA.(/@"]
_ANY = r'0 1 2 -1 1.5 1,5 1_0 1e999 nan inf 999999 99999999999999999999 ５ ² é * ^a$ . .. / \ , ; ( @ ""'
_JSON = r'null true false [] {} [[]] [{}] [null] [1,2] {"a":1} "a" \u0000 \ud800 \n'
_XML = r"&#9; &#10; &#13; &amp; &quot; &apos; <a/> <![CDATA[<]]> \t \n name time"


def words(*lists: str) -> list[str]:
    return ["", " ", *_RUNS, *" ".join([_ANY, *lists]).split()]


JSON, XML, QUANTITY = words(_JSON), words(_XML), words("m km ft mi nmi e e- 000")
POLICY = words(
    _JSON,
    "radius level epsilon category publish taxon synonyms species_list column value region width",
    "[[rule]] [default] 2020-07-19 0x10 coast exact withhold 1/km sp. policy.toml",
)
META = words(
    _XML,
    "utf-16 utf-32 utf-7 ascii hex idna punycode undefined unicode_escape cp037 shift_jis iso2022_jp",
    "o.txt meta.xml eml.xml core extension id coreid default index eventID occurrenceID Occurrence",
)
RULES = """version = 1
[[rule]]
taxon = ["Aus (Xus) bus L., 1758"]
synonyms = "Cus bus"
radius = "10km"
level = 2
[[rule]]
column = "nest"
value = ["a", 7]
category = 2
[[rule]]
species_list = "list.csv"
region = "coast"
width = "1km"
epsilon = "1/km"
[default]
publish = "exact"
"""
KML = f"""<kml><Document><Schema><SimpleField name="n" type="int"/></Schema>
<Placemark><name>a</name><TimeStamp><when>2020-07-19</when></TimeStamp><ExtendedData><Data name="sex"><value>f</value>
</Data><SchemaData><SimpleData name="n">3</SimpleData></SchemaData></ExtendedData>
<Point><coordinates>102.07,{SECRET},4</coordinates></Point></Placemark>
<Placemark><MultiGeometry><LineString><coordinates>1,2 3,4</coordinates></LineString><Polygon><outerBoundaryIs>
<LinearRing><coordinates>0,0 1,0 1,1 0,0</coordinates></LinearRing></outerBoundaryIs></Polygon></MultiGeometry>
</Placemark><Placemark><ExtendedData><Data name="tag"><value>7</value></Data></ExtendedData>
<Track><when>2020-07-19T10:00:00Z</when><coord>102.07 {SECRET} 0</coord></Track></Placemark></Document></kml>"""
GPX = f"""<gpx><wpt lat="{SECRET}" lon="102.07"><ele>4</ele><name>a</name></wpt><rte><rtept lat="1" lon="2"/></rte>
<trk><trkseg><trkpt lat="1.5" lon="2.5"><time>2020-07-19T10:00:00Z</time></trkpt></trkseg></trk></gpx>"""
GEOJSON = f"""{{"type":"FeatureCollection","crs":{{"type":"name","properties":{{"name":"EPSG:4326"}}}},"features":[
{{"type":"Feature","id":1,"geometry":{{"type":"Point","coordinates":[102.07,{SECRET}]}},"properties":{{"a":1,"b":"c"}}}},
{{"type":"Feature","geometry":{{"type":"MultiPoint","coordinates":[[1,2]]}},"properties":{{"a":2.5,"b":[1]}}}},
{{"type":"Feature","geometry":{{"type":"Polygon","coordinates":[[[0,0],[1,0],[1,1],[0,0]]]}},"properties":null}}]}}"""


def quantity(data: bytes) -> None:
    text = data.decode(errors="replace")
    found = units.metres(text)
    plain = "".join(
        unicodedata.normalize("NFKC", c) if c.isdecimal() or not c.isdigit() else "?" for c in text
    )
    number, unit = re.fullmatch(r"(.*[\d.])(\D+)", "".join(plain.lower().split())).groups()
    sizes = {"k": 1000, "f": 0.3048, "n": 1852, "m": 1609.344 if unit.startswith("mi") else 1}
    assert not re.fullmatch(r"[1-9]\d{0,2},\d{3}(e.*)?", number), "a comma that could group thousands"
    assert math.isclose(found, float(number.replace(",", ".")) * sizes[unit[0]]), "misread"


def policy(data: bytes) -> None:
    (FOLDER / "policy.toml").unlink(missing_ok=True)  # replacing its bytes would wait for the disk
    (FOLDER / "policy.toml").write_bytes(data)
    found = read_policy(FOLDER / "policy.toml")
    assert 0 <= found.radius_m < math.inf
    for rule, given in zip(found.rules, tomllib.loads(data.decode("utf-8-sig")).get("rule", []), strict=True):
        assert rule.taxa or rule.values or rule.region, "a rule with no condition"
        assert not any(isinstance(given.get(key), bool) for key in ("level", "taxon")), (
            "true taken for a value"
        )


@cache
def sample(kind: str) -> dict[str, bytes]:
    members = open_members(getattr(packaged, kind)(FOLDER if kind == "events" else FOLDER / kind))
    return {name: members.read(name) for name in members.names}


def zipped(fill):
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        fill(Writer(archive))
    return open_members(HeldFile("in.zip", data.getvalue()))


def holding(files: dict[str, bytes]):
    return zipped(lambda writer: [writer.write(*file) for file in files.items()])


def published(source, **cells):
    return {table: [batch.with_columns(**cells) for batch in table.batches()] for table in source.tables}


def rows(source) -> list[list[tuple]]:
    frames = (pl.concat(table.batches()) for table in source.tables)
    return [[tuple(cell or None for cell in row) for row in frame.rows() if any(row)] for frame in frames]


def meta(data: bytes) -> None:
    files = sample("events") | {"meta.xml": data, "eml.xml": b"<a/>"}
    archive = DarwinCoreArchive(holding(files), "meta.xml")
    before = rows(archive)
    written = zipped(partial(archive.fill, published(archive)))
    assert rows(reopened(DarwinCoreArchive, written, "meta.xml")) == before, "the rows changed"


def reopened(reader, *arguments):
    try:
        return reader(*arguments)
    except InputError as error:
        raise AssertionError(f"its own output is refused: {error}") from None


def eml(data: bytes) -> None:
    written = rebuilt_eml(parse_xml("eml.xml", data), None, Redactor(["Heron Gully"]))
    assert SECRET not in "".join(ElementTree.fromstring(written).itertext()), "a coordinate was kept"


def datapackage(data: bytes) -> None:
    members = holding(sample("package") | {"datapackage.json": data})
    if descriptor := read_descriptor(members, "datapackage.json"):
        package = CamtrapPackage(members, descriptor)
        moved = {"latitude": 1.5, "longitude": 2.5, UNCERTAINTY: 100.0}
        written = zipped(partial(package.fill, published(package, **moved))).read("datapackage.json")
        assert json.loads(written)["resources"]
        assert SECRET.encode() not in written, "a coordinate was kept"


def points(source: GisFile) -> list[list[tuple[float, float]]]:
    return [
        sorted(table.frame.select(table.declared_position).drop_nulls().rows()) for table in source.tables
    ]


def map_file(suffix: str, data: bytes) -> None:
    source, path = GisFile(HeldFile(f"in{suffix}", data)), FOLDER / f"out{suffix}"
    before = points(source)
    if (
        all(layer and (np.abs(layer) < (90, 180)).all() for layer in before)
        and not source.tables[0].changes_crs
    ):
        with Staging(force=True) as staging:
            source.write(published(source, **{UNCERTAINTY: 100.0}), path, staging)
        assert points(reopened(GisFile, path)) == before, "the points changed"


def texts(*seeds: str):
    return lambda: [seed.encode() for seed in seeds]


def meta_seeds() -> list[bytes]:
    plain = sample("events")["meta.xml"]
    form = b'<core encoding="UTF-8" fieldsEnclosedBy="" linesTerminatedBy="\\n" '
    default = f'<field term="{packaged.DWC}sex" default="f"/></core>'.encode()
    return [plain, plain.replace(b"<core ", form).replace(b"</core>", default)]


TARGETS = {
    "units": Target(quantity, texts("500m", "1,5 km", "1e3 feet", ".5mi"), QUANTITY),
    "policy": Target(policy, texts(RULES), POLICY),
    "meta": Target(meta, meta_seeds, META),
    "eml": Target(eml, texts(packaged.EML), XML),
    "datapackage": Target(datapackage, lambda: [sample("package")["datapackage.json"]], JSON),
    "kml": Target(partial(map_file, ".kml"), texts(KML), XML),
    "gpx": Target(partial(map_file, ".gpx"), texts(GPX), XML),
    "geojson": Target(partial(map_file, ".geojson"), texts(GEOJSON), JSON),
}
