"""A small Darwin Core Archive and a small Camtrap DP, with a secret in each hiding place."""

import json
import zipfile

import polars as pl

from hawksbill.formats.packages.camtrap_tables import COLUMNS

DWC = "http://rs.tdwg.org/dwc/terms/"
LAT, LON = 2.316123, 102.070456
START, END = "2020-05-30T04:57:37+08:00", "2020-07-01T11:41:41+08:00"
STANDARD = "https://standard.example/camtrap-dp/1.0/{}.json"
LICENCE = "http://creativecommons.org/licenses/by/4.0/legalcode"
EML = f"""<eml:eml xmlns:eml="eml://ecoinformatics.org/eml-2.1.1" packageId="http://exact.example/1"><dataset>
<alternateIdentifier>http://exact.example/1</alternateIdentifier>
<title>Turtle nests 0001234-230810091245214</title><title>Nests at {LAT}, {LON}</title>
<creator id="c"><organizationName>Turtle Trust</organizationName><address><city>Heron Gully</city></address></creator>
<abstract><para>POLYGON(({LON} {LAT})) in Heron Gully</para></abstract><!-- Heron Gully -->
<intellectualRights><para>Under <ulink url="{LICENCE}"><citetitle>CC BY 4.0</citetitle></ulink>.</para>
</intellectualRights>
<coverage><geographicCoverage><geographicDescription>Heron Gully</geographicDescription><boundingCoordinates>
<westBoundingCoordinate>{LON}</westBoundingCoordinate><northBoundingCoordinate>{LAT}</northBoundingCoordinate>
</boundingCoordinates></geographicCoverage></coverage><contact><references>c</references></contact></dataset></eml:eml>"""


def section(kind, row_type, file, terms, *, extra="", form='fieldsTerminatedBy="\\t" ignoreHeaderLines="1"'):
    fields = "".join(
        f'<field index="{at}" term="{DWC}{term}"/>' for at, term in enumerate(terms.split()) if term != "-"
    )
    key = "id" if kind == "core" else "coreid"
    return (
        f'<{kind} rowType="{DWC}{row_type}" {form}><files><location>{file}</location></files>'
        f'<{key} index="0"/>{fields}{extra}</{kind}>'
    )


def archive(folder, sections, members, *, eml=EML):
    meta = f'<archive xmlns="http://rs.tdwg.org/dwc/text/" metadata="eml.xml">{"".join(sections)}</archive>'
    with zipfile.ZipFile(folder / "in.zip", "w") as file:
        for name, data in {"meta.xml": meta, "eml.xml": eml, **members}.items():
            file.writestr(name, data)
    return folder / "in.zip"


def events(folder):
    sections = [
        section(
            "core", "Event", "Heron.txt", "eventID parentEventID decimalLatitude decimalLongitude locality"
        ),
        section("extension", "Occurrence", "o.txt", "- occurrenceID scientificName occurrenceRemarks"),
    ]
    members = {
        "Heron.txt": f"a\tb\tc\td\te\nnest-1\t\t{LAT}\t{LON}\tHeron Gully\nnest-2\tnest-1\t\t\t\n",
        "o.txt": f'a\tb\tc\td\nnest-2\t7\tAus bus\t"at {LAT} {LON}\nnest-1\t8\tAus cus\t\n',
        "map.pdf": "Heron Gully",
    }
    return archive(folder, sections, members)


def package(folder, *, latitudes=(LAT,), **changes):
    site = {"locationName": "Heron Gully", "longitude": LON, "deploymentStart": START, "deploymentEnd": END}
    shot = {
        "deploymentID": "Heron-0",
        "timestamp": START,
        "filePublic": "true",
        "fileMediatype": "image/jpeg",
    }
    seen = {"deploymentID": "Heron-0", "eventStart": START, "eventEnd": START, "observationLevel": "media"}
    tables = {
        "deployments": [
            site | {"deploymentID": f"Heron-{n}", "latitude": lat} for n, lat in enumerate(latitudes)
        ],
        "media": [
            shot | {"mediaID": "m1", "filePath": "https://exact.example/1", "exifData": f'{{"lat": {LAT}}}'},
            shot | {"mediaID": "m2", "filePath": "Heron/a.mp4", "fileName": "Heron.mp4"},
        ],
        "observations": [
            seen
            | {
                "observationID": "o1",
                "mediaID": "m2",
                "observationType": "animal",
                "scientificName": "Aus bus",
            }
        ],
    }
    (folder / "Heron").mkdir(parents=True)
    (folder / "Heron" / "a.mp4").write_text(str(LAT))
    for name, rows in tables.items():
        pl.DataFrame([dict.fromkeys(COLUMNS[name]) | row for row in rows]).write_csv(folder / f"{name}.csv")
    descriptor = {
        "resources": [
            {"name": name, "path": f"{name}.csv", "schema": STANDARD.format(name)} for name in tables
        ],
        "profile": STANDARD.format("profile"),
        "created": "2023-02-06T11:23:03Z",
        "title": "Night cameras",
        "description": "In Heron Gully",
        "homepage": "https://exact.example",
        "contributors": [{"title": "Turtle Trust", "role": "publisher", "path": "https://exact.example"}],
        "licenses": [
            {"name": "CC0-1.0", "scope": "data"},
            {"path": "https://exact.example", "scope": "media"},
        ],
        "project": {"title": f"At {LAT} {LON}", "description": "Heron Gully", "samplingDesign": "targeted"},
        "spatial": {"type": "Point", "coordinates": [LON, LAT]},
        "coordinatePrecision": 1e-6,
        "taxonomic": [{"scientificName": "Aus bus", "note": "Heron Gully"}, {"scientificName": "Aus absent"}],
    }
    (folder / "datapackage.json").write_text(json.dumps(descriptor | changes))
    return folder
