"""`hawksbill protect` on a GeoPackage of 1M points, beside GeoPandas and MaskMyPy. Each is a new process.

Install MaskMyPy in an environment of its own, and name that Python:

    python benchmarks/gis.py PATH_TO_PYTHON

Its time is extrapolated, along the straight line through its times for two subsets.
"""

import os
import sys
import tempfile
from pathlib import Path

import geopandas
from samples import sightings
from timing import Timing, print_row, time_command

ROWS = 1_000_000
SUBSETS = (2_000, 40_000)
MASKMYPY = """
import pathlib, sys, geopandas, maskmypy
pathlib.Path(sys.argv[2]).unlink(missing_ok=True)
points = geopandas.read_file(sys.argv[1])
maskmypy.donut(points, 1000, 3000).to_file(sys.argv[2])
"""


def save(rows, path):
    """In metres, which MaskMyPy needs."""
    table = sightings(rows).to_pandas()
    points = geopandas.points_from_xy(table.pop("longitude"), table.pop("latitude"), crs=4326)
    geopandas.GeoDataFrame(table, geometry=points.to_crs(3857)).to_file(path, use_arrow=True)
    return path


def extrapolated(python, folder):
    commands = (
        [python, "-c", MASKMYPY, save(n, folder / f"{n}.gpkg"), folder / "masked.gpkg"] for n in SUBSETS
    )
    small, large = (time_command(command, repeat=2).seconds for command in commands)
    return Timing(small + (large - small) * (ROWS - SUBSETS[0]) / (SUBSETS[1] - SUBSETS[0]))


def main(python=None):
    with tempfile.TemporaryDirectory() as name:
        os.environ["HAWKSBILL_HOME"], folder = name, Path(name)
        files = [save(ROWS, folder / "in.gpkg"), "-o", folder / "out.gpkg", "--force"]
        ours = time_command(
            [sys.executable, "-m", "hawksbill", "protect", *files, "--radius", "1km"], repeat=2
        )
        print_row("hawksbill protect, 1M-point GeoPackage", ours)
        if python:
            print_row("GeoPandas + MaskMyPy, extrapolated", extrapolated(python, folder), ours=ours)
            print(f"  from {SUBSETS[0]:,} and {SUBSETS[1]:,} points")
        else:
            print("To compare, name a Python that has MaskMyPy.")


if __name__ == "__main__":
    main(*sys.argv[1:])
