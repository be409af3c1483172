"""Time for each row, and peak memory, on folders of 5M and 50M rows. It needs about 4 GB of disk."""

import os
import sys
import tempfile
from pathlib import Path

from samples import sightings
from timing import print_row, time_command


def main():
    with tempfile.TemporaryDirectory() as name:
        os.environ["HAWKSBILL_HOME"], folder = name, Path(name)
        (folder / "in").mkdir()
        protect = [sys.executable, "-m", "hawksbill", "protect", folder / "in", "-o", folder / "out"]
        protect += ["--radius", "1km", "--force"]
        for number in range(1, 51):
            sightings(1_000_000, seed=number).write_parquet(folder / "in" / f"{number}.parquet")
            if number in (5, 50):
                print_row(f"{number}M rows of Parquet", time_command(protect, repeat=1), items=number * 10**6)
            if number == 5:
                cluster = time_command([*protect, "--scheduler", "local"], repeat=1)
                print_row("  with --scheduler local", cluster._replace(peak_mb=None), items=number * 10**6)


if __name__ == "__main__":
    main()
