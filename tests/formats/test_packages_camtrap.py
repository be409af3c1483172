import json
import re
import shutil

import frictionless
import polars as pl
import pytest
from helpers import KEY, all_text, read_rows
from packaged import LAT, LON, STANDARD, package

import hawksbill as hb
from hawksbill.formats.packages.camtrap_tables import COLUMNS, REQUIRED, fitted

TYPES = {
    "latitude": "number",
    "longitude": "number",
    "coordinateUncertainty": "integer",
    "filePublic": "boolean",
}
TYPES |= dict.fromkeys(
    ["deploymentStart", "deploymentEnd", "timestamp", "eventStart", "eventEnd"], "datetime"
)
TYPES |= dict.fromkeys(["cameraDelay", "cameraTilt", "cameraHeading", "count"], "integer")
TYPES |= dict.fromkeys(["cameraHeight", "detectionDistance", "bboxX", "classificationProbability"], "number")
TYPES |= dict.fromkeys(["timestampIssues", "baitUse", "favorite"], "boolean")
TYPES["classificationTimestamp"] = "datetime"
CONSTRAINTS = {
    "coordinateUncertainty": {"minimum": 1},
    "captureMethod": {"enum": ["activityDetection", "timeLapse"]},
    "filePath": {"pattern": r"[^./~](?!.*\.\.).*"},
    "fileMediatype": {"pattern": "(image|video|audio)/.*"},
    "observationLevel": {"enum": ["media", "event"]},
    "observationType": {"enum": ["animal", "human", "vehicle", "blank", "unknown", "unclassified"]},
    "cameraSetupType": {"enum": ["setup", "calibration"]},
    "lifeStage": {"enum": ["adult", "subadult", "juvenile"]},
    "sex": {"enum": ["female", "male"]},
    "classificationMethod": {"enum": ["human", "machine"]},
    "featureType": {"pattern": "(road|trail|nest|water|fruiting)[A-Z][a-z]+|culvert|burrow|carcass"},
}
PARENTS = {"deployments": [], "media": ["deployments"], "observations": ["deployments", "media"]}


def protect(source, output, **options):
    release = hb.protect(source, output, radius="1km", key=KEY, **options)
    return release, json.loads((output / "datapackage.json").read_text("utf-8")) if output.is_dir() else None


def assert_valid(folder):
    """The standard's columns, required cells and keys are given inline, so that nothing is fetched."""
    resources = json.loads((folder / "datapackage.json").read_text("utf-8"))["resources"]
    for resource in resources:
        name = resource["name"]
        required = [*REQUIRED[name], "filePublic", "observationType"]
        resource["schema"] = {
            "fields": [
                {
                    "name": column,
                    "type": TYPES.get(column, "string"),
                    "format": "%Y-%m-%dT%H:%M:%S%z" if TYPES.get(column) == "datetime" else "default",
                    "constraints": {"required": column in required, **CONSTRAINTS.get(column, {})},
                }
                for column in COLUMNS[name]
            ],
            "primaryKey": COLUMNS[name][0],
            "foreignKeys": [
                {
                    "fields": COLUMNS[parent][0],
                    "reference": {"resource": parent, "fields": COLUMNS[parent][0]},
                }
                for parent in PARENTS[name]
            ],
        }
    report = frictionless.Package({"resources": resources}, basepath=str(folder)).validate()
    assert report.flatten(["type", "note"]) == []


def test_one_deployment_whose_extent_is_its_point(tmp_path):
    release, descriptor = protect(package(tmp_path / "in") / "datapackage.json", tmp_path / "out")
    assert_valid(tmp_path / "out")
    text = "".join(path.name + all_text(path) for path in (tmp_path / "out").iterdir())
    assert not re.search(r"2\.3161|102\.0704|Heron|exact\.example", text)
    lat, lon = hb.perturb(LAT, LON, radius="1km", key=KEY)
    assert descriptor["spatial"] == {"type": "Point", "coordinates": [lon, lat]}
    (row,) = read_rows(tmp_path / "out" / "deployments.csv")
    assert int(row["coordinateUncertainty"]) > 1000
    assert descriptor["coordinatePrecision"] == pytest.approx(
        int(row["coordinateUncertainty"]) / 111e3, rel=0.06
    )
    assert descriptor["title"] == "Night cameras"
    assert descriptor["contributors"] == [{"title": "Turtle Trust", "role": "publisher"}]
    assert descriptor["temporal"] == {"start": "2020-05-30", "end": "2020-07-01"}
    assert descriptor["taxonomic"] == [{"scientificName": "Aus bus"}]
    assert descriptor["resources"][0]["schema"] == STANDARD.format("deployments")
    assert {row["filePublic"] for row in read_rows(tmp_path / "out" / "media.csv")} == {"false"}
    assert "Heron/a.mp4, which is not understood" in release.left_out


def test_two_deployments_at_one_site_get_one_point(tmp_path):
    _, descriptor = protect(package(tmp_path / "in", latitudes=(LAT, LAT, LAT + 1)), tmp_path / "out")
    lats = sorted(float(row["latitude"]) for row in read_rows(tmp_path / "out" / "deployments.csv"))
    assert lats[0] == lats[1] != LAT
    assert descriptor["spatial"]["bbox"][1::2] == lats[1:]


def test_a_zip_gives_a_zip(tmp_path):
    source = shutil.make_archive(tmp_path / "in", "zip", tmp_path, package(tmp_path / "in").name)
    protect(source, tmp_path / "out.zip")
    shutil.unpack_archive(tmp_path / "out.zip", tmp_path / "out")
    assert_valid(tmp_path / "out")


def test_a_schema_of_its_own_keeps_only_types(tmp_path):
    schema = {"fields": [{"name": "latitude", "type": "number", "constraints": {"minimum": LAT}}]}
    resources = [{"name": name, "path": f"{name}.csv", "schema": schema} for name in COLUMNS]
    _, descriptor = protect(package(tmp_path / "in", resources=resources), tmp_path / "out")
    assert {"name": "latitude", "type": "number"} in descriptor["resources"][0]["schema"]["fields"]


@pytest.mark.parametrize("path", ["../media.csv", "https://exact.example/media.csv", None])
def test_a_table_outside_the_package_is_refused(tmp_path, path):
    source = package(tmp_path / "in", resources=[{"name": name, "path": path} for name in COLUMNS])
    with pytest.raises(hb.InputError, match="inside the package"):
        protect(source, tmp_path / "out")


def test_a_required_column_cannot_be_dropped(tmp_path):
    with pytest.raises(hb.InputError, match="requires column 'timestamp'"):
        protect(package(tmp_path / "in"), tmp_path / "out", drop="timestamp")
    assert [path.name for path in tmp_path.iterdir()] == ["in"]


def test_a_coarse_date_becomes_its_whole_period():
    row = dict.fromkeys(REQUIRED["deployments"], "2020-02") | {"coordinateUncertaintyInMeters": 9}
    (row,) = fitted("deployments", COLUMNS["deployments"], pl.DataFrame([row])).to_dicts()
    assert (row["deploymentStart"], row["deploymentEnd"]) == ("2020-02-01T00:00:00Z", "2020-02-29T23:59:59Z")
    assert row["timestampIssues"] == "true"


def test_the_standard_example(tmp_path, real_data):
    source, output = real_data / "archives" / "camtrap-dp", tmp_path / "out"
    protect(source, output)
    assert_valid(output)
    media = read_rows(output / "media.csv")
    photos = {f"media/{path.name}" for path in (output / "media").iterdir()}
    assert len(photos) == 10
    assert {row["filePath"] for row in media if row["filePublic"] == "true"} == photos
    assert len(media) == len(read_rows(source / "media.csv"))
    text = "".join(path.name + all_text(path) for path in output.rglob("*.*"))
    sites = read_rows(source / "deployments.csv")
    secrets = [
        site[name] for site in sites for name in ("latitude", "longitude", "locationName", "deploymentID")
    ]
    assert not [
        secret
        for secret in (*secrets, "RCNX", "agouti")
        if re.search(rf"{re.escape(secret)}(?!\d)", text) and len(secret) > 3
    ]


def policy(folder, rule, *, taxon="Aus bus"):
    path = folder / "policy.toml"
    path.write_text(f'[[rule]]\ntaxon = "{taxon}"\n{rule}\n[default]\npublish = "exact"\n')
    return path


def test_a_site_where_one_deployment_saw_a_listed_species(tmp_path):
    source = package(tmp_path / "in", latitudes=(LAT, LAT))
    hb.protect(source, tmp_path / "out", policy=policy(tmp_path, 'radius = "1km"'), key=KEY)
    assert_valid(tmp_path / "out")
    lat, _ = hb.perturb(LAT, LON, radius="1km", key=KEY)
    rows = read_rows(tmp_path / "out" / "deployments.csv")
    assert sorted(float(row["latitude"]) for row in rows) == [lat, lat]


@pytest.mark.parametrize("rule", ['radius = "10km"', "category = 2", 'publish = "withhold"'])
def test_the_standard_example_stays_valid_under_a_policy(tmp_path, real_data, rule):
    rules = policy(tmp_path, rule, taxon="Vulpes vulpes")
    hb.protect(real_data / "archives" / "camtrap-dp", tmp_path / "out", policy=rules, key=KEY)
    assert_valid(tmp_path / "out")
    assert read_rows(tmp_path / "out" / "observations.csv")


def test_a_withheld_species_leaves_the_metadata_too(tmp_path):
    source = package(tmp_path / "in", latitudes=(LAT, 3.5))
    hb.protect(source, tmp_path / "out", policy=policy(tmp_path, 'publish = "withhold"'), key=KEY)
    assert_valid(tmp_path / "out")
    assert not re.search(r"Aus bus|2\.3161", "".join(map(all_text, (tmp_path / "out").iterdir())))
