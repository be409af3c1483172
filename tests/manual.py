"""The made-up files that the manual's examples name."""

import re
import shutil
import subprocess
from pathlib import Path

import geopandas as gpd
import packaged
import polars as pl
import pytest
import shapely
from PIL import Image

import hawksbill as hb

NESTS, TRACE = Path("examples/melaka-nests.csv"), Path("examples/phone-trace.csv")
POLICY = '[[rule]]\ntaxon = "Aus bus"\nradius = "10km"\n[default]\npublish = "exact"\n'


def supply(example):
    """Make each file that an example names, unless an earlier example did."""
    for name in re.findall(r"[\w.-]+", example):
        if name in MAKERS and not Path(name).exists():
            MAKERS[name](Path(name))


def copy_of(source):
    return lambda path: shutil.copy(source, path)


def table(change, source=TRACE):
    return lambda path: change(pl.read_csv(source)).write_csv(path)


def tagged(fixes):
    return fixes.with_columns(animal_id=pl.lit("A1"))


def gpx(path):
    point = '<trkpt lat="{lat}" lon="{lon}"><time>{time}</time><name>fix</name></trkpt>'
    points = "".join(point.format(**fix) for fix in pl.read_csv(TRACE).to_dicts())
    track = f"<trk><name>Day 1</name><trkseg>{points}</trkseg></trk>"
    path.write_text(f'<gpx version="1.1" xmlns="http://www.topografix.com/GPX/1/1">{track}</gpx>', "utf-8")


def nest_layer(path):
    nests = pl.read_csv(NESTS)
    points = shapely.points(nests["longitude"], nests["latitude"])
    gpd.GeoDataFrame({"eggs": nests["eggs"].to_list()}, geometry=points, crs=4326).to_file(path)


def beach(path):
    line = shapely.LineString([(102.062, 2.335), (102.073, 2.314), (102.085, 2.3)])
    gpd.GeoDataFrame(geometry=[line], crs=4326).to_file(path)


def photo(path):
    if not shutil.which("exiftool"):
        pytest.skip("exiftool is not installed")
    path.parent.mkdir(exist_ok=True)
    Image.new("RGB", (8, 8)).save(path)
    tags = [f"-GPSLatitude*={packaged.LAT}", f"-GPSLongitude*={packaged.LON}"]
    subprocess.run(["exiftool", "-q", "-overwrite_original", *tags, path], check=True)


def parts(path):
    path.mkdir()
    for number, part in enumerate(pl.read_csv(NESTS).iter_slices(60)):
        part.write_parquet(path / f"{number}.parquet")


def amenities(cafes):
    """The cafes, moved from Melaka to Vancouver."""
    return cafes.with_columns(pl.col("lat") + 47.06, pl.col("lon") - 225.36, amenity=pl.lit("cafe"))


MAKERS = {
    "amenities.csv": table(amenities, "examples/cafes.csv"),
    "beach.gpkg": beach,
    "birds.csv": table(tagged),
    "cameras": packaged.package,
    "camtrap-package": packaged.package,
    "collected.csv": table(lambda fixes: fixes.gather_every(6)),
    "dives.csv": copy_of(NESTS),
    "fixes.csv": table(tagged),
    "full.csv": copy_of(TRACE),
    "neighbours.csv": table(lambda fixes: tagged(fixes).with_columns(pl.col("lat") + 0.01)),
    "nest.jpg": photo,
    "nests.csv": copy_of(NESTS),
    "nests.gpkg": nest_layer,
    "occurrence.parquet": parts,
    "patrol.gpx": gpx,
    "photos": lambda path: photo(path / "1.jpg"),
    "policy.toml": lambda path: path.write_text(POLICY, "utf-8"),
    "public.csv": lambda path: hb.protect(NESTS, path, radius="1km"),
    "reference.csv": lambda path: path.write_text("animal_id,sex\nA1,f\n", "utf-8"),
    "requests.csv": table(lambda fixes: fixes.tail(50)),
    "sightings.csv": table(lambda nests: nests.rename({"turtle_tag": "animal_id"}), NESTS),
    "sites.csv": table(lambda nests: nests.select("latitude", "longitude").head(6), NESTS),
    "survey-dwca.zip": lambda path: packaged.events(path.parent).rename(path),
    "survey-photos": lambda path: photo(path / "1.jpg"),
    "terns.csv": table(tagged),
    "trace.gpx": gpx,
}
