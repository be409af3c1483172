"""`hawksbill protect` from file to file, beside a pandas script and a plain Polars copy. Each is a new process."""

import os
import sys
import tempfile
from pathlib import Path

from samples import shapes, sightings
from timing import print_row, time_in_turns

PANDAS = """
import sys, numpy as np, pandas as pd, pyproj
table, rng = pd.read_csv(sys.argv[1]), np.random.default_rng()
table["longitude"], table["latitude"], _ = pyproj.Geod(ellps="WGS84").fwd(
    table["longitude"], table["latitude"], rng.uniform(0, 360, len(table)), rng.gamma(2, 1000, len(table)))
table.to_csv(sys.argv[2], index=False)
"""
COPY = "import sys, polars as pl; pl.read_csv(sys.argv[1]).write_csv(sys.argv[2])"


def compare(title, table, folder, *, repeat=10):
    source = folder / "in.csv"
    table.write_csv(source)
    commands = [
        ["-m", "hawksbill", "protect", source, "--radius", "1km", "--force", "-o", folder / "ours.csv"],
        ["-c", COPY, source, folder / "copy.csv"],
        ["-c", PANDAS, source, folder / "pandas.csv"],
    ]
    ours, copy, pandas = time_in_turns([[sys.executable, *command] for command in commands], repeat=repeat)
    print(title)
    print_row("  hawksbill protect", ours)
    print_row("  pandas + pyproj", pandas, ours=ours)
    print_row("  Polars copy", copy, ours=ours)


def main():
    with tempfile.TemporaryDirectory() as folder:
        os.environ["HAWKSBILL_HOME"] = folder
        compare("100 rows", sightings(100), Path(folder))
        compare("1M rows", sightings(1_000_000), Path(folder))
        for title, table in shapes(1_000_000).items():
            compare(f"{len(table):,} rows, {title}", table, Path(folder), repeat=3)


if __name__ == "__main__":
    main()
