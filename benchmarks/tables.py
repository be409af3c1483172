"""`hawksbill protect` from file to file, beside a pandas script and a plain Polars copy. Each is a new process."""

import os
import sys
import tempfile
from pathlib import Path

from samples import shapes, sightings
from timing import print_row, time_command

PANDAS = """
import sys, numpy as np, pandas as pd, pyproj
table, rng = pd.read_csv(sys.argv[1]), np.random.default_rng()
table["longitude"], table["latitude"], _ = pyproj.Geod(ellps="WGS84").fwd(
    table["longitude"], table["latitude"], rng.uniform(0, 360, len(table)), rng.gamma(2, 1000, len(table)))
table.to_csv(sys.argv[2], index=False)
"""
COPY = "import sys, polars as pl; pl.read_csv(sys.argv[1]).write_csv(sys.argv[2])"


def compare(title, table, folder, *, repeat=5):
    source, output = folder / "in.csv", folder / "out.csv"
    table.write_csv(source)
    protect = ["-m", "hawksbill", "protect", source, "-o", output, "--radius", "1km", "--force"]
    ours = time_command([sys.executable, *protect], repeat=max(repeat, 2))
    print(title)
    print_row("  hawksbill protect", ours)
    for name, script, runs in (
        ("pandas + pyproj", PANDAS, min(repeat, 2)),
        ("Polars copy", COPY, max(repeat, 2)),
    ):
        peer = time_command([sys.executable, "-c", script, source, output], repeat=runs)
        print_row(f"  {name}", peer, ours=ours)


def main():
    with tempfile.TemporaryDirectory() as folder:
        os.environ["HAWKSBILL_HOME"] = folder
        compare("100 rows", sightings(100), Path(folder))
        compare("1M rows", sightings(1_000_000), Path(folder))
        for title, table in shapes(1_000_000).items():
            compare(f"{len(table):,} rows, {title}", table, Path(folder), repeat=1)


if __name__ == "__main__":
    main()
