"""Time for each row, and peak memory, on folders of 5M and 50M rows. It needs about 12 GB of disk.

Other sizes, in millions, can be given: `python benchmarks/scale.py 2 8`.
"""

import os
import sys
import tempfile
from pathlib import Path

import numpy as np
import polars as pl
from samples import SPECIES, sightings
from timing import print_row, time_command

POLICY = f'[[rule]]\ntaxon = "{SPECIES[0]}"\nradius = "10km"\n[default]\nradius = "1km"\n'
ANIMALS = 20_000_000


def part(number):
    """Nearly every row has its own point, and an animal's few rows are in any of the parts."""
    animals = pl.Series(np.random.default_rng([1, number]).integers(0, ANIMALS, 1_000_000))
    return sightings(1_000_000, seed=number).with_columns(animal_id="T" + animals.cast(pl.String))


def main(sizes):
    with tempfile.TemporaryDirectory() as name:
        os.environ["HAWKSBILL_HOME"], folder = name, Path(name)
        (folder / "in").mkdir()
        (folder / "policy.toml").write_text(POLICY, encoding="utf-8")
        protect = [
            sys.executable,
            "-m",
            "hawksbill",
            "protect",
            folder / "in",
            "-o",
            folder / "out",
            "--force",
        ]
        radius, policy = [*protect, "--radius", "1km"], [*protect, "--policy", folder / "policy.toml"]
        for number in range(1, max(sizes) + 1):
            part(number).write_parquet(folder / "in" / f"{number}.parquet")
            rows = number * 10**6
            if number in sizes:
                print_row(f"{number}M rows of Parquet", time_command(radius, repeat=1), items=rows)
                print_row("  with a policy", time_command(policy, repeat=1), items=rows)
            if number == min(sizes):
                cluster = time_command([*radius, "--scheduler", "local"], repeat=1)
                print_row("  with --scheduler local", cluster._replace(peak_mb=None), items=rows)


if __name__ == "__main__":
    main([int(size) for size in sys.argv[1:]] or [5, 50])
