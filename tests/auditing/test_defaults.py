"""Our own default passes. benchmarks/audit.py counts false alarms over more keys."""

import polars as pl
import pytest
from helpers import KEY
from masking import forager, nests, wanderer

import hawksbill as hb

REAL = {
    "tables/everglades-nests.csv": {},
    "tables/flanders-butterflies.txt": {},
    "tables/gbif-hawksbill.csv": {},
    "tables/hatteras-turtle-nests.csv": {},
    "tables/janszen-plants.xlsx": {"hemisphere": "NW"},
    "tables/portal-utm.csv": {"crs": "EPSG:32612"},
    "movebank/O_ASSEN-gps-2018.csv.gz": {},
    "movebank/O_ASSEN-reference-data.csv": {},
    "archives/north-sea-benthos-dwca.zip": {},
    "archives/camtrap-dp": {},
    "gis/around-visnjan-with-car.gpx": {},
    "gis/cerknicko-jezero.gpx": {},
    "gis/cities.parquet": {},
    "gis/ludwigia.geojson": {},
    "gis/maine-stations.kmz": {},
    "gis/the-wilds-sensors.kml": {},
    "photos": {},
    "places/vancouver-amenities.jsonl.gz": {},
}


@pytest.mark.parametrize("name", REAL)
def test_the_default_release_of_a_real_file_passes(name, real_data, tmp_path):
    source, options = real_data / name, REAL[name] | {"radius": "1km", "key": KEY}
    output = tmp_path / f"public{''.join(source.suffixes)}"
    hb.protect(source, output, **options)
    result = hb.audit(source, output, **options)
    assert result.passed, result.summary()
    assert {table.paired_by for table in result.tables} == {"the key"}


def test_at_most_one_false_alarm_in_100_keys():
    sites = nests(12, visits=5, across_m=8000, scatter_m=10).select("lat", "lon", animal_id="nest_id")
    true = pl.concat([forager(trips=3), wanderer(200, individual="B"), sites], how="diagonal")
    keys = [bytes([number]) * 32 for number in range(100)]
    alarms = 0
    for key in keys:
        lat, lon = hb.perturb(true["lat"], true["lon"], radius="1km", key=key)
        alarms += not hb.audit(true, true.with_columns(lat=lat, lon=lon), radius="1km", key=key).passed
    assert alarms <= 1
